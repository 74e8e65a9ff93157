"""The board's wrapping counters and whole numbers, as `Telemetry`."""

import math
from dataclasses import replace

from robotrl.hal.bridge.power import power_w
from robotrl.hal.bridge.protocol import Feature, Status
from robotrl.hal.robot import Telemetry
from robotrl.hal.streaming import TICK_S


class TelemetryReader:
    """Keeps time and heading continuous across wrap-around, lost answers and reboots."""

    def __init__(self, shunt_ohm: float | None = None, battery_scale: float = 1.0) -> None:
        self._shunt_ohm, self._battery_scale = shunt_ohm, battery_scale
        self._previous: Status | None = None
        self._clock_s = self._heading_rad = 0.0
        self._latest = Telemetry(0.0)

    def restart(self) -> None:
        """The board's counters may have begun again."""
        self._previous, self._clock_s = None, self._latest.time_s + TICK_S

    def read(self, status: Status | None, link_loss: float) -> Telemetry:
        """With no new status, the last one stands for a tick more, but gives no new range."""
        if status is None or status is self._previous:
            time_s = self._latest.time_s + TICK_S
            self._latest = replace(self._latest, time_s=time_s, range_m=None, link_loss=link_loss)
            power = status.power if status else None
            self._latest.power_w = power_w(power, self._shunt_ohm, time_s - self._clock_s)
            return self._latest
        previous, self._previous = self._previous or status, status
        self._clock_s += (status.clock_ms - previous.clock_ms) % 2**32 / 1000
        self._heading_rad += _rad(
            math.remainder(status.heading_cdeg - previous.heading_cdeg, 36000)
        )
        telemetry = Telemetry(max(self._clock_s, self._latest.time_s), link_loss=link_loss)
        features = Feature(status.features)
        if Feature.IMU in features:
            telemetry.roll_rad = _rad(status.roll_cdeg)
            telemetry.pitch_rad = _rad(status.pitch_cdeg)
            telemetry.heading_rad = self._heading_rad
        if Feature.BATTERY in features:
            telemetry.battery_v = self._battery_scale * status.battery_mv / 1000
        if Feature.RANGE in features and status.pings != previous.pings:
            telemetry.range_m = status.range_mm / 1000 or math.nan
        telemetry.power_w = power_w(status.power, self._shunt_ohm)
        self._latest = telemetry
        return telemetry


def _rad(centidegrees: float) -> float:
    return math.radians(centidegrees / 100)
