"""A script's keywords, checked as the command line checks its flags."""

import os
from collections.abc import Callable, Collection
from inspect import signature
from pkgutil import resolve_name
from typing import Any, ParamSpec, TypeVar, get_args

import numpy as np

from robotrl.errors import InputError, suggest
from robotrl.runs.bench_options import BenchOptions
from robotrl.runs.option import PATH, options_of
from robotrl.tuning.options import TuneOptions

BENCH_KEYWORDS = (
    *("port", "measure", "runway_m", "walk_s", "lines_m"),
    *("camera", "getup", "yes", "gui", "engine"),
)
_DECLARED = options_of(BenchOptions) | options_of(TuneOptions)
_Keywords = ParamSpec("_Keywords")
_Result = TypeVar("_Result")


def with_signature_of(
    declaring: Callable[_Keywords, object],
) -> Callable[[Callable[..., _Result]], Callable[_Keywords, _Result]]:
    """Shows a dataclass's fields as a function's parameters, to type checkers and to `help`."""

    def decorate(function: Callable[..., _Result]) -> Callable[_Keywords, _Result]:
        parameters = [
            each.replace(annotation=get_args(each.annotation)[0])
            if each.kind is each.KEYWORD_ONLY
            else each
            for each in signature(declaring).parameters.values()
        ]
        function.__signature__ = signature(function).replace(parameters=parameters)  # type: ignore[attr-defined]
        return function

    return decorate


def checked(
    function: Callable[..., Any], arguments: dict[str, Any], more: Collection[str] = ()
) -> dict[str, Any]:
    """Returns a call's arguments as plain Python values, less those that are None.

    `arguments` is the function's `locals()` on entry. Its `**` parameter may hold only `more`.
    """
    *named, rest = signature(function).parameters.values()
    given = {each.name: arguments[each.name] for each in named} | arguments[rest.name]
    return checked_keywords(function, given, [*(each.name for each in named), *more])


def checked_keywords(
    function: Callable[..., Any], given: dict[str, Any], known: Collection[str]
) -> dict[str, Any]:
    """The same for arguments by name. None counts as left out where it is the default."""
    parameters = signature(function).parameters
    for name in given:
        if name not in known:
            raise InputError(f"{name}: unknown keyword. {suggest(name, known)}")
    optional = [
        *(name for name, each in parameters.items() if each.default is None),
        *BENCH_KEYWORDS,
    ]
    return {
        name: _plain(name, value)
        for name, value in given.items()
        if value is not None or name not in optional
    }


def _plain(name: str, given: Any) -> Any:
    kind, value = PATH if name in ("run", "gaits") else _DECLARED[name].kind, given
    if isinstance(value, np.ndarray | np.generic) and value.shape == ():
        value = value.item()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if kind.flag_type is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    types: Any = tuple(resolve_name(t) if isinstance(t, str) else t for t in kind.script_types)
    if not isinstance(value, types) or (isinstance(value, str) and "\0" in value):
        raise InputError(f"{name}: {given!r:.40} will not do. Give {kind.wanted}.")
    if list in types:
        return [value] if isinstance(value, str) else list(map(str, value))
    return value
