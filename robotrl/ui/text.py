"""Users' text on its way to and from a terminal."""

import sys

LONGEST_LABEL = 120  # of a run, in characters


def printable(text: str) -> str:
    """The text with control characters spelt out, so that a name cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def flush_input() -> None:
    """Discards keys typed at the terminal so far: an early Enter is no consent to the next move."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
