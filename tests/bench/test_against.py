"""`tune --against`, and the ratio that every check gives."""

import csv
import json
from html import unescape

import numpy as np
import pytest

import robotrl
from robotrl.bench.journal import storage
from robotrl.bench.verdict import paired_interval, ratio_interval
from robotrl.gait.file import gait_text
from robotrl.gait.named import NamedGait
from robotrl.ui.wording import run_lines
from tests.support import space_of, table_text

SPACE = space_of("bittle")
SLOW = SPACE.start | {"stride_m": 0.4 * SPACE.start.stride_m}
SMALL = {"engine": "mujoco", "method": "pooled", "rehearse": 0, "trials": 1, "walk_s": 2}


def table(folder, gait):
    (folder / "mine.csv").write_text(table_text(SPACE, SPACE.family.cycle(gait)))
    return folder / "mine.csv"


def test_the_check_walks_a_table_as_it_is_even_when_its_file_has_gone(tmp_path, inline_cli):
    mine, out = table(tmp_path, SLOW), tmp_path / "run"
    tuned = robotrl.tune("bittle", against=mine, check_pairs=3, out=out, **SMALL)
    check = tuned.check
    assert [trial.gait for trial in tuned.trials if trial.phase == "check" and not trial.side] == [
        None
    ] * 3
    assert check.verdict == "faster" and tuned.gait
    assert check.ratio == pytest.approx(check.speeds_m_s[1] / check.speeds_m_s[0])
    assert 1 < check.ratio_interval[0] < check.ratio < check.ratio_interval[1]
    assert check.gain_interval[1] <= check.speeds_m_s[1]
    sentence = "{:.1f} times as fast: {:.3f} m/s against {:.3f}".format(
        check.ratio, *check.speeds_m_s[::-1]
    )
    assert sentence in " ".join(run_lines(storage.Reader(out).run))
    assert sentence in unescape((out / "report.html").read_text())
    rows = csv.DictReader((out / "trials.csv").read_text().splitlines())
    assert {("baseline", "start"), ("check", "existing")} < {(r["phase"], r["gait"]) for r in rows}

    mine.unlink()
    last = next(t for t in reversed(tuned.trials) if t.phase == "check" and not t.side)
    assert inline_cli("correct", out, last.number, "redo").returncode == 0
    facts = json.loads(inline_cli("resume", out, "--json").stdout)
    again = storage.Reader(out).run.trials[-1]
    assert again.number > len(tuned.trials) and again.gait is None
    assert again.speed_m_s == pytest.approx(last.speed_m_s, rel=0.3)
    assert facts["ratio"] == pytest.approx(check.ratio, rel=0.2) and facts["against"] == str(mine)


@pytest.mark.parametrize("is_table", [True, False])
@pytest.mark.usefixtures("formula_start")
def test_nothing_is_handed_over_in_place_of_a_faster_existing_gait(tmp_path, is_table):
    mine = table(tmp_path, SPACE.start)
    if not is_table:
        mine = tmp_path / "mine.yaml"
        mine.write_text(gait_text(NamedGait("mine", SPACE.start), "bittle", ""))
    fixed = {"stride_m": SLOW.stride_m}
    tuned = robotrl.tune("bittle", against=mine, params=fixed, check_pairs=3, **SMALL)
    assert tuned.check.verdict == "slower" and tuned.check.ratio < 1
    assert tuned.refusal == f"Keep your existing gait, {mine}: the tuned gait was proven slower."
    assert tuned.gait == (None if is_table else SPACE.as_played(SPACE.start))


@pytest.mark.parametrize(
    ("against", "words"),
    [("gone.csv", "no such file"), ("skill:trF", "built-in skills"), (SLOW.timed(0.1), "cannot")],
)
def test_a_gait_that_cannot_be_walked_is_refused_before_the_run_begins(tmp_path, against, words):
    with pytest.raises(robotrl.InputError, match=words):
        robotrl.tune("bittle", against=against, out=tmp_path / "run", **SMALL)
    assert not (tmp_path / "run").exists()


def test_the_ratios_interval_covers_it_and_agrees_with_the_verdict():
    rng, covered = np.random.default_rng(0), 0
    for ratio in np.repeat([1.1, 4.6], 500):
        pairs = 0.08 * np.array([1, ratio]) * rng.normal(1, 0.08, (4, 2))
        (low, high), gain = ratio_interval(pairs), paired_interval(pairs)
        covered += low <= ratio <= high
        assert (low > 1, high < 1) == (gain[0] > 0, gain[1] < 0)
    assert 930 <= covered <= 975


def test_the_ratio_has_no_upper_end_if_the_first_gait_may_go_nowhere():
    low, high = ratio_interval(np.array([[0.001, 0.2], [0.02, 0.21], [-0.005, 0.19]]))
    assert 1 < low < 10 and high is None
