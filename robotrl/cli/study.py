"""`robotrl study`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from robotrl.cli import options, output
from robotrl.cli.bench_flags import GaitsRobot
from robotrl.errors import command
from robotrl.learn import DEFAULT_TRIALS, METHODS
from robotrl.ui.text import printable

_MOST_SEEDS = 1000


def study(
    method: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"{', '.join(METHODS)}, or FILE.py:NAME. Repeatable."),
    ] = None,
    epsilon: Annotated[
        list[float] | None,
        Option(metavar="SHARE", parser=options.number, help="A perturbation to try. Repeatable."),
    ] = None,
    step: Annotated[
        list[float] | None,
        Option(metavar="SIZE", parser=options.number, help="A step size to try. Repeatable."),
    ] = None,
    world: Annotated[
        list[str] | None, Option(metavar="NAME|FILE", help="A world to try (lab). Repeatable.")
    ] = None,
    seeds: Annotated[
        int, Option(metavar="N", min=1, max=_MOST_SEEDS, help="Runs of each variant.")
    ] = 5,
    seed: Annotated[int, Option("--seed", metavar="N", help="The first seed.")] = 0,
    trials: Annotated[
        int | None, Option(metavar="N", help=f"Search trials in a run (up to {DEFAULT_TRIALS}).")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder, or a study to carry on.")
    ] = None,
    robot: GaitsRobot = None,
    engine: options.Engine = None,
    runway: options.Runway = None,
    start: Annotated[str | None, Option(metavar="GAIT", help="As in `tune`.")] = None,
    rehearse: Annotated[int | None, Option(metavar="N", help="As in `tune`.")] = None,
    objective: Annotated[str | None, Option(metavar="NAME", help="As in `tune`.")] = None,
    require: Annotated[
        list[str] | None, Option(metavar="'METRIC>=X'", help="As in `tune`.")
    ] = None,
    param: Annotated[
        list[str] | None, Option(metavar="NAME=LOW:HIGH", help="As in `tune`.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Compare methods or settings over many dry runs."""
    from robotrl.assembly.options import require_within
    from robotrl.bench.study_tables import run_records
    from robotrl.ui.study_wording import study_lines
    from robotrl.workflows.execution import new_folder
    from robotrl.workflows.study import command as studying
    from robotrl.workflows.study.design import Design

    require_within("--seed", seed, 0, 2**32 - seeds)
    design = Design(
        method or (), epsilon or (), step or (), world or (), robot, engine, runway, trials, start,
        rehearse, objective, require or (), param or (),
    )  # fmt: skip
    with output.guarding_stdout(as_json):
        recipes = design.recipes()
        folder = out or new_folder(recipes[0].body, "study")
        again = command("study", **vars(design), seeds=seeds, seed=seed or None, out=folder)
        try:
            found = studying.study(
                recipes,
                range(seed, seed + seeds),
                folder,
                output.operator(as_json, live=False),
                again,
                command("study", **design.shared),
            )
        except KeyboardInterrupt:
            print(printable(f"\nStopped. To carry on: {again}"), file=sys.stderr)
            raise
    saved = f"\nSaved in {folder}: {studying.PAGE}, {studying.RUNS} and {studying.CURVES}."
    facts = {"study": str(folder), "simulated": True, "runs": run_records(found)}
    output.print_result(as_json, facts, [*study_lines(found), saved])
