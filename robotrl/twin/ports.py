"""The device's end of a serial port: a pty, or a loopback socket where there is no pty."""

import os
import select
import socket
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from robotrl.body.description import Body
from robotrl.errors import InputError
from robotrl.hal.marker import TwinMarker

_CHUNK = 4096
_PROBE_S = 0.1  # a host that looks for a twin holds its lock for a moment


class Port(ABC):
    """The device's end of a byte stream, which a host opens at `address`."""

    address: str

    @abstractmethod
    def read(self, timeout_s: float) -> bytes:
        """What has arrived, as soon as there is any. Empty once the time is up."""

    @abstractmethod
    def write(self, data: bytes) -> None:
        """Sends without waiting: as on a wire, what nobody takes is lost."""

    @abstractmethod
    def close(self) -> None: ...


class PtyPort(Port):
    """A pseudo-terminal, which a host opens as it would a serial port."""

    def __init__(self) -> None:
        import tty  # absent on Windows

        # The host's end stays open here too, or reads would fail whenever no host has it.
        self._ours, self._hosts = os.openpty()
        tty.setraw(self._hosts)
        os.set_blocking(self._ours, False)
        self.address = os.ttyname(self._hosts)

    def read(self, timeout_s: float) -> bytes:
        if select.select([self._ours], [], [], timeout_s)[0]:
            with suppress(BlockingIOError):  # the host may flush what it had sent
                return os.read(self._ours, _CHUNK)
        return b""

    def write(self, data: bytes) -> None:
        with suppress(BlockingIOError):
            os.write(self._ours, data)

    def close(self) -> None:
        os.close(self._ours)
        os.close(self._hosts)


class SocketPort(Port):
    """A loopback socket. It serves one host at a time; the next waits until that one hangs up."""

    def __init__(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._host: socket.socket | None = None
        self.address = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"

    def read(self, timeout_s: float) -> bytes:
        if not select.select([self._host or self._listener], [], [], timeout_s)[0]:
            return b""
        with suppress(ConnectionError):
            if self._host is None:
                self._host = self._listener.accept()[0]
                self._host.setblocking(False)
                self._host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return b""
            if data := self._host.recv(_CHUNK):
                return data
        self._hang_up()
        return b""

    def write(self, data: bytes) -> None:
        if self._host is not None:
            with suppress(BlockingIOError, ConnectionError):
                self._host.send(data)

    def close(self) -> None:
        self._hang_up()
        self._listener.close()

    def _hang_up(self) -> None:
        if self._host is not None:
            self._host.close()
            self._host = None


@contextmanager
def publish(link: Path, body: Body | None = None, use_socket: bool = False) -> Iterator[Port]:
    """Open a port that hosts reach as `--port LINK`, and leave nothing behind afterwards."""
    with ExitStack() as cleanup:
        try:
            marker = _claim(link, cleanup)
            port = SocketPort() if use_socket or sys.platform == "win32" else PtyPort()
            cleanup.callback(port.close)
            marker.write(port.address, body)
            cleanup.callback(_withdraw, marker)
            if isinstance(port, PtyPort):
                link.symlink_to(port.address)
        except Timeout:
            raise InputError(
                f"--link {link}: another twin is served there. Stop it, or choose another path."
            ) from None
        except OSError as fault:
            raise InputError(
                f"--link {link}: cannot be made ({fault.strerror}). Choose another path."
            ) from fault
        yield port


def _claim(link: Path, cleanup: ExitStack) -> TwinMarker:
    """Take the path if it is free, or holds only what a killed twin left."""
    marker = TwinMarker(link)
    lock_path = marker.lock_path
    if not link.parent.is_dir():
        raise InputError(f"--link {link}: there is no folder {link.parent}. Make it first.")
    for path, is_ours in (
        (link, marker.owns_link()),
        (marker.path, marker.address() is not None),
        (lock_path, lock_path.is_file() and lock_path.stat().st_size == 0),
    ):
        if os.path.lexists(path) and not is_ours:
            raise InputError(f"--link {link}: {path} already exists. Choose another path.")
    lock = FileLock(lock_path, timeout=_PROBE_S, thread_local=False)
    lock.acquire()
    cleanup.callback(lock_path.unlink, missing_ok=True)
    cleanup.callback(lock.release)
    _withdraw(marker)
    return marker


def _withdraw(marker: TwinMarker) -> None:
    if marker.owns_link():
        marker.link.unlink(missing_ok=True)
    marker.path.unlink(missing_ok=True)
