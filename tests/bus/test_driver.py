"""What is particular to bus servos. tests/contract holds what every driver must do."""

import errno
import itertools
import termios
from contextlib import closing

import numpy as np
import pytest
import serial

from robotrl.errors import NeedsHands, RobotError
from robotrl.hal.bus import dynamixel, feetech
from robotrl.hal.bus.codec import Instruction
from robotrl.hal.drivers import open_robot
from robotrl.hal.guard import Guard
from tests.bus.bench import holds, pose_by_hand, walk

only_dynamixel = pytest.mark.parametrize("driver", ["dynamixel"])
only_feetech = pytest.mark.parametrize("driver", ["feetech"])
STEP_RAD = 2 * np.pi / 4096


def first_driven(adapter):
    return next(pose for pose in adapter.rig.history if not np.isnan(pose).all())


def test_telemetry_is_what_the_servos_measure(guard, adapter):
    adapter.servo(5).temperature_c = 41.2
    standing = guard.stand(guard.body.stand_rad)
    assert standing.joints_rad == pytest.approx(adapter.rig.twin.angles_rad, abs=STEP_RAD)
    assert standing.battery_v == pytest.approx(adapter.rig.twin.battery_v(), abs=0.06)
    assert (standing.temperature_c, standing.link_loss) == (41, 0)
    assert standing.roll_rad is None and not guard.robot.senses_tilt


def test_no_setting_of_a_servo_is_written(guard, adapter):
    walk(guard)
    codes = {packet.code for packet in adapter.packets}
    assert codes == {Instruction.READ, Instruction.SYNC_READ, Instruction.SYNC_WRITE}
    addresses = {p.data[0] for p in adapter.packets if p.code == Instruction.SYNC_WRITE}
    assert min(addresses) == adapter.family.torque.address  # the first volatile register


def test_torque_comes_on_where_the_legs_lie_even_if_a_goal_is_lost(guard, adapter):
    lying = guard.body.rest_rad + 0.15
    pose_by_hand(adapter.chain, lying)
    goals, encode = itertools.count(), adapter.to_servos
    adapter.to_servos = lambda packet: (
        b""
        if adapter.writes_to(packet, adapter.family.goal) and not next(goals)
        else encode(packet)
    )
    guard.stand(guard.body.stand_rad)
    assert first_driven(adapter) == pytest.approx(lying, abs=0.01)


def test_a_speed_limit_left_by_another_program_does_not_slow_the_gait(guard, adapter, driver):
    limit = feetech.SPEED_LIMIT if driver == "feetech" else dynamixel.PROFILE_VELOCITY
    adapter.servo(3)[limit] = 1
    guard.stand(guard.body.stand_rad)
    assert holds(adapter, guard.body.stand_rad)


@only_feetech
@pytest.mark.parametrize("lock", [1, 0], ids=["as it wakes", "left unlocked"])
def test_the_factory_cap_on_acceleration_is_lifted_until_power_off(guard, adapter, lock):
    for servo in adapter.chain.servos:
        servo[feetech.LOCK] = lock
    commanded = [report.commanded_rad for report in walk(guard)][10:30]
    played = np.array([pose for pose in adapter.rig.history if not np.isnan(pose).any()])
    assert max(np.abs(played - pose).max(axis=1).min() for pose in commanded) < STEP_RAD
    adapter.servo(1).reboot()
    assert adapter.servo(1)[feetech.ACCELERATION_MULTIPLIER] == 1


@only_feetech
def test_a_servo_that_keeps_its_cap_is_refused_with_the_remedy(guard, adapter):
    write = adapter.servo(4)._write
    adapter.servo(4)._write = lambda address, data: address != 86 and write(address, data)
    with pytest.raises(RobotError, match=r"ID 4 kept 1 at address 86.* Set it to 0 with Feetech"):
        walk(guard)
    assert adapter.driven() == []


