"""Users' text on its way to and from a terminal."""

import os
import re
import sys
import textwrap
from collections.abc import Sequence
from typing import IO

LONGEST_LABEL = 120  # of a run, in characters
_LAST_COMMAND = re.compile(r"(?<=:) (?=robotrl .*[^.]$)")  # which ends a line, to be copied


def printable(text: str) -> str:
    """The text with control characters spelt out, so that a name cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def table_rows(rows: Sequence[Sequence[str]], gap: str) -> list[str]:
    """A table's rows as lines, with the first column aligned left and the others right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [gap.join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]


def wrapped(text: str, stream: IO[str]) -> str:
    """Breaks lines between words, since a terminal would break them in the middle of a number."""
    try:
        width = os.get_terminal_size(stream.fileno()).columns
    except (AttributeError, OSError, ValueError):  # it is no terminal
        return text
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    lines = []
    for line in text.split("\n"):
        if 0 < width < len(line) and not line.startswith(" "):  # as a table's row or a command does
            words, *command = _LAST_COMMAND.split(line, maxsplit=1)
            line = "\n  ".join([wrapper.fill(words), *command])
        lines.append(line)
    return "\n".join(lines)


def flush_input() -> None:
    """Discards keys typed at the terminal so far: an early Enter is no consent to the next move."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
