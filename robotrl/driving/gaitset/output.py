"""Writes the gait set that a run has measured, and keeps that file up to date."""

from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from robotrl.bench.handover import inherited_reason
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import GaitSetSpec
from robotrl.bench.journal.storage import places
from robotrl.bench.operator import Operator
from robotrl.bench.set_survey import is_surveyed, measured_set
from robotrl.errors import DeadEnd, InputError
from robotrl.files import schema
from robotrl.files.outputs import Outputs
from robotrl.files.text import way_to
from robotrl.gait.family import Unwalkable
from robotrl.gait.set_file import GaitSetFile, gait_set_text


def write_set(run: Run, folder: Path, operator: Operator) -> None:
    """Writes it where it was asked for or, if another file is there, in the run's folder."""
    assert isinstance(run.spec, GaitSetSpec)
    if not is_surveyed(run):
        return
    if reason := inherited_reason(run, run.start):
        operator.warn(f"The gait set cannot be driven: it grew from a gait that {reason}.")
        return
    try:
        gait_set = measured_set(run)
    except Unwalkable as error:
        raise DeadEnd(
            f"{folder}: after its falls, {error}. Make the set from a steadier gait, or if the "
            "robot did not fall, say so with `robotrl correct`."
        ) from error
    where = "the twin" if run.header.simulated else "the robot"
    comment = f"A gait set, from {len(run.scored['search'])} walks of {where}."
    asked = [out for out in places(run.spec.out, run.header.config, folder) if out.parent.is_dir()]
    own = [out for out in asked if _is_set_of(folder, out)]
    choices = chain(own, asked[-1:], (folder / f"set-{number}.yaml" for number in count(2)))
    out = next(each for each in choices if not each.exists() or _is_set_of(folder, each))
    way = way_to(folder, out.parent)
    text = gait_set_text(gait_set, run.header.body.name, comment, way)
    Outputs(folder, operator.warn).write(out, text)
    operator.say(f"The gait set is {out}.")


def _is_set_of(folder: Path, path: Path) -> bool:
    with suppress(InputError):
        way = schema.load(path, GaitSetFile).run
        return way is not None and (path.parent / way).resolve() == folder.resolve()
    return False
