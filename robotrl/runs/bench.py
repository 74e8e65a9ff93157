"""Opens a bench: the robot or its twin, the guard and a sensor. Nothing moves yet."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from robotrl.bench.journal.records import BenchConfig, Header
from robotrl.bench.journal.specs import Spec
from robotrl.bench.measure.sensor import MountedSensor, SensorContext
from robotrl.bench.operator import Operator
from robotrl.bench.trial import Bench
from robotrl.body.description import Playback
from robotrl.errors import InputError
from robotrl.gait.family import GaitFamily
from robotrl.gait.named import NamedGait
from robotrl.gait.nominal_speed import foot_motion
from robotrl.gait.parameters import Parameter
from robotrl.gait.space import SearchSpace
from robotrl.hal.drivers import open_robot
from robotrl.hal.guard import Guard
from robotrl.hal.mismatch import naming_mismatch
from robotrl.hal.ports import serial_ports
from robotrl.hal.robot import Progress, Robot, Stage
from robotrl.hal.signals import ending_as_interrupt
from robotrl.runs import precautions
from robotrl.runs.first_stand import confirm_first_stand
from robotrl.runs.getup import getting_up
from robotrl.twin.forecast import Forecast
from robotrl.twin.robot import TwinRobot
from robotrl.twin.simulation import Twin
from robotrl.twin.world import World

_PRACTICE_RUNWAY_M = 1.5


class Sensor(NamedTuple):
    mount: str  # from `SensorContext` to `MountedSensor`; by name, as some need heavy libraries
    by_hand: bool = False  # a person takes each reading
    watches_arena: bool = False  # it sees the edges, the heading and a fall


SENSORS = {
    "twin": Sensor("robotrl.twin.motion_capture:mount"),
    "tape": Sensor("robotrl.bench.measure.tape:mount", by_hand=True),
    "stopwatch": Sensor("robotrl.bench.measure.stopwatch:mount", by_hand=True),
    "range": Sensor("robotrl.bench.measure.range:mount"),
    "camera": Sensor("robotrl.runs.camera:mount", watches_arena=True),
}


@dataclass(frozen=True)
class BenchSetup:
    """All that is needed to open a bench."""

    family: GaitFamily
    config: BenchConfig
    yes: bool = False  # waives the go-ahead before each walk
    gui: bool = False
    playback: Playback | None = None  # a stored run's, in place of what the robot now reports

    @cached_property
    def forecast(self) -> Forecast:
        return Forecast(self.family)

    def for_gaits(self, *gaits: NamedGait) -> "BenchSetup":
        """This setup, without homing if a gait spins: turning home would wind the cable up."""
        family = self.family
        spins = any(foot_motion(family.kinematics, gait.cycle(family)).spins for gait in gaits)
        return replace(self, config=self.config.model_copy(update={"walks_home": not spins}))


@contextmanager
def open_guard(
    setup: BenchSetup, watch: Callable[[Progress], None]
) -> Iterator[tuple[Guard, str | None]]:
    """Opens the robot, with any notice that it is not the one named. Leaving lays it down."""
    body, config, port, gui = setup.family.body, setup.config, setup.config.port, setup.gui
    if port and gui:
        raise InputError(
            "--gui: shows the twin, not a robot on a --port. Give it to `robotrl twin`."
        )
    with ending_as_interrupt():
        robot: Robot
        mismatch = None
        if port:
            with naming_mismatch(body, port) as mismatch:
                robot = open_robot(body, port)
        else:
            world = World.model_validate(config.world)
            robot = TwinRobot(Twin(body, world, config.seed, gui, config.engine))
        try:
            guard = Guard(robot, body, watch)
        except InputError:
            robot.close()
            raise
        with closing(guard):
            guard.require_sensors()
            if port:
                confirm_first_stand(robot, body, config.robot_file, setup.yes)
            yield guard, mismatch


@contextmanager
def open_bench(setup: BenchSetup, operator: Operator) -> Iterator[Bench]:
    """Opens the robot and its sensor. Leaving the block, by any way, lays the robot down."""
    config, port = setup.config, setup.config.port
    if port and port in (found.device for found in serial_ports()):
        precautions.require_runway(config)  # now, because opening the port moves some robots
    with ExitStack() as stack:
        guard, mismatch = stack.enter_context(open_guard(setup, operator.watch))
        robot = guard.robot
        twin = robot if isinstance(robot, TwinRobot) else None
        family = setup.family.played_by(setup.playback or robot.playback)
        if not robot.simulated:
            precautions.require_runway(config)
        elif port:
            config = _with_practice_runway(config)
        context = SensorContext(
            family,
            robot,
            operator,
            config.seed,
            config.runway_m,
            config.lines_m,
            Path(config.camera_file) if config.camera_file else None,
            twin.walked_m if twin else None,
            config.walks_home,
        )
        mounted: MountedSensor = resolve_name(SENSORS[config.measure].mount)(context)
        sensor = stack.enter_context(closing(mounted.sensor))
        if twin and sensor.ends_the_walk:  # someone is watching for the moment to end it
            twin.real_time, config = True, _with_practice_runway(config)
        asks_to_go = not setup.yes and (port is not None or sensor.ends_the_walk)
        bench = Bench(
            config, family, guard, setup.forecast, sensor, operator, asks_to_go, mounted.homing
        )
        bench.get_up = getting_up(
            config, guard, lambda sensed: operator.watch(Progress(sensed, Stage.RAMP_IN, 0.0, 0.0))
        )
        if not robot.simulated:
            precautions.require_safe(bench)
        bench.notices += filter(None, (mismatch, mounted.notice, precautions.fall_notice(bench)))
        if shortfall := setup.forecast.shortfall:
            bench.notices.append(
                "Servo heat is checked only roughly, and no gait is designed, with no twin. "
                f"{shortfall}"
            )
        yield bench


def _with_practice_runway(config: BenchConfig) -> BenchConfig:
    return config.model_copy(update={"runway_m": config.runway_m or _PRACTICE_RUNWAY_M})


def header(
    bench: Bench,
    spec: Spec,
    start: NamedGait,
    trials: int,
    check_pairs: int = 0,
    parameters: tuple[Parameter, ...] | None = None,
) -> Header:
    """The first record of a run on this bench."""
    space = SearchSpace(bench.family, parameters)
    return Header(
        spec=spec,
        simulated=bench.guard.robot.simulated,
        config=bench.config,
        body=bench.family.body,
        playback=bench.family.playback,
        parameters=space.parameters,
        start=space.as_played(start.parameters),
        reflex=start.reflex,
        source=start.source,
        trials=trials,
        check_pairs=check_pairs,
    )
