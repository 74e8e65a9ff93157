"""What only an ESP32 has: pins from the robot file, servos on them, and a slow, talkative boot."""

from contextlib import closing

import numpy as np
import pytest
from pytest import approx

from robotrl.body.description import load_body
from robotrl.driving.export.command import export
from robotrl.errors import InputError
from robotrl.hal.bridge.doctor import examine
from robotrl.hal.bridge.driver import BridgeRobot, wiring_problem
from robotrl.hal.bridge.protocol import Feature, Kind, Result, State, pack_arm
from robotrl.hal.streaming import TICK_S
from robotrl.setup.firmware import write_bridge
from robotrl.twin.rig import Rig
from robotrl.twin.serve import serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.bridge.talker import LIMITS
from tests.export.robots import robot_file
from tests.firmware.device import FirmwareDevice
from tests.firmware.emulator import Emulator
from tests.firmware.esp32 import (
    BARE_S2,
    BOOT_S,
    ON_A_PCA9685,
    ON_PINS,
    build_esp32_bridge,
    build_for_esp32,
)
from tests.firmware.test_firmware import boot
from tests.firmware.toolchain import BuildError


def robot_with(tmp_path, esp32, **keys):
    return robot_file(tmp_path / "robot.yaml", lambda content, _: content.update(keys, esp32=esp32))


@pytest.fixture(params=[(ON_PINS, 3), (BARE_S2, 2)], ids=["esp32-core-3", "s2-core-2"])
def on_pins(request):
    wired, core = request.param
    return Emulator(build_esp32_bridge(wired, core), chips=0), len(wired.servo_pins)


def test_each_servo_pin_is_a_channel_and_all_can_move_without_holding_up_answers(on_pins):
    board, count = on_pins
    host = boot(board)
    assert host.hello().channels == set(range(count))
    host.ask(Kind.LIMITS, LIMITS.pack(count))
    assert host.ask(Kind.ARM, pack_arm([count])).result == Result.NO_OUTPUT
    host.arm(*range(count))
    for tick in range(20):
        pulses_us = [1400 + 20 * channel + 8 * tick for channel in range(count)]
        board.send(host.frame(Kind.POLL))
        assert board.run(0.007), "a write to a pin held up the loop"
        assert host.pose(*pulses_us)[:2] == (Result.DONE, State.ARMED)
    host.poll_for(TICK_S)
    assert list(board.pulses_us().values()) == approx(pulses_us, abs=3.5)


def test_a_hang_stops_the_pulses_on_its_pins_and_the_restart_does_not_bring_them_back(on_pins):
    board, _ = on_pins
    host = boot(board)
    host.arm(0, 1)
    board.hang()
    board.run(0.125)
    for _ in range(round(BOOT_S / 0.005) + 10):
        assert not board.pulses_us()
        board.run(0.005)
    assert host.ask().state == State.FRESH


def test_sensors_that_have_no_pin_are_absent():
    board = Emulator(build_esp32_bridge(BARE_S2, 2), chips=0)
    assert boot(board).hello().features == Feature.FIRST_CHIP


@pytest.mark.parametrize("core", [2, 3])
def test_it_never_enables_the_outputs_while_it_boots_and_says_nothing_unasked(core):
    board = Emulator(build_esp32_bridge(core=core))
    assert board.run(0.1) == b""
    assert not board.ever_enabled_outputs()
    boot(board).arm(0)
    assert board.ever_enabled_outputs()


@pytest.mark.parametrize(("core", "state"), [(2, State.FRESH), (3, State.FAULT)])
def test_a_bus_that_jams_in_mid_transfer_ends_limp_and_the_board_answers_again(core, state):
    board = Emulator(build_esp32_bridge(core=core))
    host = boot(board)
    host.arm(0)
    board.chips[0].write = lambda _: board.jam_i2c()
    board.run(0.2)
    assert not board.pulses_us()
    board.run(BOOT_S)
    assert host.ask().state == state
    assert not host.hello().channels


class ResetByOpening(FirmwareDevice):
    """Boots as the host's first bytes come, and passes on all that the chip says."""

    said = None

    def receive(self, data):
        if self.said is None:
            self.emulator.reset()
            self.said = self.emulator.run(BOOT_S + TICK_S)
            return self.said
        return super().receive(data)


