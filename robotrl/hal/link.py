"""The serial port that every driver uses, with bounded waits and explained faults."""

import errno
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from robotrl.errors import LinkLost, RobotError, command
from robotrl.hal.marker import TwinMarker, served_twin
from robotrl.hal.tunnel import Tunnel, is_tunnel

if sys.platform == "win32":
    _PORT_FAULTS: tuple[type[Exception], ...] = (OSError,)
else:
    import termios

    _PORT_FAULTS = (OSError, termios.error)  # the second is not an OSError

TUNNEL_REMEDY = "Check the network, the robot's power, and that `robotrl bridge` still runs."
_WRITE_TIMEOUT_S = 1.0
_POLL_S = 0.002  # fixed, because pyserial reconfigures the port whenever its timeout changes
_TWIN_BAUD = 38_400  # a pty has no speed, and on macOS it refuses those of bus servos
_MOST_BYTES_PER_READ = 4096  # so that a device that never stops talking cannot hold a read


class Link:
    """A serial port, by device name or pyserial URL, or a Pi's bridge, held alone while open.

    `open` raises `RobotError` with a remedy. Every later fault is `LinkLost`.
    """

    def __init__(self, port: str, baud: int) -> None:
        self.port = port
        self.baud = baud
        self.is_tunnel = is_tunnel(port)
        self._serial: serial.Serial | Tunnel | None = None

    def open(self) -> None:
        """Open the port, closing it first if need be. This resets most Arduinos."""
        self.close()
        if self.is_tunnel:
            self._serial = Tunnel(self.port, _POLL_S)
            return
        twin = served_twin(self.port)
        if twin and TwinMarker(self.port).is_abandoned():
            raise RobotError(
                f"{self.port}: the twin that was served there has ended. Start it again with "
                f"`{command('twin', link=self.port)}`."
            )
        try:
            self._serial = serial.serial_for_url(
                twin or self.port,
                baudrate=_TWIN_BAUD if twin else self.baud,
                timeout=_POLL_S,
                write_timeout=_WRITE_TIMEOUT_S,
                exclusive=True,
            )
        except (*_PORT_FAULTS, ValueError) as fault:
            raise RobotError(f"{self.port}: {_explain(fault)}") from fault

    def close(self) -> None:
        port, self._serial = self._serial, None
        if port is not None:
            with suppress(*_PORT_FAULTS):
                port.close()

    def write(self, data: bytes) -> None:
        with self._port() as port:
            port.write(data)

    def read(self, timeout_s: float = 0.0) -> bytes:
        """Return all that has arrived, as soon as there is any, or nothing once the time is up."""
        deadline = time.perf_counter() + timeout_s  # time.monotonic moves by 16 ms on Windows
        data = b""
        with self._port() as port:
            while not data and time.perf_counter() < deadline:
                data = port.read(1)
            while len(data) < _MOST_BYTES_PER_READ:
                if not (waiting := port.in_waiting):
                    break
                data += port.read(waiting)
        return data

    def discard_input(self) -> None:
        """Forget what has arrived, such as a late answer to an earlier question."""
        self.read()

    @contextmanager
    def _port(self) -> Iterator[serial.Serial | Tunnel]:
        remedy = TUNNEL_REMEDY if self.is_tunnel else "Check the cable and the robot's power."
        if self._serial is None:
            raise LinkLost(f"{self.port}: the port is closed. {remedy}")
        try:
            yield self._serial
        except _PORT_FAULTS as fault:
            if not isinstance(fault, serial.SerialTimeoutException):
                self.close()  # or Linux gives the device another name when it is plugged in again
            raise LinkLost(f"{self.port}: the link broke. {remedy}") from fault


def _explain(fault: Exception) -> str:
    """Say why a port would not open, and what to do about it."""
    code = getattr(fault, "errno", None)
    # On Windows pyserial keeps only the text of the cause, and a port in use is "denied".
    text = str(fault)
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in text:
        return (
            "the port is busy. Close the program that has it open, such as the Arduino IDE's "
            "serial monitor or another robotrl."
        )
    if code in (errno.EACCES, errno.EPERM):
        return (
            "you have no permission to open the port. On Linux run `sudo usermod -aG dialout "
            "$USER` (the group is uucp on Arch), then log out and in again."
        )
    if code in (errno.ENOENT, errno.ENODEV, errno.ENXIO) or "FileNotFoundError" in text:
        return (
            "there is no such port. Plug the robot in with a cable that carries data, and run "
            "`robotrl ports` to find its name."
        )
    return f"this does not open as a serial port ({text}). Run `robotrl ports` to find one."
