"""A leg's fourth joint is driven, on each kind of robot."""

import io
import re
from contextlib import closing, contextmanager

import numpy as np
import pytest

from robotrl.body.description import load_body
from robotrl.body.editing import RobotFile
from robotrl.driving.export import header
from robotrl.gait.cycle import Cycle
from robotrl.hal.drivers import find_driver, open_robot
from robotrl.setup.guide import LineGuide
from robotrl.twin.rig import Rig
from robotrl.twin.serve import make_device, serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.urdf.builder import Builder


@pytest.fixture
def ankled(imported, tmp_path):
    def run(servo):
        path = Builder(tmp_path, "spider").path
        fixed = r'type="fixed">(<parent link="\d+"/>.*?)lower="0" upper="0"'
        path.write_text(re.sub(fixed, r'type="revolute">\1lower="-1" upper="1"', path.read_text()))
        return imported(path, servo, None)[0]

    return run


@contextmanager
def served(body, folder):
    with closing(Twin(body, load_world("ideal"), seed=0)) as twin:
        device = make_device(Rig(twin), fast=True)
        with serve_in_background(device, folder / "link") as port:
            yield device, port


@pytest.mark.usefixtures("formula_start")
def test_a_bridge_holds_ankles_at_their_calibrated_zero(ankled, out, tmp_path, monkeypatch):
    body = ankled("mg90s")
    assert [joint.wiring.channel for joint in body.held] == [12, 13, 14, 15]
    assert set(body.held_names) < set(body.uncalibrated)
    with served(body, tmp_path) as (device, port):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n60\n-20\n\n"))
        find_driver(body).calibrate(LineGuide(RobotFile(out)), port, body.held_names[:1])
        body = load_body(out)
        assert body.held_names[0] not in body.uncalibrated
        with closing(open_robot(body, port)) as robot:
            robot.stand(body.stand_rad)
            pulses_us = [device.pulses_us()[channel] for channel in range(12, 16)]
            assert pulses_us == pytest.approx([1540, 1500, 1500, 1500], abs=3)
            robot.lie_down()
            assert not device.pulses_us()
    cycle = Cycle(np.tile(body.stand_rad, (8, 1)), 1.0)
    text = header.export(body, cycle, tmp_path / "g.h").files[tmp_path / "g.h"]
    assert "GAIT_JOINTS 16" in text
    assert "1540.0f, 0.0f, 12 }" in text
    assert text.count(", 0, 0, 0, 0 },") == 8


@pytest.mark.parametrize("servo", ["sts3215", "xl430"])
@pytest.mark.usefixtures("formula_start")
def test_a_bus_finds_an_ankle_and_eases_it_to_zero(servo, ankled, out, tmp_path):
    body = ankled(servo)
    with served(body, tmp_path) as (device, port):
        poses = iter([2300, 2600, 2700])

        class Hands(LineGuide):
            def wait(self, _instruction):
                device.held_steps[14] = next(poses)
                device.tick()

        find_driver(body).calibrate(Hands(RobotFile(out)), port, body.held_names[:1])
        body = load_body(out)
        assert [joint.wiring.channel for joint in body.held] == [14, 13, 15, 16]
        steps, tick = [], device.tick
        device.tick = lambda: (steps.append(device.held_steps[14]), tick())[1]
        with closing(open_robot(body, port)) as robot:
            robot.stand(body.stand_rad)
            assert (steps[0], steps[-1]) == (2700, 2300)
            assert np.abs(np.diff(steps)).max() < 30  # 2.3 rad/s
            assert robot.read().joints_rad.shape == (12,)
        assert not any(each[each.family.torque] for each in device.servos)


def test_a_joints_own_servo_is_saved_on_a_robot_with_held_joints(ankled, out):
    name, file = ankled("mg90s").joint_names[1], RobotFile(out)
    file.set_joint(name, servo={"model": "mg996r"})
    file.set_servo(name, speed_rad_s=4.5)
    assert [servo.speed_rad_s == 4.5 for servo in load_body(out).servos[:3]] == [False, True, False]
