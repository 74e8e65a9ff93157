"""The shipped robots' pulses, sensors and servos, against what each maker gives."""

import numpy as np
import pytest

from robotrl.body.description import load_body
from robotrl.hal.bridge.pulses import Pulses
from robotrl.setup.init import write_like

HIP, THIGH, KNEE = 10, 30, -70  # every foot goes left, every thigh back, every shank forward


def sunfounder(channel):
    """From the middle: the thigh's angle, or the knee's inner one less 90. Right is negated."""
    angle = THIGH if channel in (2, 7, 0, 10) else 180 + KNEE - 90
    return 1500 + (angle if channel < 4 else -angle) * 2000 / 180


def freenove(channel):
    """0 to 180 degrees are 102 to 512 counts. Channels 2 to 7 are the left legs."""
    angles = dict.fromkeys((4, 7, 8, 11), 90 - HIP)
    angles |= dict.fromkeys((3, 6), 90 + THIGH) | dict.fromkeys((9, 12), 90 - THIGH)
    angles |= dict.fromkeys((2, 5), -KNEE) | dict.fromkeys((10, 13), 180 + KNEE)
    return (102 + angles[channel] * 410 / 180) * 20_000 / 4096


def mangdang(channel):
    """550 steps to half a turn, which the bridge takes as 2 us each. Legs go FR, FL, BR, BL."""
    leg, joint = divmod(channel, 3)
    from_neutral = (HIP, THIGH - 45, THIGH + KNEE + 45)[joint]
    multiplier = (1, 1, -1, -1)[leg] if joint == 0 else (-1, 1, -1, 1)[leg]
    return 1500 - 2 * 550 / 180 * multiplier * from_neutral


@pytest.mark.parametrize(
    ("robot", "maker"),
    [("pidog", sunfounder), ("freenove-dog", freenove), ("mini-pupper", mangdang)],
)
def test_a_pose_gets_the_makers_pulses(robot, maker):
    body = load_body(robot)
    pulses, pose = Pulses(body), np.radians([HIP, THIGH, KNEE][-len(body.legs[0].joints) :] * 4)
    assert pulses.to_us(pose) == pytest.approx(list(map(maker, pulses.channels)), abs=3)


def test_pidogs_head_is_held_as_sunfounder_starts_it():
    angles = {4: 0, 6: 0, 5: 45}
    limits = Pulses(load_body("pidog")).limits()
    assert {n: limits[n].rest_us for n in angles} == {
        n: 1500 + angle * 2000 / 180 for n, angle in angles.items()
    }


def test_each_of_pidogs_links_outweighs_the_servo_that_it_carries():
    assert min(joint.mass_kg for joint in load_body("pidog").joints) > 0.0135


def test_freenoves_servos_give_1_6_kg_cm_and_turn_60_degrees_in_0_12_s():
    servo = load_body("freenove-dog").servo
    figures = servo.stall_torque_n_m, servo.speed_rad_s
    assert figures == pytest.approx((1.6 * 0.0981, np.pi / 3 / 0.12), rel=0.01)


@pytest.mark.parametrize(
    ("robot", "level", "nose_up"),
    [("pidog", (-1, 0, 0), (0, -1, 0)), ("mini-pupper", (0, 0, -1), (0, 1, 0))],
)
def test_a_copy_of_a_kit_reads_gravity_as_its_maker_does(robot, level, nose_up, tmp_path):
    to_robot = write_like(robot, tmp_path / "robot.yaml").imu_mounting.matrix
    assert (list(to_robot @ level), list(to_robot @ nose_up)) == ([0, 0, 1], [1, 0, 0])
