"""Opens a bench: the robot or its twin, the guard and a sensor. Nothing moves yet."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from pkgutil import resolve_name

from robotrl.api import precautions
from robotrl.api.sensors import SENSORS
from robotrl.bench.operator import Operator
from robotrl.bench.records import Equipment, Header, Search
from robotrl.bench.trial import Bench
from robotrl.errors import InputError
from robotrl.gait.footpath import Gait
from robotrl.gait.reflex import Reflex
from robotrl.gait.space import GaitSpace
from robotrl.hal.drivers import open_robot
from robotrl.hal.guard import Guard
from robotrl.hal.mismatch import naming_mismatch
from robotrl.hal.ports import serial_ports
from robotrl.hal.robot import Robot
from robotrl.hal.signals import ending_as_interrupt
from robotrl.measure.mounting import Mounted, Surroundings
from robotrl.twin.world import World

_PRACTICE_RUNWAY_M = 1.5


@contextmanager
def open_bench(
    space: GaitSpace, equipment: Equipment, operator: Operator, yes: bool = False, gui: bool = False
) -> Iterator[Bench]:
    """`yes` waives the go-ahead before each walk. Leaving, by any way, lays the robot down."""
    body, port = space.body, equipment.port
    if port and gui:
        raise InputError(
            "--gui: shows the twin, not a robot on a --port. Give it to `robotrl twin`."
        )
    if port and port in (found.device for found in serial_ports()):
        precautions.require_runway(equipment)  # now, because opening the port moves some robots
    with ExitStack() as stack:
        stack.enter_context(ending_as_interrupt())
        robot: Robot
        mismatch = None
        if port:
            with naming_mismatch(body, port) as mismatch:
                robot, twin = open_robot(body, port), None
        else:
            from robotrl.twin.robot import TwinRobot  # imports PyBullet
            from robotrl.twin.simulation import Twin

            simulation = Twin(body, World.model_validate(equipment.world), equipment.seed, gui)
            robot = twin = TwinRobot(simulation)
        try:
            guard = stack.enter_context(closing(Guard(robot, body, operator.watch)))
        except InputError:
            robot.close()
            raise
        space.playback = robot.playback
        if not robot.simulated:
            precautions.require_runway(equipment)
        elif port:
            equipment = _with_practice_runway(equipment)
        around = Surroundings(
            space,
            robot,
            operator,
            equipment.seed,
            equipment.runway_m,
            equipment.lines_m,
            Path(equipment.camera_file) if equipment.camera_file else None,
            twin.walked_m if twin else None,
        )
        mounted: Mounted = resolve_name(SENSORS[equipment.measure].mount)(around)
        sensor = stack.enter_context(closing(mounted.sensor))
        if twin and sensor.ends_the_walk:  # someone is watching for the moment to end it
            twin.real_time, equipment = True, _with_practice_runway(equipment)
        asks_to_go = not yes and (port is not None or sensor.ends_the_walk)
        bench = Bench(equipment, space, guard, sensor, operator, asks_to_go, mounted.homing)
        if not robot.simulated:
            precautions.require_safe(bench)
        bench.notices += filter(None, (mismatch, mounted.notice, precautions.fall_notice(bench)))
        yield bench


def _with_practice_runway(equipment: Equipment) -> Equipment:
    return equipment.model_copy(update={"runway_m": equipment.runway_m or _PRACTICE_RUNWAY_M})


def header(
    bench: Bench,
    command: str,
    start: Gait,
    trials: int,
    check_pairs: int = 0,
    search: Search | None = None,
    reflex: Reflex | None = None,
) -> Header:
    return Header(
        command=command,
        simulated=bench.guard.robot.simulated,
        equipment=bench.equipment,
        body=bench.space.body,
        playback=bench.space.playback,
        parameters=bench.space.parameters,
        start=bench.space.as_played(start),
        reflex=reflex,
        search=search,
        trials=trials,
        check_pairs=check_pairs,
    )
