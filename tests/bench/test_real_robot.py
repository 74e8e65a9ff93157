"""What only a real robot gets: a twin on a pty stands in, with its flag taken off."""

from contextlib import closing

import pytest

from robotrl.bench.journal import storage
from robotrl.bench.operator import Order
from robotrl.body.description import find_robot_file, load_body
from robotrl.errors import Fell, InputError, RobotError, VoidTrial
from robotrl.hal.bridge.driver import BridgeRobot
from robotrl.hal.guard import Guard
from robotrl.runs import bench
from robotrl.runs import changes as run_changes
from robotrl.runs import resume as resuming
from robotrl.twin.devices.bridge import BridgeDevice
from robotrl.twin.serve import serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.bridge.bench import WatchedRig
from tests.support import Script, short_run


@pytest.fixture
def rig():
    with closing(Twin(load_body("quad12"), load_world("ideal"), 0)) as twin:
        yield WatchedRig(twin)


@pytest.fixture
def real(rig, tmp_path, monkeypatch):
    """The settings for a run on it."""

    def open_as_real(body, port):
        robot = BridgeRobot(body, port)
        robot.simulated, robot.senses_tilt = False, body.sensors.imu
        return robot

    monkeypatch.setattr(bench, "open_robot", open_as_real)
    monkeypatch.setattr(run_changes, "served_twin", lambda _: None)
    monkeypatch.setattr("robotrl.runs.report.write_report", lambda *_: None)
    monkeypatch.setattr("robotrl.bench.session.REST_S", 0.1)
    file = tmp_path / "robot.yaml"
    text = find_robot_file("quad12").read_text()
    file.write_text(text.replace("calibrated: false", "calibrated: true"))
    rig.board = BridgeDevice(rig, lock_step=True)
    with serve_in_background(rig.board, tmp_path / "link") as port:
        yield {"robot": file, "port": port, "runway_m": 1.5, "measure": "tape", "pairs": 0}


class Measurer(Script):
    def ask(self, question):
        return "5"


class Mishap(Measurer):
    """Something happens in the middle of the first walk."""

    def __init__(self, mishap, can_help):
        super().__init__()
        self.mishap, self.can_help = mishap, can_help

    def watch(self, progress):
        if progress.cycles > 1 and not self.run.trials:
            raise self.mishap


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"runway_m": None}, "--runway: a real robot needs it"),
        ({"measure": "range"}, "before you had carried it back"),
        ({"robot": "quad12"}, "not calibrated"),
    ],
)
def test_an_unsafe_bench_is_refused_before_any_servo_is_powered(real, rig, changes, words):
    with pytest.raises(InputError, match=words):
        short_run(yes=True, **real | changes)
    assert rig.walk_count == 0 and rig.limp


def test_a_robot_that_cannot_sense_a_fall_does_not_run_unattended(real):
    real["robot"].write_text(real["robot"].read_text().replace("imu: true", "imu: false"))
    with pytest.raises(InputError, match="cannot sense a fall"):
        short_run(yes=True, **real)


def test_a_robot_that_reports_its_voltage_needs_a_limit(real, rig):
    body = load_body(real["robot"])
    bare = body.model_copy(update={"battery": None, "sensors": type(body.sensors)(imu=True)})
    with pytest.raises(InputError, match="sets no limit"):
        short_run(**real | {"robot": bare})


def test_a_failure_to_relax_is_not_lost_behind_an_interrupt(real):
    def fail():
        raise RobotError("may still be driven")

    with closing(BridgeRobot(body := load_body("quad12"), real["port"])) as robot:
        robot.lie_down = robot.relax = fail
        with pytest.raises(KeyboardInterrupt) as ending, Guard(robot, body).powered():
            raise KeyboardInterrupt
    assert "may still be driven" in ending.value.__notes__


@pytest.mark.parametrize("mishap", [VoidTrial("Snagged."), Fell("tipped")])
def test_after_a_mishap_nothing_moves_until_a_person_has_come(real, rig, mishap):
    with pytest.raises(RobotError):
        short_run(Mishap(mishap, can_help=False), yes=True, **real)
    assert rig.walk_count == 1 and rig.limp

    operator = Mishap(mishap, can_help=True)
    short_run(operator, trials=1, yes=True, **real)
    assert [bool(request) for request in operator.requests[:3]] == [False, True, False]


def test_a_flat_battery_waits_for_a_swap(real, rig):
    class Swapper(Measurer):
        can_help = True

        def order(self, request):
            self.requests.append(request)
            life = rig.twin.world.model_copy(update={"battery_life_walks": 10})
            rig.twin.world = life
            rig.twin.begin_walk(0, 12 if len(self.run.trials) == 1 else 0)
            rig.board.tick()  # in lock-step no time passes while the operator is busy
            return Order.GO

    run = short_run(operator := Swapper(), trials=1, yes=True, **real)
    assert [trial.outcome for trial in run.trials[:3]] == ["walked", "void", "walked"]
    assert "Swap it" in operator.requests[2]
    assert [(after, battery.cause) for after, battery in run.batteries] == [(2, "swap")]


def test_next_day_it_needs_its_port_its_robot_and_its_reference_again(real, tmp_path):
    folder, text = tmp_path / "run", real["robot"].read_text()
    with pytest.raises(KeyboardInterrupt):
        short_run(Measurer(orders={4: KeyboardInterrupt()}), folder, trials=2, **real)
    before = (folder / storage.NAME).read_bytes()
    with pytest.raises(InputError, match="no robot moves without it"):
        resuming.resume(folder, Measurer())
    real["robot"].write_text(text.replace("direction: 1", "direction: -1", 1))
    with pytest.raises(InputError, match=r"direction from 1 to -1.*--port .* --runway 1.5`"):
        resuming.resume(folder, Measurer(), port=real["port"])
    assert (folder / storage.NAME).read_bytes() == before

    real["robot"].write_text(text)
    run = resuming.resume(folder, operator := Measurer(), port=real["port"])
    assert [trial.phase for trial in run.trials[4:]] == ["reference", "reference", "search"]
    assert all(operator.requests[:3])  # each walk waits for its go-ahead


def test_after_a_move_and_a_recalibration_it_walks_its_baseline_again(real, tmp_path):
    (home := tmp_path / "lab").mkdir()
    settings = real | {"robot": real["robot"].rename(home / "rex.yaml"), "trials": 2}
    with pytest.raises(KeyboardInterrupt):
        short_run(Measurer(orders={4: KeyboardInterrupt()}), home / "run", **settings)
    home = home.rename(tmp_path / "shed")
    file = (home / "rex.yaml").rename(tmp_path / "elsewhere.yaml")
    file.write_text(file.read_text().replace("zero_us: 1500", "zero_us: 1509", 1))
    with pytest.raises(InputError, match="Give the file with --robot"):
        resuming.resume(home / "run", Measurer(), port=real["port"])

    file.rename(home / "rex.yaml")
    run = resuming.resume(home / "run", Measurer(), port=real["port"])
    assert [trial.phase for trial in run.trials[4:]] == ["baseline"] * 3 + ["search"]
    assert "zero_us from 1500.0 to 1509.0. The baseline is walked again" in run.notices[-1]
    stored = storage.Reader(home / "run").run
    assert stored.space.family.body.joints[0].wiring.zero_us == 1509
    assert stored.config.robot_file == str(home / "rex.yaml")
