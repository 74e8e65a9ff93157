"""`robotrl gaitset` and `robotrl drive`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from robotrl.cli import options, output
from robotrl.cli.options import BenchFlags, with_flags_like_run
from robotrl.cli.tune import print_run, telling_how_to_resume


@with_flags_like_run(without=("lines_m", "getup"))
def gaitset(
    flags: BenchFlags,
    gait: Annotated[
        str, Argument(metavar="RUN", help="A run, a gait file, a joint table to fit, or `start`.")
    ],
    out: Annotated[Path, Option(metavar="SET", help="A new gait set file.")],
    trials: Annotated[int, Option(metavar="N", help="Walks that measure the set.")] = 20,
    folder: options.NewRun = None,
    as_json: options.Json = False,
) -> None:
    """Grow a gait into a set to drive: slower, backwards, turning."""
    from robotrl.driving.gaits import bench_like_run
    from robotrl.driving.gaitset.command import gaitset
    from robotrl.runs.execution import new_folder

    port, world = flags["port"], flags["world"]  # with a port, the world is only for designing in
    setup = bench_like_run(gait, **flags | {"world": None if port else world})
    folder = folder or new_folder(setup.family.body)
    with telling_how_to_resume(folder, port):
        run = gaitset(setup, gait, out, folder, output.operator(as_json), trials, world)
    print_run(run, folder, as_json)


@with_flags_like_run(without=("runway_m", "measure", "walk_s", "lines_m", "camera"))
def drive(
    flags: BenchFlags,
    gaits: Annotated[
        str, Argument(metavar="SET|GAIT", help="A gait set or, more roughly, any gait or run.")
    ],
    script: Annotated[
        Path | None,
        Option(metavar="FILE", help="A table of duration_s, forward_m_s and turn_deg_s."),
    ] = None,
    gamepad: Annotated[bool, Option("--gamepad", help="Drive by a gamepad, not by keys.")] = False,
    as_json: options.Json = False,
) -> None:
    """Drive the robot or its twin by keys, a gamepad or a script."""
    from rich.console import Console

    from robotrl.driving.console import drive
    from robotrl.driving.gaits import bench_like_run
    from robotrl.driving.odometry import segment_lines

    setup = bench_like_run(gaits, **flags)
    drive_state = drive(setup, gaits, Console(stderr=as_json), script, gamepad)
    lines = [*segment_lines(drive_state.segments), drive_state.ending]
    output.print_result(as_json, drive_state.summary(), lines)
    if drive_state.fault:
        raise drive_state.fault
    if drive_state.fall:
        raise Exit(drive_state.fall.exit_status)
