"""An example of each frame of docs/protocol.md: its sequence number and fields, then its bytes."""

_FRAMES = {
    # HELLO 0: asking for power
    "HELLO": "00 02 01 04 01 8d eb 00",
    # INFO 0: version 1, one PCA9685, no IMU, no current sensor
    "INFO": "00 02 81 07 52 52 4c 42 01 01 01 01 03 5c b9 00",
    # LIMITS 1: channel 3, 1000 to 2000, rest 1500, slew 8000
    "LIMITS": "00 0e 02 01 03 e8 03 d0 07 dc 05 40 1f 6f a1 00",
    # ARM 2: channel 3
    "ARM": "00 04 03 02 08 01 01 03 b0 01 00",
    # POSE 3: 1792
    "POSE": "00 03 04 03 04 07 86 67 00",
    # POLL 4
    "POLL": "00 05 05 04 7e a2 00",
    # STATUS 4: 0, 2, 0x1D, 70000, −150, 225, −17999, −35, 7400, 1234, 9, 1; −12500, 5020, 7, 1
    "STATUS": (
        "00 03 82 04 06 02 1d 70 11 01 04 6a ff e1 15 b1 b9 dd ff "
        "e8 1c d2 04 09 01 2c cf ff ff 9c 13 07 01 06 7b 00"
    ),
    # RELAX 5
    "RELAX": "00 05 06 05 0c e7 00",
    # MOUNT 6: +y forward, +x left, −z up
    "MOUNT": "00 08 07 06 02 01 fd a2 32 00",
    # STAGGER 8: 120 ms
    "STAGGER": "00 06 08 08 06 52 8c 00",
    # POSE_AT 8: at 70100 ms, 1792
    "POSE_AT": "00 05 20 08 d4 11 04 07 73 5f 00",
    # TILT 7: 0, −4500
    "TILT": "00 03 40 07 01 05 6c ee 73 51 00",
}
GOLDEN = {name: bytes.fromhex(text) for name, text in _FRAMES.items()}
