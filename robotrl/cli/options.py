"""Flags that several commands share. Nothing heavy is imported here."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial, wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from robotrl.runs.bench_options import BenchOptions
from robotrl.runs.option import options_of
from robotrl.tuning.options import TuneOptions

_DECLARED = options_of(BenchOptions) | options_of(TuneOptions)


def number(text: str) -> float:
    """The parser of every flag that takes a fraction: with a decimal point or comma."""
    from robotrl.files.text import parse_number

    try:
        return parse_number(text)
    except ValueError as error:
        raise BadParameter(str(error)) from error


def flag(name: str, **changes: Any) -> Any:
    """A declared option as typer's. A command may change its `help` or its `heading`."""
    option = replace(_DECLARED[name], **changes)
    return Option(
        option.flag,
        metavar=option.metavar,
        help=option.help,
        rich_help_panel=option.heading,
        parser=number if option.kind.flag_type is float else None,
        min=option.within[0] if option.within and option.zero_skips else None,
    )


def parameter(name: str, **changes: Any) -> Parameter:
    """The same with its type and default, to put in a command's signature."""
    option = replace(_DECLARED[name], **changes)
    hint: Any = Annotated[option.kind.flag_type | None, flag(name, **changes)]
    default = None if option.default == () else option.default
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=hint)


Robot = Annotated[str, flag("robot", help="A shipped robot, or yours.", heading=None)]
GaitsRobot = Annotated[str | None, flag("robot")]
World = Annotated[str | None, flag("world")]
Engine = Annotated[str | None, flag("engine")]
Runway = Annotated[float | None, flag("runway_m")]
Seed = Annotated[int, flag("seed")]
Gui = Annotated[bool, flag("gui")]
Label = Annotated[str | None, flag("label")]
Objective = Annotated[str, flag("objective")]
Require = Annotated[list[str] | None, flag("require")]
AngleUnit = Annotated[str | None, flag("angle_unit")]
Json = Annotated[bool, Option("--json", help="Print only one JSON object on stdout.")]
OwnObjective = Annotated[
    str | None, Option(metavar="FILE.py:NAME", help="The run's objective, if it is your own.")
]

NewRun = Annotated[
    Path | None, Option("--run", metavar="RUN", help="A new folder. By default, one under runs/.")
]
RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
_GAIT_HELP = "A gait file, a joint table, a Petoi skill, a run's folder, `start` or `skill:NAME`."
Gait = Annotated[str, Argument(metavar="GAIT", help=_GAIT_HELP)]


BenchFlags = dict[str, Any]  # the keywords of `describe_bench`
_Command = Callable[..., None]
_LEFT_TO_RUN: dict[str, dict[str, Any]] = {
    "world": {"help": "By default the run's, or else lab."},
    "seed": {"help": "By default the run's.", "default": None},
}


def with_flags_of(declaring: type[Any], *names: str) -> Callable[[_Command], _Command]:
    """Adds declared options, or those named, to a command. It gets them as its first argument."""
    flags = [parameter(name) for name in names or options_of(declaring)]
    return partial(_adding, flags, first=declaring is not BenchOptions)  # in `--help`


def with_flags_like_run(*, without: Collection[str]) -> Callable[[_Command], _Command]:
    """The same for a command that hands the bench's flags to `bench_like_run`."""
    names = [name for name in options_of(BenchOptions) if name not in without]
    return partial(_adding, [parameter(name, **_LEFT_TO_RUN.get(name, {})) for name in names])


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


with_bench_flags = with_flags_of(BenchOptions)
