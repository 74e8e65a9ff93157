"""The files beside this one were written by the release of format version 1. Never edit them.

pooled and steering are finished, and so is swapped, a lecture run with a correction and a battery
swap. rehearsed and lecture were interrupted in their search, and bittle in its check.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from robotrl.bench.journal import storage
from robotrl.bench.operator import Operator
from robotrl.bench.results import summary
from robotrl.bench.trial_table import trial_rows
from robotrl.cli.main import app
from robotrl.driving.export.command import export
from robotrl.files.sheet import csv_text
from robotrl.runs.correct import correct
from robotrl.runs.gaits import GaitSource
from robotrl.runs.options import describe_bench
from robotrl.runs.resume import resume
from robotrl.runs.walk import walk
from robotrl.tuning.command import tune
from robotrl.tuning.options import TuneOptions
from robotrl.ui.wording import where
from tests.report.test_report import words

HERE = Path(__file__).parent
VERDICTS = {
    "pooled": "faster",
    "steering": "straighter",
    "swapped": "not proven",
    "rehearsed": None,
    "lecture": None,
    "bittle": None,
}
each_run = pytest.mark.parametrize("name", VERDICTS)


@pytest.fixture
def folder(name, tmp_path):
    return shutil.copytree(HERE / name, tmp_path / name)


def stored(folder):
    return storage.Reader(folder).run


def journal_of(folder):
    return (folder / storage.NAME).read_bytes()


def contents(path):
    return yaml.safe_load(path.read_text())


def rows(text):
    return list(csv.DictReader(text.splitlines()))


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def assert_holds(now, then):
    """Every value that was stored is still there, whatever has been added since."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then


@each_run
def test_a_run_opens_with_the_same_trials_gait_and_verdict(name):
    run, gait = stored(HERE / name), contents(HERE / name / "gait.yaml")
    assert_holds(rows(csv_text(trial_rows(run))), rows((HERE / name / "trials.csv").read_text()))
    assert (run.gait, run.reflex and run.reflex.weights) == (gait["parameters"], gait.get("reflex"))
    assert (run.comparison and run.comparison.verdict) == VERDICTS[name]


def test_checks_keep_their_figures():
    tuned, steered = (summary(stored(HERE / name)) for name in ("pooled", "steering"))
    assert (tuned["start_speed_m_s"], tuned["tuned_speed_m_s"]) == (0.083886, 0.54618)
    assert tuned["gain_interval_m_s"] == pytest.approx((0.35639, 0.56820), abs=1e-5)
    assert steered["heading_drifts_deg"] == pytest.approx((21.76, 12.90), abs=0.01)
    assert steered["drift_cut_interval_deg"] == pytest.approx((5.66, 12.06), abs=0.01)
    assert steered["speeds_m_s"] == pytest.approx((0.102255, 0.098822), abs=1e-6)


def test_corrections_swaps_later_settings_and_rehearsals_are_kept():
    swapped, lecture, rehearsed = (stored(HERE / n) for n in ("swapped", "lecture", "rehearsed"))
    assert (swapped.corrected, len(swapped.batteries), lecture.corrected) == ([5], 1, [5])
    assert (lecture.config.runway_m, lecture.budget.trials) == (2, 16)  # as it was resumed
    corrected = lecture.trials[4]
    assert corrected.speed_m_s * corrected.stride_time_s == pytest.approx(0.09, abs=1e-5)
    assert [len(start.walks) for start in rehearsed.spec.prior.warm_starts] == [8]


@pytest.mark.parametrize("name", ["pooled", "steering", "lecture", "bittle"])
def test_a_run_reports(name, folder):
    command("report", folder)
    text = words((folder / "report.html").read_text("utf-8"))
    assert f"Verdict: {VERDICTS[name] or 'not proven This run is unfinished'}" in text
    assert f"{len(rows((folder / 'trials.csv').read_text()))} attempts" in text
    assert "That was an older twin" in text and "mujoco" not in text
    assert journal_of(folder) == journal_of(HERE / name)


@each_run
def test_a_runs_gait_walks_and_exports(name, folder, tmp_path):
    gait, setup = contents(folder / "gait.yaml"), describe_bench(gaits=[folder], walk_s=1)
    assert GaitSource(folder).read(setup.family).notes == ()  # it does not pass for edited
    assert export(folder, "csv", tmp_path / "gait.csv").files
    (trial,) = walk(setup, str(folder), 1, Operator()).trials
    assert trial.gait == gait["parameters"]
    assert setup.family.body.name == gait["robot"]
    assert (trial.reflex and trial.reflex.weights) == gait.get("reflex")
    assert trial.outcome == "walked" and trial.speed_m_s > 0.03


