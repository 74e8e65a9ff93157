"""SunFounder's Robot HAT, as on PiDog: a microcontroller on I2C that takes three-byte orders.

A dip in its supply clears its timers, and a pulse sent then drives a servo to its stop. The timers
cannot be read, and setting them on every tick might disturb the pulses. So each exchange ends by
asking for the battery's voltage, and the next begins by collecting it. A reset loses that answer.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from robotrl.hal.pi.i2c import I2cBackEnd
from robotrl.hal.pi.sh3001 import Sh3001

_ADDRESSES = (0x14, 0x15, 0x16)
_READ_BATTERY, _FIRST_CHANNEL, _FIRST_PRESCALER, _FIRST_PERIOD = 0x13, 0x20, 0x40, 0x44
_CHANNELS, _TIMERS = 12, 3  # the rest drive motors
_CLOCK_MHZ, _PRESCALER, _PERIOD = 72, 352, 4095
_FULL_SCALE_V = 3 * 3.3  # behind a divider
_LEAST_V, _MOST_V = 4.0, 9.0  # that its two cells could give


class RobotHat(I2cBackEnd):
    count_us = _PRESCALER / _CLOCK_MHZ
    remedy = "Switch the Robot HAT on, and run `robot_hat reset_mcu` if it still does not answer."
    makers_service = "pidog_app.service"

    def __init__(self, device: str) -> None:
        super().__init__(device)
        self.imu = Sh3001(self.bus)
        self._address = _ADDRESSES[0]
        self._counts = dict.fromkeys(range(_CHANNELS), 0)
        self._has_asked = self._had_answered = self._has_reset = False

    def start(self) -> frozenset[int]:
        self._has_asked = self._had_answered = self._has_reset = False
        for address in _ADDRESSES:
            with suppress(OSError):
                self.bus.write_i2c_block_data(address, _FIRST_CHANNEL, [0, 0])
                self._address = address
                break
        self.write(dict.fromkeys(self._counts, 0))
        return frozenset(self._counts)

    def write(self, counts: Mapping[int, int]) -> None:
        self._counts.update(counts)
        with self._exchange():
            self._send(counts)

    def has_reset(self) -> bool:
        has_reset, self._has_reset = self._has_reset, False
        return has_reset

    def battery_v(self) -> float:
        with self._exchange():
            self._order(_READ_BATTERY, 0)
            return self._answer_v()

    @contextmanager
    def _exchange(self) -> Iterator[None]:
        """Sets the HAT up again first, unless it is seen to have run since the last exchange."""
        has_answered = False
        if self._has_asked:
            has_answered = _LEAST_V < self._answer_v() < _MOST_V
            self._has_reset |= self._had_answered and not has_answered
            self._had_answered = has_answered
        if not has_answered:
            for timer in range(_TIMERS):
                self._order(_FIRST_PERIOD + timer, _PERIOD)
                self._order(_FIRST_PRESCALER + timer, _PRESCALER - 1)
            self._send(self._counts)
        yield
        self._order(_READ_BATTERY, 0)
        self._has_asked = True

    def _send(self, counts: Mapping[int, int]) -> None:
        for channel, count in counts.items():
            self._order(_FIRST_CHANNEL + channel, count)

    def _answer_v(self) -> float:
        high = self.bus.read_byte(self._address)
        self._has_asked = False  # only now, since a HAT that is away still owes the whole answer
        low = self.bus.read_byte(self._address)
        return (high << 8 | low) / 4095 * _FULL_SCALE_V

    def _order(self, register: int, value: int) -> None:
        self.bus.write_i2c_block_data(self._address, register, list(value.to_bytes(2, "big")))
