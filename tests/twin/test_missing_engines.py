"""Computers that lack an engine or a screen, or on which an engine does not load."""

import json
import os
import sys
from contextlib import closing

import pytest

from robotrl.body.description import load_body
from robotrl.twin import engines
from robotrl.twin.rig import Rig
from robotrl.twin.serve import make_device, serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.support import both_engines

OTHER = {"pybullet": "mujoco", "mujoco": "pybullet"}


@pytest.fixture
def spoil(tmp_path, monkeypatch):
    """Makes a library raise as it loads, in this process and in those that it starts."""
    (libraries := tmp_path / "libraries").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(libraries), prepend=os.pathsep)
    monkeypatch.delenv(engines.DEFAULT_VARIABLE)

    def spoil(name, error=None):
        error = error or f"ModuleNotFoundError('No such module', name='{name}')"
        (libraries / f"{name}.py").write_text(f"raise {error}")
        monkeypatch.syspath_prepend(libraries)
        ours = engines.ENGINES[name].partition(":")[0]
        for module in [each for each in sys.modules if each == name or each.startswith(ours)]:
            monkeypatch.delitem(sys.modules, module)
            parent, _, child = module.rpartition(".")
            if parent:
                monkeypatch.delattr(engines, child)

    return spoil


@both_engines
def test_an_engine_stands_in_for_one_that_is_installed_but_does_not_load(spoil, engine):
    spoil(OTHER[engine], "ValueError('numpy.dtype size changed')")
    assert engines.installed_engines() == [engine]
    assert engines.default_engine() == engines.quickest_engine() == engine
    assert engines.engine_like(OTHER[engine]) == engine
    with pytest.raises(engines.NoEngine, match=f"size changed.*--force-reinstall {OTHER[engine]}"):
        engines.load_engine(OTHER[engine])


def test_a_missing_engine_is_to_be_installed_by_its_own_name(spoil):
    spoil("pybullet")
    with pytest.raises(engines.NoEngine, match=r"not installed. `pip install pybullet`.*compiler"):
        engines.load_engine("pybullet")


def test_a_dry_run_with_no_engine_says_what_to_install_and_begins_no_run(spoil, cli, tmp_path):
    spoil("mujoco")
    spoil("pybullet")
    done = cli("tune", "--out", "run")
    assert done.returncode == 2 and "`pip install mujoco`" in done.stderr
    assert not (tmp_path / "run").exists()


def test_a_run_on_a_robot_ends_with_all_its_files_when_no_engine_loads(spoil, cli, tmp_path):
    with closing(Twin(load_body("quad12"), load_world("lab"), 0, engine="mujoco")) as twin:
        spoil("mujoco")
        spoil("pybullet", "RuntimeError('built for another computer')")
        with serve_in_background(make_device(Rig(twin), fast=True), tmp_path / "link") as port:
            short = "--trials 1 --check-pairs 2 --walk-time 1 --measure range --yes --json"
            done = cli("tune", "--port", port, "--out", "run", *short.split())
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["verdict"]
    files = {path.name for path in (tmp_path / "run").iterdir()}
    assert files >= {"journal.jsonl", "gait.yaml", "trials.csv", "report.html", "figures"}
    page = (tmp_path / "run/report.html").read_text(encoding="utf-8")
    assert "cannot be shown" in page and "pip install mujoco" in page


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be told that it has no screen")
@both_engines
def test_a_window_with_no_screen_is_refused_in_silence(engine, cli, monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("WAYLAND_DISPLAY", str(tmp_path / "none"))
    done = cli("twin", "--link", "link", "--gui", "--engine", engine)
    assert done.returncode and done.stdout == ""
    assert done.stderr.startswith("robotrl: --gui: no OpenGL") and done.stderr.count("\n") == 1
