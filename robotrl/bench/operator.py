"""The person at the bench, as the trial loop sees them."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto

from robotrl.bench.journal.run import Run
from robotrl.errors import InputError
from robotrl.hal.robot import Progress


class Order(Enum):
    GO = auto()
    FELL = auto()
    REDO = auto()
    CORRECT = auto()
    BATTERY = auto()
    FINISH = auto()


class Operator:
    """An operator who is absent. The live view and the plain lines in `ui` override it."""

    has_keys = False  # single keys work, even while the robot walks
    can_help = False  # someone would notice a call for help

    @contextmanager
    def attending(self, run: Run) -> Iterator[None]:
        yield

    def say(self, text: str) -> None:
        """Shows a message, without blocking."""

    def warn(self, text: str) -> None:
        """Shows a message, even to someone who asked for quiet."""
        self.say(text)

    def ask(self, question: str) -> str:
        raise InputError(f"Nobody is there to answer: {question}")

    def marked(self) -> bool:
        return False

    def show(self) -> None:
        """Shows the run's new records."""

    def watch(self, progress: Progress) -> None:
        """Sees one report of a walk, without blocking. Raises `Fell` or `VoidTrial` to stop it."""

    def order(self, request: str | None) -> Order:
        """Takes the next order between trials. Without a request, that may be GO at once."""
        if request:
            self.ask(request)
        return Order.GO
