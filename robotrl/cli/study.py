"""`robotrl study`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from robotrl.cli import options, output
from robotrl.errors import command
from robotrl.learn import DEFAULT_TRIALS, METHODS

_MOST_SEEDS = 1000


def _varied(name: str, what: str) -> Any:
    return options.flag(name, help=what, heading="To vary, each repeatable")


def _shared(name: str, what: str) -> Any:
    return options.flag(name, help=what, heading="For every run, as in `tune`")


def study(
    method: Annotated[
        list[str] | None,
        _varied("method", f"{', '.join(METHODS)}, or FILE.py:NAME. By default all four."),
    ] = None,
    epsilon: Annotated[list[float] | None, _varied("epsilon", "A size of perturbation.")] = None,
    step: Annotated[list[float] | None, _varied("step", "A size of step.")] = None,
    world: Annotated[
        list[str] | None, _varied("world", "ideal, lab (default), worn, or yours.")
    ] = None,
    seeds: Annotated[int, Option(metavar="N", help="Runs of each variant.")] = 5,
    seed: Annotated[int, Option("--seed", metavar="N", help="The first seed.")] = 0,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder, or a study to carry on.")
    ] = None,
    trials: Annotated[
        int | None, _shared("trials", f"Search trials. By default up to {DEFAULT_TRIALS}.")
    ] = None,
    robot: Annotated[str | None, _shared("robot", "A shipped robot, or yours.")] = None,
    start: Annotated[str | None, _shared("start", "The gait to start from.")] = None,
    rehearse: Annotated[
        int | None, _shared("rehearse", "Walks in twins, to design gaits first.")
    ] = None,
    objective: Annotated[
        str | None, _shared("objective", "What to seek. By default speed.")
    ] = None,
    require: Annotated[list[str] | None, _shared("require", "A limit on a metric.")] = None,
    param: Annotated[list[str] | None, _shared("params", "A parameter's bounds.")] = None,
    only: Annotated[list[str] | None, _shared("only", "Search this, and fix the rest.")] = None,
    engine: options.Engine = None,
    runway: options.Runway = None,
    as_json: options.Json = False,
) -> None:
    """Compare methods or settings over many dry runs."""
    given = {name: value for name, value in locals().items() if value is not None}

    from robotrl.runs.execution import new_folder
    from robotrl.runs.option import require_within
    from robotrl.tuning.study import command as studying
    from robotrl.tuning.study.design import Design
    from robotrl.tuning.study.results import run_records
    from robotrl.tuning.study.wording import study_lines

    require_within("--seeds", seeds, 1, _MOST_SEEDS)
    require_within("--seed", seed, 0, 2**32 - seeds)
    design = Design(**{name: given[name] for name in vars(Design()) if name in given})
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
            output.print_stopped(f"To carry on: {again}")
            raise
    saved = f"\nSaved in {folder}: {studying.PAGE}, {studying.RUNS} and {studying.CURVES}."
    facts = {"study": str(folder), "simulated": True, "runs": run_records(found)}
    output.print_result(as_json, facts, [*study_lines(found), saved])
