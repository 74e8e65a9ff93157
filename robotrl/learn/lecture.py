"""The lecture's finite differences (M. Guerzhoy, CSC411, "Policy Gradient")."""

import numpy as np

from robotrl.learn.iterations import IteratedMethod
from robotrl.learn.method import Array


class Lecture(IteratedMethod):
    """g_k = (J(theta + epsilon e_k) - J(theta)) / epsilon, then theta += alpha g.

    J is speed in units of the starting gait's, so that one alpha suits robots of any size.
    """

    default_epsilon = 0.2
    default_step = 0.025

    @classmethod
    def fewest_trials(cls, parameters: int) -> int:
        return parameters + 1

    def _signs(self, rng: np.random.Generator) -> Array:
        size = len(self.brief.start)
        return np.eye(size + 1, size)

    def _update(self, centre: Array, offsets: Array, speeds: Array) -> tuple[Array, Array]:
        gradient = np.zeros_like(centre)
        unmoved = ~offsets.any(axis=1)
        if unmoved.any():
            trials, parameters = offsets.nonzero()
            differences = speeds[trials] - speeds[unmoved].mean()
            gradient[parameters] = differences / offsets[trials, parameters]
        return gradient, self.step * gradient / self.brief.speed_scale_m_s
