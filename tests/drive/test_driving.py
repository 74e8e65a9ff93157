import math
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import robotrl
from robotrl.bench.operator import Operator
from robotrl.cli.main import app
from robotrl.driving.command import DriveState, open_drive
from robotrl.driving.control.driver import STILL, Drive, Held, Quit
from robotrl.driving.control.governors import HeatWatch, WallWatch
from robotrl.driving.control.script import Row, Script
from robotrl.driving.control.stepwise import MOST_MOVING_ROWS, StepwiseDrive
from robotrl.driving.gaitset.twins import sure_footed
from robotrl.driving.odometry import Odometry
from robotrl.errors import InputError, LinkLost, LowBattery, RobotError
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import Unwalkable
from robotrl.gait.gait_set import Command, GaitSet
from robotrl.hal.guard import Guard
from robotrl.hal.robot import Telemetry
from robotrl.runs.gaits import GaitSource
from robotrl.runs.options import describe_bench
from robotrl.twin.world import load_world
from tests.contract.stations import Served
from tests.drive.conftest import cautious_set
from tests.export.pilot import Puppet
from tests.petoi.wire import BIBOARD, NYBOARD, Wire
from tests.support import kick, space_of

AHEAD = Command(0.08, 0.0)


def script(*rows):
    return Script(Path("s.csv"), [Row(line, *row) for line, row in enumerate(rows, 2)])


@contextmanager
def outing_in(gait_set, **flaws):
    setup = describe_bench(world=load_world("lab").model_copy(update=flaws))
    setup = replace(setup, family=space_of("quad12").family)
    with open_drive(setup, gait_set, Operator()) as drive_state:
        yield drive_state, drive_state.drive.guard.robot


def test_it_follows_turns_and_holds_its_heading_against_a_veer(gait_set):
    with outing_in(gait_set, robot_veer_sd_deg_m=0, walk_veer_sd_deg_m=0) as (drive_state, robot):
        robot.twin._veer_rad_m = math.radians(60)
        drive_state.play(script((4, AHEAD), (4, Command(0, -0.3)), (1.5, STILL)))
    straight, spin, still = drive_state.segments
    assert straight.forward_m_s > 0.04 and abs(math.degrees(straight.turn_rad_s)) < 2  # of 5
    assert spin.turn_rad_s == pytest.approx(-0.3, rel=0.2)
    assert abs(still.forward_m_s) < 0.002


def test_silence_stops_it_within_a_fifth_of_a_second_and_no_pose_jumps(gait_set):
    slow = tuple(
        tuple(
            replace(a, cycle=Cycle(a.cycle.angles_rad, 1.7)) if a.forward_m_s < 0 else a for a in c
        )
        for c in gait_set.columns
    )
    with outing_in(GaitSet(slow)) as (drive_state, robot):
        drive, poses = drive_state.drive, []
        for command in [AHEAD] * 80 + [Command(-0.06, 0.2)] * 80 + [None] * 20:
            drive.step(command)
            poses.append(robot._pose)
    steps_deg = np.degrees(np.abs(np.diff(poses, axis=0)).max(axis=1))
    assert steps_deg[80:159].max() < 1.3 * steps_deg[40:79].max()
    assert steps_deg[159] > 0 and not steps_deg[169:].any()


def test_it_stops_before_a_wall_and_may_still_back_away(gait_set):
    with outing_in(gait_set, wall_m=0.45, range_dropout=0.2) as (drive_state, robot):
        drive_state.play(script((5, AHEAD)))
        assert 0.1 < 0.45 - robot.twin.position_m[0] < 0.3
        drive_state.play(script((2, Command(-0.06, 0))))
    assert [each.held for each in drive_state.segments] == [Held.WALL, None]
    assert drive_state.segments[1].forward_m_s < -0.01


def test_one_stray_echo_is_no_wall_and_lost_echoes_do_not_clear_one():
    wall, ticks = WallWatch(), iter(range(1000))

    def blocked_after(*ranges_m):
        for range_m in ranges_m:
            wall.observe(Telemetry(next(ticks) * 0.06, heading_rad=0, range_m=range_m), 0, 0.06)
            blocked = wall.blocks(0.1)
        return blocked

    assert not blocked_after(2, 2, 2, 0.05)
    assert blocked_after(0.22, 0.22)
    assert blocked_after(*[math.nan] * 50)
    assert not blocked_after(1, 1, 1)