@only_feetech
def test_the_voltage_flag_of_a_charged_battery_stops_nothing(guard, adapter):
    assert adapter.servo(1).execute(Instruction.PING, b"").status == 1
    standing = guard.stand(guard.body.stand_rad)
    assert standing.battery_v > 8.1
    assert holds(adapter, guard.body.stand_rad)


@only_feetech
@pytest.mark.parametrize(
    ("volts", "unload_on"),
    [(12.0, 0x2C), (3.5, 0x2C), (8.4, 0x2D)],
    ids=["a 12 V supply", "a collapsed supply", "set to let go"],
)
def test_any_other_voltage_flag_is_a_fault(guard, adapter, volts, unload_on):
    servo = adapter.servo(2)
    servo[feetech.UNLOAD_ON], sense = unload_on, servo.sense
    servo.sense = lambda *sensed: sense(*sensed[:-1], volts)
    with pytest.raises(NeedsHands, match=r"ID 2 .* supply voltage outside its limits"):
        guard.stand(guard.body.stand_rad)
    assert np.isnan(adapter.rig.history).all()


@only_feetech
def test_twelve_volt_servos_stand_on_three_cells(serve, body):
    battery = body.battery.model_copy(update={"full_v": 12.6, "low_v": 10.2})
    body = body.model_copy(update={"battery": battery})
    with closing(Guard(open_robot(body, serve(body).port), body)) as guard:
        assert guard.stand(body.stand_rad).battery_v > 12


@only_dynamixel
def test_an_xm335_is_driven(adapter, body):
    adapter.servo(9)[adapter.family.model] = 1710
    with closing(Guard(open_robot(body, adapter.port), body)) as guard:
        guard.stand(body.stand_rad)
        assert holds(adapter, body.stand_rad)


@only_feetech
def test_a_served_twin_opens_where_a_pty_takes_only_the_usual_rates(adapter, body, monkeypatch):
    def refuse(port, baud):
        raise OSError(errno.ENOTTY, "Inappropriate ioctl for device")

    # As pyserial finds macOS.
    monkeypatch.delattr(termios, "B1000000", raising=False)
    monkeypatch.setattr(serial.Serial, "BAUDRATE_CONSTANTS", {})
    monkeypatch.setattr(serial.Serial, "_set_special_baudrate", refuse)
    with closing(open_robot(body, adapter.port)) as robot:
        assert robot.read().joints_rad == pytest.approx(body.rest_rad, abs=STEP_RAD)


@only_dynamixel
def test_whole_turns_counted_while_limp_are_not_unwound(guard, adapter):
    adapter.servo(2)._shift_steps = -4096
    assert guard.robot.read().joints_rad == pytest.approx(guard.body.rest_rad, abs=STEP_RAD)
    guard.stand(guard.body.stand_rad)
    assert first_driven(adapter) == pytest.approx(guard.body.rest_rad, abs=0.01)


@only_feetech
def test_a_servo_that_would_unwind_a_counted_turn_is_not_powered(guard, adapter):
    servo = adapter.servo(2)
    servo._report_position = lambda: None
    servo[servo.family.position] += 4096
    with pytest.raises(NeedsHands, match=r"ID 2 \(left_front_shoulder\) has counted a whole turn"):
        guard.stand(guard.body.stand_rad)
    assert np.isnan(adapter.rig.history).all()


def test_a_joint_far_outside_its_limits_is_not_powered(guard, adapter):
    pose_by_hand(adapter.chain, guard.body.rest_rad + np.radians([70] + 11 * [0]))
    with pytest.raises(NeedsHands, match="left_front_hip reads 70 deg"):
        guard.stand(guard.body.stand_rad)
    assert np.isnan(adapter.rig.history).all()


def test_an_echo_is_never_taken_for_a_reply(adapter, body):
    adapter.chain.echoes = True
    with closing(Guard(open_robot(body, adapter.port), body)) as guard:
        assert guard.robot.read().joints_rad == pytest.approx(body.rest_rad, abs=STEP_RAD)
        assert walk(guard)[-1].telemetry.link_loss == 0
    assert adapter.rig.went_limp_from_rest()
