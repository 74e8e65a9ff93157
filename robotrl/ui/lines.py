"""The operator without the live view: plain lines out, whole lines in."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from robotrl.bench.iterations import has_iterations
from robotrl.bench.journal.run import Run
from robotrl.bench.operator import Operator, Order
from robotrl.bench.progress_meter import ProgressMeter
from robotrl.errors import InputError
from robotrl.ui import wording
from robotrl.ui.events import RunEvents
from robotrl.ui.iteration_text import introduction
from robotrl.ui.text import flush_input, printable, wrapped

_MAX_LINE = 1000
ORDER_KEYS = {
    "f": Order.FELL,
    "r": Order.REDO,
    "c": Order.CORRECT,
    "b": Order.BATTERY,
    "q": Order.FINISH,
}
_ORDERS = {
    **dict.fromkeys(("", "g", "y", "yes"), Order.GO),
    **{order.name.lower(): order for order in Order},
    **ORDER_KEYS,
}


class LineOperator(Operator):
    """Prints lines, and reads typed or piped answers.

    `quiet` prints only what needs an answer and, on a terminal, a line of news every few seconds.
    """

    def __init__(self, stream: TextIO | None = None, quiet: bool = False) -> None:
        self._stream, self._quiet = stream or sys.stderr, quiet
        self._events: RunEvents | None = None
        self._meter = ProgressMeter()
        self.can_help = sys.stdin is not None and sys.stdin.isatty()

    @contextmanager
    def attending(self, run: Run) -> Iterator[None]:
        self._quiet &= not run.config.by_hand
        self._events = RunEvents(run, with_working=True)
        self.say(f"{wording.title(run)} · {wording.where(run)}")
        if has_iterations(run):
            self.say(introduction(run))
        for notice in wording.notices_so_far(run):
            self.say(notice)
        yield

    def say(self, text: str) -> None:
        if self._quiet:
            self._meter.show(printable(text))
        else:
            self.warn(text)

    def warn(self, text: str) -> None:
        self._write(f"{wrapped(printable(text), self._stream)}\n")

    def ask(self, question: str) -> str:
        self._write("\a" * self.can_help + f"{printable(question)}: ")
        answer = read_answer(question)
        if not self.can_help:
            self._write(f"{printable(answer)}\n")
        return answer

    def show(self) -> None:
        for line in self._events.lines() if self._events else ():
            if line.trial or not self._quiet:  # a row of a table says nothing by itself
                self.say(line.text)

    def order(self, request: str | None) -> Order:
        return typed_order(self, request)

    def _write(self, text: str) -> None:
        # A reader that went away, as `| head` does, must not end the run.
        with suppress(OSError):
            self._stream.write(text)
            self._stream.flush()


def read_answer(question: str) -> str:
    line = sys.stdin.readline(_MAX_LINE) if sys.stdin else ""
    if not line:
        raise InputError(
            f'The input ended with this unanswered: "{question}". Pipe in more answers or use a '
            "terminal; --yes skips the go-aheads."
        )
    return line.strip()


def typed_order(operator: Operator, request: str | None) -> Order:
    while request:
        choices = "Enter to go, or fell, redo, correct, battery, finish"
        if operator.can_help:
            flush_input()
        answer = operator.ask(f"{request} ({choices})").lower()
        if answer in _ORDERS:
            return _ORDERS[answer]
        if not operator.can_help:
            raise InputError(
                f"'{answer[:40]}' is no go-ahead. Add --yes to pipe in distances alone."
            )
    return Order.GO
