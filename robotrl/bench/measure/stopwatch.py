"""A stopwatch: the operator presses a key as the robot crosses each of two lines."""

from collections.abc import Callable

from robotrl.bench.measure.sensor import Measurement, MountedSensor, Person, SensorContext
from robotrl.bench.measure.tape import MAX_FOOT_SPEED_RATIO, TapeSensor
from robotrl.bench.measure.turning import fewest_cycles
from robotrl.body.kinematics import Kinematics
from robotrl.errors import InputError, VoidTrial
from robotrl.hal.robot import RAMP_IN_S, Progress, Telemetry, Walk

FIRST_LINE_M = 0.1  # from the start, so that the ramp is mostly over
_LINES_M = 0.3


class StopwatchSensor(TapeSensor):
    """Times a walk between two lines. One that ends short is taped, so slow gaits still score."""

    ends_the_walk = True

    def __init__(
        self,
        person: Person,
        kinematics: Kinematics,
        lines_m: float,
        twin_m: Callable[[], tuple[float, float]] | None = None,
    ) -> None:
        super().__init__(person, kinematics, twin_m)
        self._lines_m = lines_m

    def start(self, standing: Telemetry) -> None:
        super().start(standing)
        self._marks_s: list[float] = []
        self._lines_ahead_m = [FIRST_LINE_M, FIRST_LINE_M + self._lines_m]
        self._person.marked()  # forget a press from before the walk
        self._person.say("Press m as it crosses each line.")

    def observe(self, progress: Progress, walk: Walk) -> None:
        super().observe(progress, walk)
        if self._twin_m and self._lines_ahead_m and self._twin_m()[0] >= self._lines_ahead_m[0]:
            self._person.say(f"The twin crosses line {3 - len(self._lines_ahead_m)} now.")
            self._lines_ahead_m.pop(0)
        if self._person.marked() and len(self._marks_s) < 2:
            self._marks_s.append(progress.stride_time_s)
            self._person.say(f"Line {len(self._marks_s)} timed.")
        if len(self._marks_s) == 2 and self._has_been_steady(progress, walk):
            walk.stop()

    def finish(self) -> Measurement:
        if len(self._marks_s) < 2:
            self._person.say("It was not timed over both lines, so measure from the start line.")
            return super().finish()
        elapsed_s = self._marks_s[1] - self._marks_s[0]
        if self._lines_m > MAX_FOOT_SPEED_RATIO * self._feet.speed_m_s * elapsed_s:
            raise VoidTrial(
                f"Its steps cannot cover {self._lines_m:g} m in {elapsed_s:.2f} s. Press m once "
                "at each line, and check --lines."
            )
        if not self._has_heading:
            self._read_out_twin()
        return self._measurement(self._lines_m / elapsed_s, None)

    @staticmethod
    def _has_been_steady(progress: Progress, walk: Walk) -> bool:
        """Whether the walk has gone on for long enough to show its veer."""
        period_s = walk.cycle.period_s
        return progress.cycles > RAMP_IN_S / period_s + fewest_cycles(period_s)


def mount(context: SensorContext) -> MountedSensor:
    if not context.person.has_keys:
        raise InputError("--measure stopwatch: needs a terminal for its key. Use --measure tape.")
    lines_m, runway_m = context.lines_m or _LINES_M, context.runway_m
    if runway_m and FIRST_LINE_M + lines_m > runway_m / 2:
        raise InputError(
            f"--lines: a walk is planned to end well short of the runway's {runway_m:g} m, so it "
            f"would miss a second line {lines_m:g} m after the first. Give a smaller --lines."
        )
    sensor = StopwatchSensor(context.person, context.family.kinematics, lines_m, context.twin_m)
    notice = f"The lines lie {FIRST_LINE_M:g} m and {FIRST_LINE_M + lines_m:g} m from the start."
    return MountedSensor(sensor, notice=notice)
