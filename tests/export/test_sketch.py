"""The exported sketch, on an Uno in simavr and on the model of an ESP32."""

import re
from itertools import accumulate

import numpy as np
import pytest

import robotrl
from robotrl.gait.columns import shaft_angles_rad
from robotrl.hal.bridge.pulses import Pulses
from robotrl.hal.robot import RAMP_IN_S, RAMP_OUT_S
from robotrl.hal.streaming import GENTLE_RAD_S, TICK_S
from robotrl.twin.world import load_world
from tests.export.board import BOOT_S, BUTTON_PIN, Board, build, steady_ticks, twin_speed_m_s
from tests.export.robots import calibrate, robot_file
from tests.firmware.esp32 import ON_A_PCA9685, ON_PINS
from tests.support import BRISK, space_of

_COUNT_RAD = np.radians(0.55)  # of a PCA9685, at the least us_per_deg in these tests
_MID_WALK_S = 3.3


@pytest.fixture(scope="module", params=[None, ON_A_PCA9685, ON_PINS], ids=["uno", "esp32", "pins"])
def robot(request, tmp_path_factory):
    def edit(content, joints):
        calibrate(content, joints)
        if esp32 := request.param:
            content["esp32"] = esp32.plain()
            for index, joint in enumerate(joints if esp32.servo_pins else ()):
                joint["wiring"]["channel"] = (7 * index + 3) % len(joints)

    return robot_file(tmp_path_factory.mktemp("robot") / "robot.yaml", edit)


@pytest.fixture(scope="module")
def sketch(robot, tmp_path_factory):
    brisk = space_of("quad12").start | BRISK
    return build(tmp_path_factory.mktemp("sketch"), brisk, robot)


@pytest.fixture(scope="module")
def outing(sketch):
    return Board(sketch).outing()


@pytest.fixture
def walking(sketch):
    board = Board(sketch)
    board.run(BOOT_S)
    board.press()
    # Over a whole cycle, since the slew limit holds a joint back in parts of it.
    latest = board.poses(_MID_WALK_S)[-int(sketch.cycle.period_s / TICK_S) :]
    assert len(steady_ticks(latest, sketch.cycle)) >= len(latest) / 2
    return board


def test_it_walks_the_twin_as_fast_as_the_gait_does(sketch, outing):
    with robotrl.connect(sketch.body, "ideal") as bench:
        expected_m_s = bench.trial(sketch.gait).speed_m_s
    assert expected_m_s > 0.12
    speed_m_s = twin_speed_m_s(outing, sketch, load_world("ideal"))
    assert speed_m_s == pytest.approx(expected_m_s, rel=0.05)


def test_it_rises_from_rest_ramps_walks_its_cycles_and_crouches(sketch, outing):
    powered = outing[~np.isnan(outing).any(axis=1)]
    assert np.diff((~np.isnan(outing)).sum(axis=1)).max() == 1  # one servo wakes at a time
    np.testing.assert_allclose(powered[[0, -1]], [sketch.body.rest_rad] * 2, atol=_COUNT_RAD)

    times_s = np.arange(1, len(powered)) * TICK_S
    end_s = RAMP_IN_S + sketch.cycles * sketch.cycle.period_s + RAMP_OUT_S
    times_s, centre = times_s[times_s <= end_s], sketch.cycle.centre_rad
    ramps = np.clip(np.minimum(times_s / RAMP_IN_S, (end_s - times_s) / RAMP_OUT_S), 0, 1)
    strides = np.array([sketch.cycle.at(t / sketch.cycle.period_s) - centre for t in times_s])
    walk = centre + (0.5 - 0.5 * np.cos(np.pi * ramps))[:, None] * strides
    pulses = Pulses(sketch.body)  # the bridge's slew limit holds, as on the cable
    most_us = np.array([each.slew_us_s for each in pulses.limits().values()]) // 200
    slewed = accumulate(
        pulses.to_us(walk).repeat(4, axis=0),
        lambda now, to: now + (to - now).clip(-most_us, most_us),
    )
    steps = sketch.body.shafts.pose(shaft_angles_rad(sketch.body, np.array(list(slewed)), "us"))
    # An ESP32's pins are written once a tick, after any one of its four steps.
    has_pins = sketch.body.esp32 and sketch.body.esp32.servo_pins
    walks = [steps[step::4] for step in (range(4) if has_pins else [3])]
    errors = [
        min(np.abs(powered[n : n + len(walk)] - each).max() for each in walks)
        for n in range(len(powered) - len(walk))
    ]
    assert min(errors) < _COUNT_RAD

    first = np.argmin(errors)
    for posture_change in (powered[:first], powered[first + len(walk) :]):
        assert np.abs(np.diff(posture_change, axis=0)).max() < 2 * GENTLE_RAD_S * TICK_S


def test_it_boots_limp_even_with_the_button_held_and_ignores_a_glitch(sketch):
    board = Board(sketch)
    board.output_enable_wired = False
    board.drive_pin(BUTTON_PIN, False)
    assert np.isnan(board.poses(0.5)).all()
    for level, seconds in ((True, 0.2), (False, 0.02), (True, 0.3)):
        board.drive_pin(BUTTON_PIN, level)
        assert np.isnan(board.poses(seconds)).all()


def test_a_second_press_ends_the_walk_and_a_third_starts_another(sketch, walking):
    rest = np.vstack([walking.press(), walking.until_limp()])
    assert len(steady_ticks(rest, sketch.cycle)) * TICK_S < 0.2
    np.testing.assert_allclose(rest[-1], sketch.body.rest_rad, atol=_COUNT_RAD)
    assert np.isnan(walking.poses(0.3)).all()
    walking.press()
    assert not np.isnan(walking.poses(0.4)[-1]).any()


@pytest.mark.parametrize("fault", ["reset", "hang"])
def test_a_reset_or_a_hang_leaves_it_limp_even_without_the_enable_wire(walking, fault):
    walking.output_enable_wired = False
    getattr(walking, fault)()
    walking.run(0.2 + walking.reboot_s)
    assert np.isnan(walking.poses(0.3)).all()


@pytest.mark.parametrize("robot", [None, ON_A_PCA9685], ids=["uno", "esp32"], indirect=True)
def test_a_lost_chip_cuts_every_servo_and_says_so(walking):
    del walking.i2c[0x41]
    assert b"does not answer" in walking.run(0.2)
    assert np.isnan(walking.poses(0.5)).all()


@pytest.mark.parametrize("robot", [None], ids=["uno"], indirect=True)
def test_angles_edited_past_a_limit_are_clamped(robot, tmp_path):
    def swing_first_joint(header):
        return re.sub(r"(?m)^  \{ -?\d+,", "  { 9000,", header)

    sketch = build(tmp_path, space_of("quad12").start, robot, swing_first_joint)
    board = Board(sketch)
    board.run(BOOT_S)
    board.press()
    furthest_rad = np.nanmax(board.poses(_MID_WALK_S)[:, 0])
    assert furthest_rad == pytest.approx(sketch.body.max_rad[0], abs=_COUNT_RAD)


def test_an_uncalibrated_robot_is_never_powered(tmp_path):
    sketch = build(tmp_path, space_of("quad12").start, "quad12")
    board = Board(sketch)
    board.output_enable_wired = False
    assert b"Not calibrated" in board.run(0.2)
    assert np.isnan(np.vstack([board.press(), board.poses(1)])).all()
