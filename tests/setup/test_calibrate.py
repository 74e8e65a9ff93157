import math
import os
import select
import sys
import threading
import time
from contextlib import closing

import numpy as np
import pytest

import robotrl
from robotrl.body.description import find_robot_file, load_body
from robotrl.body.editing import RobotFile
from robotrl.cli.calibrate import calibrate
from robotrl.errors import InputError
from robotrl.hal.drivers import open_robot
from robotrl.hal.guard import require_calibration
from robotrl.setup import calibration
from robotrl.setup.guide import LineGuide
from tests.setup.workshop import Person, miswired, served

KNEE = "left_front_knee"


@pytest.fixture
def follow(monkeypatch, robot):
    def run(person, port, by_keys=True, **flags):
        with monkeypatch.context() as patch:
            if by_keys:
                person.take_keys(patch)
            patch.setattr(sys, "stdin", person)
            patch.setattr(sys, "stdout", person)
            calibrate(str(robot), port, **flags)
        return load_body(robot)

    return run


def errors_deg(body, rig, port):
    """The error of each joint, at both ends of its range and then at the stand.

    It is of where the joint is sent: about that, slack and sag leave any servo a degree or so out.
    """
    errors, offsets_rad = [], rig.twin.true_angles_rad - rig.twin.angles_rad
    with closing(open_robot(body, port)) as robot:
        for pose in (body.min_rad, body.max_rad, body.stand_rad):
            robot.stand(pose)
            robot.wait(0.3)
            errors.append(rig.targets_rad + offsets_rad - pose)
        robot.relax()
    return np.degrees(np.abs(errors))


def knee_of(body):
    return body.joints[body.joint_names.index(KNEE)]


def test_a_miswired_robot_is_calibrated_in_50_answers_and_walks(robot, follow, tmp_path):
    original, truth = robot.read_text(), miswired()
    with served(truth, tmp_path) as (rig, port):
        body = follow(person := Person(rig, error_deg=2), port)
        history = np.array(rig.history_deg)
        out_deg = errors_deg(body, rig, port)
    print(
        f"{len(person.answers)} answers. Worst joint {out_deg[-1].max():.1f} deg out at the stand, "
        f"and {out_deg.max():.1f} at a limit. Mean {out_deg.mean():.1f}"
    )
    assert len(person.answers) <= 50
    assert out_deg[-1].max() < 3 and out_deg.max() < 5 and out_deg.mean() < 1.5
    scales = [[each.wiring.us_per_deg for each in one.joints] for one in (body, truth)]
    assert np.mean(np.divide(*scales)) == pytest.approx(1, abs=0.02)  # slack alone adds 3%
    assert np.all(body.max_rad - body.min_rad > 0.9 * (truth.max_rad - truth.min_rad))
    powered = (~np.isnan(history)).sum(axis=1)
    assert powered[: np.argmax(powered > 2)].max() == 2  # a knee, and the joint above it
    assert not (history < np.degrees(truth.min_rad) - 5).any()
    assert not (history > np.degrees(truth.max_rad) + 5).any()
    assert (np.abs(history - np.degrees(body.stand_rad)).max(axis=1) < 4).any()
    assert powered[-1] == 0
    assert (tmp_path / "robot.yaml.1.bak").read_text() == original
    changed = set(original.splitlines()) - set(robot.read_text().splitlines())
    assert not any("#" in line for line in changed)
    with (
        served(truth, tmp_path, on_stand=False) as (rig, port),
        robotrl.connect(robot=robot, port=port, measure="range", yes=True) as bench,
    ):
        result = bench.trial({p.name: p.start for p in bench.parameters})
    assert not result.fell
    assert result.speed_m_s > 0.05


def test_piped_answers_redo_one_joint_and_touch_no_other(robot, follow, cli, tmp_path):
    original, truth = robot.read_text(), load_body("quad12")
    with served(truth, tmp_path) as (rig, port):
        typed = follow(person := Person(rig), port, by_keys=False, joint=[KNEE])
    robot.write_text(original)
    with served(truth, tmp_path) as (rig, port):
        answers = "\r\n".join(person.lines).replace(".", ",").upper() + "\r\n"
        done = cli("calibrate", "--robot", robot, "--port", port, "--joint", KNEE, stdin=answers)
    assert done.returncode == 0, done.stderr
    assert "Still to do: left_front_hip" in done.stdout
    assert load_body(robot) == typed
    assert [j.name for j, k in zip(typed.joints, truth.joints, strict=True) if j != k] == [KNEE]


