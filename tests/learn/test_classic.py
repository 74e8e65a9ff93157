from dataclasses import replace
from itertools import chain, groupby

import numpy as np
import pytest

from robotrl.learn.drift import Drift
from robotrl.learn.kohl_stone import KohlStone
from robotrl.learn.lecture import Lecture
from robotrl.learn.method import Observation, Proposal
from tests.learn.problems import plain_problem

SLOPES = np.linspace(-1, 1.2, 12)
MIDDLE = np.full(12, 0.5)
LOW = np.r_[0.1, np.full(11, 0.5)]
both = pytest.mark.parametrize("kind", [Lecture, KohlStone])


def run(kind, speed, trials, start=MIDDLE, budget=None, **problem):
    """A baseline and a search. A speed of None is a fall."""
    method = kind(plain_problem(start, budget or trials, **problem))
    for proposal in chain([None] * 3, (method.ask() for _ in range(trials))):
        point = proposal.point if proposal else start
        score = speed(point)
        method.tell(Observation(point, score or 0.0, fell=score is None, proposal=proposal))
    return method


def replayed(method, searches, **changes):
    again = type(method)(replace(method.problem, **changes))
    for seen in method.references + searches:
        again.tell(seen)
    return again


def walks_of(method, point):
    return [seen for seen in method.searches if np.allclose(seen.point, point, atol=1e-6)]


def cliff(point):
    """A slope that gets steeper, up to an edge with a poor plain beyond it."""
    return np.exp(5 * (point[0] - 0.3)) + 0.1 * point[1] if point[0] < 0.8 else 0.5


def test_every_step_of_the_lectures_rule_is_exactly_the_slides():
    rng = np.random.default_rng(0)
    method = run(Lecture, lambda p: 2 - 4 * ((p - 0.6) ** 2).sum() + rng.normal(0, 0.01), 150)
    searches = [seen for seen in method.searches if seen.proposal.memory["role"] != "final"]
    steps = {s.proposal.iteration: s.proposal for s in searches if "from" in s.proposal.memory}
    assert len({step.memory["from"] for step in steps.values()}) < len(steps)  # some went back
    for step in steps.values():
        batch = [seen for seen in searches if seen.proposal.iteration == step.memory["from"]]
        theta, epsilon = batch[0].proposal.centre, batch[0].proposal.memory["epsilon"]
        here, *moved = (
            np.mean([seen.score for seen in batch if np.allclose(seen.point, point)])
            for point in (theta, *(theta + epsilon * np.eye(12)))
        )
        gradient = (np.array(moved) - here) / epsilon
        assert step.gradient == pytest.approx(gradient)
        assert step.centre == pytest.approx(theta + step.memory["alpha"] * gradient)


@pytest.mark.parametrize(("size", "length"), [(0.1, 0.01 * np.linalg.norm(SLOPES)), (50, 0.2)])
def test_the_lectures_alpha_is_the_users_until_the_step_would_be_too_long(size, length):
    method = run(Lecture, lambda point: size * SLOPES @ point, 13, budget=50, step=0.1)
    assert sorted(np.count_nonzero(s.point - MIDDLE) for s in method.searches) == [0] + [1] * 12
    assert np.linalg.norm(method.ask().centre - MIDDLE) == pytest.approx(length)


def test_kohl_and_stone_take_a_step_of_fixed_length_uphill():
    method = run(KohlStone, lambda point: SLOPES @ point, 15, budget=50, epsilon=0.05, step=0.1)
    signs = np.sign([seen.point - MIDDLE for seen in method.searches])
    assert all(((signs == sign).sum(axis=0) == 5).all() for sign in (-1, 0, 1))
    move = method.ask().centre - MIDDLE
    assert np.linalg.norm(move) == pytest.approx(0.1)
    assert move @ SLOPES / np.linalg.norm(SLOPES) > 0.05


@both
@pytest.mark.parametrize("speed", [1.0, None])
def test_they_stay_put_on_a_plateau_or_if_everything_falls(kind, speed):
    assert (run(kind, lambda _: speed, 60).recommend() == MIDDLE).all()


@both
def test_whenever_they_stop_they_keep_the_best_walked_iterate(kind):
    method = run(kind, cliff, 130, LOW, epsilon=0.02)
    assert any(seen.proposal.centre[0] >= 0.8 for seen in method.searches)
    for done in range(20, 130):
        stopped = replayed(method, method.searches[:done])
        kept = stopped.recommend()
        centres = {tuple(seen.proposal.centre) for seen in stopped.searches}
        judged = [centre for centre in centres if len(walks_of(stopped, centre)) > 1]
        assert cliff(kept) == max(map(cliff, judged))
        assert method.searches[done].proposal.memory["best"] == pytest.approx(kept, abs=1e-6)
    assert cliff(method.recommend()) > 10 * cliff(LOW)


@both
def test_the_smallest_budget_hands_back_a_better_gait_that_was_walked(kind):
    method = run(kind, cliff, kind.fewest_trials(12), LOW)
    assert walks_of(method, method.recommend())
    assert cliff(method.recommend()) > 1.2 * cliff(LOW)


