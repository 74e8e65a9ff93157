"""`calibrate --from`, against the pulses that each maker's program would send."""

import io
import math
import sys
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import robotrl
from robotrl.bench.journal.records import BenchConfig
from robotrl.body.description import load_body
from robotrl.body.editing import RobotFile
from robotrl.body.kinematics import Kinematics
from robotrl.cli.calibrate import calibrate
from robotrl.errors import InputError
from robotrl.hal.bridge.pulses import Pulses
from robotrl.hal.drivers import open_robot
from robotrl.runs import bench, first_stand
from robotrl.runs.changes import changed_robot
from robotrl.runs.robots import named_robot
from robotrl.setup.init import write_like
from tests.setup.workshop import served

LEGS_DEG = [2.0, -3.5, 0.0, 19.0, 0.0, 0.0, -1.0, 4.0]
PIDOG = f"# robot\nlegs_servo_offset_list = {LEGS_DEG}\n\nhead_servo_offset_list = [0, 0, -9]\n\n"
POINTS = [(4, 96, 12), (-7, 103, 4), (9, 94, -15), (-3, 101, -6)]
FREENOVE = "".join(f"{x}\t{y}\t{z}\t\n" for x, y, z in POINTS)
SPOT = {
    f"{leg}_{part + 1}": {
        "num": 12 - 3 * index - part,
        "center": 300 + 4 * index,
        "range": 380 + 9 * part,
        "direction": (-1) ** (index + part),
        "center_angle_deg": (3, 36, -81)[part] * (1 if leg[0] == "L" else -1) + index,
    }
    for index, leg in enumerate(["LF", "RF", "RB", "LB"])
    for part in range(3)
}
SPOTMICRO = "dt: 0.02\nservo_max_angle_deg: 80\n" + "".join(f"{k}: {v}\n" for k, v in SPOT.items())
AS_IT_COMES = (-7.6, 38.6, -82.8, -5.4, -27.6, 88.2, -4.4, -35.4, 85.8, -0.4, 38.7, -73.9)
UNTOUCHED = "servo_max_angle_deg: 82.5\n" + "".join(
    f"{key}: {servo | {'center_angle_deg': deg}}\n"
    for (key, servo), deg in zip(SPOT.items(), AS_IT_COMES, strict=True)
)
FILES = {"pidog": PIDOG, "freenove-dog": FREENOVE, "spotmicro": SPOTMICRO}


@pytest.fixture
def take(tmp_path):
    def run(like, text=None, encoding="utf-8", yes=True):
        if not (robot := tmp_path / f"my-{like}.yaml").exists():
            write_like(like, robot)
        (theirs := tmp_path / "theirs").write_bytes((text or FILES[like]).encode(encoding))
        calibrate(str(robot), theirs=theirs, yes=yes)
        return robot

    return run


def pulses_us(body, pose_rad):
    pulses = Pulses(body)
    return dict(zip(pulses.channels, pulses.to_us(pose_rad), strict=True)) | pulses.held_us


def test_pidog_gets_the_pulses_of_sunfounders_servos(take):
    body = load_body(take("pidog"))
    # Their left shoulder counts as ours, their knee from a right angle, and the right is negated.
    theirs_deg = np.array([30, 20, -30, -20] * 2) + LEGS_DEG
    wanted = dict(zip([2, 3, 7, 8, 0, 1, 10, 11, 4, 6, 5], [*theirs_deg, 0, 0, 36], strict=True))
    wanted_us = {pin: np.interp(deg, [-90, 90], [500, 2500]) for pin, deg in wanted.items()}
    assert pulses_us(body, np.radians([30, -70] * 4)) == pytest.approx(wanted_us, abs=1)
    assert not body.uncalibrated


def freenove_deg(x, y, z):
    hip = math.atan2(y, z)
    reach = math.dist((x, y, z), (0, 23 * math.sin(hip), 23 * math.cos(hip)))
    shoulder = math.asin(round(x / reach, 2)) - math.acos(round(reach / 110, 2))
    return np.degrees([hip, shoulder, math.acos(round(reach**2 / 6050 - 1, 2))]).round()


