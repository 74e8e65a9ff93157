"""The lecture's finite differences (M. Guerzhoy, CSC411, "Policy Gradient")."""

import math
from collections.abc import Sequence

import numpy as np

from robotrl.learn.history import MOST_WALKS
from robotrl.learn.iterations import Estimate, IteratedMethod, Sizes
from robotrl.learn.method import Array


class Lecture(IteratedMethod):
    """Probes one parameter at a time, then steps along the gradient.

    g_k = (J(theta + epsilon e_k) - J(theta)) / epsilon, then theta += alpha g.

    Alpha is at most `step` over the problem's scale, so that one `step` suits robots of any size.
    """

    wide_sizes = Sizes(epsilon=0.075, step=0.05, longest_step=0.2)
    design_sizes = Sizes(epsilon=0.04, step=0.01, longest_step=0.06)
    narrow_sizes = Sizes(epsilon=0.15, step=0.1, longest_step=0.3)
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
    def step_caps(sizes: Sizes, score_scale: float) -> tuple[float, float]:
        return sizes.step / score_scale, sizes.longest_step
