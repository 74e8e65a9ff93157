"""The search space: the part of a gait family that a method may try, as a unit cube."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.errors import InputError
from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.gait.nominal_speed import push_speed_m_s
from robotrl.gait.parameters import FORWARD, Bounds, Parameter, with_bounds
from robotrl.gait.traits import USUAL_FALL_LOG_ODDS, USUAL_LENGTHS

_SLOWINGS = (1.02, 1.04, 1.07, 1.1, 1.15, 1.2)
_STEPS_BACK = 6


class SearchSpace:
    """Maps gaits to points and back. A point has an entry, from 0 to 1, for each free parameter.

    Whatever the parameters leave out comes from `base`.
    """

    def __init__(
        self,
        family: GaitFamily,
        parameters: Sequence[Parameter] | None = None,
        base: Gait | None = None,
    ) -> None:
        self.family = family
        self.parameters = tuple(parameters or family.parameters)
        self.start = Gait.starting(self.parameters)  # the cautious gait, within these bounds
        self.base = base or self.start
        self.free = [each for each in self.parameters if each.low < each.high]
        if not self.free:
            raise InputError("Every parameter is fixed, so there is nothing to search. Free one.")
        self.names = [each.name for each in self.free]
        self._low, self._high = np.array([(each.low, each.high) for each in self.free]).T
        self._period = next(each for each in self.parameters if each.name == "period_s")

    def within(self, bounds: Bounds) -> "SearchSpace":
        return SearchSpace(self.family, with_bounds(self.parameters, bounds), self.base)

    def around(self, base: Gait) -> "SearchSpace":
        return SearchSpace(self.family, self.parameters, base)

    @property
    def lengths(self) -> Array:
        """The share of each range over which the robot's walk changes a good deal."""
        return np.array([USUAL_LENGTHS[each.name] / self._widening(each) for each in self.free])

    @property
    def fall_log_odds(self) -> Array:
        """What each whole range adds to the log-odds of a fall."""
        return np.array([USUAL_FALL_LOG_ODDS.get(p.name, 0) * self._widening(p) for p in self.free])

    def _widening(self, parameter: Parameter) -> float:
        """How many times its usual range a parameter has here, if that is more than once."""
        is_level = self.directions(np.ones((1, len(self.free))))[0] <= 0
        usual = self.family.level_parameters if is_level else self.family.usual_parameters
        ranges = {each.name: each.high - each.low for each in usual}
        return max((parameter.high - parameter.low) / (ranges.get(parameter.name) or math.inf), 1)

    @property
    def trim(self) -> int | None:
        """The place in a point of the parameter that cancels a veer, if it is free."""
        return self.names.index("skew") if "skew" in self.names else None

    def point(self, gait: Gait) -> Array:
        values = [gait[name] for name in self.names]
        point: Array = (values - self._low) / (self._high - self._low)
        return point

    def values(self, points: Array) -> dict[str, Array]:
        """Each parameter's value at each row of points."""
        free = (self._low + (self._high - self._low) * points).T
        lows = self.base.going(self.base.direction) | {p.name: p.low for p in self.parameters}
        fixed = {name: np.full(len(points), value) for name, value in lows.items()}
        return fixed | dict(zip(self.names, free, strict=True))

    def directions(self, points: Array) -> Array:
        return self.values(points)[FORWARD.name]

    def turn_shares(self, points: Array) -> Array:
        return self.values(points)["skew"]

    def gait(self, point: Array) -> Gait:
        """The gait at a point, as the robot would play it."""
        values = (self._low + (self._high - self._low) * point).round(6).tolist()
        gait = self.base | dict(zip(self.names, values, strict=True))
        return self.as_played(gait | self.clipped(gait))

    def clipped(self, gait: Gait) -> Gait:
        """The nearest gait within the bounds. It goes forwards, unless they say otherwise."""
        return Gait({p.name: min(max(gait[p.name], p.low), p.high) for p in self.parameters})

    def holds(self, gait: Gait) -> bool:
        """Whether the gait has about the same as this space's gaits in all that is not searched."""
        fixed = {FORWARD.name, *self.start}.difference(self.names)
        return all(math.isclose(gait[name], self.start[name], rel_tol=0.02) for name in fixed)

    def as_played(self, gait: Gait) -> Gait:
        return self.family.as_played(gait, self._period)

    def easing(self, point: Array, start: Array) -> Iterator[Array]:
        """The point, then ever gentler ones: slower steps, and then the way back to the start."""
        yield point
        gait, last = self.gait(point), point
        for slowing in _SLOWINGS if self._period.name in self.names else ():
            last = self.point(self.clipped(gait.slower(slowing)))
            yield last
        yield from np.linspace(last, start, _STEPS_BACK, endpoint=False)[1:]

    def backing_off(self, gait: Gait) -> Iterator[Gait]:
        """The gait, then the way to the cautious trot, and on to small, slow, level steps."""
        yield gait
        level = self.start | self.family.level_start
        gentler = (self.clipped(level.gentler(share).timed(math.inf)) for share in (0.6, 0.0))
        for origin, target in pairwise((gait, self.start, *gentler)):
            points = np.linspace(self.point(origin), self.point(target), 11)
            for share, point in zip(np.linspace(0, 1, 11), points, strict=True):
                yield self.around(origin.blended(target, share)).gait(point)

    def nominal_speeds_m_s(self, points: Array) -> Array:
        return push_speed_m_s(self.values(points))

    def walkable(self, point: Array) -> bool:
        return self.family.objection(self.gait(point)) is None
