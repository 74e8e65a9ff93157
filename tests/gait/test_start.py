"""The starting gaits, on the softest and the stiffest servos that each robot may have."""

import pytest

from robotrl.bench.objectives import OBJECTIVES
from robotrl.bench.operator import Operator
from robotrl.gait.named import NamedGait
from robotrl.gait.nominal_speed import foot_motion
from robotrl.runs.bench import open_bench
from robotrl.runs.options import describe_bench
from robotrl.tuning.bounds import search_space
from robotrl.twin.randomise import servo_scales
from robotrl.twin.world import load_world
from tests.support import SHIPPED, space_of

_STRENGTHS = ("servo_torque_scale", "servo_speed_scale")


@pytest.mark.parametrize("soft", [True, False], ids=["soft", "stiff"])
@pytest.mark.parametrize("robot", SHIPPED)
def test_each_start_goes_its_own_way_across_the_range_of_doubt(robot, soft, request):
    if soft and robot == "pidog":
        request.applymarker(pytest.mark.xfail(reason="it sags more than its thighs can lift"))
    family = space_of(robot).family
    corner = servo_scales(family.body, lambda key: float(soft != (key in _STRENGTHS)))
    setup = describe_bench(robot, load_world("ideal").model_copy(update=corner), walk_s=2)
    with open_bench(setup, Operator()) as bench:
        forwards, backwards, left = (
            bench.attempt(bench.plan_walk(NamedGait("", search_space(family, (), goal).start), 0))[
                0
            ]
            for goal in map(OBJECTIVES.get, ("speed", "backward", "left"))
        )
    nominal_m_s = family.nominal_speed_m_s(family.start)
    top_m_s = foot_motion(family.kinematics, family.cycle(family.start)).top_m_s
    assert 0.5 * nominal_m_s <= forwards.speed_m_s < 1.2 * top_m_s  # which the runway allows for
    if soft and robot in ("spotmicro", "freenove-dog"):
        request.applymarker(pytest.mark.xfail(reason="with no lean, it drags its feet"))
    assert backwards.speed_m_s < -0.25 * nominal_m_s
    assert left.turn_rad_s > 0.05
