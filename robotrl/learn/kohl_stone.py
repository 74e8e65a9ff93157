"""Kohl and Stone's policy gradient (ICRA 2004)."""

import math
from collections.abc import Sequence

import numpy as np

from robotrl.learn.iterations import IteratedMethod
from robotrl.learn.method import Array, without_outward

_TRIALS_PER_GROUP = 5


class KohlStone(IteratedMethod):
    """Probes with every parameter moved by -epsilon, 0 or +epsilon, then steps a length eta."""

    default_epsilon = 0.1
    default_step = 0.25
    difference_sd = math.sqrt(2 / _TRIALS_PER_GROUP)
    walks_centre = False

    @classmethod
    def fewest_trials(cls, parameters: int) -> int:
        return 3 * _TRIALS_PER_GROUP

    def _signs(self, rng: np.random.Generator) -> Array:
        # Independent draws would leave some parameter a group short in 8% of iterations.
        column = np.repeat([-1.0, 0.0, 1.0], _TRIALS_PER_GROUP)
        return rng.permuted(np.tile(column[:, None], len(self.problem.start)), axis=0)

    def _estimate(
        self, centre: Array, unmoved: Sequence[float], offsets: Array, scores: Array
    ) -> tuple[Array, Array]:
        adjustment = np.array([_adjustment(np.sign(column), scores) for column in offsets.T])
        free = without_outward(centre, adjustment)
        return adjustment / (2 * self.epsilon), free / (np.linalg.norm(free) or 1)

    def _step_caps(self) -> tuple[float, float]:
        return self.step, self.step


def _adjustment(signs: Array, scores: Array) -> float:
    """The plus group's mean less the minus group's, or 0 if the unmoved group is the best."""
    means = {sign: float(scores[signs == sign].mean()) for sign in set(signs.tolist())}
    if len(means) < 2 or means.get(0, -np.inf) >= max(means.values()):
        return 0.0
    # At a bound one group is empty, and the unmoved one stands in for it.
    return means[max(means)] - means[min(means)]
