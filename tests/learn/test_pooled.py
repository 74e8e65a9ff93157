import json
from dataclasses import replace

import numpy as np
import pytest
from pydantic import TypeAdapter

from robotrl.learn.ensemble import summarised
from robotrl.learn.kohl_stone import KohlStone
from robotrl.learn.method import Observation
from robotrl.learn.pooled import Pooled
from robotrl.learn.prior import Prior
from robotrl.learn.score_model import MetricPrior, ScoreModel, constant
from robotrl.learn.surrogate import relevant
from tests.learn.problems import plain_problem

MIDDLE = np.full(12, 0.5)
SUMMIT = np.linspace(0.15, 0.85, 12)


def hill(point, summit=SUMMIT):
    return 1.5 * float(np.exp(-((point - summit) ** 2).sum()))


def begin(trials, kind=Pooled, seed=0, **problem):
    return kind(plain_problem(MIDDLE, trials, seed, **problem))


def search(method, speed, noise=0.0, charge=lambda walk: (0, walk, 1.0), tilt=lambda _: None):
    """As the bench does it. `charge` gives the battery, its walks so far, and their strength."""
    rng = np.random.default_rng(method.problem.seed)
    while len(method.searches) < method.problem.trials:
        walk = len(method.searches) + len(method.references)
        proposal = None if walk < 3 or walk % 21 == 2 else method.ask()
        point = proposal.point if proposal else MIDDLE
        battery, age, strength = charge(walk)
        fell = (tilt(point) or 0) > 0.6
        measured = 0.0 if fell else speed(point) * strength * rng.normal(1, noise)
        method.tell(Observation(point, measured, fell, False, battery, age, proposal, tilt(point)))
    return method


@pytest.fixture(scope="module")
def climbed():
    return search(begin(50), hill, noise=0.02)


def test_it_climbs_further_than_a_classic_rule(climbed):
    classic = search(begin(50, KohlStone), hill, noise=0.02)
    assert hill(climbed.recommend()) > max(0.9 * hill(SUMMIT), hill(classic.recommend()))


def test_each_search_trial_perturbs_every_parameter(climbed):
    for seen in climbed.searches:
        inside = (seen.proposal.centre > 0) & (seen.proposal.centre < 1)
        assert (seen.point != seen.proposal.centre)[inside].all()
        assert seen.point.min() >= 0 and seen.point.max() <= 1


def test_error_bars_cover_the_true_gradient_and_shrink(climbed):
    proposals = [seen.proposal for seen in climbed.searches]
    errors = [
        (p.gradient + 2 * (p.centre - SUMMIT) * hill(p.centre)) / p.gradient_sd for p in proposals
    ]
    assert (np.abs(errors) < 2).mean() > 0.9
    assert np.std(errors) > 0.3  # nor are they so wide as to say nothing
    assert proposals[-1].gradient_sd.mean() < 0.6 * proposals[0].gradient_sd.mean()


def test_the_winner_has_walked(climbed):
    assert climbed.recommend().tolist() in [seen.point.tolist() for seen in climbed.searches]


