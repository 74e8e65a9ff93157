"""Attitudes, the check of a move, and policy files."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import integers

from robotrl.bench.control.getup.attitude import attitude_of
from robotrl.bench.control.getup.moves import MoveCheck, _between
from robotrl.bench.control.getup.policy import read_policy
from robotrl.bench.control.getup.poses import candidate_poses
from robotrl.body.description import load_body
from robotrl.errors import InputError
from robotrl.files import schema
from tests.getup.conftest import BODY, CROUCH, policy_with, rule, working_policy

CROSSED = [-30, 10, -15, 30, 10, -15, *CROUCH * 2]


@pytest.mark.parametrize(
    "roll_deg, pitch_deg, attitude",
    [
        (10, -10, ("belly", 0)),
        (-58, 0, ("left side", 50)),
        (120, 20, ("right side", 105)),
        (-170, 88, ("nose", 80)),
        (95, -88, ("tail", 80)),
        (180, 0, ("back", 150)),
        (-179, 5, ("back", 150)),
    ],
)
def test_an_attitude_goes_by_what_is_lowest(roll_deg, pitch_deg, attitude):
    assert attitude_of(math.radians(roll_deg), math.radians(pitch_deg)) == attitude


@given(arrays(float, (4, 3), elements=integers(-3, 3)))
def test_the_distance_between_two_links_is_that_of_their_nearest_points(ends):
    start, span, other_start, other_span = ends
    shares = np.linspace(0, 1, 101)[:, None]
    gaps = (start + shares * span)[:, None] - (other_start + shares * other_span)
    assert _between(*ends) == pytest.approx(np.linalg.norm(gaps, axis=-1).min(), abs=0.05)


@pytest.mark.parametrize(
    "end_deg, objection",
    [
        (CROSSED, "the left_front leg would hit the right_front leg"),
        ([30, 110, -10, *CROUCH * 3], "the left_front leg would hit the torso"),
        ([0, 111, -130, *CROUCH * 3], "left_front_shoulder would pass its limits"),
    ],
)
def test_a_move_that_would_harm_it_is_refused(end_deg, objection):
    assert MoveCheck(BODY).objection(BODY.rest_rad, np.radians(end_deg)) == objection


def test_legs_may_not_pass_through_each_other_between_two_clear_poses():
    check = MoveCheck(BODY)
    start = np.radians([-30, -20, -10, 30, 40, -10, *CROUCH * 2])
    end = np.radians([-30, 40, -10, 30, -20, -10, *CROUCH * 2])
    assert check.objection(start, start) is check.objection(end, end) is None
    assert "would hit the right_front leg" in check.objection(start, end)


@pytest.mark.parametrize("robot", ["bittle", "hexapod"])
def test_any_build_has_poses_that_move_both_sides_alike(robot):
    body = load_body(robot)
    poses = candidate_poses(body)
    check, ends = MoveCheck(body), "+" * len(body.legs[0].joints)
    assert len(poses) > 12
    assert not any(check.objection(body.rest_rad, np.radians(pose)) for pose in poses.values())
    feet = check._kinematics.feet(np.radians(poses[f"left {ends}, right {ends}"]))
    assert np.sort(feet[:, 1]) == pytest.approx(np.sort(-feet[:, 1]), abs=1e-3)


def test_a_policy_outlives_a_new_name_and_new_wiring(policy_file):
    renamed = BODY.model_copy(update={"name": "mine", "baud": 9600})
    assert read_policy(policy_file, renamed) == working_policy()


def test_a_policy_is_refused_for_another_build(policy_file):
    with pytest.raises(InputError, match=r"up\.yaml: it was learnt for quad12, not spotmicro"):
        read_policy(policy_file, load_body("spotmicro"))
    heavier = BODY.model_copy(update={"torso": BODY.torso.model_copy(update={"mass_kg": 0.5})})
    with pytest.raises(InputError, match="before its build changed"):
        read_policy(policy_file, heavier)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("format_version: 1", "format_version: 2", "reads version 1, not 2"),
        ("lying_on: left side", "lying_on: left sid", "Did you mean 'left side'"),
        ("tilt_deg: 50", "tilt_deg: 51", "Write one of 35, 50, 65, 80, 105"),
        ("  flat:", "  flit:", "'flat' is missing"),
        ("  - 108.0\n", "", "'flat' has 10 angles, not 12"),
        ("  - 108.0\n", "  - 140\n", "left_front_shoulder would pass its limits"),
        ("  - 65.0\n", "  - 60\n", "'rest' is not quad12's"),
    ],
)
def test_an_edited_policy_is_checked(policy_file, old, new, message):
    policy_file.write_text(policy_file.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_policy(policy_file, BODY)


@pytest.mark.parametrize("pose", ["flat", "limp on its belly"])
def test_a_policy_that_crosses_the_legs_is_refused(tmp_path, pose):
    policy = policy_with(rule("belly", 0, "limp on its belly", "flat"), **{pose: CROSSED})
    (path := tmp_path / "up.yaml").write_text(schema.dump(policy, ""))
    with pytest.raises(InputError, match="would hit the right_front leg"):
        read_policy(path, BODY)
