"""What a run learns about its gait later reaches whatever was made from that gait."""

import shutil
from pathlib import Path

import pytest

import robotrl
from robotrl.bench.journal import storage
from robotrl.bench.operator import Operator
from robotrl.driving.export.command import export
from robotrl.driving.steer.command import steer
from robotrl.errors import InputError
from robotrl.runs.correct import correct
from robotrl.runs.gaits import GaitSource
from robotrl.runs.options import describe_bench
from robotrl.runs.walk import walk
from tests.support import space_of

FAMILY = space_of("quad12").family
STORED = Path(__file__).parents[1] / "released/format3/pooled"
TUNED_WALKS = 11, 12, 15  # of its check
DERIVED = "steered", "steered/gait.yaml", "steered.yaml", "walked"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A tuning run, a steering run of its gait, and a walk of the file which that wrote."""
    home, setup = tmp_path_factory.mktemp("sources"), describe_bench(walk_s=1)
    shutil.copytree(STORED, home / "tuned")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("robotrl.runs.report.write_report", lambda *_: None)
        patch.setattr("robotrl.runs.predictions.add_robustness", lambda *_: None)
        steer(setup, home / "tuned", home / "steered.yaml", home / "steered", Operator(), 1, 2)
        walk(setup, str(home / "steered.yaml"), 1, Operator(), folder=home / "walked")
    return home


@pytest.fixture
def home(made, tmp_path, no_report):
    return shutil.copytree(made, tmp_path / "moved together")


def gait_of(path):
    return GaitSource(path).read(FAMILY).parameters


def slow_down(folder):
    for number in TUNED_WALKS:
        correct(folder, number, "2cm", Operator())


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda folder: correct(folder, 11, "fell", Operator()), "fell in 1 of its 3 walks"),
        (slow_down, "was proven slower"),
    ],
)
def test_a_gait_that_its_source_now_refuses_is_neither_handed_over_nor_walked(home, spoil, words):
    assert {gait_of(home / name) for name in DERIVED} == {gait_of(home / "tuned")}
    spoil(home / "tuned")
    for name in DERIVED:
        with pytest.raises(InputError, match=f"came from .*tuned, where it {words}"):
            export(home / name, "csv", home / "table.csv")
    with pytest.raises(InputError, match=words):
        robotrl.resume(home / "steered", trials=2)
    assert storage.Reader(home / "steered").run.budget.trials == 1
    assert robotrl.resume(home / "steered").gait is None
    assert not (home / "steered.yaml").exists()


def test_a_source_that_has_gone_or_been_replaced_breaks_nothing(made, home, monkeypatch):
    gait = gait_of(home / "tuned")
    monkeypatch.setattr(storage, "places", lambda *given, both=storage.places: both(*given)[:1])
    shutil.rmtree(home / "tuned")
    assert {gait_of(home / name) for name in DERIVED} == {gait}
    (home / "steered").rename(home / "tuned")  # so that it names itself
    assert {gait_of(home / name) for name in ("tuned", "steered.yaml", "walked")} == {gait}
    (home / "tuned" / storage.NAME).rename(home / "journal")
    shutil.copytree(made / "steered", home / "steered")
    (home / "tuned" / storage.NAME).write_text("damaged\n")
    assert {gait_of(home / name) for name in DERIVED} == {gait}


def test_a_gait_chosen_against_a_runs_advice_is_refused_only_for_a_fall(home):
    slow_down(home / "tuned")
    slower, setup = home / "tuned/latest.yaml", describe_bench(walk_s=1)
    walk(setup, str(slower), 1, Operator(), folder=home / "anyway")
    assert gait_of(home / "anyway") == gait_of(slower)
    correct(home / "tuned", 11, "fell", Operator())
    with pytest.raises(InputError, match="fell in 1"):
        gait_of(home / "anyway")
    with pytest.raises(InputError, match="does not fall"):
        steer(setup, slower, home / "x.yaml", home / "x", Operator())


def test_a_tuning_run_does_not_fall_back_on_an_existing_gait_that_fell_since(home, formula_start):
    robotrl.tune(against=home / "tuned", trials=1, check_pairs=2, walk_s=1, out=home / "again")
    correct(
        home / "again", storage.Reader(home / "again").run.trials[-2].number, "fell", Operator()
    )
    assert gait_of(home / "again") == gait_of(home / "tuned")
    correct(home / "tuned", 11, "fell", Operator())
    with pytest.raises(InputError, match=r"No gait is kept.*came from"):
        gait_of(home / "again")
