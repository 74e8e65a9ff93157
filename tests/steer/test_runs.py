import json

import pytest

from robotrl.bench.operator import Operator, Order
from robotrl.driving.export.command import export
from robotrl.driving.steer import command as steering
from robotrl.errors import InputError
from robotrl.gait.file import gait_text, read_gait
from robotrl.gait.named import NamedGait
from robotrl.runs import resume as resuming
from robotrl.runs import walk as measuring
from robotrl.runs.gaits import GaitSource
from robotrl.runs.options import describe_bench
from robotrl.tuning import command as tuning
from robotrl.tuning.options import TuneOptions
from robotrl.twin.rig import Rig
from robotrl.twin.serve import make_device, serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.petoi.wire import Wire
from tests.steer.test_reflex import REFLEX
from tests.support import BRISK, space_of

pytestmark = pytest.mark.usefixtures("no_report")


class Onlooker(Operator):
    """Listens, and presses Ctrl-C before one walk."""

    def __init__(self, stops_at=None):
        self.heard, self._walks, self._stops_at = [], 0, stops_at

    def say(self, text):
        self.heard.append(text)

    def order(self, request):
        self._walks += 1
        if self._walks == self._stops_at:
            raise KeyboardInterrupt
        return Order.GO


def gait_file(folder, robot="quad12", reflex=REFLEX, **changes):
    gait = NamedGait("", space_of(robot).start | changes, reflex=reflex)
    (path := folder / "given.yaml").write_text(gait_text(gait, robot, ""))
    return str(path)


def steer(folder, gait, operator=None, trials=6, **bench):
    folder.mkdir(exist_ok=True)
    places = folder / "out.yaml", folder / "run"
    setup = describe_bench(walk_s=1, yes=True, **bench)
    return steering.steer(setup, gait, *places, operator or Operator(), trials, 2)


def test_the_command_learns_to_walk_straight(inline_cli, tmp_path):
    given = gait_file(tmp_path, reflex=None, skew=0.08, **BRISK)
    flags = "--trials", 20, "--check-pairs", 3, "--walk-time", 3, "--json"
    facts = json.loads(inline_cli("steer", given, "--out", "out.yaml", *flags).stdout)
    without, steered = facts["heading_drifts_deg"]
    assert steered < 0.5 * without
    assert facts["verdict"] == "straighter"
    learnt = GaitSource(tmp_path / "out.yaml").load(space_of("quad12").family)
    assert learnt.reflex.weights == facts["reflex"]
    assert learnt.parameters == GaitSource(given).load(space_of("quad12").family).parameters
    assert (tmp_path / facts["run"] / "trials.csv").exists()

    facts = json.loads(inline_cli("correct", facts["run"], 22, "fell", "--json").stdout)
    assert (facts["kept"], facts["reflex"]) == ("plain", None)
    assert read_gait(tmp_path / "out.yaml", space_of("quad12").family).reflex is None
    inline_cli("correct", facts["run"], 21, "fell")  # without the reflex too
    assert not list(tmp_path.glob("out*"))


def test_a_resumed_run_ends_as_an_unbroken_one_does(tmp_path):
    whole = steer(tmp_path / "whole", "start", trials=8)
    with pytest.raises(KeyboardInterrupt):
        steer(tmp_path / "broken", "start", Onlooker(stops_at=7), trials=8)
    assert not (tmp_path / "broken/out.yaml").exists()
    resumed = resuming.resume(tmp_path / "broken/run", Operator())
    assert resumed.reflex == whole.reflex
    assert (tmp_path / "broken/out.yaml").read_text() == (tmp_path / "whole/out.yaml").read_text()
    assert whole.reflex.vector.any()
    assert resumed.comparison.values == whole.comparison.values
    assert [bool(trial.reflex) for trial in whole.scored["check"]] == [False, True, True, False]
    assert whole.comparison.verdict == "not proven"
    for name, reflex in (("out", None), ("run/gait", None), ("run/latest", whole.reflex)):
        assert read_gait(tmp_path / f"broken/{name}.yaml", whole.space.family).reflex == reflex
    assert "the reflex was not proven straighter" in (tmp_path / "broken/out.yaml").read_text()


def test_it_carries_on_over_a_serial_port(tmp_path):
    given = gait_file(tmp_path, skew=0.12, **BRISK)
    rig = Rig(Twin(space_of("quad12").family.body, load_world("lab"), 5))
    with serve_in_background(make_device(rig, fast=True), tmp_path / "link") as port:
        run = steer(tmp_path, given, trials=5, port=str(port), measure="range")
    assert run.scored["search"][0].reflex == REFLEX
    assert run.reflex != REFLEX
    without, steered = run.comparison.values
    assert steered < 0.5 * without


def test_walk_compare_and_tune_use_the_reflex(tmp_path):
    given, setup = gait_file(tmp_path), describe_bench(walk_s=1)
    assert measuring.walk(setup, given, 1, Operator()).trials[0].reflex == REFLEX
    compared = measuring.compare(setup, ("start", given), 2, Operator())
    assert [trial.reflex for trial in compared.trials] == [None, REFLEX, REFLEX, None]
    wishes = TuneOptions(trials=2, start=given, check_pairs=2)
    with pytest.raises(KeyboardInterrupt):
        tuning.tune(setup, wishes, tmp_path / "run", Onlooker(stops_at=5))
    run = resuming.resume(tmp_path / "run", Operator())
    assert {trial.reflex for trial in run.trials} == {REFLEX}
    for name in ("run", "run/gait.yaml"):
        assert GaitSource(tmp_path / name).load(run.space.family).reflex == REFLEX


def test_a_robot_with_no_heading_sensor_says_so(tmp_path):
    body = space_of("quad12").family.body
    blind = body.model_copy(update={"sensors": body.sensors.model_copy(update={"imu": False})})
    with pytest.raises(InputError, match="no IMU"):
        steer(tmp_path, "start", robot=blind)
    assert not any(tmp_path.iterdir())
    run = measuring.walk(describe_bench(blind, walk_s=1), gait_file(tmp_path), 1, Operator())
    assert run.trials[0].reflex is None
    assert "without its steering reflex" in run.notices[0]


def test_a_driver_that_cannot_steer_says_so(tmp_path, monkeypatch):
    wire = Wire("bittle")
    monkeypatch.setattr("robotrl.runs.bench.open_robot", lambda body, port: wire.connect())
    with pytest.raises(InputError, match="petoi driver uploads a whole walk"):
        steer(tmp_path, "start", robot="bittle", port="wire", runway_m=2)
    assert wire.reports == []
    assert "only the twin" in steer(tmp_path, "start", robot="bittle", trials=1).notices[0]


def test_an_export_says_that_it_drops_the_reflex(tmp_path):
    notes = export(gait_file(tmp_path), "csv", tmp_path / "gait.csv").notes
    assert "cannot carry the steering reflex" in " ".join(notes)


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "out.yaml").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        steer(tmp_path, "start")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
