"""The `robotrl` command. Commands import what is heavy only once they run."""

import os
import sys
from contextlib import suppress
from pkgutil import resolve_name
from typing import Annotated

import typer

from robotrl.cli.help import GroupedCommands, GroupedFlags
from robotrl.errors import RobotrlError, blaming_paths
from robotrl.hal.signals import ending_as_interrupt
from robotrl.ui.text import printable, wrapped

# By job, as `--help` lists them. Each is MODULE:FUNCTION in this folder.
COMMANDS = {
    "Tune a gait": ("tune:tune", "tune:resume", "correct:correct", "watch:watch"),
    "Measure and compare": ("walk:walk", "walk:compare", "report:report"),
    "Use a gait": ("steer:steer", "drive:gaitset", "drive:drive", "getup:getup", "export:export"),
    "Set up a robot": (
        "init:init",
        "firmware:firmware",
        "bridge:bridge",
        "doctor:ports",
        "doctor:doctor",
        "calibrate:calibrate",
        "camera:markers",
        "camera:camera",
        "fit:fit",
    ),
    "Simulate": ("design:design", "study:study", "twin:twin", "identify:identify"),
}

app = typer.Typer(
    cls=GroupedCommands,
    help="Make a small legged robot walk faster or better. Start with `robotrl tune`.",
    epilog="`robotrl COMMAND --help` lists a command's flags.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _job, _commands in COMMANDS.items():
    for _command in _commands:
        # A distance such as -5cm is no flag.
        _settings = {"ignore_unknown_options": _command == "correct:correct"}
        _register = app.command(cls=GroupedFlags, context_settings=_settings, rich_help_panel=_job)
        _register(resolve_name(f"robotrl.cli.{_command}"))


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"robotrl {version('robotrl')}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # The matrices are tiny, so threads would only spin, and take time from the pose loop.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        with ending_as_interrupt(), blaming_paths():
            app(prog_name="robotrl")
    except RobotrlError as error:
        _tell([str(error), *_notes(error)])
        sys.exit(error.exit_status)
    except (KeyboardInterrupt, SystemExit) as ending:  # typer turns the first into the second
        _tell(_notes(ending))
        sys.exit(ending.code if isinstance(ending, SystemExit) else 130)


def _notes(ending: BaseException | None) -> list[str]:
    """Faults that were met on the way out."""
    return [*_notes(ending.__context__), *getattr(ending, "__notes__", ())] if ending else []


def _tell(messages: list[str]) -> None:
    with suppress(OSError):  # the terminal may be gone
        for message in dict.fromkeys(messages):
            print(wrapped(f"robotrl: {printable(message)}", sys.stderr), file=sys.stderr)
