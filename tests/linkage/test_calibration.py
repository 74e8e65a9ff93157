"""A twin is served with a linkage that the host's file does not have."""

import io
import re
import sys

import numpy as np
import pytest
import yaml
from pytest import approx

import robotrl
from robotrl.body.description import load_body
from robotrl.body.editing import RobotFile
from robotrl.cli.calibrate import calibrate
from robotrl.errors import InputError
from robotrl.gait.columns import shaft_angles_rad
from robotrl.hal.bridge.pulses import Pulses
from robotrl.setup.init import write_like
from tests.bus.bench import rewired
from tests.linkage.robots import BARS, linked
from tests.setup.workshop import Person, served
from tests.support import space_of

THIGH, KNEE = "left_front_shoulder", "left_front_knee"
FLAWS = {"joint_offset_sd_deg": 0}  # the hips and shoulders are taken as the file has them


def as_built(**linkage):
    """Its knees' servos are reversed, and their horns are 8 degrees out."""
    body, middle_deg = linked(**linkage), (linkage["min_deg"] + linkage["max_deg"]) / 2 + 8
    knees = {
        knee.name: {"direction": -way, "zero_us": 1500 + way * 11.1 * middle_deg}
        for knee in body.joints[2::3]
        for way in [knee.wiring.direction]
    }
    return rewired(body, **knees)


@pytest.fixture
def robot(tmp_path):
    """A quad12 whose shoulders are calibrated."""
    write_like("quad12", path := tmp_path / "robot.yaml")
    path.write_text(re.sub(r"(?s)(_shoulder.*?calibrated: )false", r"\1true", path.read_text()))
    return path


@pytest.fixture
def follow(monkeypatch, robot):
    def run(truth, answers=None, flaws=FLAWS, **flags):
        with served(truth, robot.parent, **flaws) as (rig, port), monkeypatch.context() as patch:
            person = Person(rig)
            patch.setattr(sys, "stdin", person if answers is None else io.StringIO(answers))
            patch.setattr(sys, "stdout", person)
            calibrate(str(robot), port, **flags)
        return load_body(robot), person

    return run


def errors_deg(body, truth):
    """The left front knee's, in poses across a stride, for the pulses that the host would send."""
    poses = np.radians([[0, 15, -70] * 4, [0, 40, -80] * 4, [0, 70, -105] * 4])
    pulses_us = np.zeros((len(poses), 16))
    pulses_us[:, Pulses(body).channels] = Pulses(body).to_us(poses)
    reached = truth.shafts.pose(shaft_angles_rad(truth, pulses_us[:, Pulses(truth).channels], "us"))
    return np.degrees(np.abs(reached - poses))[:, 2]


@pytest.mark.usefixtures("formula_start")
def test_a_hidden_coupling_is_found_and_the_robot_walks_as_its_true_file_does(robot, follow):
    truth = as_built(min_deg=-105, max_deg=30)
    body, person = follow(truth, joint=truth.joint_names[2::3])
    assert person.answers.count("d") == 2  # each does for the other side too
    assert [joint.linkage.share for joint in body.joints if joint.linkage] == [1] * 4
    gait, speeds_m_s = space_of("quad12").start | {"period_s": 0.7}, []
    for host in (truth, robot):
        with (
            served(truth, robot.parent, on_stand=False, **FLAWS) as (_, port),
            robotrl.connect(host, port=port, measure="range", yes=True) as bench,
        ):
            speeds_m_s.append(bench.trial(gait).speed_m_s)
    print(f"true file {speeds_m_s[0]:.3f} m/s, calibrated {speeds_m_s[1]:.3f} m/s")
    assert speeds_m_s[0] > 0.08
    assert speeds_m_s[1] == approx(speeds_m_s[0], rel=0.1)


def test_another_ratio_is_measured(follow):
    truth = as_built(ratio=-0.5, min_deg=-165, max_deg=-30)
    body, _ = follow(truth, joint=[KNEE])
    assert body.joint(KNEE).linkage.share == approx(-0.5, abs=0.05)
    assert errors_deg(body, truth).max() < 2.5


def test_a_joint_is_calibrated_through_its_four_bar(robot, follow):
    RobotFile(robot).set_joint(KNEE, linkage={"plus": THIGH, "four_bar": BARS})
    truth = as_built(four_bar=BARS, min_deg=-90, max_deg=30)
    assert errors_deg(follow(truth, joint=[KNEE])[0], truth).max() < 3
    RobotFile(robot).set_joint(THIGH, calibrated=False)
    with pytest.raises(InputError, match=f"--joint {THIGH} --joint {KNEE}"):
        follow(truth, joint=[KNEE])


def test_the_speed_step_times_the_shaft_and_not_the_joint(robot, follow):
    truth = as_built(four_bar=BARS, min_deg=-90, max_deg=30)
    content = rewired(truth, every={"calibrated": True}).plain()
    content["servo"] = {"model": truth.servo.model, "speed_rad_s": 8}
    robot.write_text(yaml.safe_dump(content))
    flaws = FLAWS | {"servo_speed_scale": 1, "servo_sd": 0}
    body, _ = follow(truth, flaws=flaws, speed=True, yes=True)
    assert body.servo.speed_rad_s == approx(truth.servo.speed_rad_s, rel=0.05)


def test_a_linkage_that_the_robot_lacks_is_removed_and_piped_answers_may_omit_it(robot, follow):
    original, truth = robot.read_text(), load_body("quad12")
    RobotFile(robot).set_joint(KNEE, linkage={"plus": THIGH})
    typed, person = follow(truth, joint=[KNEE])
    assert typed.joint(KNEE).linkage is None
    robot.write_text(original)
    person.lines.remove("b")
    assert follow(truth, "\n".join(person.lines) + "\n", joint=[KNEE])[0] == typed
