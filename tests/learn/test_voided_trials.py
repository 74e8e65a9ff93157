"""A trial may be voided long after it was told, and each method is then told the rest afresh."""

from pkgutil import resolve_name

import numpy as np
import pytest

from robotrl.learn import METHODS
from robotrl.learn.method import Observation
from tests.learn.problems import plain_problem

SLOPES = np.linspace(-1, 1.2, 12)
BRIEF = plain_problem(np.full(12, 0.5), 80)


def told(name, walks):
    method = resolve_name(METHODS[name])(BRIEF)
    for seen in [Observation(BRIEF.start, speed(BRIEF.start))] * 3 + walks:
        method.tell(seen)
    return method


def speed(point):
    return 2 + SLOPES @ point


def search(method, trials):
    for _ in range(trials):
        asked = method.ask()
        method.tell(Observation(asked.point, speed(asked.point), proposal=asked))
    return method


@pytest.mark.parametrize("name", ["lecture", "kohl-stone"])
def test_a_voided_probe_is_the_next_to_be_walked(name):
    walks = search(told(name, []), 9).searches
    voided = walks.pop(4)
    assert told(name, walks).ask().point == pytest.approx(voided.point)


@pytest.mark.parametrize("trials", [5, 13])
def test_the_lectures_rule_walks_theta_again_if_its_only_walk_is_voided(trials):
    method = told("lecture", search(told("lecture", []), trials).searches[1:])
    assert method.ask().point == pytest.approx(BRIEF.start)
    assert search(method, 14 - trials).ask().gradient == pytest.approx(SLOPES)


@pytest.mark.parametrize(("name", "trials"), [("lecture", 30), ("kohl-stone", 34), ("pooled", 6)])
def test_a_method_climbs_on_without_its_first_trials(name, trials):
    walks = search(told(name, []), trials).searches
    method = search(told(name, walks[trials // 2 :]), trials // 2)
    assert speed(method.recommend()) > speed(BRIEF.start) + 0.1
