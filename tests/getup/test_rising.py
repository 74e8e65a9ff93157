"""Getting up by a policy: in the twin, through the bridge, in a run and on a drive."""

import itertools
import json
import math
from contextlib import closing

import numpy as np
import pytest

from robotrl.bench.control.getup.policy import read_policy
from robotrl.bench.control.getup.rising import GetUp
from robotrl.bench.journal import storage
from robotrl.bench.operator import Operator
from robotrl.bench.session import Session
from robotrl.body.description import find_robot_file
from robotrl.driving.command import open_drive
from robotrl.driving.control.driver import Quit
from robotrl.driving.getup.trying import try_policy
from robotrl.driving.getup.twins import Fallen
from robotrl.errors import InputError, LowBattery, NeedsHands, RobotError
from robotrl.gait.gait_set import Command
from robotrl.hal.bridge.core import BridgeCore
from robotrl.hal.bridge.driver import BridgeRobot
from robotrl.hal.bridge.protocol import Result
from robotrl.hal.guard import Guard
from robotrl.hal.streaming import TICK_S
from robotrl.hal.waking import first_pose
from robotrl.runs.bench import open_bench
from robotrl.runs.options import describe_bench
from robotrl.tuning import command as tune
from robotrl.tuning.options import TuneOptions
from robotrl.twin.devices.bridge import BridgeDevice
from robotrl.twin.serve import serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.bridge.bench import WatchedRig
from tests.drive.conftest import cautious_set
from tests.firmware.device import FirmwareDevice
from tests.getup.conftest import (
    BODY,
    LIMP,
    ON_BACK,
    ON_LEFT_SIDE,
    policy_with,
    rule,
    working_policy,
)
from tests.support import Script, both_engines


@pytest.fixture
def twin():
    with closing(Twin(BODY, load_world("ideal"), 0)) as twin:
        yield twin


class LeftLying(WatchedRig):
    """Nobody picks this one up."""

    def step(self, targets_rad):
        self.history.append(targets_rad.copy())
        self.targets_rad = targets_rad.copy()
        self.twin.drive(np.where(np.isnan(targets_rad), self.twin.limp_targets_rad(), targets_rad))


@both_engines
def test_it_stands_up_from_its_side(engine):
    with closing(Twin(BODY, load_world("ideal"), 0, engine=engine)) as twin:
        outcome = try_policy(working_policy(), Fallen("placed", ON_LEFT_SIDE, twin))
        assert outcome.is_success and 0 < outcome.servo_heat < 1
        assert twin.tilt_rad < 0.1 and twin.position_m[2] > 0.07


def test_limp_joints_stop_at_their_limits(twin):
    twin.place(BODY.stand_rad, roll_rad=1.2)
    for _ in range(60):
        twin.drive(twin.limp_targets_rad())
    beyond_rad = np.maximum(twin.angles_rad - BODY.max_rad, BODY.min_rad - twin.angles_rad)
    assert 0 < beyond_rad.max() < math.radians(10)


def test_on_its_back_it_calls_for_help_without_moving(twin):
    guard = Fallen("placed", ON_BACK, twin).guard()
    powered = []
    with pytest.raises(NeedsHands, match="no way up from its back"):
        GetUp(working_policy(), lambda _: powered.append(guard.robot.is_powered))(guard)
    assert powered and not any(powered)


def test_after_two_tries_it_goes_limp_and_calls_for_help(twin):
    useless = policy_with(rule("left side", 50, "limp on its left side", "a", "b"), a=LIMP, b=LIMP)
    guard, poses = Fallen("placed", ON_LEFT_SIDE, twin).guard(), []
    with pytest.raises(NeedsHands, match="could not get up in 2 tries"):
        poses.extend(GetUp(useless).steps(guard))
    assert poses == ["limp on its left side", "a", "limp on its left side", "b"]
    assert not guard.robot.is_powered


def test_it_is_not_powered_in_someones_hands(twin, monkeypatch):
    guard, rolls_rad = Fallen("placed", ON_LEFT_SIDE, twin).guard(), itertools.cycle([-1.0, -1.2])
    monkeypatch.setattr(twin, "imu", lambda: (next(rolls_rad), 0, 0))
    with pytest.raises(NeedsHands, match="does not lie still"):
        next(GetUp(working_policy()).steps(guard))


