"""`robotrl correct`."""

from typing import Annotated

from typer import Argument

from robotrl.cli import options, output
from robotrl.cli.tune import print_run


def correct(
    folder: options.RunFolder,
    trial: Annotated[int, Argument(metavar="TRIAL", help="Its number, as in trials.csv.")],
    value: Annotated[str, Argument(metavar="VALUE", help="A distance such as 34cm, fell or redo.")],
    objective: options.OwnObjective = None,
    as_json: options.Json = False,
) -> None:
    """Correct a trial, and bring the run's verdict up to date."""
    from robotrl.bench.journal.storage import run_folder
    from robotrl.runs import correct as correcting

    folder = run_folder(folder)
    operator = output.operator(as_json, live=False)
    with output.guarding_stdout(as_json):
        run = correcting.correct(folder, trial, value, operator, objective)
    print_run(run, folder, as_json)
