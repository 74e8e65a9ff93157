"""Gaussian process regression, with a Matern 5/2 kernel and a linear trend."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from robotrl.learn.method import Array

_FIT_EVALUATIONS = 6


@dataclass(frozen=True)
class Hyperparameters:
    """How a quantity varies from point to point, and between readings of one point."""

    lengths: Array  # along each parameter, the distance over which values still agree
    amplitude: float
    noise: float

    @classmethod
    def from_logs(cls, logs: Sequence[float] | Array) -> Self:
        values = np.exp(logs)
        return cls(values[:-2], values[-2], values[-1])

    @property
    def logs(self) -> Array:
        logs: Array = np.log([*self.lengths, self.amplitude, self.noise]).round(3)
        return logs

    def kernel(self, some: Array, others: Array) -> Array:
        r = np.sqrt(5) * cdist(some / self.lengths, others / self.lengths)
        covariance: Array = self.amplitude**2 * (1 + r + r**2 / 3) * np.exp(-r)
        return covariance


@dataclass(frozen=True)
class TrainingData:
    """Readings less their prior mean.

    Each column of `trend` and of `nuisance` enters the readings with an unknown weight, whose
    prior is the standard normal. Predictions include the trend and leave out the nuisance.
    """

    points: Array
    residuals: Array
    trend: Array
    nuisance: Array | None = None

    @property
    def linear_covariance(self) -> Array:
        columns = self.trend if self.nuisance is None else np.hstack([self.trend, self.nuisance])
        return columns @ columns.T


class GaussianProcess:
    """The posterior of the residual, given training data."""

    def __init__(self, data: TrainingData, hyperparameters: Hyperparameters) -> None:
        self._data, self._hyperparameters = data, hyperparameters
        covariance = hyperparameters.kernel(data.points, data.points) + data.linear_covariance
        covariance += hyperparameters.noise**2 * np.eye(len(data.points))
        self._lower = np.linalg.cholesky(covariance)
        self._weights = cho_solve((self._lower, True), data.residuals, check_finite=False)

    @property
    def chi_square(self) -> float:
        """The misfit of the readings. It is about their number if the model describes them."""
        return float(self._data.residuals @ self._weights)

    @property
    def log_determinant(self) -> float:
        return 2 * float(np.log(np.diag(self._lower)).sum())

    def mean(self, points: Array, trend: Array) -> Array:
        mean: Array = self._cross_covariance(points, trend) @ self._weights
        return mean

    def mean_and_sd(self, points: Array, trend: Array) -> tuple[Array, Array]:
        across = self._cross_covariance(points, trend)
        prior = self._hyperparameters.amplitude**2 + (trend**2).sum(axis=1)
        variance = prior - (self._whitened(across) ** 2).sum(axis=0)
        return across @ self._weights, np.sqrt(variance.clip(0))

    def covariance(self, points: Array, trend: Array) -> Array:
        explained = self._whitened(self._cross_covariance(points, trend))
        prior = self._hyperparameters.kernel(points, points) + trend @ trend.T
        covariance: Array = prior - explained.T @ explained
        return covariance

    def _cross_covariance(self, points: Array, trend: Array) -> Array:
        return self._hyperparameters.kernel(points, self._data.points) + trend @ self._data.trend.T

    def _whitened(self, across: Array) -> Array:
        whitened: Array = solve_triangular(self._lower, across.T, lower=True, check_finite=False)
        return whitened


def fit(
    data: TrainingData, guess: Hyperparameters, usual: Hyperparameters, log_sds: Array
) -> Hyperparameters:
    """Takes a few steps from `guess` to the posterior's mode, under a log-normal prior."""
    count, linear = len(data.points), data.linear_covariance
    squares = ((data.points[:, None] - data.points) ** 2).reshape(count**2, -1)

    def cost(logs: Array) -> tuple[float, Array]:
        tried = Hyperparameters.from_logs(logs)
        # The kernel, in the parts that its gradient needs too.
        r = np.sqrt(5 * (squares @ tried.lengths**-2)).reshape(count, count)
        decay = tried.amplitude**2 * np.exp(-r)
        signal = (1 + r + r**2 / 3) * decay
        factor = cho_factor(signal + linear + tried.noise**2 * np.eye(count))
        inverse = cho_solve(factor, np.eye(count))
        weights = inverse @ data.residuals
        slack = inverse - np.outer(weights, weights)
        by_length = (slack * (1 + r) * decay).ravel() @ squares * 5 / 6 / tried.lengths**2
        by_size = (slack * signal).sum(), np.trace(slack) * tried.noise**2
        unusual = (logs - usual.logs) / log_sds
        misfit = weights @ data.residuals / 2 + np.log(np.diag(factor[0])).sum()
        return misfit + unusual @ unusual / 2, np.r_[by_length, by_size] + unusual / log_sds

    limits = np.column_stack([usual.logs - 3 * log_sds, usual.logs + 4 * log_sds])
    first = np.clip(guess.logs, limits[:, 0], limits[:, 1])
    found = minimize(cost, first, jac=True, bounds=limits, options={"maxfun": _FIT_EVALUATIONS})
    return Hyperparameters.from_logs(found.x.round(3))
