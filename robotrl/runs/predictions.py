"""What twins say of a run's gaits: the speeds that were to be expected, and those still to be."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean

import numpy as np

from robotrl.bench.journal.records import Predictions, RobustnessEstimate, Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import is_own
from robotrl.bench.journal.storage import Journal
from robotrl.bench.measure.turning import path_speed_m_s
from robotrl.bench.objectives import SPEED, Objective, objective_of
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait import Gait
from robotrl.twin.engines import NoEngine
from robotrl.twin.pool import TwinPool
from robotrl.twin.population import TwinSpec, plausible_twins
from robotrl.twin.world import World, load_world

Walks = list[Trial]  # of one gait

_MOST_GAITS, _MOST_SHOWN = 90, 24
_OUTLOOK_TWINS = 20


def walks_by_gait(run: Run) -> list[Walks]:
    """The walks of each gait that travels and that a twin can play, less falls."""
    walks = defaultdict(list)
    for trial in run.trials:
        if trial.outcome == "walked" and trial.gait and not trial.gait.spins:
            walks[trial.gait].append(trial)
    playable = []
    for each in evenly(list(walks.values()), _MOST_GAITS):
        with suppress(Unwalkable):
            run.space.family.cycle(each[0].played)
            playable.append(each)
    return playable


def evenly(gaits: Sequence[Walks], most: int) -> list[Walks]:
    places = np.linspace(0, len(gaits) - 1, min(len(gaits), most)).round().astype(int)
    return [gaits[place] for place in places]


def speed_m_s(walks: Sequence[Trial]) -> float:
    """The mean speed along the path, which veer does not change. A fall counts as 0."""
    return fmean(path_speed_m_s(t.speed_m_s, t.turn_rad_s or 0.0, t.stride_time_s) for t in walks)


def predicted_m_s(pool: TwinPool, world: World, gaits: Sequence[Walks], twins: int) -> list[float]:
    """Each gait's mean speed in so many robots of this world."""
    parameters = [walks[0].played for walks in gaits]
    rows = pool.trials(parameters, [TwinSpec(world, seed) for seed in range(twins)])
    return [round(speed_m_s(row), 4) for row in rows]


def predictions(run: Run) -> Predictions | None:
    """Those of `identify`, or else for a robot on a port those of its file's own twin."""
    if run.predictions or not run.config.port:
        return run.predictions
    with suppress(NoEngine):
        if gaits := evenly(walks_by_gait(run), _MOST_SHOWN):
            before_m_s = predicted_m_s(TwinPool(run.space.family), load_world("ideal"), gaits, 1)
            return Predictions(measured_m_s=list(map(speed_m_s, gaits)), before_m_s=before_m_s)
    return None


def add_robustness(journal: Journal, run: Run) -> None:
    """Records how a dry run's gait does on all the servos and floors that its robot may have."""
    if run.config.port or not run.spec.tunes_gait or not run.comparison or run.outlook:
        return
    with suppress(NoEngine, Unwalkable):
        journal.append(robustness(run.space.family, run.gait, objective_of(run))[0])


def robustness(
    family: GaitFamily, gait: Gait, objective: Objective
) -> tuple[RobustnessEstimate, Objective]:
    """How a gait does in fresh twins, and in whose terms: the user's own gives way to speed."""
    family.cycle(gait)
    twins = plausible_twins(family.body, _OUTLOOK_TWINS, seed=7)
    [walks] = TwinPool(family).trials([gait], twins)
    # Each twin's own veer is left out, since tuning on the robot trims it away.
    if "turn_deg_s" not in objective.needs:
        walks = [
            t.model_copy(update={"speed_m_s": speed_m_s([t]), "turn_rad_s": 0.0}) for t in walks
        ]
    objective = SPEED if is_own(objective.name) else objective
    low, high = np.quantile(objective.values(walks), [0.05, 0.95]).round(6).tolist()
    falls = sum(trial.fell for trial in walks)
    return RobustnessEstimate(
        gait=gait, values=(low, high), twins=len(walks), falls=falls
    ), objective
