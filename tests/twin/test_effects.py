"""What a world can add that no rehearsal draws."""

from contextlib import closing

import numpy as np
import pytest

from robotrl.twin.build import build
from robotrl.twin.engines import installed_engines
from robotrl.twin.quick_walk import quick_walk
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.support import space_of

FAMILY = space_of("bittle").family


def world(**keys):
    return load_world("ideal").model_copy(update=keys)


@pytest.mark.parametrize("engine", installed_engines())
def test_a_soft_floor_sinks_as_far_as_it_says(engine):
    def height_m(**keys):
        with closing(Twin(FAMILY.body, world(**keys), 0, engine=engine)) as twin:
            twin.place(FAMILY.body.stand_rad)
            for _ in range(30):
                twin.step(FAMILY.body.stand_rad)
            return twin.position_m[2]

    for sink_m in (0.003, 0.02):
        assert height_m() - height_m(floor_sink_m=sink_m) == pytest.approx(sink_m, rel=0.1)


@pytest.mark.parametrize("engine", installed_engines())
def test_a_soft_floor_grips_on_a_slope(engine):
    with closing(
        Twin(FAMILY.body, world(floor_sink_m=0.01, slope_deg=8), 0, engine=engine)
    ) as twin:
        twin.place(FAMILY.body.stand_rad)
        ahead_m = []
        for _ in range(100):
            twin.step(FAMILY.body.stand_rad)
            ahead_m.append(twin.position_m[0])
    assert abs(ahead_m[-1] - ahead_m[50]) < 0.003


@pytest.mark.parametrize("engine", installed_engines())
def test_uphill_is_slower_and_downhill_quicker(engine):
    def speed_m_s(slope_deg):
        with closing(Twin(FAMILY.body, world(slope_deg=slope_deg), 0, engine=engine)) as twin:
            return quick_walk(twin, FAMILY.cycle(FAMILY.start), 1).speed_m_s

    assert speed_m_s(8) < 0.95 * speed_m_s(0) < 0.9 * speed_m_s(-8)


def test_facing_left_on_an_uphill_floor_is_a_side_slope():
    def settled(heading_rad, **keys):
        with closing(Twin(FAMILY.body, world(**keys), 0)) as twin:
            twin.place(FAMILY.body.stand_rad, heading_rad=heading_rad)
            for _ in range(20):
                twin.step(FAMILY.body.stand_rad)
            return np.degrees([*twin.imu()[:2], twin.roll_rad])

    assert settled(np.pi / 2, slope_deg=8) == pytest.approx(settled(0, side_slope_deg=8), abs=0.01)
    assert settled(0, slope_deg=8)[1] == pytest.approx(-8, abs=2.5)  # nose up


@pytest.mark.parametrize("engine", installed_engines())
def test_a_robot_on_its_back_lies_on_the_ridges(engine):
    body = space_of("quad12").family.body  # long enough to span two

    def height_m(**keys):
        with closing(Twin(body, world(**keys), 0, engine=engine)) as twin:
            twin.place(body.stand_rad, roll_rad=np.pi)
            for _ in range(15):
                twin.step(body.stand_rad)
            return twin.position_m[2]

    assert height_m(ridge_height_m=0.005) - height_m() == pytest.approx(0.005, rel=0.15)


def test_a_cable_slows_the_robot():
    def speed_m_s(**keys):
        with closing(Twin(FAMILY.body, world(**keys), 0)) as twin:
            return quick_walk(twin, FAMILY.cycle(FAMILY.start), 1).speed_m_s

    assert speed_m_s(cable_drag=0.15) < 0.9 * speed_m_s()


def test_one_joint_sticks_and_every_link_is_bent():
    plain, flawed = (
        build(FAMILY.body, w, 1) for w in (world(), world(sticky_joint=0.2, bent_link_sd=0.05))
    )
    extra = (flawed.motors.friction_n_m - plain.motors.friction_n_m) / plain.motors.stall_n_m
    assert sorted(extra) == pytest.approx([0] * 7 + [0.2])
    bends_m = [
        np.subtract(a.foot_m, b.foot_m)
        for a, b in zip(flawed.body.legs, plain.body.legs, strict=True)
    ]
    assert 0.001 < np.std(bends_m) < 0.005
