"""A mesh's outline: few enough of its points to use many times."""

import numpy as np
from numpy.typing import NDArray

_MOST_POINTS = 500


def outermost(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """The furthest point in each of many directions."""
    points = points[(np.abs(points) < 1e9).all(axis=1)]
    if len(points) <= _MOST_POINTS:
        return points
    directions = np.random.default_rng(0).normal(size=(_MOST_POINTS // 4, 3))
    directions /= np.maximum(np.ptp(points, axis=0), 1e-9)
    directions = np.vstack([directions, np.eye(3), -np.eye(3)])
    furthest = {int((points @ direction).argmax()) for direction in directions}
    return points[sorted(furthest)]