@pytest.mark.parametrize("told", [0, 1, 20, 48])
def test_a_new_method_told_the_same_trials_asks_the_same(climbed, told):
    method = begin(50)
    for seen in climbed.references[: 3 + told // 20]:
        method.tell(seen)
    for seen in climbed.searches[:told]:
        memory = json.loads(json.dumps(seen.proposal.memory))
        method.tell(replace(seen, proposal=replace(seen.proposal, memory=memory)))
    method.recommend()
    assert (method.ask().point == climbed.searches[told].point).all()


def test_it_is_done_on_a_plain_but_not_on_the_way_up(climbed):
    assert search(begin(36), lambda _: 1.0, noise=0.02).is_done()
    climbing = begin(50)
    for seen in climbed.references[:3] + climbed.searches[:36]:
        climbing.tell(seen)
    assert not climbing.is_done()


@pytest.mark.parametrize(
    "charge",
    [
        lambda walk: (0, walk, 1 - 0.2 * walk / 54),
        lambda walk: (walk // 25, walk % 25, 0.8 if walk < 25 else 1.0),
        lambda walk: (walk // 25, walk % 25, 1.0 if walk < 25 else 0.8),
    ],
    ids=["fade", "better battery", "worse battery"],
)
def test_a_battery_neither_hides_a_gain_nor_fakes_a_slope(charge):
    assert hill(search(begin(50), hill, 0.02, charge).recommend()) > 0.9 * hill(SUMMIT)
    level = search(begin(40), lambda _: 1.0, 0.02, charge).searches[-1].proposal
    assert np.abs(level.gradient).max() < 0.12


@pytest.mark.parametrize(("sensed", "most_falls"), [(True, 1), (False, 5)])
def test_it_keeps_away_from_a_cliff_on_the_way_up(sensed, most_falls):
    def tilt(point):
        tilt_rad = 0.6 * np.exp(4 * (point[0] - 0.8))
        return tilt_rad if sensed or tilt_rad > 0.6 else None

    method = search(begin(50), lambda point: 0.5 + point[0], tilt=tilt)
    assert sum(seen.fell for seen in method.searches) <= most_falls
    assert 0.5 < method.recommend()[0] < 0.8


def test_a_fall_shrinks_the_next_perturbation():
    method = begin(50)
    method.tell(Observation(MIDDLE, 1.0))
    bold = method.ask()
    method.tell(Observation(bold.point, 0.0, fell=True, battery_walks=1, proposal=bold))
    before, after = (np.linalg.norm(each.point - each.centre) for each in (bold, method.ask()))
    assert after < 0.7 * before


def test_a_gait_that_falls_does_not_win(climbed):
    method, winner = begin(50), climbed.recommend()
    for seen in climbed.references + climbed.searches:
        fell = (seen.point == winner).all()
        method.tell(replace(seen, score=0.0, fell=True) if fell else seen)
    assert (method.recommend() != winner).any()


def test_the_pace_leads_the_way_but_rises_gradually():
    def pace(points):
        return np.exp(6 * (points[:, 0] - 0.5))

    method = search(begin(14, nominal_speeds=pace), lambda point: 0.7 * pace(point[None])[0])
    paces = pace(np.array([MIDDLE, *(seen.point for seen in method.searches)]))
    assert (paces[1:] <= 1.5001 * np.maximum.accumulate(paces)[:-1]).all()
    assert method.recommend()[0] == 1


@pytest.mark.parametrize("edge", ["fits", "heat"])
def test_it_asks_only_for_walkable_gaits_and_backs_off_when_the_limit_tightens(edge):
    limit = 0.7
    checks = {"fits": lambda point: point[0] < limit, "heat": lambda point: point[0] / limit}
    method = search(begin(25, **{edge: checks[edge]}), lambda point: point[0])
    assert max(seen.point[0] for seen in method.searches) < limit
    assert method.recommend()[0] > 0.62
    limit = 0.6
    assert method.recommend()[0] < limit


@pytest.mark.parametrize(("speeds", "enlarged"), [((1, 1.02, 0.98), False), ((1, 1.3, 0.7), True)])
def test_a_noisy_baseline_enlarges_the_perturbations(speeds, enlarged):
    method = begin(60)
    for walk, speed in enumerate(speeds):
        method.tell(Observation(MIDDLE, speed, battery_walks=walk))
    assert (method.epsilon > Pooled.default_epsilon) == enlarged == bool(method.remark())


def test_a_lesson_is_approached_gradually_and_overruled_where_it_is_wrong(climbed):
    prior = stored(Prior(warm_starts=[climbed.warm_start()]))
    taught = search(begin(8, prior=prior), hill, 0.02)
    assert np.linalg.norm(taught.searches[0].proposal.centre - MIDDLE) <= taught.step + 1e-9
    assert hill(taught.recommend()) > 1.15 * hill(search(begin(8), hill, 0.02).recommend())
    misled = search(begin(50, prior=prior), lambda point: hill(point, 1 - SUMMIT), 0.02)
    assert hill(misled.recommend(), 1 - SUMMIT) > 0.85 * hill(SUMMIT)


def twins_of(summits, sways=None):
    """A prior in which each twin has a hill of its own, and may show which it is by its sway."""
    rng, level = np.random.default_rng(0), constant(1.0)
    evidence = {"sway_deg": MetricPrior(level, constant(0), 0.2, 0.02, is_logarithmic=True)}
    model = ScoreModel({"speed": MetricPrior(level)}, level, lambda m: m["speed"], None, evidence)
    points = np.vstack([MIDDLE, *(each + rng.normal(0, 0.05, (6, 12)) for each in summits)])
    library = [
        [
            Observation(
                point, 0, tilt_rad=0.1, metrics={"speed": hill(point, summit), **sway(point)}
            )
            for summit, sway in zip(summits, sways or [lambda _: {}] * len(summits), strict=True)
        ]
        for point in points.clip(0, 1)
    ]
    prior = stored(Prior(summarised(library, model)))
    return {"prior": prior, "score_model": model}


def stored(prior):
    form = TypeAdapter(Prior)
    return form.validate_json(form.dump_json(prior))


def walk_on(method, summit, sway=lambda _: {}):
    while len(method.searches) < method.problem.trials:
        proposal = method.ask() if method.references else None
        point = proposal.point if proposal else MIDDLE
        metrics = {"speed": hill(point, summit), **sway(point)}
        method.tell(Observation(point, metrics["speed"], proposal=proposal, metrics=metrics))
    return method


def test_walks_pick_out_the_twin_that_is_right_and_overrule_them_all_if_none_is():
    twins = twins_of([SUMMIT, 1 - SUMMIT, SUMMIT[::-1] ** 2, np.roll(SUMMIT, 6)])
    assert hill(walk_on(begin(5, **twins), SUMMIT).recommend()) > 0.93 * hill(SUMMIT)
    elsewhere = np.tile([0.25, 0.75], 6)
    assert hill(walk_on(begin(40, **twins), elsewhere).recommend(), elsewhere) > 0.85 * hill(SUMMIT)


@pytest.mark.parametrize("twin", [0, 1])
def test_the_sway_of_the_baseline_tells_which_twin_to_follow(twin):
    summits = [SUMMIT, 1 - SUMMIT]
    sways = [lambda _: {"sway_deg": 1.0}, lambda _: {"sway_deg": 4.0}]
    first = walk_on(begin(1, **twins_of(summits, sways)), summits[twin], sways[twin]).searches[0]
    assert first.score > 0.9 * hill(SUMMIT)


def test_twins_that_all_fall_give_no_prior():
    model = begin(1).problem.score_model
    assert summarised([[Observation(MIDDLE, 0.0, fell=True)] * 4], model) is None


def test_a_long_run_keeps_its_nearest_walks_and_its_falls():
    points = np.random.default_rng(0).random((3000, 12))
    walks = [Observation(point, 0.0, fell=index % 100 == 0) for index, point in enumerate(points)]
    kept = relevant(walks, points[1])
    assert len(kept) == 240 and kept[0] is walks[1]
    assert sum(seen.fell for seen in kept) == 30