def test_the_host_greets_it_through_its_boot_messages_and_examines_and_stands_it(tmp_path):
    body = load_body(robot_with(tmp_path, ON_PINS.plain()))
    with closing(Twin(body, load_world("ideal"), seed=0)) as twin:
        device = ResetByOpening(Rig(twin), lock_step=True, elf=build_esp32_bridge(ON_PINS, 3))
        with serve_in_background(device, tmp_path / "link") as port:
            findings = {finding.topic: finding for finding in examine(body, port)}
            with closing(BridgeRobot(body, port)) as robot:
                robot.stand(body.stand_rad)
                assert device.rig.targets_rad == approx(body.stand_rad, abs=np.radians(0.5))
    assert b"POWERON_RESET" in device.said
    assert findings["joints"].detail == "12 on 12 channels"
    del findings["round trip"]  # which depends on this computer's load
    assert not any(finding.remedy for finding in findings.values())


def test_firmware_that_was_written_for_other_wiring_is_noticed(tmp_path):
    wirings = (ON_A_PCA9685, ON_PINS)
    bodies = [load_body(robot_with(tmp_path, wired.plain())) for wired in wirings]
    infos = [boot(Emulator(build_esp32_bridge(wired, 3))).hello() for wired in wirings]
    assert list(map(wiring_problem, bodies, infos)) == [None, None]
    assert all("--robot" in each for each in map(wiring_problem, bodies, reversed(infos)))


def test_pins_for_one_chip_do_not_build_for_another(tmp_path):
    with pytest.raises(BuildError, match="These pins are for an esp32-s2"):
        build_for_esp32(write_bridge(tmp_path / "bridge", BARE_S2), ON_PINS)


def test_the_robot_files_pins_reach_the_firmware_and_the_sketch_alike(inline_cli, tmp_path):
    robot = robot_with(tmp_path, ON_PINS.plain())
    assert inline_cli("firmware", "--robot", robot.name, "--out", "bridge").returncode == 0
    export("start", "sketch", tmp_path / "trot", robot)
    bridge, sketch = ((tmp_path / each / "esp32_pins.h").read_text() for each in ("bridge", "trot"))
    assert bridge == sketch and "kSdaPin = 32;" in bridge


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"output_enable_pin": 7}, "output_enable_pin: GPIO 7 belongs to the module's flash"),
        ({"output_enable_pin": 12}, "GPIO 12 decides how the chip boots"),
        ({"trigger_pin": 13, "echo_pin": 2}, "GPIO 2 decides how the chip boots"),
        ({"button_pin": 0}, "GPIO 0 decides how the chip boots"),
        ({"sda_pin": 1}, "GPIO 1 carries the link"),
        ({"button_pin": 35}, "GPIO 35 is an input with no pull-up"),
        ({"led_pin": 24}, "GPIO 24 is not usable on an esp32. Use one of 13, 14, 15, "),
        ({"battery_pin": 21}, "GPIO 21 cannot read the battery"),
        ({"servo_pins": [13, 33]}, "GPIO 33 is named twice"),
        ({"servo_pins": [13, 14]}, "servo_pins gives channels 0 to 1, but"),
        ({"chip": "ESP32-S3"}, "GPIO 32 belongs to the module's flash"),
        ({"chip": "esp32-c3"}, "not ported to 'esp32-c3'"),
        (BARE_S2.plain() | {"servo_pins": list(range(1, 13))}, "at most 8"),
        ({"trigger_pin": None}, "Give both or neither"),
        ({"battery_pin": None}, "the battery sensor needs battery_pin"),
    ],
)
def test_unsafe_pins_are_refused(change, message, tmp_path):
    pins = change if "sda_pin" in change and "scl_pin" in change else ON_A_PCA9685.plain() | change
    with pytest.raises(InputError, match=message):
        load_body(robot_with(tmp_path, {key: pin for key, pin in pins.items() if pin is not None}))


def test_an_esp32_goes_only_with_the_bridge_firmware(tmp_path):
    with pytest.raises(InputError, match="does not go with `back_end: pca9685`"):
        load_body(robot_with(tmp_path, ON_PINS.plain(), back_end="pca9685"))
