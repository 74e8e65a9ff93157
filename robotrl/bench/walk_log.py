"""Collects what the robot senses during one walk, and reduces it to the walk's metrics."""

import math
from typing import Any

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.hal.guard import tilt_rad
from robotrl.hal.robot import Progress, Stage, Telemetry
from robotrl.journal.records import Outcome, WalkResult
from robotrl.measure.sensor import Measurement
from robotrl.measure.turning import turn_per_cycle_rad


class WalkLog:
    """What the robot itself sensed during one attempt."""

    def __init__(self, period_s: float) -> None:
        self._period_s = period_s
        self._cycles: list[float] = []
        self._headings_rad: list[float] = []
        self.standing: Telemetry | None = None
        self.battery_v: float | None = None
        self.table_deg: list[list[float]] | None = None
        self._last: Progress | None = None
        self._max_tilt_rad: float | None = None
        self._errors_rad: list[Array] = []

    def add(self, progress: Progress) -> None:
        self._last, telemetry = progress, progress.telemetry
        if (tilt := tilt_rad(telemetry)) is not None:
            self._max_tilt_rad = max(tilt, self._max_tilt_rad or 0.0)
        measured, commanded = telemetry.joints_rad, progress.commanded_rad
        if measured is not None and commanded is not None and progress.stage is Stage.STEADY:
            self._errors_rad.append(measured - commanded)

    def add_heading(self, progress: Progress, seen_rad: float | None) -> None:
        """Notes the IMU's heading at full stride or, failing that, the sensor's."""
        has_imu = self.standing is not None and self.standing.heading_rad is not None
        heading_rad = progress.telemetry.heading_rad if has_imu else seen_rad
        if heading_rad is not None and progress.stage is Stage.STEADY:
            self._cycles.append(progress.cycles)
            self._headings_rad.append(heading_rad)

    def result(
        self, outcome: Outcome, reason: str | None = None, measurement: Measurement | None = None
    ) -> WalkResult:
        facts: dict[str, Any] = {"battery_v": self.battery_v, "max_tilt_rad": self._max_tilt_rad}
        if self.standing and self._last:
            first, last = self.standing, self._last.telemetry
            facts |= {
                "stride_time_s": self._last.stride_time_s,
                "robot_time_s": last.time_s - first.time_s,
                "temperature_c": last.temperature_c,
                "link_loss": last.link_loss,
            }
            if first.heading_rad is not None and last.heading_rad is not None:
                facts["heading_drift_rad"] = last.heading_rad - first.heading_rad
        if measurement:
            facts["speed_m_s"] = measurement.speed_m_s
            if measurement.heading_drift_rad is not None:
                facts["heading_drift_rad"] = measurement.heading_drift_rad
        if (turn_rad := turn_per_cycle_rad(self._cycles, self._headings_rad)) is not None:
            facts["turn_rad_s"] = turn_rad / self._period_s
        elif measurement and "heading_drift_rad" in facts:
            facts["turn_rad_s"] = facts["heading_drift_rad"] / facts["stride_time_s"]
        facts = {k: round(v, 6) for k, v in facts.items() if v is not None and math.isfinite(v)}
        if self._errors_rad:
            facts["tracking_rms_rad"] = (
                np.sqrt(np.mean(np.square(self._errors_rad), axis=0)).round(5).tolist()
            )
        return WalkResult(outcome=outcome, reason=reason, table_deg=self.table_deg, **facts)
