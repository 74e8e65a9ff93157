"""A sensor that the robot file declares, and the robot lacks."""

from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest

from robotrl.body.description import load_body
from robotrl.errors import RobotError
from robotrl.hal.bridge.protocol import Feature
from robotrl.runs.bench import open_guard
from robotrl.runs.options import describe_bench
from robotrl.setup.doctor import check_robot
from robotrl.twin.serve import make_device, serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.bridge.bench import WatchedRig


def fitted(robot, **sensors):
    body = load_body(robot)
    return body.model_copy(update={"sensors": body.sensors.model_copy(update=sensors)})


@contextmanager
def served(body, folder):
    with closing(Twin(body, load_world("ideal"), 0)) as twin:
        device = make_device(rig := WatchedRig(twin), fast=True)
        with serve_in_background(device, folder / "link") as port:
            yield port, device
    assert np.isnan(rig.history).all()


@pytest.mark.parametrize(
    ("robot", "sensor"),
    [
        *(("quad12", sensor) for sensor in ("imu", "battery", "range", "power")),
        ("quad12-feetech", "imu"),
        ("quad12-dynamixel", "range"),
    ],
)
def test_it_is_a_problem_and_nothing_moves_until_the_file_agrees(robot, sensor, tmp_path):
    real, declared = (fitted(robot, shunt_ohm=0.01, **{sensor: has}) for has in (False, True))
    with served(real, tmp_path) as (port, _):
        remedies = [each.remedy or "" for each in check_robot(declared, port)]
        assert sum(f"`{sensor}: false`" in remedy for remedy in remedies) == 1
        with (
            pytest.raises(RobotError, match=f"`{sensor}: false`"),
            open_guard(describe_bench(declared, port=port), print),
        ):
            pass
        with open_guard(describe_bench(real, port=port), print) as (guard, _):
            assert sensor not in guard.robot.fitted_sensors()


@pytest.mark.parametrize("command", [("walk", "start"), ("drive", "start", "--script", "go.csv")])
@pytest.mark.usefixtures("formula_start")
def test_a_command_ends_before_its_first_step(command, inline_cli, tmp_path):
    (tmp_path / "go.csv").write_text("duration_s,forward_m_s,turn_deg_s\n1,0.05,0\n")
    with served(fitted("quad12", battery=False), tmp_path) as (port, _):
        done = inline_cli(*command, "--port", port, "--yes")
    assert done.returncode == 3 and "no battery sensor" in done.stderr


def test_one_that_is_gone_after_a_reconnection_is_noticed(tmp_path):
    with (
        served(load_body("quad12"), tmp_path) as (port, device),
        open_guard(describe_bench(port=port), print) as (guard, _),
    ):
        device.info = replace(device.info, features=device.info.features & ~Feature.BATTERY)
        with pytest.raises(RobotError, match="no battery sensor"):
            guard.reconnect()
