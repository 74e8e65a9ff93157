"""How the bridge firmware reads its current sensor, in Python. The original is meter.cpp."""

from statistics import fmean

from robotrl.hal.bridge.protocol import OLDEST_MS, MeterChip, Power
from robotrl.hal.streaming import TICK_S
from robotrl.twin.devices.bridge_ina import ALERT_LIMIT, ALERTS, BUS, CONFIG, SHUNT, Ina, Ina226
from robotrl.twin.simulation import Twin

_SAMPLES = 5
_INA219_CONFIG, _INA219_LIMIT = 0x38DF, 16000
_INA226_SETTINGS = {CONFIG: 0x4407, ALERT_LIMIT: 32000, ALERTS: 0x8001}
_ALERTED = 0x10
_DOUBTFUL_READINGS = 100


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
