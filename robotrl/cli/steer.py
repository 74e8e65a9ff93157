"""`robotrl steer`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from robotrl.cli import options, output
from robotrl.cli.tune import print_run, telling_how_to_resume
from robotrl.learn import BENCH_STEERING_TRIALS, STEERING_TRIALS


def steer(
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
    folder: Annotated[
        Path | None,
        Option("--run", metavar="RUN", help="A new folder. By default, one under runs/."),
    ] = None,
    robot: options.GaitsRobot = None,
    world: options.World = None,
    port: options.Port = None,
    measure: options.Measure = None,
    runway: options.Runway = None,
    walk_time: options.WalkTime = None,
    lines: options.Lines = None,
    camera: options.Camera = None,
    seed: options.Seed = 0,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Learn a reflex that keeps a gait walking straight."""
    from robotrl.api import steering, tuning
    from robotrl.api.equipment import describe_bench

    body, equipment = describe_bench(
        robot, world, port, measure, seed, runway, walk_time, lines, camera, [gait]
    )
    folder, operator = folder or tuning.new_folder(body), output.operator(as_json)
    with telling_how_to_resume(folder, port):
        run = steering.steer(body, equipment, gait, out, folder, operator, trials, check_pairs, yes)
    print_run(run, folder, as_json)
