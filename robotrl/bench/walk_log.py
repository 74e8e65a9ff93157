"""Collects what the robot senses during one walk, and reduces it to the walk's metrics."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from robotrl.bench.journal.records import Outcome, Trial
from robotrl.bench.measure.sensor import Measurement
from robotrl.bench.measure.turning import turn_per_cycle_rad
from robotrl.body.motor import servo_heat
from robotrl.gait.cycle import Cycle
from robotrl.hal.guard import tilt_rad
from robotrl.hal.robot import Progress, Stage, Telemetry, Walk

_FEWEST_READINGS = 3
_NEARLY_ALL = 0.95


class WalkLog:
    """The reports of one attempt. `modelled` names metrics whose telemetry is not a sensor's."""

    def __init__(
        self,
        walk: Walk,
        estimate: Callable[[Cycle], Mapping[str, float]],
        modelled: tuple[str, ...],
    ) -> None:
        self._walk, self._estimate, self._modelled = walk, estimate, modelled
        self.standing: Telemetry | None = None
        self.battery_v: float | None = None
        self.table_deg: list[list[float]] | None = None
        self._last: Progress | None = None
        self._max_tilt_rad: float | None = None
        self._steady: list[Progress] = []
        self._headings_rad: dict[float, float] = {}  # by cycles played

    def add(self, progress: Progress) -> None:
        self._last = progress
        if (tilt := tilt_rad(progress.telemetry)) is not None:
            self._max_tilt_rad = max(tilt, self._max_tilt_rad or 0.0)
        if progress.stage is Stage.STEADY:
            self._steady.append(progress)

    def add_heading(self, progress: Progress, seen_rad: float | None) -> None:
        """Notes the IMU's heading at full stride or, failing that, the sensor's."""
        has_imu = self.standing is not None and self.standing.heading_rad is not None
        heading_rad = progress.telemetry.heading_rad if has_imu else seen_rad
        if heading_rad is not None and progress.stage is Stage.STEADY:
            self._headings_rad[progress.cycles] = heading_rad

    def trial(
        self, outcome: Outcome, reason: str | None = None, measurement: Measurement | None = None
    ) -> Trial:
        """Reduces the reports to a trial, which has no place in a run yet."""
        facts: dict[str, Any] = {"battery_v": self.battery_v, "max_tilt_rad": self._max_tilt_rad}
        estimated: tuple[str, ...] = ()
        if self.standing and self._last:
            effort, estimated = self._effort()
            facts |= self._motion(self.standing, self._last, measurement) | effort
        facts = {k: round(v, 6) for k, v in facts.items() if v is not None and math.isfinite(v)}
        return Trial(
            outcome=outcome,
            reason=reason,
            estimated=estimated,
            tracking_rms_rad=self._tracking_rms_rad(),
            table_deg=self.table_deg,
            **facts,
        )

    def _motion(
        self, first: Telemetry, last: Progress, measurement: Measurement | None
    ) -> dict[str, float | None]:
        drift_rad = measurement.heading_drift_rad if measurement else None
        from_rad, to_rad = first.heading_rad, last.telemetry.heading_rad
        if drift_rad is None and from_rad is not None and to_rad is not None:
            drift_rad = to_rad - from_rad
        turn_rad = turn_per_cycle_rad(list(self._headings_rad), list(self._headings_rad.values()))
        turn_rad_s = None if turn_rad is None else turn_rad / self._walk.cycle.period_s
        if turn_rad is None and measurement and drift_rad is not None:
            turn_rad_s = drift_rad / last.stride_time_s
        rolls, pitches = self._readings("roll_rad"), self._readings("pitch_rad")
        return {
            "speed_m_s": measurement.speed_m_s if measurement else None,
            "heading_drift_rad": drift_rad,
            "turn_rad_s": turn_rad_s,
            "sway_rad": math.hypot(np.std(rolls), np.std(pitches)) if rolls and pitches else None,
            "stride_time_s": last.stride_time_s,
            "robot_time_s": last.telemetry.time_s - first.time_s,
            "temperature_c": last.telemetry.temperature_c,
            "link_loss": last.telemetry.link_loss,
        }

    def _effort(self) -> tuple[dict[str, float], tuple[str, ...]]:
        """Power and heat, as sensed or else as estimated, and which of them are estimates."""
        sensed = {}
        # A current sensor gives nothing while it is overloaded, so gaps would flatter the mean.
        powers_w = self._readings("power_w")
        if len(powers_w) > _NEARLY_ALL * len(self._steady):
            sensed["power_w"] = float(np.mean(powers_w))
        if loads := self._readings("servo_loads"):
            sensed["servo_heat"] = float(servo_heat(np.array(loads)).max())
        effort = sensed
        if len(sensed) < 2 and not self._walk.skill:  # a built-in skill's steps cannot be seen
            effort = {**self._estimate(self._walk.cycle), **sensed}
        return effort, tuple(k for k in effort if k in self._modelled or k not in sensed)

    def _readings(self, name: str) -> list[Any]:
        """One field of the telemetry at full stride, if there is enough of it."""
        values = (getattr(progress.telemetry, name) for progress in self._steady)
        known = [value for value in values if value is not None]
        return known if len(known) >= _FEWEST_READINGS else []

    def _tracking_rms_rad(self) -> list[float] | None:
        errors_rad = [
            progress.telemetry.joints_rad - progress.commanded_rad
            for progress in self._steady
            if progress.telemetry.joints_rad is not None and progress.commanded_rad is not None
        ]
        if not errors_rad:
            return None
        rms_rad: list[float] = np.sqrt(np.mean(np.square(errors_rad), axis=0)).round(5).tolist()
        return rms_rad