@pytest.mark.parametrize("ending", [KeyboardInterrupt, LowBattery])
def test_it_goes_limp_if_stopped_in_mid_move(twin, ending):
    guard, began_s = Fallen("placed", ON_LEFT_SIDE, twin).guard(), twin.time_s

    def spoil(telemetry):
        if telemetry.time_s - began_s > 2.8:
            assert guard.robot.is_powered
            twin.onboard.resting_v = 5.0
            if ending is KeyboardInterrupt:
                raise ending

    with pytest.raises(ending):
        GetUp(working_policy(), spoil)(guard)
    assert not guard.robot.is_powered


@pytest.mark.parametrize("board", [BridgeDevice, FirmwareDevice])
def test_through_the_bridge_it_is_powered_as_it_lies_and_moves_slowly(twin, board, tmp_path):
    ON_LEFT_SIDE.place(twin)
    rig = LeftLying(twin)
    with (
        serve_in_background(board(rig, lock_step=True), tmp_path / "link") as port,
        closing(BridgeRobot(BODY, port)) as robot,
    ):
        GetUp(working_policy())(Guard(robot, BODY))
        robot.read()
    poses = np.array([pose for pose in rig.history if not np.isnan(pose).any()])
    assert poses[0] == pytest.approx(first_pose(BODY, np.radians(LIMP)), abs=0.01)
    powered_s = np.sort(np.isnan(rig.history).argmin(axis=0)) * TICK_S
    assert np.diff(powered_s).min() > math.radians(67.5) / BODY.servo.speed_rad_s
    assert np.nanmax(np.abs(np.diff(rig.history, axis=0))) / TICK_S < 2.4
    assert twin.tilt_rad < 0.2 and rig.went_limp_from_rest() and not rig.beyond_limits()


@pytest.mark.parametrize("ends", [(BODY.min_rad, BODY.max_rad), (BODY.max_rad, BODY.min_rad)])
def test_legs_that_lie_at_the_far_end_jump_half_the_widest_range_at_most(twin, ends, monkeypatch):
    lying, expected = ends
    guard, targets = Fallen("placed", ON_BACK, twin).guard(), []
    monkeypatch.setattr(twin, "limp_targets_rad", lambda: np.full(12, np.nan))
    monkeypatch.setattr(twin, "drive", targets.append)
    list(guard.wake(expected))
    firsts = np.array([column[~np.isnan(column)][0] for column in np.transpose(targets)])
    assert np.degrees(np.abs(firsts - lying)) == pytest.approx([51, 67.5, 67.5] * 4)
    assert targets[-1] == pytest.approx(expected)


def test_firmware_that_would_power_all_the_servos_at_once_is_refused(
    twin, policy_file, tmp_path, monkeypatch
):
    monkeypatch.setattr(BridgeCore, "_stagger", lambda *_: Result.MALFORMED)
    rig = WatchedRig(twin)
    with serve_in_background(BridgeDevice(rig, lock_step=True), tmp_path / "link") as port:
        setup = describe_bench(port=port, getup=policy_file)
        with pytest.raises(InputError, match="one at a time"), open_bench(setup, Operator()):
            pass
    assert np.isnan(rig.history).all()


class Tipper(Script):
    """Lays the twin down in the first walk."""

    twin = None

    def __init__(self, fall):
        super().__init__()
        self.fall = fall

    def watch(self, progress):
        if self.fall and progress.cycles > 0.3:
            self.fall.place(self.twin)
            self.fall = None


def run_with_a_fall(monkeypatch, fall, policy_file, folder=None, is_real=False):
    operator, begin = Tipper(fall), Session.__init__

    def find_twin(session, bench, journal):
        operator.twin = bench.guard.robot.twin
        if is_real:
            bench.guard.robot.simulated, bench.homing = False, lambda _: None
        begin(session, bench, journal)

    monkeypatch.setattr(Session, "__init__", find_twin)
    setup = describe_bench(world="ideal", walk_s=1, getup=policy_file)
    return tune.tune(
        setup, TuneOptions(method="pooled", trials=2, check_pairs=0), folder, operator
    ), operator


