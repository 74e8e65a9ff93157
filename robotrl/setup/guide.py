"""The questions of `calibrate` and `init`, answered at a terminal or from a pipe."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty
from typing import Any, TypeVar

from robotrl.body.description import Body
from robotrl.body.editing import RobotFile
from robotrl.body.imu import ImuMounting
from robotrl.errors import InputError, suggest
from robotrl.files.text import parse_number
from robotrl.ui.live.keys import DOWN, ENTER, LEFT, RIGHT, UP, fresh_keys, has_keys, stop_key
from robotrl.ui.text import flush_input, printable

Answer = TypeVar("Answer")
_LONGEST_ANSWER = 200
_STEPS_US = {UP: 50, DOWN: -50, RIGHT: 10, LEFT: -10}  # about 5 degrees, and 1
_MOST_TYPED_US = 1000
_CANNOT = "x"


class Questions:
    """A person on standard input. A slip is asked again, unless later answers are piped in."""

    _if_cut_short = "Nothing was saved."

    def __init__(self) -> None:
        self._typed = sys.stdin is not None and sys.stdin.isatty()
        self._answers = 0
        self._unused: list[str] = []  # a piped answer that was meant for the next question

    def tell(self, text: str) -> None:
        print(_wrapped(text), flush=True)

    def wait(self, instruction: str) -> None:
        self.ask(f"{instruction.rstrip('.')}. Then press Enter:", str)

    def choose(self, question: str, options: Mapping[str, str]) -> str:
        return self.ask(_with_legend(question, options), partial(_chosen, options))

    def choose_or_pass(self, question: str, options: Mapping[str, str]) -> str | None:
        if self._typed:
            return self.choose(question, options)
        answer = self.ask(_with_legend(question, options), str)
        with suppress(ValueError):
            return _chosen(options, answer)
        self._unused.append(answer)
        self.tell("That is taken as the next answer, and the robot file as right.")
        return None

    def number(self, question: str, low: float, high: float) -> float | None:
        def within(answer: str) -> float | None:
            if not answer:
                return None
            if not low <= (value := parse_number(answer.removesuffix("deg").rstrip("°"))) <= high:
                raise ValueError(f"{value:g} is out of range. Give {low:g} to {high:g}")
            return value

        return self.ask(f"{question}:", within)

    def ask(self, prompt: str, understand: Callable[[str], Answer]) -> Answer:
        while True:
            try:
                return understand(self._line(prompt).lower())
            except ValueError as slip:
                cause = str(slip) if str(slip).endswith((".", "?")) else f"{slip}."
                if not self._typed:
                    raise InputError(f"standard input, line {self._answers}: {cause}") from slip
                self.tell(cause)

    def _line(self, prompt: str) -> str:
        if self._typed:
            flush_input()
        print(_wrapped(prompt), end=" ", flush=True)
        if self._unused:
            print(printable(self._unused[-1]))
            return self._unused.pop()
        self._answers += 1
        line = ""
        try:
            line = sys.stdin.readline(_LONGEST_ANSWER) if sys.stdin else ""
        finally:
            if not line and self._typed:
                with suppress(OSError):  # the terminal may be gone
                    print()  # so that what follows Ctrl-C or Ctrl-D has a line of its own
        if not line:
            raise InputError(
                f"standard input, line {self._answers}: the answers ran out. {self._if_cut_short}"
            )
        answer = line.lstrip("\ufeff").strip()
        if not self._typed:
            print(printable(answer))
        return answer


class LineGuide(Questions):
    """A `Guide` on standard input."""

    _if_cut_short = "Finished joints are saved, so run the command again to carry on."

    def __init__(self, file: RobotFile) -> None:
        super().__init__()
        self._file = file

    @property
    def body(self) -> Body:
        return self._file.body

    def jog(self, instruction: str, turn: Callable[[float], None]) -> bool:
        if not has_keys(sys.stdout):
            self.tell(instruction)
            prompt = (
                "Microseconds to turn it by (about 10 a degree, + or -; blank when it is there; "
                f"{_CANNOT} if it cannot get there):"
            )
            while step_us := self.ask(prompt, _typed_step_us):
                turn(step_us)
            return step_us is not None
        with fresh_keys(sys.stdout) as keys:
            self.tell(instruction)
            self.tell(f"[Up, Down: coarse; Left, Right: fine; Enter: there; {_CANNOT}: it cannot]")
            is_stale = False
            while True:
                try:
                    key = keys.get(block=not is_stale, timeout=0.1)
                except Empty:
                    is_stale = False
                    continue
                if key == ENTER or key.lower() == _CANNOT:
                    return key == ENTER
                # Steps that piled up during the last are dropped, so letting go of a key stops it.
                if key in _STEPS_US and not is_stale:
                    turn(_STEPS_US[key])
                    is_stale = True

    @contextmanager
    def watching(self, motion: str) -> Iterator[Callable[[], bool]]:
        with stop_key(sys.stdout) as (key, is_pressed):
            self.tell(f"{motion} {key} stops it.")
            yield is_pressed

    def save(self, joint: str, **values: Any) -> None:
        self._file.set_joint(joint, **values)

    def save_servo(self, joint: str, **figures: float) -> None:
        self._file.set_servo(joint, **figures)

    def save_imu(self, mounting: ImuMounting) -> None:
        self._file.set_imu(mounting)


def _typed_step_us(answer: str) -> float | None:
    """Zero for a joint that is there, and None for one that cannot get there."""
    if answer == _CANNOT:
        return None
    step_us = parse_number(answer or "0")
    if abs(step_us) > _MOST_TYPED_US:
        raise ValueError(f"{step_us:g} is out of range. Give at most {_MOST_TYPED_US} either way")
    return step_us


def _with_legend(question: str, options: Mapping[str, str]) -> str:
    legend = "; ".join(f"{key or 'Enter'}: {words}" for key, words in options.items() if words)
    return f"{question} [{legend}]" if legend else question


def _chosen(options: Mapping[str, str], answer: str) -> str:
    spelt_out = {words.lower(): key for key, words in options.items() if words}
    for key in (answer, answer.replace(" ", "_"), spelt_out.get(answer, answer)):
        if key in options:
            return key
    raise ValueError(f"'{answer}' is not a choice. {suggest(answer, filter(None, options))}")


def _wrapped(text: str) -> str:
    width = max(shutil.get_terminal_size().columns - 8, 40)  # leaves room for the answer
    return "\n".join(textwrap.fill(line, width) for line in printable(text).split("\n"))
