"""Writes a steering run's gait where it was asked for, and keeps that file up to date."""

from contextlib import suppress
from pathlib import Path

from robotrl.bench.handover import handover
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import SteerSpec
from robotrl.bench.journal.storage import places
from robotrl.bench.operator import Operator
from robotrl.bench.outputs import GAIT, handed_text
from robotrl.errors import InputError
from robotrl.files import schema
from robotrl.files.outputs import Outputs
from robotrl.files.text import way_to
from robotrl.gait.file import GaitFile


def write_steered(run: Run, folder: Path, operator: Operator) -> None:
    """Writes the file once there is a verdict. It never touches a file that is not the run's."""
    assert isinstance(run.spec, SteerSpec)
    named = run.spec.out
    if not named:
        return
    outputs, handed = Outputs(folder, operator.warn), handover(run)
    homes = [path for path in places(named, run.header.config, folder) if path.parent.is_dir()]
    own = [path for path in homes if outputs.is_unedited(path) or _holds_reflex_of(run, path)]
    if not (own or run.comparison):
        return
    out = own[0] if own else [None, *homes][-1]
    is_free = out and (own or not out.exists())
    if out and is_free:
        outputs.write(out, handed_text(handed, way_to(folder, out.parent)))
    if handed.gait is None:
        return
    what = f"The gait {'with its' if handed.is_tuned else 'without a'} reflex"
    if is_free:
        operator.say(f"{what} is {out}.")
    else:
        cause = "already exists, and is never overwritten" if out else "its folder has gone"
        operator.warn(f"{out or named}: {cause}. {what} is {folder / GAIT}.")


def _holds_reflex_of(run: Run, path: Path) -> bool:
    with suppress(InputError):
        reflex = schema.load(path, GaitFile).reflex
        return any(t.reflex == reflex for t in run.trials if t.phase == "check" and t.side)
    return False
