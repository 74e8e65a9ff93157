"""A designed run of `gradient` shows its choice, its gradient and where its gain came from."""

import csv
import io
import json
import re

import numpy as np
import pytest

from robotrl.bench.handover import handover
from robotrl.bench.iterations import iteration_tables
from robotrl.bench.journal.records import Budget, Correction
from robotrl.bench.journal.specs import Design
from robotrl.bench.metric_priors import PATH_SPEED, TURN
from robotrl.bench.results import current_gait_values, summary
from robotrl.bench.schedule import likely_walks_left, walks_left
from robotrl.bench.scoring import Scorer
from robotrl.bench.trial_table import iteration_rows, trial_rows
from robotrl.files.sheet import csv_text
from robotrl.gait.waveform import Row, Wave, Waveform
from robotrl.learn.prior import Twins
from robotrl.ui.events import RunEvents
from robotrl.ui.lines import LineOperator
from robotrl.ui.report.mismatches import mismatches
from robotrl.ui.report.page import render
from robotrl.ui.wording import run_lines
from tests.report.test_report import NO_ANIMATION, words
from tests.support import space_of
from tests.ui.classic import Hill, hill_speed_m_s
from tests.ui.test_live import screen

SPACE = space_of("quad12")
WAVEFORM = Waveform(stride_m=0.04, rows=(Row(up=Wave(sin1_m=0.002)),) * 2)


def design(name, quickness, waveform=WAVEFORM):
    """Its three twins walk the hill at 0.9, 1 and 1.1 times the robot's speed."""
    gait = SPACE.start.slower(1 / quickness).shaped(waveform)
    nudges = 0.04 * np.eye(len(SPACE.names))
    points = SPACE.point(gait) + np.vstack([0 * nudges[0], nudges, -nudges])
    speeds = np.outer([hill_speed_m_s(SPACE.gait(point)) for point in points], [0.9, 1, 1.1])
    turns = np.outer(points[:, SPACE.trim] - 0.5, [1, 1, 1])
    metrics, zeros = {PATH_SPEED: speeds.tolist(), TURN: turns.tolist()}, [0.0] * len(points)
    return Design(name=name, gait=gait, twins=Twins(points.tolist(), metrics, zeros, zeros))


DESIGNS = (
    design("start", 1, None),
    design("gentle", 1.05),
    design("bold", 1.25),
)


def begun(designs=DESIGNS):
    return Hill("gradient", designs=designs, may_stop=True, check_pairs=8, check_is_sequential=True)


def veering_walk(hill):
    """Walks the next trial, on a robot that veers left until its skew is set against that."""
    task = hill.next_task()
    if task:
        hill.walk(turn_rad_s=0.05 + 2 * task.gait.parameters["skew"])
    return task


@pytest.fixture(scope="module")
def told():
    """A whole run, its plain lines, and its screen after each trial."""
    hill, stream, screens = begun(), io.StringIO(), []
    operator = LineOperator(stream)
    with operator.attending(hill.run):
        while veering_walk(hill):
            operator.show()
            screens.append(screen(hill.run, 80, 24))
    hill.conclude()
    return hill.run, stream.getvalue(), screens


def sheet(rows):
    return list(csv.DictReader(io.StringIO(csv_text(rows))))


def test_each_design_is_named_where_it_was_walked(told):
    run, lines, screens = told
    assert "Trial 4 (gentle design)" in lines and "Trial 5 (bold design)" in lines
    assert [row["gait"] for row in sheet(trial_rows(run))[2:6]] == [
        *("start", "gentle", "bold", "candidate")
    ]
    assert "choice · 4 of about" in screens[3]
    expected = f"{hill_speed_m_s(DESIGNS[2].gait):.3f}"
    assert re.search(rf"bold +{expected} \(.*\) +– +0", screens[3])
    assert "search from bold" in screens[5]


