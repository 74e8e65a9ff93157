import itertools
import math

import numpy as np
import pytest

from robotrl.errors import Fell, InputError, LinkLost, LowBattery, NeedsHands, RobotError, VoidTrial
from robotrl.gait.opencat import NYBOARD, described_board
from robotrl.hal.guard import Guard
from robotrl.hal.petoi.entry import examine
from robotrl.hal.robot import Stage, Walk
from robotrl.twin.robot import TwinRobot
from tests.support import hold


def trial(wire, robot, walk, during=lambda progress: None):
    guard, reports = Guard(robot, wire.body), []
    with guard.powered():
        guard.stand(walk.cycle.centre_rad)
        for progress in guard.walk(walk):
            reports.append(progress)
            during(progress)
    return reports


def after(cycles, action):
    """Does it once, that far into the walk."""
    waiting = [action]
    return lambda progress: progress.cycles > cycles and waiting and waiting.pop()()


def hold_rolled(wire, degrees):
    """As a hand would, until the robot is next put on the start line."""
    hold(wire.twin, 0.2, math.radians(degrees))


def played(wire, first, last):
    return [
        tick for tick in wire.played if first.telemetry.time_s < tick[0] <= last.telemetry.time_s
    ]


def is_still(wire):
    return np.ptp([targets for _, targets, _ in wire.played[-20:]], axis=0).max() == 0


def test_boards_are_told_apart_by_asking(biboard, nyboard):
    nyboard.body = biboard.body
    new, old = biboard.connect(), nyboard.connect()
    assert (new.senses_tilt, old.senses_tilt) == (True, False)
    assert (new.senses_heading, old.senses_heading) == (True, False)
    assert new.playback == biboard.body.playback  # so a dry run rounds the same way
    as_journalled = biboard.body.model_copy(update={"playback": old.playback})
    assert described_board(as_journalled) is NYBOARD  # so its run is exported for a NyBoard
    assert new.read().battery_v == pytest.approx(8.4, abs=0.1)
    assert old.read().battery_v is None
    assert biboard.limp
    assert nyboard.limp
    assert not biboard.reports


@pytest.mark.parametrize("pass_s", [0.006, 0.013])
def test_nyboard_is_timed_and_not_assumed(nyboard, cycle, pass_s):
    nyboard.firmware.legs.pass_s = pass_s
    robot = nyboard.connect()
    assert robot.playback.frame_s == pytest.approx(pass_s, rel=0.02)
    steady = [r for r in trial(nyboard, robot, Walk(cycle, 5)) if r.stage is Stage.STEADY]
    hip = np.array([targets[0] for _, targets, _ in played(nyboard, steady[0], steady[-1])])
    assert np.abs(np.fft.rfft(hip - hip.mean())).argmax() == 5
    assert len(hip) * 0.02 == pytest.approx(5 * cycle.period_s, rel=0.04)


def test_a_trial_ramps_and_reports_what_was_played(wire, cycle):
    robot = wire.connect()
    uploads = wire.firmware.uploads
    reports = trial(wire, robot, Walk(cycle, 4))

    assert [stage for stage, _ in itertools.groupby(r.stage for r in reports)] == list(Stage)
    steady = [report for report in reports if report.stage is Stage.STEADY]
    assert 4 <= steady[-1].cycles - steady[0].cycles < 4.1
    assert np.diff([report.stride_time_s for report in reports]).min() >= 0
    assert 0 < reports[-1].stride_time_s - 4 * cycle.period_s < 0.55 * robot.ramps_s
    ticks = played(wire, reports[0], reports[-2])
    assert not any(balancing for _, _, balancing in ticks)
    told = np.array([report.commanded_rad for report in reports[1:-1]])
    times_s = [report.telemetry.time_s for report in reports[1:-1]]
    knee = np.interp(times_s, [tick[0] for tick in ticks], [tick[1][1] for tick in ticks])
    assert np.degrees(np.abs(told[:, 1] - knee).mean()) < 2.5
    swing = np.abs(told - cycle.centre_rad).max(axis=1)
    assert max(swing[:3].max(), swing[-2:].max()) < 0.3 * swing.max()

    assert wire.firmware.uploads == uploads + 1
    assert set(b"".join(command[:1] for command in wire.sent)) <= set(b"?jLKTdpgGvP")
    assert not wire.firmware.calibration_altered
    assert not wire.firmware.balancing  # or being carried back would set it walking
    assert wire.limp


