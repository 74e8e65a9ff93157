import io
import re
import sys

import numpy as np
import pytest
from pytest import approx

from robotrl.body.description import Body, load_body
from robotrl.body.kinematics import Kinematics
from robotrl.body.servo import Servo
from robotrl.cli.init import init
from robotrl.errors import InputError
from robotrl.hal.bridge.pulses import Pulses
from robotrl.setup.drawing import draw
from robotrl.setup.measuring import parse_size
from robotrl.setup.ruler import KNEES, LAYOUTS, Measurements, stances

SIZES = {"length_m": 0.14, "width_m": 0.07, "hip_m": 0.02, "thigh_m": 0.05, "shank_m": 0.07}
FLAGS = SIZES | {"layout": "dog12", "mass_kg": 0.4, "servo": "mg90s"}


class Keyboard(io.StringIO):
    def isatty(self):
        return True


def measured(layout, **more):
    servo = Servo.model_validate("mg90s")
    return stances("r", Measurements(LAYOUTS[layout], **SIZES, mass_kg=0.4, servo=servo, **more))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_stance_has_the_sizes_given_and_mirrored_legs(layout):
    for body in measured(layout):
        kinematics = Kinematics(body)
        assert (len(body.legs), len(body.legs[0].joints)) == LAYOUTS[layout][:2]
        assert body.mass_kg == approx(0.4, abs=1e-3)
        assert np.ptp(kinematics.hips, axis=0) == approx([0.14, 0.07, 0])
        feet = dict(zip((leg.name for leg in body.legs), kinematics.standing_feet, strict=True))
        for leg in body.legs:
            assert np.linalg.norm(leg.joints[-1].origin_m) == approx(0.05, abs=1e-4)
            assert np.linalg.norm(leg.foot_m) + leg.foot_radius_m == approx(0.07)
            if leg.name.startswith("left"):
                assert feet[leg.name][1] > 0
                assert feet[leg.name] * [1, -1, 1] == approx(
                    feet[leg.name.replace("left", "right")]
                )
        assert feet["left_front"][0] > 0 > feet["left_back"][0]
        assert (kinematics.feet(body.rest_rad)[:, 2] > kinematics.standing_feet[:, 2]).all()
        assert len(Pulses(body).limits()) == len(body.joints)


@pytest.mark.parametrize(
    ("knees", "front", "back"), list(zip(KNEES, (-1, 1, -1, 1), (-1, 1, 1, -1), strict=True))
)
def test_knees_point_the_way_asked(knees, front, back):
    for body in measured("dog12", knees=knees, linkage=True):
        kinematics = Kinematics(body)
        ahead_m = (kinematics.knees(body.stand_rad) - kinematics.hips)[:, 0]
        assert np.sign(ahead_m).tolist() == [front, front, back, back]
        assert body.shafts.leads == {2: 1, 5: 4, 8: 7, 11: 10}


@pytest.mark.usefixtures("formula_start")
def test_answers_in_any_unit_give_the_file_that_flags_do(tmp_path, monkeypatch, capsys):
    (tmp_path / "flags").mkdir()
    init(out=tmp_path / "flags" / "r.yaml", linkage=True, imu=True, **FLAGS)
    assert "The starting gait walks at 0.0" in capsys.readouterr().out
    answers = "dog12\n\ny\n0.14\n14cm\n70 mm\n20\n0,05 m\n70\n0.4 kg\nMG90S\ny\n"
    monkeypatch.setattr(sys, "stdin", Keyboard(answers))
    monkeypatch.setattr("robotrl.setup.guide.flush_input", lambda: None)
    init(out=tmp_path / "r.yaml")
    assert "0.14 mm is out of range. Give 20 to 1500 mm" in capsys.readouterr().out
    assert load_body(tmp_path / "r.yaml") == load_body(tmp_path / "flags" / "r.yaml")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"thigh_m": 50}, "--thigh-m: 50 is out of range"),
        ({"hip_m": None, "servo": None}, "give either --hip-m, --servo, or"),
        ({"layout": "dog21"}, "Did you mean 'dog12'"),
        ({"layout": "dog8"}, "--hip-m: does not go with 4 upright legs of 2 joints"),
        ({"layout": "spider12", "linkage": True}, "--linkage: does not go with"),
        ({"up": "+z"}, "--up: goes only with --urdf"),
        ({"mass_kg": 4}, "cannot walk.*Check the servo"),
    ],
)
def test_bad_measurements_write_nothing(tmp_path, changes, words):
    with pytest.raises(InputError, match=words):
        init(out=tmp_path / "r.yaml", **FLAGS | changes)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "bare_unit", "size"),
    [
        ("13cm", "m", 0.13),
        ("0,13", "m", 0.13),
        ("1e-1", "m", 0.1),
        ('5"', "mm", 0.127),
        ("450 G", "kg", 0.45),
    ],
)
def test_a_size_may_name_its_unit(text, bare_unit, size):
    assert parse_size(text, bare_unit) == size


@pytest.mark.parametrize(
    ("flag", "text", "words"),
    [
        ("--length-m", "13kg", "such as 130 mm or 13 cm"),
        ("--thigh-m", "long", "such as 130 mm or 13 cm"),
        ("--mass-kg", "13cm", "such as 450 g or 1.2 kg"),
        ("--mass-kg", "1,200g", "ambiguous"),
    ],
)
def test_a_size_that_is_refused_gets_an_example_of_its_kind(inline_cli, flag, text, words):
    done = inline_cli("init", flag, text)
    assert done.returncode == 2 and flag in done.stderr and words in done.stderr


@pytest.mark.parametrize("start", ["formula", pytest.param("chosen", marks=pytest.mark.slow)])
def test_a_robot_too_heavy_for_its_servos_is_told_what_would_do(inline_cli, request, start):
    if start == "formula":
        request.getfixturevalue("formula_start")
    flags = "--layout dog12 --length-m 14cm --width-m 7cm --hip-m 2cm --thigh-m 5cm --shank-m 7cm"
    flags = "init", *flags.split(), "--servo", "mg90s"
    ending = inline_cli(*flags, "--mass-kg", "850g").stdout.splitlines()[-1]
    torque, mass = re.search(r"too weak.* about (\S+) N m.* about (\S+) kg", ending).groups()
    stronger = "--mass-kg", "850g", "--stall-torque-n-m", torque, "--out", "stronger.yaml"
    for change in (stronger, ("--mass-kg", mass, "--out", "lighter.yaml")):
        assert "keeps the servos cool" in inline_cli(*flags, *change).stdout


def test_a_wrong_sign_shows_as_a_fifth_leg_from_the_side():
    def dots(body):
        side = "".join(line[:38] for line in draw(body))
        return sum((ord(c) - 0x2800).bit_count() for c in side if c >= "\u2800")

    content = load_body("quad12").plain()
    content["legs"][1]["joints"][2]["axis"] = [0, -1, 0]
    assert dots(Body.model_validate(content)) > dots(load_body("quad12")) + 10
