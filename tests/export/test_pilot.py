"""The sketch's own logic, held to the Python that it follows, and to its reasons to stop."""

import math
from dataclasses import replace

import numpy as np
import pytest

from robotrl.bench.control.steering import SteeringController
from robotrl.bench.control.turning import TurningCycles
from robotrl.body.description import load_body
from robotrl.driving.control.driver import Drive
from robotrl.gait.family import GaitFamily
from robotrl.gait.gait_set import Command, GaitSet
from robotrl.gait.named import NamedGait
from robotrl.gait.reflex import Reflex
from robotrl.gait.rough_set import rough_set
from robotrl.gait.set_file import read_gait_set
from robotrl.hal.guard import Guard
from robotrl.hal.robot import Walk
from robotrl.hal.streaming import TICK_S
from robotrl.twin.forecast import Forecast
from tests.export.board import exported
from tests.export.pilot import Puppet, Tick, during, fly
from tests.export.robots import calibrate, robot_file

SAME_DEG = 0.35  # a PCA9685's step is half a degree
STAND = [Tick("u;"), *during(3)]
WALK = [*STAND, *during(1, "d 60 0;")]


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    return robot_file(tmp_path_factory.mktemp("robot") / "robot.yaml", calibrate)


@pytest.fixture(scope="module")
def family(robot):
    return GaitFamily(load_body(robot))


@pytest.fixture(scope="module")
def folder(robot, family, tmp_path_factory):
    """The sketch of a set whose gaits differ in period and speed, and run hot backwards."""

    def varied(anchor):
        way, skew = anchor.parameters["forward"], anchor.parameters["skew"]
        period_s = anchor.parameters["period_s"] * (1.2 - 0.15 * way + 0.1 * skew)
        return replace(
            anchor,
            forward_m_s=anchor.forward_m_s * (1 - abs(skew) / 3),
            turn_rad_s=anchor.turn_rad_s + 0.03 * way,
            parameters=anchor.parameters | {"period_s": period_s},
            servo_heat=12.0 if way < 0 else 0.3,
        )

    rough = rough_set(family, family.start, turns=(0.4, 0.9))
    gait_set = GaitSet(tuple(tuple(map(varied, column)) for column in rough.columns))
    return exported(tmp_path_factory.mktemp("set"), gait_set, robot).parent


def swaying(ticks, from_deg=150):
    """The same ticks on a robot that rolls, and veers past where its heading wraps."""
    return [
        tick._replace(
            heading_deg=round(from_deg + 0.12 * n + 12 * math.sin(n / 30) + 2 * math.sin(n / 3), 2),
            roll_deg=round(2 + 5 * math.sin(n / 4), 2),
        )
        for n, tick in enumerate(ticks)
    ]


def assert_drives_as_robotrl(folder, family, commands, feel=swaying):
    """Commands are (mm/s, deg/s), one a tick. None is silence."""
    ticks = feel([Tick("d {} {} 20;".format(*each) if each else "") for each in commands])
    robot = Puppet(family.body)
    gait_set = read_gait_set(folder.parent / "gait.yaml", family)
    forecast = Forecast(family)
    gait_set = gait_set.no_cooler_than(forecast.high_heat)
    drive = Drive(Guard(robot, family.body), gait_set, print)
    drive.guard.admit(gait_set)
    drive.step(None)
    drive.heat.observe(drive.telemetry, gait_set.cycle(0, 0).servo_heat, len(STAND) * TICK_S)
    expected_deg = []
    for robot.tick, each in zip(ticks, commands, strict=True):
        drive.step(each and Command(each[0] / 1000, math.radians(each[1])))
        expected_deg.append(robot.pose_deg)
    flight = fly(folder, STAND + ticks)
    assert np.ptp(expected_deg, axis=0).max() > 10
    np.testing.assert_allclose(flight.poses_deg[len(STAND) :], expected_deg, atol=SAME_DEG)
    return drive


def test_a_set_gives_the_poses_of_robotrl_drive_for_the_same_commands(folder, family):
    rng, commands = np.random.default_rng(0), []
    for turn in range(15):
        command = int(rng.integers(-60, 160)), int(rng.integers(-110, 110) * (turn % 3 > 0))
        commands += [command] * rng.integers(5, 50)
        commands += [[], [(0, 0)] * 20, [], [None] * 12, [(0, 0)] * 3][turn % 5]
    assert_drives_as_robotrl(folder, family, commands)


def test_hot_servos_slow_it_as_they_do_robotrl_and_then_rest_it_until_they_cool(folder, family):
    drive = assert_drives_as_robotrl(folder, family, [(-500, 0)] * 510, feel=list)
    assert 0.5 < drive.heat.pace < 0.9
    hot = [*STAND, *during(25, "d -500 0;")]
    flight = fly(folder, [*hot, *during(30, "s;u;"), *during(40), Tick("s;u;"), *during(3)])
    assert flight.statuses[len(hot) - 1] == "hot"
    assert not flight.powered[len(hot) - 1 : -200].any()
    assert flight.statuses[-1] == "standing"


