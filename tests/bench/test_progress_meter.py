"""Long work shows its progress on a terminal, and nowhere else."""

import io
import itertools
import sys

import pytest

import robotrl
from robotrl.bench import progress_meter
from robotrl.bench.progress_meter import counted


class Terminal(io.StringIO):
    def isatty(self):
        return True


def lines_of(monkeypatch, stream, step_s):
    """What is shown of ten steps that each take so long."""
    now_s = 0.0
    monkeypatch.setattr(progress_meter, "monotonic", lambda: now_s)
    monkeypatch.setattr(sys, "stderr", stream)
    for _ in counted("Falls", range(10)):
        now_s += step_s
    return stream.getvalue().splitlines()


def test_a_line_comes_every_few_seconds_with_the_time_to_go(monkeypatch):
    assert lines_of(monkeypatch, Terminal(), 1.0) == [
        f"Falls: {done} of 10, about {10 - done} s to go." for done in (1, 3, 5, 7, 9)
    ]


@pytest.mark.parametrize(("stream", "step_s"), [(Terminal, 0.1), (io.StringIO, 1.0)])
def test_quick_work_and_logs_get_none(monkeypatch, stream, step_s):
    assert lines_of(monkeypatch, stream(), step_s) == []


def test_a_scripts_slow_run_shows_its_trials_but_not_its_tables(monkeypatch):
    monkeypatch.setattr(progress_meter, "monotonic", itertools.count(0, 10).__next__)
    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    robotrl.tune("bittle", engine="mujoco", rehearse=0, trials=3, check_pairs=0)
    assert "(search, iteration 1)" in terminal.getvalue()
    assert "period_s" not in terminal.getvalue()
