"""What happens to a run afterwards: corrections, edits, more trials, and moved folders."""

import json
import shlex
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from typer.testing import CliRunner

from robotrl.bench.check import paired
from robotrl.bench.journal import storage
from robotrl.bench.measure.sensor import Measurement
from robotrl.bench.operator import Operator, Order
from robotrl.body.description import find_robot_file
from robotrl.cli.main import app
from robotrl.driving.export.command import export
from robotrl.errors import DeadEnd, InputError
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.file import gait_text, read_gait
from robotrl.gait.named import NamedGait
from robotrl.runs import resume as resuming
from robotrl.runs.correct import correct
from robotrl.runs.gaits import GaitSource
from robotrl.runs.options import describe_bench
from robotrl.tuning import command as tuning
from robotrl.tuning.options import TuneOptions
from robotrl.twin.motion_capture import MotionCapture
from robotrl.ui.report.page import Report
from tests.support import Script, short_run, space_of

SPACE = space_of("quad12")
# A baseline, three search trials, and a check: start, tuned, tuned, start.
SPEEDS_M_S = [0.05, 0.05, 0.05, 0.055, 0.06, 0.065, 0.05, 0.08, 0.08, 0.05]


@contextmanager
def measuring(*speeds_m_s):
    """The twin walks, but these are its readings, with no veer, so that each verdict is known."""
    readings = iter(speeds_m_s)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(MotionCapture, "finish", lambda _: Measurement(next(readings)))
        patch.setattr("robotrl.bench.walk_log.turn_per_cycle_rad", lambda *_: 0.0)
        yield


def correct_to(folder, speeds_m_s):
    for number, speed_m_s in speeds_m_s.items():
        distance_m = speed_m_s * stored(folder).trials[number - 1].stride_time_s
        run = correct(folder, number, f"{distance_m:.6f} m", Operator())
    return run


@pytest.fixture(scope="module", autouse=True)
def quick_report():
    """Drawing takes seconds, so the page only says what it would have been drawn from."""

    def render(run, *_):
        return Report(json.dumps([run.gait, bool(run.comparison)]), {})

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("robotrl.runs.report.render", render)
        for slow in ("animate", "predictions"):
            patch.setattr(f"robotrl.runs.report.{slow}", lambda _: None)
        yield


@pytest.fixture(scope="module")
def original(tmp_path_factory, quick_report):
    home = tmp_path_factory.mktemp("original") / "lab"
    home.mkdir()
    text = find_robot_file("quad12").read_text().replace("name: quad12", "name: rex")
    (home / "rex.yaml").write_text(text)
    with measuring(*SPEEDS_M_S):
        run = short_run(folder=home / "my run", trials=3, method="pooled", robot=home / "rex.yaml")
    assert run.comparison.verdict == "faster"
    return home.rename(home.with_name("moved"))


@pytest.fixture
def folder(original, tmp_path):
    """A proven run, beside its robot file, far from where both began."""
    return shutil.copytree(original, tmp_path / "lab") / "my run"


def stored(folder):
    return storage.Reader(folder).run


def gait_in(path):
    return read_gait(path, SPACE.family).parameters


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_a_corrected_check_trial_changes_the_verdict_and_the_files(folder):
    facts = json.loads(command("correct", folder, 8, "-5cm", "--json").stdout)
    trial = stored(folder).trials[7]
    assert trial.speed_m_s * trial.stride_time_s == pytest.approx(-0.05, abs=1e-5)
    assert facts["verdict"] == stored(folder).comparison.verdict == "not proven"
    assert "not proven" in (folder / "gait.yaml").read_text()
    assert f"{trial.speed_m_s}" in (folder / "trials.csv").read_text()


def test_a_voided_check_trial_reopens_the_check_and_the_hint_finishes_it(folder):
    before = stored(folder).gait
    correct(folder, 7, "redo", Operator())
    assert json.loads((folder / "report.html").read_text()) == [before, False]
    assert shlex.split(command("watch", folder).stdout.splitlines()[-1]) == [
        "robotrl",
        "resume",
        str(folder),
    ]
    gait = (run := resuming.resume(folder, Operator())).gait
    assert (gait, run.comparison.pairs) == (before, 2)
    assert {(a.side, b.side) for a, b in paired(run.scored["check"])[0]} == {(0, 1)}