@pytest.mark.parametrize(("period_s", "same_deg"), [(0.73, SAME_DEG), (1.37, 0.5)])
def test_a_reflex_gives_the_poses_of_a_steered_trial(robot, family, tmp_path, period_s, same_deg):
    weights = 0.002, -0.03, -0.02, -0.004, 0.03, 0.004
    gait = NamedGait("", family.start | {"period_s": period_s}, reflex=Reflex.of(np.array(weights)))
    ticks = swaying([Tick("w;"), *during(3), Tick("l;"), *during(1)], from_deg=170)
    flight = fly(exported(tmp_path, gait, robot).parent, STAND + ticks)

    def trial(reflex):
        puppet, walk = Puppet(family.body), Walk(gait.cycle(family), 100)
        steer = SteeringController(reflex, TurningCycles(family, gait.parameters), None)
        reports = puppet.walk(walk)
        for puppet.tick in ticks:
            if puppet.tick.text == "l;":
                walk.stop()
            if not (progress := next(reports, None)):
                return
            steer(progress, walk)
            yield puppet.pose_deg

    steered, unsteered = (np.array(list(trial(each))) for each in (gait.reflex, Reflex()))
    assert np.abs(steered - unsteered).max() > 5
    walked = flight.poses_deg[len(STAND) :][: len(steered)]
    np.testing.assert_allclose(walked, steered, atol=same_deg)


def seconds_until(happened):
    assert happened.any()
    return happened.argmax() * TICK_S


@pytest.mark.parametrize("noise", ["", "?;", "d 60;", "AT+OK;"])
def test_silence_stops_it_within_a_second_and_lays_it_down_after_ten(folder, noise):
    flight = fly(folder, WALK + during(14, noise))
    assert 0.5 < seconds_until(flight.statuses[len(WALK) :] == "standing") < 0.7
    assert 10 < seconds_until(~flight.powered[len(WALK) :]) < 13


def test_a_command_may_say_how_long_it_lasts(folder):
    flight = fly(folder, [*STAND, Tick("D 0,+45,2000\r"), *during(3)])
    assert (flight.statuses == "walking").sum() * TICK_S == pytest.approx(2.14, abs=0.03)


@pytest.mark.parametrize(
    "line",
    [
        *("d", "d 60", "d 0.1 0", "d 6-0 0", "d 60 -", "d 60 0 0", "d 60 0 5001", "d 60 0 -100"),
        *("d 65596 0", "d 60 0 100 1", "dd 60 0", "u 1", "up", "\0u", "\xffw", "w" * 300),
    ],
)
def test_a_garbled_line_moves_nothing_and_spoils_no_other(folder, line):
    flight = fly(folder, [Tick(f"{line};;"), *during(0.2), *STAND])
    assert flight.refused.tolist() == [1] + [0] * (len(flight.refused) - 1)
    assert not flight.powered[:11].any()
    assert flight.statuses[-1] == "standing"


def test_a_fall_relaxes_it_at_once_and_it_stays_limp_until_told_to_stop_or_pressed(folder):
    fall = [*WALK, *during(0.2, "d 60 0;", roll_deg=34), Tick("d 60 0;", roll_deg=-36)]
    righted = [*fall, *during(1, "s;u;", roll_deg=90), *during(1, "d 60 0;")]
    for restart in (Tick("d 0 0;d 60 0;"), Tick(press=True)):
        flight = fly(folder, [*righted, restart, *during(3, "d 60 0;")])
        assert flight.statuses[len(fall) - 2 : len(fall)].tolist() == ["walking", "fallen"]
        assert not flight.powered[len(fall) - 1 : len(righted)].any()
        assert flight.statuses[-1] == "walking"


@pytest.mark.parametrize(
    ("status", "senses"), [("battery", {"battery_v": 6.0}), ("imu", {"imu": False})]
)
def test_a_low_battery_or_a_lost_imu_lays_it_down_and_keeps_it_there(
    folder, family, status, senses
):
    flight = fly(folder, [*WALK, *during(4, "d 60 0;", **senses), *during(1, "s;u;", **senses)])
    assert seconds_until(flight.statuses[len(WALK) :] == status) < 0.55
    limp = len(WALK) + flight.powered[len(WALK) :].argmin()
    assert not flight.powered[limp:].any()
    np.testing.assert_allclose(flight.poses_deg[limp], np.degrees(family.body.rest_rad), atol=0.1)


def test_a_sag_is_walked_through_but_a_pack_under_its_limit_starts_nothing(folder, family):
    low_v = family.body.battery.low_v
    sags = during(0.4, "d 60 0;", battery_v=5) + during(0.4, "d 60 0;", battery_v=low_v - 0.1)
    assert set(fly(folder, WALK + 3 * sags).statuses[len(WALK) :]) == {"walking"}
    assert not fly(folder, during(1, "d 60 0;", battery_v=low_v - 0.1)).powered.any()


def test_it_waits_a_second_for_the_gyro_to_settle_and_no_longer(folder):
    assert fly(folder, [Tick(press=True, still=False), *during(0.5, still=False), Tick()]).powered[
        -1
    ]
    flight = fly(folder, [Tick(press=True, still=False), *during(1.2, still=False), *during(1)])
    assert not flight.powered.any() and flight.statuses[-1] == "restless"


def test_the_button_walks_a_set_a_little_way_and_a_stop_wakes_nothing(folder):
    flight = fly(folder, [*during(0.2, "s;d 0 0;l;"), Tick(press=True), *during(20)])
    assert not flight.powered[:10].any()
    assert 2 < (flight.statuses == "walking").sum() * TICK_S < 10
    assert flight.statuses[-1] == "limp"


def test_the_button_stops_it_although_commands_keep_coming(folder):
    flight = fly(folder, [*WALK, Tick(press=True), *during(5, "d 60 0;")])
    assert flight.statuses[-1] == "button" and not flight.powered[-100:].any()
