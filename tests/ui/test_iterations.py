"""A student checks each update with a calculator, from the text that robotrl shows."""

import csv
import io
import re
from itertools import groupby
from math import hypot
from pathlib import Path

import pytest

from robotrl.bench.iterations import Iterations, iteration_tables
from robotrl.bench.journal import storage
from robotrl.bench.journal.records import Budget, Correction
from robotrl.bench.trial_table import iteration_rows
from robotrl.files.sheet import csv_text
from robotrl.gait.parameters import with_bounds
from robotrl.ui.lines import LineOperator
from tests.support import space_of
from tests.ui.classic import Hill

both = pytest.mark.parametrize("method", ["lecture", "kohl-stone"])


def sheet(run):
    return csv_text(iteration_rows(run))


def checked_steps(text, unit="_m_s"):
    """Works out every step again, and returns the rows that have one."""
    stepped = [row for row in csv.DictReader(io.StringIO(text)) if row["new_theta"]]
    for _, group in groupby(stepped, key=lambda row: row["iteration"]):
        rows = list(group)
        for row in rows:
            theta, new_theta = float(row["theta"]), float(row["new_theta"])
            step = lecture_step(row, unit) if "alpha" in row else kohl_stone_step(row, rows, unit)
            assert float(row["step"]) == pytest.approx(step, abs=1e-6)
            if "held" in row["note"]:
                assert 0 <= new_theta <= 1 and new_theta != pytest.approx(theta + step, abs=1e-7)
            else:
                assert new_theta == pytest.approx(min(max(theta + step, 0), 1), abs=2e-6)
                assert ("clipped" in row["note"]) == (abs(theta + step - 0.5) > 0.500002)
    assert stepped
    return stepped


def lecture_step(row, unit):
    if not row["nudge"]:
        assert "rejected" in row["note"] or "no nudge" in row["note"]
        return 0
    difference = float(row[f"j_nudged{unit}"]) - float(row[f"j_theta{unit}"])
    return float(row["alpha"]) * difference / float(row["nudge"])


def kohl_stone_step(row, rows, unit):
    def adjustment(row):
        minus, zero, plus = (row[f"mean_{group}{unit}"] for group in ("minus", "zero", "plus"))
        minus, zero, plus = float(minus or zero), float(zero), float(plus or zero)
        return 0 if zero >= max(minus, plus) or "left out" in row["note"] else plus - minus

    return float(row["eta"]) * adjustment(row) / hypot(*map(adjustment, rows))


@both
def test_steps_add_up_through_falls_a_weak_battery_and_bounds(method):
    run = Hill(method, 90).walk(8).walk(outcome="fell", reason="it tripped").search().run
    rows = checked_steps(sheet(run))
    notes = " ".join(f"{row['note']} {row['iteration_note']} {row['outcome']}" for row in rows)
    for words in ("battery's drift", "A fall scores", "kept"):
        assert words in notes
    if method == "lecture":  # the other does not get as far as an edge
        assert "held" in notes and "clipped" in notes
    centres = {t.proposal.iteration: t.proposal.centre for t in run.trials[::-1] if t.proposal}
    for table in iteration_tables(run):
        if table.has_step:
            assert [row.new_theta for row in table.rows] == centres[table.number + 1]


@both
@pytest.mark.slow
def test_the_file_of_a_real_run_in_worn_adds_up(inline_cli, tmp_path, no_report, method):
    flags = f"--method {method} --world worn --trials 18 --walk-time 1 --check-pairs 2 --out run"
    done = inline_cli("tune", *flags.split(), "--param", "duty=0.7")
    assert "trials.csv, iterations.csv." in done.stdout
    rows = checked_steps((tmp_path / "run" / "iterations.csv").read_text())
    assert len({row["parameter"] for row in rows} - {"duty"}) == 11


@both
@pytest.mark.parametrize(("objective", "unit"), [("steadiness", "_deg"), ("mine.py:far", "")])
def test_other_objectives_and_fixed_parameters_add_up(method, objective, unit):
    fixed = with_bounds(space_of("quad12").parameters, {"duty": (0.72, 0.72)})
    rows = checked_steps(sheet(Hill(method, 40, objective, parameters=fixed).search().run), unit)
    assert "duty" not in {row["parameter"] for row in rows}


def test_a_lost_step_is_retried_from_the_same_probes_at_half_of_alpha():
    hill = Hill().walk(16)
    for _ in range(3):
        hill.walk(outcome="fell", reason="it tripped")
    first, retry, given_up, again = iteration_tables(hill.run)
    assert [table.fate for table in (first, retry, given_up)] == ["retried", "lost", "no step"]
    assert (retry.probes_from, retry.alpha) == (1, first.alpha / 2)
    assert [row.theta for row in retry.rows] == [row.theta for row in again.rows]
    checked_steps(sheet(hill.run))


