"""`robotrl steer`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from robotrl.cli import options, output
from robotrl.cli.options import BenchFlags, with_bench_flags
from robotrl.cli.tune import print_run, telling_how_to_resume
from robotrl.learn import BENCH_STEERING_TRIALS, STEERING_TRIALS


@with_bench_flags
def steer(
    flags: BenchFlags,
    gait: Annotated[
        str, Argument(metavar="GAIT", help="A gait file, a run, a joint table to fit, or `start`.")
    ],
    out: Annotated[Path, Option(metavar="GAIT", help="A new gait file, with the reflex.")],
    trials: Annotated[
        int | None,
        Option(
            metavar="N", help=f"Training walks ({STEERING_TRIALS}; port {BENCH_STEERING_TRIALS})."
        ),
    ] = None,
    check_pairs: Annotated[
        int | None, Option(metavar="N", help="Pairs of walks in the final check (12; port 6).")
    ] = None,
    folder: options.NewRun = None,
    label: options.Label = None,
    as_json: options.Json = False,
) -> None:
    """Learn a reflex that keeps a gait walking straight."""
    from robotrl.driving.steer.command import steer
    from robotrl.runs.execution import new_folder
    from robotrl.runs.options import describe_bench

    setup = describe_bench(**flags, gaits=[gait])
    folder = folder or new_folder(setup.family.body)
    with telling_how_to_resume(folder, setup.config.port):
        run = steer(setup, gait, out, folder, output.operator(as_json), trials, check_pairs, label)
    print_run(run, folder, as_json)
