"""A gradient, from the regression of measured changes on the perturbations that caused them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import block_diag, cho_factor, cho_solve

from robotrl.learn.method import Array

# How many times the usual doubt and the usual noise there may be, and the log-odds of each.
_DOUBTS = {1.0: 0.0, 2.5: -1.0, 6.0: -2.0}
_NOISES = {0.6: -0.5, 1.0: 0.0, 2.0: -0.5, 4.0: -1.5}
_LEVEL_SD = 100.0  # times the noise
_STALENESS = 0.25  # of the noise, for a walk one perturbation away. It grows with the square


@dataclass(frozen=True)
class Belief:
    """What is expected of a reading near a point, before any walk. Its unit is one perturbation."""

    slope: Array
    covariance: Array  # of the slope
    curvature: Array  # by which it falls away on both sides
    noise: float  # of one walk


@dataclass(frozen=True)
class Fit:
    """A reading's level at a point, and its slope there."""

    level: float
    level_sd: float
    slope: Array
    covariance: Array  # of the slope
    from_walks: Array  # the share of each entry of the slope that does not come from the belief


def fitted(offsets: Array, readings: Array, drifts: Array, belief: Belief) -> Fit:
    """Bayesian linear regression. The belief is doubted by as much as the walks contradict it.

    `offsets` has a row for each walk. `drifts` has columns for the battery, each of spread 1.
    """
    count = offsets.shape[1]
    usual = float(np.median(readings))
    residuals = (
        readings - usual + np.square(offsets) @ belief.curvature / 2 - offsets @ belief.slope
    )
    design = np.column_stack([offsets, np.ones(len(offsets)), drifts])
    stale = np.square(_STALENESS * belief.noise * np.square(offsets).mean(axis=1))
    fits = []
    for doubt, noise in product(_DOUBTS, _NOISES):
        others: Sequence[float] = [(_LEVEL_SD * belief.noise) ** 2, *[1.0] * drifts.shape[1]]
        prior = block_diag(doubt**2 * belief.covariance, np.diag(others))
        kernel = design @ prior @ design.T + np.diag((noise * belief.noise) ** 2 + doubt * stale)
        factor = cho_factor(kernel)
        gain = cho_solve(factor, design @ prior).T
        evidence = -residuals @ cho_solve(factor, residuals) / 2 - np.log(np.diag(factor[0])).sum()
        fits.append((evidence + _DOUBTS[doubt] + _NOISES[noise], prior, gain))
    _, prior, gain = max(fits, key=lambda each: each[0])
    mean, covariance = gain @ residuals, prior - gain @ design @ prior
    return Fit(
        level=usual + mean[count],
        level_sd=float(np.sqrt(max(covariance[count, count], 0))),
        slope=belief.slope + mean[:count],
        covariance=covariance[:count, :count],
        from_walks=(1 - np.diag(covariance) / np.diag(prior).clip(1e-18))[:count].clip(0, 1),
    )
