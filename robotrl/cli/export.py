"""`robotrl export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from robotrl.cli import output
from robotrl.cli.options import GaitsRobot
from robotrl.driving.export import FORMATS


def export(
    gait: Annotated[
        str,
        Argument(
            metavar="GAIT", help="A gait file or set, a joint table, a run's folder or `start`."
        ),
    ],
    out: Annotated[Path, Option(metavar="PATH", help="A new file, or a sketch's new folder.")],
    format_name: Annotated[str, Option("--format", metavar="NAME", help=f"{', '.join(FORMATS)}.")],
    robot: GaitsRobot = None,
) -> None:
    """Write a gait as a table, a sketch, a C header or a Petoi skill."""
    from robotrl.driving.export import command as exporting

    product = exporting.export(gait, format_name, out, robot)
    written = ", ".join(str(path) for path in product.files if path == out or path.suffix == ".ino")
    output.print_result(False, {}, [f"Wrote {written}.", *product.notes])
