"""Brings a step back within the gaits that may be kept, so that a search slides along their edge.

Merely shortening the step would stall there. Sliding trades one parameter for another, such as a
slower period for a longer stride. It asks only the twins, and costs no walk.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, minimize

from robotrl.learn.method import Array, Problem

SHORTER = 0.3  # of a step that was barred, for a second try
_HEAT_ROOM = 0.015  # below a limit, as a logarithm
_TRIES = 5  # for each share
_WAY_OUT = 33  # gaits along a step
_LEAN = 0.25  # of a step's length, towards a steadier gait
# In perturbations.
_REACHES, _REACH_ROOM = np.geomspace(0.02, 2.5, 15), 0.1
_FARTHEST_COOLING = 5.0


class _Walls(NamedTuple):
    """Limits, taken as flat. A gait breaks each by its excess, which grows by its row of slopes."""

    point: Array
    excesses: Array
    slopes: Array  # for one perturbation


@dataclass(frozen=True)
class Edge:
    """Finds the allowed gait nearest to a wanted one, by cutting planes.

    Distance is counted in the perturbations `sizes`. Unless `must_keep`, a gait that may be walked
    will do.
    """

    problem: Problem
    origin: Array
    sizes: Array
    must_keep: bool = True

    def end(self, *choices: Array) -> Array:
        """The end of a step to the first of these gaits that it can near, or else its origin."""
        ends = map(self._nearest, choices if self.problem.fits(self.origin) else ())
        return next((end for end in ends if end is not None), self.origin)

    def _nearest(self, wanted: Array) -> Array | None:
        """Each limit that a gait breaks adds walls, behind which the next try stays."""
        problem, origin, walls = self.problem, self.origin, list[_Walls]()
        length = self._apart(origin, wanted)
        # Any further from the wanted gait than the origin is, a step would lose.
        farthest = length + _FARTHEST_COOLING * (not problem.may_keep(origin))
        if self.must_keep and problem.is_designed and length > 1:
            walls.append(self._origins_walls)
        for _ in range(_TRIES):
            point = self._behind(walls, wanted)
            if self._apart(point, wanted) > farthest:
                break
            if not problem.fits(point):
                broken = self._fit_wall(point)
            elif problem.heat(point) > 1:
                broken = self._heat_walls(point, problem.heat(point))
            elif not problem.is_steady(point):
                broken = self._steady_wall(point, length)
            elif not self.must_keep or problem.may_keep(point):
                return point
            elif problem.kept_heat(point) > 1:
                broken = self._heat_walls(point, problem.kept_heat(point))
            else:
                break
            if not broken.slopes.any():
                break
            walls.append(broken)
        return None

    def _behind(self, walls: list[_Walls], wanted: Array) -> Array:
        """The nearest point within the walls and the bounds."""
        if not (walls := [each for each in walls if each.slopes.any()]):
            return wanted.clip(0, 1)
        rooms = [
            each.slopes @ ((each.point - wanted) / self.sizes) - each.excesses for each in walls
        ]
        move: Array = minimize(
            lambda move: (move @ move / 2, move),
            np.zeros(len(wanted)),
            jac=True,
            method="SLSQP",
            bounds=Bounds(-wanted / self.sizes, (1 - wanted) / self.sizes),
            constraints=LinearConstraint(np.vstack([w.slopes for w in walls]), ub=np.hstack(rooms)),
        ).x
        return (wanted + move * self.sizes).clip(0, 1)

    def _fit_wall(self, point: Array) -> _Walls:
        """Finds where the step stops fitting, and how far each parameter must move to mend that."""
        fits, way = self.problem.fits, np.linspace(self.origin, point, _WAY_OUT)
        outside = way[bisect_left(way, True, key=lambda each: not fits(each))]
        slope = np.zeros(len(point))
        for place, nudge in enumerate(np.diag(self.sizes)):
            for side in (1, -1):
                ray = (outside + side * _REACHES[:, None] * nudge).clip(0, 1)
                if (first := bisect_left(ray, True, key=fits)) < len(ray):
                    slope[place] -= side / _REACHES[first]
        size = float(np.linalg.norm(slope)) or 1
        return _Walls(outside, np.array([1 / size + _REACH_ROOM]), slope[None] / size)

    @cached_property
    def _origins_walls(self) -> _Walls:
        """A design is at the limit of heat already."""
        return self._heat_walls(self.origin, self.problem.kept_heat(self.origin))

    def _heat_walls(self, point: Array, share_of_limit: float) -> _Walls:
        """One for each servo, since a good gait heats several about equally."""
        sides = np.vstack([point + side * np.diag(self.sizes) for side in (1, -1)]).clip(0, 1)
        sides = np.array([each if self.problem.fits(each) else point for each in sides])
        logs = np.log(self.problem.servo_heats(np.vstack([point, sides])))
        spans = np.diag(np.subtract(*np.split(sides, 2))) / self.sizes
        slopes = np.subtract(*np.split(logs[1:], 2)).T / np.where(spans, spans, 1)
        excesses = logs[0] - logs[0].max() + math.log(share_of_limit) + _HEAT_ROOM
        return _Walls(point, excesses, slopes)

    def _steady_wall(self, point: Array, length: float) -> _Walls:
        """The usual way to a steadier gait does not hold near a design."""
        problem = self.problem
        way = 0 * point if problem.steadier is None or problem.is_designed else problem.steadier
        slope = -way / self.sizes
        return _Walls(point, np.array([_LEAN * length * np.linalg.norm(slope)]), slope[None])

    def _apart(self, first: Array, second: Array) -> float:
        return float(np.linalg.norm((first - second) / self.sizes))
