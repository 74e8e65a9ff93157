"""`robotrl bridge` as a process of its own, on a modelled Mini Pupper, and the way to it."""

import ast
import os
import re
import shutil
import signal
import socket
import stat
import subprocess
import sys
import time
import tomllib
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest

from robotrl.cli.bridge import bridge as command
from robotrl.errors import InputError, LinkLost, RobotError
from robotrl.files.text import shipped_folder
from robotrl.hal import tunnel
from robotrl.hal.bridge.frames import Frame, FrameReader
from robotrl.hal.bridge.protocol import Info, Kind, pack_arm
from robotrl.hal.link import Link
from robotrl.hal.pi import listener
from robotrl.hal.tunnel import BUSY, LOCAL, READY, SOCKET
from tests.bridge.talker import LIMITS


@pytest.fixture(autouse=True)
def home(monkeypatch):
    with TemporaryDirectory() as folder:  # short, as a socket's path must be
        monkeypatch.setenv("HOME", folder)
        monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
        install(Path(folder, "systemctl"), "echo inactive; exit 3")
        yield Path(folder)


def install(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o700)


@pytest.fixture
def pupper(fit, request):
    return fit(getattr(request, "param", "mini-pupper"))


@pytest.fixture
def bridge(pupper):
    flags = ["--back-end", pupper.name, "--device", pupper.device]
    line = [sys.executable, "-m", "robotrl", "bridge", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, start_new_session=True, **pipes) as process:
        try:
            servos = "which only the power switch" if pupper.name.endswith("pro") else "all limp"
            assert f"12 channels, {servos}" in process.stdout.readline(), process.stderr.read()
            assert "Ready" in process.stdout.readline()
            yield process
        finally:
            process.kill()


@pytest.fixture
def ssh(home):
    """Puts a script in the place of `ssh`."""
    (home / "python3").symlink_to(sys.executable)
    return lambda script: install(home / "ssh", script)


def opened(port=LOCAL):
    link = Link(port, 0)
    link.open()
    return closing(link)


def greet(link):
    link.write(Frame(Kind.HELLO, 0).encode())
    (answer,) = FrameReader().feed(link.read(30))
    return Info.unpack(answer.payload)


def power(link, servos):
    greet(link)
    link.write(Frame(Kind.LIMITS, 1, LIMITS.pack(3)).encode())
    for sequence in range(2, 3000):
        link.write(Frame(Kind.ARM, sequence % 256, pack_arm([3])).encode())
        time.sleep(0.01)
        if servos.pulses_us():
            return
    pytest.fail("no servo was powered")


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "hung"])
def test_the_watchdog_relaxes_the_servos(bridge, pupper, ending):
    with opened() as link:
        power(link, pupper.servos)
        os.killpg(bridge.pid, ending)
        assert "Its watchdog relaxed them" in bridge.communicate(timeout=60)[1]
        assert (bridge.returncode, pupper.servos.pulses_us()) == (-signal.SIGKILL, {})
        with pytest.raises(LinkLost, match="`robotrl bridge` still runs"):
            for _ in range(1000):
                link.read(1)
    with pytest.raises(RobotError, match="no bridge is running"):
        opened()


@pytest.mark.parametrize("pupper", ["mini-pupper-pro"], indirect=True)
def test_the_watchdog_of_servos_that_cannot_relax_asks_for_the_switch(bridge, pupper):
    with opened() as link:
        power(link, pupper.servos)
        bridge.kill()
        assert "may still hold their pose: switch" in bridge.communicate(timeout=60)[1]


@pytest.mark.parametrize(
    "name, service, state",
    [("mini-pupper", "robot.service", "active"), ("robot-hat", "pidog_app.service", "activating")],
)
def test_it_does_not_start_beside_the_makers_program(home, name, service, state):
    install(home / "systemctl", f'[ "$*" = "is-active {service}" ] && echo {state}')
    with pytest.raises(RobotError, match=f"`sudo systemctl stop {service}`"):
        command(None, name, str(home / "absent"))


def test_without_its_watchdog_it_lays_the_robot_down_and_ends(bridge, pupper, home):
    watchdog = Path(f"/proc/{bridge.pid}/task/{bridge.pid}/children").read_text()
    with opened() as link:
        power(link, pupper.servos)
        os.kill(int(watchdog), signal.SIGKILL)
        assert "watchdog has ended" in bridge.communicate(timeout=60)[1]
    assert (bridge.returncode, pupper.servos.pulses_us()) == (3, {})


