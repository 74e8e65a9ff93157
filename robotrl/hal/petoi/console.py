"""The serial console of an OpenCat board: sends one command at a time, and parses each line."""

import math
import time
from collections import deque
from collections.abc import Callable, Collection

from robotrl.errors import LinkLost, RobotError
from robotrl.hal.link import Link
from robotrl.hal.petoi import protocol
from robotrl.hal.petoi.protocol import Attitude, Command, Identity

ANSWER_S = 3.0  # as Petoi's own client allows
_GREETING_S = 0.8
_SILENT_S = 4.0  # a bootloader says nothing
_BOOT_S = 30.0  # a BiBoard may look for its Wi-Fi network first
_LONGEST_LINE = 256
_MOST_LINES = 64


class Console:
    def __init__(self, link: Link, clock: Callable[[], float] = time.perf_counter) -> None:
        self.link = link
        self.clock = clock
        self.attitude: Attitude | None = None  # the latest printed, with its heading unwrapped
        self.attitudes = 0
        self.low_power = False
        self.was_paused = False  # with the pulses cut, until a command of ours ended that
        # Since the last command. Attitudes are left out, as older firmware floods with them.
        self.heard: deque[str] = deque(maxlen=_MOST_LINES)
        self._lines: deque[str] = deque()
        self._partial = b""
        self._awaited: Collection[str] = ()
        self._busy_until_s = -math.inf
        self._booting = False

    def open(self) -> Identity:
        """Open the port and identify the board, waiting for it if that made it reboot."""
        self.link.open()
        self._lines.clear()
        self._partial, self._busy_until_s, self._booting = b"", -math.inf, False
        opened_s, timeout_s = self.clock(), _SILENT_S
        while self.clock() < opened_s + timeout_s:
            try:
                if self._booting:
                    timeout_s = _BOOT_S
                    self.listen(_GREETING_S, [protocol.BOOT_ENDED])
                elif identity := protocol.find_identity(self.ask(protocol.IDENTIFY, _GREETING_S)):
                    self.listen(0.1)  # answers to earlier greetings
                    return identity
            except _NoAnswer:
                continue
        raise RobotError(
            f"{self.link.port}: no Petoi robot answers. Set it upright and switch it on, and "
            "check the port with `robotrl ports`. NyBoard V0 needs `baud: 57600` in the robot file."
        )

    def ask(self, command: Command, timeout_s: float = ANSWER_S) -> list[str]:
        """Send a command, and return the lines printed up to and including its ack."""
        self.send(command, timeout_s)
        if not self.listen(timeout_s, command.acks):
            raise _NoAnswer(
                f"{self.link.port}: the robot stopped answering. Check its cable and its power."
            )
        return list(self.heard)

    def send(self, command: Command, busy_s: float) -> None:
        """Send a command, and no other until its ack comes or `busy_s` is up, even after Ctrl-C.

        The firmware would merge two commands, and would take the rest of a split one for new
        commands, which could alter its calibration. So each goes in a single write.
        """
        self.listen(self._busy_until_s - self.clock(), self._awaited)
        self.listen(0)
        if self._booting:
            raise self._rebooted()
        self.heard.clear()
        self._awaited, self._busy_until_s = command.acks, self.clock() + busy_s
        self.link.write(command.data)

    def listen(self, seconds: float, until: Collection[str] = ()) -> bool:
        """Take in lines until one of these comes, or else for the whole time."""
        deadline_s = self.clock() + seconds
        while True:
            if not self._lines:
                self._receive(max(deadline_s - self.clock(), 0.0))
            while self._lines:
                line = self._lines.popleft()
                self._note(line)
                if line in until:
                    return True
            if self.clock() >= deadline_s:
                return False

    def _receive(self, timeout_s: float) -> None:
        *lines, partial = (self._partial + self.link.read(timeout_s)).split(b"\n")
        self._partial = partial[-_LONGEST_LINE:]
        self._lines.extend(line.decode("ascii", "replace").strip() for line in lines)

    def _note(self, line: str) -> None:
        if attitude := protocol.parse_attitude(line):
            self._note_attitude(attitude)
            return
        self.heard.append(line)
        if line in self._awaited:
            self._busy_until_s = -math.inf
        elif line == protocol.BOOT_BEGAN:
            self._booting, self._busy_until_s = True, -math.inf
            raise self._rebooted()
        elif line == protocol.BOOT_ENDED:
            self._booting = False
        elif line.startswith(protocol.LOW_POWER):
            self.low_power = True
        elif line == protocol.PAUSE_ENDED:
            self.was_paused = True

    def _note_attitude(self, attitude: Attitude) -> None:
        before = self.attitude and self.attitude.heading_rad
        if before is not None and attitude.heading_rad is not None:
            turn = math.remainder(attitude.heading_rad - before, math.tau)
            attitude = attitude._replace(heading_rad=before + turn)
        self.attitude = attitude
        self.attitudes += 1

    def _rebooted(self) -> LinkLost:
        return _NoAnswer(
            f"{self.link.port}: the robot rebooted. Charge its battery, and check the cable."
        )


class _NoAnswer(LinkLost):
    """Raised when the port still works, but the firmware is not listening."""
