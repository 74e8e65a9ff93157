"""Over a real serial port, in real time."""

import subprocess
import sys
import time

import pytest

from robotrl.hal.drivers import find_driver
from robotrl.twin.serve import serve_in_background
from tests.petoi.wire import BIBOARD

HOST = """
import sys, time
from robotrl.body.description import load_body
from robotrl.gait.family import GaitFamily
from robotrl.hal.drivers import open_robot
from robotrl.hal.robot import Stage, Walk

family = GaitFamily(load_body("bittle"))
cycle = family.cycle(family.start | {"period_s": 0.5})
robot = open_robot(family.body, sys.argv[1])
robot.stand(cycle.centre_rad)
for progress in robot.walk(Walk(cycle, 3, skill=sys.argv[2] or None)):
    if progress.stage is Stage.STEADY:
        print(robot.simulated, flush=True)
        time.sleep(60)
"""


@pytest.mark.parametrize("skill", ["", "trF"])
def test_a_walk_ends_after_the_host_is_killed(make_wire, tmp_path, skill):
    wire = make_wire(BIBOARD)
    with serve_in_background(wire.device, tmp_path / "bittle") as port:
        command = [sys.executable, "-c", HOST, port, skill]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as host:
            try:
                assert host.stdout.readline() == "True\n"
            finally:
                host.kill()
        deadline_s = time.monotonic() + 60
        # The rig reports a walk only once the robot has walked and then kept still.
        while not wire.reports:
            assert time.monotonic() < deadline_s, "it walked on"
            time.sleep(0.05)
    assert 0.03 < wire.reports[0].distance_m < 1


def test_doctor_names_the_board_and_moves_nothing(wire, tmp_path):
    with serve_in_background(wire.device, tmp_path / "bittle") as port:
        findings = {f.topic: f for f in find_driver(wire.body).examine(wire.body, port)}
    assert wire.firmware.board.name in findings["handshake"].detail
    assert "0 deg from level" in findings["tilt sensor"].detail
    assert not any(finding.remedy for finding in findings.values())
    assert wire.limp
    assert not wire.reports


def test_doctor_reports_a_flat_battery(wire, tmp_path):
    wire.firmware.battery_v = 6.0
    with serve_in_background(wire.device, tmp_path / "bittle") as port:
        findings = list(find_driver(wire.body).examine(wire.body, port))
    assert [finding.topic for finding in findings if finding.remedy] == ["battery"]
