"""`robotrl identify`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from robotrl.cli import options, output
from robotrl.errors import command


def identify(
    folder: options.RunFolder,
    out: Annotated[Path, Option(metavar="WORLD", help="The world file to write.")],
    as_json: options.Json = False,
) -> None:
    """Fit the twin to a run's walks, so that it is like your robot.

    It fits the servos, floor, mass and balance. Nothing moves.
    """
    from robotrl.bench.journal.storage import run_folder
    from robotrl.tuning import identify as identifying

    found = identifying.identify(run_folder(folder), out, output.operator(as_json, live=False))
    predictions = found.predictions
    facts = {
        "error_before_m_s": predictions.error_m_s(predictions.before_m_s),
        "error_after_m_s": predictions.error_m_s(predictions.best_m_s),
        "mean_speed_m_s": predictions.mean_speed_m_s,
        "describes_robot": predictions.describe_robot,
        "held_out_gaits": len(predictions.measured_m_s),
        "ranges": found.ranges,
        "unsettled": found.unsettled,
        "world": str(out),
        "plot": str(found.plot),
    }
    lines = [*identifying.lines(found), f"Wrote {out}, and the plot of predictions, {found.plot}."]
    if predictions.describe_robot:
        lines.append(f"To tune in it: {command('tune', start=folder, world=out)}")
    output.print_result(as_json, facts, lines)