@both
def test_a_lost_step_costs_one_walk_and_is_tried_again_half_as_long(kind):
    def narrow(point):
        return point[0] if np.linalg.norm(point - MIDDLE) < 0.19 else None

    method = run(kind, narrow, kind.fewest_trials(12) + 2, budget=50, epsilon=0.02, step=1 / 3)
    lost, again = (seen.proposal for seen in method.searches[-2:])
    assert [seen.fell for seen in method.searches[-2:]] == [True, False]
    assert again.centre - MIDDLE == pytest.approx((lost.centre - MIDDLE) / 2)


def until_it_stops(kind, speed, trials, may_stop=False, start=MIDDLE, **problem):
    method = run(kind, speed, 0, start, budget=trials, **problem)
    while len(method.searches) < trials:
        if method.cannot_go_on() or (may_stop and method.is_done()):
            break
        asked = method.ask()
        method.tell(Observation(asked.point, speed(asked.point), proposal=asked))
    return method


@both
@pytest.mark.parametrize("trials", [26, 29, 45])
def test_spare_trials_are_not_spent_on_one_gait_and_the_named_budget_searches_on(kind, trials):
    method = until_it_stops(kind, lambda point: SLOPES @ point, trials)
    in_a_row = groupby(tuple(seen.point) for seen in method.searches)
    assert max(len(list(walks)) for _, walks in in_a_row) <= 4
    if len(method.searches) < trials:
        named = int(method.cannot_go_on().split()[-1])
        longer = replayed(method, method.searches, trials=named)
        assert not longer.cannot_go_on() and longer.ask().memory["role"] == "probe"


@both
def test_they_are_done_on_a_plain_but_not_on_the_way_up(kind):
    assert len(until_it_stops(kind, lambda _: 1.0, 100, may_stop=True).searches) < 45
    assert len(until_it_stops(kind, lambda p: SLOPES @ p, 70, may_stop=True).searches) > 55


@both
def test_a_design_on_a_sharp_peak_is_kept_after_one_gradient(kind):
    for seed in range(5):
        noise = np.random.default_rng(seed).normal

        def peak(point, noise=noise):
            return 1 - 30 * ((point - MIDDLE) ** 2).sum() + noise(0, 0.02)

        method = until_it_stops(kind, peak, 60, may_stop=True, is_designed=True, seed=seed)
        assert peak(method.recommend(), lambda *_: 0) > 0.98
        assert len(method.searches) < 45


@both
def test_a_design_that_is_too_hot_to_keep_gives_way_to_a_probe_that_is_not(kind):
    def is_cool(point):
        return point[0] > 0.51

    method = run(kind, lambda p: -p[0], 17, is_designed=True, may_keep=is_cool)
    assert is_cool(method.recommend()) and walks_of(method, method.recommend())


@both
def test_a_run_within_the_usual_bounds_keeps_its_larger_sizes(kind):
    def nudge(**problem):
        return np.abs(run(kind, np.sum, 2, budget=50, **problem).ask().point - MIDDLE).max()

    assert nudge(is_wide=False) == pytest.approx({Lecture: 0.15, KohlStone: 0.1}[kind])
    assert nudge(is_wide=False) == pytest.approx(2 * nudge())


def test_a_probe_that_is_refused_on_both_sides_is_not_walked_as_the_centre():
    method = run(Lecture, np.sum, 13, budget=50, fits=lambda point: point[0] == 0.5)
    assert len(walks_of(method, MIDDLE)) == 1


@both
def test_on_the_edge_of_the_heat_limit_they_trade_one_parameter_for_another(kind):
    def heat(point):
        return 0.999 + 2 * (point[0] - 0.5) + 0.2 * (point[1] - 0.5)

    kept = run(kind, lambda point: point[0] + point[1], 70, heat=heat).recommend()
    assert heat(kept) <= 1 and kept[0] < 0.5 and kept[0] + kept[1] > 1.05


def test_a_step_that_would_topple_is_steadied_and_not_given_up():
    def is_steady(point):
        return point[0] - point[1] < 0.08

    def tilts(points):
        return np.exp(points[:, :1] - points[:, 1:2])

    kept = run(Lecture, lambda p: 4 * p[0], 45, is_steady=is_steady, tilts=tilts).recommend()
    assert is_steady(kept) and kept[0] > 0.8


@both
def test_one_lucky_walk_does_not_win(kind):
    method = run(kind, cliff, 90, LOW)
    for place, seen in enumerate(method.searches):
        searches = [*method.searches]
        searches[place] = replace(seen, score=1000.0)
        assert cliff(replayed(method, searches).recommend()) == cliff(method.recommend())