def test_a_tape_gives_the_same_speed_as_in_a_dry_run(wire, cycle):
    stride_time_s = trial(wire, wire.connect(), Walk(cycle, 5))[-1].stride_time_s
    speed_m_s = wire.reports[-1].distance_m / stride_time_s
    stride_time_s = trial(wire, dry := TwinRobot(wire.twin), Walk(cycle, 5))[-1].stride_time_s
    assert speed_m_s == pytest.approx(dry.walked_m()[0] / stride_time_s, rel=0.1)


def test_standing_up_is_gentle(wire):
    robot = wire.connect()
    robot.stand(wire.body.stand_rad)
    targets = np.array([targets for _, targets, _ in wire.played[-60:]])
    assert np.nanmax(np.abs(targets[2:] - targets[:-2])) / 0.04 < 3  # half the servos' speed
    assert targets[-1] == pytest.approx(wire.body.stand_rad)


def test_tilt_is_unknown_while_nyboard_walks(wire, cycle):
    robot = wire.connect()
    reports = trial(wire, robot, Walk(cycle, 1))
    assert {r.telemetry.roll_rad is not None for r in reports[:-1]} == {robot.senses_tilt}
    assert reports[-1].telemetry.roll_rad == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("cycles", [0, 3])
def test_a_walk_stops_when_told(wire, cycle, cycles):
    walk = Walk(cycle, 500)
    reports = trial(wire, wire.connect(), walk, after(cycles - 1e-9, walk.stop))
    assert reports[-1].stage is Stage.RAMP_OUT
    assert reports[-1].cycles == pytest.approx(cycles, abs=0.1)
    assert reports[-1].telemetry.time_s - reports[-2].telemetry.time_s < 2
    assert wire.reports[-1].distance_m < 0.07 * (cycles + 1)


def test_ctrl_c_during_any_command_still_ends_limp(biboard, nyboard, cycle):
    for wire in (biboard, nyboard):
        robot, write = wire.connect(), wire.write
        for token in (b"L", b"K"):

            def interrupted_write(data, wire=wire, write=write, token=token):
                assert not wire.firmware.received, "two commands were in flight"
                write(data)
                if data.startswith(token) and not interrupted_write.fired:
                    interrupted_write.fired = True
                    raise KeyboardInterrupt

            interrupted_write.fired, wire.write = False, interrupted_write
            with pytest.raises(KeyboardInterrupt):
                trial(wire, robot, Walk(cycle, 20))
            assert wire.limp
            assert abs(wire.reports[-1].distance_m) < 0.05


def test_with_the_cable_pulled_it_finishes_its_walk_and_stands(wire, cycle):
    robot = wire.connect()
    with pytest.raises(LinkLost):
        trial(wire, robot, Walk(cycle, 3), after(1, lambda: setattr(wire, "plugged", False)))
    wire.run(3 * cycle.period_s + robot.ramps_s + 0.4)
    assert is_still(wire)
    assert wire.twin.tilt_rad < 0.1

    wire.plugged = True
    robot.reconnect()
    assert wire.limp
    assert trial(wire, robot, Walk(cycle, 1))[-1].stride_time_s > cycle.period_s


def test_a_reboot_voids_the_trial(wire, cycle):
    robot = wire.connect()
    with pytest.raises(LinkLost, match="rebooted"):
        trial(wire, robot, Walk(cycle, 3), after(1, wire.device.reboot))
    robot.reconnect()
    assert trial(wire, robot, Walk(cycle, 1))[-1].stride_time_s > cycle.period_s


