"""Drives a robot by commands of speed and turn, one tick at a time."""

from collections.abc import Callable, Generator, Iterator
from enum import StrEnum

from robotrl.driving.control.governors import HeadingHold, HeatWatch, WallWatch
from robotrl.errors import Fell, Overheated, VoidTrial
from robotrl.gait.gait_set import Blend, Command, GaitSet
from robotrl.hal.guard import Guard
from robotrl.hal.robot import Progress, Stage, Telemetry, Walk
from robotrl.hal.streaming import TICK_S

STILL = Command()
STOP_S, QUICK_STOP_S = 0.3, 0.14
SPEED_UP_S, TURN_UP_S = 0.7, 0.35  # from nothing to the set's top speed, and to its top turn
_TICKS_PER_BLEND = 2
_ENDLESS = 10**9  # cycles
_RESTING_TICK_S = 0.1


class Quit(Exception):
    """Whoever drives has had enough."""


class Held(StrEnum):
    """Why the robot is not doing all that it is told."""

    WALL = "wall"
    HEAT = "heat"
    RESTING = "resting"


class Drive:
    """A robot that is being driven. Use it inside `Guard.powered`.

    `get_up` is called after a fall, with the robot limp. It raises if the robot stays down.
    """

    def __init__(
        self,
        guard: Guard,
        gait_set: GaitSet,
        say: Callable[[str], None],
        get_up: Callable[[Guard], None] | None = None,
        heat: HeatWatch | None = None,
    ) -> None:
        self.guard, self.gait_set, self._say, self._get_up = guard, gait_set, say, get_up
        self.telemetry = Telemetry(0.0)
        self.command = STILL  # as it was given
        self.motion = STILL  # that the robot is expected to make
        self.held: Held | None = None
        self.falls = 0
        self.driven_s = 0.0  # on its feet, and able to obey
        self.wall, self.heat, self._hold = WallWatch(), heat or HeatWatch(), HeadingHold()
        self._neutral = gait_set.cycle(*STILL)
        self._walk: Walk | None = None
        self._reports: Generator[Progress, None, None] | None = None
        self._is_standing = False
        self._eased, self._ticks = STILL, 0
        self._given, self._possible = STILL, STILL
        self._owed_s = 0.0  # of a script's row, at its full pace
        self._progress = Progress(self.telemetry, Stage.RAMP_IN, 0.0, 0.0)  # the latest report

    @property
    def is_walking(self) -> bool:
        return self._walk is not None

    @property
    def is_ready(self) -> bool:
        """Whether it is on its feet, so that it needs a step every tick."""
        return self._is_standing

    @property
    def keeps_heading(self) -> bool:
        """Whether it faces as it is told to. One that gets up after a fall faces anywhere."""
        robot = self.guard.robot
        return robot.can_steer and robot.senses_heading and self._get_up is None

    def step(self, command: Command | None) -> None:
        """Spends about a tick. None is silence from whoever drives, which stops it most quickly."""
        self.command = command or STILL
        try:
            if self.held is Held.RESTING:
                self._rest()
            elif not self._is_standing:
                self.heat.begin()
                self.telemetry = self.guard.stand(self._neutral.centre_rad)
                self._is_standing = True
            else:
                self._obey(self._governed(self.command), is_silent=command is None)
        except Fell as fall:
            self._after_fall(fall)
        except Overheated:
            self._lie_down_to_rest()

    def hold(self, command: Command, until_s: float) -> Iterator[None]:
        """Keeps to a command until `driven_s` reaches a time, yielding after each tick."""
        while self.driven_s < until_s - 1e-6:
            self.step(command)
            yield

    def play(self, command: Command, duration_s: float) -> Iterator[None]:
        """Plays a script's row, yielding after each tick.

        When heat slows the robot the row lasts longer, so that the script keeps to its path.
        """
        self._owed_s = min(self._owed_s, 0.0) + duration_s
        while self._owed_s > 1e-6:
            before_s, pace = self.driven_s, 1.0 if command == STILL else self.heat.pace
            self.step(command)
            self._owed_s -= pace * (self.driven_s - before_s)
            yield

    def stop(self, command: Command | None = STILL) -> Iterator[None]:
        """Comes to a stand, yielding after each tick."""
        while self.is_walking:
            self.step(command)
            yield

    def close(self) -> None:
        """Ends any stepping at once."""
        reports, self._reports, self._walk = self._reports, None, None
        self._eased = self.motion = STILL
        self._hold.pause()
        if reports:
            reports.close()

    def _after_fall(self, fall: Fell) -> None:
        """Every fall ends here."""
        self.close()
        self.falls, self._is_standing, self._hold = self.falls + 1, False, HeadingHold()
        if self._get_up is None:
            raise fall
        self.guard.robot.relax()
        self._say("It fell, and is getting up.")
        self._get_up(self.guard)

    def _governed(self, command: Command) -> Command:
        """The part of a command that the set, the way ahead and the servos allow."""
        if command != self._given:
            self._given = command
            self._possible = STILL if command == STILL else self.gait_set.motion(*command)
        (forward_m_s, turn_rad_s), pace = self._possible, self.heat.pace
        self.held = Held.HEAT if pace < 1 else None
        if command.forward_m_s > 0 and self.wall.blocks(forward_m_s):
            self.held, forward_m_s, turn_rad_s = Held.WALL, 0.0, command.turn_rad_s and turn_rad_s
        return Command(forward_m_s, turn_rad_s).scaled(pace)

    def _obey(self, wanted: Command, is_silent: bool) -> None:
        if self._walk is None and not self.heat.pace:
            return self._lie_down_to_rest()
        if self._walk is None and wanted != STILL:
            self._walk = self._new_walk(wanted)
            self._reports = self.guard.walk(self._walk)
        elif self._walk and wanted == STILL:
            self._walk.stop(QUICK_STOP_S if is_silent or self.held else STOP_S)
        before_s = self.telemetry.time_s
        self.telemetry = self._next_report() or self.guard.hold(TICK_S)
        step_s = max(self.telemetry.time_s - before_s, 0.0)
        self.driven_s += step_s
        self.heat.observe(self.telemetry, self._expected_heat(step_s), step_s)
        self.wall.observe(self.telemetry, self.motion.forward_m_s, step_s)
        if self._walk:
            self._steer(self._walk, wanted, step_s)
        return None

    def _expected_heat(self, step_s: float) -> float:
        """Over the time since the last report."""
        cycle = self._walk.cycle if self._walk else None
        return (cycle if isinstance(cycle, Blend) else self._neutral).servo_heat

    def _new_walk(self, wanted: Command) -> Walk:
        return Walk(self._neutral, _ENDLESS)

    def _next_report(self) -> Telemetry | None:
        try:
            progress = next(self._reports, None) if self._reports else None
            if progress:
                self._progress = progress
                return progress.telemetry
        except VoidTrial as trouble:
            if type(trouble) is not VoidTrial:
                raise
            self._say(str(trouble))  # the walk was not quite as asked, which spoils no drive
        self.close()
        return None

    def _steer(self, walk: Walk, wanted: Command, step_s: float) -> None:
        trim_rad_s = self._hold.turn_rad_s(wanted.turn_rad_s, self.telemetry.heading_rad, step_s)
        (forward_m_s, turn_rad_s), top = self._eased, self.gait_set.top
        self._eased = Command(
            _towards(forward_m_s, wanted.forward_m_s, top.forward_m_s * step_s / SPEED_UP_S),
            _towards(turn_rad_s, wanted.turn_rad_s, top.turn_rad_s * step_s / TURN_UP_S),
        )
        self._ticks += 1
        if self._ticks % _TICKS_PER_BLEND == 0:
            blend = self.gait_set.cycle(
                self._eased.forward_m_s, self._eased.turn_rad_s + trim_rad_s
            )
            self.motion = blend.motion
            walk.steer(blend)

    def _lie_down_to_rest(self) -> None:
        self.close()
        self._say("The servos are hot, so it lies down until they have cooled.")
        self.guard.lie_down()
        self.held, self._is_standing = Held.RESTING, False

    def _rest(self) -> None:
        self.guard.robot.wait(_RESTING_TICK_S)
        self.telemetry = self.guard.robot.read()
        self.heat.observe(self.telemetry, 0.0, _RESTING_TICK_S)
        if self.heat.is_rested:
            self.held = None


def _towards(value: float, wanted: float, most: float) -> float:
    return value + min(max(wanted - value, -most), most)
