"""A walk's turning rate, and what it costs in progress along the starting heading."""

import math
from collections.abc import Sequence

import numpy as np

from robotrl.body.kinematics import Array

LONG_WALK_S = 8.0  # gaits are judged by their progress over this long
STEADY_S = 0.7  # between the ramps; less shows neither the speed nor the veer of a long walk
_LEAST_STRAIGHTNESS = 0.3  # a walk that curved more says little about its speed along the curve


def fewest_cycles(period_s: float) -> int:
    """The whole cycles that make a steady walk."""
    return math.ceil(STEADY_S / period_s - 1e-9)


def turn_per_cycle_rad(cycles: Sequence[float], headings_rad: Sequence[float]) -> float | None:
    """The mean turn between moments at the same phase, so that the body's yawing cancels.

    Returns None for less than one whole cycle.
    """
    whole = math.floor(cycles[-1] - cycles[0] + 1e-9) if cycles else 0
    if not whole:
        return None
    lag = max(whole - 1, 1)
    earlier = np.linspace(cycles[0], cycles[-1] - lag, 24)
    before, after = np.interp([earlier, earlier + lag], cycles, headings_rad)
    return float(np.mean(after - before)) / lag


def straightness(turn_rad: Array | float) -> Array:
    """An arc's progress along its starting heading, as a share of its length."""
    share: Array = np.sinc(np.minimum(np.abs(turn_rad) / np.pi, 1))
    return share


def path_speed_m_s(speed_m_s: float, turn_rad_s: float, walked_s: float) -> float:
    """The speed along the arc, from the progress along the starting heading."""
    return speed_m_s / max(float(straightness(turn_rad_s * walked_s)), _LEAST_STRAIGHTNESS)


def long_walk_speed_m_s(speed_m_s: float, turn_rad_s: float, walked_s: float) -> float:
    """The progress that a shorter walk would have made a second, had it kept to its arc."""
    if walked_s >= LONG_WALK_S:
        return speed_m_s
    share = float(straightness(turn_rad_s * LONG_WALK_S))
    return path_speed_m_s(speed_m_s, turn_rad_s, walked_s) * share
