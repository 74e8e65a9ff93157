"""A bus that is set up wrongly: `doctor` names each problem, and connecting is refused."""

import os
from contextlib import closing

import numpy as np
import pytest
import serial

from robotrl.body.servo import Servo
from robotrl.errors import LinkLost, RobotError
from robotrl.hal.bus import dynamixel, feetech
from robotrl.hal.bus.codec import Instruction
from robotrl.hal.bus.family import Fault
from robotrl.hal.drivers import find_driver, open_robot
from tests.bus.bench import rewired


def examine(body, adapter):
    findings = list(find_driver(body).examine(body, adapter.port))
    assert {packet.code for packet in adapter.packets} <= {Instruction.READ, Instruction.SYNC_READ}
    return findings


def problems(findings):
    return {finding.topic: finding.detail for finding in findings if finding.remedy}


def refusal(body, adapter):
    with pytest.raises(RobotError) as error:
        open_robot(body, adapter.port)
    assert np.isnan(adapter.rig.history).all()
    return str(error.value)


def renumber(adapter, old, new):
    servo = adapter.servo(old)
    servo[servo.id_register] = new


def test_a_sound_bus_has_no_problems_and_an_echo_is_mentioned(body, adapter):
    adapter.chain.echoes = True
    findings = examine(rewired(body, every={"calibrated": True}), adapter)
    assert problems(findings) == {}
    assert any("echoes" in finding.detail for finding in findings)


@pytest.mark.parametrize("driver", ["dynamixel"])  # whose sync read stops at a missing servo
def test_a_missing_servo_is_named_and_found_at_its_other_id(body, adapter, impatient):
    renumber(adapter, 5, 50)
    findings = examine(body, adapter)
    assert problems(findings) == {"IDs": "no answer from ID 5 (right_front_shoulder)"}
    assert "ID 50, not in the robot file" in [finding.detail for finding in findings]


def test_an_echo_does_not_stand_in_for_a_missing_servo(body, adapter, impatient):
    adapter.chain.echoes = True
    renumber(adapter, 5, 50)
    assert "no answer from ID 5 (right_front_shoulder)." in refusal(body, adapter)


def test_two_servos_with_one_id_are_told_from_a_missing_one(body, adapter, impatient):
    renumber(adapter, 6, 2)
    message = refusal(body, adapter)
    assert "the answers from ID 2 are garbled" in message
    assert "no answer from ID 6 (right_front_knee)." in message


@pytest.mark.parametrize("driver", ["feetech"])
def test_servos_fresh_from_the_box_are_recognised(body, adapter, impatient):
    for servo_id in range(2, 13):
        renumber(adapter, servo_id, 1)
    assert "they all leave the factory as ID 1" in refusal(body, adapter)


@pytest.mark.parametrize("driver", ["dynamixel"])
def test_servos_at_another_baud_rate_are_found(body, adapter, impatient):
    adapter.baud = 115_200
    adapter.port = os.path.realpath(adapter.port)  # as a real adapter, which has a baud rate
    assert "answers at 1000000 baud, but 12 did at 115200" in refusal(body, adapter)


@pytest.mark.parametrize("driver", ["feetech"])
def test_a_bus_with_no_power_says_so(body, adapter, impatient):
    adapter.to_servos = lambda packet: b""
    assert "Switch the servo power on" in refusal(body, adapter)


def test_a_baud_rate_too_slow_for_fifty_poses_a_second_is_refused(body, adapter):
    message = refusal(body.model_copy(update={"baud": 115_200}), adapter)
    assert "at 115200 baud" in message and "baud rate to 1000000" in message


@pytest.mark.parametrize("driver", ["feetech"])
def test_a_latency_timer_is_noticed(body, adapter):
    adapter.latency_s = 0.016
    (trip,) = (finding for finding in examine(body, adapter) if finding.topic == "round trip")
    assert "latency timer" in f"{trip.detail} {trip.remedy}"


