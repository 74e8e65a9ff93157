"""Loads and calls the user's own objective or method, and points errors at the user's line."""

import inspect
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any

from robotrl.errors import InputError, suggest
from robotrl.user_sources import Sources

_LARGEST = 1e60  # so that the powers which statistics take of a score stay finite


@dataclass(frozen=True)
class UserCode:
    """A function or class of the user's, and the label under which a run records it."""

    flag: str
    label: str
    target: Callable[..., Any]

    @classmethod
    def of(cls, flag: str, given: str | Callable[..., Any]) -> "UserCode":
        """Loads `FILE.py:NAME`, or takes an object that a script passed."""
        if not isinstance(given, str):
            name = getattr(given, "__name__", type(given).__name__)
            return cls(flag, f"{Path(_source(given)[0]).name}:{name}", given)
        file, _, name = given.rpartition(":")
        if not Path(file).is_file():
            raise InputError(f"{flag} {given}: there is no file {file}. Give FILE.py:NAME.")
        if (folder := str(Path(file).resolve().parent)) not in sys.path:
            sys.path.append(folder)  # so that it can import its neighbours, as a script can
        with _blaming(flag, file):
            names = runpy.run_path(file, run_name=Path(file).stem)
        if not callable(names.get(name)):
            known = [key for key, value in names.items() if callable(value) and key[0] != "_"]
            hint = suggest(name, known) if known else "Define it there."
            raise InputError(f"{flag} {given}: {file} has no function or class '{name}'. {hint}")
        return cls(flag, given, names[name])

    def sources(self) -> Sources:
        """Its file, the modules from that folder which are loaded, and all that they draw on."""
        file = Path(_source(self.target)[0]).resolve()
        loaded = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
        beside = (Path(path) for path in loaded if path and Path(path).parent == file.parent)
        return Sources.of([Path(self.label.rpartition(":")[0]), file, *beside])

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Calls the target or one of its methods. Whatever that raises becomes an `InputError`."""
        with _blaming(self.flag, function):
            return function(*arguments)

    def number(self, *arguments: Any) -> float:
        """Calls the target, which must return one finite number."""
        value = self.call(self.target, *arguments)
        number = value.item() if getattr(value, "shape", None) == () else value
        if not isinstance(number, Real) or not abs(number) <= _LARGEST:  # type: ignore[operator]
            shown = f"{Decimal(number):.0e}" if isinstance(number, int) else f"{value!r:.60}"
            raise self.wrong(
                self.target,
                f"returned {shown}. Return one finite number, within ±{_LARGEST:g}",
            )
        return float(number)

    def wrong(self, function: Callable[..., Any], cause: str) -> InputError:
        """An error that points at the first line of a function."""
        name = getattr(function, "__name__", "it")
        return InputError(f"{self.flag}: {_place(*_source(function))}: {name} {cause}.")


@contextmanager
def _blaming(flag: str, called: str | Callable[..., Any]) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        file, line = (called, None) if isinstance(called, str) else _source(called)
        if isinstance(error, SyntaxError) and error.filename == file:
            line = error.lineno
        for frame in traceback.extract_tb(error.__traceback__):
            line = frame.lineno if frame.filename == file else line
        cause = traceback.format_exception_only(error)[-1].strip().rstrip(".")
        raise InputError(f"{flag}: {_place(file, line)}: {cause}. Mend that code.") from error


def _source(function: Any) -> tuple[str, int | None]:
    """The file and first line of a function, a method, a class's constructor or a callable."""
    function = getattr(function, "func", function)  # of a partial
    inner = function.__init__ if inspect.isclass(function) else type(function).__call__
    for candidate in (inspect.unwrap(function), inner):
        if code := getattr(candidate, "__code__", None):
            return code.co_filename, code.co_firstlineno
    return "your code", None


def _place(file: str, line: int | None) -> str:
    return f"{file}, line {line}" if line else file
