"""`robotrl tune` and `robotrl resume`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from robotrl.cli import options, output
from robotrl.cli.bench_flags import BenchFlags, with_bench_flags
from robotrl.errors import RobotrlError, command
from robotrl.learn import DEFAULT_METHOD, DEFAULT_REHEARSAL, DEFAULT_TRIALS, METHODS

if TYPE_CHECKING:
    from robotrl.bench.journal.run import Run


@with_bench_flags
def tune(
    flags: BenchFlags,
    objective: options.Objective = "speed",
    require: options.Require = None,
    param: Annotated[
        list[str] | None,
        Option(metavar="NAME=LOW:HIGH", help="Bound a parameter, or fix it: NAME=X. Repeatable."),
    ] = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Search this parameter, and fix the rest. Repeatable."),
    ] = None,
    method: Annotated[
        str, Option("--method", metavar="NAME", help=f"{', '.join(METHODS)}, or FILE.py:NAME.")
    ] = DEFAULT_METHOD,
    trials: Annotated[
        int | None,
        Option(
            metavar="N",
            help=f"Search trials. By default until little is left to gain, or {DEFAULT_TRIALS}.",
        ),
    ] = None,
    start: Annotated[
        str, Option(metavar="GAIT", help="A gait file, a joint table to fit, or an earlier run.")
    ] = "start",
    rehearse: Annotated[
        int | None,
        Option(
            metavar="N",
            help=f"Walks in twins, to learn from first ({DEFAULT_REHEARSAL} on a port; else 0).",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="RUN", help="A new folder. By default, one under runs/.")
    ] = None,
    label: options.Label = None,
    epsilon: Annotated[
        float | None,
        Option(
            metavar="SHARE", parser=options.number, help="Perturbation, as a share of each range."
        ),
    ] = None,
    step: Annotated[
        float | None,
        Option(
            metavar="SIZE",
            parser=options.number,
            help="Step size: eta, or for lecture, alpha times the start's nominal speed.",
        ),
    ] = None,
    check_pairs: Annotated[
        int | None,
        Option(
            metavar="N",
            min=2,
            help="Pairs of walks in the final check. By default 3 to 8, as it needs.",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Tune a gait, on the twin or on a robot."""
    from robotrl.runs.execution import new_folder
    from robotrl.runs.options import describe_bench
    from robotrl.tuning.command import TuneOptions, tune

    asked = TuneOptions(
        method=method,
        trials=trials,
        start=start,
        rehearse=rehearse,
        epsilon=epsilon,
        step=step,
        check_pairs=check_pairs,
        objective=objective,
        require=require or (),
        params=param or (),
        only=only or (),
        label=label,
    )
    setup = describe_bench(**flags, gaits=[start])
    folder = out or new_folder(setup.family.body)
    with (
        telling_how_to_resume(folder, setup.config.port, objective=objective, method=method),
        output.guarding_stdout(as_json),
    ):
        run = tune(setup, asked, folder, output.operator(as_json))
    print_run(run, folder, as_json)


def resume(
    folder: options.RunFolder,
    trials: Annotated[int | None, Option(metavar="N", help="A new total of search trials.")] = None,
    robot: Annotated[
        str | None, Option(metavar="FILE", help="The run's robot file, if it has moved.")
    ] = None,
    objective: options.OwnObjective = None,
    method: Annotated[
        str | None, Option(metavar="FILE.py:NAME", help="The run's method, if it is your own.")
    ] = None,
    port: options.Port = None,
    runway: options.Runway = None,
    yes: options.Yes = False,
    gui: options.Gui = False,
    as_json: options.Json = False,
) -> None:
    """Carry on a run that was stopped or killed."""
    from robotrl.bench.journal.storage import run_folder
    from robotrl.runs import resume as resuming

    folder = run_folder(folder)
    with (
        telling_how_to_resume(folder, port, objective=objective, method=method),
        output.guarding_stdout(as_json),
    ):
        run = resuming.resume(
            folder,
            output.operator(as_json),
            trials,
            port=port,
            runway_m=runway,
            yes=yes,
            gui=gui,
            robot=robot,
            objective=objective,
            method=method,
        )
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


def print_run(run: "Run", folder: Path, as_json: bool) -> None:
    from robotrl.bench.results import summary
    from robotrl.ui.wording import run_lines

    more = "".join(f", {n}" for n in ("iterations.csv", "report.html") if (folder / n).exists())
    gait = "".join(f"{n}, " for n in ("gait.yaml", "latest.yaml") if (folder / n).exists())
    saved = f"Saved in {folder}: {gait}trials.csv{more} and the journal."
    output.print_result(as_json, summary(run) | {"run": str(folder)}, [*run_lines(run), saved])
