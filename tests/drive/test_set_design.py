from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from robotrl.driving.gaitset.design import SetDesign
from robotrl.driving.gaitset.judge import SetTwins
from robotrl.gait.family import Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.gait_set import Anchor, GaitSet
from robotrl.gait.nominal_speed import foot_motion
from robotrl.gait.rough_set import rough_set
from robotrl.gait.set_order import keeping_pace
from robotrl.twin.walk_summary import QuickWalk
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


def twins_that(walk, rough=None):
    twins = [walk] * 4 + [rough or walk]
    return SetTwins(walk, lambda cycle, places: [twins[n](cycle) for n in places or range(5)])


class Leaper:
    """Its feet never slip, but between a quick leap and a walk its servos overheat."""

    def __init__(self, family):
        self.family = family

    def walk(self, cycle):
        feet = foot_motion(self.family.kinematics, cycle)
        figures = {"forward_m_s": feet.forward_m_s, "turn_rad_s": feet.turn_rad_s, "power_w": 1.0}
        return QuickWalk(**dict.fromkeys(QuickWalk._fields, 0) | figures | {"heats": np.r_[0.5]})

    def strain(self, cycle):
        is_slow = abs(self.walk(cycle).forward_m_s) < 0.85 * self.top_m_s
        return 1.5 if cycle.period_s < 0.8 and is_slow else 0.5

    def require_cool(self, cycle):
        if self.strain(cycle) > 1:
            raise Unwalkable("hot")

    def stays_cool(self, cycle, walks):
        return self.strain(cycle) <= 1


class Overestimated(Leaper):
    """The quick estimate calls every gait too hot, but only the quickest steps are."""

    def strain(self, cycle):
        return 1.2

    def require_cool(self, cycle):
        pass

    def stays_cool(self, cycle, walks):
        return cycle.period_s > 0.65


@pytest.mark.parametrize(("period_s", "least_share"), [(0.7, 0.99), (0.6, 0.85)])
def test_the_rule_for_heat_decides_and_not_the_quick_estimate(period_s, least_share):
    family = space_of("quad12").family
    gait, robot = family.start.timed(period_s), Overestimated(family)
    gait_set = SetDesign(family, gait, twins_that(robot.walk), robot, 0).grow()
    assert gait_set.top.forward_m_s > least_share * robot.walk(family.cycle(gait)).forward_m_s
    assert all(robot.stays_cool(anchor.cycle, {}) for anchor in gait_set.anchors)


def test_no_gait_or_blend_is_kept_that_topples_one_rough_twin():
    family = space_of("quad12").family
    walk = Leaper(family).walk

    def rough(cycle):
        return walk(cycle)._replace(fell=abs(walk(cycle).turn_rad_s) > 0.45)

    bold, careful = (
        SetDesign(family, family.start, twins_that(walk, each), None, 0).grow()
        for each in (walk, rough)
    )
    assert bold.top.turn_rad_s > 0.45 > careful.top.turn_rad_s > 0.2
    assert not any(rough(careful.cycle(*command)).fell for command in careful.probes())


def test_a_gait_that_works_at_one_speed_only_leaves_no_gap_below_it():
    family = space_of("quad12").family
    leap, robot = family.start.timed(0.6), Leaper(family)
    robot.top_m_s = robot.walk(family.cycle(leap)).forward_m_s
    gait_set = SetDesign(family, leap, twins_that(robot.walk), robot, 0).grow()
    speeds = [a.forward_m_s for a in gait_set.anchors if not a.parameters["skew"]]
    assert speeds[-1] > 0.4 * robot.top_m_s
    assert max(high - low for low, high in pairwise(speeds)) < 0.65 * speeds[-1]


def test_a_hot_gait_keeps_its_speed_if_a_drive_will_govern_it():
    family = space_of("quad12").family

    def walk(cycle):
        return Leaper(family).walk(cycle)._replace(heats=np.r_[1.5])

    gait_set = SetDesign(family, family.start, twins_that(walk), None, 0).grow()
    assert gait_set.top.forward_m_s >= 0.99 * walk(family.cycle(family.start)).forward_m_s
    assert {anchor.servo_heat for anchor in gait_set.anchors} == {1.5}


def test_a_spin_that_wanders_is_chosen_over_one_that_barely_turns():
    family = space_of("quad12").family

    def walk(cycle):
        motion = Leaper(family).walk(cycle)
        if motion.turn_rad_s < 0.25:
            return motion._replace(turn_rad_s=motion.turn_rad_s / 20)
        return motion._replace(left_m_s=0.1)

    assert SetDesign(family, family.start, twins_that(walk), None, 0).grow().top.turn_rad_s >= 0.25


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
