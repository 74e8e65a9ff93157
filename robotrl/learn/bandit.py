"""Chooses among a few designs by upper confidence, with the twins reweighted by each walk."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from robotrl.learn.method import Array, Observation
from robotrl.learn.prior import Twins
from robotrl.learn.score_model import HEAT, SCORE, ScoreModel

# As shares of the score's size.
_NOISE, _UNLIKE_TWINS, _LIKENESS = 0.06, 0.12, 0.2
_WORTH_A_WALK = 0.06
_RISK = 0.03  # of any design but the gentle one, which allows most for a crooked robot
_OPTIMISM = 1.0  # standard deviations
_TRIM_COST = 0.2  # of what a veer costs, since a trimmed gait must take shorter steps
_STUMBLING_RAD_S = 0.8  # no trim cancels such a turn
_EASY_HEAT = 0.9  # a gait that runs hotter has no room for tuning, and slowing may not cool it


class Bandit:
    """The first arm is the start, and the others run from gentle to bold."""

    def __init__(
        self, arms: Sequence[Twins], walks: Sequence[Sequence[Observation]], model: ScoreModel
    ) -> None:
        self._walks = walks
        foreseen = np.array([model.twins_scores(arm.metrics)[0] for arm in arms])  # arms x twins
        usual = np.median(foreseen, axis=1)
        # The user's own score may have any zero.
        size = self._size = max(np.ptp(usual), 0 if SCORE in model.priors else abs(usual).max())
        counts = np.array([sum(seen.walked for seen in arm) for arm in walks])
        totals = [sum(_bearable(seen, model) for seen in arm if seen.walked) for arm in walks]
        measured = np.divide(totals, np.maximum(counts, 1))
        misfits = np.square((foreseen - measured[:, None]) / (_LIKENESS * size))[counts > 0]
        self.weights: Array = softmax(-misfits.sum(axis=0) / 2)
        expected = foreseen @ self.weights
        variance = np.square(foreseen - expected[:, None]) @ self.weights
        variance += (_UNLIKE_TWINS * size) ** 2
        precision = 1 / variance + counts / (_NOISE * size) ** 2
        self.means: Array = expected + (measured - expected) * (1 - 1 / variance / precision)
        self.sds: Array = precision**-0.5
        self._is_walked = counts > 0
        self._has_failed = np.array([not all(seen.walked for seen in arm) for arm in walks])

    @property
    def best(self) -> int:
        """The best arm that the robot has walked and never fallen on, or else the start."""
        means = self.means - _RISK * self._size * (np.arange(len(self.means)) > 1)
        return int(np.where(self._is_walked & ~self._has_failed, means, -math.inf).argmax())

    def next_arm(self) -> int | None:
        """The arm to walk, or None once no other is likely to be much better than the best."""
        if not self._walks[1]:
            return 1
        walks = [seen for arm in self._walks[1:] for seen in arm]
        # The designs are so alike that whatever toppled one may well topple the next.
        if any(seen.fell for seen in walks):
            return None
        is_open = (np.arange(len(self.means)) > 0) & ~self._has_failed & ~self._is_walked
        bounds = np.where(is_open, self.means + _OPTIMISM * self.sds, -math.inf)
        bounds[self.best] = self.means[self.best] + _WORTH_A_WALK * self._size
        return None if bounds.argmax() == self.best else int(bounds.argmax())


def _bearable(seen: Observation, model: ScoreModel) -> float:
    """A walk's score once its veer is trimmed, and it is eased to what the servos can sustain."""
    score, heat = model.trimmed_score(seen.readings), seen.metrics.get(HEAT, 0.0)
    is_stumbling = model.trim and abs(seen.readings.get(model.trim[1], 0.0)) > _STUMBLING_RAD_S
    score -= (1 if is_stumbling else _TRIM_COST) * (score - seen.score)
    return score - abs(score) * (1 - (_EASY_HEAT / max(heat, _EASY_HEAT)) ** 2)
