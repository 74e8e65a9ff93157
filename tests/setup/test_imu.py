"""An IMU mounted any way up: sensed wrongly, named by doctor, found by calibrate, then obeyed."""

import math
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from robotrl.body.axes import AXES
from robotrl.body.description import load_body
from robotrl.body.editing import RobotFile
from robotrl.body.imu import FLAT, ImuMounting
from robotrl.cli.calibrate import calibrate
from robotrl.errors import Fell, InputError, NeedsHands, RobotError
from robotrl.hal.bridge import imu_survey
from robotrl.hal.bridge.protocol import TILT_LAYOUT, Feature, Info, Kind, Result, pack_mount
from robotrl.hal.drivers import open_robot
from robotrl.hal.guard import Guard
from robotrl.setup.doctor import check_robot
from robotrl.setup.init import write_like
from robotrl.twin.devices.bridge import BridgeDevice
from robotrl.twin.serve import serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.bridge.bench import Cable, WatchedRig
from tests.bridge.talker import Talker
from tests.bridge.test_driver import walk
from tests.firmware.device import IMU_ADDRESS, FirmwareDevice
from tests.firmware.parts import Mpu6050
from tests.support import kick

MOUNTINGS = [ImuMounting(forward=a, up=b) for a in AXES for b in AXES if a[1] != b[1]]
ON_END = ImuMounting(forward="-z", up="+x")  # where a flat IMU's heading means nothing
BOTH = pytest.mark.parametrize("electronics", [BridgeDevice, FirmwareDevice])


def quad12(mounting):
    return load_body("quad12").model_copy(update={"imu_mounting": mounting})


@contextmanager
def rigged(body, world="ideal"):
    with closing(Twin(body, load_world(world), seed=0)) as twin:
        yield WatchedRig(twin)


@contextmanager
def plugged_in(body, folder, electronics=BridgeDevice, world="ideal"):
    with rigged(body, world) as rig:
        cable = Cable(electronics(rig, lock_step=True))
        with serve_in_background(cable, folder / "link") as port:
            yield cable, port


def greets_as(cable, **changes):
    def to_host(frame):
        if frame.kind == Kind.INFO:
            frame = frame._replace(payload=replace(Info.unpack(frame.payload), **changes).pack())
        return frame.encode()

    cable.to_host = to_host


def finding(body, port, topic="tilt sensor"):
    return next(found for found in check_robot(body, port) if found.topic == topic)


def test_the_key_names_the_imus_own_axes():
    """On edge with its chip facing left and its x arrow down, its y arrow points back."""
    assert len({mounting.matrix.tobytes() for mounting in MOUNTINGS}) == 24
    x, y, z = ImuMounting(forward="-Y", up="-x").matrix.T
    assert [list(x), list(y), list(z)] == [[0, 0, -1], [-1, 0, 0], [0, 1, 0]]


@BOTH
@pytest.mark.parametrize("mounting", MOUNTINGS, ids=str)
def test_a_board_that_is_told_the_mounting_reports_the_robots_attitude(electronics, mounting):
    with rigged(quad12(mounting)) as rig:
        board, twin = electronics(rig), rig.twin
        host = Talker(board.receive, board.tick)
        host.hello()
        assert host.ask(Kind.MOUNT, pack_mount(mounting.matrix)).result == Result.DONE
        zero_cdeg = host.poll_for(0.3)[-1].heading_cdeg
        for share in (1 - np.cos(np.linspace(0, np.pi, 12))) / 2:
            twin.roll_rad, twin.pitch_rad, twin.heading_rad = share * np.radians([25, -15, 40])
            host.ask()
        status = host.poll_for(0.06)[-1]
    angles_cdeg = (status.roll_cdeg, status.pitch_cdeg, status.heading_cdeg - zero_cdeg)
    assert angles_cdeg == approx((2500, -1500, 4000), abs=200)


