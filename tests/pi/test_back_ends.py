"""What each back end says to its chips, and what the bridge does when they fail."""

import math
import struct

import numpy as np
import pytest
from pytest import approx

from robotrl.body.imu import up_vector
from robotrl.errors import RobotError
from robotrl.hal.bridge.protocol import Feature, Kind, Result, State, pack_pose_at
from robotrl.hal.pi.back_ends import BACK_ENDS
from robotrl.hal.pi.back_ends.mini_pupper import MiniPupper
from robotrl.hal.pi.back_ends.pca9685 import Pca9685 as Pca9685BackEnd
from robotrl.hal.pi.bridge import Bridge
from tests.bridge.talker import Talker
from tests.firmware.parts import Mpu6050, Pca9685


def talk_to(hardware):
    bridge, clock = Bridge(hardware.name, hardware.open()), [0]

    def tick():
        for _ in range(2):
            clock[0] += 10
            bridge.advance(clock[0])
        return b""

    return Talker(bridge.receive, tick)


@pytest.mark.parametrize("name", BACK_ENDS)
def test_starting_stops_the_pulses_that_another_program_left(fit, name):
    hardware = fit(name)
    other = hardware.open()
    other.write(dict.fromkeys(other.start(), round(1500 / other.count_us)))
    assert len(hardware.servos.pulses_us()) >= 12
    talk_to(hardware)
    assert hardware.servos.pulses_us() == {}


def test_a_pca9685_is_set_to_50_hz_and_a_second_one_gives_16_more_channels(fit):
    hardware = fit("pca9685")
    second = hardware.bus.parts[0x41] = Pca9685()
    host = talk_to(hardware)
    assert host.hello().channels == set(range(32))
    host.arm(17)
    assert (0x41, bytes([0x0C, 0x33, 0x01])) in hardware.bus.writes  # 307 counts
    assert second.period_us == approx(20_000, abs=20)
    assert hardware.servos.pulses_us() == {}


@pytest.mark.parametrize("address", [0x14, 0x15, 0x16])
def test_a_robot_hat_gets_sunfounders_timing_at_any_of_its_addresses(fit, address):
    hardware = fit("robot-hat")
    hardware.bus.parts[address] = hardware.bus.parts.pop(0x14)
    talk_to(hardware).arm(11)
    for order in ("42 01 5f", "46 0f ff", "2b 01 33"):
        assert (address, bytes.fromhex(order)) in hardware.bus.writes


def test_mini_pupper_gets_positions_with_512_in_the_middle_and_none_off_the_scale(fit):
    hardware = fit("mini-pupper")
    hardware.open().write({0: 750, 1: 800, 2: 200, 11: 1375})
    positions = [512, 562, 0, *[512] * 8, 1023]
    packet = struct.pack("<2B12B12H", 38, 1, 1, 1, 1, *[0] * 8, 1, *positions)
    assert hardware.servos.orders == [packet]


def test_the_pro_gets_16_bit_torques_and_a_servo_that_is_let_go_keeps_its_place(fit):
    hardware = fit("mini-pupper-pro")
    back_end = hardware.open()
    back_end.write({0: 800, 11: 700})
    back_end.write({11: 0})
    packet = struct.pack("<2B24H", 38, 1, 500, *[2] * 11, 562, *[512] * 10, 462)
    assert hardware.servos.orders[-1] == packet


@pytest.mark.parametrize("names", [("mini-pupper", "mini-pupper-pro"), ("freenove", "freenove-v1")])
@pytest.mark.parametrize("order", [1, -1])
def test_another_version_of_a_kit_is_refused_before_any_servo_is_touched(fit, names, order):
    fitted, named = names[::order]
    hardware = fit(fitted)
    hardware.name = named
    with pytest.raises(RobotError, match=f"`--back-end {fitted}`"):
        talk_to(hardware)
    if "pupper" in fitted:
        assert hardware.servos.orders == []
    else:
        assert {address for address, _ in hardware.bus.writes} == {0x48}


