"""The host's end of the link to `robotrl bridge`, on this computer or through SSH.

No network port is opened at either end, so that no other user and no web page can reach the robot.
A small relay joins its own standard streams to the bridge's private socket.
"""

import queue
import re
import shlex
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from robotrl.errors import RobotError

LOCAL = "local://"
SOCKET = "~/.robotrl-bridge/socket"
READY, BUSY, _ABSENT = b"robotrl ready\n", b"robotrl busy\n", b"robotrl absent\n"
SILENT_S = 5.0  # after which a host may be replaced by another

_ALIVE_EVERY_S = 1.0
_OPENING_S = 20.0
_CLOSING_S = 1.0
_SSH_URL = re.compile(r"ssh://(\w[\w.-]*@)?(\w[\w.-]*|\[[0-9a-fA-F:]+\])(:\d{1,5})?", re.ASCII)
_SSH_OPTIONS = (
    "BatchMode=yes",  # nobody could type a password when it reconnects in mid-run
    "ClearAllForwardings=yes",
    "ConnectTimeout=10",
    # Unmarked. With no terminal it would ask for the lowest priority, and any mark stalls some
    # routers, and the Pi 3's radio.
    "IPQoS=cs0",
    "ServerAliveInterval=2",
)
# Plain Python, since robotrl is seldom on the PATH that SSH gives to a command.
_RELAY = f"""
import os, select, socket
bridge = socket.socket(socket.AF_UNIX)
try:
    bridge.connect(os.path.expanduser({SOCKET!r}))
except OSError:
    os.write(1, {_ABSENT!r})
    raise SystemExit
ends = {{bridge.fileno(): 1, 0: bridge.fileno()}}
while True:
    source = select.select(list(ends), [], [])[0][0]
    data = os.read(source, 4096)
    if not data:
        break
    os.write(ends[source], data)
"""


def is_tunnel(port: str) -> bool:
    return port.startswith(("ssh://", LOCAL))


class Tunnel:
    """An open link, with as much of pyserial's interface as `Link` uses."""

    def __init__(self, port: str, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._arrivals: queue.SimpleQueue[bytes] = queue.SimpleQueue()  # empty bytes end it
        self._unread = b""
        self._closing = threading.Event()
        command = _command(port)
        with TemporaryFile() as complaints:
            try:
                # In a group of its own, so that it outlasts Ctrl-C while the robot lies down.
                self._relay = subprocess.Popen(
                    command,
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=complaints,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            except FileNotFoundError as fault:
                raise RobotError(f"{port}: there is no `ssh`. Install OpenSSH's client.") from fault
            threading.Thread(target=self._collect, daemon=True).start()
            word = None
            try:
                word = self._first_word()
            finally:
                if word != READY:
                    self.close()
            if word != READY:
                complaints.seek(0)
                said = complaints.read().decode(errors="replace").strip()
                raise RobotError(f"{port}: {_explain(port, word, said)}")
        threading.Thread(target=self._show_life, daemon=True).start()

    @property
    def in_waiting(self) -> int:
        self._fetch(0)
        return len(self._unread)

    def read(self, size: int) -> bytes:
        self._fetch(self._timeout_s)
        data, self._unread = self._unread[:size], self._unread[size:]
        return data

    def write(self, data: bytes) -> None:
        assert self._relay.stdin
        self._relay.stdin.write(data)

    def close(self) -> None:
        """Waits for the relay to end, so that the bridge is free for the next host."""
        self._closing.set()
        assert self._relay.stdin
        with suppress(OSError, subprocess.TimeoutExpired):
            self._relay.stdin.close()
            self._relay.wait(_CLOSING_S)
        self._relay.kill()
        self._relay.wait()

    def _fetch(self, timeout_s: float) -> None:
        if not self._unread:
            with suppress(queue.Empty):
                self._unread = self._arrivals.get(timeout=timeout_s)
                if not self._unread:
                    raise ConnectionError("the relay has ended")

    def _first_word(self) -> bytes | None:
        """A login script may print first."""
        heard = b""
        with suppress(queue.Empty):
            while len(heard) < 0x10000:
                if not (data := self._arrivals.get(timeout=_OPENING_S)):
                    break
                heard += data
                for word in (READY, BUSY, _ABSENT):
                    if word in heard:
                        return word
        return None

    def _collect(self) -> None:
        """On a thread, because Windows cannot wait for a pipe with a timeout."""
        assert self._relay.stdout
        with self._relay.stdout as pipe, suppress(OSError):
            while data := pipe.read(4096):
                self._arrivals.put(data)
        self._arrivals.put(b"")

    def _show_life(self) -> None:
        """Keep this host's place while it is idle. A lone zero is no frame, so it holds no pose."""
        with suppress(OSError, ValueError):  # the second, if the pipe has just been closed
            while not self._closing.wait(_ALIVE_EVERY_S):
                self.write(b"\0")


def _command(port: str) -> list[str]:
    if port == LOCAL and sys.platform == "linux":
        return [sys.executable, "-I", "-S", "-c", _RELAY]
    if not _SSH_URL.fullmatch(port):
        raise RobotError(
            f"{port}: this is not a bridge's address. Write ssh://USER@HOST, or on the Pi {LOCAL}"
        )
    options = [f"-o{option}" for option in _SSH_OPTIONS]
    return ["ssh", "-aTx", *options, port, f"python3 -I -S -c {shlex.quote(_RELAY)}"]


def _explain(port: str, word: bytes | None, said: str) -> str:
    if word == BUSY:
        return "the bridge is busy with another robotrl. End that one first."
    if word == _ABSENT:
        return "no bridge is running there. Start `robotrl bridge` on the robot, as the same user."
    if port == LOCAL:
        return "the bridge does not answer. Stop `robotrl bridge`, and start it again."
    cause = said.splitlines()[-1].rstrip(".").replace(". ", "; ") if said else "no answer"
    return (
        f"SSH did not reach the bridge ({cause}). Check that `ssh {port}` logs in without asking "
        f"anything; `{_key_copying(port)}` sets that up."
    )


def _key_copying(port: str) -> str:
    if sys.platform != "win32":
        return "ssh-copy-id"
    key = Path.home() / ".ssh" / "id_ed25519.pub"  # Windows has no ssh-copy-id
    return f'type "{key}" | ssh {port} "umask 077; mkdir -p .ssh; cat >> .ssh/authorized_keys"'
