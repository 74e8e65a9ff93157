"""Keeps count of the servos' warmth from walk to walk, so that a hot gait can still be walked."""

import math
import time

import numpy as np

from robotrl.body.motor import THERMAL_S, Array, bearable_s, warmed

RESTED = 0.3  # the warmth that a long rest leaves, and that a robot may have when it is connected


def longest_walk_s(heats: Array) -> float:
    """How long rested servos can bear these heats."""
    return bearable_s(float(heats.max()), RESTED)


class HeatBudget:
    """The warmth of each servo, which falls by this computer's clock while the robot rests."""

    def __init__(self, warmth: float = 0.0) -> None:
        self._warmth: Array = np.full(1, max(warmth, RESTED))
        self._since_s = time.monotonic()

    def rest_before_s(self, heats: Array, walk_s: float) -> float:
        """How long the servos must rest, to bear these heats for so long."""
        allowed = np.maximum(heats - (heats - 1) * math.exp(walk_s / THERMAL_S), RESTED)
        return THERMAL_S * math.log(max(float((self._present() / allowed).max()), 1))

    def add(self, heats: Array | float, duration_s: float, began_s: float) -> None:
        """Counts a walk or a rest, which began at this reading of `time.monotonic`."""
        warmth = warmed(self._warmth, 0.0, began_s - self._since_s)
        self._warmth = warmed(warmth, heats, duration_s)
        self._since_s = min(began_s + duration_s, time.monotonic())  # a twin's clock runs fast

    def warmest(self, heats: Array | float = 0.0, walk_s: float = 0.0) -> float:
        """The warmest servo's warmth now or, given a walk, at its end."""
        return float(warmed(self._present(), heats, walk_s).max())

    def _present(self) -> Array:
        return warmed(self._warmth, 0.0, time.monotonic() - self._since_s)
