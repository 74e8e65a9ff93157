"""`robotrl tune` and `robotrl resume`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from robotrl.cli import options, output
from robotrl.cli.options import BenchFlags, with_bench_flags, with_flags_of
from robotrl.errors import RobotrlError, command
from robotrl.runs.bench_options import BenchOptions
from robotrl.tuning.options import TuneOptions

if TYPE_CHECKING:
    from robotrl.bench.journal.run import Run


@with_flags_of(TuneOptions)
@with_bench_flags
def tune(flags: BenchFlags, given: dict[str, Any], as_json: options.Json = False) -> None:
    """Tune a gait, on the twin or on a robot."""
    from robotrl.runs.execution import new_folder
    from robotrl.runs.options import describe_bench
    from robotrl.tuning.command import tune

    asked = TuneOptions(**{name: value for name, value in given.items() if value is not None})
    setup = describe_bench(**flags, gaits=asked.named_gaits)
    folder = given["out"] or new_folder(setup.family.body)
    code = {name: given[name] for name in ("objective", "method")}
    with telling_how_to_resume(folder, setup.config.port, **code), output.guarding_stdout(as_json):
        run = tune(setup, asked, folder, output.operator(as_json))
    print_run(run, folder, as_json)


@with_flags_of(BenchOptions, "port", "runway_m", "yes", "gui")
def resume(
    flags: BenchFlags,
    folder: options.RunFolder,
    trials: Annotated[int | None, Option(metavar="N", help="A new total of search trials.")] = None,
    robot: Annotated[
        str | None, Option(metavar="FILE", help="The run's robot file, if it has moved.")
    ] = None,
    objective: options.OwnObjective = None,
    method: Annotated[
        str | None, Option(metavar="FILE.py:NAME", help="The run's method, if it is your own.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Carry on a run that was stopped or killed."""
    from robotrl.bench.journal.storage import run_folder
    from robotrl.runs import resume as resuming

    folder = run_folder(folder)
    code: dict[str, Any] = {"objective": objective, "method": method}
    with telling_how_to_resume(folder, flags["port"], **code), output.guarding_stdout(as_json):
        operator = output.operator(as_json)
        run = resuming.resume(folder, operator, trials, robot=robot, **code, **flags)
    print_run(run, folder, as_json)


@contextmanager
def telling_how_to_resume(folder: Path, port: str | None, **code: str | None) -> Iterator[None]:
    """Prints the command that carries the run on, if it stops. `code` holds its other flags."""
    from robotrl.bench.journal.specs import is_own
    from robotrl.bench.journal.storage import NAME

    def size() -> int:
        return (folder / NAME).stat().st_size if (folder / NAME).is_file() else 0

    before = size()
    try:
        yield
    except (KeyboardInterrupt, RobotrlError) as ending:
        interrupted = isinstance(ending, KeyboardInterrupt)
        if getattr(ending, "resumable", True) and size() > (0 if interrupted else before):
            own = {flag: name for flag, name in code.items() if name and is_own(name)}
            hint = command("resume", folder, port=port, **own)
            output.print_stopped(f"To carry on: {hint}")
        raise


def print_run(run: "Run", folder: Path | None, as_json: bool) -> None:
    from robotrl.bench.results import summary

    facts = summary(run) | ({"run": str(folder)} if folder else {})
    output.print_result(as_json, facts, ending_lines(run, folder))


def ending_lines(run: "Run", folder: Path | None) -> Iterator[str]:
    """The run's result, where it is kept, and the one thing to do next."""
    from robotrl.runs.next_steps import next_step
    from robotrl.ui.wording import run_lines

    yield from (*run_lines(run), "")
    if folder:
        names = "gait.yaml", "latest.yaml", "report.html", "trials.csv", "iterations.csv"
        saved = ", ".join(name for name in names if (folder / name).exists())
        yield f"Saved in {folder}: {saved or 'the journal'}."
    if step := next_step(run.whole, folder):
        yield from (f"Next: {step.purpose}", f"  {step.command}")
