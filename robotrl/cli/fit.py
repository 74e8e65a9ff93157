"""`robotrl fit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from robotrl.cli import options, output


def fit(
    table: Annotated[
        Path,
        Argument(metavar="TABLE", help="A joint table of one cycle or more, or a Petoi skill."),
    ],
    out: Annotated[Path, Option(metavar="GAIT", help="A new gait file.")],
    robot: options.Robot = "quad12",
    angle_unit: options.AngleUnit = None,
    time_unit: Annotated[
        str | None, Option(metavar="UNIT", help="s, ms, us or ns, if the heading names none.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Turn a joint table that you have into a gait to tune."""
    from rich.console import Console

    from robotrl.body.description import load_body
    from robotrl.runs import fit as fitting
    from robotrl.ui.fit import fit_facts, fit_lines, foot_paths

    body = load_body(robot)
    fitted = fitting.fit(body, table, out, angle_unit, time_unit)
    console = Console(stderr=as_json)
    console.print(foot_paths(fitted, body, console.width))
    lines = [*fit_lines(fitted, str(table)), f"Saved as {out}."]
    output.print_result(as_json, fit_facts(fitted), lines)
