"""Register models of the INA219 and INA226, from TI's data sheets SBOS448 and SBOS547.

They convert continuously and are never calibrated, so their current and power registers read 0.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from statistics import fmean
from typing import ClassVar

from robotrl.hal.bridge.protocol import OLDEST_MS, MeterChip, Power
from robotrl.hal.streaming import TICK_S
from robotrl.twin.simulation import Twin

CONFIG, SHUNT, BUS, ALERTS, ALERT_LIMIT = 0x00, 0x01, 0x02, 0x06, 0x07
ADDRESS = 0x44
_CALIBRATION, _MAKER, _DIE = 0x05, 0xFE, 0xFF
_SUPPLY_V = 5.0  # a regulator's, so it does not sag with the battery
_SAMPLES = 5
_INA219_CONFIG, _INA219_LIMIT = 0x38DF, 16000
_INA226_SETTINGS = {CONFIG: 0x4407, ALERT_LIMIT: 32000, ALERTS: 0x8001}
_ALERTED = 0x10
_DOUBTFUL_READINGS = 100


class Ina(ABC):
    """`write` and `read` are whole I2C transfers. Time passes only in `carry`."""

    _AT_RESET: ClassVar[dict[int, int]]
    _WRITABLE: ClassVar[tuple[int, ...]]
    _left_s: float  # of the conversion in hand

    def __init__(self, shunt_ohm: float) -> None:
        self.shunt_ohm = shunt_ohm
        self.power_cycle()

    def power_cycle(self) -> None:
        self._registers = dict(self._AT_RESET)
        self._pointer = CONFIG
        self._restart()

    def write(self, data: bytes) -> None:
        self._pointer = data[0]
        if len(data) >= 3 and self._pointer in self._WRITABLE:
            self._registers[self._pointer] = int.from_bytes(data[1:3])
            if self._pointer == CONFIG:
                self._restart()

    def read(self) -> bytes:
        return (self._registers.get(self._pointer, 0) & 0xFFFF).to_bytes(2)

    def carry(self, amps: float, volts: float, seconds: float) -> None:
        """Let a steady current flow from IN+ to IN-, which is at this voltage."""
        self._shunt_v, self._bus_v = amps * self.shunt_ohm, volts
        while seconds > 0:
            spent_s = min(seconds, self._left_s)
            self._shunt_v_s += self._shunt_v * spent_s
            self._left_s -= spent_s
            seconds -= spent_s
            if self._left_s <= 0:
                self._left_s = next(self._conversions)

    def supply(self, twin: Twin, seconds: float) -> None:
        """Carry what the twin's servos draw."""
        self.carry(float(twin.servos.powers_w.sum()) / _SUPPLY_V, _SUPPLY_V, seconds)

    def _restart(self) -> None:
        self._shunt_v_s = 0.0
        self._conversions = self._convert(self._registers[CONFIG])
        self._left_s = next(self._conversions)

    @abstractmethod
    def _convert(self, config: int) -> Iterator[float]:
        """Yield each conversion's duration, and store its result when resumed."""

    def _shunt_counts(self, seconds: float, count_v: float, most: int) -> int:
        """The ADC averages over its conversion, and clips."""
        return min(max(round(self._shunt_v_s / seconds / count_v), -most), most)


class Ina219(Ina):
    _AT_RESET: ClassVar = {CONFIG: 0x399F}
    _WRITABLE = (CONFIG, _CALIBRATION)
    _READY = 0x2

    def _convert(self, config: int) -> Iterator[float]:
        most = 4000 << (config >> 11 & 3)
        (samples, sample_s), (bus_samples, bus_s) = self._adc(config >> 3), self._adc(config >> 7)
        bus_step = 1 if config >> 7 & 8 else 8 >> (config >> 7 & 3)  # with fewer than 12 bits
        while True:
            total = 0
            for _ in range(samples):
                self._shunt_v_s = 0.0
                yield sample_s
                total += self._shunt_counts(sample_s, 10e-6, most)
            self._registers[SHUNT] = round(total / samples)
            yield bus_samples * bus_s
            counts = round(self._bus_v / 4e-3 / bus_step) * bus_step
            self._registers[BUS] = counts << 3 | self._READY

    @staticmethod
    def _adc(bits: int) -> tuple[int, float]:
        """The samples in an average, and the duration of each."""
        if bits & 8:
            return 1 << (bits & 7), 532e-6
        return 1, (84e-6, 148e-6, 276e-6, 532e-6)[bits & 3]


