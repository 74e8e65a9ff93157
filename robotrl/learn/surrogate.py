"""A surrogate of the score: one Gaussian process for each metric that the score rests on.

docs/methods.md gives the formulas.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Self

import numpy as np
from scipy.special import ndtri

from robotrl.learn.drift import drift_columns
from robotrl.learn.ensemble import Ensemble
from robotrl.learn.falls import FallRisk
from robotrl.learn.gaussian_process import GaussianProcess, Hyperparameters, TrainingData, fit
from robotrl.learn.method import Array, Observation, Problem, walks_of, warm_start_of
from robotrl.learn.prior import WarmStart
from robotrl.learn.score_model import SCORE, MetricPrior

Logs = Mapping[str, Sequence[float]]  # of each metric's hyperparameters

# Past this many walks, those far from the current gait are thinned out.
_NEAR_WALKS, _FAR_WALKS = 160, 80
_FALL_COST = 2.0  # times the score's scale
_LENGTH_LOG_SD, _AMPLITUDE_LOG_SD, _NOISE_LOG_SD = 0.35, 0.7, 0.5
_WARM_AMPLITUDE = 0.4  # of the usual: a robot strays less from its twin, or from its earlier self
_SPREADS_PER_SCALE = 4
_SAMPLES = 24
_NUDGE = 1e-3


class MetricModel:
    """One metric over the gaits, on a fresh battery. Walks overrule the model `before`."""

    def __init__(
        self,
        prior: MetricPrior,
        walks: Sequence[Observation],
        values: Array,
        lengths: Array,
        before: Self | None,
        logs: Sequence[float] | None,
        refit: bool,
    ) -> None:
        self.prior = prior = prior.standardised(values)
        self._expected = before.latent if before else prior.mean
        usual = Hyperparameters(lengths, prior.amplitude, prior.noise)
        if before:
            amplitude = _WARM_AMPLITUDE * prior.amplitude
            usual = replace(usual, lengths=before.hyperparameters.lengths, amplitude=amplitude)
        points = np.array([seen.point for seen in walks])
        latent, expected = prior.to_latent(values, points), self._expected(points)
        drift = drift_columns(walks) * prior.battery_effect(latent)
        data = TrainingData(points, latent - expected, prior.trend(points, expected), drift)
        self.hyperparameters: Hyperparameters = Hyperparameters.from_logs(logs) if logs else usual
        if refit:
            log_sds = np.array([*[_LENGTH_LOG_SD] * len(lengths), _AMPLITUDE_LOG_SD, _NOISE_LOG_SD])
            self.hyperparameters = fit(data, self.hyperparameters, usual, log_sds)
        self._process = GaussianProcess(data, self.hyperparameters)

    def latent(self, points: Array) -> Array:
        expected = self._expected(points)
        latent: Array = expected + self._process.mean(points, self.prior.trend(points, expected))
        return latent

    def mean(self, points: Array) -> Array:
        return self.prior.from_latent(self.latent(points), points)

    def samples(self, points: Array, normals: Array) -> Array:
        """A row of values for each of these standard normal draws."""
        expected = self._expected(points)
        mean, sd = self._process.mean_and_sd(points, self.prior.trend(points, expected))
        return self.prior.from_latent(expected + mean + np.outer(normals, sd), points)

    def covariance(self, points: Array) -> Array:
        """The covariance of the latent values."""
        return self._process.covariance(points, self.prior.trend(points, self._expected(points)))


class Surrogate:
    """Predicts any gait's score, and its chance of falling, from the walks so far."""

    def __init__(
        self,
        walks: Sequence[Observation],
        problem: Problem,
        before: Self | None = None,
        logs: Logs | None = None,
        refit: bool = False,
        twins: Ensemble | None = None,
        is_alone: bool = False,
    ) -> None:
        """With `is_alone`, the twins only warn of falls."""
        foreseen = before.falls if before else twins.falls if twins else None
        twins = None if is_alone else twins
        self.walks, self.model, self.twins = walks, problem.score_model, twins
        lengths = problem.lengths
        self.metrics: dict[str, MetricModel] = dict(before.metrics) if before else {}
        for name, prior in (twins.priors(walks) if twins else self.model.priors).items():
            if known := [seen for seen in walks if name in seen.readings]:
                values = np.array([seen.readings[name] for seen in known])
                earlier, guess = self.metrics.get(name), (logs or {}).get(name)
                self.metrics[name] = MetricModel(
                    prior, known, values, lengths, earlier, guess, refit
                )
        self.lengths: Array = next(
            (metric.hyperparameters.lengths for metric in self.metrics.values()), lengths
        )
        self.falls: FallRisk = FallRisk(walks, self.lengths, problem.fall_log_odds, foreseen)

    @classmethod
    def warm_started(
        cls, problem: Problem, twins: Ensemble | None, is_alone: bool = False
    ) -> Self | None:
        """Builds the surrogate of the problem's warm starts. Each overrules those before it."""
        surrogate = None
        for start in problem.prior.warm_starts or ():
            walks, logs = walks_of(start), start.hyperparameters
            surrogate = cls(walks, problem, surrogate, logs, twins=twins, is_alone=is_alone)
        return surrogate

    @property
    def logs(self) -> dict[str, list[float]]:
        return {name: each.hyperparameters.logs.tolist() for name, each in self.metrics.items()}

    def warm_start(self) -> WarmStart:
        return warm_start_of(self.walks, self.logs)

    def scale(self, points: Array) -> Array:
        """The size of the score near each point, against which a fall or a refusal is priced."""
        metric = self.metrics.get(SCORE)
        if metric and self.model.priors[SCORE].is_standardised:
            return _SPREADS_PER_SCALE * metric.prior.scale(points)
        return self.model.scale(points)

    def size(self, score: float, point: Array) -> float:
        """What a gain over this score is a share of. The user's own score may have any zero."""
        return float(self.scale(point[None])[0]) if SCORE in self.metrics else abs(score)

    def acquisition(self, points: Array, optimism: float) -> Array:
        """The score's mean plus `optimism` standard deviations, less the cost of falling."""
        normals = _normal_draws(len(self.metrics))
        scores = self.model.score(
            {
                name: metric.samples(points, draws * metric.prior.uncertainty_weight)
                for (name, metric), draws in zip(self.metrics.items(), normals, strict=True)
            }
        )
        fall_cost = _FALL_COST * self.scale(points) * self.falls.chance(points)
        value: Array = scores.mean(axis=0) + optimism * scores.std(axis=0) - fall_cost
        return value

    def gradient(self, point: Array) -> tuple[Array, Array]:
        """The score's gradient by central differences, and its standard deviations."""
        nudges = _NUDGE * np.eye(len(point))
        points = np.vstack([point + nudges, point - nudges])
        differences = np.hstack([nudges, -nudges]) / (2 * _NUDGE**2)
        means = {name: metric.mean(points) for name, metric in self.metrics.items()}
        scores, variance = self.model.score(means), np.zeros(len(point))
        for name, metric in self.metrics.items():
            moved = metric.prior.from_latent(metric.latent(points) + 1e-6, points)
            weights = differences * (self.model.score(means | {name: moved}) - scores) / 1e-6
            variance += np.diag(weights @ metric.covariance(points) @ weights.T)
        return differences @ scores, np.sqrt(variance.clip(0))

    def trimmed(self, points: Array) -> Array:
        """Moves each point's trim parameter to where the metric that it trims should be zero."""
        if self.model.trim is None or self.model.trim[1] not in self.metrics:
            return points
        index, metric = self.model.trim[0], self.metrics[self.model.trim[1]]
        nudge = 0.1 * np.eye(points.shape[1])[index]
        below, value, above = np.split(
            metric.mean(np.vstack([points - nudge, points, points + nudge])), 3
        )
        # A slope that the walks have flattened is no reason to throw the trim to its bound.
        usual = metric.prior.from_latent(metric.prior.mean(points + nudge), points)
        usual -= metric.prior.from_latent(metric.prior.mean(points - nudge), points)
        slopes = np.maximum(above - below, usual / 4) / 2
        trimmed: Array = (points - np.outer(value / slopes, nudge)).clip(0, 1)
        return trimmed


def relevant(walks: Sequence[Observation], centre: Array) -> list[Observation]:
    """Keeps the nearest walks, then falls, then the rest in a fixed shuffle, to bound the cost."""
    if len(walks) <= _NEAR_WALKS + _FAR_WALKS:
        return list(walks)
    distances = np.linalg.norm([seen.point for seen in walks] - centre, axis=1)
    near, far = np.split(np.argsort(distances, kind="stable"), [_NEAR_WALKS])
    shuffle = np.random.default_rng(0).random(len(walks))
    others = sorted(far, key=lambda index: (not walks[index].fell, shuffle[index]))
    return [walks[index] for index in [*near, *others[:_FAR_WALKS]]]


@cache
def _normal_draws(metrics: int) -> Array:
    """A fixed row of draws for each metric: of mean 0 and variance 1 exactly, and uncorrelated."""
    quantiles = ndtri((np.arange(_SAMPLES) + 0.5) / _SAMPLES)
    draws = np.random.default_rng(0).permuted(np.tile(quantiles, (metrics, 1)), axis=1)
    orthonormal: Array = np.linalg.qr(draws.T)[0].T
    return orthonormal * float(np.sqrt(_SAMPLES))
