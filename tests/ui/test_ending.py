"""What a run leaves on the screen: its verdict, and one next step."""

import io
import re
from pathlib import Path

import pytest

from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import MeasuredGait, WalkSpec
from robotrl.bench.results import summary
from robotrl.bench.trial_table import iteration_rows
from robotrl.cli.tune import ending_lines
from robotrl.runs.next_steps import next_step
from robotrl.ui.lines import LineOperator
from robotrl.ui.report.page import render
from tests.report.runs import add_trial, made_up_header
from tests.report.test_report import NO_ANIMATION, words
from tests.ui.classic import Hill, hill_speed_m_s
from tests.ui.test_designed import SPACE, begun, sheet
from tests.ui.test_live import screen


@pytest.fixture(scope="module")
def run():
    hill = begun()
    while task := hill.next_task():  # on a robot that never falls
        hill.walk(outcome="walked", speed_m_s=hill_speed_m_s(task.gait.parameters), turn_rad_s=0.0)
    hill.conclude()
    return hill.run


def test_it_fits_a_small_terminal_and_the_report_has_the_same_words(run):
    lines = list(ending_lines(run, Path("r")))
    assert sum(1 + len(line) // 80 for line in lines) < 18
    assert [line for line in lines if "robotrl " in line] == lines[-1:]
    said = lines[lines.index("") + 1 :]
    assert re.fullmatch(r"Verdict: faster\. [\d.]+ times as fast: .* m/s against .*", said[0])
    page = words(render(run, NO_ANIMATION, step=next_step(run, Path("r"))).html)
    for line in said:
        assert line.strip().replace("faster.", "faster") in page or line.startswith("Saved")


def test_it_gives_the_designs_share_of_the_gain(run):
    split, said = summary(run)["gain_split"], " ".join(ending_lines(run, Path("r")))
    design, walks = map(int, re.search(r"design gave about (\d+)%.*? (\d+)%", said).groups())
    assert design / 100 == pytest.approx(
        split["design"] / (split["design"] + split["tuning"]), abs=0.03
    )
    assert design + walks == 100


@pytest.mark.parametrize("check_pairs", [0, 2])
def test_the_last_step_of_gradient_leads_to_the_tuned_gait(check_pairs):
    hill, stream = Hill("gradient", trials=4, check_pairs=check_pairs), io.StringIO()
    operator = LineOperator(stream)
    with operator.attending(hill.run):
        while hill.next_task():
            hill.walk()
            operator.show()
        hill.conclude()
        operator.show()
    rows = sheet(iteration_rows(hill.run))[-len(SPACE.names) :]
    ends = {row["parameter"]: float(row["new_value"]) for row in rows}
    assert ends == pytest.approx(dict(hill.run.gait), abs=1e-4)
    step = max((float(row["step"]) for row in rows), key=abs)
    _, table = stream.getvalue().split("Iteration 2:")
    assert abs(step) > 0.01 and f"{step:+.3f}" in table


@pytest.mark.parametrize("walks", [1, 2])
def test_a_single_walk_draws_no_chart(walks):
    spec = WalkSpec(gaits=[MeasuredGait(name="start", parameters=SPACE.start)])
    run = Run(made_up_header(spec=spec, trials=walks, check_pairs=0))
    for _ in range(walks):
        assert ("┤" in screen(run, 80, 24)) == (walks > 1)
        add_trial(run, "baseline", speed_m_s=0.1)
    assert ("┤" in screen(run, 80, 24)) == (walks > 1)
    assert ("trials" in render(run, NO_ANIMATION).figures) == (walks > 1)
