import csv
import json
import re
import shlex

import pytest

import robotrl
from robotrl.files.text import shipped_folder
from robotrl.gait.family import Unwalkable
from robotrl.gait.file import gait_text
from robotrl.gait.named import NamedGait
from robotrl.tuning.bounds import narrowed_to_peaks
from tests.support import space_of

QUICK = {"walk_s": 1, "check_pairs": 0}


@pytest.mark.parametrize(("method", "trials"), [("gradient", 3), ("pooled", 3), ("lecture", 12)])
def test_fixed_and_bounded_parameters_hold_in_every_trial(method, trials, formula_start):
    params = {"duty": 0.78, "period_s": (0.5, 0.7), "front_lift_m": (0.018, None)}
    tuned = robotrl.tune(method=method, trials=trials, params=params, **QUICK)
    gaits = [tuned.gait, *(trial.gait for trial in tuned.trials)]
    assert {gait["duty"] for gait in gaits} == {0.78}
    assert all(0.5 <= gait["period_s"] <= 0.7 and gait["front_lift_m"] >= 0.018 for gait in gaits)
    assert len({(gait["period_s"], gait["front_lift_m"]) for gait in gaits}) > 1


def test_the_lectures_rule_gains_at_once_though_the_trot_is_a_sharp_peak():
    tuned = robotrl.tune(method="lecture", trials=18, check_pairs=2, walk_s=1.5)
    assert all(0.4 <= trial.gait["rear_phase"] <= 0.6 for trial in tuned.trials)
    assert tuned.check.values[1] > 1.2 * tuned.check.values[0]


def test_bounds_that_the_user_gave_are_not_narrowed():
    space = space_of("quad12")
    for params, ends in (((), (0, 0.15)), (["Rear_Phase=0:1"], (0, 1))):
        narrowed = narrowed_to_peaks(space, [space.start | {"rear_phase": 0.05}], params)
        assert [(p.low, p.high) for p in narrowed.free if p.name == "rear_phase"] == [ends]


def test_only_searches_what_it_names_and_the_last_step_is_worked_out(no_report, tmp_path):
    only, start = ["Duty", "period_s"], space_of("quad12").start | {"skew": 0.02}
    run = robotrl.tune(method="lecture", only=only, start=start, trials=3, out=tmp_path, **QUICK)
    moved = {name for trial in run.trials for name in start if trial.gait[name] != start[name]}
    assert moved == {"duty", "period_s"}
    rows = list(csv.DictReader((tmp_path / "iterations.csv").read_text().splitlines()))
    assert [float(row["step"]) for row in rows] == pytest.approx(
        [float(row["alpha"]) * float(row["quotient_m_s"]) for row in rows]
    )
    assert [(row["outcome"], row["new_theta"]) for row in rows] == [("no step", "")] * 2
    with pytest.raises(robotrl.InputError, match="Did you mean 'stride_m'"):
        robotrl.tune(only="stride")


def test_a_robot_file_sets_bounds_and_a_flag_overrules_it(tmp_path, formula_start):
    robot = tmp_path / "carpet.yaml"
    more = "parameters: {duty: 0.55, Rear_Lift_M: [0.031, null], stride_m: [0.02, 0.03]}\n"
    robot.write_text((shipped_folder("calibrations") / "quad12.yaml").read_text() + more)
    with robotrl.connect(robot, params={"stride_m": (0.04, 0.05)}) as bench:
        bounds = {each.name: (each.low, each.start, each.high) for each in bench.parameters}
    assert bounds["duty"] == (0.55, 0.55, 0.55) and bounds["rear_lift_m"][:2] == (0.031, 0.031)
    assert bounds["stride_m"][::2] == (0.04, 0.05)


def test_a_run_that_ends_on_a_bound_reports_a_flag_that_widens_it(inline_cli, tmp_path):
    short = ("--method", "pooled", "--trials", 2, "--check-pairs", 2, "--walk-time", 1)
    edge = NamedGait("", space_of("quad12").start | {"duty": 0.8})
    (tmp_path / "edge.yaml").write_text(gait_text(edge, "quad12", ""))
    given = "--start", "edge.yaml", "--param", "Rear_Phase=0,5", "--epsilon", 0.005, "--step", 0.001
    first = inline_cli("tune", *given, "--out", "a", *short, "--json").stdout
    page = (tmp_path / "a" / "report.html").read_text("utf-8")
    flags = shlex.split(re.search("<code>(--param [^<]*)", page)[1])
    ends = json.loads(first)["on_bounds"]
    usual = {each.name: each for each in space_of("quad12").parameters}
    assert flags[::2] == ["--param"] * len(ends)
    for name, low, high in (re.split("[=:]", flag) for flag in flags[1::2]):
        wider = float(low) < usual[name].low, float(high) > usual[name].high
        assert wider == (ends[name] == "low", ends[name] == "high")
    second = inline_cli("tune", "--start", "a", "--out", "b", *flags, *short)
    assert second.returncode == 0 and "Carrying over" in second.stdout


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"dutty": 0.5}, "Did you mean 'duty'"),
        ({"duty": (0.7, 0.5)}, "low bound first"),
        ({"front_lift_m": 15}, "out of range"),
        ({"forward": -1}, "--objective backward"),
        ({"stride_m": (0, 0.05)}, "above 0"),
        ({"duty": "half"}, "not a number"),
        ({"front_height_m": 0.2}, "cannot walk even a gentle gait"),
        ({"period_s": 0.1, "stride_m": 0.04}, "servo"),
        (space_of("quad12").start, "nothing to search"),
    ],
)
def test_bounds_never_lift_the_limits_of_reach_and_servos(params, cause):
    with pytest.raises(robotrl.InputError, match=cause):
        robotrl.tune(params=params, trials=2, **QUICK)


def test_feet_that_would_meet_are_refused():
    family = space_of("quad12").family
    inwards = {"front_offset_m": -0.045, "rear_offset_m": 0.045, "stride_m": 0.07, "period_s": 1.5}
    with pytest.raises(Unwalkable, match="would kick"):
        family.cycle(family.start | inwards)