def test_a_probe_that_fell_or_was_rejected_is_noted_and_a_void_one_is_not():
    hill = Hill().walk(4)
    for outcome in ("fell", "rejected", "void"):
        hill.walk(outcome=outcome, reason="of course", speed_m_s=0)
    rows = checked_steps(sheet(hill.walk(11).run))
    notes = {int(row["trial"]): row["note"] for row in rows}
    assert "fell" in notes[5] and "rejected" in notes[6] and 7 not in notes


@both
def test_a_step_keeps_its_numbers_after_corrections_and_a_resume(method):
    hill = Hill(method, 30).walk(20)
    following, before = Iterations(hill.run), iteration_tables(hill.run)[0]
    opening = next(t for t in hill.run.trials if t.proposal and t.proposal.iteration == 2)
    following.tables()
    hill.run.apply(Correction(number=6, outcome="walked", speed_m_s=0.3))
    hill.run.apply(Correction(number=opening.number, outcome="void"))
    hill.search().run.apply(Budget(trials=50, check_pairs=2))
    hill.resume()
    tables = iteration_tables(hill.search().run)
    assert tables[0].rows == before.rows and "corrected after" in tables[0].notes[-1]
    assert following.tables() == tables and following.tables(latest=2) == tables[-2:]
    checked_steps(sheet(hill.run))


def test_quotients_of_zero_are_explained_when_the_walk_of_theta_is_voided():
    run = Hill().walk(6).run
    assert not iteration_tables(run)[0].notes
    run.apply(Correction(number=4, outcome="void"))
    [table] = iteration_tables(run)
    assert [row.direction for row in table.rows if row.trial] == [0, 0]
    assert "J(theta) is unknown" in table.notes[0]


def test_the_iteration_under_way_shows_what_the_rule_will_use_and_nudge_next():
    hill = Hill().walk(4)
    for probes in range(12):
        (table,) = iteration_tables(hill.run)
        assert sum(row.direction is not None for row in table.rows) == table.probes == probes
        moves = hill.walk().run.trials[-1].proposal.moves
        assert moves[hill.run.space.free.index(table.next_nudged)]
    (whole,), (stepped, _) = iteration_tables(hill.run), iteration_tables(hill.walk().run)
    assert [row.direction for row in whole.rows] == [row.direction for row in stepped.rows]


def test_a_released_run_shows_its_gradient_but_no_scores_that_it_did_not_record():
    run = storage.Reader(Path(__file__).parents[1] / "released" / "lecture").run
    first = iteration_tables(run)[0]
    assert [row.direction for row in first.rows] == run.trials[16].proposal.gradient
    assert first.j is None and {row.j_nudged for row in first.rows} == {None}
    assert "did not record" in sheet(run)


def plain_lines(hill, trials, at_once=1):
    operator = LineOperator(stream := io.StringIO())
    with operator.attending(hill.run):
        for _ in range(trials // at_once):
            hill.walk(at_once)
            operator.show()
    return stream.getvalue()


def test_plain_lines_name_each_nudge_and_print_each_table_once():
    text = plain_lines(hill := Hill(), 20)
    names = map(re.escape, ("nudge", "J(theta)", "J(theta+epsilon)", "quotient"))
    pattern = r"; (\w+) from (\S+) to (\S+)" + "".join(rf", {name} = (\S+)" for name in names)
    probes = re.findall(pattern, text)[:12]
    assert sorted(probe[0] for probe in probes) == sorted(hill.run.space.names)
    (alpha,) = re.findall(r"^Iteration 1: .* alpha = (\S+)$", text, re.MULTILINE)
    for (name, *figures), trial in zip(probes, hill.run.trials[4:], strict=False):
        before, after, nudge, here, there, quotient = map(float, figures)
        assert (before, after) == pytest.approx(
            (hill.run.header.start[name], trial.gait[name]), 1e-3
        )
        assert quotient == pytest.approx((there - here) / nudge, abs=2e-5)
        step = re.search(rf"^  {name} .*", text, re.MULTILINE)[0].split()[5]
        assert float(step) == pytest.approx(float(alpha) * quotient, abs=1e-4)


@both
def test_a_watcher_who_reads_many_trials_at_once_gets_the_same_tables(method):
    def tables(text):
        return [line for line in text.splitlines() if not line.startswith(("Trial", "Battery"))]

    lines = tables(plain_lines(Hill(method), 60))
    assert lines == tables(plain_lines(Hill(method), 60, at_once=20))
    assert "The step of iteration 1 was kept." in lines
