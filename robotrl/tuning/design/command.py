"""`robotrl design`: design a gait in the twins, with no robot."""

from dataclasses import dataclass
from pathlib import Path

from robotrl.bench.journal.records import RobustnessEstimate
from robotrl.bench.journal.specs import TuneSpec
from robotrl.bench.objectives import Objective, OwnObjective
from robotrl.bench.operator import Operator
from robotrl.body.description import Body
from robotrl.errors import InputError
from robotrl.files.text import require_new, write_new
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.file import gait_text
from robotrl.gait.gait import Gait
from robotrl.gait.named import NamedGait
from robotrl.learn import DEFAULT_METHOD
from robotrl.runs.goal import Goal
from robotrl.runs.predictions import robustness
from robotrl.tuning.bounds import search_space
from robotrl.tuning.design.designer import Designer
from robotrl.tuning.options import TuneOptions, usual_walks
from robotrl.tuning.starting_gait import starting_gait
from robotrl.twin.forecast import Forecast
from robotrl.twin.world import World


@dataclass(frozen=True)
class Designed:
    """What is to be expected of the design that was written."""

    outlook: RobustnessEstimate
    objective: Objective  # in whose terms that is


def design(
    body: Body, options: TuneOptions, world: World | None, out: Path, operator: Operator
) -> Designed:
    """Writes the design that `tune` would walk first."""
    require_new(out)
    family, goal = GaitFamily(body), Goal.of(options.objective, options.require)
    forecast = Forecast(family)
    if forecast.shortfall:
        raise InputError(f"A design needs a physics engine. {forecast.shortfall}")
    space = search_space(family, options.params or (), goal.objective, wide=True)
    start, _, _ = starting_gait("start", space, forecast)
    walks = usual_walks() if options.rehearse is None else options.rehearse
    spec = TuneSpec(method=DEFAULT_METHOD, rehearsed=walks, **goal.spec_fields)
    own = OwnObjective(goal.code) if goal.code else None
    space = space.around(family.as_played(start.parameters))
    designer = Designer(space.with_waveform(), spec, own, operator.say, world)
    for found in designer.designs()[1:]:
        around = space.around(found.gait)
        for gait in map(around.gait, around.slowing(around.point(found.gait))):
            if _may_keep(family, forecast, gait):
                comment = f"The {found.name} design. It has walked only in the twins."
                outlook, objective = robustness(family, gait, goal.objective)
                write_new(out, gait_text(NamedGait(found.name, gait), body.name, comment))
                return Designed(outlook, objective)
    raise InputError(designer.shortfall())


def _may_keep(family: GaitFamily, forecast: Forecast, gait: Gait) -> bool:
    try:
        return forecast.stays_cool(family.cycle(gait), {})
    except Unwalkable:
        return False
