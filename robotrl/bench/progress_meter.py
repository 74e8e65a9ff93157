"""Shows on a terminal how long work is getting on."""

import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from time import monotonic
from typing import TypeVar

from robotrl.bench.schedule import duration

_FIRST_S, _EVERY_S = 1.0, 2.0

T = TypeVar("T")


class ProgressMeter:
    """Writes a line to standard error every few seconds. Quick work and logs get none."""

    def __init__(self) -> None:
        self._began_s = monotonic()
        self._due_s = self._began_s + _FIRST_S

    def show(self, text: str) -> None:
        if monotonic() >= self._due_s and sys.stderr and sys.stderr.isatty():
            self._due_s = monotonic() + _EVERY_S
            with suppress(OSError):  # the terminal may be gone
                print(text, file=sys.stderr)

    def count(self, what: str, done: int, total: int) -> None:
        """Shows how many of some like steps are done, and the time that the rest will take."""
        if 0 < done < total:
            left_s = (monotonic() - self._began_s) / done * (total - done)
            self.show(f"{what}: {done} of {total}, about {duration(left_s)} to go.")


def counted(what: str, items: Collection[T]) -> Iterator[T]:
    """The items, with a meter of the work that is done on each."""
    meter = ProgressMeter()
    for done, item in enumerate(items):
        meter.count(what, done, len(items))
        yield item
