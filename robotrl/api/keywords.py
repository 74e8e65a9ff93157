"""A script's keywords, checked as the command line checks its flags."""

import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from robotrl.body.description import Body
from robotrl.errors import InputError
from robotrl.twin.world import World

_WHOLE = "a whole number", (int,)
_NUMBER = "a number", (int, float)
_TEXT = "text", (str,)
_PATH = "a path", (str,)
_FLAG = "True or False", (int,)
_KINDS: dict[str, tuple[str, tuple[Any, ...]]] = {
    **dict.fromkeys(("seed", "trials", "rehearse", "check_pairs"), _WHOLE),
    **dict.fromkeys(("runway_m", "walk_s", "lines_m", "epsilon", "step"), _NUMBER),
    **dict.fromkeys(("port", "measure"), _TEXT),
    **dict.fromkeys(("run", "out", "camera"), _PATH),
    **dict.fromkeys(("yes", "gui"), _FLAG),
    **dict.fromkeys(
        ("objective", "method"), ("a name, or your own function or class", (str, Callable))
    ),
    "require": ("a limit such as 'power_w<=4', or a list of them", (str, list, tuple)),
    "params": ("a dict of values, or of (low, high) pairs", (Mapping,)),
    "robot": ("a name or a path", (str, Body)),
    "world": ("a name or a path", (str, World)),
    "start": ("a path, or a gait as a dict", (str, Mapping)),
}


def checked(required: dict[str, Any], optional: dict[str, Any]) -> dict[str, Any]:
    """Returns the keywords as plain Python values. Only the optional ones may be None."""
    return {
        name: None if value is None and name in optional else _plain(name, value)
        for name, value in (required | optional).items()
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
    if name == "require":
        return [value] if isinstance(value, str) else list(map(str, value))
    return value
