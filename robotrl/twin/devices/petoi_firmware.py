"""A simulation of OpenCat's main loop, as a generator of the seconds that it spends."""

import re
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import ClassVar

import numpy as np

from robotrl.gait.opencat import JOINTS, BoardSpec, Degrees
from robotrl.hal.streaming import TICK_S
from robotrl.twin.devices.petoi_legs import Legs, table_rows
from robotrl.twin.rig import Rig

Handler = Callable[[bytes], Iterable[float] | None]

_BYTE_S = 10 / 115_200
_IDLE_S = 0.005
_BOOT_S = 0.2
_LONG_SILENCE_S = 0.2
_SHORT_SILENCE_S = 1.5 * TICK_S  # really 5 or 10 ms, but bytes reach it only between ticks


class OpenCat(ABC):
    board: ClassVar[BoardSpec]
    pass_s: ClassVar[float]
    gait_frame_s: ClassVar[float]
    buffer_bytes: ClassVar[int]
    skill_deg_per_pass: ClassVar[int]
    gait_frames: ClassVar[dict[str, int]]
    model: str
    version: str

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.legs = Legs(rig.body, self.board, self.pass_s)
        self.received = bytearray()
        self.printed = bytearray()
        self.clock_s = 0.0
        self.balancing = True
        self.battery_v: float | None = None  # set it to override the twin's own
        self.calibration_altered = False
        self.uploads = 0
        self.gait: Degrees | None = None  # the table that is looping
        self._frame = 0
        self._paused = False
        self._ack = self._last_ack = ""
        self._stored = [1, 0, 0, 1, *self.legs.up.tolist()]
        self._behaviour: list[int] | None = None
        self._handlers: dict[str, Handler] = {
            "?": lambda _: self.print(self.model, self.version),
            "d": self._rest,
            "p": self._pause,
            "j": self._list_angles,
            "k": self._play_named,
            "K": self._upload,
            "T": self._replay,
            "L": lambda payload: self.legs.ease(np.resize(_values("L", payload), JOINTS), 2),
            **dict.fromkeys("iImM", self._move_joints),
            **dict.fromkeys("cs!", self._alter_calibration),
        }

    def run(self) -> Iterator[float]:
        self.print("k", "\n* Start *", self.model, self.version)
        yield _BOOT_S
        self.print("Ready!", "g", "d")
        self.balancing, self._last_ack = False, "d"
        while True:
            yield from self._sense()
            if self.received:
                yield from self._execute(*(yield from self._read_command()))
            if self._behaviour:
                table, self._behaviour = self._behaviour, None
                yield from self._behave(table)
            elif self.gait is not None and not self._paused:
                self._frame %= len(self.gait)
                self.legs.write(self.legs.with_legs(self.gait[self._frame]))
                self._frame += 1
                is_last = self._frame == len(self.gait)
                yield self.gait_frame_s
                if is_last:
                    yield from self._end_cycle()
            else:
                yield _IDLE_S

    def print(self, *lines: str) -> None:
        self.printed += "".join(f"{line}\r\n" for line in lines).encode("latin-1")

    def on_tick(self) -> None:  # noqa: B027
        """Do the work that a board does even while a move blocks it."""

    @abstractmethod
    def _sense(self) -> Iterator[float]:
        """Read the sensors, at the start of each turn of the main loop."""

    @abstractmethod
    def _behave(self, table: list[int]) -> Iterator[float]: ...

    @abstractmethod
    def _store(self, size: int) -> float:
        """Set the upload's ack, and return the time that saving it takes."""

    def _end_cycle(self) -> Iterator[float]:
        """Do what the firmware does when a looping gait comes round."""
        yield from ()

    def _unknown(self, payload: bytes) -> None:  # noqa: B027
        """Handle an unknown token, which is acknowledged all the same."""

    def _volts(self) -> float:
        return (self.rig.twin.battery_v() or 8.0) if self.battery_v is None else self.battery_v

    def _read_command(self) -> Generator[float, None, tuple[str, bytes]]:
        """Read one command. It takes all that has come, and seeks the end only in the last byte."""
        token, payload = chr(self.received.pop(0)), b""
        end = b"~" if "A" <= token <= "Z" else b"\n"
        silence_s = _LONG_SILENCE_S if token in "KbB" else _SHORT_SILENCE_S
        heard_s = self.clock_s
        while not payload.endswith(end) and self.clock_s - heard_s < silence_s:
            part = bytes(self.received)
            self.received.clear()
            payload += part
            if len(payload) > self.buffer_bytes:
                self.print("OVF", token)
                return "k", b"up"
            yield len(part) * _BYTE_S or _IDLE_S
            heard_s = self.clock_s if part else heard_s
        return token, payload.removesuffix(end)

    def _execute(self, token: str, payload: bytes) -> Iterator[float]:
        if self._last_ack in ("c", "d") and token != "c":
            self.balancing = True
            self.print("G")
        if self._paused and token != "p":
            self._paused = False
            self.print("p")
        if token not in "gGjpv" or self._last_ack == "K":
            self.gait = None
        self._ack = token
        yield from self._handlers.get(token, self._unknown)(payload) or ()
        if not (self._ack == "k" and self._behaviour):
            self.print(self._ack)
        self._last_ack = self._ack

    def _rest(self, _: bytes) -> Iterator[float]:
        yield from self.legs.ease(self.legs.rest, self.skill_deg_per_pass)
        self.legs.powered = self.balancing = False
        self.print("g")

    def _pause(self, _: bytes) -> None:
        self._paused = not self._paused
        self.legs.powered = not self._paused
        self._ack = "P" if self._paused else "k"

    def _list_angles(self, _: bytes) -> None:
        self.print(
            "=" + "".join(f"{joint}\t" for joint in range(JOINTS)),
            "".join(f"{angle},\t" for angle in self.legs.angles),
        )

    def _move_joints(self, payload: bytes) -> Iterator[float]:
        values, target = _values(self._ack, payload), self.legs.angles.copy()
        for joint, angle in zip(values[::2], values[1::2], strict=False):
            if 0 <= joint < JOINTS:
                target[joint] = angle
                if self._ack in "mM":
                    yield from self.legs.ease(target, 2)
        yield from self.legs.ease(target, 2)

    def _play_named(self, payload: bytes) -> Iterator[float]:
        name = payload.decode("latin-1").strip()
        if name in self.gait_frames:
            yield from self._load(self.legs.stand_in_gait(name, self.gait_frames[name]))
        elif name in ("up", "balance", "rest"):
            # Named postures are shifted at random, to spread the servos' wear.
            pose = self.legs.rest if name == "rest" else self.legs.up
            shift = self.rig.twin.rng.integers(-3, 4)
            yield from self.legs.ease(pose + shift, self.skill_deg_per_pass)
        else:
            self.print(f"?{name}")

    def _upload(self, payload: bytes) -> Iterator[float]:
        self._stored = _values("K", payload.ljust(7, b"\0"))
        self.uploads += 1
        yield self._store(len(payload))
        yield from self._load(self._stored)

    def _replay(self, _: bytes) -> Iterator[float]:
        yield from self._load(self._stored)
        self.print("T")
        self._ack = "k"

    def _load(self, table: list[int]) -> Iterator[float]:
        rows = table_rows(table) * table[3]
        start = self.legs.with_legs(rows[0]) if table[0] > 1 else rows[0, :JOINTS]
        yield from self.legs.ease(start, self.skill_deg_per_pass)
        if table[0] > 1:
            self.gait, self._frame = rows, 0
        elif table[0] < 0:
            self._behaviour = table

    def _alter_calibration(self, _: bytes) -> None:
        self.calibration_altered = True


def _values(token: str, payload: bytes) -> list[int]:
    if token.isupper():
        return array("b", payload).tolist()
    return [int(number) for number in re.findall(rb"-?\d{1,4}", payload)]
