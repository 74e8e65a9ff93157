import numpy as np
import pytest

from robotrl.learn.bandit import Finalists, bandit_trials


def test_the_bound_is_ucb1_scaled_by_the_noise():
    # After five walks, the bonuses differ by sqrt(2 ln 5) * (1 - 1/2) = 0.897 noises.
    for gap, chosen in ((0.0896, 1), (0.0898, 0)):
        assert Finalists(np.array([1, 1 - gap]), np.array([4, 1]), 0.1).next_finalist() == chosen


def test_a_lucky_walk_seldom_wins():
    speeds, wins = [0.85, 1.0, 0.9], 0
    rng = np.random.default_rng(0)
    for _ in range(200):
        totals, walks = np.array([1.15, 1.05, 1.0]), np.ones(3)
        for _ in range(9):
            finalist = Finalists(totals / walks, walks, 0.1).next_finalist()
            totals[finalist] += rng.normal(speeds[finalist], 0.1)
            walks[finalist] += 1
        wins += Finalists(totals / walks, walks, 0.1).ranking()[0] == 1
    assert wins > 160


def test_a_proven_finalist_outranks_one_that_is_slightly_faster_on_one_walk():
    assert Finalists(np.array([1.03, 1.0]), np.array([1, 6]), 0.1).ranking() == [1, 0]


@pytest.mark.parametrize(("trials", "spent"), [(1, 0), (7, 0), (12, 2), (60, 5), (10_000, 12)])
def test_it_takes_only_the_last_few_trials(trials, spent):
    assert bandit_trials(trials) == spent
