"""Whole commands, each in a process of its own, on the far side of a port."""

import re
import signal
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from pytest import approx

import robotrl
from robotrl.bench.operator import Operator
from robotrl.gait.file import gait_text
from robotrl.gait.named import NamedGait
from robotrl.hal.bridge.protocol import Kind
from robotrl.runs.options import describe_bench
from robotrl.runs.walk import compare
from robotrl.twin.devices.bridge import BridgeDevice
from robotrl.twin.serve import serve_in_background
from tests.bridge.bench import Cable, leave_alone
from tests.bridge.terminal import Terminal
from tests.firmware.device import FirmwareDevice
from tests.support import BRISK, needs_pybullet, space_of

MID_STRIDE = 90  # poses after connecting


def at_mid_stride(cable, action):
    """Calls the action once, just before a pose reaches the board."""

    def watch(frame):
        if sum(request.kind == Kind.POSE for request in cable.requests) == MID_STRIDE:
            cable.mend()
            action()
        return frame.encode()

    cable.to_board = watch


@needs_pybullet
def test_the_served_twin_prints_the_distance_that_the_host_measures(tmp_path):
    command = [
        sys.executable,
        "-m",
        "robotrl",
        "twin",
        "--link",
        "robot",
        "--fast",
        "--world",
        "ideal",
        "--engine",
        "pybullet",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as twin:
        try:
            assert "SIMULATED quad12 in ideal, on pybullet" in twin.stdout.readline()
            assert "--port robot" in twin.stdout.readline()
            with robotrl.connect(port=str(tmp_path / "robot"), measure="range", yes=True) as bench:
                trials = [bench.trial({p.name: p.start for p in bench.parameters}) for _ in "12"]
            lines = [twin.stdout.readline() for _ in trials]
        finally:
            twin.terminate()
    for line, trial in zip(lines, trials, strict=True):
        distance_m = float(re.match(r"walk \d: (.*) cm", line)[1]) / 100
        assert distance_m / trial.stride_time_s == approx(trial.speed_m_s, rel=0.05)
    assert twin.returncode == 130
    assert list(tmp_path.iterdir()) == []


def test_a_faster_gait_is_proven_through_the_compiled_firmware(rig, tmp_path, monkeypatch):
    """The emulator is too slow for a search, which is tested elsewhere."""
    monkeypatch.setattr("robotrl.bench.session.REST_S", 0)  # an emulator needs no rest
    brisk = tmp_path / "brisk.yaml"
    brisk.write_text(gait_text(NamedGait("", space_of("quad12").start | BRISK), "quad12", ""))
    with serve_in_background(FirmwareDevice(rig, lock_step=True), tmp_path / "link") as port:
        setup = describe_bench(port=port, measure="range", yes=True, walk_s=1)
        run = compare(setup, ("start", str(brisk)), 2, Operator())
    assert run.header.simulated and {trial.outcome for trial in run.trials} == {"walked"}
    assert run.comparison.verdict == "faster"
    true_speeds = {
        trial.side: walk.distance_m / trial.stride_time_s
        for trial, walk in zip(run.trials, rig.walks, strict=True)
    }
    assert true_speeds[1] > 1.2 * true_speeds[0]


def test_a_trial_broken_by_a_brown_out_is_void_and_repeated(rig, tmp_path):
    cable = Cable(BridgeDevice(rig, lock_step=True))
    at_mid_stride(cable, cable.board.reboot)
    with serve_in_background(cable, tmp_path / "link") as port:
        run = robotrl.tune(port=port, measure="range", yes=True, trials=1, check_pairs=0, walk_s=1)
    void, repeat, *others = run.trials
    assert (void.outcome, repeat.outcome) == ("void", "walked")
    assert "rebooted" in void.reason and void.gait == repeat.gait
    assert rig.walks[1].distance_m == approx(rig.walks[2].distance_m, rel=0.01)
    assert repeat.speed_m_s == approx(others[0].speed_m_s, rel=0.06)  # echoes fall at other phases


ENDINGS = {
    "Ctrl-C": lambda terminal: terminal.type(b"\x03"),
    "SIGTERM": lambda terminal: terminal.process.terminate(),
    "closed terminal": Terminal.hang_up,
    "kill -9": lambda terminal: terminal.process.kill(),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_however_the_host_ends_the_robot_crouches_and_then_relaxes(rig, tmp_path, ending):
    cable, walking = Cable(BridgeDevice(rig, lock_step=True)), threading.Event()
    at_mid_stride(cable, walking.set)
    with serve_in_background(cable, tmp_path / "link") as port:
        flags = ("--port", port, "--measure=range", "--yes", "--walk-time=30")
        with closing(Terminal("tune", *flags, cwd=tmp_path)) as terminal:
            while not walking.is_set():
                assert terminal.watch(), terminal.drawn
            ENDINGS[ending](terminal)
            while ending != "closed terminal" and terminal.watch():
                pass
            status = terminal.process.wait(30)
    leave_alone(cable)
    assert rig.went_limp_from_rest() and rig.walk_count == 1
    assert status == (-signal.SIGKILL if ending == "kill -9" else 130)
    assert (cable.requests[-1].kind == Kind.RELAX) == (ending != "kill -9")


def test_a_missing_port_ends_with_status_3_and_a_remedy(inline_cli, tmp_path):
    done = inline_cli("tune", "--port", "/dev/ttyNONE", "--runway", "1")
    assert done.returncode == 3 and "robotrl ports" in done.stderr
    assert list(tmp_path.iterdir()) == []