class Ina226(Ina):
    _AT_RESET: ClassVar = {CONFIG: 0x4127, ALERTS: 0, ALERT_LIMIT: 0, _MAKER: 0x5449, _DIE: 0x2260}
    _WRITABLE = (CONFIG, _CALIBRATION, ALERTS, ALERT_LIMIT)
    _AVERAGES = (1, 4, 16, 64, 128, 256, 512, 1024)
    _TIMES_S = (140e-6, 204e-6, 332e-6, 588e-6, 1.1e-3, 2.116e-3, 4.156e-3, 8.244e-3)
    _SHUNT_OVER_LIMIT, _ALERTED, _READY, _LATCH = 0x8000, 0x10, 0x08, 0x01

    def read(self) -> bytes:
        data = super().read()
        if self._pointer == ALERTS:
            self._registers[ALERTS] &= ~(self._ALERTED | self._READY)
        return data

    def _convert(self, config: int) -> Iterator[float]:
        registers, samples = self._registers, self._AVERAGES[config >> 9 & 7]
        shunt_s, bus_s = self._TIMES_S[config >> 3 & 7], self._TIMES_S[config >> 6 & 7]
        while True:
            total, total_v = 0, 0.0
            for _ in range(samples):
                self._shunt_v_s = 0.0
                yield shunt_s
                counts = self._shunt_counts(shunt_s, 2.5e-6, 0x7FFF)
                total += counts
                if registers[ALERTS] & self._SHUNT_OVER_LIMIT and counts > registers[ALERT_LIMIT]:
                    registers[ALERTS] |= self._ALERTED
                elif not registers[ALERTS] & self._LATCH:
                    registers[ALERTS] &= ~self._ALERTED
                yield bus_s
                total_v += self._bus_v
            registers[SHUNT] = round(total / samples)
            registers[BUS] = round(total_v / samples / 1.25e-3)
            registers[ALERTS] |= self._READY


def fitted_ina(twin: Twin) -> Ina | None:
    """The chip that the twin's robot file gives it."""
    sensors = twin.body.sensors
    if not sensors.power or sensors.shunt_ohm is None:
        return None
    return (Ina219 if sensors.power_chip == "ina219" else Ina226)(sensors.shunt_ohm)


class BridgeMeter:
    def __init__(self, ina: Ina) -> None:
        self._ina = ina
        self.chip = MeterChip.INA226 if isinstance(ina, Ina226) else MeterChip.INA219
        self.power = Power(0, 0, OLDEST_MS, False)
        self._doubtful_readings = 0
        settings = _INA226_SETTINGS if self.chip is MeterChip.INA226 else {CONFIG: _INA219_CONFIG}
        for register, value in settings.items():
            ina.write(bytes([register]) + value.to_bytes(2))

    def follow(self, twin: Twin) -> None:
        """Make one reading, over the tick that the twin has just taken."""
        shunts = []
        for _ in range(_SAMPLES):
            self._ina.supply(twin, TICK_S / _SAMPLES)
            shunts.append(self._read(SHUNT))
        if self.chip is MeterChip.INA226:
            shunt_uv, bus_mv = 2.5 * fmean(shunts), 1.25 * self._read(BUS)
            overloaded = bool(self._read(ALERTS) & _ALERTED)
        else:
            shunt_uv, bus_mv = 10 * fmean(shunts), 4 * (self._read(BUS) >> 3)
            overloaded = max(shunts) > _INA219_LIMIT
        doubtful = _DOUBTFUL_READINGS if overloaded else self._doubtful_readings
        self._doubtful_readings = max(doubtful - 1, 0)
        self.power = Power(round(shunt_uv), round(bus_mv), 0, self._doubtful_readings > 0)

    def _read(self, register: int) -> int:
        self._ina.write(bytes([register]))
        return int.from_bytes(self._ina.read(), signed=register == SHUNT)
