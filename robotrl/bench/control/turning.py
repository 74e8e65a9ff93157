"""A gait's turning cycles, which the steering controller asks for by a correction to its stride."""

from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.gait.gait_set import Anchor, GaitSet
from robotrl.gait.rough_set import nominal_motion, stride_anchor

MAX_TURN = 0.6  # as `GaitFamily.cycle` takes it
_SHARES = (1.0, 0.5, 0.25, 0.1)  # of it. A long stride has little reach to spare, and needs little
_KNOTS = 3  # on each side of straight
_EASINGS = (0.0, 0.5, 1.0, 1.5)


class TurningCycles:
    """A gait set of one row, worked out beforehand so that no pose waits for it."""

    def __init__(self, family: GaitFamily, gait: Gait) -> None:
        self.gait, self._family, self._played = gait, family, family.as_played(gait)
        for share in _SHARES:
            self.most_turn = share * MAX_TURN
            right, left = self._side(-1), self._side(1)
            if right and left:
                break
        motion = nominal_motion(family, self._played, (1, 0))
        straight = Anchor(*motion, self._played, family.cycle(self._played))
        self._set = GaitSet(tuple((anchor,) for anchor in (*reversed(right), straight, *left)))
        self.turns_both_ways = bool(right and left)

    def cycle(self, correction_m: float) -> Cycle:
        """The cycle as near to the correction as the bound, the legs and the servos allow."""
        stride = 1.0, correction_m / self.gait.stride_m
        command = nominal_motion(self._family, self._played, stride)
        blend = self._set.cycle(*command)
        if not self._family.demand.objection(blend):
            return blend
        return max(self._set.weights(*command), key=lambda each: each[1])[0].cycle

    def _side(self, sign: int) -> list[Anchor]:
        """One side's anchors. A fast gait has no stride to spare, so its inner legs ease off."""
        anchors = []
        for knot in range(1, _KNOTS + 1):
            turn = self.most_turn * knot / _KNOTS
            strides = ((1 - easing * turn, sign * turn) for easing in _EASINGS)
            if not (anchor := stride_anchor(self._family, self._played, strides)):
                break
            anchors.append(anchor)
        return anchors
