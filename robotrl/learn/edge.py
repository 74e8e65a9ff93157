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

from robotrl.learn.method import Array, Problem, RowFunction

SHARES = 1.0, 0.5, 0.25  # of a step, to try in turn
_HEAT_ROOM = 0.015  # below a limit, as a logarithm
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
    tries: int  # for each wanted gait. One takes about half a second
    must_keep: bool = True
    pinned: int | None = None  # a parameter that stays as it is wanted

    def end(self, *choices: Array) -> Array:
        """The end of a step to the first of these gaits that it can near, or else its origin."""
        distinct = {choice.tobytes(): choice for choice in choices}.values()
        ends = map(self._nearest, distinct if self.problem.fits(self.origin) else ())
        return next((end for end in ends if end is not None), self.origin)

    def _nearest(self, wanted: Array) -> Array | None:
        """Each limit that a try breaks becomes a wall, behind which the later tries stay."""
        problem, origin = self.problem, self.origin
        length = self._apart(origin, wanted)
        # Any further from the wanted gait than the origin is, a step would lose.
        farthest = length + _FARTHEST_COOLING * (not problem.may_keep(origin))
        # A design is near its limit of heat, which any long step will meet.
        will_run_hot = self.must_keep and problem.is_designed and length > 1
        walls = [self._origins_walls] if will_run_hot else []
        for _ in range(self.tries):
            point = self._behind(walls, wanted)
            if self._apart(point, wanted) > farthest:
                break
            if not problem.fits(point):
                broken = self._fit_wall(point)
            elif problem.heat(point) > 1:
                broken = self._heat_walls(point, problem.heat(point), problem.heats)
            elif not problem.is_steady(point):
                broken = self._steady_wall(point, max(length, 1))
            elif not self.must_keep or problem.may_keep(point):
                return point
            elif problem.kept_heat(point) > 1:
                broken = self._heat_walls(point, problem.kept_heat(point), problem.servo_heats)
            else:
                break
            if not broken.slopes.any():
                break
            walls.append(broken)
        return None

    def _behind(self, walls: list[_Walls], wanted: Array) -> Array:
        """The nearest point within the walls and the bounds."""
        walls = [each for each in walls if each.slopes.any()]
        if not walls:
            return wanted.clip(0, 1)
        rooms = [
            each.slopes @ ((each.point - wanted) / self.sizes) - each.excesses for each in walls
        ]
        freedom = (np.arange(len(wanted)) != self.pinned) / self.sizes
        move: Array = minimize(
            lambda move: (move @ move / 2, move),
            np.zeros(len(wanted)),
            jac=True,
            method="SLSQP",
            bounds=Bounds(-wanted * freedom, (1 - wanted) * freedom),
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
        problem = self.problem
        return self._heat_walls(self.origin, problem.kept_heat(self.origin), problem.servo_heats)

    def _heat_walls(self, point: Array, share_of_limit: float, heats: RowFunction) -> _Walls:
        """One for each servo, since a good gait heats several about equally."""
        logs, slopes = self._log_slopes(point, heats)
        return _Walls(point, logs - logs.max() + math.log(share_of_limit) + _HEAT_ROOM, slopes)

    def _steady_wall(self, point: Array, length: float) -> _Walls:
        slopes = self._log_slopes(point, self.problem.tilts)[1]
        return _Walls(point, _LEAN * length * np.linalg.norm(slopes, axis=1), slopes)

    def _log_slopes(self, point: Array, readings: RowFunction) -> tuple[Array, Array]:
        """The logarithm of each reading, and a row of its central differences."""
        sides = np.vstack([point + side * np.diag(self.sizes) for side in (1, -1)]).clip(0, 1)
        sides = np.array([each if self.problem.fits(each) else point for each in sides])
        logs = np.log(readings(np.vstack([point, sides])))
        spans = np.diag(np.subtract(*np.split(sides, 2))) / self.sizes
        return logs[0], np.subtract(*np.split(logs[1:], 2)).T / np.where(spans, spans, 1)

    def _apart(self, first: Array, second: Array) -> float:
        return float(np.linalg.norm((first - second) / self.sizes))
