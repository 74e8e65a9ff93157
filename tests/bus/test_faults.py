"""What goes wrong with bus servos in mid-run."""

import itertools
import signal
import threading
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from robotrl.errors import LinkLost, NeedsHands, Overheated, VoidTrial
from robotrl.hal import signals
from robotrl.hal.bus import dynamixel, torque
from robotrl.hal.bus.driver import StallDetector
from robotrl.hal.bus.family import Fault
from robotrl.hal.drivers import open_robot
from robotrl.hal.robot import Walk
from tests.bus.bench import holds, starting_cycle, walk

only_dynamixel = pytest.mark.parametrize("driver", ["dynamixel"])


@pytest.fixture(autouse=True)
def quick_reboots(monkeypatch):
    monkeypatch.setattr(torque, "_REBOOT_S", 0.01)


def spoil_readings(adapter, one_in):
    """Flips a bit in the last servo's reply to some sync reads."""
    turns = itertools.count(1)
    adapter.to_host = lambda answer: (
        answer[:-4] + bytes([answer[-4] ^ 4]) + answer[-3:]
        if len(answer) > 100 and next(turns) % one_in == 0
        else answer
    )


def test_a_corrupt_reading_is_left_out_and_the_walk_goes_on(guard, adapter):
    reports = walk(guard, lambda: spoil_readings(adapter, one_in=25))
    assert 0 < sum(report.telemetry.joints_rad is None for report in reports) < 4
    assert 0 < reports[-1].telemetry.link_loss < 0.02


@only_dynamixel
def test_a_walk_with_many_readings_lost_is_void(guard, adapter):
    turns = itertools.count()

    def lose_most():
        adapter.to_host = lambda answer: answer[:30] if answer and next(turns) % 2 else answer

    cycle = starting_cycle(guard.body.driver)
    guard.stand(cycle.centre_rad)
    with pytest.raises(VoidTrial, match="went unanswered"):
        for tick, progress in enumerate(guard.walk(order := Walk(cycle, 0))):
            if tick == 0:
                lose_most()
                order.stop()
            if progress.cycles * cycle.period_s > 0.49:
                adapter.mend()


@only_dynamixel  # where the servos after it fall silent too
def test_torque_off_reaches_the_others_when_one_servo_dies(guard, adapter, impatient):
    def kill():
        adapter.servo(4).answers = lambda code: False

    with pytest.raises(LinkLost, match=r"IDs? 4.* stopped answering"):
        walk(guard, kill)
    assert adapter.driven() == []
    del adapter.servo(4).answers


def test_torque_off_is_repeated_until_every_servo_confirms_it(guard, adapter):
    guard.stand(guard.body.stand_rad)
    orders, encode = itertools.count(), adapter.to_servos
    adapter.to_servos = lambda packet: (
        b""
        if adapter.writes_to(packet, adapter.family.torque) and next(orders) < 2
        else encode(packet)
    )
    guard.robot.relax()
    assert adapter.driven() == []


def test_a_servo_that_stays_driven_is_named(guard, adapter):
    guard.stand(guard.body.stand_rad)
    adapter.servo(7)._write = lambda address, data: 0
    with pytest.raises(LinkLost, match="ID 7 did not confirm torque-off"):
        guard.robot.relax()
    assert adapter.driven() == [7]
    del adapter.servo(7)._write


