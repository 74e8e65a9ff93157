"""Which gait a run hands over, and that every way of asking gets the same answer."""

import json
import shutil
from pathlib import Path

import pytest

import robotrl
from robotrl.bench.check import verdict_due
from robotrl.bench.handover import handover
from robotrl.bench.journal import storage
from robotrl.bench.journal.records import (
    Budget,
    Correction,
    Recommendation,
    Reconfiguration,
    StoredProposal,
)
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import Limit, TuneSpec
from robotrl.errors import InputError
from robotrl.gait.file import read_gait
from robotrl.runs.gaits import GaitSource
from tests.report.runs import add_trial, made_up_header
from tests.support import space_of

SPACE = space_of("quad12")
START = SPACE.start
FIRST, SECOND = (SPACE.gait(SPACE.point(START) + move) for move in (0.03, 0.06))
STORED = Path(__file__).parents[1] / "released/format3/pooled"  # trials 10 to 15 are its check


def check(run, gait, tuned, start=None):
    """Adds a round: a search trial, and a check in which every walk of a gait goes alike."""
    run.apply(Budget(trials=run.budget.trials + 1, check_pairs=2))
    add_trial(run, "search", SPACE.gait(SPACE.point(START) + 0.01), speed_m_s=0.1)
    for side in (0, 1, 1, 0):
        facts = {"speed_m_s": 0.1, "power_w": 2.0} | (tuned if side else start or {})
        add_trial(run, "check", gait if side else START, side=side, **facts)
    run.apply(verdict_due(run))
    return run


def new_run():
    limit = Limit(metric="power_w", relation="<=", bound=3)
    return Run(made_up_header(trials=0, spec=TuneSpec(method="pooled", limits=(limit,))))


def kept(run):
    gait = handover(run).gait
    return gait and gait.parameters


FASTER, FELL = {"speed_m_s": 0.2}, {"outcome": "fell", "speed_m_s": 0.0}


@pytest.mark.parametrize(
    ("tuned", "start", "gait", "words"),
    [
        (FASTER, {}, FIRST, None),
        ({}, {}, FIRST, None),  # not proven, but nothing is known against it
        (FASTER, FELL, FIRST, None),
        ({"speed_m_s": 0.05}, {}, START, "was proven slower"),
        (FELL, {}, START, "fell in 2 of its 2 walks"),
        (FASTER | {"power_w": 4.0}, {}, START, "broke the limit power_w<=3"),
        (FASTER | {"servo_heat": 1.07}, {"servo_heat": 1.2}, START, "servo heat of 1.07"),
        (FASTER | {"servo_heat": 0.99}, {}, FIRST, None),
        (FASTER | {"max_tilt_rad": 0.55}, {}, START, "nearly fell in"),
        (FASTER | {"max_tilt_rad": 0.45}, {}, FIRST, None),
        (FELL, FELL, None, "The starting gait fell"),
        (FELL, {"power_w": 4.0}, None, "The starting gait broke"),
    ],
)
def test_the_tuned_gait_is_kept_or_else_the_start_or_nothing(tuned, start, gait, words):
    run = check(new_run(), FIRST, tuned, start)
    refusal = handover(run).refusal
    assert kept(run) == gait and (words in refusal if words else refusal is None)


def test_a_larger_gain_does_not_displace_a_sound_gait_if_it_runs_hot():
    run = check(check(new_run(), FIRST, FASTER), SECOND, {"speed_m_s": 0.3, "servo_heat": 1.1})
    assert run.comparison.verdict == "faster"
    assert kept(run) == kept(handover(run).run) == FIRST


@pytest.mark.parametrize("later", [FELL, {"speed_m_s": 0.05}])
def test_a_later_check_of_the_same_gait_counts_against_its_proof(later):
    run = check(check(new_run(), FIRST, FASTER), FIRST, later)
    assert kept(run) == kept(run.at_earlier_checks()[0]) == START


def test_falls_before_the_robot_was_adjusted_are_forgiven():
    run = check(new_run(), FIRST, FELL, FELL)
    run.apply(Reconfiguration(config=run.config, body=run.header.body))
    assert kept(check(run, FIRST, FASTER)) == FIRST


def test_an_interrupted_search_does_not_hand_over_a_best_so_far_that_fell():
    run, point = Run(made_up_header()), SPACE.point(FIRST).tolist()
    proposal = StoredProposal(iteration=1, point=point, centre=point)
    add_trial(run, "search", FIRST, proposal=proposal, speed_m_s=0.2)
    run.apply(Recommendation(gait=FIRST))
    assert kept(run) == FIRST
    run.apply(Correction(number=1, outcome="fell"))
    assert kept(run) == START


def test_a_correction_reaches_every_file_promise_and_command(inline_cli, tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "run")
    tuned = storage.Reader(folder).run.gait
    done = inline_cli("correct", "run", 11, "fell", "--json")
    facts, page = json.loads(done.stdout), (folder / "report.html").read_text("utf-8")
    assert (facts["kept"], facts["gait"], facts["expected_range"]) == ("start", START, None)
    for text in (done.stderr, page, (folder / "gait.yaml").read_text()):
        assert "The starting gait is kept" in text and "On real servos" not in text
    assert "robotrl export" not in page
    assert read_gait(folder / "gait.yaml", SPACE.family).parameters == START
    assert GaitSource(folder).read(SPACE.family).parameters == START
    latest = GaitSource(folder / "latest.yaml").read(SPACE.family)
    assert latest.parameters == tuned and "fell in 1 of its 3 walks" in latest.notes[0]
    for use in (("gaitset", "--out", "x.yaml"), ("export", "--format", "csv", "--out", "x.csv")):
        assert "does not fall" in inline_cli(use[0], "run/latest.yaml", *use[1:]).stderr

    edited = [folder / name for name in ("report.html", "trials.csv", "figures/check.svg")]
    for path in edited:
        path.write_text("Mine.")
    facts = json.loads(inline_cli("correct", "run", 10, "fell", "--json").stdout)
    assert (facts["kept"], facts["gait"]) == (None, None)
    for name in ("run", "run/gait.yaml"):
        with pytest.raises(InputError, match="No gait is kept"):
            GaitSource(tmp_path / name).read(SPACE.family)
    assert not (folder / "gait.yaml").exists()
    assert sorted(folder.rglob("*-edited.*")) == sorted(
        path.with_stem(f"{path.stem}-edited") for path in edited
    )


def test_a_script_gets_no_gait_if_none_meets_its_limit():
    run = robotrl.tune(require="power_w<=0.5", trials=1, check_pairs=2, walk_s=1)
    assert run.gait is None and "broke the limit power_w<=0.5" in run.refusal
