"""The flags that describe a bench, declared once for every command that walks."""

from collections.abc import Callable, Collection, Mapping
from functools import partial, wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from robotrl.cli.options import (
    BENCH,
    MEASURING,
    TWIN,
    Engine,
    Gui,
    Port,
    Runway,
    Seed,
    World,
    Yes,
    number,
)

BenchFlags = dict[str, Any]  # the keywords of `describe_bench`
_Command = Callable[..., None]

GaitsRobot = Annotated[
    str | None,
    Option(
        "--robot",
        metavar="NAME|FILE",
        help="By default the gait's own, or else quad12.",
        rich_help_panel=BENCH,
    ),
]
Measure = Annotated[
    str | None,
    Option(
        "--measure",
        metavar="HOW",
        help="tape (default on a port), stopwatch, range or camera.",
        rich_help_panel=MEASURING,
    ),
]
WalkTime = Annotated[
    float | None,
    Option(
        "--walk-time",
        metavar="SECONDS",
        parser=number,
        help="The longest walk at full stride (3, or 4 on a port).",
        rich_help_panel=MEASURING,
    ),
]
Lines = Annotated[
    float | None,
    Option(
        "--lines",
        metavar="METRES",
        parser=number,
        help="Between the stopwatch's lines (0.3).",
        rich_help_panel=MEASURING,
    ),
]
Camera = Annotated[
    Path | None,
    Option(
        "--camera",
        metavar="FILE",
        help="The file that `robotrl camera` wrote.",
        rich_help_panel=MEASURING,
    ),
]
Getup = Annotated[
    Path | None,
    Option(
        "--getup",
        metavar="POLICY",
        help="Get up after a fall, as `robotrl getup` learnt to.",
        rich_help_panel=BENCH,
    ),
]
RunsWorld = Annotated[
    str | None,
    Option(
        "--world",
        metavar="NAME|FILE",
        help="By default the run's, or else lab.",
        rich_help_panel=TWIN,
    ),
]
RunsSeed = Annotated[
    int | None, Option("--seed", metavar="N", help="By default the run's.", rich_help_panel=BENCH)
]


def _flags(
    robot: GaitsRobot = None,
    port: Port = None,
    runway_m: Runway = None,
    getup: Getup = None,
    seed: Seed = 0,
    yes: Yes = False,
    measure: Measure = None,
    walk_s: WalkTime = None,
    lines_m: Lines = None,
    camera: Camera = None,
    world: World = None,
    engine: Engine = None,
    gui: Gui = False,
) -> None:
    """Holds the flags in the form in which typer reads them."""


def _left_to_run(world: RunsWorld = None, seed: RunsSeed = None) -> None:
    """Holds the flags that have no default of their own where a run can supply one."""


def with_bench_flags(command: _Command) -> _Command:
    """Adds the bench's flags to a command, which gets their values as its first argument."""
    return _adding(signature(_flags).parameters, command)


def with_flags_like_run(*, without: Collection[str]) -> Callable[[_Command], _Command]:
    """The same for a command that takes fewer, and hands them to `bench_like_run`."""
    flags = {**signature(_flags).parameters, **signature(_left_to_run).parameters}
    return partial(_adding, {name: flag for name, flag in flags.items() if name not in without})


def _adding(flags: Mapping[str, Parameter], command: _Command) -> _Command:
    _, *own = signature(command).parameters.values()

    @wraps(command)
    def wrapped(**given: Any) -> None:
        command({name: given.pop(name) for name in flags}, **given)

    parameters = [*own, *flags.values()]
    wrapped.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {each.name: each.annotation for each in parameters}
    return wrapped
