"""Dynamixel X-series servos, after ROBOTIS's Protocol 2.0 manual and control tables."""

from robotrl.hal.bus.codec import Codec, Packet, Register, Reply
from robotrl.hal.bus.family import (
    Family,
    Fault,
    Feedback,
    InferredLoad,
    Setting,
    SupplyCurrent,
    WindingCurrent,
)

MODE = Register(11)
SECONDARY_ID = Register(12)
REPLY_DELAY = Register(9)
HOMING_OFFSET = Register(20, 4)
HARDWARE_ERROR = Register(70)
WATCHDOG = Register(98)
PROFILE_ACCELERATION = Register(108, 4)
PROFILE_VELOCITY = Register(112, 4)
ALERT = 0x80
_STATUS = 0x55
_PLAIN, _STUFFED = b"\xff\xff\xfd", b"\xff\xff\xfd\xfd"
# Stall currents are at 12 V.
_FEEDBACK: dict[tuple[int, ...], Feedback] = {
    (1190, 1200, 1210, 1220, 1230, 1240): SupplyCurrent(0.001),  # XL330 and XC330
    (1060, 1070, 1080, 1090, 1160): InferredLoad(0.001),  # XL430 and XC430, single and dual
    (1000, 1010): WindingCurrent(0.00269, stall_a=1.3, standby_a=0.04, signed=True),  # XH430-W
    (1020, 1030): WindingCurrent(0.00269, stall_a=2.3, standby_a=0.04, signed=True),  # XM430
    (1100, 1110): WindingCurrent(0.00269, stall_a=4.9, standby_a=0.04, signed=True),  # XH540-W
    (1120, 1130): WindingCurrent(0.00269, stall_a=4.4, standby_a=0.04, signed=True),  # XM540
}


def _crc_of_byte(byte: int) -> int:
    crc = byte << 8
    for _ in range(8):
        crc = (crc << 1 ^ (0x8005 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


_CRC_TABLE = [_crc_of_byte(byte) for byte in range(256)]


def crc16(data: bytes) -> int:
    crc = 0
    for byte in data:
        crc = (crc << 8 & 0xFFFF) ^ _CRC_TABLE[crc >> 8 ^ byte]
    return crc


class DynamixelCodec(Codec):
    """The Protocol 2.0 codec: FF FF FD 00, ID, length, stuffed code and data, CRC."""

    header = _PLAIN + b"\x00"
    width = 2

    def encode(self, packet: Packet) -> bytes:
        body = (bytes([packet.code]) + packet.data).replace(_PLAIN, _STUFFED)
        frame = self.header + bytes([packet.servo]) + self._fields(len(body) + 2) + body
        return frame + self._fields(crc16(frame))

    def decode(self, frame: bytes) -> Packet | None:
        if len(frame) < 10 or frame[-2:] != self._fields(crc16(frame[:-2])):
            return None
        body = frame[7:-2].replace(_STUFFED, _PLAIN)
        return Packet(frame[4], body[0], body[1:])

    def from_reply(self, reply: Reply) -> Packet:
        return Packet(reply.servo, _STATUS, bytes([reply.status]) + reply.data)

    def to_reply(self, packet: Packet) -> Reply | None:
        if packet.code != _STATUS or not packet.data:
            return None
        return Reply(packet.servo, packet.data[0], packet.data[1:])

    def pack(self, value: int, size: int) -> bytes:
        return value.to_bytes(size, "little", signed=size > 1)

    def unpack(self, data: bytes) -> int:
        return int.from_bytes(data, "little", signed=len(data) > 1)


DYNAMIXEL = Family(
    name="Dynamixel X-series",
    tool="DYNAMIXEL Wizard 2.0",
    codec=DynamixelCodec(),
    bauds=(9600, 57_600, 115_200, 1_000_000, 2_000_000, 3_000_000, 4_000_000, 4_500_000),
    # The last is the XM335. This leaves out the XL-320 and the P series, whose tables differ.
    models={*range(1000, 1300), 1710},
    catalogue={1060: "xl430", 1200: "xl330"},
    faults={
        0x01: Fault.VOLTAGE,
        0x04: Fault.HEAT,
        0x08: Fault.ENCODER,
        0x10: Fault.ELECTRICAL,
        0x20: Fault.OVERLOAD,
    },
    settings=(
        Setting("Operating Mode", MODE, (3,), "3, position control"),
        # With one, a servo would also obey the goals that are meant for another.
        Setting("Secondary ID", SECONDARY_ID, range(253, 256), "255, none"),
    ),
    full_speed={PROFILE_ACCELERATION: 0, PROFILE_VELOCITY: 0},
    model=Register(0, 2),
    firmware=Register(6),
    mixes_firmware=True,
    min_position=Register(52, 4),
    max_position=Register(48, 4),
    torque=Register(64),
    p_gain=Register(84, 2),
    goal=Register(116, 4),
    position=Register(132, 4),
    voltage=Register(144, 2),
    temperature=Register(146),
    duty=Register(124, 2),
    full_duty=885,
    current=Register(126, 2),
    feedback={model: kind for models, kind in _FEEDBACK.items() for model in models},
    reply_delay=REPLY_DELAY,
    homing_offset=HOMING_OFFSET,
    watchdog=WATCHDOG,
    latched_faults=HARDWARE_ERROR,
    alarm_mask=ALERT,
    forgets_turns=True,
)