def test_heat_slows_it_and_then_rests_it(gait_set, monkeypatch):
    monkeypatch.setattr("robotrl.body.motor.THERMAL_S", 2.0)
    with outing_in(gait_set, mass_scale=2.2) as (drive_state, robot):
        drive, states = drive_state.drive, []
        while len(states) < 4 and drive.driven_s < 10:
            drive.step(AHEAD)
            if states[-1:] != [drive.held]:
                states.append(drive.held)
            assert drive.held is not Held.RESTING or robot._pose is None
    assert states == [None, Held.HEAT, Held.RESTING, None]


def test_a_thermometer_outranks_the_estimate():
    heat, paces = HeatWatch(), []
    for temperature_c in (40, 55, 59):
        heat.observe(Telemetry(0, temperature_c=temperature_c), 5.0, 600)
        paces.append(heat.pace)
    assert paces == [1, 0.75, 0] and not heat.is_rested


def test_a_low_battery_lays_it_down(gait_set):
    with outing_in(gait_set) as (drive_state, robot):
        with drive_state.to_its_end():
            drive_state.play(script((1, AHEAD)))
            robot.twin.onboard.resting_v = 6.0
            drive_state.play(script((5, AHEAD)))
        assert isinstance(drive_state.fault, LowBattery) and robot._pose is None
        assert drive_state.drive.driven_s < 2.5


def test_a_fall_ends_the_drive_unless_it_can_get_up(gait_set):
    with outing_in(gait_set) as (drive_state, robot):
        limp = []
        drive_state.drive = Drive(
            drive_state.drive.guard, gait_set, print, lambda _: limp.append(robot._pose)
        )
        for rises in (True, False):
            with drive_state.to_its_end():
                drive_state.play(script((0.2, AHEAD)))
                kick(robot.twin)
                drive_state.play(script((1.5, AHEAD)))
            assert (drive_state.fall is None) == rises
            drive_state.drive = (
                Drive(drive_state.drive.guard, gait_set, print) if rises else drive_state.drive
            )
    assert limp == [None] and drive_state.summary()["falls"] == 1


def test_the_guard_refuses_a_set_with_a_blend_that_is_too_hard(gait_set):
    first, *others = gait_set.columns
    frantic = tuple(replace(a, cycle=Cycle(a.cycle.angles_rad, 0.1)) for a in first)
    with outing_in(gait_set) as (drive_state, _), pytest.raises(Unwalkable, match="servo"):
        drive_state.drive.guard.admit(GaitSet((frantic, *others)))


def test_a_drive_that_ends_in_a_fall_exits_with_3(set_file, tmp_path, monkeypatch):
    monkeypatch.setattr("robotrl.driving.command.MAX_TILT_RAD", 1e-4)
    (lap := tmp_path / "lap.csv").write_text("duration_s,forward_m_s,turn_deg_s\n1,0.05,0\n")
    result = CliRunner().invoke(app, ["drive", str(set_file), "--script", str(lap)])
    assert result.exit_code == 3 and "It fell" in result.output


def test_a_scripts_reach_allows_for_a_reverse_that_the_set_cannot_match(gait_set):
    def slow_reverse(anchor):
        if anchor.forward_m_s >= 0:
            return anchor
        slower = Cycle(anchor.cycle.angles_rad, 4 * anchor.cycle.period_s)
        return replace(anchor, forward_m_s=anchor.forward_m_s / 4, cycle=slower)

    lopsided = GaitSet(tuple(tuple(map(slow_reverse, column)) for column in gait_set.columns))
    laps = script(*[(2, AHEAD), (2, AHEAD.scaled(-1))] * 3)
    with outing_in(lopsided) as (drive_state, _):
        drive_state.play(laps)
        furthest_m = max(math.hypot(*place) for place in drive_state.odometry.path)
        assert (
            2 * AHEAD.forward_m_s * 1.5 < furthest_m < drive_state.reach_m(laps) < 2.5 * furthest_m
        )