def test_practice_on_a_twin_never_clears_a_real_robot_to_walk(robot, follow, tmp_path):
    robot.write_text(robot.read_text().replace("calibrated: false", "calibrated: true"))
    with served(load_body("quad12"), tmp_path) as (rig, port):
        body = follow(Person(rig), port, joint=[KNEE])
    with pytest.raises(InputError, match=f"not calibrated, {KNEE} first"):
        require_calibration(body)
    assert calibration.joints_to_do(RobotFile(robot).body, (), everything=False) == [KNEE]
    assert RobotFile(robot, practice=True).body.uncalibrated == []
    RobotFile(robot).set_joint(KNEE, calibrated=True)
    assert "practised" not in robot.read_text()
    assert load_body(robot).uncalibrated == []


def test_a_long_look_at_the_final_stand_is_no_fault(robot, follow, tmp_path, monkeypatch):
    robot.write_text(robot.read_text().replace("calibrated: false", "calibrated: true"))
    opened = []

    def open_and_keep(body, port):
        opened.append(open_robot(body, port))
        return opened[0]

    def look_until_it_lies_down(answer):
        opened[0].board._hold_s = 0
        deadline = time.monotonic() + 60
        while not np.isnan(rig.targets_rad).all():
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return answer

    monkeypatch.setattr(calibration, "open_robot", open_and_keep)
    with served(load_body("quad12"), tmp_path) as (rig, port):
        follow(person := Person(rig, slips={"should mirror": look_until_it_lies_down}), port)
    assert not person.slips


def test_an_obstacle_short_of_a_mark_becomes_the_limit_and_a_slip_is_caught(follow, tmp_path):
    truth = miswired(shuffled=False)
    slips = {"Measure it": lambda _: "170"}
    with served(truth, tmp_path) as (rig, port):
        person = Person(rig, stops_deg={KNEE: (-180, -45)}, slips=slips)
        knee = knee_of(follow(person, port, joint=[KNEE]))
    assert "this joint starts again" in " ".join(person.getvalue().split())
    assert -50 < knee.max_deg <= -45
    assert knee.wiring.us_per_deg == pytest.approx(knee_of(truth).wiring.us_per_deg, rel=0.04)


def test_a_key_sets_a_limit_before_the_joint_touches_and_the_other_side_keeps_it(follow, tmp_path):
    hips, knees = ["left_front_hip", "right_front_hip"], [KNEE, "right_front_knee"]
    stops_deg = {hips[0]: (-26, 40), KNEE: (-128, 0)}
    with served(miswired(shuffled=False), tmp_path) as (rig, port):
        body = follow(person := Person(rig, stops_deg), port, joint=hips + knees)
    assert person.answers.count("stop") == 2
    assert np.all(np.nanmin(np.array(rig.history_deg)[:, [0, 2]], axis=0) > [-26, -128])
    (left, right), bent = map(body.joint, hips), [body.joint(name) for name in knees]
    assert -26 < left.min_deg == -right.max_deg < -20 and left.max_deg == -right.min_deg == 30
    assert -128 < bent[0].min_deg == bent[0].rest_deg == bent[1].min_deg < -122


def test_limits_far_wider_than_gaits_need_are_not_visited(robot, follow, tmp_path):
    RobotFile(robot).set_joint(name := "left_front_shoulder", min_deg=-180, max_deg=180)
    with served(load_body(robot), tmp_path) as (rig, port):
        joint = follow(Person(rig), port, joint=[name]).joint(name)
    assert (joint.min_deg, joint.max_deg) == (-40, 120)
    assert np.nanmin(np.array(rig.history_deg)[:, 1]) > -44


def test_a_mark_that_is_passed_over_is_noticed_before_the_joint_moves_by_itself(follow, tmp_path):
    truth = miswired(shuffled=False)
    with served(truth, tmp_path) as (rig, port):
        person = Person(rig, slips={"Now swing": lambda _: ""})
        knee = knee_of(follow(person, port, joint=[KNEE]))
    assert "this joint starts again" in " ".join(person.getvalue().split()).split("creeps")[0]
    assert knee.wiring.direction == knee_of(truth).wiring.direction


