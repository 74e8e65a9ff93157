"""Turns trials into the scores that a method learns from: the objective, held to its limits."""

from collections.abc import Callable, Sequence
from statistics import fmean, pstdev
from typing import Any

import numpy as np

from robotrl.bench.journal.records import Scores, Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import Spec
from robotrl.bench.journal.storage import Journal
from robotrl.bench.limits import limits_of, violation
from robotrl.bench.metric_priors import modelled_metrics
from robotrl.bench.objectives import Metrics, objective_named
from robotrl.gait.gait import Gait
from robotrl.gait.space import SearchSpace
from robotrl.learn.method import Observation, Proposal

_PENALTY = 5.0  # a walk 10% past a limit loses 40% of its score
_USUAL_SHARE = 0.7  # of its nominal speed that a starting gait makes, until its baseline tells
_NOISES_PER_SCALE = 5


class Scorer:
    """Scores one run's trials, in order. Higher is better, and a fall is below all before it."""

    def __init__(
        self,
        spec: Spec,
        space: SearchSpace,
        start: Gait,
        baseline: Sequence[Trial] = (),
        scores: dict[int, float] | None = None,
    ) -> None:
        self.objective, self.space = objective_named(spec.objective, scores), space
        walked = [trial for trial in baseline if trial.outcome == "walked"]
        start_m_s = [trial.long_walk_m_s for trial in walked] or [
            _USUAL_SHARE * space.family.nominal_speed_m_s(start)
        ]
        self.limits = limits_of(spec, self.objective, fmean(start_m_s))
        self.scale = self._scale(walked)
        self._extremes: list[float] = []  # of the scores so far

    @classmethod
    def of(cls, run: Run) -> "Scorer":
        return cls(run.spec, run.space, run.header.start, run.scored["baseline"], run.scores)

    def score(self, metrics: Metrics, broken: Any = 0.0) -> Any:
        """The objective, made worse by how far each limit, and any other rule, is broken."""
        score = self.objective.sign * self.objective.formula(metrics)
        if not (self.limits or broken):
            return score
        broken = np.minimum(broken + sum(violation(each, metrics) for each in self.limits), 1.5)
        # A score loses at most its own size. An endless loss would look like a gait worth trying,
        # since a method takes the spread of what it foresees for promise.
        return score - np.abs(score) * (1 - np.exp(-_PENALTY * broken)) - self.scale * broken

    def observation(self, trial: Trial) -> Observation:
        """A scored trial, as a method is told of it."""
        assert trial.gait
        if self.objective.value(trial) is None:
            score = self.objective.fall_score(self._extremes)
        else:
            score = float(self.score(self.objective.metrics(trial)))
            self._extremes = [min([score, *self._extremes]), max([score, *self._extremes])]
        return Observation(
            self.space.point(trial.gait),
            score,
            trial.fell,
            trial.rejected,
            trial.battery,
            trial.battery_walks,
            _proposal(trial),
            trial.max_tilt_rad,
            modelled_metrics(trial, self.objective.scores.get(trial.number, score)),
        )

    def _scale(self, baseline: Sequence[Trial]) -> float:
        """The size of a difference in score that matters."""
        values = [value for value in map(self.objective.value, baseline) if value is not None]
        if not values:
            return 1.0
        size, noise = abs(fmean(values)), _NOISES_PER_SCALE * pstdev(values)
        # The user's own objective may have any zero, so its size says nothing.
        return max(noise, size if self.objective.fall_value is not None else 1e-3 * size) or 1.0


def score_own_objective(
    journal: Journal, objective: Callable[[Trial], float], numbers: Sequence[int]
) -> int:
    """Records what the user's objective makes of these trials. Returns how many scores changed."""
    run = journal.run
    values = {number: objective(run.trials[number - 1]) for number in numbers}
    new = {number: value for number, value in values.items() if run.scores.get(number) != value}
    changed = len(new.keys() & run.scores.keys())
    if new:
        journal.append(Scores(values=new))
    return changed


def _proposal(trial: Trial) -> Proposal | None:
    if trial.proposal is None:
        return None
    fields: dict[str, Any] = {
        k: np.array(v) if isinstance(v, list) else v for k, v in trial.proposal
    }
    return Proposal(**fields)
