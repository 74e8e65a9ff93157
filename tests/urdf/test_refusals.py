import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotrl.errors import InputError
from robotrl.setup.servo_sheet import choose_servo
from robotrl.setup.urdf.elements import MAX_BYTES
from robotrl.setup.urdf.importer import import_urdf
from robotrl.setup.urdf.overrides import Overrides
from tests.urdf.builder import Builder, Chain, Y

LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
JOINT = '<joint name="{0}{1}" type="fixed"><parent link="{0}"/><child link="{1}"/></joint>'


def robot(links, *joints):
    inside = [f'<link name="{name}"/>' for name in links] + [JOINT.format(*j) for j in joints]
    return f"<robot>{''.join(inside)}</robot>"


BAD_FILES = {
    "entities": f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]><robot name="&e9;"/>',
    "larger than the limit": "<robot>" + " " * MAX_BYTES + "</robot>",
    "nested 32 deep": "<robot>" + "<a>" * 100_000,
    "50000 elements": "<robot>" + "<a/>" * 100_000 + "</robot>",
    "1000 links": robot(range(1001)),
    "is xacro": '<robot><link name="a"><inertial><mass value="${m}"/></inertial></link></robot>',
    "line 2: broken XML": "<robot>\n<link></robot>",
    "holds <sdf>": "<sdf/>",
    "no root link": robot(""),
    "no link 'b'": robot("a", "ab"),
    "'a' is repeated": robot("aa"),
    "two parents": robot("abc", "ac", "bc"),
    "form a loop": robot("abcd", "ab", "cd", "dc"),
    "separate roots": robot("abcd", "ab", "cd"),
    "could be legs number 0": robot(range(1000), *((n, n + 1) for n in range(999))),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(message, imported, out, tmp_path):
    (path := tmp_path / "bad.urdf").write_text(BAD_FILES[message])
    with pytest.raises(InputError, match=f"bad.urdf.*{message}"):
        imported(path)
    assert not out.exists()


@pytest.mark.parametrize(
    "model",
    [
        "kuka_iiwa/model.urdf",
        "racecar/racecar.urdf",
        "r2d2.urdf",
        "humanoid/humanoid.urdf",
        "franka_panda/panda.urdf",
    ],
)
def test_what_does_not_walk_on_plain_legs_is_refused(model, imported, pybullet_models):
    with pytest.raises(InputError, match="not a walker"):
        imported(pybullet_models / model)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"servo": "sg90", "torque_n_m": None, "mass_kg": 5}, "at 5 kg.*cannot walk.*--servo"),
        ({"servo": "mg996r", "mass_kg": 0.5}, "12 mg996r servos alone weigh 0.66 kg"),
        ({"servo": "mg99r"}, "Did you mean 'mg996r'"),
        ({"torque_n_m": -1}, "--stall-torque-n-m"),
        ({"knees": "forward"}, "--ignore-limits"),
        ({"forward": "+z"}, "not level"),
        ({"up": "sky"}, "no direction"),
        ({"legs": ("hip",)}, "no turning joint is called 'hip'"),
        ({"scale": 100}, "--scale"),
    ],
)
def test_flags_that_cannot_be_met_are_refused(flags, message, imported, tmp_path):
    with pytest.raises(InputError, match=message):
        imported(Builder(tmp_path, "dog").path, **flags)


def test_minitaur_is_named_a_five_bar(drafted, pybullet_models):
    with pytest.raises(InputError, match="two cranks of one five-bar leg"):
        drafted(pybullet_models / "quadruped/minitaur.urdf")


@pytest.mark.parametrize(
    ("feet", "names_legs"), [("link", False), ("link", True), ("missing mesh", False)]
)
def test_a_five_bar_left_open_is_not_eight_legs(feet, names_legs, drafted, tmp_path, monkeypatch):
    def halves(_build):
        for x, y, way in product((0.07, -0.07), (0.04, -0.04), (1, -1)):
            points = [[x + way * 0.01, y, 0], [x + way * 0.04, y, -0.02], [x, y, -0.07]]
            yield Chain(list(np.array(points)), [Y, Y], [(-1, 1)] * 2)

    monkeypatch.setattr("tests.urdf.builder.legs_of", halves)
    file = Builder(tmp_path, "five-bar", feet=feet)
    with pytest.raises(InputError, match="two cranks of one five-bar leg"):
        drafted(file.path, legs=tuple(names[0] for names in file.joint_names[::2] if names_legs))


def test_a_leg_with_a_linkage_is_refused(imported, tmp_path):
    path = Builder(tmp_path, "dog").path
    path.write_text(path.read_text().replace("<limit ", '<mimic joint="other"/><limit '))
    with pytest.raises(InputError, match="mimics another joint"):
        imported(path)


@pytest.mark.filterwarnings("error")
@given(st.data(), st.sampled_from(["", "0", "nan", "1e308", "-1", "0 0 0", "9e8 0 1", "x", "é"]))
def test_any_one_wrong_value_imports_or_is_refused(tmp_path, data, value):
    path = Builder(tmp_path, "cat").path
    text = path.read_text()
    start, end = data.draw(st.sampled_from([m.span(1) for m in re.finditer('="(.*?)"', text)]))
    path.write_text(text[:start] + value + text[end:], encoding="utf-8")
    try:
        stances = import_urdf(path, "r", choose_servo("mg90s", None, None), Overrides()).stances
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert len(next(iter(stances), stances.draft).legs) == 4
