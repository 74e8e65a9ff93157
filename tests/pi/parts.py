"""Models of Linux's i2c-dev and of the Pi robots' parts, from their makers' code and manuals."""

import errno
import math
import os
import socket
import struct
import threading
from contextlib import suppress

import numpy as np

_SLAVE, _FUNCS, _SMBUS = 0x0703, 0x0705, 0x0720  # of linux/i2c-dev.h
_BYTE, _BYTE_DATA, _WORD_DATA, _I2C_BLOCK_DATA = 1, 2, 3, 8  # of linux/i2c.h


class I2cDev:
    """The kernel's side of smbus2. `parts` are by address, and `writes` are as on the wire."""

    def __init__(self, parts):
        self.parts, self.writes, self.spoilt = parts, [], 0
        self.bits = 0  # clocked so far
        self._addresses = {}

    def ioctl(self, fd, request, argument):
        if request == _SLAVE:
            self._addresses[fd] = argument
        elif request == _SMBUS:
            self._transfer(self._addresses[fd], argument)
        else:
            assert request == _FUNCS

    def _transfer(self, address, message):
        if self.spoilt or address not in self.parts:
            self.spoilt = max(self.spoilt - 1, 0)
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        part, block = self.parts[address], message.data.contents.block
        lengths = {_BYTE: message.read_write, _BYTE_DATA: 1, _WORD_DATA: 2}
        first = int(message.size == _I2C_BLOCK_DATA)
        length = block[0] if first else lengths[message.size]
        self.bits += 9 * (2 + message.read_write + length) + 2
        if not message.read_write:
            data = bytes([message.command, *block[first : first + length]])
            self.writes.append((address, data))
            part.write(data)
            return
        if message.size != _BYTE:
            part.write(bytes([message.command]))
        block[first : first + length] = list(part.read()[:length])


class RobotHat:
    """Three-byte orders, high byte first. Its timers divide 72 MHz by the prescaler plus one.

    As an owner found, a count of 0 leaves a servo holding its last pulse, which is in `held_us`,
    and a pulse with no timer drives it to its stop. Those channels are in `stalled`.
    """

    def __init__(self):
        self.battery_v, self.held_us, self.stalled = 7.4, {}, set()
        self.power_cycle()

    def power_cycle(self):
        self.registers, self._answer = {}, []

    def write(self, data):
        register, value = struct.unpack(">BH", data)
        self.registers[register], self._answer = value, []
        if value and (channel := register - 0x20) in range(12):
            if {0x40 + channel // 4, 0x44 + channel // 4} <= self.registers.keys():
                self.held_us[channel] = value * (self.registers[0x40 + channel // 4] + 1) / 72
            else:
                self.stalled.add(channel)
        if register == 0x13:
            self._answer = list(round(self.battery_v / 3 / 3.3 * 4095).to_bytes(2))

    def read(self):
        return [self._answer.pop(0) if self._answer else 0]

    def pulses_us(self):
        pulses = {}
        for channel in range(12):
            if count := self.registers.get(0x20 + channel):
                count_us = (self.registers[0x40 + channel // 4] + 1) / 72
                assert 19_900 < count_us * (self.registers[0x44 + channel // 4] + 1) < 20_100
                pulses[channel] = count * count_us
        return pulses


class Sh3001:
    """Set `accel_g` and `gyro_rad_s`. It starts at ranges that would give the wrong scale."""

    def __init__(self):
        self.accel_g, self.gyro_rad_s = np.array([0.0, 0.0, 1.0]), np.zeros(3)
        self.registers = bytearray(256)
        self.registers[0x0F] = 0x61
        self._pointer = 0

    def write(self, data):
        self._pointer = data[0]
        self.registers[data[0] : data[0] + len(data) - 1] = data[1:]

    def read(self):
        range_g = 2.0 ** (6 - self.registers[0x25])
        ranges_deg_s = [125 * 2.0 ** (self.registers[at] - 2) for at in (0x8F, 0x9F, 0xAF)]
        gyro_deg_s = np.degrees(self.gyro_rad_s) + np.array([2, -3, 1])
        shares = np.array([*(self.accel_g / range_g), *(gyro_deg_s / ranges_deg_s)])
        self.registers[:12] = np.rint(32768 * shares).clip(-32768, 32767).astype("<i2").tobytes()
        return self.registers[self._pointer :]


class Ads7830:
    """Freenove's battery is divided, and wired to the first of its eight inputs."""

    def __init__(self, divider):
        self.battery_v, self._divider, self._command = 7.4, divider, 0

    def write(self, data):
        (self._command,) = data

    def read(self):
        count = round(self.battery_v / self._divider / 5 * 255)
        return [count if self._command & 0xF0 == 0x80 else 0]


class Esp32Proxy:
    """Mini Pupper 2's service, on a real socket. It starts with every servo holding its middle.

    The Pro's takes 16-bit torques under the same length byte, and passes on 150 for 0 or 1.
    """

    def __init__(self, path, is_pro=False):
        self._is_pro, self._layout = is_pro, struct.Struct("<24H" if is_pro else "<12B12H")
        self.torques, self.positions, self.orders = [1] * 12, [512] * 12, []
        self.accel_g, self.gyro_rad_s, self.battery_v = np.array([0, 0, 1.0]), np.zeros(3), 7.4
        self.frozen, self._noise = False, 0.0
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._socket.bind(str(path))
        self._socket.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def pulses_us(self):
        driving = (0, 1, 500) if self._is_pro else (1,)
        held = [n for n, torque in enumerate(self.torques) if torque in driving]
        return {n: 1500 + 2 * (self.positions[n] - 512) for n in held}

    def close(self):
        self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._socket.accept()[0]
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        """Like the original, it obeys the last packet again when its client has gone.

        It meets an unknown request by repeating its last answer.
        """
        packet = reply = b""
        with client, suppress(OSError):
            while packet := client.recv(2 + self._layout.size) or packet:
                if (answer := self._obey(packet)) is not None:
                    reply = bytes([2 + len(answer), packet[1]]) + answer
                client.send(reply)

    def _obey(self, packet):
        if packet[:2] == bytes([38, 1]):
            values = self._layout.unpack(packet[2:].ljust(self._layout.size, b"\0"))
            self.torques, self.positions = values[:12], values[12:]
            self.orders.append(packet)
            return b""
        if packet == bytes([2, 4]):
            self._noise = self._noise if self.frozen else 1e-4 - self._noise
            rates = map(math.degrees, self.gyro_rad_s)
            return struct.pack("<6f", *(self.accel_g + self._noise), *rates)
        if packet == bytes([2, 6]):
            return bytes(24) if self._is_pro else None
        assert packet == bytes([2, 5])
        return struct.pack("<2f", self.battery_v, 0.5)
