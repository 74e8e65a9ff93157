import io
import json
import shutil
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pytest
from rich.console import Console
from typer.testing import CliRunner

from robotrl.bench.journal import storage
from robotrl.bench.journal.records import Correction
from robotrl.bench.journal.run import Run
from robotrl.bench.operator import Operator
from robotrl.bench.set_survey import SetSurvey, designed, measured_set
from robotrl.cli.main import app
from robotrl.driving.command import load_gaits, open_drive
from robotrl.driving.gaitset.command import gaitset
from robotrl.driving.ui.view import DriveView
from robotrl.errors import InputError
from robotrl.gait.set_file import read_gait_set
from robotrl.gait.set_order import travel_sign
from robotrl.runs.correct import correct
from robotrl.runs.next_steps import next_step
from robotrl.runs.options import describe_bench
from robotrl.runs.resume import resume
from robotrl.ui.report.frame import Animation
from robotrl.ui.report.page import render
from tests.support import Script


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A set from the twin's first guesses, whose run was interrupted and resumed."""
    home, setup = tmp_path_factory.mktemp("set"), describe_bench(seed=3, walk_s=1.5)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("robotrl.runs.report.write_report", lambda *_: None)
        patch.setattr("robotrl.driving.gaitset.design._SLOWER", (0.4,))  # fewer rows, to be quick
        operator = Script(orders={4: KeyboardInterrupt()})
        with pytest.raises(KeyboardInterrupt):
            gaitset(setup, "start", home / "set.yaml", home / "run", operator, 9, tries=0)
        assert not (home / "set.yaml").exists()
        return home, resume(home / "run", Operator()), setup


def test_a_set_goes_every_way_and_its_slow_gaits_are_thrifty(made):
    home, run, setup = made
    gait_set = read_gait_set(home / "set.yaml", setup.family)
    (back, top), (right, left) = gait_set.forward_limits_m_s, gait_set.turn_limits_rad_s()
    assert len(run.trials) == 9 and back < -0.02 and top > 0.07 and right < -0.3 < 0.3 < left
    creep, *_, fastest = (a for a in gait_set.columns[2] if a.parameters["forward"] > 0)
    assert creep.power_w < 0.9 * fastest.power_w
    page = render(run, Animation("", 0.02, [])).html
    assert f"{top:.3f} m/s forwards" in page and "Verdict" not in page


def test_the_command_drives_a_script_in_the_sets_own_twin(made):
    home = made[0]
    (home / "lap.csv").write_text("duration_s,forward_m_s,turn_deg_s\n4,0.06,0\n4,-0.025,10\n")
    words = ["drive", str(home / "set.yaml"), "--script", str(home / "lap.csv"), "--json"]
    facts = json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout)
    ahead, back = facts["segments"]
    assert facts["falls"] == 0 and ahead["forward_m_s"] == pytest.approx(0.06, rel=0.2)
    assert (back["forward_m_s"], back["turn_deg_s"]) == pytest.approx((-0.025, 10), rel=0.3)


def test_walks_of_some_gaits_correct_the_others(made):
    run = made[1]
    slower = Run(run.header)
    for trial in run.trials:
        slower.apply(trial.model_copy(update={"speed_m_s": 0.6 * trial.speed_m_s}))
    unwalked = [
        next(a.forward_m_s for a in reversed(measured_set(each).columns[1]))
        for each in (run, slower)
    ]
    assert unwalked[1] / unwalked[0] == pytest.approx(0.6, abs=0.1)


def test_a_range_sensor_that_turns_from_its_wall_says_nothing_of_speed(made):
    run = made[1]

    def speeds(measure, misread):
        config = run.config.model_copy(update={"measure": measure})
        again = Run(run.header.model_copy(update={"config": config}))
        for trial in run.trials:
            again.apply(trial.model_copy(update=misread if trial.gait["skew"] else {}))
        return [anchor.forward_m_s for anchor in measured_set(again).anchors]

    assert speeds("range", {"speed_m_s": 0.0}) == speeds("range", {})
    assert speeds("tape", {"speed_m_s": 0.0}) != speeds("tape", {})


