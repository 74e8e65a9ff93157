"""The search space: the part of a gait family that a method may try, as a unit cube."""

from collections.abc import Iterator, Sequence

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.errors import InputError
from robotrl.gait.family import GaitFamily
from robotrl.gait.footpath import GaitParameters
from robotrl.gait.nominal_speed import nominal_speed_m_s
from robotrl.gait.parameters import FORWARD, Parameter

_SLOWINGS = (1.02, 1.04, 1.07, 1.1, 1.15, 1.2)
_STEPS_BACK = 6


class SearchSpace:
    """Maps gaits to points and back. A point has an entry, from 0 to 1, for each free parameter."""

    def __init__(self, family: GaitFamily, parameters: Sequence[Parameter] | None = None) -> None:
        self.family = family
        self.parameters = tuple(parameters or family.parameters)
        self.free = [each for each in self.parameters if each.low < each.high]
        if not self.free:
            raise InputError("Every parameter is fixed, so there is nothing to search. Free one.")
        self.names = [each.name for each in self.free]
        self._low, self._high = np.array([(each.low, each.high) for each in self.free]).T
        self._period = next(each for each in self.parameters if each.name == "period_s")

    @property
    def start(self) -> dict[str, float]:
        return {each.name: each.start for each in self.parameters}

    def point(self, gait: GaitParameters) -> Array:
        values = [gait.get(name, FORWARD.start) for name in self.names]
        point: Array = (values - self._low) / (self._high - self._low)
        return point

    def values(self, points: Array) -> dict[str, Array]:
        """Each parameter's value at each row of points."""
        free = (self._low + (self._high - self._low) * points).T
        fixed = {each.name: np.full(len(points), each.low) for each in self.parameters}
        return fixed | dict(zip(self.names, free, strict=True))

    def gait(self, point: Array) -> dict[str, float]:
        """The gait at a point, as the robot would play it."""
        values = self.values(point[None])
        gait = self.clipped({name: float(value.round(6)[0]) for name, value in values.items()})
        return self.as_played(gait)

    def clipped(self, gait: GaitParameters) -> dict[str, float]:
        """The nearest gait within the bounds."""
        return {p.name: min(max(gait.get(p.name, p.start), p.low), p.high) for p in self.parameters}

    def as_played(self, gait: GaitParameters) -> dict[str, float]:
        return self.family.as_played(gait, self._period)

    def easing(self, point: Array, start: Array) -> Iterator[Array]:
        """The point, then ever gentler ones: slower steps, and then the way back to the start."""
        yield point
        gait, last = self.gait(point), point
        for slowing in _SLOWINGS if self._period.name in self.names else ():
            last = self.point(self.clipped(gait | {"period_s": slowing * gait["period_s"]}))
            yield last
        yield from np.linspace(last, start, _STEPS_BACK, endpoint=False)[1:]

    def nominal_speeds_m_s(self, points: Array) -> Array:
        return nominal_speed_m_s(self.values(points))

    def walkable(self, point: Array) -> bool:
        return self.family.objection(self.gait(point)) is None