def test_a_scripts_reach_allows_for_wandering_in_a_turn(gait_set):
    spin = script((4, gait_set.at_shares(0, 1)))
    with outing_in(gait_set) as (drive_state, _):
        drive_state.play(spin)
        assert (
            0.01
            < max(math.hypot(*place) for place in drive_state.odometry.path)
            < drive_state.reach_m(spin)
        )


def test_a_gait_that_scrabbles_is_calmed_before_its_speed_is_guessed():
    setup, lab = describe_bench(), load_world("lab")
    start, scrabbling = (
        GaitSource(name).load(setup.family)
        for name in ("start", Path(__file__).parents[1] / "released" / "pooled")
    )
    assert sure_footed(setup, start, lab) is start
    calmed = sure_footed(setup, scrabbling, lab)
    assert calmed.cycle(setup.family).period_s > 1.3 * scrabbling.cycle(setup.family).period_s
    assert "calmer" in calmed.notes[-1]


def test_a_script_that_a_wall_holds_back_still_keeps_within_its_reach(gait_set):
    laps = script(*[(3, AHEAD), (3, AHEAD.scaled(-1))] * 4)
    robot = Puppet(space_of("quad12").family.body)
    robot.read = lambda: replace(Puppet.read(robot), range_m=0.1)  # something keeps before it
    drive_state = DriveState(
        Drive(Guard(robot, robot.body), gait_set, print), Odometry(None), "", []
    )
    drive_state.drive.guard.admit(gait_set)
    with pytest.raises(RobotError, match="a wall held"):
        drive_state.play(laps)
    assert len(drive_state.segments) < len(laps.rows)


def test_a_row_that_heat_slows_goes_as_far_as_any_other(gait_set, monkeypatch):
    monkeypatch.setattr("robotrl.body.motor.THERMAL_S", 2.0)
    robot, warm = Puppet(space_of("quad12").family.body), gait_set.no_cooler_than(lambda _: 0.95)
    drive, walked_m = Drive(Guard(robot, robot.body), warm, print), 0.0
    drive.guard.admit(warm)
    for _ in drive.play(Command(0.05, 0), 10):
        walked_m += 0.02 * drive.motion.forward_m_s
    assert drive.driven_s > 11 and walked_m == pytest.approx(0.5, rel=0.06)


@pytest.fixture(scope="module")
def bittle_set():
    return cautious_set(BIBOARD)


@contextmanager
def bittle_outing(gait_set, board=BIBOARD):
    wire = Wire(board)
    robot = wire.connect()
    robot.simulated = True
    with closing(wire.twin), closing(Guard(robot, wire.body)) as guard:
        guard.admit(gait_set)
        yield DriveState(StepwiseDrive(guard, gait_set, print), Odometry(None), "", []), wire


@pytest.mark.parametrize("board", [BIBOARD, NYBOARD])
@pytest.mark.parametrize("by_script", [False, True])
def test_a_bittle_stands_within_two_seconds_of_losing_its_cable(bittle_set, board, by_script):
    with bittle_outing(bittle_set, board) as (drive_state, wire):
        drive = drive_state.drive
        ticks = drive.play(AHEAD, 60) if by_script else drive.hold(AHEAD, 60)
        while not drive.is_walking:
            next(ticks)
        wire.plugged, dropped = False, len(wire.played)
        wire.run(3)
        poses = np.array([targets for _, targets, _ in wire.played[dropped:]])
    assert np.ptp(poses[:100], axis=0).max() > 0.1 and not np.ptp(poses[100:], axis=0).any()


@pytest.mark.parametrize("period_s", [0.3, 0.49, 0.98, 1.2, 1.5])
def test_a_step_is_short_at_any_period_and_a_slower_gait_is_refused(bittle_set, period_s):
    with bittle_outing(bittle_set) as (drive_state, _):
        robot, angles_rad = drive_state.drive.guard.robot, bittle_set.cycle(*AHEAD).angles_rad
        step = robot.step_of(Cycle(angles_rad, period_s))
        assert period_s <= step.stride_time_s < step.plan.passes * robot.playback.frame_s <= 1.8
        with pytest.raises(Unwalkable, match="two seconds"):
            robot.step_of(Cycle(angles_rad, 1.9))