def test_freenoves_dog_gets_the_pulses_of_its_server(take):
    body, wanted_us = load_body(take("freenove-dog")), {}
    for line, channels in enumerate([(4, 3, 2), (7, 6, 5), (8, 9, 10), (11, 12, 13)]):
        offsets = freenove_deg(*POINTS[line]) - freenove_deg(0, 99, 10 if line < 2 else -10)
        a, b, c = np.add(offsets, (85, -30, 70))
        servos_deg = (a, 90 - b, c) if line < 2 else (a, 90 + b, 180 - c)
        counts = np.interp(servos_deg, [0, 180], [102, 512])
        wanted_us |= dict(zip(channels, counts * 20_000 / 4096, strict=True))
    assert pulses_us(body, np.radians([5, 30, -70] * 4)) == pytest.approx(wanted_us, abs=2)
    limits = Pulses(body).limits().values()
    assert all(698 <= each.min_us < each.max_us <= 2298 for each in limits)
    assert min(each.min_us for each in limits) < 700


def test_spotmicros_pulses_put_our_feet_where_its_own_kinematics_do(take):
    body, sent_us, feet_m = load_body(take("spotmicro")), {}, []
    for leg, side in (("LF", -1), ("RF", 1), ("RB", 1), ("LB", -1)):
        angles_deg = (11, -35 * side, 70 * side)
        for part, angle_deg in enumerate(angles_deg, start=1):
            servo = SPOT[f"{leg}_{part}"]
            share = servo["direction"] * (angle_deg - servo["center_angle_deg"]) / 80
            sent_us[servo["num"] - 1] = (servo["center"] + share * servo["range"] / 2) / 0.2048
        hip, thigh, shank = np.radians([angles_deg[0], angles_deg[1], sum(angles_deg[1:])])
        down, along = (0.1075 * f(thigh) + 0.118 * f(shank) for f in (math.cos, math.sin))
        turn = Rotation.from_euler("zy", [hip, side * math.pi / 2])
        ahead, up, right = turn.apply([-0.055, -down, along])
        feet_m.append([ahead, -right, up])
    pose = Pulses(body).by_channel_to_rad(sent_us)
    ours_m = [points[-1] - points[0] for points in Kinematics(body).points(pose)]
    assert np.array(ours_m) == pytest.approx(np.array(feet_m), abs=0.0005)


@pytest.mark.parametrize("like", FILES)
def test_any_way_of_saving_it_gives_the_same_and_so_does_a_second_import(like, take, capsys):
    robot = take(like)
    once, backup = robot.read_text(), robot.with_name(f"{robot.name}.1.bak")
    assert "zero_us" in capsys.readouterr().out and load_body(backup).uncalibrated
    assert take(like).read_text() == once
    for encoding in ("utf-8-sig", "utf-16"):
        robot.write_text(backup.read_text())
        text = "\r\n" + FILES[like].replace("\n", "\r\n\r\n")
        assert take(like, text, encoding).read_text() == once


