"""Where gaits stop being walkable, learnt from the answers to the method's own questions.

The fastest gait usually lies on that edge, and asking about one gait takes milliseconds. So the
answers are modelled, for the search to slide along the edge.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import expit, ndtr

from robotrl.learn.gaussian_process import GaussianProcess, Hyperparameters, TrainingData
from robotrl.learn.method import Array, Problem

# Of the log-odds, before any answer. What servos and runways refuse is nearly always too quick.
_LEVEL_SD, _PARAMETER_SD, _LOG_NOMINAL_SD = 10.0, 10.0, 20.0
_NEWTON_STEPS = 8
# Of the heat's logarithm.
_USUAL_HEAT, _HEAT_SLOPE_SD, _HEAT_AMPLITUDE, _HEAT_NOISE = -0.5, 0.5, 0.25, 0.03
_HOTTEST = 1.6  # beyond it a robot has collapsed, and the figure says nothing of the edge
_MOST_HEATS = 150


class Feasibility:
    """Logistic regression on which gaits fit, and a Gaussian process on how hot they run."""

    def __init__(
        self, problem: Problem, walked: Array, earlier: Sequence[Mapping[str, Any]]
    ) -> None:
        """`earlier` holds the `answers` of earlier trials."""
        self._problem = problem
        refused = [point for answers in earlier for point in answers.get("refused", ())]
        self._points = np.array([*walked, *refused])
        self._fits = np.arange(len(self._points)) < len(walked)
        self._heats = [row for answers in earlier for row in answers.get("heats", ())][
            -_MOST_HEATS:
        ]
        self.answers: dict[str, list[list[float]]] = {"refused": [], "heats": []}
        self._fit_edge()
        self._fit_heat()

    def fits(self, point: Array) -> bool:
        """Asks the quick question, and learns from a refusal."""
        return self._problem.fits(point) or self._refuse(point)

    def is_steady(self, point: Array) -> bool:
        """Asks the slow question, and learns from a refusal."""
        return self._problem.is_steady(point) or self._refuse(point)

    def allows(self, point: Array) -> bool:
        """Asks whether a gait fits and is cool, and learns from the answer."""
        if not self.fits(point):
            return False
        heat = self._problem.heat(point)
        if (row := [*point.round(3).tolist(), round(min(heat, _HOTTEST), 3)]) not in self._heats:
            self._heats.append(row)
            self.answers["heats"].append(row)
            self._fit_heat()
        return heat <= 1

    def chance_of_refusal(self, points: Array) -> Array:
        chance = np.zeros(len(points))
        if self._weights is not None:
            chance = expit(-self._features(points, self._middle) @ self._weights)
        if self._heat:
            mean, sd = self._heat.mean_and_sd(points, self._heat_trend(points))
            chance = np.maximum(chance, ndtr((_USUAL_HEAT + mean) / np.hypot(sd, _HEAT_NOISE)))
        return chance

    def _refuse(self, point: Array) -> bool:
        self._points, self._fits = np.vstack([self._points, point]), np.append(self._fits, False)
        self.answers["refused"].append(point.round(2).tolist())
        self._fit_edge()
        return False

    def _features(self, points: Array, middle: Array) -> Array:
        nominal = self._problem.nominal_speeds
        log_nominals = np.log(nominal(points) / nominal(middle))
        return np.column_stack([np.ones(len(points)), points - middle, log_nominals])

    def _heat_trend(self, points: Array) -> Array:
        return _HEAT_SLOPE_SD * self._features(points, self._problem.start[None])

    def _fit_heat(self) -> None:
        self._heat: GaussianProcess | None = None
        rows = np.array(self._heats)
        if len(rows) and rows[:, -1].max() > math.exp(_USUAL_HEAT):
            points, logs = rows[:, :-1], np.log(rows[:, -1].clip(0.1)) - _USUAL_HEAT
            shape = Hyperparameters(self._problem.lengths, _HEAT_AMPLITUDE, _HEAT_NOISE)
            self._heat = GaussianProcess(
                TrainingData(points, logs, self._heat_trend(points)), shape
            )

    def _fit_edge(self) -> None:
        self._weights: Array | None = None
        if self._fits.all():
            return
        self._middle: Array = self._points[~self._fits].mean(axis=0, keepdims=True)
        features = self._features(self._points, self._middle)
        sds = np.array([_LEVEL_SD, *[_PARAMETER_SD] * self._points.shape[1], _LOG_NOMINAL_SD])
        weights = np.zeros(len(sds))
        for _ in range(_NEWTON_STEPS):
            chances = expit(features @ weights)
            slope = features.T @ (self._fits - chances) - weights / sds**2
            curvature = features.T * chances * (1 - chances) @ features + np.diag(sds**-2)
            weights += np.linalg.solve(curvature, slope)
        self._weights = weights
