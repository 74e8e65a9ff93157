"""Flags that several commands share. Nothing heavy is imported here."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from robotrl.ui.text import LONGEST_LABEL


def number(text: str) -> float:
    """The parser of every flag that takes a fraction: with a decimal point or comma."""
    from robotrl.files.text import parse_number

    try:
        return parse_number(text)
    except ValueError as error:
        raise BadParameter(str(error)) from error


# Headings in `--help`
BENCH, MEASURING, TWIN = "The bench", "Measuring", "The twin"

Robot = Annotated[str, Option("--robot", metavar="NAME|FILE", help="A shipped robot, or yours.")]
World = Annotated[
    str | None,
    Option(
        "--world",
        metavar="NAME|FILE",
        help="ideal, lab (default), worn, or a world of yours.",
        rich_help_panel=TWIN,
    ),
]
Engine = Annotated[
    str | None,
    Option(
        "--engine",
        metavar="NAME",
        help="pybullet (default, if installed) or mujoco.",
        rich_help_panel=TWIN,
    ),
]
Port = Annotated[
    str | None,
    Option(
        "--port",
        metavar="URL",
        help="A serial port or ssh://USER@PI. Else the twin walks.",
        rich_help_panel=BENCH,
    ),
]
Runway = Annotated[
    float | None,
    Option(
        "--runway",
        metavar="METRES",
        parser=number,
        help="Clear floor ahead; keep 2/3 as much all round.",
        rich_help_panel=BENCH,
    ),
]
Seed = Annotated[
    int, Option("--seed", metavar="N", help="Fixes all that is random.", rich_help_panel=BENCH)
]
Yes = Annotated[
    bool, Option("--yes", help="Do not wait for a go-ahead before moving.", rich_help_panel=BENCH)
]
Json = Annotated[bool, Option("--json", help="Print only one JSON object on stdout.")]
Gui = Annotated[
    bool, Option("--gui", help="Show the twin in a window, in real time.", rich_help_panel=TWIN)
]

Label = Annotated[
    str | None,
    Option(
        "--label",
        metavar="TEXT",
        help=f"A name for the run and its report: one line, up to {LONGEST_LABEL} characters.",
    ),
]

Objective = Annotated[
    str,
    Option(
        metavar="NAME",
        help="speed, efficiency, steadiness, left, right, backward, or your own FILE.py:NAME.",
    ),
]
OwnObjective = Annotated[
    str | None, Option(metavar="FILE.py:NAME", help="The run's objective, if it is your own.")
]
Require = Annotated[
    list[str] | None,
    Option(
        metavar="'METRIC>=X'",
        help="A limit, >= or <=, on speed_m_s, turn_deg_s, sway_deg, power_w or servo_heat. "
        "Repeatable.",
    ),
]

RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
GAIT_HELP = "A gait file, a joint table (CSV), a run's folder, `start` or `skill:NAME`."
Gait = Annotated[str, Argument(metavar="GAIT", help=GAIT_HELP)]