@pytest.mark.parametrize("driver", ["dynamixel"])
def test_answers_too_late_to_be_waited_for_are_not_taken_for_silence(body, adapter):
    adapter.latency_s = 0.604
    (problem,) = (finding for finding in examine(body, adapter) if finding.remedy)
    assert problem.topic == "round trip" and "without a hub" in problem.remedy


def test_servos_left_driven_are_a_problem_until_a_run_relaxes_them(body, adapter):
    abandoned = open_robot(body, adapter.port)
    abandoned.stand(body.stand_rad)
    abandoned._bus.close()  # all that happens when its process is killed
    adapter.packets.clear()
    assert set(problems(examine(body, adapter))) == {"torque"}
    open_robot(body, adapter.port).close()
    assert problems(find_driver(body).examine(body, adapter.port)) == {}


@pytest.mark.parametrize("driver", ["feetech"])
def test_mixed_firmware_is_named_and_suspected_when_answers_are_lost(body, adapter, impatient):
    for servo in adapter.chain.servos:
        servo.memory[:2] = [3, 9 if servo.servo_id == 7 else 10]
    (problem,) = (finding for finding in examine(body, adapter) if finding.remedy)
    assert "3.9 on ID 7 (right_back_hip)" in problem.detail and "3.10 on IDs 1, 2" in problem.detail
    with closing(open_robot(body, adapter.port)) as robot:
        adapter.servo(7).answers = lambda code: False
        with pytest.raises(LinkLost, match=r"ID 7 stopped answering.* firmware"):
            robot.wait(1)


@pytest.mark.parametrize("driver", ["feetech"])
def test_an_ftdi_adapter_is_asked_for_low_latency(body, adapter, monkeypatch):
    asked = []
    monkeypatch.setattr(serial.Serial, "set_low_latency_mode", lambda _, on: asked.append(on))
    open_robot(body, adapter.port).close()
    assert asked == [True]


@pytest.mark.parametrize("driver", ["feetech"])  # whose manual says that only some have it
def test_servos_without_sync_read_are_told_from_a_bad_cable(body, adapter, impatient):
    encode = adapter.to_servos
    adapter.to_servos = lambda p: b"" if p.code == Instruction.SYNC_READ else encode(p)
    assert "not a sync read" in problems(examine(body, adapter))["link"]


def test_every_problem_is_listed_at_once(body, adapter, driver):
    adapter.servo(1)[(feetech if driver == "feetech" else dynamixel).MODE] = 1
    adapter.servo(2)[adapter.family.max_position] = 2200
    adapter.servo(3).temperature_c = 58
    adapter.servo(4).trip(Fault.OVERLOAD)
    wrong = rewired(body, every={"calibrated": True}).model_copy(
        update={
            "servo": Servo.model_validate("mg90s"),
            "battery": body.battery.model_copy(update={"low_v": 10.2, "full_v": 12.6}),
        }
    )
    found = problems(examine(wrong, adapter))
    assert set(found) == {"settings", "travel", "temperature", "alarm", "models", "battery"}
    assert "is 1 on ID 1 (left_front_hip)" in found["settings"]
    message = refusal(body, adapter)
    assert found["settings"] in message and found["travel"] in message


def test_a_servo_with_other_registers_is_never_written_to(body, adapter):
    adapter.servo(9)[adapter.family.model] = 350
    assert "ID 9 (right_back_knee) is model 350" in refusal(body, adapter)
    assert {packet.code for packet in adapter.packets} == {Instruction.READ}


@pytest.mark.parametrize("driver", ["dynamixel"])
def test_a_homing_offset_that_puts_the_seam_inside_a_joint_is_refused(body, adapter):
    adapter.servo(2)[dynamixel.HOMING_OFFSET] = -1000
    far = rewired(body, left_front_shoulder={"zero_steps": 2000})
    assert "the servo goes only from 0 to 3095" in refusal(far, adapter)
