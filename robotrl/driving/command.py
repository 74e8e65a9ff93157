"""`robotrl drive`: drive a gait set, or a plain gait, by hand or by a script."""

import cmath
import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from robotrl.bench.heat_memory import HeatMemory
from robotrl.bench.journal.run import Run
from robotrl.bench.operator import Operator
from robotrl.bench.set_survey import measured_set
from robotrl.driving.control.driver import Drive, Held, Quit
from robotrl.driving.control.governors import HeatWatch
from robotrl.driving.control.script import Script
from robotrl.driving.control.stepwise import MOST_MOVING_ROWS, StepwiseDrive
from robotrl.driving.gaits import names_set, run_of_set
from robotrl.driving.gaitset.twins import design, forward_gait, sure_footed
from robotrl.driving.odometry import Odometry, Pose, Segment
from robotrl.errors import Fell, InputError, RobotError
from robotrl.files import schema
from robotrl.gait.family import Unwalkable
from robotrl.gait.gait_set import Command, GaitSet
from robotrl.gait.set_file import GaitSetFile, read_gait_set
from robotrl.hal.guard import MAX_TILT_RAD
from robotrl.hal.robot import STAYS_POWERED, Progress
from robotrl.runs import precautions
from robotrl.runs.bench import BenchSetup, open_guard
from robotrl.runs.gaits import GaitSource
from robotrl.runs.getup import getting_up
from robotrl.twin.robot import TwinRobot
from robotrl.twin.world import World, load_world
from robotrl.ui.wording import place

_FENCE_MARGIN = 1.2  # since only the set's speeds tell where the robot is
_ROUGH = (
    "A plain gait is driven roughly, by the twin's guess at how it turns and reverses. "
    "`robotrl gaitset` makes a better set, and measures it."
)
_OTHER_SPEEDS = "Speeds and distances will differ, until `robotrl gaitset` measures this robot."
_BLIND = "Nothing senses a fall on this robot. If it falls, end the drive."
_STEPWISE = (
    "This firmware cannot be sent each pose, so the robot holds no heading. It goes in steps of "
    "under two seconds, so that it stops if its cable comes out."
)


@dataclass
class DriveState:
    """A robot that is ready to be driven, and what it has done so far."""

    drive: Drive
    odometry: Odometry
    where: str
    notices: list[str]
    segments: list[Segment] = field(default_factory=list)
    fall: Fell | None = None  # that ended it
    fault: RobotError | None = None  # or any other trouble that did

    @property
    def ending(self) -> str:
        drive = self.drive
        fell = f" It fell, so its servos are off: {self.fall}." if self.fall else ""
        if not drive.guard.robot.can_relax:
            fell = f" It fell: {self.fall}." * bool(self.fall) + f" {STAYS_POWERED}"
        return f"Driven for {drive.driven_s:.1f} s. Falls: {drive.falls}.{fell} {self.where}"

    def summary(self) -> dict[str, Any]:
        """As `--json` prints it."""
        drive, odometry = self.drive, self.odometry
        return {
            "falls": drive.falls,
            "segments": [
                {
                    "duration_s": each.duration_s,
                    "asked_forward_m_s": each.command.forward_m_s,
                    "asked_turn_deg_s": _degrees(each.command.turn_rad_s),
                    "forward_m_s": each.forward_m_s,
                    "turn_deg_s": _degrees(each.turn_rad_s),
                    "held": each.held,
                }
                for each in self.segments
            ],
            "stopped_by": str(self.fall or self.fault) if self.fall or self.fault else None,
            "driven_s": round(drive.driven_s, 2),
            "position_m": odometry.pose and odometry.pose[:2],
            "heading_deg": _degrees(odometry.heading_rad),
            "robot": drive.guard.body.name,
            "simulated": drive.guard.robot.simulated,
        }

    @contextmanager
    def powered(self) -> Iterator[None]:
        with self.drive.guard.powered(), closing(self.drive):
            yield

    @contextmanager
    def to_its_end(self) -> Iterator[None]:
        """Ends the block with the robot down, and keeps any fall or fault for the result."""
        try:
            with self.powered():
                yield
        except Fell as fall:
            self.fall = fall
            self.fault = (
                RobotError(" ".join(fall.__notes__)) if hasattr(fall, "__notes__") else None
            )
        except RobotError as fault:
            self.fault = fault

    def steer(self, ask: Callable[[], Command | None]) -> None:
        """Asks for a command each tick, until `ask` raises `Quit`."""
        drive, began_s = self.drive, time.monotonic()
        with suppress(Quit):
            while True:
                drive.step(ask())
                self.odometry.observe(drive)
                if drive.guard.robot.simulated:  # a twin served `--fast` would outrun the hand
                    time.sleep(max(began_s + drive.driven_s - time.monotonic(), 0))
        self.follow(drive.stop(None))

    def check(self, script: Script) -> None:
        """Refuses a script that would wear this robot's flash out."""
        moving_rows = sum(row.command != Command() for row in script.rows)
        if isinstance(self.drive, StepwiseDrive) and moving_rows > MOST_MOVING_ROWS:
            raise InputError(
                f"{script.path}: each row that moves is written to this robot's flash, so a script "
                f"may have {MOST_MOVING_ROWS}. Shorten it."
            )

    def reach_m(self, script: Script) -> float:
        """The furthest that a script may take this robot from where it is."""
        return script.reach_m(self.drive.gait_set, self.drive.keeps_heading)

    def play(self, script: Script, watch: Callable[[], object] = lambda: None) -> None:
        """Plays a script. `watch` is called each tick, and may raise `Quit`."""
        drive, fence = self.drive, _Fence(self, script)

        def watch_both() -> None:
            fence.check()
            watch()

        with suppress(Quit):
            for _, duration_s, command in script.rows:
                self.odometry.begin_segment()
                try:
                    self.follow(drive.play(command, duration_s), watch_both)
                finally:
                    self.segments.append(self.odometry.end_segment(duration_s, command))
        self.follow(drive.stop())

    def follow(self, ticks: Iterator[None], watch: Callable[[], object] = lambda: None) -> None:
        for _ in ticks:
            self.odometry.observe(self.drive)
            watch()


