"""The operator inside the live view, with one hand free for single keys."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue

from rich.console import Console
from rich.live import Live

from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.operator import Operator, Order
from robotrl.errors import Fell, VoidTrial
from robotrl.hal.robot import Progress
from robotrl.ui.events import RunEvents
from robotrl.ui.lines import ORDER_KEYS, read_answer, typed_order
from robotrl.ui.live.background import sparing_poses
from robotrl.ui.live.keys import BACKSPACE, ENTER, ESCAPE, reading_keys
from robotrl.ui.live.parameters import nudge_line
from robotrl.ui.live.view import Status, View
from robotrl.ui.text import printable, wrapped
from robotrl.ui.wording import notices_so_far, trial_line

_GO = ("g", ENTER)
_STOP = (" ", "s", ESCAPE)
_AMENDING = tuple((key, order.name.lower()) for key, order in ORDER_KEYS.items())
_RUNNING_KEYS = (("space", "stop"), ("p", "pause"), *_AMENDING)
_WAITING_KEYS = (("g", "go"), *_AMENDING, ("^C", "quit"))
_TYPING_KEYS = (("Enter", "done"), ("Esc", "clear"), ("^C", "quit"))
_LONGEST_ANSWER = 40
_WILL_PAUSE = "It will pause before the next walk."


class LiveOperator(Operator):
    """Shows the live view, and takes orders from single keys if `has_keys`."""

    def __init__(self, console: Console, has_keys: bool) -> None:
        self.has_keys = self.can_help = has_keys
        self._console, self._status = console, Status()
        self._live: Live | None = None
        self._keys: SimpleQueue[str] = SimpleQueue()
        self._orders: deque[Order] = deque()
        self._paused = self._marked = False

    @contextmanager
    def attending(self, run: Run) -> Iterator[None]:
        self._run, self._events = run, RunEvents(run)
        self._status.keys = _RUNNING_KEYS if self.has_keys else (("^C", "quit"),)
        if self.has_keys and run.config.measure == "stopwatch":
            self._status.keys = (("m", "line"), *_RUNNING_KEYS)
        for trial in run.trials[-1:]:
            self._show_trial(trial)
        for notice in notices_so_far(run):
            self._status.messages.say(notice)
        stack = ExitStack()
        try:
            stack.enter_context(sparing_poses())
            if self.has_keys:
                stack.enter_context(reading_keys(self._console.file, self._keys))
            view = View(run, self._status)
            self._live = stack.enter_context(Live(view, console=self._console, screen=True))
            yield
        finally:
            self._live = None
            with suppress(Exception):  # a terminal that has been closed cannot be restored
                stack.close()
                if run.spec.only_measures:  # the screen that has just gone held its result
                    for trial in run.trials:
                        self.say(trial_line(run, trial))
                for notice in run.notices:
                    self.say(notice)

    def say(self, text: str) -> None:
        if self._live:
            self._status.messages.say(text)
        else:
            self._console.out(wrapped(printable(text), self._console.file), highlight=False)

    def show(self) -> None:
        self._status.telemetry = None
        self._status.messages.moved_on()
        for text, trial in self._events.lines():
            if trial:
                self._show_trial(trial)
            else:
                self.say(text)

    def ask(self, question: str) -> str:
        self._status.telemetry = None
        if not self.has_keys:
            with self._prompting(question, self._status.keys):
                return read_answer(question)
        typed = ""
        with self._prompting(f"{question}: ▏", _TYPING_KEYS):
            while (key := self._next_key()) != ENTER:
                if key == ESCAPE:
                    return ""
                if key == BACKSPACE:
                    typed = typed[:-1]
                elif key.isprintable():
                    typed = (typed + key)[:_LONGEST_ANSWER]
                self._status.prompt = f"{question}: {typed}▏"
                self._redraw()
        return typed

    def marked(self) -> bool:
        marked, self._marked = self._marked, False
        return marked

    def watch(self, progress: Progress) -> None:
        self._status.telemetry = progress.telemetry
        while not self._keys.empty():
            key = self._keys.get().lower()
            if key in _STOP:
                self._paused = True
                raise VoidTrial("The operator stopped it.")
            if key == "f":
                raise Fell("the operator saw it fall")
            if key == "r":
                self._paused = True
                raise VoidTrial("The operator asked to redo it.")
            self._note(key)

    def order(self, request: str | None) -> Order:
        if not self.has_keys:
            order = typed_order(self, request)
            self._status.messages.moved_on()
            return order
        # A go that was pressed early is dropped here: it must answer this request.
        while not self._keys.empty():
            self._note(self._keys.get().lower())
        if not self._orders and (request or self._paused):
            self._status.messages.retract(_WILL_PAUSE)
            with self._prompting(f"{request or 'Paused.'} Press g to go on.", _WAITING_KEYS):
                while not self._orders:
                    if (key := self._next_key().lower()) in _GO:
                        break
                    self._note(key)
            self._status.messages.moved_on()
        if self._orders:
            return self._orders.popleft()
        self._paused = False
        return Order.GO

    def _show_trial(self, trial: Trial) -> None:
        line = nudge_line(self._run, trial) or trial_line(self._run, trial)
        self._status.messages.trial_ended(line)

    def _note(self, key: str) -> None:
        if key == "m":
            self._marked = True
        elif key in ("p", *_STOP) and not self._paused:
            self._paused = True
            self.say(_WILL_PAUSE)
        elif key in ORDER_KEYS and ORDER_KEYS[key] not in self._orders:
            self._orders.append(ORDER_KEYS[key])

    def _next_key(self) -> str:
        while True:
            with suppress(Empty):  # on Windows a wait with no limit ignores Ctrl-C
                return self._keys.get(timeout=0.2)

    @contextmanager
    def _prompting(self, prompt: str, keys: tuple[tuple[str, str], ...]) -> Iterator[None]:
        status = self._status
        usual, status.keys, status.prompt = status.keys, keys, prompt
        self._console.bell()
        self._redraw()
        try:
            yield
        finally:
            status.keys, status.prompt = usual, None
            status.messages.answered()

    def _redraw(self) -> None:
        if self._live:
            self._live.refresh()