def test_real_keys_jog_and_steps_that_pile_up_are_dropped(robot, monkeypatch):
    keyboard, terminal = os.openpty()
    steps, later = [], [b"\x1b[D", b"\r"]

    def turn(step_us):
        steps.append(step_us)
        if len(steps) == 1:  # the key is held while the servo turns
            os.write(keyboard, b"\x1b[A" * 9)
            time.sleep(0.5)
        threading.Timer(0.2, os.write, (keyboard, later.pop(0))).start()

    with os.fdopen(terminal) as stdin, os.fdopen(os.dup(terminal), "w") as stdout:
        for name, stream in (("stdin", stdin), ("stdout", stdout)):
            monkeypatch.setattr(sys, name, stream)
            monkeypatch.setattr(sys, f"__{name}__", stream)
        guide = LineGuide(RobotFile(robot))
        monkeypatch.setattr(
            guide, "tell", lambda t: "coarse" in t and os.write(keyboard, b"\x1b[A")
        )
        os.write(keyboard, b"\r")  # too early to be an answer
        select.select([terminal], [], [])
        assert guide.jog("Turn it.", turn)
    os.close(keyboard)
    assert steps == [50, -10]


def interrupt(_answer):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("when", "slip", "ending", "done"),
    [("(2 of 12)", interrupt, KeyboardInterrupt, 1), ("wiggled", lambda _: "up", InputError, 0)],
)
def test_an_early_end_relaxes_and_keeps_finished_joints(
    robot, follow, tmp_path, capsys, when, slip, ending, done
):
    with served(load_body("quad12"), tmp_path) as (rig, port), pytest.raises(ending):
        follow(Person(rig, slips={when: slip}), port)
    assert np.isnan(rig.targets_rad).all()
    assert sum(bool(joint.wiring.practised) for joint in load_body(robot).joints) == done
    assert ("same command carries on" in capsys.readouterr().err) == (ending is KeyboardInterrupt)


@pytest.mark.parametrize(("share", "spin_up", "band"), [(0.5, 1.6, 2), (1.1, 0.5, 0.6)])
def test_the_speed_step_finds_the_real_speed(robot, follow, tmp_path, share, spin_up, band):
    robot.write_text(robot.read_text().replace("calibrated: false", "calibrated: true"))
    truth = load_body("quad12")
    flaws = {"servo_speed_scale": share, "servo_spin_up_scale": spin_up, "servo_band_scale": band}
    with served(truth, tmp_path, servo_sd=0, **flaws) as (rig, port):
        body = follow(Person(rig), port, speed=True, yes=True)
    print(f"found {body.servo.speed_rad_s} of {share * truth.servo.speed_rad_s:.2f} rad/s")
    assert math.isclose(body.servo.speed_rad_s, share * truth.servo.speed_rad_s, rel_tol=0.05)


def test_nothing_shipped_is_written(tmp_path):
    shipped = find_robot_file("quad12")
    (tmp_path / "link.yaml").symlink_to(shipped)
    for robot in ("quad12", str(shipped), str(tmp_path / "link.yaml")):
        with pytest.raises(InputError, match="robotrl init --like quad12"):
            calibrate(robot, str(tmp_path / "port"))
    assert not list(shipped.parent.glob("*.bak"))


def test_a_stock_bittle_is_left_alone(capsys, tmp_path):
    calibrate("bittle", str(tmp_path / "never opened"))
    assert "Petoi" in capsys.readouterr().out


def test_an_unknown_joint_is_refused_before_the_port_is_opened(robot, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'left_front_knee'"):
        calibrate(str(robot), str(tmp_path / "port"), joint=["left_front_kne"])


def test_a_taken_channel_is_swapped_and_its_old_joint_must_be_redone(robot):
    file = RobotFile(robot)
    file.set_joint("left_front_hip", calibrated=True)
    file.set_joint(KNEE, channel=0)
    hip, _, knee = (joint.wiring for joint in load_body(robot).joints[:3])
    assert (hip.channel, hip.calibrated, knee.channel) == (2, False, 0)
