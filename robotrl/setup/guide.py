"""The questions of `calibrate` and `init`, answered at a terminal or from a pipe."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from robotrl.body.description import Body
from robotrl.body.editing import RobotFile
from robotrl.body.imu import ImuMounting
from robotrl.errors import InputError, suggest
from robotrl.files.text import parse_number
from robotrl.ui.text import flush_input, printable

Answer = TypeVar("Answer")
_LONGEST_ANSWER = 200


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

    def save(self, joint: str, **values: Any) -> None:
        self._file.set_joint(joint, **values)

    def save_servo(self, joint: str, **figures: float) -> None:
        self._file.set_servo(joint, **figures)

    def save_imu(self, mounting: ImuMounting) -> None:
        self._file.set_imu(mounting)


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
