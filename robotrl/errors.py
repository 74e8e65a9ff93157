"""Failures that users meet. Each message names the place, the cause and the next step."""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import PurePath
from subprocess import list2cmdline

# As in rtsp://name:PASSWORD@host, or http://host/video?user=name&pwd=PASSWORD.
_PASSWORD = re.compile(
    r"(?<=\w:)(?!/)\S+(?=@)|([?&/_;](?:\w*pas|pw|token|key|auth)\w*=)[^\s&]+", re.IGNORECASE
)


class RobotrlError(Exception):
    """A failure that ends a command with a message and no traceback."""

    exit_status = 2
    resumable = True  # whether `robotrl resume` could get past it, once its cause is mended

    def __str__(self) -> str:
        return without_passwords(super().__str__())


class InputError(RobotrlError):
    """A file, flag or value cannot be used."""


class RunMoved(InputError):
    """A run's folder is no longer where it was when the command began."""

    resumable = False


class RobotError(RobotrlError):
    """The robot or its link has a fault."""

    exit_status = 3


class DeadEnd(RobotError):
    """The run's own trials rule out going on, so resuming it would only stop here again."""

    resumable = False


class VoidTrial(RobotError):
    """The trial says nothing about the gait, so it is repeated and never scored."""


class LinkLost(VoidTrial):
    """The robot stopped answering, or rebooted. It needs `Robot.reconnect`."""


class NeedsHands(VoidTrial):
    """A person must see to the robot before the next walk."""


class LowBattery(NeedsHands):
    """The battery is too low to walk on."""


class Overheated(VoidTrial):
    """A servo must cool before the next walk."""


class Fell(RobotError):
    """The robot tipped over."""


def without_passwords(text: str) -> str:
    return _PASSWORD.sub(r"\1***", text)


def suggest(name: str, known: Iterable[str]) -> str:
    """The next step after an unknown name: the nearest known one, or else all of them."""
    choices = list(known)
    nearest = get_close_matches(name.lower(), choices, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Use one of: {', '.join(choices)}."


def listed(names: Sequence[str], most: int = 6, separator: str = ", ") -> str:
    """The first few names, and how many more there are."""
    return separator.join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def command(*words: object, **flags: object) -> str:
    """A robotrl command that works when pasted. A flag of None is left out; a list repeats it."""
    line = ["robotrl"]
    for word in words:
        is_like_a_flag = isinstance(word, PurePath) and str(word).startswith("-")
        line.append(f"./{word}" if is_like_a_flag else str(word))
    for flag, value in flags.items():
        for each in value if isinstance(value, list | tuple) else [value]:
            line += [] if each is None else [f"--{flag.replace('_', '-')}", str(each)]
    return list2cmdline(line) if sys.platform == "win32" else shlex.join(line)


@contextmanager
def blaming_paths() -> Iterator[None]:
    """Even asking whether a path exists fails if it is too long, or in a forbidden folder."""
    try:
        yield
    except OSError as error:
        if error.filename is None:
            raise
        raise InputError(f"{error.filename}: {error.strerror}. Check the path.") from error
