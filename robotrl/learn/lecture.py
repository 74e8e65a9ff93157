"""The lecture's finite differences (M. Guerzhoy, CSC411, "Policy Gradient")."""

import math
from collections.abc import Sequence

import numpy as np

from robotrl.learn.history import MOST_WALKS
from robotrl.learn.iterations import Estimate, IteratedMethod
from robotrl.learn.method import Array

_LONGEST_STEP = 0.3


class Lecture(IteratedMethod):
    """Probes one parameter at a time, then steps along the gradient.

    g_k = (J(theta + epsilon e_k) - J(theta)) / epsilon, then theta += alpha g.

    Alpha is at most `step` over the problem's scale, so that one `step` suits robots of any size.
    """

    default_epsilon = 0.15
    default_step = 0.1
    difference_sd = math.sqrt(1 + 1 / MOST_WALKS)
    walks_centre = True

    @classmethod
    def fewest_trials(cls, parameters: int) -> int:
        return parameters + 1

    @staticmethod
    def _signs(rng: np.random.Generator, parameters: int) -> Array:
        # Shuffled, so that what drift remains does not always favour the same parameter.
        return rng.permutation(np.eye(parameters))

    @staticmethod
    def _estimate(
        centre: Array, unmoved: Sequence[float], offsets: Array, scores: Array, epsilon: float
    ) -> Estimate:
        trials, parameters = offsets.nonzero()
        nudges, probed = np.full((2, len(centre)), np.nan)
        nudges[parameters], probed[parameters] = offsets[trials, parameters], scores[trials]
        here = np.mean(unmoved) if unmoved else np.nan
        gradient = np.nan_to_num((probed - here) / nudges)
        working = {"j": here, "walks": len(unmoved), "nudge": nudges, "j_nudged": probed}
        return Estimate(gradient, gradient, working)

    @staticmethod
    def step_caps(step: float, score_scale: float) -> tuple[float, float]:
        return step / score_scale, _LONGEST_STEP