def test_a_corrected_search_trial_leaves_the_check_and_reaches_the_method(folder):
    def next_proposal(folder):
        with pytest.raises(KeyboardInterrupt):
            resuming.resume(folder, Script(orders={11: KeyboardInterrupt()}), trials=6)
        return stored(folder).trials[-1].proposal

    other = shutil.copytree(folder, folder.with_name("uncorrected"))
    assert correct(folder, 5, "2 cm", Operator()).comparison == stored(other).comparison
    assert next_proposal(folder).gradient != next_proposal(other).gradient


def test_a_voided_search_trial_does_not_reopen_a_checked_search(folder):
    run = correct(folder, 4, "redo", Operator())
    assert (len(run.scored["search"]), run.is_searching) == (2, False)
    assert len(resuming.resume(folder, Script()).trials) == len(SPEEDS_M_S)


@pytest.mark.parametrize(
    ("number", "value", "words"),
    [(0, "3", "no trial 0"), (11, "3", "Give 1 to 10"), (2, "far", "not a distance")],
)
def test_a_bad_correction_changes_nothing(folder, number, value, words):
    before = (folder / storage.NAME).read_bytes()
    with pytest.raises(InputError, match=words):
        correct(folder, number, value, Operator())
    assert (folder / storage.NAME).read_bytes() == before


def test_at_the_bench_it_asks_which_trial():
    operator = Script(["seven", "99", "2", "fell"], {4: Order.CORRECT})
    operator.can_help = True
    run = short_run(operator, trials=1, method="pooled", pairs=0)
    assert [trial.outcome for trial in run.trials] == ["walked", "fell", "walked", "walked"]
    assert "Enter for 4" in operator.asked[0]


def test_a_proven_gait_stands_until_a_better_one_is_proven(folder):
    proven, page = gait_in(folder / "gait.yaml"), (folder / "report.html").read_text()
    with pytest.raises(KeyboardInterrupt):
        resuming.resume(folder, Script(orders={12: KeyboardInterrupt()}), trials=5)
    assert (
        gait_in(folder / "gait.yaml") == GaitSource(folder).load(SPACE.family).parameters == proven
    )

    with measuring(0.05, 0.06, 0.06, 0.05):  # faster than the start, but by less
        gait = (run := resuming.resume(folder, operator := Script())).gait
    assert (gait, run.comparison.verdict) == (proven, "faster")
    assert (gait_in(folder / "gait.yaml"), (folder / "report.html").read_text()) == (proven, page)
    assert "latest.yaml" in operator.said[-1]
    latest = gait_in(folder / "latest.yaml")
    assert latest == stored(folder).gait != proven

    assert correct_to(folder, {14: 0.1, 15: 0.1}).gait == gait_in(folder / "gait.yaml") == latest
    assert not (folder / "latest.yaml").exists()
    assert correct_to(folder, {8: 0.12, 9: 0.12}).gait == proven  # of the first check


def test_an_edited_gait_is_used_and_never_overwritten(folder, tmp_path):
    file, tuned = folder / "gait.yaml", stored(folder).gait
    for name, period_s in (("gait-edited.yaml", 1.31), ("gait-edited-2.yaml", 1.32)):
        edited = file.read_text().replace(f"period_s: {tuned['period_s']}", f"period_s: {period_s}")
        file.write_text(edited)
        assert GaitSource(folder).load(SPACE.family).parameters == tuned | {"period_s": period_s}
        assert "was edited" in " ".join(export(folder, "csv", tmp_path / f"{name}.csv").notes)
        resuming.resume(folder, operator := Script())
        assert name in operator.said[0] and "has finished" in operator.said[-1]
        assert ((folder / name).read_text(), gait_in(file)) == (edited, tuned)


def test_a_gait_stored_without_a_checksum_is_no_edit(folder):
    text = gait_text(stored(folder).compared_gaits[1], "rex", "Its verdict.\nA warning.")
    (folder / "gait.yaml").write_text(text)
    assert GaitSource(folder).load(SPACE.family).notes == ()


