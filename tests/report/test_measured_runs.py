"""The runs that `walk --out` and `compare --out` keep, and what other commands make of them."""

import csv
import json
import shutil

import pytest

from robotrl.bench.journal import storage
from robotrl.bench.operator import Operator
from robotrl.driving.export.command import export
from robotrl.runs.options import describe_bench
from robotrl.runs.walk import compare, walk
from tests.report.test_report import START, words
from tests.support import BRISK

QUICK = "--engine", "mujoco", "--walk-time", 1


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    """Walks of a gait file, and a joint table compared with that file."""
    home = tmp_path_factory.mktemp("kept")
    brisk, table = home / "brisk.yaml", home / "table.csv"
    gait = {"format_version": 1, "robot": "quad12", "parameters": START | BRISK}
    brisk.write_text(json.dumps(gait))
    export("start", "csv", table)
    setup = describe_bench(engine="mujoco", walk_s=1)
    walk(setup, str(brisk), 2, Operator(), folder=home / "walked", label="<i>Friday</i>")
    compare(setup, (str(table), str(brisk)), 3, Operator(), folder=home / "compared")
    return home


@pytest.fixture
def home(kept, tmp_path, no_report):
    return shutil.copytree(kept, tmp_path, dirs_exist_ok=True)


def rows(folder):
    return list(csv.DictReader((folder / "trials.csv").read_text().splitlines()))


def test_walks_are_kept_with_a_report_that_claims_no_verdict(kept):
    speeds_m_s = [float(row["speed_m_s"]) for row in rows(kept / "walked")]
    text = words((kept / "walked" / "report.html").read_text("utf-8"))
    assert f"speed {sum(speeds_m_s) / 2:.3f} m/s" in text
    assert "<i>Friday</i>" in text
    assert "Verdict" not in text and "tuned" not in text
    assert not (kept / "walked" / "gait.yaml").exists()


def test_a_comparison_is_kept_and_invents_no_parameters_for_a_table(kept):
    trials = rows(kept / "compared")
    assert [(row["gait"], bool(row["duty"])) for row in trials[:2]] == [
        ("first", False),
        ("second", True),
    ]
    text = words((kept / "compared" / "report.html").read_text("utf-8"))
    assert f"Verdict: {storage.Reader(kept / 'compared').run.comparison.verdict}" in text
    assert f"first is {kept / 'table.csv'}" in text
    assert f"duty none {(START | BRISK)['duty']:.3f}" in text
    assert "tuned" not in text


@pytest.mark.parametrize("words", [["walk", "start"], ["compare", "start", "start"]])
def test_a_used_folder_is_refused_before_the_port_is_opened(home, inline_cli, words):
    done = inline_cli(*words, "--out", "walked", "--port", home / "no-such-port")
    assert "walked: already exists, and is never overwritten" in done.stderr
    assert "are kept" not in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["resume", "walked"], "To measure again, run `robotrl walk"),
        (["resume", "compared", "--trials", 9], "To measure again, run `robotrl compare"),
        (["identify", "walked", "--out", "world.yaml"], "Give a run of `robotrl tune`"),
        (["walk", "compared"], "is a comparison of two gaits"),
        (["tune", "--start", "compared"], "is a comparison of two gaits"),
        (["export", "compared", "--format", "csv", "--out", "x.csv"], "Name one of those"),
    ],
)
def test_a_command_that_cannot_use_them_says_why(home, inline_cli, words, cause):
    done = inline_cli(*words)
    assert done.returncode == 2
    assert cause in done.stderr


def test_kept_walks_stand_for_their_gait_unless_it_was_a_table(home, inline_cli):
    again = json.loads(inline_cli("walk", "walked", *QUICK, "--out", "again", "--json").stdout)
    assert storage.Reader(home / again["run"]).run.trials[0].gait == START | BRISK
    assert "unfinished" not in inline_cli("export", "walked", "--format=csv", "--out=x.csv").stdout
    assert (home / "x.csv").exists()
    inline_cli("walk", "table.csv", *QUICK, "--out", "tabled")
    assert "Name table.csv itself" in inline_cli("walk", "tabled").stderr


def test_they_can_be_corrected_and_watched(home, inline_cli):
    assert json.loads(inline_cli("correct", "walked", 1, "fell", "--json").stdout)["falls"] == 1
    assert rows(home / "walked")[0]["outcome"] == "fell"
    assert "Falls: 1" in inline_cli("watch", "walked").stdout
    inline_cli("correct", "walked", 1, "redo")
    assert "No walk was measured" in inline_cli("correct", "walked", 2, "redo").stdout
    assert json.loads(inline_cli("correct", "compared", 6, "redo", "--json").stdout)["pairs"] == 2
    assert "from 2 pairs" in inline_cli("watch", "compared").stdout


def test_ctrl_c_keeps_the_walks_and_judges_the_whole_pairs(home, inline_cli, monkeypatch):
    def show(self):
        if len(storage.Reader(home / "cut").run.trials) == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr("robotrl.ui.lines.LineOperator.show", show)
    done = inline_cli("compare", "start", "brisk.yaml", *QUICK, "--out", "cut")
    assert done.returncode == 130
    assert "For their report: robotrl report cut" in done.stderr
    assert len(rows(home / "cut")) == 5
    assert storage.Reader(home / "cut").run.comparison.pairs == 2