@BOTH
def test_a_board_that_is_greeted_again_reports_the_imus_own_attitude(electronics):
    mounting = ImuMounting(forward="+y", up="-z")
    with rigged(quad12(mounting)) as rig:
        board = electronics(rig)
        host = Talker(board.receive, board.tick)
        host.hello()
        assert host.ask(Kind.MOUNT, bytes([2, 1, 3])).result == Result.MALFORMED  # a mirror image
        host.ask(Kind.MOUNT, pack_mount(mounting.matrix))
        host.hello()
        rig.hold(0.3, -0.2)
        status = host.poll_for(0.6)[-1]
    imu = Rotation.from_euler("xy", [0.3, -0.2]) * Rotation.from_matrix(mounting.matrix)
    expected_cdeg = 100 * imu.as_euler("xyz", degrees=True)[:2]
    assert (status.roll_cdeg, status.pitch_cdeg) == approx(expected_cdeg, abs=100)


@pytest.mark.parametrize("mounting", MOUNTINGS, ids=str)
def test_calibrate_finds_every_mounting_with_no_servo_on(mounting, robot, tmp_path, monkeypatch):
    monkeypatch.setattr(imu_survey, "_HELD_S", 0.1)
    monkeypatch.setattr(imu_survey, "_PUT_DOWN_S", 0.1)
    found = []
    monkeypatch.setattr(RobotFile, "set_imu", lambda _, each: found.append(each))  # slow to write
    with plugged_in(quad12(mounting), tmp_path, world="worn") as (cable, port):
        calibrate(str(robot), port, imu=True, yes=True)
    assert found == [mounting]
    assert Kind.ARM not in {frame.kind for frame in cable.requests}


def test_the_mounting_is_one_new_line_of_the_robot_file(robot, tmp_path):
    before = robot.read_text().splitlines()
    with plugged_in(quad12(ON_END), tmp_path) as (_, port):
        calibrate(str(robot), port, imu=True, yes=True)
    added = "imu_mounting: {forward: -z, up: +x, practised: true}"
    assert robot.read_text().splitlines() == [*before[:4], added, *before[4:]]


@BOTH
def test_the_fault_and_the_fix_of_an_imu_on_end(electronics, robot, tmp_path):
    def guarded():
        return closing(Guard(open_robot(load_body(robot), port), load_body(robot)))

    with plugged_in(quad12(ON_END), tmp_path, electronics) as (cable, port):
        rig, tilt = cable.rig, finding(load_body(robot), port)
        assert "it is +x that points up" in tilt.detail
        assert "calibrate --imu" in tilt.remedy
        with guarded() as guard, pytest.raises(NeedsHands, match="tilted by 90"):
            walk(guard)

        calibrate(str(robot), port, imu=True, yes=True)
        assert finding(load_body(robot), port).remedy is None
        with guarded() as guard:
            guard.robot.reconnect()  # which makes the board forget
            reports = walk(guard)
            turned_rad = reports[-1].heading_rad - reports[0].heading_rad
            assert turned_rad == approx(rig.walks[0].heading_rad, abs=math.radians(2))
            with pytest.raises(Fell):
                walk(guard, midway=lambda: kick(rig.twin))
    assert math.radians(30) < rig.walks[-1].tilt_rad < math.radians(75)


def test_a_whole_calibration_finds_it_before_the_final_stand(robot, tmp_path):
    robot.write_text(robot.read_text().replace("calibrated: false", "calibrated: true"))
    with plugged_in(quad12(ON_END), tmp_path) as (cable, port):
        calibrate(str(robot), port, yes=True)
    assert str(load_body(robot).imu_mounting) == str(ON_END)
    assert cable.rig.walk_count == 1


def tilts_instead(cable, slips):
    """Each slip is what the hands do with one tilt that is asked of them."""

    def to_board(frame):
        if frame.kind == Kind.TILT and any(frame.payload) and slips:
            frame = frame._replace(payload=TILT_LAYOUT.pack(*slips.pop(0)))
        return frame.encode()

    cable.to_board = to_board


