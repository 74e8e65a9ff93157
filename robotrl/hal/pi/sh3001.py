"""PiDog's IMU, with the settings that SunFounder's pidog package gives it."""

import math
import struct

from smbus2 import SMBus

from robotrl.hal.pi.back_end import Imu, ImuSample

_ADDRESS = 0x36
_FIRST_READING, _CHIP_ID = 0x00, 0x0F
_SH3001 = 0x61
_ID_TRIES = 3  # as SunFounder allows
# A register, the bits of it to keep, and the bits to set.
_SETTINGS = (
    (0x22, 0xFF, 0x01),  # the accelerometer's filter is on
    (0x23, 0x00, 0x01),  # 500 Hz
    (0x25, 0x00, 0x05),  # 2 g
    (0x26, 0x17, 0x20),  # cut off at a quarter of that rate
    (0x28, 0xFF, 0x01),  # the gyro's filter is on
    (0x29, 0x00, 0x01),  # 500 Hz
    (0x8F, 0x00, 0x06),  # 2000 deg/s about x,
    (0x9F, 0x00, 0x06),  # y
    (0xAF, 0x00, 0x06),  # and z
    (0x2B, 0xE3, 0x00),  # the first of its cut-offs
)
_COUNTS_PER_G, _COUNTS_PER_DEG_S = 0x8000 / 2, 0x8000 / 2000
_READING = struct.Struct("<6h")


class Sh3001(Imu):
    def __init__(self, bus: SMBus) -> None:
        self._bus = bus

    def start(self) -> bool:
        if not any(self._read(_CHIP_ID) == _SH3001 for _ in range(_ID_TRIES)):
            return False
        for register, kept, bits in _SETTINGS:
            self._bus.write_byte_data(_ADDRESS, register, self._read(register) & kept | bits)
        self.identity = _SH3001
        return True

    def read(self) -> ImuSample:
        block = self._bus.read_i2c_block_data(_ADDRESS, _FIRST_READING, _READING.size)
        counts = _READING.unpack(bytes(block))
        return ImuSample(
            [count / _COUNTS_PER_G for count in counts[:3]],
            [math.radians(count / _COUNTS_PER_DEG_S) for count in counts[3:]],
        )

    def _read(self, register: int) -> int:
        return self._bus.read_byte_data(_ADDRESS, register)
