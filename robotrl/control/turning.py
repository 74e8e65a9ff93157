"""A gait's turning cycles, which the steering controller blends."""

from contextlib import suppress

import numpy as np

from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.footpath import GaitParameters

MAX_TURN = 0.6  # as `GaitFamily.cycle` takes it
_KNOTS = 3  # on each side of straight


class TurningCycles:
    """A gait's turning cycles, worked out beforehand so that no pose waits for one."""

    def __init__(self, family: GaitFamily, gait: GaitParameters) -> None:
        self.gait, self._family, self._played = gait, family, family.as_played(gait)
        right, left = self._side(-1), self._side(1)
        self._straight = len(right)
        self._cycles = [*reversed(right), family.cycle(self._played), *left]
        self.turns_both_ways = bool(right and left)

    def cycle(self, correction_m: float) -> Cycle:
        """The cycle as near to the correction as the bound, the legs and the servos allow."""
        knot = correction_m / self.gait["stride_m"] / MAX_TURN * _KNOTS + self._straight
        knot = min(max(knot, 0), len(self._cycles) - 1)
        nearest = self._cycles[round(knot)]
        lower, upper = self._cycles[int(knot)], self._cycles[int(np.ceil(knot))]
        angles = lower.angles_rad + knot % 1 * (upper.angles_rad - lower.angles_rad)
        blend = Cycle(angles, nearest.period_s)
        return nearest if self._family.demand.objection(blend) else blend

    def _side(self, sign: int) -> list[Cycle]:
        """One side's cycles. A fast gait has no stride to spare, so its inner legs ease off."""
        cycles: list[Cycle] = []
        easings = [0.0, 0.5, 1.0, 1.5]
        while easings and len(cycles) < _KNOTS:
            turn = MAX_TURN * (len(cycles) + 1) / _KNOTS
            with suppress(Unwalkable):
                cycles.append(self._family.cycle(self._played, 1 - easings[0] * turn, sign * turn))
                continue
            del easings[0]
        return cycles
