"""Turns the move that a gradient asks for into a step that ends on a gait which may be kept."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from robotrl.learn.method import Array, Problem

SHORTENINGS = (1.0, 0.5, 0.25)
COOLING_STRIDES = (0.97, 0.93)
_LEAST_STEP = 0.125  # of a move
_CREEPS = 0.1, 0.04  # of a move, since heat may rise steeply on every side of a design
_LEANS = (0.25, 0.5, 0.8)  # of a step's length
_COOL = 0.96  # of the heat that may be tried. A kept gait must be a little cooler than that
_KEPT_AIM = 0.985  # of the heat that may be kept
_MOST_CORRECTION = 0.08  # of that heat. A step that overshoots further is shortened instead


@dataclass(frozen=True)
class Stepper:
    """`sizes` are the perturbations, and `trimmed` cancels a gait's veer.

    `heat_slope` is of the logarithm of the twins' heat around a design, for each perturbation.
    """

    problem: Problem
    sizes: Array
    trimmed: Callable[[Array], Array]
    heat_slope: Array | None

    def end(self, origin: Array, move: Array) -> Array:
        """Where the step ends, which is at its origin if every way is barred."""
        if not move.any():
            return origin
        slope = self.heat_slope
        ends = self._cool_ends(origin, move) if slope is None else self._along(origin, move, slope)
        return next(ends, origin)

    def cooler(self, origin: Array, move: Array) -> Array:
        """Where a step to shed heat ends. Only the robot's next walks can tell if it did."""
        ends = (self._reached(origin, share * move) for share in SHORTENINGS)
        shorter = (self.problem.shortened(origin, share) for share in COOLING_STRIDES[::-1])
        return next(filter(self.problem.walkable, chain(ends, shorter)), origin)

    def _along(self, origin: Array, move: Array, slope: Array) -> Iterator[Array]:
        """Takes what room a design has left for heat, and then follows that limit."""
        problem = self.problem
        warming = self.sizes * slope / max(float(slope @ slope), 1e-12)  # by a factor of e

        def excess(point: Array) -> float:
            return math.log(max(problem.kept_heat(point), 1e-9) / _KEPT_AIM)

        own, rise = min(excess(origin), _MOST_CORRECTION), float(slope @ (move / self.sizes))
        for share in (*SHORTENINGS, *_CREEPS):
            part = share * move - max(own + share * rise, 0) * warming
            for _ in range(2):
                end = self._reached(origin, part)
                if not problem.walkable(end):
                    break
                if problem.may_keep(end):
                    yield end
                if not 0 < excess(end) < _MOST_CORRECTION:
                    break
                part -= excess(end) * warming

    def _cool_ends(self, origin: Array, move: Array) -> Iterator[Array]:
        problem = self.problem
        most_heat = max(problem.heat(origin), _COOL)
        if problem.heat((origin + move).clip(0, 1)) > most_heat:
            move = self._no_hotter(origin, move)
        is_free = not (problem.is_designed or problem.may_keep(problem.start))  # it began too hot
        for part in self._variants(origin, move) if move.any() else ():
            end = self._reached(origin, part)
            is_cool = problem.walkable(end) and problem.heat(end) <= most_heat
            # The quick estimate of heat would lead to gaits that must be given up in the end.
            if is_cool and (problem.may_keep(end) or is_free):
                yield end

    def _reached(self, origin: Array, move: Array) -> Array:
        return self.trimmed((origin + move).clip(0, 1))

    def _variants(self, origin: Array, move: Array) -> Iterator[Array]:
        """The move, shorter ones, ones with a cooler stride, and last a very short one.

        One that would topple a twin leans to a steadier gait.
        """
        problem = self.problem
        lean = np.zeros(len(move)) if problem.steadier is None else problem.steadier.copy()
        lean[lean * move < -_LEANS[0] * abs(lean) * abs(move).max()] = 0  # it would undo the move
        lean *= np.linalg.norm(move) / max(float(np.linalg.norm(lean)), 1e-9)
        for share in SHORTENINGS:
            yield share * move
            if not problem.is_steady(self._reached(origin, share * move)):
                yield from (share * (move + each * lean) for each in _LEANS)
        halfway = (origin + move / 2).clip(0, 1)
        yield from (problem.shortened(halfway, share) - origin for share in COOLING_STRIDES)
        yield _LEAST_STEP * move

    def _no_hotter(self, origin: Array, move: Array) -> Array:
        """The move, less its part towards more heat, or towards what the legs cannot reach."""
        sizes, heat = self.sizes, self.problem.heat
        sides = np.where(move < 0, -1.0, 1.0)
        heats = [heat((origin + nudge).clip(0, 1)) for nudge in np.diag(sides * sizes)]
        is_blocked = np.isinf(heats)
        rise = np.where(is_blocked, 0, sides * np.subtract(heats, heat(origin)))
        free = np.where(is_blocked, 0, move / sizes)
        along: Array = sizes * (free - rise * max(free @ rise, 0) / max(rise @ rise, 1e-12))
        return along
