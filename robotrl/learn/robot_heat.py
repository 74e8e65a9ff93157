"""The robot's own heat around a design, by the same regression as its score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from robotrl.learn.method import Array, Observation
from robotrl.learn.regression import Belief, fitted
from robotrl.learn.score_model import HEAT

_HOT, _COOLED = 0.93, 0.88  # since a gait is kept only if hardly a walk near it passes 1
# For the heat's logarithm.
_NOISE, _UNLIKE_TWINS = 0.03, 0.02
_MOST_COOLING = 0.2  # in one step
_LONGEST_STEP = 5.0  # perturbations


@dataclass(frozen=True)
class RobotHeat:
    """A flaw, such as a binding joint, makes heat that is shed in other ways than the twins' is.

    `twins_slopes` are of the logarithm of each twin's heat, for each perturbation in `sizes`.
    """

    walks: Sequence[Observation]
    sizes: Array
    twins_slopes: Array

    def excess(self, point: Array) -> float:
        """The logarithm of the gait's heat over what it should have, or 0 if it is cool."""
        return self._at(point)[0]

    def cooling(self, point: Array) -> Array:
        """The shortest move that would cool the gait, as far as one step may."""
        excess, slope = self._at(point)
        size = max(float(np.linalg.norm(slope)), 1e-9)
        length = min(min(excess, _MOST_COOLING) / size, _LONGEST_STEP)
        move: Array = -self.sizes * length * slope / size
        return move

    def _at(self, point: Array) -> tuple[float, Array]:
        walks = [seen for seen in self.walks if seen.walked and seen.metrics.get(HEAT)]
        if max((seen.metrics[HEAT] for seen in walks), default=0) <= _HOT:
            return 0.0, np.zeros(len(point))
        doubt = np.atleast_2d(np.cov(self.twins_slopes)) + _UNLIKE_TWINS**2 * np.eye(len(point))
        fit = fitted(
            (np.array([seen.point for seen in walks]) - point) / self.sizes,
            np.log([seen.metrics[HEAT] for seen in walks]),
            np.empty((len(walks), 0)),
            Belief(self.twins_slopes.mean(axis=1), doubt, np.zeros(len(point)), _NOISE),
        )
        return (fit.level - math.log(_COOLED)) * (fit.level > math.log(_HOT)), fit.slope