@pytest.mark.parametrize(("measure", "ways"), [("range", {1}), ("camera", {0, 1})])
def test_no_gait_is_walked_that_the_sensor_cannot_follow(made, measure, ways):
    run = made[1]
    config = run.config.model_copy(update={"measure": measure})
    journal = storage.Journal(Run(run.header.model_copy(update={"config": config})))
    walked = []
    while task := SetSurvey().next_task(journal):
        walked.append(task.gait.parameters)
        [gait] = [each for each in chain(*designed(run)) if each.parameters == walked[-1]]
        figures = {"speed_m_s": gait.forward_m_s, "turn_rad_s": None, "gait": gait.parameters}
        journal.run.apply(run.trials[len(walked) - 1].model_copy(update=figures))
    assert len(walked) == 9 and set(map(travel_sign, walked)) == ways
    assert {travel_sign(a.parameters) for a in measured_set(journal.run).anchors} == {-1, 0, 1}


def test_a_fall_takes_out_that_gait_and_all_beyond_it(made):
    run = made[1]
    fallen = Run(run.header)
    for trial in run.trials:
        fallen.apply(trial)
    straight = [trial for trial in run.trials if not trial.gait["skew"]]
    *_, slower, fell, _ = sorted(straight, key=lambda trial: trial.speed_m_s)
    fallen.apply(Correction(number=fell.number, outcome="fell"))
    assert measured_set(fallen).columns[2][-1].parameters == slower.gait


def test_a_correction_rewrites_the_set_and_never_another_file(made, no_report, tmp_path):
    home, operator = shutil.copytree(made[0], tmp_path / "copy"), Script()
    before = (home / "set.yaml").read_text()
    correct(home / "run", 2, "5cm", operator)
    assert (home / "set.yaml").read_text() != before == (made[0] / "set.yaml").read_text()
    assert storage.Reader(home / "run").run.comparison is None
    (home / "set.yaml").write_text("My notes.")
    correct(home / "run", 2, "6cm", operator)
    assert (home / "set.yaml").read_text() == "My notes." and "set-2.yaml" in operator.said[-1]


def test_a_set_is_refused_once_the_gait_that_it_grew_from_is_known_to_fall(
    made, no_report, tmp_path, monkeypatch
):
    _, run, setup = made
    spec = run.spec.model_copy(update={"out": str(tmp_path / "set.yaml")})
    monkeypatch.setattr("robotrl.driving.gaitset.command.design", lambda *_: None)  # it is slow
    monkeypatch.setattr("robotrl.driving.gaitset.command.spec_of", lambda *_: spec)
    tuned = shutil.copytree(Path(__file__).parents[1] / "released/format3/pooled", tmp_path / "r")
    gaitset(setup, tuned / "gait.yaml", tmp_path / "set.yaml", tmp_path / "g", Operator(), 1)
    assert load_gaits(setup, tmp_path / "set.yaml", Operator()).anchors
    correct(tuned, 11, "fell", Operator())
    for name in ("set.yaml", "g"):
        with pytest.raises(InputError, match=r"grew from a gait that came from .* fell in 1"):
            load_gaits(setup, tmp_path / name, Operator())
    assert next_step(storage.Reader(tmp_path / "g").run, tmp_path / "g") is None


def test_the_view_fits_80_by_24_and_draws_the_path(made, gait_set):
    console = Console(file=io.StringIO(), width=80, height=24)
    with open_drive(made[2], gait_set, Operator()) as drive_state:
        drive_state.follow(drive_state.drive.hold(gait_set.at_shares(1, 0), 2))
        hints = [("q", "quit")]
        console.print(
            DriveView(drive_state.drive, drive_state.odometry, "[b]me", "here", lambda: hints)
        )
    lines = console.file.getvalue().splitlines()
    assert len(lines) == 24 and "[b]me" in lines[0]
    assert all(word in "".join(lines) for word in ("walking", "heading", " V ", "servo heat", "↑"))
    assert any("\u2801" <= letter <= "\u28ff" for letter in "".join(lines))


def test_a_robot_on_a_port_is_told_that_only_the_twin_was_measured(made):
    home, _, setup = made
    operator, said = Operator(), []
    operator.warn = said.append
    for each in (setup, replace(setup, config=setup.config.model_copy(update={"port": "COM3"}))):
        load_gaits(each, home / "set.yaml", operator)
    assert len(said) == 1 and "only in the twin" in said[0]
