"""The lecture's finite differences (M. Guerzhoy, CSC411, "Policy Gradient")."""

import math
from collections.abc import Sequence

import numpy as np

from robotrl.learn.iterations import MOST_WALKS, IteratedMethod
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

    def _signs(self, rng: np.random.Generator) -> Array:
        # Shuffled, so that what drift remains does not always favour the same parameter.
        return rng.permutation(np.eye(len(self.problem.start)))

    def _estimate(
        self, centre: Array, unmoved: Sequence[float], offsets: Array, scores: Array
    ) -> tuple[Array, Array]:
        gradient = np.zeros_like(centre)
        if unmoved:
            trials, parameters = offsets.nonzero()
            differences = scores[trials] - np.mean(unmoved)
            gradient[parameters] = differences / offsets[trials, parameters]
        return gradient, gradient

    def _step_caps(self) -> tuple[float, float]:
        return self.step / self.problem.score_scale, _LONGEST_STEP