@pytest.mark.parametrize("name", ["freenove", "freenove-v1"])
@pytest.mark.parametrize("volts", [6.0, 8.4])
def test_each_of_freenoves_shields_reads_its_battery(fit, name, volts):
    hardware = fit(name)
    hardware.battery.battery_v = volts
    host = talk_to(hardware)
    host.hello()
    assert host.ask().battery_mv == approx(1000 * volts, abs=40)


def test_a_robot_hat_that_is_told_to_relax_is_left_holding_its_rest_pose(fit):
    hardware = fit("robot-hat")
    host = talk_to(hardware)
    host.arm(0)
    host.pose(1800)
    host.poll_for(0.1)
    assert host.ask(Kind.RELAX).state == State.SINKING
    assert host.poll_for(0.7)[-1].state == State.STOPPED
    assert hardware.servos.held_us == {0: approx(1500, abs=2.5)}


@pytest.mark.parametrize("ticks_away", [0, 1, 4])
@pytest.mark.parametrize("is_moving", [True, False])
def test_a_robot_hat_that_browns_out_is_a_fault_and_stalls_no_servo(fit, ticks_away, is_moving):
    hardware = fit("robot-hat")
    host = talk_to(hardware)
    host.arm(0, 11)
    host.pose(1800, 1800)
    host.poll_for(0 if is_moving else 0.1)
    hardware.bus.parts.pop(0x14).power_cycle()
    host.poll_for(0.02 * ticks_away)
    hardware.bus.parts[0x14] = hardware.servos
    assert host.poll_for(0.9)[-1].state == State.FAULT
    assert hardware.servos.held_us == approx({0: 1500, 11: 1500}, abs=2.5)
    host.arm(0)
    assert host.poll_for(0.2)[-1].state == State.ARMED
    assert hardware.servos.stalled == set()


@pytest.mark.parametrize("volts", [7.4, 0])
def test_a_robot_hat_that_has_not_reset_is_no_fault_whatever_its_battery(fit, volts):
    hardware = fit("robot-hat")
    hardware.battery.battery_v = volts
    host = talk_to(hardware)
    host.arm(0)
    hardware.bus.writes.clear()
    assert [host.pose(1500 + 10 * n) for n in range(20)][-1].state == State.ARMED
    has_set_timers = any(data[0] == 0x40 for _, data in hardware.bus.writes)
    assert has_set_timers == (volts == 0)  # with no answer to go by, it takes no chance


@pytest.mark.parametrize("name", BACK_ENDS)
def test_tilt_and_turning_are_sensed_in_the_robots_axes(fit, name):
    hardware = fit(name)
    to_imu = np.array([[0, 0, -1], [1, 0, 0], [0, -1, 0]])  # +y forward, -z left and -x up
    hardware.imu.accel_g = up = to_imu @ up_vector(math.radians(20), math.radians(-10))
    host = talk_to(hardware)
    host.hello()
    assert host.ask(Kind.MOUNT, struct.pack("3b", 2, -3, -1)).result == Result.DONE
    before = host.poll_for(0.4)[-1]
    host.arm(0)
    hardware.imu.gyro_rad_s = math.radians(60) * up
    host.poll_for(0.5)
    host.ask(Kind.RELAX)
    hardware.imu.gyro_rad_s = 0 * up
    assert (before.roll_cdeg, before.pitch_cdeg) == approx((2000, -1000), abs=20)
    assert host.ask().heading_cdeg - before.heading_cdeg == approx(60 * 52, abs=40)


@pytest.mark.parametrize("name", ["pca9685", "robot-hat"])
def test_a_spoilt_transfer_is_made_good(fit, name):
    hardware = fit(name)
    host = talk_to(hardware)
    host.arm(0)
    hardware.bus.spoilt = 2
    host.pose(1540)
    assert host.poll_for(0.04)[-1].state == State.ARMED
    assert hardware.servos.pulses_us() == {0: approx(1540, abs=2.5)}


