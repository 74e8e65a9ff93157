"""A guess is printed, and never makes a robot lighter or its limits wider."""

import math

import numpy as np
import pytest

from robotrl.errors import InputError
from robotrl.hal.bridge.pulses import Pulses
from robotrl.setup.servo_sheet import choose_servo
from robotrl.setup.urdf.importer import import_urdf
from robotrl.setup.urdf.limits import note_limits
from robotrl.setup.urdf.overrides import Overrides
from tests.urdf.builder import LINK_KG, TORSO_KG, Builder

KNEE = 'lower="-0.5" upper="1.6"'  # the crab's


def standing(path, servo="mg90s"):
    """The robot in its first stance, and the guesses."""
    result = import_urdf(path, "r", choose_servo(servo, None, None), Overrides())
    note_limits(body := next(iter(result.stances)), result.stances.limits, result.notes)
    return body, "\n".join(result.notes.guessed)


@pytest.mark.parametrize("torso_kg", [0.02, 0.25, 1.7, 6])
def test_a_possible_mass_is_kept_however_dense(torso_kg, drafted, tmp_path):
    body, said = drafted(Builder(tmp_path, "dog").edit(f'"{TORSO_KG}"', f'"{torso_kg}"'))
    assert body.mass_kg == pytest.approx(torso_kg + 12 * LINK_KG, rel=0.01)
    assert ("heavy at this size" in said) == (torso_kg > 1)


def test_a_mass_that_the_servos_cannot_carry_is_refused_not_lowered(imported, tmp_path):
    path = Builder(tmp_path, "dog").edit(f'"{TORSO_KG}"', '"1.7"')
    with pytest.raises(InputError, match=r"at 1\.84 kg on mg90s.*--mass-kg"):
        imported(path, torque_n_m=None)


@pytest.mark.parametrize("masses", ["true", "none", "absurd"])
def test_a_robot_outweighs_its_servos(masses, drafted, tmp_path):
    body, said = drafted(Builder(tmp_path, "ant", masses=masses).path, "mg996r")
    assert body.mass_kg > 1.5 * 18 * 0.055
    assert f"so it weighs {body.mass_kg:.3g} kg" in said


def test_spreading_a_mass_that_is_all_in_the_legs_loses_none(drafted, tmp_path):
    body, said = drafted(Builder(tmp_path, "dog").edit(f'"{LINK_KG}"', '"0.3"'))
    assert body.mass_kg == pytest.approx(TORSO_KG + 12 * 0.3, abs=0.002)
    assert "The torso has 60%" in said


@pytest.mark.parametrize("torso_kg", [0, 0.005, TORSO_KG])
def test_what_the_scales_add_goes_into_the_torso(torso_kg, drafted, tmp_path):
    path = Builder(tmp_path, "dog").edit(f'"{TORSO_KG}"', f'"{torso_kg}"')
    body, said = drafted(path, mass_kg=0.75)
    assert {joint.mass_kg for joint in body.joints} == {LINK_KG}
    assert body.torso.mass_kg == 0.606
    assert "the torso gets the rest, 0.606 kg" in said


def test_a_robot_lighter_than_its_model_keeps_its_proportions(drafted, tmp_path):
    body, _ = drafted(Builder(tmp_path, "dog").path, mass_kg=(TORSO_KG + 12 * LINK_KG) / 2)
    assert (body.torso.mass_kg, body.joints[0].mass_kg) == (TORSO_KG / 2, LINK_KG / 2)


def test_a_bare_frame_outweighs_servos_that_are_not_listed(tmp_path):
    servo = choose_servo("ds3235", 3.4, 8)
    result = import_urdf(Builder(tmp_path, "dog").path, "r", servo, Overrides())
    assert result.stances.draft.mass_kg > 12 * 0.06


@pytest.mark.parametrize("imu", [None, False, True])
def test_no_sensor_is_guessed(imu, drafted, tmp_path):
    body, _ = drafted(Builder(tmp_path, "cat").path, imu=imu)
    assert [key for key, fitted in body.sensors if fitted] == ["imu"] * bool(imu)


