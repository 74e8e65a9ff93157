"""Which gaits may fall, judged from how far their neighbours tilted."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import expit, ndtr

from robotrl.learn.gaussian_process import GaussianProcess, Hyperparameters, TrainingData
from robotrl.learn.method import Array, Observation

# Tilts are taken as logarithms, since they grow by factors on the way to a fall.
_TOPPLING = math.log(math.radians(25))
_FALLEN = math.log(math.radians(60))
_USUAL = math.log(math.radians(9))  # also stands in for a walk whose tilt was not sensed
_LEAST_RAD = math.radians(4)  # differences below this say nothing about falling
_SPREAD, _NOISE = 0.6, 0.15
_PRIOR_WALKS = 3
_MIDDLE_LOG_ODDS = -6.0  # of a fall with every parameter at the middle of its range


class FallRisk:
    """A Gaussian process on tilt, which varies over the same distances as speed."""

    def __init__(
        self,
        walks: Sequence[Observation],
        lengths: Array,
        fall_log_odds: Array,
        before: "FallRisk | None",
    ) -> None:
        self._fall_log_odds, self._before = fall_log_odds, before
        points = np.array([seen.point for seen in walks])
        residuals = np.array([_log_tilt(seen) for seen in walks]) - self._expected(points)
        self._process = GaussianProcess(
            TrainingData(points, residuals, _no_trend(points)),
            Hyperparameters(lengths, _SPREAD, _NOISE),
        )
        # A robot whose tilts keep surprising the model is given a wider margin.
        misfit = (_PRIOR_WALKS + self._process.chi_square) / (_PRIOR_WALKS + len(walks))
        self._margin = math.sqrt(max(misfit, 1))

    def log_tilt(self, points: Array) -> Array:
        return self._expected(points) + self._process.mean(points, _no_trend(points))

    def chance(self, points: Array) -> Array:
        residual, model_sd = self._process.mean_and_sd(points, _no_trend(points))
        sd = self._margin * np.hypot(model_sd, _NOISE)
        chance: Array = ndtr((self._expected(points) + residual - _TOPPLING) / sd)
        # What is usual counts for as much as the gait is untried.
        usual = expit(_MIDDLE_LOG_ODDS + (points - 0.5) @ self._fall_log_odds)
        chance += usual * model_sd / _SPREAD
        return chance

    def _expected(self, points: Array) -> Array | float:
        return self._before.log_tilt(points) if self._before else _USUAL


def _no_trend(points: Array) -> Array:
    return np.empty((len(points), 0))


def _log_tilt(seen: Observation) -> float:
    if seen.fell:
        return _FALLEN
    return _USUAL if seen.tilt_rad is None else math.log(max(seen.tilt_rad, _LEAST_RAD))
