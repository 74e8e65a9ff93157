"""The bridge's end of the link: a Unix socket that only its owner can reach, for one host."""

import fcntl
import os
import select
import socket
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from robotrl.errors import InputError
from robotrl.hal.tunnel import BUSY, READY, SILENT_S

_CHUNK = 4096


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Make the socket's folder private, and lock it against a second bridge."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.parent.chmod(0o700)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"{path.parent}: another `robotrl bridge` is running. Use that one, or stop it."
            ) from None
        yield
    finally:
        os.close(folder)


class Listener:
    """Listens at a path that has been `claimed`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._host: socket.socket | None = None
        self._heard = 0.0
        if path.is_socket():  # left by a bridge that was killed
            path.unlink()
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.bind(str(path))
        except OSError as fault:
            self._socket.close()
            raise InputError(f"{path}: no socket can be made there ({fault}).") from fault
        path.chmod(0o600)
        self._socket.listen()

    def read(self, timeout_s: float) -> bytes:
        """What the host has sent, as soon as there is any. Empty once the time is up."""
        watched = [self._socket, self._host] if self._host else [self._socket]
        ready, data = select.select(watched, [], [], timeout_s)[0], b""
        if self._host and self._host in ready:
            with suppress(ConnectionError):
                data = self._host.recv(_CHUNK)
            self._heard = time.monotonic()
            if not data:
                self._hang_up()
        elif ready:  # only now, since the host may have left just before
            self._accept()
        return data

    def write(self, data: bytes) -> None:
        """Sends without waiting: as on a wire, what nobody takes is lost."""
        if self._host and data:
            with suppress(BlockingIOError, ConnectionError):
                self._host.send(data)

    def close(self) -> None:
        self._hang_up()
        self._socket.close()
        self._path.unlink(missing_ok=True)

    def _accept(self) -> None:
        caller = self._socket.accept()[0]
        # When Wi-Fi drops, the robot's end of an SSH session can linger for hours.
        if self._host and time.monotonic() - self._heard < SILENT_S:
            with closing(caller), suppress(ConnectionError):
                caller.send(BUSY)
            return
        self._hang_up()
        caller.setblocking(False)
        self._host, self._heard = caller, time.monotonic()
        self.write(READY)

    def _hang_up(self) -> None:
        if self._host:
            self._host.close()
            self._host = None
