"""An MPU-6050, or one of its relatives, set up as firmware_bridge/imu.cpp does."""

import math
import struct
from contextlib import suppress

from smbus2 import SMBus

from robotrl.hal.pi.back_end import Imu, ImuSample

_ADDRESSES = (0x68, 0x69)
_FILTER_AND_RANGES, _FIRST_READING, _POWER, _WHO_AM_I = 0x1A, 0x3B, 0x6B, 0x75
_WAKE_ON_GYRO_CLOCK = 0x01
# 44 Hz filter, 500 deg/s, 4 g, and the same filter for the accelerometers of later chips.
_SETTINGS = [0x03, 0x08, 0x08, 0x03]
_COUNTS_PER_G, _COUNTS_PER_DEG_S = 8192, 65.5
_MPU_6050 = 0x68
_KNOWN = {_MPU_6050, 0x70, 0x71, 0x72, 0x73, 0x74, 0x78, 0x11, 0x12, 0x98, 0xA6, 0xAE, 0xAF}
_READING = struct.Struct(">3h2x3h")  # the temperature is skipped


class Mpu6050(Imu):
    def __init__(self, bus: SMBus) -> None:
        self._bus = bus
        self._address = _ADDRESSES[0]

    def start(self) -> bool:
        self.identity = 0
        for address in _ADDRESSES:
            with suppress(OSError):
                self.identity = self._bus.read_byte_data(address, _WHO_AM_I)
            if self.identity in _KNOWN:
                self._address = address
                settings = _SETTINGS[:3] if self.identity == _MPU_6050 else _SETTINGS
                self._bus.write_byte_data(address, _POWER, _WAKE_ON_GYRO_CLOCK)
                self._bus.write_i2c_block_data(address, _FILTER_AND_RANGES, settings)
                return True
        return False

    def read(self) -> ImuSample | None:
        block = self._bus.read_i2c_block_data(self._address, _FIRST_READING, _READING.size)
        counts = _READING.unpack(bytes(block))
        if not any(counts[:3]):  # it lost power for a moment, and came back asleep
            return None
        return ImuSample(
            [count / _COUNTS_PER_G for count in counts[:3]],
            [math.radians(count / _COUNTS_PER_DEG_S) for count in counts[3:]],
        )