def test_the_gain_is_split_at_the_designs_own_walks(told):
    run = told[0]
    facts = json.loads(json.dumps(summary(run)))
    start, tuned = facts["values"]
    split, bold = facts["gain_split"], facts["designs"][2]
    assert facts["design"] == bold["name"] == "bold"
    assert bold["measured"] == run.trials[4].long_walk_m_s < bold["measured_straight"]
    assert bold["expected_range"] == pytest.approx(np.multiply(bold["expected"], [0.9, 1.1]))
    assert split["design"] == pytest.approx(bold["measured"] - start)
    assert split["tuning"] == pytest.approx(tuned - bold["measured"])
    assert split["tuning"] > 0
    assert "The design gave" in " ".join(run_lines(run))


def test_the_current_gaits_line_is_not_dragged_down_by_its_nudges():
    hill = begun()
    while len(hill.run.scored["search"]) < 3:
        veering_walk(hill)
    last = hill.run.trials[-1]
    assert current_gait_values(hill.run)[last.number] == last.proposal.memory["working"]["j"]


def test_falls_far_from_a_design_cost_only_the_steps_that_led_to_them(told):
    run = told[0]
    assert run.falls >= 2 and not any(trial.fell for trial in run.scored["check"])
    assert hill_speed_m_s(run.gait) > hill_speed_m_s(DESIGNS[2].gait)


def test_a_step_that_moved_nothing_is_not_called_taken():
    hill = begun()
    while not hill.run.scored["search"]:
        veering_walk(hill)
    hill.forecast.stays_cool = lambda *_: False
    for _ in range(3):
        veering_walk(hill)
    first = iteration_tables(hill.run)[0]
    assert first.outcome == "blocked" and "too hot" in first.notes[0]


def test_a_step_against_its_gradient_says_why():
    hill = begun()
    while len(hill.run.scored["search"]) < 3:
        veering_walk(hill)
    assert not iteration_tables(hill.run)[0].notes
    hill.run.trials[-1].proposal.memory["working"]["step"][0] *= -1
    assert "turned from the gradient" in iteration_tables(hill.run)[0].notes[0]


def test_a_resumed_run_does_not_tell_its_old_notices_as_news(told):
    stream = io.StringIO()
    with LineOperator(stream).attending(told[0]):
        assert "Earlier: The search stopped by itself" in stream.getvalue()
    assert "Earlier" not in told[1]


def test_a_design_that_ran_cool_is_kept_if_all_near_it_ran_hot():
    hill = begun()
    while len(hill.run.scored["search"]) < 6:
        task = hill.next_task()
        hill.walk(turn_rad_s=0.05, servo_heat=0.9 if task.phase != "search" else 0.99)
    hill.break_off()
    assert hill.run.gait == hill.run.origin


def test_a_gait_that_must_be_slowed_for_its_heat_keeps_its_trim():
    hill = begun()
    while len(hill.run.scored["search"]) < 4:
        veering_walk(hill)
    longest_m = hill.run.origin.stride_m
    hill.forecast.stays_cool = lambda gait, _: dict(gait)["stride_m"] < 0.97 * longest_m
    hill.break_off()
    assert hill.run.gait.stride_m < 0.97 * longest_m and hill.run.gait.turn_share < -0.01


def test_a_run_that_was_killed_hands_over_no_gait_that_it_has_not_screened():
    hill = begun()
    while len(hill.run.scored["search"]) < 3:
        veering_walk(hill)
    killed = handover(hill.run)
    assert killed.gait.parameters == hill.run.header.start and "not screened" in killed.refusal
    hill.break_off()
    assert handover(hill.run).gait.parameters.waveform == WAVEFORM


