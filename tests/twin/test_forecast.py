import re
import time
from contextlib import closing

import numpy as np
import pytest

import robotrl
from robotrl.bench.heat_budget import HeatBudget, longest_walk_s
from robotrl.bench.operator import Operator
from robotrl.body.motor import bearable_s, warmed
from robotrl.driving.export.command import export
from robotrl.gait.file import gait_text
from robotrl.gait.gait import Gait
from robotrl.gait.named import NamedGait
from robotrl.runs.options import describe_bench
from robotrl.runs.walk import walk
from robotrl.twin.forecast import Forecast
from robotrl.twin.population import plausible_twins, population_of
from robotrl.twin.quick_walk import quick_walk
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.support import BRISK, both_engines, space_of

FAMILY = space_of("quad12").family
# Its legs push against each other, which only a walk in the twin shows.
HOT = FAMILY.start | {"period_s": 0.5, "duty": 0.6, "front_lift_m": 0.016, "rear_lift_m": 0.018}
# As an earlier search tuned it: cool enough to try, and too hot to keep.
EDGE = Gait(
    {
        "period_s": 0.5606,
        "duty": 0.8,
        "stride_m": 0.0649,
        "front_lift_m": 0.0235,
        "rear_lift_m": 0.0248,
        "front_height_m": 0.0964,
        "rear_height_m": 0.0707,
        "front_offset_m": 0.0041,
        "rear_offset_m": -0.0415,
        "rear_phase": 0.464,
        "skew": -0.0101,
        "lift_bias": 0.6,
    }
)


@both_engines
def test_a_quick_walk_owes_nothing_to_the_one_before(engine):
    """Forecasts are remembered on this ground, by the suite too, which would hide the fault."""
    twin, cycle = Twin(FAMILY.body, load_world("ideal"), 0, engine=engine), FAMILY.cycle(HOT)
    with closing(twin):
        first, again = (quick_walk(twin, cycle, 0.2) for _ in range(2))
    assert (again.speed_m_s, again.power_w) == (first.speed_m_s, first.power_w)


def test_a_hot_gait_that_the_rough_check_passes_is_rejected_without_a_step():
    assert FAMILY.objection(HOT) is None
    with robotrl.connect() as bench:
        assert not bench.walkable(HOT)
        trial = bench.trial(HOT)
    assert (trial.rejected, trial.robot_time_s) == (True, 0)
    assert "may heat its servo" in trial.reason


def test_a_hot_gait_is_exported_and_walked_for_as_long_as_it_can_be_borne(tmp_path, monkeypatch):
    monkeypatch.setattr("robotrl.body.motor.THERMAL_S", 20.0)  # so that a short walk shows it
    (tmp_path / "hot.yaml").write_text(gait_text(NamedGait("", HOT), "quad12", ""))
    assert export(tmp_path / "hot.yaml", "csv", tmp_path / "hot.csv").files
    hotter = FAMILY.start | {"rear_offset_m": 0.0}
    (tmp_path / "hotter.yaml").write_text(gait_text(NamedGait("", hotter), "quad12", ""))
    run = walk(describe_bench(walk_s=30), str(tmp_path / "hotter.yaml"), 1, Operator())
    [trial] = run.trials
    assert trial.servo_heat > 1 and "its walks are cut to" in run.notices[0]
    assert 5 < trial.stride_time_s < min(bearable_s(trial.servo_heat), 20)


@pytest.mark.parametrize(
    ("gait", "is_within_rule"), [(FAMILY.start | BRISK | {"period_s": 0.55}, True), (EDGE, False)]
)
def test_an_export_gives_the_judges_heat_where_the_quick_estimate_is_wrong(
    gait, is_within_rule, tmp_path
):
    (tmp_path / "gait.yaml").write_text(gait_text(NamedGait("", gait), "quad12", ""))
    notes = " ".join(export(tmp_path / "gait.yaml", "csv", tmp_path / "gait.csv").notes)
    assert (int(re.search(r"reaches (\d+)%", notes)[1]) <= 120) == is_within_rule
    assert (Forecast(FAMILY).most_heats(FAMILY.cycle(gait)).max() <= 1.2) != is_within_rule


