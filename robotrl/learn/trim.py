"""Sets the parameter that cancels a gait's veer, by a regression of the turn on the nudges."""

from collections.abc import Sequence

import numpy as np

from robotrl.learn.method import Array, Observation, Problem, offsets_of
from robotrl.learn.regression import Belief, fitted
from robotrl.learn.twins_gradient import TwinsGradient

_SIDE_EFFECT = 0.2  # of the noise in turning, for the perturbation of any other parameter


class Trim:
    """`sizes` are the perturbations, and `place` is the trim's among them."""

    def __init__(self, problem: Problem, twins: TwinsGradient | None, sizes: Array) -> None:
        """Only the trim turns a flawless robot. The rest turn each flawed one in its own way."""
        assert problem.score_model.trim
        self._sizes = sizes
        self.place, self._name = place, name = problem.score_model.trim
        prior, start = problem.score_model.priors[name], problem.start[None]
        is_trim, noise = np.eye(start.size)[place], prior.noise * float(prior.scale(start)[0])
        ends = start + np.outer([0, 1], is_trim * sizes)
        slope = is_trim * np.diff(prior.from_latent(prior.mean(ends), ends))
        doubts = np.full(start.size, _SIDE_EFFECT * noise)
        slopes = twins.of_metric(name, sizes) if twins else None
        if slopes is not None:
            slope, doubts = is_trim * np.median(slopes[place]), np.median(abs(slopes), axis=1)
        doubts[place] = prior.factor_sd * abs(slope[place]) + 1e-9
        self._belief = Belief(slope, np.diag(doubts**2), np.zeros(start.size), noise)

    @property
    def telling_share(self) -> float:
        """The share of its perturbation that is just enough for the trim's effect to show."""
        slope = max(self._belief.slope[self.place], 1e-9)
        return float(np.clip(0.7 * self._belief.noise / slope, 0.2, 1.5))

    def trimmed(self, point: Array, walks: Sequence[Observation]) -> Array:
        """The point, with its trim set to cancel as much of the veer as the walks are sure of."""
        place = self.place
        if not (walks := [seen for seen in walks if self._name in seen.readings]):
            return point
        turns = np.array([seen.readings[self._name] for seen in walks])
        offsets = offsets_of(walks, point, self._sizes)
        fit = fitted(offsets, turns, np.empty((len(walks), 0)), self._belief)
        sure = fit.level**2 / (fit.level**2 + fit.level_sd**2)
        # A slope that the walks have flattened is no reason to throw the trim to its bound.
        slope = max(fit.slope[place], self._belief.slope[place] / 2, 1e-9)
        trimmed = point.copy()
        trimmed[place] = np.clip(point[place] - self._sizes[place] * sure * fit.level / slope, 0, 1)
        return trimmed
