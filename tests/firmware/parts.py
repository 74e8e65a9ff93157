"""Register models of the I2C parts, from their data sheets."""

import math
import struct
from functools import reduce
from operator import and_

import numpy as np


class Pca9685:
    _MODE1, _FIRST_CHANNEL, _ALL_CHANNELS, _PRESCALE = 0x00, 0x06, 0xFA, 0xFE
    _SLEEP, _AUTO_INCREMENT, _FULL = 0x10, 0x20, 0x1000

    def __init__(self):
        self.power_cycle()

    def power_cycle(self):
        self._registers = bytearray(256)
        self._registers[:2] = b"\x11\x04"
        self._registers[6:70] = b"\0\0\0\x10" * 16
        self._registers[self._PRESCALE] = 30
        self._pointer = 0

    @property
    def period_us(self):
        return 4096 * (self._registers[self._PRESCALE] + 1) / 25

    def pulses_us(self):
        """By output, for those that have a pulse."""
        if self._asleep:
            return {}
        edges = struct.iter_unpack("<2H", self._registers[6:70])
        return {
            output: self.period_us * (1 if on & self._FULL else (off - on) % 4096 / 4096)
            for output, (on, off) in enumerate(edges)
            if not off & self._FULL and on != off
        }

    def write(self, data):
        self._pointer = data[0]
        for value in data[1:]:
            if self._ALL_CHANNELS <= self._pointer < self._PRESCALE:
                first = self._FIRST_CHANNEL + self._pointer - self._ALL_CHANNELS
                self._registers[first:70:4] = [value] * 16
            elif self._pointer != self._PRESCALE or self._asleep:
                self._registers[self._pointer] = value
            if self._registers[self._MODE1] & self._AUTO_INCREMENT:
                self._pointer = (self._pointer + 1) % 256

    def read(self):
        return self._registers[self._pointer :]

    @property
    def _asleep(self):
        return self._registers[self._MODE1] & self._SLEEP


class Mpu6050:
    """Set `accel_g` and `gyro_rad_s`. The gyro has a bias, as every real one does."""

    _GYRO_RANGE, _ACCEL_RANGE, _FIRST_READING, _POWER, _WHO_AM_I = 0x1B, 0x1C, 0x3B, 0x6B, 0x75
    _SLEEP = 0x40
    _BIAS_RAD_S = np.radians([4.0, -7.0, 3.0])

    def __init__(self, identity=0x68):
        self._identity = identity
        self.accel_g = np.array([0.0, 0.0, 1.0])
        self.gyro_rad_s = np.zeros(3)
        self.power_cycle()

    def power_cycle(self):
        self._registers = bytearray(128)
        self._registers[self._POWER], self._registers[self._WHO_AM_I] = self._SLEEP, self._identity
        self._pointer = 0

    def write(self, data):
        self._pointer = data[0]
        self._registers[self._pointer : self._pointer + len(data) - 1] = data[1:]

    def read(self):
        if not self._registers[self._POWER] & self._SLEEP:
            accel = self.accel_g * 16384 / self._range(self._ACCEL_RANGE)
            gyro = self.gyro_rad_s + self._BIAS_RAD_S
            gyro *= math.degrees(131) / self._range(self._GYRO_RANGE)
            counts = np.rint([*accel, 0, *gyro]).clip(-32768, 32767).astype(">i2")
            self._registers[self._FIRST_READING : self._FIRST_READING + 14] = counts.tobytes()
        return self._registers[self._pointer :]

    def _range(self, register):
        return 2 ** (self._registers[register] >> 3 & 3)


class SharedAddress:
    """Parts that answer together. The bus is open-drain, so a zero from any of them wins."""

    def __init__(self, *parts):
        self._parts = parts

    def write(self, data):
        for part in self._parts:
            part.write(data)

    def read(self):
        answers = [bytes(part.read()).ljust(32, b"\xff")[:32] for part in self._parts]
        return bytes(reduce(and_, column) for column in zip(*answers, strict=True))
