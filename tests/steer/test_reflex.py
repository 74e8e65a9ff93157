from dataclasses import replace

import numpy as np
import pytest

from robotrl.bench.control.steering import SteeringController
from robotrl.bench.control.turning import MAX_TURN, TurningCycles
from robotrl.bench.operator import Operator
from robotrl.errors import InputError
from robotrl.gait.file import gait_text, read_gait
from robotrl.gait.named import NamedGait
from robotrl.gait.reflex import Reflex
from robotrl.hal.robot import Progress, Stage, Telemetry, Walk
from robotrl.runs.bench import open_bench
from robotrl.runs.options import describe_bench
from tests.support import space_of

REFLEX = Reflex(heading_m_per_rad=-0.035, sum_m_per_rad=-0.008)


@pytest.fixture
def space():
    return space_of("quad12")


class Camera:
    heading = None

    def heading_rad(self):
        return self.heading


def test_corrections_are_bounded_and_blend_truly(space):
    gait = space.start | {"stride_m": (stride_m := 0.03)}  # with reach to spare for every turn
    turns = TurningCycles(space.family, gait)
    for correction_m, turn in ((0, 0), (0.3 * stride_m, 0.3), (-1e6, -MAX_TURN), (1, MAX_TURN)):
        exact = space.family.cycle(gait, turn=turn)
        assert np.degrees(abs(turns.cycle(correction_m).angles_rad - exact.angles_rad)).max() < 0.4


@pytest.mark.parametrize("robot", ["quad12", "bittle"])
def test_no_correction_is_one_that_the_guard_would_refuse(robot):
    space, rng = space_of(robot), np.random.default_rng(0)
    points = rng.uniform(0.3, 0.7, (8, 12))
    points[:, :3] = rng.uniform([0.15, 0, 0.6], [0.35, 1, 0.9], (8, 3))  # quick, long strides
    walkable = [gait for gait in map(space.gait, points) if not space.family.objection(gait)]
    assert walkable
    for gait in walkable[:3]:
        turns = TurningCycles(space.family, gait)
        for correction_m in rng.normal(0, 0.03, 10):
            assert space.family.demand.objection(turns.cycle(correction_m)) is None


@pytest.mark.parametrize("by_camera", [False, True])
def test_it_reads_once_a_step_through_the_sway_from_any_zero(space, by_camera):
    camera, turns = Camera(), TurningCycles(space.family, space.start)
    controller, walk = (
        SteeringController(REFLEX, turns, camera, lambda: 0.0),
        Walk(turns.cycle(0), 4),
    )
    for cycles in np.arange(1, 161) / 40:
        moving = max(cycles - 0.1, 0)
        heading = 7 + 0.05 * moving + 0.1 * np.sin(2 * np.pi * moving)
        camera.heading = heading if by_camera else -3.0
        telemetry = Telemetry(cycles, heading_rad=None if by_camera else heading)
        controller(Progress(telemetry, Stage.STEADY, cycles, cycles), walk)
    steps = controller.steps()
    assert len(steps.readings) == 8
    assert steps.readings[-1][1:3] == pytest.approx([0.05 * 3.9, 0.05], abs=0.003)
    assert steps.corrections_m[-1] < 0  # it has turned left, so it steers right


def test_a_reflex_straightens_the_twin(space):
    plain = NamedGait("plain", space.start | {"stride_m": 0.046, "skew": 0.1})
    with open_bench(describe_bench(world="worn", walk_s=8), Operator()) as bench:
        without, steered = (
            bench.attempt(bench.plan_walk(gait, 0), bench.controller(gait))[0]
            for gait in (plain, replace(plain, reflex=REFLEX))
        )
    assert abs(steered.heading_drift_rad) < 0.2 * abs(without.heading_drift_rad)


def test_a_gait_file_holds_the_reflex(space, tmp_path):
    path = tmp_path / "gait.yaml"
    path.write_text(text := gait_text(NamedGait("", space.start, reflex=REFLEX), "quad12", ""))
    assert read_gait(path, space.family).reflex == REFLEX
    for old, new, cause in (
        ("heading_m_per_rad", "heading", r"line \d+.*heading_m_per_rad"),
        ("-0.035", ".nan", r"line \d+.*heading_m_per_rad.*finite"),
    ):
        path.write_text(text.replace(old, new))
        with pytest.raises(InputError, match=cause):
            read_gait(path, space.family)
