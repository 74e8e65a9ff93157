"""The twins' finite differences around a design."""

from collections.abc import Sequence

import numpy as np

from robotrl.learn.method import Array, Problem
from robotrl.learn.prior import Twins
from robotrl.learn.score_model import HEAT, ScoreModel


class TwinsGradient:
    """Gives slopes for one perturbation in `sizes`, with a column for each twin."""

    def __init__(self, twins: Twins, model: ScoreModel) -> None:
        self.design, self._metrics = np.array(twins.points[0]), twins.metrics
        self._moves = np.array(twins.points[1:]) - self.design
        scores = model.twins_scores(twins.metrics)
        self.scores: Array = scores[0]  # of the design
        changes = scores - scores[0]  # one twin's fall is no slope
        self._changes = changes.clip(*np.quantile(changes, [0.03, 0.97]))

    @classmethod
    def of(cls, problem: Problem) -> "TwinsGradient | None":
        twins = problem.prior.twins
        return cls(twins, problem.score_model) if twins and len(twins.points) > 1 else None

    def of_score(self, sizes: Array) -> tuple[Array, Array]:
        """Each twin's slopes, and their mean curvature."""
        return self._differences(self._changes, sizes)

    def of_metric(self, name: str, sizes: Array) -> Array | None:
        readings = self._metrics.get(name)
        return None if readings is None else self._differences(readings, sizes)[0]

    def of_log_heat(self, sizes: Array) -> Array | None:
        heats = self._metrics.get(HEAT)
        return None if heats is None else self._differences(np.log(heats), sizes)[0]

    def _differences(
        self, readings: Array | Sequence[Sequence[float]], sizes: Array
    ) -> tuple[Array, Array]:
        offsets, changes = self._moves / sizes, np.subtract(readings[1:], readings[0])
        design = np.hstack([offsets, -np.square(offsets) / 2])
        # A nudge that the legs could not reach is missing, and then the slope takes the change.
        ridge = np.diag(np.repeat([1e-3, 1e-2], len(sizes)))
        terms = np.linalg.solve(design.T @ design + ridge, design.T @ changes)
        return terms[: len(sizes)], terms[len(sizes) :].mean(axis=1)
