"""The robot's own heat around a design, by the same regression as its score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from robotrl.learn.method import Array, Observation, offsets_of, without_outward
from robotrl.learn.regression import Belief, fitted
from robotrl.learn.score_model import HEAT

_HOT, _COOLED = 0.92, 0.88  # since a gait is kept only if hardly a walk near it passes 1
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
    trim: int | None

    def excess(self, point: Array) -> float:
        """The logarithm of the gait's heat over what it may have, or 0 if it is cool."""
        return max(self._at(point)[0] - math.log(_HOT), 0.0)

    def cooling(self, point: Array) -> Array:
        """The shortest move that would cool the gait, as far as one step may."""
        level, slope = self._at(point)
        way = without_outward(point, -slope)
        if self.trim is not None:  # the veer decides that
            way[self.trim] = 0
        size = max(float(np.linalg.norm(way)), 1e-9)
        length = min(min(level - math.log(_COOLED), _MOST_COOLING) / size, _LONGEST_STEP)
        move: Array = self.sizes * length * way / size
        return move

    def _at(self, point: Array) -> tuple[float, Array]:
        walks = [seen for seen in self.walks if seen.walked and seen.metrics.get(HEAT)]
        if max((seen.metrics[HEAT] for seen in walks), default=0) <= _HOT:
            return -math.inf, np.zeros(len(point))
        doubt = np.atleast_2d(np.cov(self.twins_slopes)) + _UNLIKE_TWINS**2 * np.eye(len(point))
        fit = fitted(
            offsets_of(walks, point, self.sizes),
            np.log([seen.metrics[HEAT] for seen in walks]),
            np.empty((len(walks), 0)),
            Belief(self.twins_slopes.mean(axis=1), doubt, np.zeros(len(point)), _NOISE),
        )
        return fit.level, fit.slope