def test_low_power_voids_the_trial_and_a_new_battery_mends_it(wire, cycle):
    robot, firmware = wire.connect(), wire.firmware
    robot.wait(7.5 - wire.time_s)  # NyBoard looks at its battery every 10 s
    with pytest.raises(LowBattery):
        trial(wire, robot, Walk(cycle, 2), after(1, lambda: setattr(firmware, "battery_v", 6.0)))
    wire.run(11)  # more warnings pile up unread
    firmware.battery_v = 8.3
    wire.run(1)
    assert trial(wire, robot, Walk(cycle, 1))[-1].stride_time_s > cycle.period_s


@pytest.mark.parametrize("degrees", [40, 175])
def test_a_fall_is_seen_and_the_servos_let_go(wire, cycle, degrees):
    robot = wire.connect()
    with pytest.raises(Fell):
        trial(wire, robot, Walk(cycle, 2), after(1, lambda: hold_rolled(wire, degrees)))
    assert wire.limp


def test_a_biboard_deaf_on_its_side_needs_hands_and_not_a_new_link(biboard, cycle):
    robot = biboard.connect()
    biboard.firmware.righted_after_s = 8
    with pytest.raises(Fell):
        trial(biboard, robot, Walk(cycle, 9), after(1, lambda: hold_rolled(biboard, 80)))
    assert is_still(biboard)
    with pytest.raises(NeedsHands, match="Set it upright"):
        robot.read()
    assert robot.read().roll_rad == pytest.approx(0, abs=0.2)
    assert biboard.limp


def test_a_board_off_its_pace_voids_one_trial_and_is_then_allowed_for(biboard, cycle):
    robot = biboard.connect()
    biboard.firmware.legs.pass_s = 0.009
    with pytest.raises(VoidTrial, match="The walk took"):
        trial(biboard, robot, Walk(cycle, 3))
    steady = [r for r in trial(biboard, robot, Walk(cycle, 3)) if r.stage is Stage.STEADY]
    steady_s = steady[-1].telemetry.time_s - steady[0].telemetry.time_s
    assert steady_s == pytest.approx(3 * cycle.period_s, rel=0.03)


@pytest.mark.parametrize("date", ["241206", "250622", "260717"])
def test_a_walk_that_the_firmware_broke_off_is_void(biboard, cycle, date):
    biboard.firmware.version = f"B10_{date}"
    robot = biboard.connect()
    with pytest.raises(VoidTrial, match="broke off"):
        trial(biboard, robot, Walk(cycle, 3), after(1, lambda: biboard.write(b"kup\n")))
    assert trial(biboard, robot, Walk(cycle, 1))[-1].stride_time_s > cycle.period_s


def test_older_firmware_is_not_left_balancing_by_a_fall(biboard, cycle):
    biboard.firmware.version = "B02_250622"
    robot = biboard.connect()
    with pytest.raises(Fell):
        trial(biboard, robot, Walk(cycle, 2), after(1, lambda: hold_rolled(biboard, 175)))
    assert biboard.limp
    assert not biboard.firmware.balancing  # or it would start to right itself


@pytest.mark.parametrize("name", ["trF", "wkF"])
def test_a_built_in_skill_ends_by_itself_if_the_cable_drops(biboard, cycle, name):
    robot = biboard.connect()
    robot.stand(cycle.centre_rad)
    reports = robot.walk(Walk(cycle, 2, skill=name))
    next(reports)
    biboard.plugged = False
    reports.close()
    biboard.run(0.8 + 2 * cycle.period_s)
    assert biboard.firmware.gait is not None
    biboard.run(1.5)
    assert biboard.firmware.gait is None


@pytest.mark.parametrize(
    ("name", "version"), [("bittle", "B10_250929"), ("bittle-nyboard", "N_250224")]
)
def test_firmware_that_cannot_count_is_never_set_to_a_built_in_skill(
    make_wire, cycle, name, version
):
    wire = make_wire(name)
    wire.firmware.version = version
    robot = wire.connect()
    with pytest.raises(InputError, match="for ever"):
        next(robot.walk(Walk(cycle, 3, skill="trF")))
    assert not robot.skills and wire.firmware.gait is None


