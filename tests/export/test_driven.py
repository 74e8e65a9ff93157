"""A gait set's sketch, compiled for an Uno, driving the twin from simavr."""

from contextlib import closing

import numpy as np
import pytest

from robotrl.body.description import load_body
from robotrl.gait.family import GaitFamily
from robotrl.gait.rough_set import rough_set
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.export.board import Untethered, exported
from tests.export.robots import calibrate, robot_file
from tests.firmware.emulator import RAM_BYTES
from tests.firmware.esp32 import ON_A_PCA9685, build_for_esp32
from tests.firmware.toolchain import NANO_FLASH_BYTES, build_sketch
from tests.support import BRISK


def with_extras(content, joints):
    """An IMU on edge, and a servo that only holds."""
    calibrate(content, joints)
    wiring = {"channel": 5, "zero_us": 1400, "calibrated": True}
    content["held"] = [{"name": "tail", "wiring": wiring}]
    content["imu_mounting"] = {"forward": "-z", "up": "+y"}
    content["esp32"] = ON_A_PCA9685.plain()  # of which an Uno takes no notice


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    return robot_file(tmp_path_factory.mktemp("robot") / "robot.yaml", with_extras)


@pytest.fixture(scope="module")
def source(robot):
    family = GaitFamily(load_body(robot))
    gait_set = rough_set(family, family.start | BRISK, turns=(0.25, 0.5, 1.0))
    return exported(robot.parent, gait_set, robot)


@pytest.fixture(scope="module")
def built(source):
    return build_sketch(source)


@pytest.fixture
def uno(request, robot, source, built):
    """Or an ESP32 in its place."""
    on_esp32 = getattr(request, "param", "uno") == "esp32"
    elf = build_for_esp32(source, ON_A_PCA9685, core=2) if on_esp32 else built.elf
    with closing(Twin(load_body(robot), load_world("lab"), 0)) as twin:
        yield Untethered(elf, twin)


def test_it_fits_a_nano_and_drives_a_square_that_closes(built, uno):
    assert not built.warnings and built.flash_bytes <= NANO_FLASH_BYTES
    sides_m, gap_m = uno.drive_square(160, 45, side_m=0.5)
    assert sides_m == pytest.approx([0.5] * 4, rel=0.25)
    assert gap_m < 0.125
    assert uno.emulator.untouched_ram_bytes() >= RAM_BYTES / 6


@pytest.mark.parametrize("uno", ["uno", "esp32"], indirect=True)
def test_its_own_sensors_refuse_a_low_battery_and_notice_a_fall(uno):
    board = uno.emulator

    def hear(line, seconds):
        board.send(line)
        return board.run(seconds)

    board.set_battery(6.0)
    assert b"battery:" in hear(b"u\n", 0.5) and not board.pulses_us()
    board.set_battery(8.0)
    assert b"moving:" in hear(b"s\nu\n", 0.5) and len(board.pulses_us()) == 13
    assert board.pulses_us()[5] == pytest.approx(1400, abs=2.5)
    uno.imu.gyro_rad_s = np.array([0, 0, 3.0])  # a roll, for this mounting
    assert b"fallen:" in hear(b"", 0.3) and not board.pulses_us()
    assert hear(b"x\n?\n", 0.1).split(b":")[0] == b"fallen"
