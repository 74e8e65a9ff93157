"""A script's keywords, checked as the command line checks its flags."""

import os
from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

import numpy as np

from robotrl.body.description import Body
from robotrl.errors import InputError, suggest
from robotrl.twin.world import World

BENCH_KEYWORDS = (
    "port",
    "measure",
    "runway_m",
    "walk_s",
    "lines_m",
    "camera",
    "getup",
    "yes",
    "gui",
    "engine",
)

_WHOLE = "a whole number", (int,)
_NUMBER = "a number", (int, float)
_TEXT = "text", (str,)
_PATH = "a path", (str,)
_FLAG = "True or False", (int,)
_KINDS: dict[str, tuple[str, tuple[Any, ...]]] = {
    **dict.fromkeys(("seed", "trials", "rehearse", "check_pairs"), _WHOLE),
    **dict.fromkeys(("runway_m", "walk_s", "lines_m", "epsilon", "step"), _NUMBER),
    **dict.fromkeys(("port", "measure", "engine", "label"), _TEXT),
    **dict.fromkeys(("run", "gaits", "out", "camera", "getup"), _PATH),
    **dict.fromkeys(("yes", "gui"), _FLAG),
    **dict.fromkeys(
        ("objective", "method"), ("a name, or your own function or class", (str, Callable))
    ),
    "require": ("a limit such as 'power_w<=4', or a list of them", (str, list, tuple)),
    "only": ("a parameter's name, or a list of them", (str, list, tuple)),
    "params": ("a dict of values, or of (low, high) pairs", (Mapping,)),
    "robot": ("a name or a path", (str, Body)),
    "world": ("a name or a path", (str, World)),
    "start": ("a path, or a gait as a dict", (str, Mapping)),
}


def checked(
    function: Callable[..., Any], arguments: dict[str, Any], more: tuple[str, ...] = ()
) -> dict[str, Any]:
    """Returns a call's arguments as plain Python values, less those that are None.

    `arguments` is the function's `locals()` on entry. Its `**` parameter may hold only `more`.
    """
    *named, rest = signature(function).parameters.values()
    known = [*(each.name for each in named), *more]
    given = {each.name: arguments[each.name] for each in named} | arguments[rest.name]
    for name in given:
        if name not in known:
            raise InputError(f"{name}: unknown keyword. {suggest(name, known)}")
    optional = [*(each.name for each in named if each.default is None), *BENCH_KEYWORDS]
    return {
        name: _plain(name, value)
        for name, value in given.items()
        if value is not None or name not in optional
    }


def _plain(name: str, given: Any) -> Any:
    kind, value = _KINDS[name], given
    if isinstance(value, np.ndarray | np.generic) and value.shape == ():
        value = value.item()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if kind is _WHOLE and isinstance(value, float) and value.is_integer():
        value = int(value)
    wanted, types = kind
    if not isinstance(value, types) or (isinstance(value, str) and "\0" in value):
        raise InputError(f"{name}: {given!r:.40} will not do. Give {wanted}.")
    if name in ("require", "only"):
        return [value] if isinstance(value, str) else list(map(str, value))
    return value
