"""Brings a step back within the gaits that may be kept, so that a search slides along their edge.

Merely shortening the step would stall there. Sliding trades one parameter for another, such as a
slower period for a longer stride. It asks only the twins, and costs no walk.
"""

import numpy as np

from robotrl.learn.method import Array, Problem

_COOL = 0.95  # of the heat that may be tried. A hotter gait can seldom be kept
_HEAT_ROOM = 0.02
_COOLER = 0.04  # than a gait that may be tried, but not kept
_CORRECTIONS = 18
_CORRECTION = 0.2  # of the step's length
_SHORTENINGS = (1.0, 0.5, 0.25)


def within_limits(problem: Problem, centre: Array, wanted: Array) -> Array:
    """The wanted gait, or one near it that fits, is cool and is steady, or else the centre."""
    length = float(np.linalg.norm(wanted - centre))
    most_heat = float(np.clip(problem.heat(centre), _COOL, 1))
    slope: Array | None = None  # of the heat, which is slow to find
    steadier = problem.steadier
    if steadier is None or not steadier.any():
        steadier = centre - wanted
    for share in _SHORTENINGS if length else ():
        point, size = wanted - (1 - share) * (wanted - centre), _CORRECTION * share * length
        for _ in range(_CORRECTIONS):
            if not problem.fits(point):
                correction = size * _unit(_way_to_fit(problem, point, centre, size))
            elif problem.heat(point) > most_heat:
                slope = _heat_slope(problem, point, size) if slope is None else slope
                excess = problem.heat(point) - most_heat + _HEAT_ROOM
                newton = excess / (float(np.linalg.norm(slope)) or 1)
                correction = -_unit(slope) * min(newton, share * length)
            elif not problem.is_steady(point):
                correction = size * _unit(steadier)
            elif problem.may_keep(point):
                return point
            else:
                most_heat = problem.heat(point) - _COOLER
                continue
            point = (point + correction).clip(0, 1)
    return centre


def _way_to_fit(problem: Problem, point: Array, centre: Array, size: float) -> Array:
    """The parameters that can each make the gait fit with the least move, or else the way back."""
    for nudge in (size, 2 * size, 4 * size):
        fitting = [
            [problem.fits((point + move).clip(0, 1)) for move in sign * nudge * np.eye(len(point))]
            for sign in (1, -1)
        ]
        way: Array = np.subtract(*np.array(fitting, dtype=float))
        if way.any():
            return way
    return centre - point


def _heat_slope(problem: Problem, point: Array, size: float) -> Array:
    """Finite differences of the heat, each taken on a side where the gait fits."""
    here, slope = problem.heat(point), np.zeros(len(point))
    for place, nudge in enumerate(size * np.eye(len(point))):
        sides = (each for each in (point + nudge, point - nudge) if 0 <= each[place] <= 1)
        nudged = next(filter(problem.fits, sides), None)
        if nudged is not None:
            slope[place] = (problem.heat(nudged) - here) / (nudged - point)[place]
    return np.where(np.isfinite(slope), slope, 0.0)


def _unit(direction: Array) -> Array:
    return direction / (float(np.linalg.norm(direction)) or 1)
