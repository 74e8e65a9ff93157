"""What only the real firmware has: a size, I2C parts, pins and a watchdog."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from robotrl.hal.bridge.protocol import Feature, Kind, Result, State, pack_arm
from robotrl.hal.streaming import TICK_S
from robotrl.twin.devices.bridge_ina import ADDRESS, Ina226
from tests.bridge.golden import GOLDEN
from tests.bridge.talker import LIMITS, Talker
from tests.firmware.device import IMU_ADDRESS
from tests.firmware.emulator import RAM_BYTES, Emulator
from tests.firmware.esp32 import build_esp32_bridge
from tests.firmware.parts import Mpu6050
from tests.firmware.toolchain import NANO_FLASH_BYTES, build_bridge


@pytest.fixture(params=[None, 2, 3], ids=["uno", "esp32-core-2", "esp32-core-3"])
def uno(request):
    """Or an ESP32 in its place."""
    core = request.param
    return Emulator(build_esp32_bridge(core=core) if core else build_bridge().elf)


def boot(uno):
    uno.run(0.05)
    return Talker(lambda data: uno.send(data) or b"", lambda: uno.run(TICK_S))


def fit_imu(uno):
    imu = uno.i2c[IMU_ADDRESS] = Mpu6050()
    return imu


@pytest.mark.parametrize("board", ["uno", "nano:cpu=atmega328", "mega:cpu=atmega2560"])
def test_it_builds_without_warnings(board):
    build = build_bridge(f"arduino:avr:{board}")
    assert build.warnings == []
    assert build.flash_bytes < NANO_FLASH_BYTES


def test_with_every_part_and_32_servos_it_keeps_up_and_has_a_quarter_of_its_ram_spare():
    uno = Emulator(build_bridge().elf, chips=2)
    fit_imu(uno)
    uno.i2c[ADDRESS] = Ina226(0.002)
    uno.set_battery(7.4)
    uno.fit_sonar(lambda: 1.0)
    host = boot(uno)
    host.arm(*range(32))
    for tick in range(25):
        pulses_us = [1400 + 3 * channel + 8 * tick for channel in range(32)]
        assert host.pose(*pulses_us)[:3] == (Result.DONE, State.ARMED, 0x1F)
    assert host.ask().power.age_ms < 40
    assert list(uno.pulses_us().values()) == approx(pulses_us, abs=2.5)
    assert [chip.period_us for chip in uno.chips] == approx([20_000] * 2, rel=0.001)
    assert uno.untouched_ram_bytes() >= RAM_BYTES / 4


def test_a_bare_board_answers_the_golden_hello_with_the_golden_info():
    uno = Emulator(build_bridge().elf)
    boot(uno)
    uno.send(GOLDEN["HELLO"])
    assert uno.run(TICK_S) == GOLDEN["INFO"]


def test_a_missing_pca9685_is_reported_and_found_once_plugged_in(uno):
    chip = uno.i2c.pop(0x40)
    host = boot(uno)
    assert not host.hello().channels
    host.ask(Kind.LIMITS, LIMITS.pack(0))
    assert host.ask(Kind.ARM, pack_arm([0])).result == Result.NO_OUTPUT
    uno.i2c[0x40] = chip
    host.arm(0)
    assert list(uno.pulses_us()) == [0]


@pytest.mark.parametrize("clocks_held", [0, 8], ids=["idle bus", "in mid-transfer"])
def test_a_reset_clears_the_pca9685(uno, clocks_held):
    boot(uno).arm(0)
    uno.reset()
    uno.jam_i2c(clocks_held)
    assert uno.chips[0].pulses_us() and not uno.pulses_us()
    uno.run(uno.reboot_s + TICK_S)
    assert not uno.chips[0].pulses_us()


@pytest.mark.parametrize("output_enable_wired", [True, False])
def test_a_hang_ends_limp_within_250_ms(uno, output_enable_wired):
    uno.output_enable_wired = output_enable_wired
    host = boot(uno)
    host.arm(0)
    uno.hang()
    uno.run(0.06)
    assert uno.pulses_us()
    uno.run(0.19)
    assert not (output_enable_wired and uno.pulses_us())
    uno.run(uno.reboot_s)  # without that wire, only the new boot can stop the PCA9685
    assert not uno.pulses_us()
    assert host.ask().state == State.FRESH


FAULTS = {
    "unplugged": lambda uno: uno.i2c.pop(0x40),
    "brown-out": lambda uno: uno.chips[0].power_cycle(),
    "jammed bus": lambda uno: uno.jam_i2c(),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_losing_a_pca9685_cuts_the_pulses_and_the_board_goes_on_answering(uno, fault):
    fit_imu(uno)
    host = boot(uno)
    host.arm(0)
    FAULTS[fault](uno)
    assert host.poll_for(0.2)[-1].state == State.FAULT
    assert not uno.pulses_us()
    assert host.ask(Kind.ARM, pack_arm([0])).result == Result.WRONG_STATE

    uno.i2c[0x40] = uno.chips[0]
    uno.jam_i2c(0)
    host.arm(3)
    assert uno.pulses_us() == {3: approx(1500, abs=2.5)}


def test_the_imu_follows_a_tumble_despite_its_bias(uno):
    imu = fit_imu(uno)
    host = boot(uno)
    host.hello()
    host.poll_for(0.3)
    host.arm(0)
    zero_cdeg = host.ask().heading_cdeg
    goal = Rotation.from_euler("xyz", [40, -20, 100], degrees=True).as_rotvec()
    imu.gyro_rad_s = goal / 1.0
    for tick in range(50):
        imu.accel_g = Rotation.from_rotvec(goal * (tick + 0.5) / 50).inv().apply([0, 0, 1])
        status = host.ask()
    assert status.yaw_rate_ddeg_s > 500
    imu.gyro_rad_s = np.zeros(3)
    status = host.poll_for(0.1)[-1]
    angles_cdeg = (status.roll_cdeg, status.pitch_cdeg, status.heading_cdeg - zero_cdeg)
    assert angles_cdeg == approx((4000, -2000, 10_000), abs=200)


def test_an_imu_that_loses_power_is_reported_gone_not_level(uno):
    imu = fit_imu(uno)
    host = boot(uno)
    assert host.hello().has_imu
    imu.power_cycle()
    assert not host.poll_for(0.2)[-1].features & Feature.IMU
    assert host.hello().has_imu


@pytest.mark.parametrize("identity", [0x68, 0x70, 0x71, 0x72, 0x73, 0x98])
def test_every_chip_that_is_sold_as_an_mpu_6050_senses_a_tilt(uno, identity):
    imu = uno.i2c[IMU_ADDRESS] = Mpu6050(identity)
    imu.accel_g = np.array([0, 0.5, 0.75**0.5])
    host = boot(uno)
    info = host.hello()
    assert (info.has_imu, info.imu_identity) == (True, identity)
    assert host.poll_for(0.3)[-1].roll_cdeg == approx(3000, abs=50)


@pytest.mark.parametrize("identity", [0x00, 0x20, 0x47, 0xFF])
def test_another_chip_is_named_and_left_alone_and_the_imu_may_move_aside(uno, identity):
    other = uno.i2c[IMU_ADDRESS] = Mpu6050(identity)
    host = boot(uno)
    info = host.hello()
    others = Feature.FIRST_CHIP | (Feature.BATTERY if uno.is_esp32 else 0)  # which has a pin
    assert (info.features, info.imu_identity) == (others | Feature.UNKNOWN_IMU, identity)
    uno.i2c[IMU_ADDRESS + 1] = Mpu6050()
    host.hello()
    assert host.poll_for(0.2)[-1].features == others | Feature.IMU
    untouched = Mpu6050(identity)
    other.write(b"\0")
    assert other.read() == untouched.read()


@pytest.mark.parametrize("volts", [0.0, 4.8, 12.6])
def test_the_battery_is_read_even_when_switched_off(uno, volts):
    uno.set_battery(volts)
    host = boot(uno)
    assert host.hello().has_battery
    least_v = 0.71 if uno.is_esp32 else 0  # that its converter reads
    assert host.ask().battery_mv == approx(1000 * max(volts, least_v), abs=30)


@pytest.mark.parametrize(("range_m", "range_mm"), [(0.03, 30), (3.9, 3900), (math.nan, 0)])
def test_echoes_are_timed_without_holding_up_answers(uno, range_m, range_mm):
    uno.fit_sonar(lambda: range_m)
    host = boot(uno)
    host.hello()
    status = host.poll_for(0.2)[-1]
    assert status.pings >= 2
    assert status.range_mm == approx(range_mm, abs=3)
