"""The gaits that a classic rule has stepped to, and which of them has walked best."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

import numpy as np

from robotrl.learn.drift import Drift
from robotrl.learn.method import Array, Observation, Proposal

_NOISE_ITERATES = 3
_OPTIMISM = 2.0  # standard errors


@dataclass
class Iterate:
    """A gait, and its walks in every iteration that was centred on it."""

    point: Array
    walks: list[Observation] = field(default_factory=list)
    measured: "Iteration | None" = None  # the latest that finished its probes
    steps: int = 0  # taken from it


@dataclass
class Iteration:
    """Walks of one iterate, and then the probes around it."""

    opening: Proposal
    iterate: Iterate
    walks: list[Observation] = field(default_factory=list)
    probes: list[Observation] = field(default_factory=list)
    alphas: list[float] = field(default_factory=list)  # of the steps along its gradient


class Ranking:
    """Scores walks and iterates by differences alone, so that a score may have either sign."""

    def __init__(self, iterates: Sequence[Iterate], drift: Drift, fall_score: float) -> None:
        self._drift, self._fall_score = drift, fall_score
        self._iterates = iterates
        self.corrects_drift = bool(drift.is_evident)

    @property
    def best(self) -> Iterate:
        return self._best_first[0]

    @cached_property
    def _best_first(self) -> list[Iterate]:
        return sorted(self._iterates, key=self._robust_mean, reverse=True)

    def scores(self, walks: Sequence[Observation]) -> list[float]:
        return [self._score(seen) for seen in walks]

    def lead(self, walks: Sequence[Observation], rival: Iterate) -> float:
        """How far these walks are ahead of the rival's, in standard errors."""
        if not rival.walks:
            return math.inf
        gain = fmean(self.scores(walks)) - fmean(self.scores(rival.walks))
        error = self._noise() * math.sqrt(1 / len(walks) + 1 / len(rival.walks))
        return gain / max(error, 1e-12)

    def runners_up(self) -> list[Array]:
        """The iterates, and the probes around the best of them, from the highest score down."""
        probes = self.best.measured.probes if self.best.measured else []
        scored = [(self._robust_mean(each), each.point) for each in self._iterates]
        scored += [(self._score(seen), seen.point) for seen in probes if seen.walked]
        return [point for _, point in sorted(scored, key=lambda pair: -pair[0])]

    def gain_over(self, others: Sequence[Iterate]) -> float:
        """How far the best iterate is ahead of the best of these."""
        return self._robust_mean(self.best) - max(map(self._robust_mean, others))

    def rival(self, iterate: Iterate) -> Iterate:
        """The best of the others, if there are any."""
        return next((other for other in self._best_first if other is not iterate), iterate)

    def next_finalist(self) -> Iterate:
        """The iterate with the highest upper confidence bound."""
        noise = self._noise()

        def bound(iterate: Iterate) -> float:
            scores = self.scores(iterate.walks)
            return fmean(scores) + _OPTIMISM * noise / math.sqrt(len(scores))

        return max((iterate for iterate in self._best_first if iterate.walks), key=bound)

    def _score(self, seen: Observation) -> float:
        if not seen.walked:
            return self._fall_score
        return self._drift.corrected(seen) if self.corrects_drift else seen.score

    def _robust_mean(self, iterate: Iterate) -> float:
        """The mean, with the best walk counted as the second best, so that luck cannot win."""
        scores = sorted(self.scores(iterate.walks))[:-1]
        return fmean([*scores, scores[-1]]) if scores else -math.inf

    def _noise(self) -> float:
        """The noise of one walk among the best iterates, which scatter more than slow ones."""
        repeats = [
            self.scores([seen for seen in iterate.walks if seen.walked])
            for iterate in self._best_first[:_NOISE_ITERATES]
        ]
        variances = [np.var(scores, ddof=1) for scores in repeats if len(scores) > 1]
        return math.sqrt(fmean(variances)) if variances else math.inf
