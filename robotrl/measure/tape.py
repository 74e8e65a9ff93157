"""A tape measure: the robot walks for a set time, and the operator types how far it got."""

from collections import deque
from collections.abc import Callable
from statistics import median

from robotrl.body.kinematics import Kinematics
from robotrl.gait.nominal_speed import FootMotion, foot_motion
from robotrl.hal.robot import Progress, Telemetry, Walk
from robotrl.measure.distances import ask_reading, ask_sideways_m
from robotrl.measure.mounting import MountedSensor, SensorContext
from robotrl.measure.sensor import Measurement, Person, SpeedSensor
from robotrl.measure.turning import arc_turn_rad

MAX_FOOT_SPEED_RATIO = 1.5  # no robot outruns its own steps by more
_SLACK_M = 0.05
_USUAL_SHARE = 0.9  # of its steps' length that a robot covers, until its own walks tell
_WALKS_REMEMBERED = 5


def furthest_m(nominal_speed_m_s: float, stride_time_s: float) -> float:
    """The distance beyond which a typed one is more likely a slip of the finger than a walk."""
    return MAX_FOOT_SPEED_RATIO * nominal_speed_m_s * stride_time_s + _SLACK_M


class TapeSensor(SpeedSensor):
    """Asks for the distance ahead and, if the robot senses no heading, the distance sideways."""

    asks_afterwards = True

    def __init__(
        self,
        person: Person,
        kinematics: Kinematics,
        twin_m: Callable[[], tuple[float, float]] | None = None,
    ) -> None:
        self._person, self._kinematics, self._twin_m = person, kinematics, twin_m
        self._shares: deque[float] = deque(maxlen=_WALKS_REMEMBERED)

    def start(self, standing: Telemetry) -> None:
        self._stride_time_s, self._has_heading = 0.0, standing.heading_rad is not None

    def observe(self, progress: Progress, walk: Walk) -> None:
        self._stride_time_s, self._walk = progress.stride_time_s, walk

    def finish(self) -> Measurement:
        self._read_out_twin()
        steps_m = self._feet.forward_m_s * self._stride_time_s
        travels = abs(steps_m) > _SLACK_M and not self._feet.spins
        question = "Measure, put it back on the line, then type the distance"
        reading = ask_reading(
            self._person,
            f"{question} ahead and aside, such as 42 left 5" if self._needs_aside else question,
            furthest_m(self._feet.top_m_s, self._stride_time_s),
            steps_m * median(self._shares or [_USUAL_SHARE]) if travels else None,
            travels=travels,
        )
        assert reading is not None
        if travels:
            self._shares.append(reading.ahead_m / steps_m)
        return self._measurement(reading.ahead_m / self._stride_time_s, reading.left_m)

    @property
    def _feet(self) -> FootMotion:
        return foot_motion(self._kinematics, None if self._walk.skill else self._walk.cycle)

    @property
    def _needs_aside(self) -> bool:
        """Where a robot ends up shows its turn, but only if it walked an arc."""
        return not (self._has_heading or self._feet.spins)

    def _read_out_twin(self) -> None:
        if self._twin_m is None:
            return
        ahead_m, left_m = self._twin_m()
        aside = f", {'left' if left_m > 0 else 'right'} {abs(left_m) * 100:.1f}"
        aside *= self._needs_aside
        self._person.say(f"The twin walked {ahead_m * 100:.1f} cm{aside}.")

    def _measurement(self, speed_m_s: float, left_m: float | None) -> Measurement:
        """Adds the turn that the sideways distance shows, asking for it if someone is there."""
        if not self._needs_aside:
            return Measurement(speed_m_s)
        if left_m is None and self._person.can_help:
            left_m = ask_sideways_m(
                self._person, furthest_m(self._feet.top_m_s, self._stride_time_s)
            )
        if left_m is None:
            return Measurement(speed_m_s)
        return Measurement(speed_m_s, arc_turn_rad(speed_m_s * self._stride_time_s, left_m))


def mount(context: SensorContext) -> MountedSensor:
    return MountedSensor(TapeSensor(context.person, context.family.kinematics, context.twin_m))