def test_a_run_supplies_its_robot_as_the_file_is_now(folder, tmp_path):
    robot = folder.parent / "rex.yaml"
    robot.write_text(robot.read_text().replace("zero_us: 1500", "zero_us: 1537", 1))
    assert json.loads(command("walk", folder, "--walk-time", 1, "--json").stdout)["robot"] == "rex"
    body = describe_bench(port="COM9", gaits=["start", folder / "gait.yaml"]).family.body
    assert body.joints[0].wiring.zero_us == 1537
    assert describe_bench("bittle", gaits=[folder]).family.body.name == "bittle"

    (other := tmp_path / "b.yaml").write_text(gait_text(NamedGait("", SPACE.start), "bittle", ""))
    assert describe_bench(gaits=[other]).family.body.name == "bittle"
    with pytest.raises(InputError, match="Say which"):
        describe_bench(gaits=[other, folder])


def test_without_its_file_only_the_twin_walks_on_the_stored_robot(folder, tmp_path, capsys):
    (folder.parent / "rex.yaml").unlink()
    assert describe_bench(gaits=[folder]).family.body.name == "rex"
    assert "own copy stands in" in capsys.readouterr().err
    with pytest.raises(InputError, match="with --robot"):
        describe_bench(port="COM9", gaits=[folder])
    with pytest.raises(InputError, match="with --robot"):
        export(folder, "header", tmp_path / "gait.h")


def test_bounds_limit_a_search_and_not_a_walk(tmp_path):
    bittle = space_of("bittle")
    slowest_s = bittle.parameters[0].high
    slow = bittle.start | {"period_s": 1.2 * slowest_s}
    (file := tmp_path / "slow.yaml").write_text(gait_text(NamedGait("", slow), "bittle", ""))
    cycle = GaitSource(file).load(bittle.family).cycle(bittle.family)
    assert cycle.period_s == pytest.approx(slow["period_s"], abs=bittle.family.playback.frame_s)

    wishes = TuneOptions(method="pooled", trials=1, start=file, check_pairs=0)
    run = tuning.tune(describe_bench(gaits=[file], walk_s=1), wishes, None, Operator())
    assert 0.98 * slowest_s < run.header.start["period_s"] <= slowest_s
    assert f"servos: period_s from {slow['period_s']:g} to {slowest_s:g}." in run.notices[0]


def test_a_run_starts_from_a_gait_that_slower_servos_cannot_walk(formula_start):
    servo = SPACE.family.body.servo.model_copy(
        update={"speed_rad_s": SPACE.family.body.servo.speed_rad_s / 3}
    )
    slower = GaitFamily(SPACE.family.body.model_copy(update={"servo": servo}))
    quick = SPACE.start | {"period_s": SPACE.parameters[0].low, "stride_m": 0.07}
    with pytest.raises(Unwalkable):
        slower.cycle(quick)
    wishes = TuneOptions(method="pooled", trials=1, start=quick, check_pairs=0)
    run = tuning.tune(describe_bench(slower.body, walk_s=1), wishes, None, Operator())
    assert run.header.start["period_s"] >= slower.parameters[0].low


def test_a_folder_renamed_during_a_run_loses_no_trial(tmp_path):
    class Tidier(Script):
        def order(self, request):
            if len(self.run.trials) == 1:
                (tmp_path / "run").rename(tmp_path / "monday")
            return Order.GO

    with pytest.raises(InputError, match="moved, renamed or deleted") as ending:
        short_run(Tidier(), tmp_path / "run", method="pooled")
    assert not ending.value.resumable
    assert len(stored(tmp_path / "monday").trials) == 2
    assert not (tmp_path / "run").exists()


def test_hints_survive_the_shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        short_run(Script(orders={0: KeyboardInterrupt()}), Path("-jo's $run"), method="pooled")
    hint = command("watch", "./-jo's $run").stdout.splitlines()[-1]
    assert shlex.split(hint) == ["robotrl", "resume", "./-jo's $run"]


def test_nothing_offers_to_resume_a_run_at_a_dead_end(tmp_path):
    with pytest.raises(DeadEnd):
        short_run(Script(orders={0: DeadEnd("Rewire it.")}), tmp_path, method="pooled")
    assert "Rewire it." in command("watch", tmp_path).stdout.splitlines()
    with pytest.raises(InputError, match=r"Choose another folder\.$"):
        short_run(folder=tmp_path, method="pooled")
