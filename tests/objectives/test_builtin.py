import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import robotrl
from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.specs import Limit, TuneSpec
from robotrl.bench.objectives import OBJECTIVES, objective_named
from robotrl.bench.operator import Operator
from robotrl.bench.scoring import Scorer
from robotrl.gait.file import gait_text
from robotrl.gait.named import NamedGait
from robotrl.gait.reflex import Reflex
from robotrl.runs.goal import Goal
from robotrl.runs.options import describe_bench
from robotrl.runs.walk import compare, walk
from robotrl.ui.report.trial_figures import frontier
from tests.support import BRISK, space_of, table_text

SPACE = space_of("quad12")
QUICK = {"walk_s": 1, "check_pairs": 3, "seed": 7}


def made_up(number=1, outcome="walked", **metrics):
    usual = {"speed_m_s": 0.1, "turn_rad_s": 0.0, "sway_rad": 0.05, "power_w": 4.0}
    facts = {"phase": "search", "battery": 0, "battery_walks": 0, "stride_time_s": 3.0}
    walk = usual | metrics if outcome == "walked" else {}
    return Trial(number=number, outcome=outcome, gait=SPACE.start, **facts, **walk)


@pytest.mark.parametrize(
    ("objective", "start"),
    [  # The usual start is already steady and thrifty, so these have a flaw to mend.
        ("efficiency", SPACE.start | {"stride_m": 0.026, "period_s": 1.3}),
        ("steadiness", SPACE.start | {"stride_m": 0.04, "rear_phase": 0.62}),
        ("backward", "start"),
    ],
)
def test_each_objective_gains_in_its_own_terms(objective, start):
    check = robotrl.tune(
        objective=objective, start=start, method="pooled", trials=12, **QUICK
    ).check
    start, tuned = check.values
    assert check.verdict == "better"
    assert (start / tuned if objective == "steadiness" else tuned / start) > 1.5
    if objective == "backward":
        assert check.speeds_m_s[1] < check.speeds_m_s[0] < 0
    else:
        assert check.speeds_m_s[1] > 0.95 * check.speeds_m_s[0] and check.limits[0].met


@pytest.mark.slow
def test_a_spin_is_tuned_saved_and_walked_within_what_a_cable_allows(inline_cli, tmp_path):
    bench = ("--runway", 1.5, "--json")
    search = ("--method", "pooled", "--trials", 10, "--check-pairs", 4)
    tuned = inline_cli("tune", "--objective", "right", *search, "--out", "r", *bench)
    assert json.loads(tuned.stdout)["verdict"] == "better" and "turning right" in tuned.stderr
    walked = json.loads(inline_cli("walk", "r/gait.yaml", "--walk-time", 20, *bench).stdout)
    assert walked["metrics"]["turn_deg_s"] < -30 and abs(walked["speed_m_s"]) < 0.03
    assert 90 < walked["heading_drift_deg"] < 540
    assert walked["estimated"] == ["power_w", "servo_heat"]
    page = (tmp_path / "r" / "report.html").read_text()
    assert (
        "turning right (deg/s)" in page and "power (estimated)" in page and "frontier" not in page
    )


@pytest.mark.parametrize(
    ("method", "trials"), [("pooled", 10), ("lecture", 26), ("kohl-stone", 30)]
)
def test_a_limit_holds_for_every_method(method, trials):
    tuned = robotrl.tune(method=method, trials=trials, require="speed_m_s<=0.11", **QUICK)
    assert max(trial.speed_m_s for trial in tuned.trials) > 0.095
    assert tuned.check.limits[0].met and tuned.check.measured_m_s[1] <= 0.11


def test_a_gait_that_breaks_its_limit_is_not_proven(inline_cli, tmp_path):
    quick = SPACE.start | BRISK
    lines = "".join(f"  {name}: {value}\n" for name, value in quick.items())
    (tmp_path / "q.yaml").write_text(f"format_version: 1\nrobot: quad12\nparameters:\n{lines}")
    flags = "--repeats", 3, "--walk-time", 1, "--require", "Power_W <= 1,5", "--json"
    done = inline_cli("compare", "start", "q.yaml", *flags)
    result = json.loads(done.stdout)
    assert result["gain_interval"][0] > 0 and result["verdict"] == "not proven"
    assert "power_w<=1.5 is BROKEN" in done.stderr


@given(st.sampled_from([*OBJECTIVES, "mine.py:f"]), st.lists(st.floats(-1, 1), max_size=4))
def test_a_fall_is_worst_under_every_objective(name, sizes):
    walks = [
        made_up(number, speed_m_s=size, turn_rad_s=size / 4, sway_rad=abs(size))
        for number, size in enumerate(sizes)
    ]
    scores, fall = {number: 100 * size for number, size in enumerate(sizes)}, made_up(9, "fell")
    limits = (Limit(metric="power_w", relation="<=", bound=1),)
    scorer = Scorer(
        TuneSpec(method="", objective=name, limits=limits), SPACE, SPACE.start, [], scores
    )
    *walked, fell = (scorer.observation(trial).score for trial in [*walks, fall])
    assert all(fell < score for score in walked)
    objective = objective_named(name, scores)
    *walked, fell = objective.values([*walks, fall])
    assert all(objective.sign * (value - fell) > 0 for value in walked)


