"""One or two PCA9685 boards and an MPU-6050 on the Pi's I2C bus, as on SpotMicro."""

from collections.abc import Mapping

from robotrl.hal.bridge.core import PCA9685_COUNT_US
from robotrl.hal.bridge.protocol import CHANNELS, CHANNELS_PER_CHIP
from robotrl.hal.pi.i2c import I2cBackEnd
from robotrl.hal.pi.mpu6050 import Mpu6050

_FIRST_ADDRESS = 0x40
_MODE1, _MODE2, _FIRST_OFF, _ALL_CHANNELS, _PRESCALE = 0x00, 0x01, 0x08, 0xFA, 0xFE
_SLEEP, _AUTO_INCREMENT, _RESTART = 0x10, 0x20, 0x80  # in MODE1
_TOTEM_POLE = 0x04  # in MODE2
_PRESCALE_50_HZ = 121
_FULL_OFF = 0x1000


class Pca9685(I2cBackEnd):
    count_us = PCA9685_COUNT_US
    remedy = "Check the PCA9685's VCC, GND, SDA and SCL wires: `i2cdetect -y 1` must show 40."

    def __init__(self, device: str) -> None:
        super().__init__(device)
        self.imu = Mpu6050(self.bus)
        self._addresses: list[int] = []

    def start(self) -> frozenset[int]:
        found, faults = [], []
        for address in (_FIRST_ADDRESS, _FIRST_ADDRESS + 1):
            try:
                if self._start_chip(address):
                    found.append(address)
            except OSError as fault:
                faults.append(fault)
        if not found:
            raise faults[0] if faults else OSError("another chip answers at the PCA9685's address")
        self._addresses = found
        return frozenset(n for n in range(CHANNELS) if _address(n) in found)

    def write(self, counts: Mapping[int, int]) -> None:
        """Every pulse begins at count 0, so only its end is written. The bus has little time."""
        for channel, count in counts.items():
            register = _FIRST_OFF + 4 * (channel % CHANNELS_PER_CHIP)
            self.bus.write_i2c_block_data(_address(channel), register, _off(count))

    def has_reset(self) -> bool:
        """After a dip in its supply a chip still takes writes, but sleeps and makes no pulses."""
        modes = (self.bus.read_byte_data(address, _MODE1) for address in self._addresses)
        return any(mode & ~_RESTART != _AUTO_INCREMENT for mode in modes)

    def _start_chip(self, address: int) -> bool:
        """Returns whether it kept the settings, as a current sensor at that address does not."""
        self.bus.write_byte_data(address, _MODE1, _SLEEP | _AUTO_INCREMENT)
        self.bus.write_i2c_block_data(address, _ALL_CHANNELS, [0, 0, *_off(0)])
        self.bus.write_byte_data(address, _PRESCALE, _PRESCALE_50_HZ)
        self.bus.write_byte_data(address, _MODE2, _TOTEM_POLE)
        self.bus.write_byte_data(address, _MODE1, _AUTO_INCREMENT)
        return self.bus.read_byte_data(address, _PRESCALE) == _PRESCALE_50_HZ


def _off(count: int) -> list[int]:
    return list((count or _FULL_OFF).to_bytes(2, "little"))


def _address(channel: int) -> int:
    return _FIRST_ADDRESS + channel // CHANNELS_PER_CHIP