@each_run
def test_a_run_resumes_to_a_verdict_after_its_old_bytes_and_reopens(name, folder, no_report):
    before = stored(folder)
    trials = before.budget.trials + 2 * bool(before.comparison)
    resume(folder, Operator(), trials)
    assert journal_of(folder).startswith(journal_of(HERE / name))
    after = stored(folder)
    assert after.trials[: len(before.trials)] == before.trials != after.trials
    assert (len(after.scored["search"]), after.comparison.pairs) == (
        trials,
        before.budget.check_pairs,
    )
    assert after.comparison.verdict in {"faster", "straighter", "not proven"}
    assert not list(folder.glob("*edited*"))
    assert sum("began in an older twin" in notice for notice in after.notices) == 1
    phases = [trial.phase for trial in after.trials[len(before.trials) :]]
    assert phases[:2] == [{"bittle": "check", "steering": "search"}.get(name, "baseline")] * 2
    assert where(after) == f"SIMULATED in {after.config.engine}"
    assert all("older twin" in where(old) for old in (before, *after.at_earlier_checks()))

    whole = journal_of(folder)
    resume(folder, Operator())
    assert journal_of(folder) == whole


@pytest.mark.parametrize("name", ["pooled", "steering"])
def test_resuming_a_finished_run_walks_nothing_and_keeps_its_gait(name, folder, no_report):
    assert resume(folder, Operator()).comparison.verdict == VERDICTS[name]
    assert journal_of(folder) == journal_of(HERE / name)
    assert_holds(contents(folder / "gait.yaml"), contents(HERE / name / "gait.yaml"))


@pytest.mark.parametrize(
    "name",
    [
        "pooled",
    ],
)
def test_a_run_torn_off_in_its_last_search_trial_resumes(name, folder, no_report):
    old = journal_of(folder)
    torn = old[: old.rindex(b'"phase":"search"')]
    (folder / storage.NAME).write_bytes(torn)
    run = resume(folder, Operator())
    assert journal_of(folder).startswith(torn[: torn.rindex(b"\n") + 1])
    assert stored(folder).comparison == run.comparison
    assert len(run.trials) == len(stored(HERE / name).trials) + 3  # the baseline again


@pytest.mark.parametrize("name", ["pooled"])
def test_an_old_check_can_be_corrected(name, folder, no_report):
    correct(folder, 19, "fell", Operator())
    comparison = stored(folder).comparison
    assert (comparison.verdict, comparison.falls) == ("not proven", (0, 1))
    assert journal_of(folder).startswith(journal_of(HERE / name))


@pytest.mark.parametrize("name", ["pooled"])
def test_a_new_run_starts_from_an_old_one_and_carries_over_only_a_robots_walks(
    name, folder, monkeypatch
):
    options = TuneOptions(trials=1, start=folder, check_pairs=0)
    run = tune(describe_bench(walk_s=1), options, None, Operator())
    old = contents(HERE / "pooled/gait.yaml")["parameters"]
    assert old["period_s"] <= run.header.start["period_s"] < run.space.start["period_s"]
    assert run.spec.prior is None  # that twin was quicker than a robot
    earlier = stored(folder)
    earlier.config = earlier.config.model_copy(update={"port": "COM3"})
    monkeypatch.setattr(GaitSource, "run", earlier)
    run = tune(describe_bench(walk_s=1), options, None, Operator())
    assert len(run.spec.prior.warm_starts[0].walks) == 21


def test_a_robot_a_world_and_a_gait_with_a_reflex_open_whole_and_walk(tmp_path):
    robot, world, gait = (HERE / f"{name}.yaml" for name in ("robot", "world", "reflex"))
    setup = describe_bench(robot, world)
    assert_holds(setup.family.body.plain(), contents(robot))
    assert_holds(setup.config.world, contents(world))
    read = GaitSource(gait).load(setup.family)
    assert read.parameters == contents(gait)["parameters"]
    assert read.reflex.weights == contents(gait)["reflex"]
    flags = "--robot", robot, "--world", world, "--walk-time", 1, "--repeats", 1, "--json"
    facts = json.loads(command("walk", gait, *flags))
    assert facts["falls"] == 0 and facts["speed_m_s"] > 0.05
