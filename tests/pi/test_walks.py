"""The twin, walked by the real driver through a network, a Pi's bridge and modelled chips."""

from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from robotrl.bench.operator import Operator
from robotrl.body.description import Sensors, load_body
from robotrl.driving.command import open_drive
from robotrl.errors import Fell, InputError, LinkLost, RobotError, VoidTrial
from robotrl.gait.gait_set import Command
from robotrl.hal.bridge.doctor import examine
from robotrl.hal.bridge.driver import BridgeRobot
from robotrl.hal.bridge.lone_servo import open_board, powered
from robotrl.hal.bridge.pulses import Pulses
from robotrl.hal.guard import Guard
from robotrl.hal.robot import Stage, Walk
from robotrl.runs.getup import checked_policy, getting_up
from robotrl.runs.options import describe_bench
from robotrl.runs.precautions import fall_notice
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.bridge.bench import WatchedRig, starting_cycle
from tests.drive.conftest import cautious_set
from tests.pi.device import PiDevice
from tests.pi.network import PORT, Network, calibrated, wifi


@pytest.fixture
def plug(rig, fit, monkeypatch):
    return lambda name="pca9685", cpu_ms=None: Network(
        PiDevice(rig, fit(name), cpu_ms), monkeypatch
    )


def walk(rig, midway=lambda: None, reports=None):
    reports = [] if reports is None else reports
    body, cycle = calibrated(rig.body), starting_cycle()
    with closing(BridgeRobot(body, PORT)) as robot, (guard := Guard(robot, body)).powered():
        guard.stand(cycle.centre_rad)
        for progress in guard.walk(Walk(cycle, steady_cycles=1)):
            reports.append(progress)
            if len(reports) == 45:
                midway()


def outage(network, seconds):
    end_s = network.perf_counter() + seconds
    network.delay_s = lambda now_s: max(end_s - now_s, 0)


@pytest.mark.parametrize("name", ["freenove", "robot-hat", "mini-pupper"])
def test_ordinary_wifi_leaves_the_stride_as_it_was_asked_for(plug, rig, name):
    network = plug(name)
    network.delay_s = wifi(seed=1, mean_s=0.015, stalls_per_s=2, stall_s=0.05)
    walk(rig)
    network.sleep(0.1)
    assert rig.walks[0].distance_m > 0.08
    assert rig.went_limp_from_rest()
    asked = np.array(
        [starting_cycle().at(tick * 0.02 / starting_cycle().period_s) for tick in range(41, 90)]
    )
    played = np.array(rig.history)
    gaps = [
        np.abs(played[n : n + len(asked)] - asked).max() for n in range(len(played) - len(asked))
    ]
    assert np.degrees(np.nanmin(gaps)) < 1


def test_a_slow_pi_on_a_standard_bus_keeps_up(plug, rig):
    network = plug("freenove", cpu_ms=8)
    walk(rig)
    network.sleep(0.1)
    assert rig.walks[0].distance_m > 0.08


def test_a_walk_whose_poses_were_held_up_is_void_at_once(plug, rig):
    network, reports = plug(), []
    with pytest.raises(VoidTrial, match="late, which spoilt the walk") as void:
        walk(rig, lambda: outage(network, 0.2), reports)
    assert not isinstance(void.value, LinkLost)
    assert reports[-1].stage is Stage.STEADY
    network.sleep(0.1)
    assert rig.went_limp_from_rest()


def test_a_walk_in_which_the_pi_itself_stalled_is_void(plug, rig):
    network = plug()

    def stall():
        bridge, end_s = network.device.bridge, network.perf_counter() + 0.09
        advance = bridge.advance
        bridge.advance = lambda ms: network.perf_counter() < end_s or advance(ms)

    with pytest.raises(VoidTrial, match="late, which spoilt the walk"):
        walk(rig, stall)


