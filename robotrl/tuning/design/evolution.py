"""The library's CMA-ES, adjusted for a search of only a hundred generations."""

import numpy as np
from cmaes import CMA

from robotrl.learn.method import Array

# The library's rate for the covariance suits thousands of generations in forty dimensions.
_HASTE, _MOST_HURRIED_RATE = 3.0, 0.06


class Evolution(CMA):  # type: ignore[misc]
    """It learns the covariance sooner, hands that on, and is told how widely to search."""

    def __init__(self, mean: Array, covariance: Array, offspring: int, seed: int) -> None:
        super().__init__(mean, 1.0, seed=seed, population_size=offspring, cov=covariance)
        self._cmu: float = max(self._cmu, min(_HASTE * self._cmu, _MOST_HURRIED_RATE))

    @property
    def covariance(self) -> Array:
        """Of the points that it draws."""
        covariance: Array = self._sigma**2 * self._C
        return covariance

    def set_spread(self, spread: float) -> None:
        """Sets the geometric mean of the standard deviations along the covariance's axes.

        With noisy scores, CMA-ES by itself narrows too soon, and then sees nothing but noise.
        """
        self._sigma = spread / float(np.exp(np.linalg.slogdet(self._C)[1] / (2 * self.dim)))
