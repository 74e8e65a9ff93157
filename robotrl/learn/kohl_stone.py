"""Kohl and Stone's policy gradient (ICRA 2004)."""

import math
from collections.abc import Sequence

import numpy as np

from robotrl.learn.iterations import Estimate, IteratedMethod, Sizes
from robotrl.learn.method import Array, without_outward

_TRIALS_PER_GROUP = 5


class KohlStone(IteratedMethod):
    """Probes with every parameter moved by -epsilon, 0 or +epsilon, then steps a length eta."""

    wide_sizes = Sizes(epsilon=0.05, step=0.125)
    design_sizes = Sizes(epsilon=0.02, step=0.05)
    narrow_sizes = Sizes(epsilon=0.1, step=0.25)
    difference_sd = math.sqrt(2 / _TRIALS_PER_GROUP)
    walks_centre = False

    @classmethod
    def fewest_trials(cls, parameters: int) -> int:
        return 3 * _TRIALS_PER_GROUP

    @staticmethod
    def _signs(rng: np.random.Generator, parameters: int) -> Array:
        # Independent draws would leave some parameter a group short in 8% of iterations.
        column = np.repeat([-1.0, 0.0, 1.0], _TRIALS_PER_GROUP)
        return rng.permuted(np.tile(column[:, None], parameters), axis=0)

    @staticmethod
    def _estimate(
        centre: Array, unmoved: Sequence[float], offsets: Array, scores: Array, epsilon: float
    ) -> Estimate:
        groups = [_group_means(np.sign(column), scores) for column in offsets.T]
        adjustment = np.array([_adjustment(means) for means in groups])
        free = without_outward(centre, adjustment)
        norm = np.linalg.norm(free)
        working = {
            "means": [[means.get(sign) for sign in (-1, 0, 1)] for means in groups],
            "adjustment": adjustment,
            "norm": norm,
        }
        return Estimate(adjustment / (2 * epsilon), free / (norm or 1), working)

    @staticmethod
    def step_caps(sizes: Sizes, score_scale: float) -> tuple[float, float]:
        return sizes.step, sizes.step


def _group_means(signs: Array, scores: Array) -> dict[float, float]:
    return {sign: float(scores[signs == sign].mean()) for sign in set(signs.tolist())}


def _adjustment(means: dict[float, float]) -> float:
    """The plus group's mean less the minus group's, or 0 if the unmoved group is the best."""
    if len(means) < 2 or means.get(0, -np.inf) >= max(means.values()):
        return 0.0
    # At a bound one group is empty, and the unmoved one stands in for it.
    return means[max(means)] - means[min(means)]