@pytest.mark.parametrize("name, address", [("pca9685", 0x40), ("robot-hat", 0x14)])
def test_a_chip_that_stops_answering_is_a_fault_and_is_relaxed_when_it_is_back(fit, name, address):
    hardware = fit(name)
    host = talk_to(hardware)
    host.arm(0, 3)
    del hardware.bus.parts[address]
    host.pose(1600, 1600)
    host.ask()
    assert host.pose(1600, 1600)[:2] == (Result.WRONG_STATE, State.FAULT)
    host.keep_quiet(0.4)
    assert host.hello().channels == set()
    hardware.bus.parts[address] = hardware.servos
    host.ask()
    assert hardware.servos.pulses_us() == {}
    host.arm(0)
    assert list(hardware.servos.pulses_us()) == [0]


@pytest.mark.parametrize("mishap", ["unplugged", "reset"])
def test_when_one_pca9685_fails_the_other_relaxes(fit, mishap):
    hardware = fit("pca9685")
    second = hardware.bus.parts[0x41] = Pca9685()
    host = talk_to(hardware)
    host.arm(0, 16)
    assert second.pulses_us()
    if mishap == "reset":
        hardware.servos.power_cycle()
    else:
        del hardware.bus.parts[0x40]
    assert host.poll_for(0.06)[-1].state == State.FAULT
    assert second.pulses_us() == {}


@pytest.mark.parametrize("name", ["pca9685", "robot-hat", "mini-pupper"])
def test_an_imu_that_stops_measuring_is_reported_gone(fit, name):
    hardware = fit(name)
    host = talk_to(hardware)
    assert host.hello().has_imu
    match name:
        case "pca9685":
            hardware.imu.power_cycle()
        case "robot-hat":
            del hardware.bus.parts[0x36]
        case "mini-pupper":
            hardware.imu.frozen = True
    assert not host.poll_for(0.2)[-1].features & Feature.IMU


def test_an_unknown_chip_is_not_taken_for_an_imu(fit):
    hardware = fit("pca9685")
    hardware.bus.parts[0x68] = Mpu6050(identity=0x42)
    info = talk_to(hardware).hello()
    assert (info.has_imu, Feature.UNKNOWN_IMU in info.features) == (False, True)
    assert info.imu_identity == 0x42


def test_a_battery_that_can_no_longer_be_read_counts_as_flat(fit):
    hardware = fit("freenove")
    host = talk_to(hardware)
    host.hello()
    del hardware.bus.parts[0x48]
    statuses = host.poll_for(1.2)
    assert statuses[10].battery_mv == approx(7400, abs=20)
    assert (statuses[-1].battery_mv, bool(statuses[-1].features & Feature.BATTERY)) == (0, True)


def test_a_pose_waits_until_it_is_due_and_does_not_outlast_relaxing(fit):
    hardware = fit("pca9685")
    host = talk_to(hardware)
    host.arm(0)
    assert host.ask(Kind.POSE_AT, pack_pose_at(0, [1, 2])).result == Result.MALFORMED
    host.ask(Kind.POSE_AT, pack_pose_at(host.ask().clock_ms + 120, [65535]))
    host.poll_for(0.08)
    assert hardware.servos.pulses_us() == {0: approx(1500, abs=2.5)}
    host.poll_for(0.1)
    assert 1795 < hardware.servos.pulses_us()[0] <= 1800

    host.ask(Kind.POSE_AT, pack_pose_at(host.ask().clock_ms + 200, [1200]))
    host.ask(Kind.RELAX)
    assert host.ask(Kind.POSE_AT, pack_pose_at(0, [1200])).result == Result.WRONG_STATE
    host.arm(0)
    host.poll_for(0.2)
    assert hardware.servos.pulses_us() == {0: approx(1500, abs=2.5)}


def test_a_device_that_will_not_open_gets_a_remedy(tmp_path):
    with pytest.raises(RobotError, match=r"no such I2C bus.*raspi-config"):
        Pca9685BackEnd(str(tmp_path / "absent"))
    with pytest.raises(RobotError, match="restart esp32-proxy"):
        MiniPupper(str(tmp_path / "absent"))
    (tmp_path / "plain").touch()
    with pytest.raises(RobotError, match="does not open as an I2C bus"):
        Pca9685BackEnd(str(tmp_path / "plain"))
