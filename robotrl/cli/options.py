"""Flags that several commands share. Nothing heavy is imported here."""

from dataclasses import replace
from inspect import Parameter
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
Port = Annotated[str | None, flag("port")]
Runway = Annotated[float | None, flag("runway_m")]
Seed = Annotated[int, flag("seed")]
Yes = Annotated[bool, flag("yes")]
Gui = Annotated[bool, flag("gui")]
Label = Annotated[str | None, flag("label")]
Objective = Annotated[str, flag("objective")]
Require = Annotated[list[str] | None, flag("require")]
AngleUnit = Annotated[str | None, flag("angle_unit")]
Json = Annotated[bool, Option("--json", help="Print only one JSON object on stdout.")]
OwnObjective = Annotated[
    str | None, Option(metavar="FILE.py:NAME", help="The run's objective, if it is your own.")
]

RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
GAIT_HELP = "A gait file, a joint table, a Petoi skill, a run's folder, `start` or `skill:NAME`."
Gait = Annotated[str, Argument(metavar="GAIT", help=GAIT_HELP)]
