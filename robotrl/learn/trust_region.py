"""Where the pooled method goes next: a step along the gradient, and a perturbation to walk."""

import numpy as np

from robotrl.learn.feasibility import Feasibility
from robotrl.learn.method import Array, Problem, without_outward
from robotrl.learn.surrogate import Surrogate

_CAUTION = 0.25  # standard deviations held against a gait that may be kept
_OPTIMISM = 2.0  # and granted to one that is only tried
_SECOND_THOUGHTS = 30  # walks. Twins have done the exploring, so optimism starts at half
_NOMINAL_RISE = 1.5  # over the quickest gait that has walked
_SUBSTEPS = 5
_NUDGE = 1e-4
_CANDIDATES = 300
_BEST_REHEARSED, _BLENDS = 16, 100
_SIZES = (0.3, 1.2)  # of a perturbation, in epsilons
_CHECKS = 8  # whether a gait is walkable takes milliseconds to tell
_REFUSAL_COST = 0.2  # of the score's scale


class TrustRegion:
    """Maximises a surrogate's acquisition, within a trust region and the walkable gaits."""

    def __init__(self, surrogate: Surrogate, feasibility: Feasibility, problem: Problem) -> None:
        self._surrogate, self._feasibility = surrogate, feasibility
        self._nominal, self._walkable = problem.nominal_speeds, feasibility.allows
        walked = (seen.point for seen in surrogate.walks if seen.walked)
        self._walked = np.array([problem.start, *walked])
        self._most_nominal = _NOMINAL_RISE * self._nominal(self._walked).max()

    def best_walked(self) -> Array:
        return self._ranked(self._surrogate.trimmed(self._walked))

    def next_centre(self, centre: Array, step: float) -> Array:
        """Steps uphill from the best gait so far."""
        ranked = self._ranked(self._surrogate.trimmed(np.vstack([centre, self._walked])))
        return self._climbed(next(filter(self._walkable, ranked), self._walked[0]), step)

    def perturbed(self, centre: Array, epsilon: float, rng: np.random.Generator) -> Array:
        """Picks, of many random perturbations, the one with the highest upper confidence bound."""
        lengths = self._surrogate.lengths
        sizes = epsilon * lengths / np.exp(np.log(lengths).mean())
        offsets = rng.normal(0, sizes, (_CANDIDATES, len(centre)))
        points = (centre + offsets * rng.uniform(*_SIZES, (_CANDIDATES, 1))).clip(0, 1)
        points = points[self._nominal(points) <= self._most_nominal]
        optimism, vetted = _OPTIMISM, 0
        if twins := self._surrogate.twins:
            optimism *= min(0.5 + 0.5 * len(self._walked) / _SECOND_THOUGHTS, 1)
            gaits, vetted = twins.safe_points, len(twins.safe_points)
            points = np.vstack([gaits, self._blends(gaits, centre, rng), points])
        points = self._surrogate.trimmed(points)
        acquisitions = self._surrogate.acquisition(points, optimism)
        for _ in range(min(_CHECKS, len(points))):
            chances = self._feasibility.chance_of_refusal(points)
            chances[:vetted] = 0
            best = (acquisitions - self._surrogate.scale(points) * chances**4).argmax()
            point: Array = points[best]
            if self._walkable(point) and self._feasibility.is_steady(point):
                return point
            acquisitions[best] = -np.inf
        known = (centre, *self._ranked(self._walked))
        return next(filter(self._feasibility.is_steady, known), self._walked[0])

    def _blends(self, gaits: Array, centre: Array, rng: np.random.Generator) -> Array:
        """Steps from the centre, along the ways in which the best rehearsed gaits differ."""
        best = self._ranked(self._surrogate.trimmed(gaits))[:_BEST_REHEARSED]
        if len(best) < 2:
            return best
        ahead, behind = best[rng.integers(len(best), size=(2, _BLENDS))]
        behind[: _BLENDS // 2] = centre
        blends = (centre + rng.uniform(0.3, 0.7, (_BLENDS, 1)) * (ahead - behind)).clip(0, 1)
        allowed: Array = blends[self._nominal(blends) <= self._most_nominal]
        return allowed

    def _ranked(self, points: Array) -> Array:
        """Sorts points, best first, by what the whole surrogate says of each."""
        return points[np.argsort(-self._acquisition(points), kind="stable")]

    def _refusal_cost(self, points: Array) -> Array:
        scale = self._surrogate.scale(points)
        return _REFUSAL_COST * scale * self._feasibility.chance_of_refusal(points) ** 2

    def _acquisition(self, points: Array) -> Array:
        return self._surrogate.acquisition(points, -_CAUTION)

    def _climbed(self, centre: Array, step: float) -> Array:
        """Climbs in substeps that must each raise the cautious estimate, so doubt shortens it."""
        nudges, trimmed = _NUDGE * np.eye(len(centre) + 1, len(centre)), self._surrogate.trimmed

        def acquisition(points: Array) -> Array:
            return self._acquisition(points) - self._refusal_cost(points)

        path = [centre]
        for _ in range(_SUBSTEPS):
            *nudged, here = acquisition(trimmed(centre + nudges))
            slope = without_outward(centre, np.array(nudged) - here)
            direction = slope * self._surrogate.lengths**2
            if not direction.any():
                break
            substep = direction / np.linalg.norm(direction) * step / _SUBSTEPS
            ahead = trimmed((centre + np.outer([1, 0.5, 0.2], substep)).clip(0, 1))
            gains = np.where(
                self._nominal(ahead) <= self._most_nominal, acquisition(ahead) - here, 0
            )
            if gains.max() <= 0:
                break
            if self._feasibility.fits(ahead[gains.argmax()]):
                centre = ahead[gains.argmax()]
                path.append(centre)
        return next(filter(self._walkable, path[:0:-1]), path[0])
