import gc
import io
import os
import signal
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, settings

# Small matrices gain nothing from threads, and test workers would fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# MuJoCo is three times as quick. Tests of what an engine can affect name both.
os.environ.setdefault("ROBOTRL_ENGINE", "mujoco")
os.environ["ROBOTRL_REHEARSE"] = "0"  # it takes minutes, so tests of it ask for a small one
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command would compile robotrl anew
_cache = TemporaryDirectory(prefix="robotrl-cache-")
os.environ["XDG_CACHE_HOME"] = _cache.name
os.environ.setdefault("ROBOTRL_TEST_STARTS", _cache.name)  # the workers inherit this one

# A suite that is run in the background, or by nohup, inherits these as ignored. Tests send them.
for _name in ("SIGINT", "SIGHUP"):
    if hasattr(signal, _name) and signal.getsignal(getattr(signal, _name)) == signal.SIG_IGN:
        _handler = signal.default_int_handler if _name == "SIGINT" else lambda *_: None
        signal.signal(getattr(signal, _name), _handler)

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keeps the garbage collector from searching what is imported, which lasts to the end."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait on a serial port in real time."""
    from loky import cpu_count

    return None if "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ else cpu_count() + 1


@pytest.fixture(scope="session", autouse=True)
def _remembering():
    from tests.remembering import remember

    with pytest.MonkeyPatch.context() as patch:
        remember(patch, Path(os.environ["ROBOTRL_TEST_STARTS"]))
        yield


@pytest.fixture(scope="session")
def shared_data():
    """Third-party gaits and robot models, which this repository does not carry."""
    if not (folder := os.environ.get("ROBOTRL_TEST_DATA")):
        pytest.skip("set ROBOTRL_TEST_DATA to a folder that holds petoi-gaits/ and urdf/")
    return Path(folder).resolve()


@pytest.fixture
def no_report(monkeypatch):
    """Runs in this process leave no report, which takes seconds to draw."""
    monkeypatch.setattr("robotrl.runs.report.write_report", lambda *_: None)
    monkeypatch.setattr("robotrl.runs.predictions.add_robustness", lambda *_: None)


@pytest.fixture
def formula_start(monkeypatch):
    """Robots in this process start from the formula's gait. Choosing one takes seconds each."""
    from robotrl.gait.gait import Gait
    from robotrl.twin.start import Start

    monkeypatch.setattr(
        "robotrl.twin.start._remembered", lambda _, bounded: Start(gait=Gait.starting(bounded))
    )


@pytest.fixture
def cli(tmp_path):
    """Runs `robotrl ARGUMENTS` in its own process, in the test's folder."""

    def run(*arguments, stdin="", timeout=240):
        done = subprocess.run(
            [sys.executable, "-m", "robotrl", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            text=True,
            cwd=tmp_path,
            timeout=timeout,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def inline_cli(tmp_path):
    """The same in this process, which saves a second or two if the process is not under test."""
    from robotrl.cli.main import main

    def run(*arguments, stdin=""):
        given = (stdin.encode(), b"", b"")
        streams = [
            io.TextIOWrapper(io.BytesIO(each), "utf-8", write_through=True) for each in given
        ]
        with pytest.MonkeyPatch.context() as patch, chdir(tmp_path):
            patch.setattr(sys, "argv", ["robotrl", *map(str, arguments)])
            for name, stream in zip(("stdin", "stdout", "stderr"), streams, strict=True):
                patch.setattr(sys, name, stream)
            with pytest.raises(SystemExit) as ending:
                main()
        said = [stream.buffer.getvalue().decode() for stream in streams[1:]]
        return subprocess.CompletedProcess(arguments, ending.value.code, *said)

    return run