def test_a_bittle_writes_its_flash_only_when_its_command_changes(bittle_set):
    with bittle_outing(bittle_set) as (drive_state, wire):
        drive = drive_state.drive
        for share in (0.5, 0.52, 0.49):  # as from a hand on a stick
            drive_state.follow(drive.hold(bittle_set.at_shares(share, 0), drive.driven_s + 2.2))
        assert wire.firmware.uploads == 1 and wire.sent.count(b"T~") >= 2
        drive_state.follow(drive.hold(Command(0, -0.4), drive.driven_s + 1.5))
        assert wire.firmware.uploads == 2
        with pytest.raises(InputError, match="flash"):
            drive_state.check(script(*[(1, AHEAD)] * (MOST_MOVING_ROWS + 1)))


def test_a_bittles_steps_add_up_to_the_row(bittle_set):
    command = bittle_set.at_shares(0.8, 0)
    with bittle_outing(bittle_set) as (drive_state, wire):
        drive, steps = drive_state.drive, {}
        for _ in drive.play(command, 3.3):
            if drive.is_walking:
                steps[id(drive._walk)] = drive._walk
        walked_m = sum(s.stride_time_s * s.cycle.motion.forward_m_s for s in steps.values())
        assert walked_m == pytest.approx(3.3 * command.forward_m_s, rel=0.03)
        assert 0 < wire.twin.position_m[0] < drive_state.reach_m(script((3.3, command)))


def test_a_bittle_counts_the_heat_of_its_steps_and_rests_before_it_runs_out(
    bittle_set, monkeypatch
):
    def hot_when_moving(anchor):
        return replace(anchor, servo_heat=6.0 if anchor.forward_m_s else 0.3)

    monkeypatch.setattr("robotrl.body.motor.THERMAL_S", 12.0)
    hot = GaitSet(tuple(tuple(map(hot_when_moving, column)) for column in bittle_set.columns))
    with bittle_outing(hot) as (drive_state, wire):
        drive = drive_state.drive
        for _ in drive.play(hot.at_shares(1, 0), 12):
            assert drive.heat.heat <= 1
            if drive.held is Held.RESTING:
                break
        assert drive.held is Held.RESTING and wire.limp


def test_python_drives_by_commands(set_file):
    with robotrl.drive(set_file) as robot:
        for _ in range(20):
            state = robot.command(0.08, 15)
        for bad in ((math.nan, 0), (20, 0), ("fast", 0), (0, 0, -1)):
            with pytest.raises(InputError):
                robot.command(*bad)
    assert state.time_s == pytest.approx(2) and state.position_m[0] > 0.05
    assert 10 < state.heading_deg < 35
    with pytest.raises(InputError, match="is over"):
        robot.command(0, 0)


def test_on_a_port_it_stands_while_python_thinks_and_a_lost_link_is_an_error(set_file, tmp_path):
    with Served("quad12", tmp_path) as station, robotrl.drive(set_file, port=station.port) as robot:
        robot.command(0.08, 0, 1)
        deadline_s = time.monotonic() + 60
        while np.ptp(station.driven[-10:], axis=0).any() and time.monotonic() < deadline_s:
            time.sleep(0.02)
        assert not np.ptp(station.driven[-10:], axis=0).any() and not station.limp
        station.unplug()
        with pytest.raises(LinkLost):
            robot.command(0.08, 0, 5)


def test_a_twin_that_is_served_fast_keeps_to_the_pace_of_the_hand(gait_set, tmp_path):
    def hand():
        if drive_state.drive.driven_s > 0.6:
            moments_s.append(time.monotonic())
            raise Quit

    with Served("quad12", tmp_path) as station:
        setup = describe_bench(port=station.port)
        with open_drive(setup, gait_set, Operator()) as drive_state:
            drive_state.drive.step(None)  # it stands up
            moments_s = [time.monotonic()]
            drive_state.steer(hand)
    assert moments_s[1] - moments_s[0] >= 0.6