def test_the_starting_speed_is_kept_unless_a_limit_says_otherwise():
    def prefers_the_slow_gait(*limits):
        spec = TuneSpec(method="", objective="steadiness", limits=limits)
        scorer = Scorer(spec, SPACE, SPACE.start, [made_up()])
        slow, brisk = made_up(speed_m_s=0.06, sway_rad=0.02), made_up(speed_m_s=0.11, sway_rad=0.04)
        return scorer.observation(slow).score > scorer.observation(brisk).score

    assert not prefers_the_slow_gait()
    assert not prefers_the_slow_gait(Limit(metric="speed_m_s", relation="<=", bound=0.3))
    assert prefers_the_slow_gait(Limit(metric="speed_m_s", relation=">=", bound=0.03))


@pytest.mark.parametrize(
    ("asked", "remedy"),
    [
        ({"robot": "quad12-feetech", "objective": "steadiness"}, "needs an IMU"),
        ({"robot": "quad12-feetech", "require": "sway_deg<=2"}, "needs an IMU"),
        ({"objective": "backward", "measure": "range"}, "Use --measure tape"),
        ({"objective": "eficiency"}, "Did you mean 'efficiency'"),
        ({"require": "power<=3"}, "Did you mean 'power_w'"),
        ({"require": "power_w"}, "in quotes"),
        ({"require": ["power_w<=3", "power_w>=4"]}, "no walk can meet"),
    ],
)
def test_what_cannot_be_observed_or_met_is_refused_before_anything_moves(asked, remedy, tmp_path):
    with pytest.raises(robotrl.InputError, match=remedy):
        robotrl.tune(out=tmp_path / "run", **asked)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("stride", "words"), [((-0.8, 0), "go backwards"), ((0, 0.5), "turn on the spot")]
)
def test_a_table_is_refused_by_a_sensor_that_cannot_follow_it(tmp_path, stride, words):
    (table := tmp_path / "t.csv").write_text(
        table_text(SPACE, SPACE.family.cycle(SPACE.start, *stride))
    )
    with pytest.raises(robotrl.InputError, match=words):
        compare(describe_bench(measure="range"), ("start", str(table)), 2, Operator())
    with pytest.raises(robotrl.InputError, match=words):
        walk(describe_bench(measure="range"), str(table), 1, Operator())


@pytest.mark.usefixtures("formula_start")
def test_a_scripts_gait_is_refused_by_a_sensor_that_cannot_follow_it():
    with (
        robotrl.connect(measure="range", params={"forward": (-1, 1)}) as bench,
        pytest.raises(robotrl.InputError, match="go backwards"),
    ):
        bench.trial(SPACE.start | {"forward": -1})


def test_every_walk_records_its_metrics_and_the_estimate_follows_the_twin():
    quick = SPACE.start | BRISK | {"skew": 0.1}
    with robotrl.connect(world="ideal") as bench:
        slow, fast = (bench.trial(gait) for gait in (SPACE.start, quick))
    turned_deg = math.degrees(fast.heading_drift_rad)
    assert fast.metrics["turn_deg_s"] * fast.stride_time_s == pytest.approx(turned_deg, rel=0.15)
    assert 0 < math.radians(slow.metrics["sway_deg"]) < slow.max_tilt_rad
    assert fast.metrics["power_w"] > 12 * 0.015 * SPACE.family.body.servo.stall_power_w  # idling
    for trial, gait in ((slow, SPACE.start), (fast, quick)):
        for name, value in SPACE.family.demand.estimates(SPACE.family.cycle(gait)).items():
            assert 0.4 < value / trial.metrics[name] < 1.2


def test_the_frontier_holds_what_no_walk_beats_in_both():
    assert frontier([(2, 0.1), (1, 0.2), (3, 0.2), (4, 0.5), (1, 0.1)]) == [(1, 0.2), (4, 0.5)]


def test_doctor_shows_each_servos_margin(inline_cli):
    checks = json.loads(inline_cli("doctor", "--json").stdout)["checks"]
    margins = [check["detail"].split() for check in checks if check["topic"] == "margin"]
    spare = {words[0]: int(words[2].rstrip("%")) for words in margins}
    assert list(spare) == SPACE.family.body.joint_names
    assert 0 < spare["left_front_knee"] < spare["left_front_hip"] <= 100


def compared(tmp_path, objective, reflex=None, **changes):
    gait = NamedGait("other", SPACE.start | changes, reflex=reflex)
    (tmp_path / "other.yaml").write_text(gait_text(gait, "quad12", ""))
    names = "start", str(tmp_path / "other.yaml")
    return compare(describe_bench(walk_s=2), names, 3, Operator(), Goal.of(objective)).comparison


def test_standing_still_is_not_steadier(tmp_path):
    check = compared(tmp_path, "steadiness", stride_m=0, front_lift_m=0, rear_lift_m=0)
    assert check.gain_interval[0] > 0 and check.verdict == "not proven"


def test_a_reflex_that_fails_to_steer_excuses_no_veer(tmp_path):
    feeble = Reflex(heading_m_per_rad=-0.005)
    check = compared(tmp_path, "speed", feeble, period_s=0.7, stride_m=0.036, skew=0.4)
    assert check.speeds_m_s[1] < 0.2 * check.measured_m_s[1] and check.verdict == "slower"


def test_a_constant_in_an_objective_changes_no_verdict(tmp_path):
    check = compared(tmp_path, lambda walk: 100 + walk["speed_m_s"], **BRISK)
    assert check.verdict == "better"


def test_a_script_may_walk_a_gait_backwards():
    with robotrl.connect(walk_s=1, params={"forward": -1}) as bench:
        assert bench.trial({each.name: each.start for each in bench.parameters}).speed_m_s < -0.05
