import numpy as np
import pytest

from robotrl.gait.cycle import Cycle
from robotrl.gait.family import Unwalkable
from robotrl.gait.nominal_speed import foot_motion
from robotrl.gait.table import read_table
from tests.support import SHIPPED, space_of


@pytest.mark.parametrize("robot", SHIPPED)
def test_all_twelve_parameters_change_the_motion(robot):
    space = space_of(robot)
    start = space.family.cycle(space.start)
    assert len(space.parameters) == 12
    for parameter in space.parameters:
        inwards = 1 if parameter.start < parameter.at(0.5) else -1
        change = 0.1 * inwards * (parameter.high - parameter.low)
        moved = space.family.cycle(space.start | {parameter.name: parameter.start + change})
        change_rad = np.abs(moved.sampled(48) - start.sampled(48)).max()
        assert moved.period_s != start.period_s or change_rad > 0.005, parameter.name


@pytest.mark.parametrize("robot", SHIPPED)
def test_most_of_the_space_is_walkable(robot):
    points = np.random.default_rng(5).random((50, 12))
    space = space_of(robot)
    assert np.mean([not space.family.objection(space.gait(point)) for point in points]) >= 0.6


def test_limits_are_checked_over_the_whole_cycle():
    space = space_of("quad12")
    angles = space.family.cycle(space.start).angles_rad.copy()
    angles[31, 0] = np.radians(31)
    with pytest.raises(Unwalkable, match=r"left_front_hip would reach 31\.0 deg"):
        space.family.playable(Cycle(angles, 2.0))


def test_sustained_demand_is_refused():
    space = space_of("quad12")
    with pytest.raises(Unwalkable, match="on average"):
        space.family.playable(Cycle(space.family.cycle(space.start).angles_rad, 0.1))


def test_the_factory_trot_passes_though_it_briefly_saturates(shared_data):
    space = space_of("bittle")
    trot = read_table(shared_data / "petoi-gaits/trot.csv", space.family.body).as_cycle(
        space.family.body
    )
    peak_rad_s = np.abs(trot.steps_rad).max() * len(trot.angles_rad) / trot.period_s
    assert peak_rad_s > 1.4 * space.family.body.servo.speed_rad_s
    assert space.family.playable(trot).period_s == pytest.approx(0.576)


@pytest.mark.parametrize("place", [0, 0.37, 1])
def test_a_rounded_period_stays_within_its_bounds(place):
    space = space_of("bittle")
    played = space.as_played(space.gait(np.full(12, place)))
    frames = played["period_s"] / space.family.playback.frame_s
    assert frames == pytest.approx(round(frames))
    assert space.family.domain.checked(played) == played == space.as_played(played)


def test_pace_is_the_speed_of_the_feet_on_the_ground():
    space = space_of("quad12")
    gait = space.start
    expected = gait["stride_m"] / (gait["duty"] * gait["period_s"])
    assert foot_motion(
        space.family.kinematics, space.family.cycle(gait)
    ).speed_m_s == pytest.approx(expected, rel=0.05)
