import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from robotrl.bench.journal.records import BenchConfig, Budget, Notice
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import CompareSpec, Limit, MeasuredGait, TuneSpec
from robotrl.cli.main import app
from robotrl.runs.next_steps import next_step, settling_steps
from robotrl.twin.world import load_world
from tests.report.runs import eventful_run, made_up_header

ON_A_PORT = {"simulated": False, "config": BenchConfig(port="COM3", measure="tape", runway_m=2)}


def lines(steps):
    """The commands, once the command line has accepted each."""
    for step in steps:
        _, name, *words = shlex.split(step.command)
        get_command(app).commands[name].make_context(name, words)
    return [step.command for step in steps]


def commands(run, folder="it's mine"):
    return lines([next_step(run, Path(folder))])


def checked(verdict, **header):
    run = eventful_run(searches=2, **header)
    run.apply(run.comparison.model_copy(update={"verdict": verdict}))
    return run


def test_an_unfinished_run_is_resumed_unless_it_cannot_be():
    run = Run(made_up_header(**ON_A_PORT))
    assert shlex.split(*commands(run)) == ["robotrl", "resume", "it's mine", "--port", "COM3"]
    run.apply(Notice(text="It walks backwards.", is_dead_end=True))
    assert commands(run) == ["robotrl tune --port COM3 --runway 2.0 --robot quad12"]


def test_an_unproven_run_searches_on_and_an_unchecked_one_is_compared():
    assert commands(checked("not proven"), "-r") == ["robotrl resume ./-r --trials 32"]
    run = Run(made_up_header())
    run.apply(Budget(trials=0, check_pairs=0))
    assert commands(run, "start") == ["robotrl compare start ./start"]


def test_a_proven_dry_run_goes_to_the_robot_with_its_goal():
    limits = [Limit(metric="power_w", relation="<=", bound=4)]
    spec = TuneSpec(method="pooled", objective="efficiency", limits=limits)
    assert commands(checked("better", spec=spec), "r")[0] == (
        "robotrl tune --objective efficiency --require 'power_w<=4' --robot ROBOT.yaml "
        "--port PORT --runway 1.5"
    )


def test_a_proven_real_run_is_put_to_use_under_unused_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "r").mkdir()
    (tmp_path / "r" / "sketch").mkdir()
    assert commands(checked("faster", **ON_A_PORT), "r") == [
        "robotrl export r --format sketch --out r/sketch-2",
    ]


@pytest.mark.parametrize(
    ("verdict", "line"),
    [
        ("faster", "tune --start b"),
        ("slower", "tune --start a"),
        ("not proven", "compare a b --repeats 4"),
    ],
)
def test_a_comparison_leads_to_its_winner_or_to_more_walks(verdict, line):
    spec = CompareSpec(gaits=[MeasuredGait(name="a"), MeasuredGait(name="b")])
    assert commands(checked(verdict, spec=spec)) == [f"robotrl {line} --robot quad12"]


def test_two_runs_are_settled_on_the_real_bench_or_else_the_later():
    worn = BenchConfig(world=load_world("worn").plain(), seed=3)
    real = checked("faster", **ON_A_PORT), Path("real")
    early, late = (
        (checked("faster"), Path("early")),
        (Run(made_up_header(config=worn)), Path("late")),
    )
    assert lines(settling_steps([real, late])) == [
        "robotrl compare real late --port COM3 --runway 2.0"
    ]
    assert lines(settling_steps([late, early])) == [
        "robotrl compare late early --world worn --seed 3"
    ]