@pytest.mark.parametrize("moment", ["walking", "powering up"])
def test_ctrl_c_in_the_middle_of_a_read_still_ends_limp(guard, adapter, moment):
    def interrupt_halfway(answer):
        if not answer or not adapter.driven():
            return answer
        adapter.mend()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return answer[: len(answer) // 2 + 3]

    def arm():
        adapter.to_host = interrupt_halfway

    if moment == "powering up":
        arm()
    with pytest.raises(KeyboardInterrupt):
        walk(guard, arm)
    assert adapter.driven() == []
    assert moment == "powering up" or adapter.rig.went_limp_from_rest()


@only_dynamixel
def test_a_closing_windows_console_is_held_until_the_robot_is_limp(guard, adapter, monkeypatch):
    close_event, ended = 2, threading.Event()
    monkeypatch.setattr(signals, "time", SimpleNamespace(sleep=lambda _: ended.wait()))
    windows = threading.Thread(target=signals.on_console_event, args=[close_event], daemon=True)
    assert not signals.on_console_event(close_event)  # no run is on
    with pytest.raises(KeyboardInterrupt), signals.ending_as_interrupt():
        assert not signals.on_console_event(0)  # Ctrl-C is left to Python
        walk(guard, windows.start)
    assert adapter.rig.went_limp_from_rest()
    assert windows.is_alive()  # its return would have ended the process
    ended.set()


def test_an_overload_stops_the_walk_and_is_cleared_for_the_next(guard, adapter):
    with pytest.raises(NeedsHands, match=r"ID 6 \(right_front_knee\) reports an overload"):
        walk(guard, lambda: adapter.servo(6).trip(Fault.OVERLOAD))
    assert adapter.driven() == []
    guard.stand(guard.body.stand_rad)
    assert len(adapter.driven()) == 12


def test_a_blocked_joint_cuts_the_torque_within_a_second(guard, adapter):
    knee = adapter.servo(3)
    knee._report_position = lambda: None
    with pytest.raises(NeedsHands, match="left_front_knee is not following"), guard.powered():
        guard.stand(guard.body.stand_rad)
    assert adapter.driven() == []
    assert sum(not np.isnan(pose).all() for pose in adapter.rig.history) <= 50


@pytest.mark.parametrize(
    ("driver", "measured_deg", "blocked"),
    [
        ("feetech", lambda goal: 0 * goal, True),
        ("feetech", lambda goal: 0.2 * goal, False),  # far too slow for the gait, but moving
        ("feetech", lambda goal: goal - 12, False),  # sagging
        ("dynamixel", lambda goal: goal - 22, False),  # a soft servo, under a load that it bears
        ("dynamixel", lambda goal: 0 * goal - 28 * (np.arange(12) == 1), True),
    ],
)
def test_only_a_joint_that_stands_still_far_from_its_goal_is_blocked(body, measured_deg, blocked):
    watch, found = StallDetector(body), set()
    for tick in range(100):
        goals = 30 * np.sin(tick / 5) * (tick > 40) * (np.arange(12) == 1)
        found.add(watch.stalled_joint(np.radians(goals), np.radians(measured_deg(goals))))
    assert found == ({None, 1} if blocked else {None})


@pytest.mark.parametrize("heat_c", [62, 72], ids=["our limit", "the servo's own"])
def test_a_hot_servo_stops_the_walk_until_it_has_cooled(guard, adapter, heat_c):
    with pytest.raises(Overheated):
        walk(guard, lambda: setattr(adapter.servo(2), "temperature_c", heat_c))
    assert adapter.driven() == []
    with pytest.raises(Overheated):
        guard.stand(guard.body.stand_rad)
    adapter.servo(2).temperature_c = 50.55
    guard.cool_down()
    assert guard.stand(guard.body.stand_rad).temperature_c <= 50


def test_a_servo_that_rebooted_voids_the_walk(guard, adapter):
    """A Feetech takes the next goal, but with its cap on acceleration back."""
    with pytest.raises(LinkLost, match=r"ID 1 \(left_front_hip\) restarted"):
        walk(guard, adapter.servo(1).reboot)
    assert adapter.driven() == []


@only_dynamixel
def test_the_watchdog_is_armed_while_driven_and_reset_after_a_pause(guard, adapter):
    def watchdogs():
        return {servo[dynamixel.WATCHDOG] for servo in adapter.chain.servos}

    guard.stand(guard.body.stand_rad)
    assert watchdogs() == {10}
    while watchdogs() != {255}:  # the served twin's clock runs once the host has gone quiet
        threading.Event().wait(0.05)
    guard.stand(guard.body.rest_rad)
    assert holds(adapter, guard.body.rest_rad)
    guard.lie_down()
    guard.robot.read()
    assert watchdogs() == {0}


def test_a_robot_left_standing_crouches_before_it_is_let_go(adapter, body):
    abandoned = open_robot(body, adapter.port)
    abandoned.stand(body.stand_rad)
    abandoned._bus.close()  # all that happens when its process is killed
    assert len(adapter.driven()) == 12
    open_robot(body, adapter.port).close()
    assert adapter.rig.went_limp_from_rest()


@only_dynamixel
def test_a_slow_adapter_delays_readings_but_no_pose(serve, body):
    adapter = serve(body, fast=False)
    held = [b""]

    def one_tick_late(answer):
        if answer:
            held.append(answer)
            return held.pop(0)
        return b""

    with closing(open_robot(body, adapter.port)) as robot:
        robot.stand(body.rest_rad)
        adapter.to_host, asked = one_tick_late, len(adapter.packets)
        robot.stand(body.stand_rad)
        robot.wait(0.3)
        assert robot.read().joints_rad == pytest.approx(adapter.rig.twin.angles_rad, abs=0.02)
        assert holds(adapter, body.stand_rad)
        adapter.mend()
    goals = [p for p in adapter.packets[asked:] if adapter.writes_to(p, adapter.family.goal)]
    assert len(goals) >= 37 + 15


@only_dynamixel
def test_silence_is_a_lost_link_and_reconnecting_recovers(serve, body, impatient):
    adapter = serve(body, fast=False)
    with closing(open_robot(body, adapter.port)) as robot:
        robot.stand(body.rest_rad + 0.1)
        adapter.to_servos = lambda packet: b""
        with pytest.raises(LinkLost, match=r"the servos stopped answering.* stay driven"):
            robot.wait(1)
        assert len(adapter.driven()) == 12
        adapter.mend()
        robot.reconnect()
        assert adapter.rig.went_limp_from_rest()
