"""The servo model against its own figures, on a robot that is held in the air."""

import math
from contextlib import ExitStack, closing

import numpy as np
import pytest
from pytest import approx

from robotrl.body.description import Body, load_body
from robotrl.hal.streaming import TICK_S
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.support import both_engines, hold

pytestmark = both_engines
KNEE = 2
STALL_N_M, SPEED_RAD_S, BAND_RAD, SPIN_UP_S, STALL_W = 0.2, 8.0, math.radians(20), 0.08, 4.0
SERVO = {
    "model": "made-up",
    "stall_torque_n_m": STALL_N_M,
    "speed_rad_s": SPEED_RAD_S,
    "band_deg": math.degrees(BAND_RAD),
    "spin_up_s": SPIN_UP_S,
    "friction_n_m": 0,
    "backlash_deg": 0,
    "deadband_deg": 0,
    "resolution_deg": 0.001,
    "delay_s": 0,
    "stall_power_w": STALL_W,
}


@pytest.fixture
def build(engine):
    """Makes a quad12 with legs that weigh next to nothing, and by default a supply that holds."""
    with ExitStack() as stack:

        def make(supply_sag=0.0, flex_deg=0.0, **figures):
            content = load_body("quad12").plain() | {"servo": SERVO | figures}
            for leg in content["legs"]:
                for joint in leg["joints"]:
                    joint["mass_kg"] = 0.0005
            keys = {"battery_sag_scale": supply_sag, "link_flex_deg": flex_deg}
            world = load_world("ideal").model_copy(update=keys)
            twin = Twin(Body.model_validate(content), world, 0, engine=engine)
            twin.place(np.zeros(12))
            hold(twin)
            twin.engine.set_gravity((0, 0, 0))
            return stack.enter_context(closing(twin))

        yield make


def drive(twin, target_rad, seconds, joints=KNEE):
    """Returns the knee's angle and speed after each tick."""
    targets, states = np.zeros(12), []
    targets[joints] = target_rad
    for _ in range(round(seconds / TICK_S)):
        twin.step(targets)
        states.append((twin.angles_rad[KNEE], twin.engine.speeds_rad_s[KNEE]))
    return np.transpose(states)


def load(twin, torque_n_m, joints=KNEE):
    step, loads_n_m = twin.engine.step, np.zeros(12)
    loads_n_m[joints] = torque_n_m
    twin.engine.step = lambda torques_n_m: step(torques_n_m - loads_n_m)


@pytest.mark.parametrize("friction_n_m", [0, 0.04])
def test_it_spins_up_to_its_speed_in_its_time(build, friction_n_m):
    _, speeds = drive(build(friction_n_m=friction_n_m), 100, 0.6)
    assert speeds[-1] == approx(SPEED_RAD_S, rel=0.01)
    assert speeds[round(SPIN_UP_S / TICK_S) - 1] == approx(SPEED_RAD_S * (1 - 1 / math.e), rel=0.03)


def test_half_its_stall_torque_halves_its_speed_and_draws_half_its_power(build):
    load(twin := build(), STALL_N_M / 2)
    _, speeds = drive(twin, 100, 0.6)
    assert speeds[-1] == approx(SPEED_RAD_S / 2, rel=0.01)
    assert twin.servos.currents[KNEE] == approx(0.5, rel=0.01)
    idle_w = twin.servos.powers_w[-1]
    assert 0 < idle_w < 0.05 * STALL_W
    assert twin.servos.powers_w[KNEE] - idle_w == approx(STALL_W / 2, rel=0.02)


@pytest.mark.parametrize("share", [0.2, -0.6])
def test_it_sags_by_its_share_of_the_band_and_by_the_slack(build, share):
    load(twin := build(backlash_deg=3, deadband_deg=1), share * STALL_N_M)
    angles, _ = drive(twin, 0, 1.2)
    assert -angles[-1] == approx(share * BAND_RAD + np.sign(share) * math.radians(2), rel=0.01)


@pytest.mark.parametrize(("flex_deg", "spin_up_s"), [(0.1, 0.005), (1, 0.02), (12, 0.02)])
def test_a_springy_link_bends_under_load_and_its_servo_cannot_tell(build, flex_deg, spin_up_s):
    load(twin := build(flex_deg=flex_deg, spin_up_s=spin_up_s), STALL_N_M / 4)
    sensed, _ = drive(twin, 0, 1.2)
    assert -sensed[-1] == approx(BAND_RAD / 4, rel=0.01)
    assert math.degrees(sensed[-1] - twin.true_angles_rad[KNEE]) == approx(flex_deg / 4, rel=0.01)


def test_a_springy_link_leaves_the_servo_as_quick(build):
    rigid, springy = (drive(build(flex_deg=flex), 100, 0.3)[0][-1] for flex in (0, 3))
    assert springy == approx(rigid, rel=0.01)


def test_it_ignores_a_command_within_its_slack_or_finer_than_its_steps(build):
    for figures in ({"backlash_deg": 3}, {"resolution_deg": 3}):
        assert drive(build(**figures), math.radians(1.4), 0.1)[0] == approx(0, abs=1e-6)
        assert drive(build(**figures), math.radians(2.5), 0.1)[0][-1] > 0.001


def test_a_command_takes_effect_after_the_delay(build):
    def response(delay_s):
        drive(twin := build(delay_s=delay_s), 0, TICK_S)
        return drive(twin, 0.5, 0.2)[0]

    prompt, between, late = map(response, (0, 2.5 * TICK_S, 3 * TICK_S))
    assert late == approx([0, 0, 0, *prompt[:-3]], abs=1e-5)
    assert prompt[0] > between[2] > 1e-4 > abs(between[1])


def test_servos_that_work_hard_pull_the_supply_down_and_slow_each_other(build):
    knees = slice(KNEE, None, 3)
    load(twin := build(supply_sag=3), STALL_N_M / 2, knees)
    _, speeds = drive(twin, 100, 0.6, knees)
    sagged = 3 * 0.25 * twin.servos.powers_w.sum() / (12 * STALL_W)
    assert 0.1 < sagged == approx(1 - twin.battery_v() / twin.body.battery.full_v)
    assert speeds[-1] == approx(SPEED_RAD_S * (0.5 - sagged), rel=0.02)


def test_a_limp_servo_draws_nothing_and_gives_way(build):
    load(twin := build(), 0.01)
    angles, _ = drive(twin, math.nan, 0.3)
    assert twin.servos.currents[KNEE] == 0 and angles[-1] < -0.1


def test_heavy_rotors_do_not_slow_the_torso(engine):
    """Were their inertia the links', a robot with geared servos would topple in slow motion."""

    def toppled_rad(spin_up_s):
        stiff = {"model": "mg996r", "band_deg": 4, "spin_up_s": spin_up_s}
        body = Body.model_validate(load_body("quad12").plain() | {"servo": stiff})
        with closing(Twin(body, load_world("ideal"), 0, engine=engine)) as twin:
            twin.place(body.stand_rad, roll_rad=0.8)
            for _ in range(8):
                twin.step(body.stand_rad)
            return twin.roll_rad - 0.8

    assert 0.1 < toppled_rad(0.02) == approx(toppled_rad(0.2), rel=0.1)