@pytest.mark.parametrize(
    ("like", "text", "words"),
    [
        ("quad12", FREENOVE, "of Freenove's dog.*--like freenove-dog"),
        ("mini-pupper", SPOTMICRO, "of spotMicro"),
        ("freenove-dog", SPOTMICRO, "of spotMicro"),
        ("bittle", PIDOG, "of PiDog"),
        ("pidog", "picrawler_servo_offset_list = [0, 0]\n", "picrawler, not a PiDog"),
        ("pidog", "# robot-hat\nhead_servo_offset_list = [1, 0, 0]\n", "never calibrated"),
        ("pidog", PIDOG.replace("19.0", "nan"), "line 2: 'nan'"),
        ("pidog", PIDOG.replace("19.0", "21"), "line 2: 21 is not"),
        ("pidog", PIDOG.replace("19.0,", ""), "has 7 offsets"),
        ("freenove-dog", "140\t0\t0\n" * 6, "hexapod"),
        ("freenove-dog", "-14 92 10\n0 80 10\n0 80 -10\n0 80 -10", "never calibrated at left_back"),
        ("freenove-dog", FREENOVE.replace("96", "196"), "line 1: no leg reaches"),
        ("spotmicro", SPOTMICRO.replace("'num': 11", "'num': 12"), "lf_2: needs a whole num"),
        ("spotmicro", SPOTMICRO.replace("RB_3", "RB_4"), "rb_3.num: has no value"),
        ("spotmicro", SPOTMICRO.replace("-81", "81"), "left_front_knee cannot reach"),
        ("spotmicro", UNTOUCHED, "never calibrated"),
        ("spotmicro", "name: my dog\n", "no calibration that robotrl reads"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_file_is_refused_by_name_and_nothing_is_written(like, text, words, take, tmp_path):
    with pytest.raises(InputError, match=words):
        take(like, text)
    assert load_body(tmp_path / f"my-{like}.yaml").legs == load_body(like).legs
    assert not list(tmp_path.glob("*.bak"))


def test_nothing_is_saved_without_a_yes(take, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\ny\n"))
    with pytest.raises(InputError, match="left as it was"):
        take("pidog", yes=False)
    assert load_body(tmp_path / "my-pidog.yaml").uncalibrated
    assert not load_body(take("pidog", yes=False)).uncalibrated


@pytest.fixture
def imported(take, tmp_path, monkeypatch, formula_start):
    """Connects to an imported dog with these answers. Its twin can pass for a real robot."""
    robot = take("freenove-dog")

    @contextmanager
    def connect(answers, is_real, yes=True):
        def opened(body, port):
            (dog := open_robot(body, port)).simulated = not is_real
            return dog

        monkeypatch.setattr(bench, "open_robot", opened)
        monkeypatch.setattr(sys, "stdin", io.StringIO(answers))
        rig.history_deg.clear()
        with robotrl.connect(robot, port=port, runway_m=1.5, measure="tape", yes=yes):
            yield
        assert not sys.stdin.read()

    with served(load_body(robot), tmp_path, on_stand=False) as (rig, port):
        yield robot, rig, connect


def powered_deg(rig):
    return np.array([row for row in rig.history_deg if not np.isnan(row).any()])


def test_a_real_robot_walks_only_after_its_owner_has_confirmed_one_slow_stand(imported):
    robot, rig, connect = imported
    with connect("", is_real=False):
        assert not len(powered_deg(rig))
    with connect("y\ny\n", is_real=False, yes=False):
        assert load_body(robot).first_stand == "practised"
    with connect("", is_real=False, yes=False):
        assert not len(powered_deg(rig))
    for answers in ("", "\n\n", "y\nn\n"):
        with pytest.raises(InputError, match="not confirmed"), connect(answers, is_real=True):
            pass
        assert bool(len(powered_deg(rig))) == answers.startswith("y")
        assert np.isnan(rig.targets_rad).all() and load_body(robot).first_stand
    with connect("y\ny\n", is_real=True):
        knee_deg = powered_deg(rig)[:, 2]
    assert knee_deg.max() == pytest.approx(-55, abs=6)
    assert knee_deg.argmax() * 0.02 > 5  # the twin's seconds
    with connect("", is_real=True):
        assert not len(powered_deg(rig)) and "first_stand" not in robot.read_text()


def test_a_key_ends_the_stand_at_once(imported, monkeypatch):
    robot, rig, connect = imported

    def is_pressed():
        return rig.targets_rad[2] > math.radians(-110)

    monkeypatch.setattr(first_stand, "stop_key", lambda _: nullcontext(("Any key", is_pressed)))
    with pytest.raises(InputError, match="not confirmed"), connect("y\n", is_real=True):
        pass
    knee_deg = powered_deg(rig)[:, 2]
    assert knee_deg.max() < -105 and knee_deg[-1] > knee_deg.max() - 1
    assert np.isnan(rig.targets_rad).all() and RobotFile(robot).body.first_stand == "due"


def test_a_run_that_began_with_the_stand_resumes_without_it_and_unchanged(take, tmp_path):
    robot = take("pidog")
    due, config = load_body(robot), BenchConfig(port="a port")
    RobotFile(robot).confirm_stand()
    run = SimpleNamespace(header=SimpleNamespace(body=due))
    assert changed_robot(run, tmp_path, named_robot(robot), config) == (None, None)
    assert not first_stand.confirm_first_stand(SimpleNamespace(simulated=False), due, robot, False)