def test_when_the_network_drops_the_robot_lies_down_by_itself(plug, rig):
    network = plug()
    with pytest.raises(LinkLost, match="Check the network"):
        walk(rig, lambda: outage(network, 60))
    network.sleep(1.5)
    assert rig.went_limp_from_rest()


def test_after_a_fall_servos_that_cannot_relax_are_left_in_the_rest_pose(plug, rig):
    hat = plug("robot-hat").device.hardware.servos

    def fall():
        raise Fell("seen")

    with pytest.raises(Fell):
        walk(rig, fall)
    rest_us = {n: limit.rest_us for n, limit in Pulses(rig.body).limits().items()}
    assert hat.held_us == pytest.approx(rest_us, abs=5)


def test_a_servo_that_cannot_relax_backs_off_when_its_calibration_is_stopped(plug, rig):
    hat = plug("robot-hat").device.hardware.servos
    with open_board(rig.body, PORT) as board:
        with pytest.raises(KeyboardInterrupt), powered(board, 3, 1500) as servo:
            servo.move(1700)
            raise KeyboardInterrupt
        with powered(board, 4, 1400):
            assert hat.held_us == pytest.approx({3: 1500, 4: 1400}, abs=5)


def test_a_robot_that_cannot_relax_is_said_to_need_its_switch_and_does_not_get_up(plug, rig):
    plug("robot-hat")
    body = calibrated(rig.body)
    assert any("Switch it off" in found.detail for found in examine(body, PORT))
    with closing(BridgeRobot(body, PORT)) as robot:
        guard = Guard(robot, body)
        assert "Switch it off" in fall_notice(SimpleNamespace(guard=guard))
        with pytest.raises(InputError, match="cannot be made limp"):
            getting_up(SimpleNamespace(getup={}), guard, print)
    with pytest.raises(InputError, match="cannot be made limp"):
        checked_policy("up.yaml", load_body("pidog"), on_port=True)


def test_pidog_drives_with_its_head_held_and_is_not_said_to_be_off_after_a_fall(fit, monkeypatch):
    body, hardware = calibrated(load_body("pidog")), fit("robot-hat")
    setup, gaits = describe_bench(body, port=PORT), cautious_set("pidog")
    with closing(Twin(body, load_world("ideal"), seed=0)) as twin:
        Network(PiDevice(WatchedRig(twin), hardware), monkeypatch)
        with open_drive(setup, gaits, Operator()) as drive_state, drive_state.to_its_end():
            for _ in range(100):
                drive_state.drive.step(Command(0.05, 0))
            head_us = [hardware.servos.pulses_us()[n] for n in (4, 6, 5)]
            assert head_us == pytest.approx([1500, 1500, 2000], abs=3)
            assert twin.position_m[0] > 0.03
            raise Fell("seen")
    assert drive_state.fault is None
    assert "fell: seen. Its servos may stay powered" in drive_state.ending


def test_the_robot_is_real_so_it_must_be_calibrated(plug, rig):
    plug()
    with closing(BridgeRobot(rig.body, PORT)) as robot:
        assert not robot.simulated
        with pytest.raises(InputError, match="not calibrated"):
            Guard(robot, rig.body)


def test_a_robot_with_other_hardware_is_refused(plug, rig):
    plug("robot-hat")
    with pytest.raises(RobotError, match="drives robot-hat hardware, but quad12 has mini-pupper"):
        BridgeRobot(rig.body.model_copy(update={"back_end": "mini-pupper"}), PORT)


@pytest.mark.parametrize(
    "delay_s, problems",
    [(wifi(0, 0.02), []), (wifi(0, 0.005, 1, 0.19), ["link"]), (lambda _: 0.06, ["round trip"])],
    ids=["ordinary", "stalling", "slow"],
)
def test_doctor_judges_the_network_as_a_walk_would(plug, rig, delay_s, problems):
    plug().delay_s = delay_s
    body = rig.body.model_copy(update={"sensors": Sensors(imu=True)})
    assert [found.topic for found in examine(body, PORT) if found.remedy] == problems
