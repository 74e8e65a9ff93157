import re

import pytest
import yaml

from robotrl.body.description import load_body
from robotrl.body.editing import RobotFile
from robotrl.cli.init import init
from robotrl.errors import InputError
from robotrl.files.text import shipped_folder
from robotrl.setup.init import write_like

SHIPPED = sorted(shipped_folder("calibrations").glob("*.yaml"))


def comments(path):
    return re.findall("#.*", path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("shipped", SHIPPED, ids=lambda path: path.stem)
def test_a_copy_is_the_same_robot_with_its_comments(shipped, tmp_path):
    copy = write_like(shipped.stem, out := tmp_path / "null.yaml")
    assert copy == load_body(shipped).model_copy(update={"name": "null"})
    assert comments(out) == comments(shipped)


def test_calibration_is_not_copied_to_another_robot(robot, tmp_path):
    RobotFile(robot).set_joint("left_front_hip", calibrated=True)
    assert not write_like(str(robot), tmp_path / "twin.yaml").joints[0].wiring.calibrated


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"like": "quad12"}, "never overwritten"),
        ({"like": "quad13"}, "Did you mean 'quad12'"),
        ({"like": "quad12", "mass_kg": 2}, "takes no flag"),
        ({}, "give either"),
    ],
)
def test_init_refuses_and_loses_nothing(robot, flags, message):
    before = robot.read_bytes()
    with pytest.raises(InputError, match=message):
        init(out=robot, **flags)
    assert robot.read_bytes() == before


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.upper().encode(),
        lambda text: ("---\n" + text.replace("mass_kg: 0.27", "mass_kg: 0,27")).encode(),
        lambda text: re.sub(r"servo:\n  model: (.*)", r"servo: \1", text).encode(),
        lambda text: text.replace(": -30", ": &low -30", 1).replace(": -30", ": *low").encode(),
        lambda text: yaml.safe_dump(yaml.safe_load(text), indent=4).encode(),
    ],
    ids=["notepad", "utf-16", "capitals", "comma", "short servo", "alias", "reindented"],
)
def test_saving_changes_only_what_was_asked_however_the_file_is_typed(robot, saved):
    had = set(map(str.lower, comments(robot)))
    robot.write_bytes(content := saved(robot.read_text()))
    file = RobotFile(robot)
    expected = file.body.plain()
    file.set_joint("left_front_hip", min_deg=-25, zero_us=1400)
    file.set_servo(speed_rad_s=7)
    hip = expected["legs"][0]["joints"][0]
    hip["min_deg"], hip["wiring"]["zero_us"], expected["servo"]["speed_rad_s"] = -25, 1400, 7
    assert load_body(robot).plain() == expected
    assert set(map(str.lower, comments(robot))) == (had if b"#" in content else set())
    assert (b"\r\n" in robot.read_bytes()) == (b"\r\n" in content)


def test_values_that_do_not_fit_leave_the_file_alone(robot):
    before = robot.read_bytes()
    with pytest.raises(InputError, match="left as it was"):
        RobotFile(robot).set_joint("left_front_hip", min_deg=20)
    assert robot.read_bytes() == before


def test_no_backup_is_overwritten_or_needlessly_repeated(robot):
    file, original = RobotFile(robot), robot.read_bytes()
    first = file.back_up()
    assert file.back_up() == first
    file.set_servo(speed_rad_s=7)
    assert file.back_up() != first
    assert first.read_bytes() == original
