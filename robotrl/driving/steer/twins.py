"""The twins that a steering reflex is trained in."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from robotrl.bench.control.turning import TurningCycles
from robotrl.bench.journal.records import BenchConfig
from robotrl.bench.operator import Operator
from robotrl.bench.trial import Bench
from robotrl.errors import InputError
from robotrl.gait.family import GaitFamily
from robotrl.gait.named import NamedGait
from robotrl.gait.reflex import Reflex
from robotrl.runs.bench import BenchSetup, open_bench
from robotrl.twin.motion_capture import MotionCapture
from robotrl.twin.randomise import robot_seed, veering
from robotrl.twin.robot import TwinRobot
from robotrl.twin.simulation import Twin
from robotrl.twin.world import World, load_world

_PROBES = (1 / 3, 1)  # of the most turn. Feet that must skid to turn may ignore the first
_LEAST_TURN_RAD = math.radians(0.2)  # each step


@contextmanager
def twin_bench(setup: BenchSetup) -> Iterator[Bench]:
    """Opens a twin that stands in for any bench. An IMU takes the place of a camera."""
    body, config = setup.family.body, setup.config
    body = body.model_copy(update={"sensors": body.sensors.model_copy(update={"imu": True})})
    world = config.world or load_world("lab").plain()
    stand_in = BenchConfig(
        world=world, engine=config.engine, seed=config.seed, walk_s=config.walk_s
    )
    with open_bench(BenchSetup(GaitFamily(body), stand_in), Operator()) as bench:
        yield bench


def correction_m_per_rad(bench: Bench, gait: NamedGait) -> float:
    """Measures how readily the twin turns, by a walk to each side. Robots differ sixfold."""
    turns = TurningCycles(bench.family, gait.parameters)
    if not turns.turns_both_ways:
        raise InputError(
            f"{gait.name}: leaves the legs or servos of {bench.family.body.name} nothing to "
            "turn with. Make the gait a little gentler."
        )
    for share in _PROBES:
        bias_m = share * turns.most_turn * gait.parameters.stride_m
        turn_rad = (_turn_rad(bench, gait, bias_m) - _turn_rad(bench, gait, -bias_m)) / 2
        if abs(turn_rad) >= _LEAST_TURN_RAD:
            return round(bias_m / turn_rad, 6)
    raise InputError(
        f"{gait.name}: hardly turns in the twin, whatever the correction. Give it a longer "
        "stride and a higher lift, or tune it first."
    )


def _turn_rad(bench: Bench, gait: NamedGait, bias_m: float) -> float:
    """Measures the turn in each step, under a constant correction."""
    turning = replace(gait, reflex=Reflex(bias_m=bias_m))
    walk = bench.plan_walk(turning, 0.0)
    bench.guard.robot.begin_trial(0, 0)  # always the same luck, so that its own veer cancels
    result, _ = bench.attempt(walk, bench.controller(turning))
    if result.fell or result.heading_drift_rad is None:
        raise InputError(f"{gait.name}: falls in the twin when it turns. Steady it first.")
    return result.heading_drift_rad * walk.cycle.period_s / 2 / result.stride_time_s


class TwinRandomiser:
    """Swaps the bench's twin for one robot after another, each fixed by the run's seed."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._number: int | None = None

    def __call__(self, number: int | None) -> None:
        if number == self._number:
            return
        self._number, bench = number, self._bench
        world, seed = World.model_validate(bench.config.world), bench.config.seed
        if number is not None:
            rng = np.random.default_rng([seed, 3, number])
            world, seed = veering(world, rng), robot_seed(rng)
        robot = bench.guard.robot
        assert isinstance(robot, TwinRobot)
        former, robot.twin = robot.twin, Twin(robot.body, world, seed, engine=bench.config.engine)
        former.close()
        bench.sensor = MotionCapture(robot)