@both
def test_corrections_to_the_best_iterates_walks_unseat_it(kind):
    method = run(kind, lambda point: SLOPES @ point, 60)
    best = method.recommend()
    corrected = [
        replace(seen, score=0.0, fell=True) if np.allclose(seen.point, best) else seen
        for seen in method.searches
    ]
    kept = replayed(method, corrected).recommend()
    assert SLOPES @ MIDDLE < SLOPES @ kept < SLOPES @ best


@both
def test_any_earlier_trial_can_be_voided(kind):
    method = run(kind, cliff, 90, LOW, budget=150)
    for place in range(90):
        without = replayed(method, method.searches[:place] + method.searches[place + 1 :])
        assert without.ask().iteration >= method.searches[-2].proposal.iteration
        assert cliff(without.recommend()) > 5 * cliff(LOW)


@both
def test_scores_below_zero_are_searched_alike_and_a_fall_is_still_the_worst(kind):
    def shifted(offset):
        return run(kind, lambda p: cliff(p) + offset if p[0] < 0.8 else None, 90, LOW, step=0.25)

    above, below = shifted(0), shifted(-100)
    assert any(seen.fell for seen in below.searches)
    assert below.recommend() == pytest.approx(above.recommend(), abs=1e-6)


@both
def test_a_journal_without_memory_keeps_its_progress(kind):
    method = kind(plain_problem(LOW, 100))
    signs = run(kind, np.sum, kind.fewest_trials(12)).searches
    for number, centre in enumerate((LOW, LOW + 0.2, LOW + 0.1), 1):
        for seen in signs:
            point = centre + (seen.point - MIDDLE)
            method.tell(Observation(point, point.sum(), proposal=Proposal(point, centre, number)))
    assert method.recommend() == pytest.approx(LOW + 0.2)
    assert method.ask().iteration == 4


@both
def test_both_climb_to_a_known_summit(kind):
    summit = np.linspace(0.2, 0.8, 12)
    method = run(kind, lambda p: -((p - summit) ** 2).sum(), 400, epsilon=0.03, step=0.08)
    assert np.abs(method.recommend() - summit).max() < 0.1


@both
def test_at_a_bound_they_perturb_inwards_and_keep_moving(kind):
    start = np.r_[np.ones(6), np.full(6, 0.5)]
    method = run(kind, np.sum, 45, start, epsilon=0.1, step=0.1)
    points = np.array([seen.point for seen in method.searches])
    assert points.min() >= 0 and points.max() <= 1
    assert (points[:15, :6].min(axis=0) < 1).all()
    assert method.recommend()[6:].mean() > 0.53


@both
def test_they_keep_to_walkable_gaits(kind):
    method = run(kind, np.sum, 90, fits=lambda point: point.sum() < 6.5)
    assert max(seen.point.sum() for seen in method.searches) < 6.5
    assert method.recommend().sum() > 6.2


def test_each_iteration_is_shuffled():
    searches = run(Lecture, lambda _: 1.0, 40).searches
    order = [int(np.argmax(seen.point)) for seen in searches if seen.point.max() > 0.5]
    assert sorted(order[:12]) == sorted(order[12:24]) and order[:12] != order[12:24]


@pytest.mark.parametrize(("speeds", "enlarged"), [((1, 1.01, 0.99), False), ((1, 1.3, 0.7), True)])
def test_a_noisy_baseline_enlarges_the_perturbations_and_says_so(speeds, enlarged):
    method = KohlStone(plain_problem(MIDDLE, 15))
    for walks, speed in enumerate(speeds):
        method.tell(Observation(MIDDLE, speed, battery_walks=walks))
    size = np.abs(method.ask().point - MIDDLE).max()
    assert (size > KohlStone.wide_sizes.epsilon + 1e-9) == enlarged == bool(method.remark())


def test_fade_and_a_swap_are_taken_out():
    def seen(speed, battery, walks):
        faded = speed * (1.0, 1.1)[battery] * (1 - 0.002 * walks)
        return Observation(MIDDLE, faded, battery=battery, battery_walks=walks)

    ages = [(0, walks) for walks in (0, 1, 2, 23, 44, 65, 86)] + [(1, 0), (1, 1), (1, 22)]
    drift = Drift([seen(0.1, *age) for age in ages])
    assert drift.is_evident
    for age in ((0, 5), (0, 95), (1, 30)):
        assert drift.corrected(seen(0.3, *age)) == pytest.approx(0.3, rel=0.03)


def test_noise_alone_is_seldom_taken_for_drift():
    noisy = np.random.default_rng(0).normal(1, 0.1, (200, 10))
    drifts = [
        Drift([Observation(MIDDLE, speed, battery_walks=20 * n) for n, speed in enumerate(speeds)])
        for speeds in noisy
    ]
    assert sum(drift.is_evident for drift in drifts) < 10


def test_a_parameter_that_is_at_its_edge_does_not_hold_back_the_others():
    edge = run(Lecture, np.sum, 45).problem.start[0]
    method = run(Lecture, np.sum, 45, fits=lambda point: point[0] <= edge)
    moves = method.recommend() - method.problem.start
    assert -0.05 < moves[0] <= 0 and moves[1:].min() > 0.1
