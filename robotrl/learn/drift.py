"""Battery fade and swaps, estimated from the walks of the reference gait."""

from collections.abc import Sequence

import numpy as np

from robotrl.learn.method import Array, Observation

# What is believed before any evidence, as standard deviations of relative speed.
FADE_SD_PER_WALK = 0.002
SWAP_SD = 0.1
_LEAST_NOISE = 0.01
_EVIDENT = 3.0  # standard errors
_FACTOR_LIMITS = (0.5, 2.0)


class Drift:
    """Models the relative score as a level for each battery, plus a slope in its walks.

    Both are shrunk towards no drift, so that noisy references do not invent any.
    """

    def __init__(self, references: Sequence[Observation]) -> None:
        walked = [seen for seen in references if seen.walked]
        scores = np.array([seen.score for seen in walked])
        self.is_evident = False  # whether the references show more drift than noise could
        self._slope = 0.0
        self._levels: dict[int, float] = {}
        if len(walked) < 3 or scores.mean() <= 2 * scores.std():
            return  # a gait that hardly moves says nothing about the battery
        relative = scores / scores.mean()
        batteries, battery_of = np.unique([seen.battery for seen in walked], return_inverse=True)
        ages = np.array([seen.battery_walks for seen in walked])
        design = np.column_stack([np.ones(len(walked)), ages, np.eye(len(batteries))[battery_of]])
        prior_sd = np.array([10, FADE_SD_PER_WALK, *[SWAP_SD] * len(batteries)])
        # Neighbours on one battery differ by noise, and by next to no drift.
        steps = np.diff(relative)[np.diff(battery_of) == 0]
        variance = max((steps**2).sum() / max(2 * len(steps), 1), _LEAST_NOISE**2)
        normal = design.T @ design + np.diag(variance / prior_sd**2)
        fitted = np.linalg.solve(normal, design.T @ relative)
        explained = relative.var() - (relative - design @ fitted).var()
        self.is_evident = len(walked) * explained > _EVIDENT**2 * variance
        common, slope, *levels = fitted
        first = common + levels[0]
        self._slope = slope / first
        self._levels = {
            int(battery): (common + level) / first
            for battery, level in zip(batteries, levels, strict=True)
        }

    def corrected(self, seen: Observation) -> float:
        """The score that this walk would have had on the first battery, when fresh."""
        factor = self._levels.get(seen.battery, 1.0) + self._slope * seen.battery_walks
        return seen.score / float(np.clip(factor, *_FACTOR_LIMITS))


def drift_columns(walks: Sequence[Observation]) -> Array:
    """A fade with the walks on a battery, and a level for each battery."""
    batteries = np.array([seen.battery for seen in walks])
    ages = np.array([seen.battery_walks for seen in walks])
    levels = batteries[:, None] == np.unique(batteries)
    return np.column_stack([FADE_SD_PER_WALK * ages, SWAP_SD * levels])