@pytest.mark.parametrize(
    "slips",
    [[(0, 4500)], [(0, -4500), (-4500, 0)]],
    ids=["tail for nose", "right for left"],
)
def test_a_slip_is_caught_and_the_tilts_are_asked_for_again(slips, robot, tmp_path, capsys):
    with plugged_in(quad12(ON_END), tmp_path) as (cable, port):
        tilts_instead(cable, list(slips))
        calibrate(str(robot), port, imu=True, yes=True)
    assert capsys.readouterr().out.count("do not fit") == 1
    assert str(load_body(robot).imu_mounting) == str(ON_END)


@pytest.mark.parametrize("tilt", [(0, -1000), (3500, -3000)], ids=["slight", "by a corner"])
def test_an_unclear_tilt_saves_nothing(tilt, robot, tmp_path, monkeypatch):
    monkeypatch.setattr(imu_survey, "PATIENCE_S", 3)
    with plugged_in(quad12(FLAT), tmp_path) as (cable, port):
        tilts_instead(cable, [tilt])
        with pytest.raises(InputError, match=r"no such tilt.*calibrate --imu"):
            calibrate(str(robot), port, imu=True, yes=True)
    assert load_body(robot).imu_mounting is None


def test_a_mounting_found_on_a_twin_does_not_count_on_a_robot(robot, tmp_path):
    RobotFile(robot, practice=True).set_imu(FLAT)
    with plugged_in(quad12(FLAT), tmp_path) as (cable, port):
        greets_as(cable, features=cable.board.info.features & ~Feature.TWIN)
        assert "found on a twin" in finding(load_body(robot), port).remedy
        with pytest.raises(RobotError, match="found on a twin"):
            open_robot(load_body(robot), port)
        RobotFile(robot).set_imu(FLAT)
        assert finding(load_body(robot), port).remedy is None
    assert write_like(str(robot), tmp_path / "copy.yaml").imu_mounting is None


def test_older_firmware_serves_a_flat_imu_and_no_other(tmp_path):
    with plugged_in(quad12(FLAT), tmp_path) as (cable, port):
        greets_as(cable, imu_identity=None)
        open_robot(quad12(FLAT), port).close()
        with pytest.raises(RobotError, match=r"too old.*Upload firmware_bridge"):
            open_robot(quad12(ON_END), port)
    assert Kind.MOUNT not in {frame.kind for frame in cable.requests}


def test_doctor_has_a_remedy_for_an_unknown_or_a_missing_imu(tmp_path):
    body = load_body("quad12")
    without = body.model_copy(update={"sensors": body.sensors.model_copy(update={"imu": False})})
    with plugged_in(without, tmp_path, FirmwareDevice) as (cable, port):
        assert "SDA and SCL" in finding(body, port).remedy
        assert finding(without, port).remedy is None
        cable.board.emulator.i2c[IMU_ADDRESS] = Mpu6050(0x47)
        unknown = finding(without, port)
    assert "WHO_AM_I 0x47" in unknown.detail
    assert "Fit an MPU-6050" in unknown.remedy


@pytest.mark.parametrize(
    ("like", "value", "cause"),
    [
        ("quad12", "{forward: x, up: -x}", "imu_mounting.up: is in line with forward"),
        ("quad12", "{forward: left, up: z}", "'left' is not one of the IMU's axes"),
        ("quad12", "{up: -z}", "imu_mounting.forward: the key is missing"),
        ("bittle", "{forward: y, up: z}", "only the bridge driver"),
    ],
)
def test_a_mounting_that_cannot_be_is_refused(like, value, cause, tmp_path):
    write_like(like, path := tmp_path / "robot.yaml")
    path.write_text(f"{path.read_text()}imu_mounting: {value}\n")
    with pytest.raises(InputError, match=cause):
        load_body(path)
