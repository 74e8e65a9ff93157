"""Quick walks in a batch, and what they measure."""

import math
from contextlib import closing

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from robotrl.bench.operator import Operator
from robotrl.gait.cycle import Cycle
from robotrl.hal.robot import Walk
from robotrl.hal.streaming import TICK_S, ease
from robotrl.runs.bench import open_bench
from robotrl.runs.options import describe_bench
from robotrl.twin.population import Population, TwinSpec, plausible_twins
from robotrl.twin.quick_walk import SETTLED_S, quick_walk
from robotrl.twin.world import load_world
from tests.linkage.robots import BARS, linked
from tests.support import both_engines, space_of

IDEAL = load_world("ideal")
FAMILY = space_of("quad12").family


def walked(body, spec, cycle, least_s, engine=None):
    with closing(spec.built(body, engine)) as twin:
        return quick_walk(twin, cycle, least_s)


@both_engines
@pytest.mark.parametrize(
    "body", [FAMILY.body, linked(), linked(four_bar=BARS)], ids=["direct", "linked", "four-bar"]
)
def test_a_walk_is_the_same_alone_and_in_any_batch(body, engine):
    slow = FAMILY.cycle(FAMILY.start)
    quick = Cycle(slow.angles_rad, 0.3)
    first, second = plausible_twins(body, 2, seed=0)
    toppling = TwinSpec(first.world.model_copy(update={"balance_left_m": 0.2}), 1)
    finer = TwinSpec(IDEAL.model_copy(update={"physics_step_s": 0.004, "side_slope_deg": 3}), 2)
    twins = [first, toppling, TwinSpec(IDEAL, 0), second._replace(stands_up=True), first, finer]
    cycles = [slow, slow, quick, quick, quick, quick]
    alone = [
        walked(body, twin, cycle, 0.2, engine) for twin, cycle in zip(twins, cycles, strict=True)
    ]
    assert alone[1].fell and not alone[0].fell
    with closing(Population(body, engine)) as walker:
        np.testing.assert_equal(walker.walk(twins, cycles, 0.2), alone)
        np.testing.assert_equal(walker.walk(twins[:2:-1], cycles[:2:-1], 0.2), alone[:2:-1])


@pytest.mark.parametrize("robot", ["quad12", "mini-pupper"])
def test_it_measures_what_the_twin_does_tick_by_tick(robot):
    family = space_of(robot).family
    cycle = Cycle(family.cycle(family.start).angles_rad, 0.8)
    ticks, heights_m, powers_w, errors_rad = round(0.8 / TICK_S), [], [], []
    with closing(plausible_twins(family.body, 1, seed=0)[0].built(family.body)) as twin:
        walk, centre = quick_walk(twin, cycle, 0.8), cycle.centre_rad
        twin.place(centre)
        for time_s in np.arange(round(SETTLED_S / TICK_S) + ticks) * TICK_S:
            twin.step(target := centre + ease(time_s / 0.3) * (cycle.at(time_s / 0.8) - centre))
            feet_m = twin.kinematics.feet(twin.true_angles_rad)
            tilt = Rotation.from_euler("xyz", [twin.roll_rad, twin.pitch_rad, 0])
            below_m = tilt.apply(feet_m - twin.as_built.torso.centre_of_mass_m)[:, 2]
            heights_m.append(twin.position_m[2] + below_m - twin.body.legs[0].foot_radius_m)
            powers_w.append(twin.servos.powers_w.sum())
            errors_rad.append(twin.angles_rad - target)
    assert np.min(heights_m[-ticks:], axis=0) == approx(0, abs=0.002)
    assert walk.clearances_m == approx(np.max(heights_m[-ticks:], axis=0), abs=0.001)
    assert walk.power_w == approx(np.mean(powers_w[-ticks:]))
    assert walk.tracking_rms_rad == approx(np.sqrt(np.square(errors_rad[-ticks:]).mean(axis=0)))


def test_feet_that_a_sagging_robot_drags_have_no_clearance():
    cycle = FAMILY.cycle(FAMILY.start | {"front_lift_m": 0.004, "rear_lift_m": 0.004})
    soft = IDEAL.model_copy(update={"servo_band_scale": 2.5})
    assert walked(FAMILY.body, TwinSpec(soft, 0), cycle, 1).clearances_m.min() < 0.0005
    assert (
        walked(FAMILY.body, TwinSpec(IDEAL, 0), FAMILY.cycle(FAMILY.start), 1).clearances_m.min()
        > 0.003
    )


def test_the_velocity_in_its_own_frame_follows_a_curve_and_a_slope():
    cycle = FAMILY.cycle(FAMILY.start)
    curving = IDEAL.model_copy(update={"robot_veer_sd_deg_m": 2000})
    straight, curved = (
        walked(FAMILY.body, TwinSpec(each, 0), cycle, 3) for each in (IDEAL, curving)
    )
    assert abs(curved.turn_rad_s * curved.time_s) > math.pi / 3
    assert curved.forward_m_s == approx(straight.speed_m_s, rel=0.03)
    sloping = IDEAL.model_copy(update={"side_slope_deg": 8, "friction": 0.3})
    assert (
        walked(FAMILY.body, TwinSpec(sloping, 0), cycle, 1).left_m_s
        > 0.005
        > abs(straight.left_m_s)
    )


def test_a_twin_that_stands_up_sinks_to_its_knees_where_the_robot_does():
    burden = {"mass_scale": 1.35, "servo_band_scale": 3.3, "servo_speed_scale": 0.7}
    heavy = IDEAL.model_copy(update=burden)
    values = 0.6, 0.4, 0.075, 0.004, 0.007, 0.085, 0.073, -0.014, -0.041, 0.52, 0, 0.6
    cycle = FAMILY.cycle(FAMILY.start | dict(zip(FAMILY.start, values, strict=True)))
    with open_bench(describe_bench(world=heavy), Operator()) as bench:
        trial, _ = bench.attempt(Walk(cycle, 4))
    placed, risen = (walked(FAMILY.body, TwinSpec(heavy, 0, up), cycle, 2) for up in (False, True))
    assert placed.max_tilt_rad < 0.15 < 0.3 < trial.max_tilt_rad
    assert risen.max_tilt_rad == approx(trial.max_tilt_rad, abs=0.05)
