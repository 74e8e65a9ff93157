"""An option, declared once for the command line, the Python API and studies.

A dataclass declares each as a field of type `Annotated[TYPE, Option(...)]`. Nothing heavy is
imported here, or where options are declared, so that `--help` is quick.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from robotrl.errors import InputError


class Kind(NamedTuple):
    """What a value may be, as a flag and in a script."""

    flag_type: Any
    wanted: str  # for the message that refuses anything else
    script_types: tuple[type | str, ...]  # those that are slow to import as MODULE:NAME


PATH = Kind(Path, "a path", (str,))
_UNSAID = Kind(None, "", ())
_KIND_OF_TYPE = {
    int: Kind(int, "a whole number", (int,)),
    float: Kind(float, "a number", (int, float)),
    str: Kind(str, "text", (str,)),
    bool: Kind(bool, "True or False", (int,)),
}


@dataclass(frozen=True)
class Option:
    metavar: str | None
    help: str
    heading: str | None = None  # in `--help`
    flag: str = ""  # by default, the field's name
    kind: Kind = _UNSAID  # by default, that of the field's type
    within: tuple[float, float] | None = None
    unit: str = ""
    zero_skips: bool = False  # a script may give 0 too, and the command line may not
    default: Any = None  # the field's


def options_of(declaring: type[Any]) -> dict[str, Option]:
    """A dataclass's options by name, each with its flag, kind and default filled in."""
    options = {}
    for field in fields(declaring):
        hint, option = get_args(field.type)
        first_type, *_ = get_args(hint) or [hint]
        options[field.name] = replace(
            option,
            flag=option.flag or f"--{field.name.replace('_', '-')}",
            kind=_KIND_OF_TYPE[first_type] if option.kind is _UNSAID else option.kind,
            default=field.default,
        )
    return options


def require_ranges(declaring: type[Any], values: Mapping[str, Any]) -> None:
    options = options_of(declaring)
    for name, value in values.items():
        option = options[name]
        if option.within and (value or not option.zero_skips):
            require_within(option.flag, value, *option.within, option.unit)


def require_within(flag: str, value: float | None, low: float, high: float, unit: str = "") -> None:
    if value is not None and not low <= value <= high:
        raise InputError(
            f"{flag}: {value} is out of range. Give {low} to {f'{high} {unit}'.strip()}."
        )