def test_the_sheet_holds_what_was_walked_and_each_step_leads_to_the_next(told):
    run = told[0]
    rows, count = sheet(iteration_rows(run)), len(SPACE.names)
    assert {int(row[f"trial_{n}"]) for row in rows for n in (1, 2)} == {
        trial.number for trial in run.scored["search"]
    }
    for place, (row, after) in enumerate(zip(rows, rows[count:], strict=False)):
        walked, following = (run.trials[int(each["trial_1"]) - 1] for each in (row, after))
        theta, step, new_theta = (float(row[key]) for key in ("theta", "step", "new_theta"))
        assert theta + step == pytest.approx(new_theta, abs=3e-6)
        assert new_theta == pytest.approx(following.proposal.centre[place % count], abs=3e-6)
        assert float(row["nudge_1"]) == pytest.approx(walked.proposal.moves[place % count])
        assert (row["j_1_m_s"] == "") == walked.fell
        assert walked.fell or float(row["j_1_m_s"]) > walked.long_walk_m_s  # the veer has cut that
        assert 0 <= float(row["from_robot"]) <= 1 and float(row["gradient_sd_m_s"]) > 0
        assert ("cancel the veer" in row["note"]) == (row["parameter"] == "skew")
    period, skew = (rows[SPACE.names.index(name)] for name in ("period_s", "skew"))
    assert float(period["step"]) < 0 and float(skew["step"]) < 0
    twins = float(period["twins_gradient_m_s"])  # which walk the same hill
    assert float(period["gradient_m_s"]) == pytest.approx(twins, rel=0.3)


def test_the_lines_the_screen_and_the_report_show_the_same_step(told):
    run, lines, screens = told
    row = iteration_tables(run)[0].rows[SPACE.names.index("stride_m")]
    cells = rf"{row.direction:.3f} +{row.doubt:.3f} +\+{row.twins:.3f} +{row.from_robot:.0%}"
    for shown in (lines, screens[7]):
        assert re.search(rf"stride.*{cells} +\+{row.step:.3f}", shown)
        assert "set to cancel the veer" in shown
    assert "gradient and step of iteration 1" in screens[7] and "#8" in screens[7]
    assert all(len(each.splitlines()) == 24 for each in screens)
    report = render(run, NO_ANIMATION)
    page = words(report.html)
    assert f"{row.twins:+.4f}" in page and "bold (chosen)" in page and "rests on one walk" in page
    assert {"waveform", "slopes", "paths"} <= report.figures.keys()


def test_only_the_operator_finishes_early(told):
    assert "stopped by itself" in told[1] and "Finishing early" not in told[1]
    run = begun().walk(4).run
    events = RunEvents(run)
    run.apply(Budget(trials=0, check_pairs=8))
    [line] = events.lines()
    assert line.text.startswith("Finishing early.") and "probably 6, at most 16" in line.text


def test_the_likely_walks_are_near_those_that_it_takes(told):
    walks, run = len(told[0].trials), begun().run
    assert likely_walks_left(run) == pytest.approx(walks, rel=0.5) and walks_left(run) > 2 * walks


def test_with_no_design_there_are_no_twins_and_no_split(told):
    run = begun(designs=None).walk(8).run
    run.apply(Correction(number=4, outcome="fell"))
    first = iteration_tables(run)[0]
    assert first.perturbations[0].j is None and "Trial 4 was corrected" in " ".join(first.notes)
    assert {row.twins for row in first.rows} == {None}
    assert all(0 < row.from_robot < 1 for row in first.rows)  # the rest is from the feet's speed
    assert (summary(run)["designs"], summary(run)["gain_split"]) == ([], None)
    assert 'from a design in "a"' in " ".join(mismatches({"a": told[0], "b": run}))


@pytest.mark.parametrize("objective", ["steadiness", "mine.py:score"])
def test_the_tables_hold_any_objectives_scores(objective):
    hill, stream = Hill("gradient", objective=objective), io.StringIO()
    operator = LineOperator(stream)
    with operator.attending(hill.run):
        for _ in range(6):
            hill.walk()
            operator.show()
    walk, [first, _] = hill.run.trials[3], iteration_tables(hill.run)
    score = Scorer.of(hill.run).observation(walk).score  # with any penalty for losing speed
    assert first.perturbations[0].j == pytest.approx(score, rel=0.01)
    assert "Iteration 1: J(#4) = -" in stream.getvalue() and "J(#6) = -" in screen(hill.run, 80, 24)