@pytest.mark.parametrize("pattern", ["{row}_{side}", "{side}{index}", "{row}{index}"])
def test_names_choose_the_line_of_a_robot_wider_than_long(pattern, drafted, tmp_path):
    file = Builder(tmp_path, "spider")  # long in x, and named as if it faced +y
    for index, (leg, names) in enumerate(zip(file.legs, file.joint_names, strict=True)):
        x, y, _ = leg.points[0]
        words = {"row": "front" if y > 0 else "rear", "side": "right" if x > 0 else "left"}
        file.edit(f'"{names[0]}"', f'"{pattern.format(**words, index=index)}"')
    assert "Forward is +y, as the legs' names" in drafted(file.path)[1]


def test_a_link_with_no_mass_weighs_a_servo(drafted, tmp_path):
    body, said = drafted(Builder(tmp_path, "dog").edit(f'"{LINK_KG}"', '"0"', 1))
    assert body.joints[0].mass_kg == 0.013
    assert f"Links with no mass weigh 13 g each: {body.joints[0].name}" in said


@pytest.mark.parametrize(
    ("low", "high", "servo", "span_deg", "words"),
    [
        (-0.5, 2.6, "mg90s", 177.6, None),
        (-1.0, 3.0, "mg90s", 180, "narrows"),
        (-1.0, 3.0, "sts3215", 229.2, None),
        (-0.5, 1e9, "mg90s", 160, "No real limits"),
        (0, 0, "mg90s", 160, "No real limits"),
    ],
)
def test_a_limit_is_kept_or_its_change_is_printed(low, high, servo, span_deg, words, tmp_path):
    path = Builder(tmp_path, "crab").edit(KNEE, f'lower="{low}" upper="{high}"')
    body, guessed = standing(path, servo)
    for knee in (leg.joints[1] for leg in body.legs):
        assert knee.max_deg - knee.min_deg == pytest.approx(span_deg, abs=0.05)
        assert low == high or math.degrees(low) <= knee.min_deg < knee.max_deg <= math.degrees(high)
        assert (f"{knee.name} {knee.min_deg:g} to {knee.max_deg:g}" in guessed) == bool(words)
    assert (words or "") in guessed
    assert servo == "sts3215" or Pulses(body).limits()


def test_soft_limits_count(tmp_path):
    soft = '<safety_controller soft_lower_limit="-0.2" soft_upper_limit="9"/><limit ' + KNEE
    body, _ = standing(Builder(tmp_path, "crab").edit("<limit " + KNEE, soft))
    assert (body.joints[1].min_deg, body.joints[1].max_deg) == (-11.45, 91.67)


def test_a_joint_that_its_limits_lock_is_not_freed(drafted, tmp_path):
    file = Builder(tmp_path, "dog")
    body, said = drafted(file.edit('lower="-0.6" upper="0.6"', 'lower="-0.01" upper="0.01"'))
    assert len(body.joints) == 8
    assert all(names[0] in said for names in file.joint_names)


@pytest.mark.parametrize("facing", [1, -1])
@pytest.mark.parametrize("pattern", ["{side}{row}_hip", "leg_{side}_{row}", "{word}Hip{row}"])
def test_left_and_right_in_names_fix_the_front(pattern, facing, drafted, tmp_path):
    file = Builder(tmp_path, "spider")
    for index, (leg, names) in enumerate(zip(file.legs, file.joint_names, strict=True)):
        word = "Left" if leg.points[0][1] * facing > 0 else "Right"
        file.edit(f'"{names[0]}"', f'"{pattern.format(side=word[0], word=word, row=index)}"')
    assert f"Forward is {'+' if facing > 0 else '-'}x, as the legs' names" in drafted(file.path)[1]


def test_guessed_feet_do_not_turn_a_robot_over(drafted, tmp_path):
    file = Builder(tmp_path, "spider", feet="missing mesh")
    body, said = drafted(file.edit('xyz="0 0 -0.035"', 'xyz="0 0 0.05"'))
    assert "up is +z" in said
    assert "Up is +z by convention" in said
    assert np.all([leg.foot_m[2] > 0 for leg in body.legs])  # as the masses suggest


def test_a_refusal_names_the_unread_meshes_and_the_guesses(imported, tmp_path):
    path = Builder(tmp_path, "cat", feet="mesh").path
    for mesh in (tmp_path / "meshes").iterdir():
        mesh.write_bytes(b"\xff" * 200)
    with pytest.raises(InputError, match=r"(?s)\d\.STL \(damaged\).*--shank-m"):
        imported(path, height_m=1)
