from dataclasses import replace
from itertools import pairwise

import pytest

from robotrl.driving.gaitset.design import SetDesign, TwinMotion
from robotrl.gait.family import Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.gait_set import Anchor, GaitSet
from robotrl.gait.nominal_speed import foot_motion
from robotrl.gait.rough_set import rough_set
from robotrl.gait.set_order import keeping_pace
from robotrl.ui.set_wording import reach_sentence
from tests.support import space_of


@pytest.mark.parametrize("way", [1, -1])
def test_a_column_that_lost_its_strides_cannot_send_a_curve_the_wrong_way(way):
    family = space_of("quad12").family
    level = family.level_start
    whole = rough_set(family, family.start, [0.3, 0.7], level)
    assert keeping_pace(whole.columns).columns == whole.columns
    *others, (back, still, ahead), spin = whole.columns
    drifting = replace(still, forward_m_s=-way * 0.01)
    columns = (*others, (back, drifting) if way > 0 else (drifting, ahead), spin)
    command = way * 0.05, still.turn_rad_s
    assert way * GaitSet(columns).motion(*command).forward_m_s < 0
    assert way * keeping_pace(columns).motion(*command).forward_m_s > 0.02


class Leaper:
    """Its feet never slip, but between a quick leap and a walk its servos overheat."""

    def __init__(self, family):
        self.family = family

    def walk(self, cycle):
        feet = foot_motion(self.family.kinematics, cycle)
        return TwinMotion(feet.forward_m_s, 0.0, feet.turn_rad_s, 0.0, 0.0, 1.0, 0.5)

    def strain(self, cycle):
        is_slow = abs(self.walk(cycle).forward_m_s) < 0.85 * self.top_m_s
        return 1.5 if cycle.period_s < 0.8 and is_slow else 0.5

    def require_cool(self, cycle):
        if self.strain(cycle) > 1:
            raise Unwalkable("hot")


def test_a_gait_that_works_at_one_speed_only_leaves_no_gap_below_it():
    family = space_of("quad12").family
    leap, robot = family.start.timed(0.6), Leaper(family)
    robot.top_m_s = robot.walk(family.cycle(leap)).forward_m_s
    gait_set = SetDesign(family, leap, [robot.walk], robot, 0).grow()
    speeds = [a.forward_m_s for a in gait_set.anchors if not a.parameters["skew"]]
    assert speeds[-1] > 0.4 * robot.top_m_s
    assert max(high - low for low, high in pairwise(speeds)) < 0.65 * speeds[-1]


def test_a_hot_gait_keeps_its_speed_if_a_drive_will_govern_it():
    family = space_of("quad12").family

    def walk(cycle):
        return Leaper(family).walk(cycle)._replace(servo_heat=1.5)

    gait_set = SetDesign(family, family.start, [walk], None, 0).grow()
    assert gait_set.top.forward_m_s >= 0.99 * walk(family.cycle(family.start)).forward_m_s
    assert {anchor.servo_heat for anchor in gait_set.anchors} == {1.5}


def test_a_spin_that_wanders_is_chosen_over_one_that_barely_turns():
    family = space_of("quad12").family

    def walk(cycle):
        motion = Leaper(family).walk(cycle)
        if motion.turn_rad_s < 0.25:
            return motion._replace(turn_rad_s=motion.turn_rad_s / 20)
        return motion._replace(left_m_s=0.1)

    assert SetDesign(family, family.start, [walk], None, 0).grow().top.turn_rad_s >= 0.25


@pytest.mark.parametrize(
    ("slowest_m_s", "turns_rad_s", "ending"),
    [
        (0, [0], ". It cannot go backwards or turn."),
        (
            -0.1,
            [0, 1],
            " and up to 0.100 m/s backwards, and turns on the spot at up to 57 deg/s left. "
            "It cannot turn right.",
        ),
        (
            0,
            [-0.5, 0, 1],
            ", and turns on the spot at up to 57 deg/s left and 29 deg/s right. "
            "It cannot go backwards.",
        ),
    ],
)
def test_what_a_set_cannot_do_is_said_in_words(slowest_m_s, turns_rad_s, ending):
    columns = (
        tuple(Anchor(speed, turn, Gait(), None) for speed in (slowest_m_s, 0.2))
        for turn in turns_rad_s
    )
    assert reach_sentence(GaitSet(tuple(columns))) == f"It goes up to 0.200 m/s forwards{ending}"