def test_servos_rest_until_they_can_bear_the_next_walk():
    budget, heats = HeatBudget(), np.array([0.5, 3.0])
    assert budget.rest_before_s(heats, 10) == 0
    budget.add(heats, longest_walk_s(heats), time.monotonic())
    rest_s = budget.rest_before_s(heats, 10)
    assert warmed(warmed(np.ones(1), 0, rest_s), 3.0, 10) == pytest.approx(1, abs=0.01)


def test_a_search_keeps_only_a_gait_that_is_cool_in_twins_it_never_saw():
    class Hasty:
        def __init__(self, start, rng):
            self.point = start

        def ask(self):
            return self.point

        def tell(self, point, score): ...

        def recommend(self):
            return space_of("quad12").point(EDGE)

    def heats(gait):
        specs = plausible_twins(FAMILY.body, 40, seed=99)
        walks = population_of(FAMILY.body).walk_in_each(specs, FAMILY.cycle(gait), 1.2)
        return np.quantile([each.heats.max() for each in walks], [0.5, 0.9])

    kept = robotrl.tune(method=Hasty, trials=1, check_pairs=0, walk_s=1).gait
    kept = Gait(kept)
    forecast = Forecast(FAMILY)
    assert forecast.strain(FAMILY.cycle(EDGE)) <= 1
    assert not forecast.stays_cool(FAMILY.cycle(EDGE), {})
    assert (heats(kept) <= [1, 1.2]).all()
    assert EDGE["period_s"] < kept["period_s"] < FAMILY.start["period_s"]


def test_a_gait_that_topples_a_twin_is_not_tried_and_a_leap_is_walked_briefly():
    space = space_of("quad12")
    gaits = [FAMILY.start | {"period_s": 1.2}, EDGE]

    class Bold:
        def __init__(self, start, rng):
            self.recommend, self.tell = lambda: start, lambda *_: None
            self.ask = map(space.point, gaits).__next__

        ask = tell = recommend = None

    start, *_, slow, leap = robotrl.tune(method=Bold, trials=2, check_pairs=0).trials
    assert slow.rejected and "topples" in slow.reason
    assert leap.outcome == "walked" and leap.stride_time_s < 0.6 * start.stride_time_s


def test_walks_rule_out_a_twin_that_lurches_but_never_most_twins(monkeypatch):
    start, walked, tried = (FAMILY.cycle(FAMILY.start.slower(each)) for each in (1, 0.9, 0.8))
    one, most = np.arange(12) < 1, np.arange(12) < 7

    def topples(lurching, robot_deg):
        tilts_deg = {start: np.full(12, 8), walked: 8 + 14 * lurching, tried: 8 + 27 * one}
        monkeypatch.setattr(Forecast, "_tilts_rad", lambda _, cycle: np.radians(tilts_deg[cycle]))
        return Forecast(FAMILY).topples(tried, start, {walked: np.radians(robot_deg)})

    assert not topples(one, 8)
    assert topples(one, 20) and topples(most, 8)


def test_the_first_walk_of_a_fast_start_is_short():
    fast = space_of("hexapod").family.start.slower(0.6)
    first, second, *_ = robotrl.tune("hexapod", start=fast, trials=1, check_pairs=0).trials
    assert first.stride_time_s < 0.7 * second.stride_time_s


def test_a_hot_start_is_eased(tmp_path):
    (tmp_path / "hot.yaml").write_text(gait_text(NamedGait("", HOT), "quad12", ""))
    eased = robotrl.tune(start=tmp_path / "hot.yaml", trials=1, check_pairs=0, walk_s=1).trials[0]
    assert HOT["period_s"] < eased.gait["period_s"] < FAMILY.start["period_s"]
    assert eased.servo_heat < 1


@both_engines
def test_what_it_foresees_is_what_the_twin_then_does(engine):
    forecast = Forecast(FAMILY)
    with robotrl.connect(world="ideal", walk_s=2, engine=engine) as bench:
        for gait in (FAMILY.start, FAMILY.start | BRISK):
            trial, foreseen = bench.trial(gait), forecast.effort(FAMILY.cycle(gait))
            assert foreseen["power_w"] == pytest.approx(trial.power_w, rel=0.15)
            assert foreseen["servo_heat"] == pytest.approx(trial.servo_heat, rel=0.25)
