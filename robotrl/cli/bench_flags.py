"""Adds the flags of declared options to a command, which gets their values as one argument."""

from collections.abc import Callable, Collection, Sequence
from functools import partial, wraps
from inspect import Parameter, signature
from typing import Any

from robotrl.cli.options import parameter
from robotrl.runs.bench_options import BenchOptions
from robotrl.runs.option import options_of

BenchFlags = dict[str, Any]  # the keywords of `describe_bench`
_Command = Callable[..., None]
_LEFT_TO_RUN: dict[str, dict[str, Any]] = {
    "world": {"help": "By default the run's, or else lab."},
    "seed": {"help": "By default the run's.", "default": None},
}


def with_bench_flags(command: _Command) -> _Command:
    """Adds the bench's flags to a command, which gets their values as its first argument."""
    return _adding([parameter(name) for name in options_of(BenchOptions)], command)


def with_flags_like_run(*, without: Collection[str]) -> Callable[[_Command], _Command]:
    """The same for a command that takes fewer, and hands them to `bench_like_run`."""
    names = [name for name in options_of(BenchOptions) if name not in without]
    return partial(_adding, [parameter(name, **_LEFT_TO_RUN.get(name, {})) for name in names])


def with_flags_of(declaring: type[Any], *names: str) -> Callable[[_Command], _Command]:
    """The same for other options, or for those named, which `--help` lists first."""
    flags = [parameter(name) for name in names or options_of(declaring)]
    return partial(_adding, flags, first=True)


def _adding(flags: Sequence[Parameter], command: _Command, first: bool = False) -> _Command:
    taker, *rest = signature(command).parameters.values()
    own = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in rest]

    @wraps(command)
    def wrapped(**given: Any) -> None:
        values = {each.name: given.pop(each.name) for each in flags}
        command(**{taker.name: values}, **given)

    parameters = [*flags, *own] if first else [*own, *flags]
    wrapped.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {each.name: each.annotation for each in parameters}
    return wrapped