def test_a_built_in_skill_walks_for_the_time_asked(biboard, cycle):
    wire, robot = biboard, biboard.connect()
    uploads = wire.firmware.uploads
    reports = trial(wire, robot, Walk(cycle, 3, skill="trF"))
    assert reports[-1].stride_time_s == pytest.approx(0.8 + 3 * cycle.period_s, abs=0.1)
    assert not any(balancing for _, _, balancing in played(wire, reports[0], reports[-2]))
    assert wire.reports[-1].distance_m > 0.1
    assert wire.firmware.uploads == uploads
    assert wire.limp
    with pytest.raises(InputError, match="trF"):
        next(robot.walk(Walk(cycle, 3, skill="trF\nc")))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("model", "Nybble Q", "this is a Nybble Q"),
        ("model", "Bittle X+Arm", "joints differ"),
        ("version", "B02_240901", "from 240901.*Firmware Uploader"),
        ("version", "hello", "no Petoi robot answers"),
    ],
)
def test_other_robots_are_refused_unmoved(biboard, name, value, message):
    setattr(biboard.firmware, name, value)
    with pytest.raises(RobotError, match=message):
        biboard.connect()
    assert set(biboard.sent) == {b"?\n"}


@pytest.mark.parametrize("date", ["250728", "250812", "260717"])
def test_heading_unwraps_and_counts_anticlockwise(biboard, date):
    biboard.firmware.version = f"B10_{date}"
    robot, headings = biboard.connect(), []
    for heading in (3.0, 3.5, 6.0, 7.0):
        biboard.twin.heading_rad = heading
        biboard.run(0.3)
        headings.append(robot.read().heading_rad)
    assert np.diff(headings) == pytest.approx([0.5, 2.5, 1.0], abs=0.01)


@pytest.mark.parametrize("date", ["241206", "250812", "260717"])
def test_heading_follows_a_walk_past_half_a_turn(biboard, cycle, date):
    biboard.firmware.version = f"B10_{date}"
    twin, imu = biboard.twin, biboard.twin.imu
    twin.imu = lambda: (*imu()[:2], 2.5 + 0.3 * twin.time_s)  # turning anticlockwise
    robot, errors = biboard.connect(), []
    zero = twin.imu()[2] - robot.read().heading_rad

    def compare(progress):
        if progress.stage is Stage.STEADY:
            errors.append(progress.telemetry.heading_rad + zero - twin.imu()[2])

    reports = trial(biboard, robot, Walk(cycle, 2), compare)
    assert reports[0].telemetry.heading_rad < math.pi < reports[-1].telemetry.heading_rad
    assert np.abs(errors).max() < 0.3 * 0.25  # the newest firmware prints every 0.2 s


def doctor(wire):
    findings = examine(wire.body, wire.port, wire.console())
    return {finding.topic: finding.remedy for finding in findings if finding.remedy}


def test_a_board_that_cannot_watch_the_declared_battery_is_refused(biboard):
    biboard.firmware.version = "B02_250622"
    assert "`battery: false`" in doctor(biboard)["battery sensor"]
    with pytest.raises(RobotError, match="no battery sensor"):
        Guard(biboard.connect(), biboard.body).require_sensors()


def test_each_board_has_the_sensors_of_the_shipped_bittle(wire):
    assert wire.connect().fitted_sensors() == {"imu", "battery"}


def test_doctor_reports_a_robot_that_was_left_standing(wire):
    robot = wire.connect()
    robot.stand(wire.body.stand_rad)
    assert set(doctor(wire)) == set(doctor(wire)) == {"servos"}
    assert not wire.limp
    robot.lie_down()
    assert doctor(wire) == {}
    robot.stand(wire.body.stand_rad)
    robot.relax()  # as after a fall
    assert doctor(wire) == doctor(wire) == {}
    assert wire.limp


def test_doctor_reports_a_slow_link(wire):
    write = wire.write
    wire.write = lambda data: (wire.run(0.604), write(data))
    assert set(doctor(wire)) == {"round trip"}
