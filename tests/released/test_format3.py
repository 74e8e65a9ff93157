"""The files in format3/ were written by the release of journal format 3. Never edit them.

Only the folder that their journals name was replaced, by one that does not exist. pooled was
rehearsed, and classic was interrupted in its search. limited ended on a gait that is slower and
breaks its limit. steering wrote steered.yaml, with an unproven reflex, and gaitset wrote set.yaml.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest
import yaml

from robotrl.bench.journal import storage
from robotrl.bench.operator import Operator
from robotrl.bench.trial_table import trial_rows
from robotrl.driving.export.command import export
from robotrl.errors import InputError
from robotrl.files.sheet import csv_text
from robotrl.runs.correct import correct
from robotrl.runs.gaits import GaitSource
from robotrl.runs.options import describe_bench
from robotrl.runs.resume import resume
from robotrl.runs.walk import walk
from tests.released.test_released import assert_holds
from tests.support import Script, space_of

HERE = Path(__file__).parent / "format3"
VERDICTS = {
    "pooled": "not proven",
    "classic": None,
    "limited": "slower",
    "steering": "not proven",
    "gaitset": None,
}
FAMILY = space_of("quad12").family
pytestmark = pytest.mark.usefixtures("no_report")


@pytest.fixture
def lab(tmp_path):
    return shutil.copytree(HERE, tmp_path / "lab")


def contents(path):
    return yaml.safe_load(path.read_text())


def rows(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.mark.parametrize("name", VERDICTS)
def test_a_run_opens_with_the_same_trials_gait_and_verdict(name):
    run, gait = storage.Reader(HERE / name).run, contents(HERE / name / "gait.yaml")
    assert_holds(rows(csv_text(trial_rows(run))), rows((HERE / name / "trials.csv").read_text()))
    assert (run.gait, run.reflex and run.reflex.weights) == (gait["parameters"], gait.get("reflex"))
    assert (run.comparison and run.comparison.verdict) == VERDICTS[name]


@pytest.mark.parametrize("name", VERDICTS)
def test_a_run_resumes_after_its_old_bytes_and_no_file_passes_for_edited(name, lab):
    before = storage.Reader(lab / name).run
    trials = before.budget.trials + (name != "classic")
    resume(lab / name, operator := Script(), trials)
    old, new = ((home / name / storage.NAME).read_bytes() for home in (HERE, lab))
    after = storage.Reader(lab / name).run
    assert new.startswith(old) and len(after.scored["search"]) == trials
    assert bool(after.comparison) == (name != "gaitset")
    assert not list(lab.rglob("*edited*")) and "was edited" not in " ".join(operator.said)


@pytest.mark.parametrize("name", ["pooled", "classic/gait.yaml", "steered.yaml"])
def test_a_gait_walks_and_exports(name, lab):
    file = lab / name / "gait.yaml" if (lab / name).is_dir() else lab / name
    setup = describe_bench(gaits=[lab / name], walk_s=1)
    (trial,) = walk(setup, str(lab / name), 1, Operator()).trials
    assert trial.gait == contents(file)["parameters"] and trial.speed_m_s > 0.05
    assert export(lab / name, "header", lab / "gait.h").files


def test_the_set_drives_with_the_get_up_policy_and_exports(inline_cli, lab):
    (lab / "lap.csv").write_text("duration_s,forward_m_s,turn_deg_s\n3,0.06,0\n")
    flags = "--script", lab / "lap.csv", "--getup", lab / "getup.yaml", "--json"
    (ahead,) = json.loads(inline_cli("drive", lab / "set.yaml", *flags).stdout)["segments"]
    assert ahead["forward_m_s"] == pytest.approx(0.06, rel=0.3)
    assert export(lab / "set.yaml", "header", lab / "set.h").files


def test_a_loser_in_a_stored_gait_file_is_not_handed_over():
    for name in ("limited", "limited/gait.yaml"):
        with pytest.raises(InputError, match="No gait is kept: the tuned gait was proven slower"):
            GaitSource(HERE / name).read(FAMILY)
    for name in ("steering", "steering/gait.yaml"):
        assert GaitSource(HERE / name).read(FAMILY).reflex is None


def test_an_unproven_reflex_leaves_the_file_that_its_run_wrote(lab):
    resume(lab / "steering", Operator())
    assert "reflex" not in contents(lab / "steered.yaml")


def test_a_fall_leaves_the_set_and_an_earlier_copy_is_refused(inline_cli, lab):
    def gaits(name):
        return [each["parameters"] for column in contents(lab / name)["columns"] for each in column]

    shutil.copy(lab / "set.yaml", lab / "copy.yaml")
    fell = correct(lab / "gaitset", 4, "fell", Operator()).trials[3].gait
    assert fell in gaits("copy.yaml") and fell not in gaits("set.yaml")
    assert export(lab / "set.yaml", "header", lab / "set.h").files
    (lab / "lap.csv").write_text("duration_s,forward_m_s,turn_deg_s\n1,0.06,0\n")
    for use in (
        ("drive", lab / "copy.yaml", "--script", lab / "lap.csv"),
        ("export", lab / "copy.yaml", "--format", "header", "--out", "copy.h"),
    ):
        done = inline_cli(*use)
        assert done.returncode == 2 and "since dropped" in done.stderr
