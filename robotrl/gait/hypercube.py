"""Few points that still cover the whole range of each coordinate."""

import numpy as np

from robotrl.body.kinematics import Array


def latin_hypercube(count: int, dimensions: int, rng: np.random.Generator) -> Array:
    """Rows of coordinates from 0 to 1. Each column holds the middles of `count` equal steps."""
    levels = np.tile((np.arange(count) + 0.5) / count, (dimensions, 1))
    return rng.permuted(levels, axis=1).T
