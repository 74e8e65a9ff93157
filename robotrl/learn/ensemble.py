"""Many twins as a prior: the robot is taken for their mean, plus a mix of how they differ.

One mix serves every metric, so a walk's sway or tracking error says which twins' speeds to trust.
docs/methods.md gives the formulas.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from robotrl.learn.falls import FallRisk
from robotrl.learn.gaussian_process import Hyperparameters
from robotrl.learn.method import Array, Observation, Problem
from robotrl.learn.prior import Twins
from robotrl.learn.score_model import HEAT, SCORE, MetricPrior, ScoreModel

_ROUGHNESS = 0.15  # of the mean over twins, against its range: it is smoothed by this much
_EVIDENCE_NOISE = 0.3  # of its amplitude, for a metric that only weighs the twins
_RISKY_SHARE = 0.05  # of the twins falling
_POOR_TWIN = 0.25  # the quantile of the twins' best scores that the robot should reach
_TILT_QUANTILE = 0.75


def summarised(library: Sequence[Sequence[Observation]], model: ScoreModel) -> Twins | None:
    """What a journal keeps of a design, whose rows are gaits and whose columns are twins.

    It is None if no gait walked.
    """
    if not (rows := [row for row in library if any(seen.walked for seen in row)]):
        return None
    metrics = {}
    for name in dict.fromkeys([*model.priors, *model.evidence, SCORE, HEAT]):
        values = np.array([[seen.readings.get(name, math.nan) for seen in row] for row in rows])
        if np.isfinite(values).any(axis=1).all():  # a twin that fell lacks some
            values = np.where(np.isnan(values), np.nanmean(values, axis=1, keepdims=True), values)
            # The user's own score may lie far from zero.
            digits = 8 if name == SCORE and name in model.priors else 3
            metrics[name] = [[float(f"{value:.{digits}g}") for value in row] for row in values]
    tilts_rad = [[seen.tilt_rad for seen in row if seen.tilt_rad is not None] for row in rows]
    return Twins(
        points=[row[0].point.round(6).tolist() for row in rows],
        metrics=metrics,
        fall_shares=[round(sum(seen.fell for seen in row) / len(row), 3) for row in rows],
        tilts_rad=[round(float(np.quantile(row, _TILT_QUANTILE)), 3) for row in tilts_rad],
    )


class _Surface:
    """One metric's latent value at any gait: the twins' mean, and each one's departure."""

    def __init__(self, prior: MetricPrior, points: Array, values: Array, lengths: Array) -> None:
        self.prior = prior = prior.standardised(values.ravel())
        self._points, self._shape = points, Hyperparameters(lengths, 1.0, _ROUGHNESS)
        latent = prior.to_latent(values.T, points).T
        mean = latent.mean(axis=1) - prior.mean(points)
        # Far from the rehearsed gaits, what is usual holds. Only a ratio has a usual level.
        self._level = 0.0
        if prior.is_logarithmic or prior.is_standardised:
            self._level = float(mean.mean() - mean.std() * prior.is_standardised)
        departures = (latent - latent.mean(axis=1, keepdims=True)) / math.sqrt(values.shape[1] - 1)
        kernel = self._shape.kernel(points, points) + _ROUGHNESS**2 * np.eye(len(points))
        columns = np.column_stack([mean - self._level, departures])
        self._weights = cho_solve(cho_factor(kernel), columns)
        self._latest = b"", columns
        self.twins = values.shape[1]

    def at(self, points: Array) -> tuple[Array, Array]:
        if self._latest[0] != points.tobytes():  # the mean and the trend ask in turn
            self._latest = (
                points.tobytes(),
                self._shape.kernel(points, self._points) @ self._weights,
            )
        columns = self._latest[1]
        return self.prior.mean(points) + self._level + columns[:, 0], columns[:, 1:]


class Ensemble:
    """A design's twins, as priors for the metrics and as gaits worth trying."""

    def __init__(self, twins: Twins, problem: Problem) -> None:
        points, model = np.array(twins.points), problem.score_model
        self._model, self._lengths, lengths = model, problem.lengths, problem.lengths.copy()
        if model.trim:
            lengths[model.trim[0]] = math.inf  # the twins all left it alone
        self._surfaces = {
            name: _Surface(prior, points, np.array(twins.metrics[name]), lengths)
            for name, prior in {**model.evidence, **model.priors}.items()
            if name in twins.metrics
        }
        is_risky = np.array(twins.fall_shares) > _RISKY_SHARE
        # They passed the guard in the rehearsal, which knew nothing of this runway.
        fitting = np.array(list(map(problem.fits, points)))
        self.safe_points: Array = points[fitting & ~is_risky]
        best = np.array(twins.metrics[SCORE])[fitting].max(axis=0, initial=-math.inf)
        self.promise = float(np.quantile(best, _POOR_TWIN, method="lower"))
        tilts = [
            Observation(point, 0.0, fell=bool(falls), tilt_rad=tilt_rad)
            for point, falls, tilt_rad in zip(points, is_risky, twins.tilts_rad, strict=True)
        ]
        self.falls = FallRisk(tilts, lengths, problem.fall_log_odds, None)

    def priors(self, walks: Sequence[Observation]) -> dict[str, MetricPrior]:
        """Each metric's prior, given what the other metrics of these walks say of the mix."""
        known = [name for name in self._model.evidence if name in self._surfaces]
        evidence = {name: each for name in known if (each := self._evidence(name, walks))}
        return {
            name: self._informed(
                name, [e for other, e in evidence.items() if name not in (other, SCORE)]
            )
            if name in self._surfaces
            else prior
            for name, prior in self._model.priors.items()
        }

    def _informed(self, name: str, evidence: Sequence[tuple[Array, Array]]) -> MetricPrior:
        surface = self._surfaces[name]
        precision = np.eye(surface.twins) + sum(each for each, _ in evidence)
        covariance = np.linalg.inv(precision)
        mix = covariance @ sum((pull for _, pull in evidence), np.zeros(surface.twins))
        root = np.linalg.cholesky(covariance)

        def mean(points: Array) -> Array:
            usual, departures = surface.at(points)
            return usual + departures @ mix

        return replace(
            surface.prior,
            mean=mean,
            features=lambda points: surface.at(points)[1] @ root,
            amplitude=surface.prior.unlike_twins * surface.prior.amplitude,
            offset_sd=surface.prior.unlike_twins * min(surface.prior.offset_sd, 0.5),
            is_standardised=False,
        )

    def _evidence(self, name: str, walks: Sequence[Observation]) -> tuple[Array, Array] | None:
        """What one metric's readings add to the mix's precision, and to its pull."""
        if not (known := [seen for seen in walks if seen.walked and name in seen.readings]):
            return None
        surface, points = self._surfaces[name], np.array([seen.point for seen in known])
        prior, (expected, departures) = surface.prior, surface.at(points)
        residuals = (
            prior.to_latent(np.array([seen.readings[name] for seen in known]), points) - expected
        )
        amplitude = prior.unlike_twins * prior.amplitude
        covariance = (
            Hyperparameters(self._lengths, amplitude, 0).kernel(points, points) + amplitude**2
        )
        covariance += max(_EVIDENCE_NOISE * amplitude, prior.noise) ** 2 * np.eye(len(known))
        weighed = np.linalg.solve(covariance, departures).T
        return weighed @ departures, weighed @ residuals
