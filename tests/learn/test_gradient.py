"""The default method and the bandit, on made-up hills whose twins may be right or wrong."""

from dataclasses import replace

import numpy as np
import pytest

from robotrl.learn.bandit import Bandit
from robotrl.learn.edge import Edge
from robotrl.learn.gradient import Gradient
from robotrl.learn.kohl_stone import KohlStone
from robotrl.learn.lecture import Lecture
from robotrl.learn.method import Observation
from robotrl.learn.prior import Prior, Twins
from robotrl.learn.score_model import MetricPrior, ScoreModel, constant
from tests.learn.problems import plain_problem

START = np.full(12, 0.5)
AWAY = START + 0.12 * np.resize([1, -1, 1], 12)
MODEL = ScoreModel({"speed": MetricPrior(constant(1))}, constant(1), lambda known: known["speed"])


def hill(point, top):
    return float(np.exp(-2.5 * np.square(point - top).sum()))


def twins_of(top):
    tops = top + np.random.default_rng(1).normal(0, 0.02, (12, 12))
    points = [START, *(START + 0.04 * np.eye(12)), *(START - 0.04 * np.eye(12))]
    speeds = [[hill(point, each) for each in tops] for point in points]
    return Twins([point.tolist() for point in points], {"speed": speeds}, [0] * 25, [0.1] * 25)


def searched(top, twins, seed, most=60, sharpness=1, sensed=None, **changes):
    problem = plain_problem(START, most, seed, score_model=MODEL, prior=Prior(twins), **changes)
    method, rng = Gradient(problem), np.random.default_rng(seed)

    def tell(point, proposal=None):
        speed, walks = hill(point, top) ** sharpness * rng.normal(1, 0.02), len(method.searches)
        metrics = {"speed": speed} | ({"servo_heat": sensed(point)} if sensed else {})
        method.tell(
            Observation(point, speed, battery_walks=walks, proposal=proposal, metrics=metrics)
        )

    tell(START)
    while len(method.searches) < most and not method.is_done():
        proposal = method.ask()
        tell(proposal.point, proposal)
    return method


@pytest.mark.parametrize("seed", range(2))
def test_it_stops_soon_if_the_twins_were_right_and_climbs_on_if_they_were_wrong(seed):
    right, wrong = (searched(top, twins_of(START), seed) for top in (START, AWAY))
    assert len(right.searches) <= 10 and hill(right.recommend(), START) > 0.95
    assert len(wrong.searches) > 12 and hill(wrong.recommend(), AWAY) > 1.25 * hill(START, AWAY)


def test_around_a_design_it_steps_only_to_gaits_that_may_be_kept():
    def may_keep(point):
        return np.linalg.norm(point - START) < 0.2

    method = searched(AWAY, twins_of(AWAY), 0, most=16, is_designed=True, may_keep=may_keep)
    assert all(may_keep(seen.proposal.centre) for seen in method.searches)
    assert may_keep(method.recommend()) and hill(method.recommend(), AWAY) > 1.1 * hill(START, AWAY)


def test_at_the_limit_of_heat_it_steps_along_that_limit():
    def heat(point):
        return float(0.98 * np.exp(3 * (point - START)[:6] @ np.sign(AWAY - START)[:6]))

    twins = twins_of(AWAY)
    twins.metrics["servo_heat"] = [[heat(np.array(point))] * 12 for point in twins.points]
    kept = searched(AWAY, twins, 0, most=8, is_designed=True, **limited_by(heat)).recommend()
    assert heat(kept) <= 1 and hill(kept, AWAY) > 1.15 * hill(START, AWAY)


@pytest.mark.parametrize("seed", range(3))
def test_a_robot_that_runs_hot_is_cooled_along_its_own_gradient_not_its_twins(seed):
    def heat(point):
        return float(1.1 * np.exp(4 * (point[0] - 0.5) - 4 * (point[1] - 0.5)))

    twins = twins_of(START)
    twins.metrics["servo_heat"] = [[0.7 * np.exp(p[2] - 0.5)] * 12 for p in twins.points]
    limit = {"sensed": heat, "may_keep": lambda point: heat(point) <= 0.95}
    method = searched(START, twins, seed, is_designed=True, **limit)
    assert heat(method.recommend()) <= 0.95 and hill(method.recommend(), START) > 0.85
    assert len(method.searches) < 24


def test_a_design_that_is_too_hot_to_keep_is_cooled_at_little_cost():
    def heat(point):
        return float(1.1 * np.exp(3 * (point[0] - 0.5)))

    limit = limited_by(heat)
    kept = searched(START, twins_of(START), 0, most=8, is_designed=True, **limit).recommend()
    assert 0.9 < heat(kept) <= 1 and hill(kept, START) > 0.95


def veering(kind, trials=30, **changes):
    """A method that has seen one walk of a design, which is straight with its trim at 0.7."""

    def score(known):
        return known["speed"] - 2 * abs(known["turn"])

    turn = MetricPrior(constant(1), lambda points: points[:, 0] - 0.5, noise=0.005)
    model = ScoreModel(MODEL.priors | {"turn": turn}, constant(1), score, trim=(0, "turn"))
    method = kind(plain_problem(START, trials, score_model=model, is_designed=True, **changes))
    method.tell(veered(START))
    return method


def veered(point, proposal=None):
    metrics = {"speed": 1.0, "turn": point[0] - 0.7}
    return Observation(point, 1 - 2 * abs(metrics["turn"]), proposal=proposal, metrics=metrics)


def limited_by(heat):
    return {"kept_heat": heat, "may_keep": lambda point: heat(point) <= 1}


