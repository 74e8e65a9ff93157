"""`robotrl walk` and `robotrl compare`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from robotrl.cli import options, output
from robotrl.cli.options import BenchFlags, with_bench_flags
from robotrl.cli.tune import print_run
from robotrl.errors import RobotrlError, command

Out = Annotated[
    Path | None,
    Option(metavar="RUN", help="A new folder, to keep the walks and their report in."),
]


@with_bench_flags
def walk(
    flags: BenchFlags,
    gait: options.Gait,
    repeats: Annotated[int, Option(metavar="N", help="How many walks.")] = 1,
    out: Out = None,
    label: options.Label = None,
    angle_unit: options.AngleUnit = None,
    as_json: options.Json = False,
) -> None:
    """Measure one gait."""
    from robotrl.runs import walk as measuring
    from robotrl.runs.options import describe_bench

    setup = describe_bench(**flags, gaits=[gait])
    operator = output.operator(as_json, live=setup.config.is_attended)
    with _telling_what_is_kept(out):
        run = measuring.walk(
            setup, gait, repeats, operator, folder=out, label=label, angle_unit=angle_unit
        )
    print_run(run, out, as_json)


@with_bench_flags
def compare(
    flags: BenchFlags,
    first: options.Gait,
    second: Annotated[str, Argument(metavar="GAIT", help="The one that gets the verdict.")],
    repeats: Annotated[int, Option(metavar="N", help="Walks of each.")] = 6,
    objective: options.Objective = "speed",
    require: options.Require = None,
    out: Out = None,
    label: options.Label = None,
    angle_unit: options.AngleUnit = None,
    as_json: options.Json = False,
) -> None:
    """Walk two gaits in turn, and say whether the second is better."""
    from robotrl.runs import walk as measuring
    from robotrl.runs.goal import Goal
    from robotrl.runs.options import describe_bench

    setup = describe_bench(**flags, gaits=[first, second])
    operator = output.operator(as_json, live=setup.config.is_attended)
    with _telling_what_is_kept(out), output.guarding_stdout(as_json):
        goal, names = Goal.of(objective, require or ()), (first, second)
        run = measuring.compare(
            setup, names, repeats, operator, goal, folder=out, label=label, angle_unit=angle_unit
        )
    print_run(run, out, as_json)


@contextmanager
def _telling_what_is_kept(folder: Path | None) -> Iterator[None]:
    """Says where the walks so far are, if the command stops after it has begun a journal."""
    from robotrl.bench.journal.storage import NAME

    def has_journal() -> bool:
        return folder is not None and (folder / NAME).is_file()

    is_new = not has_journal()
    try:
        yield
    except (KeyboardInterrupt, RobotrlError):
        with suppress(OSError):  # the folder may be out of reach
            if is_new and has_journal():
                report = command("report", folder)
                output.print_stopped(f"The walks so far are kept. For their report: {report}")
        raise