def test_it_is_light_and_private_serves_one_host_and_ends_cleanly(bridge, pupper, ssh):
    loaded = Path(f"/proc/{bridge.pid}/maps").read_text()
    assert "/numpy/" in loaded
    assert not [name for name in ("/scipy/", "mujoco", "pybullet") if name in loaded]
    path = Path(SOCKET).expanduser()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path.parent, path)] == [0o700, 0o600]
    with pytest.raises(InputError, match="another `robotrl bridge` is running"):
        command(None, "mini-pupper", str(pupper.device))

    ssh('echo "Welcome"; for last; do :; done; exec sh -c "$last"')
    with opened("ssh://pi@robot.invalid") as link:
        assert greet(link).back_end == "mini-pupper"
        with pytest.raises(RobotError, match="busy with another robotrl"):
            opened()
    with opened() as link:
        power(link, pupper.servos)
        bridge.terminate()
        assert bridge.communicate(timeout=60)[1] == ""
    assert pupper.servos.pulses_us() == {}
    assert not path.exists()


def test_only_a_host_that_has_gone_silent_is_replaced(home, monkeypatch):
    with closing(listener.Listener(home / "socket")) as bridge, ExitStack() as cleanup:

        def call():
            host = cleanup.enter_context(socket.socket(socket.AF_UNIX))
            host.connect(str(home / "socket"))
            bridge.read(30)
            return host

        first = call()
        assert (first.recv(99), call().recv(99)) == (READY, BUSY)
        monkeypatch.setattr(listener, "SILENT_S", 0)
        assert (call().recv(99), first.recv(99)) == (READY, b"")


def test_ssh_that_fails_is_quoted(ssh):
    ssh('echo "pi@robot.invalid: Permission denied (publickey)." >&2; exit 255')
    with pytest.raises(RobotError, match=r"Permission denied \(publickey\).*ssh-copy-id"):
        opened("ssh://pi@robot.invalid")


def test_on_windows_the_remedy_is_a_command_that_copies_the_key(ssh, home, monkeypatch):
    (home / ".ssh").mkdir()
    (home / ".ssh/id_ed25519.pub").write_text("a public key\n")
    (pi := home / "pi").mkdir()
    ssh("exit 255")
    with monkeypatch.context() as patch, pytest.raises(RobotError) as fault:
        patch.setattr(tunnel, "sys", SimpleNamespace(platform="win32"))
        opened("ssh://pi@robot.invalid")
    ssh('exec sh -c "$2"')
    remedy = str(fault.value).split("`")[-2]
    subprocess.run(remedy.replace("type", "cat", 1), shell=True, cwd=pi, check=True)
    assert (pi / ".ssh/authorized_keys").read_text() == "a public key\n"


@pytest.mark.skipif(not shutil.which("ssh"), reason="install OpenSSH's client")
def test_ssh_is_told_to_leave_its_packets_unmarked():
    program, *arguments = tunnel._command("ssh://pi@robot.invalid")
    settings = subprocess.check_output([program, "-G", "-F", os.devnull, *arguments], text=True)
    assert "ipqos cs0 cs0" in settings  # -G only prints them


def test_on_mini_puppers_python_the_relay_runs_and_uv_fetches_one_that_is_new_enough():
    root = Path(__file__).parents[2]
    needed = tomllib.loads((root / "pyproject.toml").read_text())["project"]["requires-python"]
    (minor,) = re.findall(
        r"uv tool install --python 3\.(\d+)", (root / "docs/first-run.md").read_text()
    )
    assert int(minor) >= int(needed.removeprefix(">=3."))
    assert ast.parse(tunnel._RELAY, feature_version=(3, 10)).body


@pytest.mark.parametrize("port", ["ssh://", "ssh://-v", "ssh://pi@a b", "local://x"])
def test_a_malformed_address_never_reaches_ssh(ssh, port):
    ssh("exit 255")
    with pytest.raises(RobotError, match="not a bridge's address"):
        opened(port)


def test_the_back_end_comes_from_the_flag_or_else_the_robot_file(home, monkeypatch):
    served = []
    monkeypatch.setattr("robotrl.hal.pi.serve.serve", lambda name, *_: served.append(name))
    text = (shipped_folder("calibrations") / "quad12.yaml").read_text()
    (home / "hat.yaml").write_text(f"{text}\nback_end: robot-hat\n")
    for flags in (["quad12"], [str(home / "hat.yaml")], [str(home / "hat.yaml"), "freenove"]):
        command(*flags)
    assert served == ["pca9685", "robot-hat", "freenove"]
    for flags, message in (
        ([], "give --robot, or a --back-end"),
        ([None, "robothat"], "Did you mean 'robot-hat'"),
        (["bittle"], "needs no bridge"),
    ):
        with pytest.raises(InputError, match=message):
            command(*flags)
