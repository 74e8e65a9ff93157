"""Numbered requests to the board, and its answers."""

import time

from robotrl.errors import LinkLost, RobotError
from robotrl.hal.bridge.frames import Frame, FrameReader
from robotrl.hal.bridge.playout import Playout
from robotrl.hal.bridge.protocol import (
    PROTOCOL_VERSION,
    WANTS_POWER,
    Info,
    Kind,
    Result,
    Status,
    is_newer,
)
from robotrl.hal.link import TUNNEL_REMEDY, Link
from robotrl.hal.marker import served_twin

BOOTLOADER_S = 2.0
GREETING_S = 3.0
_HELLO_EVERY_S = 0.5
_REQUEST_TRIES = 6
REQUEST_WAIT_S = 0.15  # under the board's patience, so that one lost frame does not stop it
LONGEST_ROUND_TRIP_S = 2.0
FLASH = (
    "Upload firmware_bridge with the Arduino IDE: `robotrl firmware --out DIR` writes it out, "
    "with --robot for an ESP32"
)


class Conversation:
    """`status` is the newest answer. Repeated, late and unasked-for answers are dropped."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.status: Status | None = None
        self.answers = 0
        self.playout = Playout(link.port)
        self._sent_s: dict[int, float] = {}  # by sequence number
        self._reader = FrameReader()
        self._sent = self._answered = 0

    @property
    def up_to_date(self) -> bool:
        return self._answered == self._sent

    def open(self) -> Info:
        """Opening resets an Arduino, and a bootloader that is spoken to may go on listening."""
        self.link.open()
        if not self.link.is_tunnel and served_twin(self.link.port) is None:
            time.sleep(BOOTLOADER_S)
        return self.greet(GREETING_S)

    def greet(self, patience_s: float) -> Info:
        """Start afresh. A board that was armed sinks and relaxes."""
        self.link.discard_input()
        self.status, self._sent, self._answered = None, 0, 0
        self.playout.restart()
        deadline = time.perf_counter() + patience_s
        next_hello, heard = 0.0, False
        while (now := time.perf_counter()) < deadline:
            if now >= next_hello:
                self.link.write(Frame(Kind.HELLO, 0, WANTS_POWER).encode())
                next_hello = now + _HELLO_EVERY_S
            data = self.link.read(min(next_hello, deadline) - now)
            heard |= bool(data)
            for frame in self._reader.feed(data):
                info = Info.unpack(frame.payload) if frame.kind == Kind.INFO else None
                if info:
                    return self._compatible(info)
        if self.link.is_tunnel:
            raise self.silence()
        symptom = "what answers is not a robotrl board" if heard else "nothing answers"
        raise RobotError(
            f"{self.link.port}: {symptom} at {self.link.baud} baud. Check the port with "
            f"`robotrl ports`, and `driver` and `baud` in the robot file. {FLASH}."
        )

    def send(self, kind: Kind, payload: bytes = b"") -> None:
        self._sent = (self._sent + 1) % 256
        self._sent_s[self._sent] = time.perf_counter()
        self.link.write(Frame(kind, self._sent, payload).encode())

    def listen(self, timeout_s: float) -> None:
        """Take in answers until the last request has its own, or the time is up."""
        deadline = time.perf_counter() + timeout_s
        while True:
            for frame in self._reader.feed(self.link.read(deadline - time.perf_counter())):
                self._take(frame)
            if self.up_to_date or time.perf_counter() >= deadline:
                return

    def request(self, kind: Kind, payload: bytes = b"") -> Status:
        """Ask until answered. Never for a pose, which is stale by the second try."""
        for _ in range(_REQUEST_TRIES):
            self.send(kind, payload)
            self.listen(REQUEST_WAIT_S)
            # STALE answers a copy of the request, and hides what became of the original.
            if self.up_to_date and self.status and self.status.result != Result.STALE:
                return self.status
        raise self.silence()

    def round_trip_s(self) -> float:
        """Poll until the board is heard, even if its answers come too late for `request`."""
        start, before, next_poll = time.perf_counter(), self._sent, 0.0
        while (waited_s := time.perf_counter() - start) < LONGEST_ROUND_TRIP_S:
            if waited_s >= next_poll:
                self.send(Kind.POLL)
                next_poll = waited_s + REQUEST_WAIT_S
            for frame in self._reader.feed(self.link.read(next_poll - waited_s)):
                self._take(frame)
            if is_newer(self._answered, before):
                return time.perf_counter() - start
        raise self.silence()

    def silence(self) -> LinkLost:
        if self.link.is_tunnel:
            return LinkLost(f"{self.link.port}: the bridge stopped answering. {TUNNEL_REMEDY}")
        return LinkLost(
            f"{self.link.port}: the board stopped answering. Check the cable and the board's "
            "power. If it happens again, `robotrl doctor` times the link."
        )

    def _take(self, frame: Frame) -> None:
        awaited = is_newer(frame.sequence, self._answered) and not is_newer(
            frame.sequence, self._sent
        )
        status = Status.unpack(frame.payload) if frame.kind == Kind.STATUS and awaited else None
        if status:
            self.status, self._answered = status, frame.sequence
            self.answers += 1
            self.playout.hear(self._sent_s[frame.sequence], status)

    def _compatible(self, info: Info) -> Info:
        if info.version != PROTOCOL_VERSION:
            remedy = "Install the same robotrl on the Pi" if self.link.is_tunnel else FLASH
            raise RobotError(
                f"{self.link.port}: the firmware speaks protocol {info.version}, and this "
                f"robotrl speaks {PROTOCOL_VERSION}. {remedy}."
            )
        return info
