"""Ports that lead to no board of ours, and the path at which a twin is served."""

import os
from contextlib import closing
from types import SimpleNamespace

import pytest

from robotrl.errors import InputError, RobotError
from robotrl.hal.bridge import conversation
from robotrl.hal.bridge.board import Board
from robotrl.hal.bridge.frames import Frame
from robotrl.hal.bridge.protocol import Feature, Info, Kind
from robotrl.hal.link import Link
from robotrl.hal.marker import TwinMarker, served_twin
from robotrl.twin.devices.device import Device
from robotrl.twin.ports import PtyPort, publish
from robotrl.twin.serve import serve_in_background

NOBODY = 65534


class Stranger(Device):
    def __init__(self, answer, chatter=b""):
        super().__init__(SimpleNamespace(body=None))
        self._answer, self._chatter = answer, chatter

    def receive(self, data):
        return self._answer(data)

    def tick(self):
        return self._chatter


NEWER_FIRMWARE = Frame(Kind.INFO, 0, Info(2, Feature(0)).pack() + b"more").encode()
STRANGERS = {
    "silent": (Stranger(lambda _: b""), "nothing answers at 115200 baud"),
    "echo": (Stranger(lambda data: data), "not a robotrl board"),
    "gps": (Stranger(lambda _: b"", b"$GPGGA,,,,,,0,00*66\r\n" * 20), "not a robotrl board"),
    "newer": (Stranger(lambda _: NEWER_FIRMWARE), "speaks protocol 2"),
}


@pytest.mark.parametrize("stranger", STRANGERS)
def test_a_port_that_is_not_our_board_is_explained(stranger, tmp_path, monkeypatch):
    device, symptom = STRANGERS[stranger]
    monkeypatch.setattr(conversation, "GREETING_S", 0.1 if stranger == "silent" else 0.7)
    with (
        serve_in_background(device, tmp_path / "link") as port,
        pytest.raises(RobotError, match=f"{symptom}.*Upload firmware_bridge"),
    ):
        Board(port)


@pytest.mark.parametrize(
    ("port", "cause"),
    [("/dev/ttyNONE", "no such port"), (__file__, "does not open"), ("nope://", "does not open")],
)
def test_a_port_that_does_not_open_is_explained(port, cause):
    with pytest.raises(RobotError, match=f"{cause}.*robotrl ports"):
        Board(port)


def test_a_busy_port_is_explained():
    with closing(PtyPort()) as pty, closing(Link(pty.address, 115_200)) as other:
        other.open()
        with pytest.raises(RobotError, match=r"busy.*serial monitor"):
            Board(pty.address)


def test_a_forbidden_port_is_explained():
    user = os.geteuid()
    with closing(PtyPort()) as pty:
        os.chmod(pty.address, 0)  # noqa: PTH101
        os.seteuid(user or NOBODY)  # permissions do not bind root
        try:
            with pytest.raises(RobotError, match=r"no permission.*dialout"):
                Board(pty.address)
        finally:
            os.seteuid(user)


def test_a_real_board_is_not_spoken_to_while_its_bootloader_waits(monkeypatch):
    heard_by_then = []
    with closing(PtyPort()) as pty:
        monkeypatch.setattr(conversation, "GREETING_S", 0.05)
        monkeypatch.setattr("time.sleep", lambda s: heard_by_then.append((s, pty.read(0.05))))
        with pytest.raises(RobotError):
            Board(pty.address)
    assert heard_by_then == [(2.0, b"")]


def test_serving_leaves_nothing_behind(tmp_path):
    with publish(tmp_path / "link") as port:
        assert served_twin(str(tmp_path / "link")) == port.address
        with pytest.raises(InputError, match="another twin"), publish(tmp_path / "link"):
            pass
        assert served_twin(str(tmp_path / "link")) == port.address
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["link", "link.twin", "link.twin.lock"])
def test_serving_overwrites_no_file(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="already exists"), publish(tmp_path / "link"):
        pass
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_what_a_killed_twin_left_is_not_opened_and_is_replaced(tmp_path):
    link = tmp_path / "link"
    link.symlink_to("/dev/pts/gone")
    TwinMarker(link).write("/dev/pts/gone")
    with pytest.raises(RobotError, match="twin that was served there has ended"):
        Board(str(link))
    with publish(link) as port:
        assert str(link.readlink()) == port.address


def test_an_old_marker_does_not_make_a_real_port_a_twin(tmp_path):
    link = tmp_path / "link"
    TwinMarker(link).write("/dev/pts/gone")
    link.symlink_to("/dev/ttyUSB0")
    assert served_twin(str(link)) is None
