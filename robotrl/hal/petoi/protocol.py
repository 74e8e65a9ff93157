"""The bytes of OpenCat's serial commands, and the lines that it prints.

Only commands that leave the stored calibration alone can be made here.
"""

import math
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from robotrl.gait.opencat import BIBOARD, JOINTS, LARGEST_VALUE, NYBOARD, BoardSpec


class Command(NamedTuple):
    data: bytes
    acks: tuple[str, ...]  # any one of these lines says that the board is ready for the next


IDENTIFY = Command(b"?\n", ("?",))  # also halts whatever is playing
ANGLES = Command(b"j\n", ("j",))
REST = Command(b"d\n", ("d",))
PAUSE = Command(b"p\n", ("P",))  # cuts the pulses, if the last command was not another of these
REPLAY = Command(b"T~", ("T",))
NYBOARD_TOGGLE_BALANCE = Command(b"G~", ("G", "g"))  # "G" if it is now on
NYBOARD_TILT = Command(b"v\n", ("v",))
BIBOARD_BALANCE_OFF = Command(b"gb\n", ("g",))
BIBOARD_ATTITUDE = Command(b"gp\n", ("g",))  # also ends the stream
BIBOARD_STREAM_ATTITUDE = Command(b"gP\n", ("g",))
BIBOARD_VOLTAGE = Command(b"P~", ("P",))

BEHAVIOUR_ENDED = ("k", "K")
BEHAVIOUR_INTERRUPTED = "Behavior interrupted"
BOOT_BEGAN = "* Start *"
BOOT_ENDED = "Ready!"
LOW_POWER = "Low power"
COUNT_BEGAN = "Cycle counting mode"
COUNT_ENDED = "Cycle target reached, stopping gait"
PAUSE_ENDED = "p"  # by whichever command comes next
GAIT_FRAMES = {"trF": 48, "wkF": 116}  # in a BiBoard's built-in gaits
_MOST_COUNTED = 199  # a larger number is a time, for which the firmware hears no command
REST_DEG = (75, 75, 75, 75, -55, -55, -55, -55)  # where `REST` leaves the legs

_NUMBER = r"-?\d+\.\d+"


def pose(degrees: Iterable[int]) -> Command:
    return Command(_binary(b"L", degrees), ("L",))


def upload(table: list[list[int]]) -> Command:
    return Command(_binary(b"K", chain.from_iterable(table)), ("K", "k"))


def skill(name: str) -> Command:
    return Command(f"k{name}\n".encode("ascii"), ("k",))


def counted_gait(name: str, cycles: int) -> Command:
    """A built-in gait that ends by itself. Some firmware acks it only then."""
    return skill(f"{name} {min(cycles, _MOST_COUNTED)}")


def _binary(token: bytes, values: Iterable[int]) -> bytes:
    payload = list(values)
    if max(map(abs, payload)) > LARGEST_VALUE:
        raise ValueError(f"a value beyond {LARGEST_VALUE} could end the command early")
    return token + struct.pack(f"{len(payload)}b", *payload) + b"~"


@dataclass(frozen=True)
class Identity:
    model: str
    board_code: str  # N, B01, B02 or B10
    date: str  # of the firmware, as yymmdd

    @property
    def board(self) -> BoardSpec:
        return NYBOARD if self.board_code == "N" else BIBOARD

    @property
    def reports_voltage(self) -> bool:
        return self.board_code == "B10"

    @property
    def breaks_off_silently(self) -> bool:
        """Whether a command by voice can end a behaviour, with no line to say so."""
        return self.board is BIBOARD and self.date < "250421"

    @property
    def counts_cycles(self) -> bool:
        """Whether a built-in gait can end by itself, and still be halted sooner."""
        return self.board is BIBOARD and self.date >= "251002"

    @property
    def heading_sign(self) -> int:
        """The sign that makes its heading anticlockwise. Older firmware counts clockwise."""
        return -1 if self.date < "250812" else 1


class Attitude(NamedTuple):
    roll_rad: float
    pitch_rad: float
    heading_rad: float | None = None


def find_identity(lines: list[str]) -> Identity | None:
    found = re.findall(r"^([\w +]{1,30})\n(N|B\d*)_(\d{6})$", "\n".join(lines), re.MULTILINE)
    return Identity(*found[-1]) if found else None


def find_angles(lines: list[str]) -> list[int] | None:
    found = re.search(rf"(?:-?\d+,\s*){{{JOINTS}}}", "\n".join(lines))
    return [int(angle) for angle in found[0].split(",")[:JOINTS]] if found else None


def find_voltage(lines: list[str]) -> float | None:
    found = re.search(rf"Voltage: ({_NUMBER}) V", "\n".join(lines))
    return float(found[1]) if found else None


def parse_attitude(line: str) -> Attitude | None:
    """Parse an IMU line from either board, or return None for any other line.

    BiBoard's fields can touch, so they are told apart by their decimal places. Its accelerations
    have one before firmware 250915, and two since.
    """
    accelerations = r"(?:(?: *-?\d+\.\d\d){3}|(?: *-?\d+\.\d){3})"
    if found := re.match("(?:MCU|ICM):" + accelerations + r" *(-?\d+\.\d)" * 3, line):
        heading, pitch, roll = (math.radians(float(field)) for field in found.groups())
        return Attitude(roll, _upright(pitch), heading)
    if found := re.match(rf"({_NUMBER})\t({_NUMBER})", line):
        pitch, roll = (math.radians(float(field)) for field in found.groups())
        return Attitude(roll, _upright(pitch))
    return None


def _upright(pitch_rad: float) -> float:
    """Fold pitch into ±90 deg. On its back the robot gives both roll and pitch near 180 deg."""
    return math.asin(math.sin(pitch_rad))