def test_an_unattended_run_carries_on_and_the_fall_counts(
    monkeypatch, policy_file, tmp_path, no_report
):
    run, operator = run_with_a_fall(monkeypatch, ON_LEFT_SIDE, policy_file, tmp_path / "run", True)
    assert [trial.outcome for trial in run.trials[:2]] == ["fell", "walked"]
    assert "The robot fell, and got up." in operator.said and not any(operator.requests)
    with storage.reopen(tmp_path / "run") as journal:
        assert journal.run.config.getup == working_policy().plain()


def test_an_unattended_robot_that_stays_down_ends_the_run(monkeypatch, policy_file):
    with pytest.raises(RobotError, match="no way up from its back"):
        run_with_a_fall(monkeypatch, ON_BACK, policy_file, is_real=True)


def test_a_twin_that_stays_down_is_picked_up(monkeypatch, policy_file):
    run, operator = run_with_a_fall(monkeypatch, ON_BACK, policy_file)
    assert [trial.outcome for trial in run.trials[:2]] == ["fell", "walked"]
    assert any(said.endswith("The twin is picked up.") for said in operator.said)


def test_a_drive_carries_on_from_where_it_got_up_and_a_key_stops_that(policy_file):
    setup, ahead, keys = describe_bench(world="ideal", getup=policy_file), Command(0.08, 0), []

    def watch():
        if keys:
            raise Quit

    with open_drive(setup, cautious_set("quad12"), Operator(), watch=watch) as drive_state:
        drive, twin = drive_state.drive, drive_state.drive.guard.robot.twin
        drive_state.follow(drive.hold(ahead, 0.2))
        twin.place(ON_LEFT_SIDE.pose, 3.0, roll_rad=ON_LEFT_SIDE.roll_rad)
        drive_state.follow(drive.hold(ahead, 1.5))
        assert drive.falls == 1 and drive.is_walking and twin.position_m[0] > 2.9
        ON_LEFT_SIDE.place(twin)
        keys.append("q")
        with pytest.raises(Quit):
            drive.step(ahead)
        assert not drive.guard.robot.is_powered


@pytest.mark.parametrize(
    "flags, message",
    [
        ({"robot": "bittle"}, "cannot be sent each pose"),
        ({"robot": "quad12-feetech"}, "quad12-feetech has no IMU"),
        ({"robot": "quad12-dynamixel", "port": "no-such-port"}, "driver has no IMU"),
        ({"robot": "hexapod"}, "learnt for quad12, not hexapod"),
    ],
)
def test_it_is_refused_before_the_robot_is_opened(policy_file, flags, message):
    with pytest.raises(InputError, match=message):
        describe_bench(getup=policy_file, **flags)


@pytest.mark.parametrize("has_imu, message", [(False, "reports no IMU"), (True, "faces anywhere")])
def test_a_real_bench_with_no_imu_or_no_way_home_is_refused(
    twin, policy_file, tmp_path, monkeypatch, has_imu, message
):
    def open_as_real(body, port):
        robot = BridgeRobot(body, port)
        robot.simulated, robot.senses_tilt = False, has_imu
        return robot

    monkeypatch.setattr("robotrl.runs.bench.open_robot", open_as_real)
    text = find_robot_file("quad12").read_text().replace("calibrated: false", "calibrated: true")
    (file := tmp_path / "robot.yaml").write_text(text)
    rig = WatchedRig(twin)
    with serve_in_background(BridgeDevice(rig, lock_step=True), tmp_path / "link") as port:
        setup = describe_bench(file, port=port, runway_m=1.5, getup=policy_file)
        with pytest.raises(InputError, match=message), open_bench(setup, Operator()):
            pass
    assert np.isnan(rig.history).all()


def test_the_command_writes_a_policy_and_plots_and_counts_every_fall(inline_cli, tmp_path):
    done = inline_cli("getup", "--out", "up.yaml", "--episodes", 16, "--falls", 2, "--json")
    assert done.returncode == 0, done.stderr
    facts = json.loads(done.stdout)
    assert facts["success_rate"] == facts["by_cause"]["toppled"]["stood"] / 2
    assert sum(each["falls"] for each in facts["by_position"].values()) == 8
    assert facts["by_position"]["back"]["success_rate"] == 0
    assert read_policy(tmp_path / "up.yaml", BODY).robot == "quad12"
    assert all((tmp_path / plot).read_text().startswith("<svg") for plot in facts["plots"])
    again = inline_cli("getup", "--out", "up.yaml")
    assert again.returncode == 2 and "never overwritten" in again.stderr