class _Fence:
    """Ends a script that a wall has put off its path, before it passes the reach that was told."""

    def __init__(self, drive_state: DriveState, script: Script) -> None:
        self._drive_state, self._script = drive_state, script
        self._room_m = drive_state.reach_m(script) / _FENCE_MARGIN
        self._place, self._time_s, self._was_held = 0j, drive_state.drive.driven_s, False

    def check(self) -> None:
        drive, heading_rad = self._drive_state.drive, self._drive_state.odometry.heading_rad
        step_s, self._time_s = drive.driven_s - self._time_s, drive.driven_s
        self._place += cmath.rect(drive.motion.forward_m_s * step_s, heading_rad or 0.0)
        self._was_held |= drive.held is Held.WALL
        if self._was_held and abs(self._place) > self._room_m:
            raise RobotError(
                f"{self._script.path}: a wall held the robot back, so the rest would take it "
                "further from its start than planned. Clear the way, and drive it again."
            )


def load_gaits(setup: BenchSetup, name: str | Path, operator: Operator) -> GaitSet:
    """Reads a gait set or the run that measured one, or makes a rough set of a plain gait."""
    source, family = GaitSource(name), setup.family
    if names_set(name):
        gait_set, measured_by = read_gait_set(Path(name), family), run_of_set(Path(name))
        made_for = schema.load(Path(name), GaitSetFile).robot
        _doubt_speeds(setup, made_for, measured_by.run if measured_by else None, operator)
        return _as_hot_as_foreseen(gait_set, setup)
    if source.run and source.run.spec.makes_set:
        _doubt_speeds(setup, source.run.header.body.name, source.run, operator)
        return _as_hot_as_foreseen(measured_set(source.run, family), setup)
    gait, notice = forward_gait(source, family)
    world = World.model_validate(setup.config.world) if setup.config.world else load_world("lab")
    gait = sure_footed(setup, gait, world)
    for note in filter(None, (notice, *gait.notes, _ROUGH)):
        operator.say(note)
    rough = design(setup, family, gait, world, tries=0, stays_cool=False)
    return _as_hot_as_foreseen(rough, setup)


@contextmanager
def open_drive(
    setup: BenchSetup,
    gait_set: GaitSet,
    operator: Operator,
    real_time: bool = False,
    watch: Callable[[], object] = lambda: None,
) -> Iterator[DriveState]:
    """Opens the robot, which moves at the first step. Leaving the block lays it down.

    `watch` is called each tick while it gets up, and may raise `Quit`.
    """
    twin: TwinRobot | None = None

    def onlooker(_: Progress) -> None:
        if twin and twin.twin.tilt_rad > MAX_TILT_RAD:  # with an IMU or without
            raise Fell("it tipped over")

    def locate() -> Pose:
        assert twin
        return *twin.twin.position_m[:2], twin.twin.heading_rad

    with open_guard(setup, onlooker) as (guard, mismatch):
        robot = guard.robot
        if isinstance(robot, TwinRobot):
            twin, robot.carried_back, robot.real_time = robot, False, real_time or setup.gui
        elif not robot.simulated:
            precautions.require_battery_limit(guard)
        get_up = getting_up(setup.config, guard, lambda _: watch())
        kind = Drive if robot.can_steer else StepwiseDrive
        memory = HeatMemory(guard)
        heat = HeatWatch(memory.recall)
        drive = kind(guard, gait_set, operator.warn, get_up, heat)
        try:
            guard.admit(gait_set)
            if isinstance(drive, StepwiseDrive):
                slowest = max(gait_set.anchors, key=lambda anchor: anchor.cycle.period_s)
                drive.step_for(Command(slowest.forward_m_s, slowest.turn_rad_s))
        except Unwalkable as error:
            raise InputError(
                f"{guard.body.name} cannot walk a blend of these gaits: {error}. Make the set "
                "again with `robotrl gaitset`."
            ) from error
        notices = list(filter(None, [mismatch]))
        notices += [_STEPWISE] * (not robot.can_steer) + [_BLIND] * (not robot.senses_tilt)
        notices += [STAYS_POWERED] * (not robot.can_relax)
        for notice in notices:
            operator.warn(notice)
        where = place(setup.config, robot.simulated)
        drive_state = DriveState(drive, Odometry(locate if twin else None), where, notices)
        with memory.following(lambda: heat.heat if heat.has_begun else None), drive_state.powered():
            yield drive_state


def _as_hot_as_foreseen(gait_set: GaitSet, setup: BenchSetup) -> GaitSet:
    """The set with cautious heats, for a robot on a port, which may not sense its own."""
    if not setup.config.port:
        return gait_set
    return gait_set.no_cooler_than(setup.forecast.high_heat)


def _doubt_speeds(setup: BenchSetup, made_for: str, run: Run | None, operator: Operator) -> None:
    """Says if a set's figures, by which a script's reach is told, are not this robot's."""
    name = setup.family.body.name
    if made_for != name:
        operator.warn(f"These gaits were measured on {made_for}, not {name}. {_OTHER_SPEEDS}")
    elif run and setup.config.port and not run.config.port:
        operator.warn(f"These gaits were measured only in the twin. {_OTHER_SPEEDS}")


def _degrees(rad: float | None) -> float | None:
    return None if rad is None else round(math.degrees(rad), 6)