@pytest.mark.parametrize("kind", [Gradient, Lecture, KohlStone])
def test_a_veer_is_trimmed_in_full_even_where_that_alone_would_run_hot(kind):
    def heat(point):
        return float(0.99 * np.exp(2 * (point[0] - 0.5) + 2 * (point[1] - 0.5)))

    centre = veering(kind, **limited_by(heat)).ask().centre
    assert centre[0] == pytest.approx(0.7, abs=0.005) and heat(centre) <= 1


def test_a_bad_veer_is_trimmed_even_if_the_gait_must_then_be_slowed():
    method = veering(Gradient, **limited_by(lambda point: 0.99 * np.exp(3 * abs(point[0] - 0.5))))
    assert method.recommend()[0] == pytest.approx(0.7, abs=0.005)


@pytest.mark.parametrize("kind", [Lecture, KohlStone])
def test_a_classic_rule_does_not_begin_on_a_trim_that_is_out_of_reach(kind):
    method = veering(kind, fits=lambda point: point[0] < 0.55, **limited_by(lambda _: 1.02))
    assert method.ask().centre[0] < 0.55


@pytest.mark.parametrize("kind", [Lecture, KohlStone])
@pytest.mark.parametrize("spare", range(6))
def test_trimming_leaves_a_classic_rule_trials_to_probe_with(kind, spare):
    method, roles = veering(kind, kind.fewest_trials(12) + spare), []
    while len(roles) < method.problem.trials and not method.cannot_go_on():
        asked = method.ask()
        roles.append(asked.memory["role"])
        method.tell(veered(asked.point, asked))
    assert roles.count("probe") >= 11


def test_a_step_stays_within_the_limit_of_each_of_two_servos_that_heat_in_opposite_ways():
    def heats(point):
        first, second = point[:2] - 0.5
        return 0.97 * np.exp(3 * np.array([first + second, first - second]))

    def rows(points):
        return np.array(list(map(heats, points)))

    limit = limited_by(lambda point: heats(point).max())
    problem = plain_problem(START, 30, is_designed=True, servo_heats=rows, **limit)
    end = Edge(problem, START, np.full(12, 0.04), tries=1).end(START + 0.05)
    assert heats(end).max() <= 1 and end[2:] == pytest.approx(0.55)


def test_it_leaves_a_gait_that_a_shorter_runway_rules_out():
    before = searched(AWAY, None, 0, most=20)
    method = Gradient(replace(before.problem, fits=lambda point: point[0] < 0.52))
    for seen in before.references + before.searches:
        method.tell(seen)
    assert before.ask().centre[0] > 0.55 and method.ask().point[0] < 0.52


def test_nudges_shrink_on_a_robot_whose_peak_is_sharper_than_its_twins():
    def last_nudge(sharpness):
        method = searched(START, twins_of(START), 0, 6, sharpness, is_designed=True)
        return np.linalg.norm(method.searches[-1].point - method.searches[-1].proposal.centre)

    assert last_nudge(15) < 0.65 * last_nudge(1)


def test_walks_overrule_a_gradient_that_points_the_wrong_way():
    method = searched(AWAY, twins_of(2 * START - AWAY), 0)
    first, *_, last = (
        m["working"] for s in method.searches if "working" in (m := s.proposal.memory)
    )
    assert np.dot(first["gradient"], AWAY - START) < 0
    assert np.mean(last["from_robot"]) > 0.4 and np.mean(first["from_robot"]) < 0.05
    assert hill(method.recommend(), AWAY) > 1.1 * hill(START, AWAY)


def test_with_no_twins_it_climbs_and_neither_walks_nor_keeps_what_is_too_hot():
    def heat(point):
        return 0.8 + 4 * (point[0] - 0.5)

    method = searched(AWAY, None, 0, most=30, heat=heat)
    assert hill(method.recommend(), AWAY) > 1.25 * hill(START, AWAY)
    assert (
        max(heat(each) for each in (method.recommend(), *(s.point for s in method.searches))) <= 1
    )


def arm(*speeds):
    return Twins([START.tolist()], {"speed": [list(speeds)]}, [0], [0.1])


@pytest.mark.parametrize(
    ("truth", "walked", "chosen"),
    [
        ((0.10, 0.25, 0.40), [1, 2], 2),  # like the strong twins
        ((0.02, 0.10, 0.03), [1], 1),  # like the weak ones, which rule the bold design out
        ((0.10, None, 0.40), [1], 0),  # it fell on the gentle design
        ((0.10, 0.25, None), [1, 2], 1),
    ],
)
def test_the_bandit_walks_the_gentle_design_first_and_a_bolder_one_if_that_promises(
    truth, walked, chosen
):
    def seen(place):
        speed = truth[place] or 0.0
        return Observation(START, speed, fell=not truth[place], metrics={"speed": speed})

    arms = [arm(0.1, 0.1, 0.02, 0.02), arm(0.24, 0.26, 0.1, 0.09), arm(0.4, 0.42, 0.02, 0.03)]
    walks, order = [[seen(0)], [], []], []
    while (place := Bandit(arms, walks, MODEL).next_arm()) is not None:
        order.append(place)
        walks[place].append(seen(place))
    assert (order, Bandit(arms, walks, MODEL).best) == (walked, chosen)


def test_a_design_that_runs_hot_on_the_robot_gives_way_to_a_slower_one():
    def seen(speed, heat):
        return [Observation(START, speed, metrics={"speed": speed, "servo_heat": heat})]

    arms = [arm(0.1, 0.1), arm(0.4, 0.4), arm(0.5, 0.5)]
    walks = ([seen(0.1, 0.4), seen(0.4, 0.7), seen(0.5, heat)] for heat in (0.8, 1.15))
    assert [Bandit(arms, each, MODEL).best for each in walks] == [2, 1]
