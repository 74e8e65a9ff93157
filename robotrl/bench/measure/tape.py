"""A tape measure: the robot walks for a set time, and the operator types how far it got."""

import math
from collections import deque
from collections.abc import Callable
from statistics import median

import numpy as np

from robotrl.bench.measure.distances import ask_reading, ask_turn_rad
from robotrl.bench.measure.sensor import (
    Measurement,
    MountedSensor,
    Person,
    SensorContext,
    SpeedSensor,
)
from robotrl.body.kinematics import Kinematics
from robotrl.errors import VoidTrial
from robotrl.gait.cycle import Cycle
from robotrl.gait.nominal_speed import FootMotion, foot_motion
from robotrl.hal.robot import Progress, Telemetry, Walk

MAX_FOOT_SPEED_RATIO = 1.5  # no robot outruns its own steps by more
_SLACK_M = 0.05
_WALKS_REMEMBERED = 200
_WALKS_COMPARED = 5
_ALIKE = 0.1  # of its period and of its joints' swing, by which a like gait may differ


def furthest_m(nominal_speed_m_s: float, stride_time_s: float) -> float:
    """The distance beyond which a typed one is more likely a slip of the finger than a walk."""
    return MAX_FOOT_SPEED_RATIO * nominal_speed_m_s * stride_time_s + _SLACK_M


class TapeSensor(SpeedSensor):
    """Asks for the distance ahead and, if the robot senses no heading, how far it turned."""

    asks_afterwards = True

    def __init__(
        self,
        person: Person,
        kinematics: Kinematics,
        twin_m: Callable[[], tuple[float, float]] | None = None,
    ) -> None:
        self._person, self._kinematics, self._twin_m = person, kinematics, twin_m
        self._speeds_m_s: deque[tuple[Cycle, float]] = deque(maxlen=_WALKS_REMEMBERED)

    def start(self, standing: Telemetry) -> None:
        self._stride_time_s, self._has_heading = 0.0, standing.heading_rad is not None
        self._cycle: Cycle | None = None  # as the walk began, since a reflex changes it

    def observe(self, progress: Progress, walk: Walk) -> None:
        self._stride_time_s, self._walk = progress.stride_time_s, walk
        self._cycle = self._cycle or walk.cycle

    def finish(self) -> Measurement:
        self._read_out_twin()
        steps_m = self._feet.forward_m_s * self._stride_time_s
        travels = abs(steps_m) > _SLACK_M and not self._feet.spins
        question = "Measure, put it back on the line, then type the distance"
        if not self._has_heading:
            example = "2 left 90 deg" if self._feet.spins else "42 left 10 deg"
            question = f"{question} and the turn, such as {example}"
        expected_m = self._expected_m() if travels else None
        reading = ask_reading(
            self._person,
            question,
            self._furthest_m,
            expected_m,
            travels=travels,
            goes_back=travels and steps_m < 0,
        )
        assert self._cycle and reading is not None
        speed_m_s = reading.ahead_m / self._stride_time_s
        if travels:
            self._speeds_m_s.append((self._cycle, speed_m_s))
        return self._measurement(speed_m_s, reading.turn_rad)

    @property
    def _feet(self) -> FootMotion:
        return foot_motion(self._kinematics, None if self._walk.skill else self._walk.cycle)

    @property
    def _furthest_m(self) -> float:
        return furthest_m(self._feet.top_m_s, self._stride_time_s)

    def _expected_m(self) -> float | None:
        """The distance that this gait's latest walks suggest, or else those of like gaits."""
        assert self._cycle
        walks = [(_difference(self._cycle, cycle), speed) for cycle, speed in self._speeds_m_s]
        own = [speed for difference, speed in walks if not difference]
        alike = own or [speed for difference, speed in walks if difference < _ALIKE]
        return median(alike[-_WALKS_COMPARED:]) * self._stride_time_s if alike else None

    def _read_out_twin(self) -> None:
        if self._twin_m is None:
            return
        ahead_m, turn_rad = self._twin_m()
        turn = f", {'left' if turn_rad > 0 else 'right'} {abs(math.degrees(turn_rad)):.0f} deg"
        self._person.say(f"The twin walked {ahead_m * 100:.1f} cm{turn * (not self._has_heading)}.")

    def _measurement(self, speed_m_s: float, turn_rad: float | None) -> Measurement:
        """Adds the turn that the robot cannot sense, asking for it if someone is there."""
        if self._has_heading:
            return Measurement(speed_m_s)
        if turn_rad is None and self._person.can_help:
            turn_rad = ask_turn_rad(self._person, self._furthest_m)
        if turn_rad is None and self.needs_turn:
            raise VoidTrial("This run needs each walk's turn. Type it as in 2 left 90 deg.")
        return Measurement(speed_m_s, turn_rad)


def _difference(cycle: Cycle, other: Cycle) -> float:
    """How much two cycles differ, as a share of the first one's period or swing."""
    angles_rad = cycle.angles_rad
    if angles_rad.shape != other.angles_rad.shape:
        return math.inf
    swing = np.linalg.norm(angles_rad - other.angles_rad) / np.linalg.norm(
        angles_rad - cycle.centre_rad
    )
    return max(float(swing), abs(other.period_s / cycle.period_s - 1))


def mount(context: SensorContext) -> MountedSensor:
    return MountedSensor(TapeSensor(context.person, context.family.kinematics, context.twin_m))
