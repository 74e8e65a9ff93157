"""Directions in space: the six signed axes, and projection along an axis."""

import numpy as np
from numpy.typing import NDArray

AXES: dict[str, NDArray[np.float64]] = {
    f"{sign}{letter}": size * np.eye(3)[index]
    for index, letter in enumerate("xyz")
    for sign, size in (("+", 1), ("-", -1))
}


def nearest_axis(vector: NDArray[np.float64]) -> str:
    return max(AXES, key=lambda axis: AXES[axis] @ vector)


def direction_across(vector: NDArray[np.float64], axis: NDArray[np.float64]) -> NDArray[np.float64]:
    """The vector's unit direction in the plane that is normal to a unit axis."""
    flat: NDArray[np.float64] = vector - (vector @ axis) * axis
    return flat / max(float(np.linalg.norm(flat)), 1e-12)
