"""How a search progressed: a running median of its trials, which one lucky walk cannot lift."""

from dataclasses import dataclass

import numpy as np

from robotrl.bench.objectives import Objective
from robotrl.journal.run import Run

_LEAST_REACH = 4  # trials to each side
_REACH_SHARE = 0.025  # of a long search
_MOST_POINTS = 300


@dataclass(frozen=True)
class LearningCurve:
    """Each point is the median of the `window` search trials around one of them."""

    trials: list[int]  # by number, as in trials.csv
    searches: list[int]  # the same trials, counting those of the search alone
    medians: list[float]
    window: int


def learning_curve(run: Run, objective: Objective) -> LearningCurve | None:
    """Falls count as the worst, and rejected trials not at all. None with under two trials."""
    tried = [
        (count, trial)
        for count, trial in enumerate(run.scored["search"], 1)
        if trial.fell or objective.value(trial) is not None
    ]
    if len(tried) < 2:
        return None
    values = np.array(objective.values([trial for _, trial in tried]))
    reach = max(_LEAST_REACH, round(_REACH_SHARE * len(tried)))
    places = np.linspace(0, len(tried) - 1, min(len(tried), _MOST_POINTS)).round().astype(int)
    return LearningCurve(
        [tried[at][1].number for at in places],
        [tried[at][0] for at in places],
        [float(np.median(values[max(at - reach, 0) : at + reach + 1])) for at in places],
        min(2 * reach + 1, len(tried)),
    )
