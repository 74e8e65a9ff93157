"""A student can check an update from the page alone."""

import re
from dataclasses import replace

import pytest

from robotrl.bench.operator import Operator
from robotrl.gait.gait import Gait
from robotrl.runs.options import describe_bench
from robotrl.tuning.command import tune
from robotrl.tuning.options import TuneOptions
from robotrl.twin.start import Start
from robotrl.ui.report import gradient
from robotrl.ui.report.page import render
from tests.report.test_report import NO_ANIMATION, START, labels, words

FREE = "period_s", "stride_m", "skew"


def classic(method, trials):
    fixed = {name: value for name, value in START.items() if name not in FREE}
    options = TuneOptions(method=method, trials=trials, epsilon=0.04, check_pairs=0, params=fixed)
    with pytest.MonkeyPatch.context() as patch:  # choosing a start within these bounds is slow
        patch.setattr(
            "robotrl.twin.start._remembered", lambda _, bounded: Start(gait=Gait.starting(bounded))
        )
        return tune(describe_bench(engine="mujoco", walk_s=1), options, None, Operator())


@pytest.fixture(scope="module")
def lecture():
    return classic("lecture", 10)


def first_iteration(page):
    """The numbers in its heading, and each row's cells."""
    part = re.search(r'(?s)<details class="iteration".*?</details>', page)[0]
    rows = [re.findall(r"(?s)<td.*?>(.*?)</td>", row) for row in part.split("<tr>")[2:]]
    assert tuple(row[0] for row in rows) == FREE
    numbers = re.findall(r"(\S+) = ([\d.]+) ", words(part))
    return {name: float(value) for name, value in numbers}, rows


def test_the_lectures_table_follows_its_formula(lecture):
    report = render(lecture, NO_ANIMATION)
    given, rows = first_iteration(report.html)
    for row in rows:
        _, _, nudge, j, j_nudged, quotient, step = map(float, row[1:8])
        assert abs(nudge) == given["ε"] == 0.04
        assert (j_nudged - j) / nudge == pytest.approx(quotient, abs=5e-4)
        assert given["\N{GREEK SMALL LETTER ALPHA}"] * quotient == pytest.approx(step, abs=1e-4)
    assert "The gradient at work" in report.html and "ε (epsilon) = 0.04" in words(report.html)
    assert set(FREE) <= set(labels(report.figures["paths"]))


def test_kohl_and_stones_table_follows_its_formula():
    given, rows = first_iteration(render(classic("kohl-stone", 19), NO_ANIMATION).html)
    for row in rows:
        # The unmoved group stands in for an empty one.
        minus, zero, plus, adjustment, step = (float(cell or row[3]) for cell in row[2:7])
        expected = 0 if zero >= max(minus, plus) else plus - minus
        assert adjustment == pytest.approx(expected, abs=2e-5)
        assert given["η"] * adjustment / given["|A|"] == pytest.approx(step, abs=1e-3)


def test_a_long_run_folds_later_iterations_and_stays_small(lecture, monkeypatch):
    table = gradient.iteration_tables(lecture)[0]
    many = [replace(table, number=n, probes_from=n) for n in range(1, 501)]
    monkeypatch.setattr(gradient, "iteration_tables", lambda _: many)
    page = render(lecture, NO_ANIMATION).html
    assert (page.count('"iteration" open'), page.count('<details class="iteration"')) == (2, 40)
    assert "Iterations 31 to 490 are in iterations.csv" in page
