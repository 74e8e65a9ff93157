"""This computer's serial ports, likeliest robot first. None is opened: that resets an Arduino."""

from dataclasses import dataclass

from serial.tools import list_ports

# USB vendor IDs. A chip's maker says what is likely behind it, never what is.
_MAKERS = {
    0x2341: "Arduino",
    0x2A03: "Arduino",
    0x1A86: "WCH chip: Arduino clones, ESP32 and Petoi boards, Feetech adapters",
    0x0403: "FTDI chip: Arduino Nano, Dynamixel U2D2",
    0x10C4: "Silicon Labs chip: ESP32 and Petoi boards",
    0x303A: "Espressif: ESP32",
    0x2E8A: "Raspberry Pi: Pico",
}


@dataclass(frozen=True)
class SerialPort:
    device: str
    description: str
    likely: bool  # to be a robot
    hint: str


def serial_ports() -> list[SerialPort]:
    ports = [
        SerialPort(
            port.device,
            "" if port.description == "n/a" else port.description,
            port.vid is not None,
            "not USB" if port.vid is None else _MAKERS.get(port.vid, "a USB device"),
        )
        for port in sorted(list_ports.comports(), key=lambda p: (p.vid not in _MAKERS, p.device))
    ]
    return sorted(ports, key=lambda port: not port.likely)
