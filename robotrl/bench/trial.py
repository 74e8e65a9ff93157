"""One attempt to walk one gait."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from robotrl.bench import runway
from robotrl.bench.operator import Operator
from robotrl.bench.pilot import Pilot
from robotrl.bench.records import Equipment, Outcome, Result
from robotrl.body.kinematics import Array
from robotrl.errors import Fell, NeedsHands, VoidTrial
from robotrl.gait.pace import pace_m_s
from robotrl.gait.reflex import Turns
from robotrl.gait.routine import Routine
from robotrl.gait.space import GaitSpace
from robotrl.hal.guard import Guard, tilt_rad
from robotrl.hal.robot import Progress, Stage, Telemetry, Walk
from robotrl.measure.sensor import Measurement, SpeedSensor
from robotrl.measure.turning import turn_per_cycle_rad

WHILE_STANDING_UP = "while standing up"

Hook = Callable[[Progress, Walk], None]  # sees every report, and may steer


@dataclass
class Bench:
    """A robot behind its guard, a way to measure it, and whoever is there."""

    equipment: Equipment
    space: GaitSpace
    guard: Guard
    sensor: SpeedSensor
    operator: Operator
    asks_to_go: bool = False
    homing: Callable[[Guard], None] | None = None
    notices: list[str] = field(default_factory=list)  # for the operator, before the first walk
    _turns: Turns | None = field(default=None, init=False)  # of the latest gait with a reflex

    @property
    def cannot_steer(self) -> str | None:
        """Why no reflex can work on this bench, if there is a reason."""
        robot, body = self.guard.robot, self.space.body
        if not robot.can_steer:
            return f"the {body.driver} driver uploads a whole walk, and cannot change it on the way"
        has_imu = robot.senses_tilt if self.equipment.port else body.sensors.imu
        if not has_imu and not self.equipment.watches_arena:
            return f"{body.name} has no IMU to tell its heading, and --measure is not camera"
        return None

    def pilot(self, routine: Routine, explore: Callable[[], float] | None = None) -> Pilot | None:
        """For one attempt, if the routine has a reflex and it can work here."""
        if routine.reflex is None or self.cannot_steer:
            return None
        if self._turns is None or self._turns.gait != routine.gait:
            self._turns = Turns(self.space, routine.gait)
        return Pilot(routine.reflex, self._turns, self.sensor, explore)

    def plan_walk(self, routine: Routine, fastest_m_s: float) -> Walk:
        """Moves nothing. Raises `Unwalkable`."""
        cycle, runway_m = routine.cycle(self.space), self.equipment.runway_m
        steps, room_m = None if routine.skill else cycle, self.sensor.room_m
        pace = pace_m_s(self.space.kinematics, steps) if runway_m or room_m else 0.0
        if room_m:  # the sensor stops the robot by its true speed, so this needs no margin
            runway.require_room(cycle.period_s, self.guard.robot.ramps_s, room_m, pace)
        cycles = runway.steady_cycles(
            cycle.period_s,
            runway.LONGEST_WALK_S if self.sensor.ends_the_walk else self.equipment.walk_s,
            self.guard.robot.ramps_s,
            runway_m,
            fastest_m_s,
            pace,
        )
        return Walk(cycle, cycles, skill=routine.skill)

    def attempt(self, walk: Walk, pilot: Hook | None = None) -> tuple[Result, VoidTrial | None]:
        """The result, and what made it void if it is."""
        log = _Log(walk.cycle.period_s)
        if self.space.playback and not walk.skill:
            log.table_deg = np.degrees(walk.cycle.angles_rad).round(3).tolist()
        try:
            return log.result("walked", measurement=self._measure(walk, pilot, log)), None
        except Fell as fall:
            return log.result("fell", str(fall)), None
        except VoidTrial as trouble:
            return log.result("void", str(trouble)), trouble

    def _measure(self, walk: Walk, pilot: Hook | None, log: "_Log") -> Measurement:
        guard, sensor = self.guard, self.sensor
        log.battery_v = guard.check_at_rest().battery_v
        with guard.powered():
            self._go_home()
            try:
                log.standing = guard.stand(walk.cycle.centre_rad)
                sensor.start(log.standing)
            except Fell as fall:
                raise Fell(f"{fall} {WHILE_STANDING_UP}") from fall
            with closing(guard.walk(walk)) as reports:
                for progress in reports:
                    log.add(progress)
                    sensor.observe(progress, walk)
                    log.add_heading(progress, sensor.heading_rad())
                    if pilot:
                        pilot(progress, walk)
            if not sensor.asks_afterwards:
                return sensor.finish()
        return sensor.finish()

    def _go_home(self) -> None:
        if not self.homing:
            return
        try:
            self.homing(self.guard)
        except Fell as fall:  # no fault of the gait on trial
            self.guard.robot.relax()
            raise NeedsHands("The robot fell on its way back. Stand it on the start.") from fall


class _Log:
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
    ) -> Result:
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
        return Result(outcome=outcome, reason=reason, table_deg=self.table_deg, **facts)
