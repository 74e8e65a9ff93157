"""A robot's speed towards a wall, from its range sensor's echoes."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from robotrl.body.kinematics import Array

_FEWEST_PAIRS = 5
_NEARLY_FULL_STRIDE = 0.75
_SAME_PHASE_S = 0.045  # over half the time between pings
_STRAY_M = 0.06  # from the median of its neighbours
_START_HEADINGS_RAD = np.radians(np.arange(-35, 35.1, 0.5))
_START_HEADING_SD_RAD = np.radians(12)  # it is put down by eye, and twists as it stands up
# A narrow beam reads long on a slant. A wide one finds the wall's nearest point all the same.
_HALF_BEAMS_RAD = np.radians([0, 15])
_ECHOES_PER_READING = 2  # the body's surge makes neighbouring errors alike
_PLAUSIBLE = 2.0  # log-likelihood below the best
_LEAST_SD_M = 0.001


class Echo(NamedTuple):
    """One range reading, with the state of the walk when it came."""

    stride_time_s: float
    range_m: float  # along the beam, levelled
    turned_rad: float  # since the walk began
    cycles: float
    share: float  # of the full stride


def speed_m_s(echoes: Sequence[Echo], period_s: float) -> float:
    """The median of the slopes between pairs of echoes (Theil and Sen), which ignores strays."""
    times_s, ranges_m, turns_rad, cycles, shares = np.array(echoes).T
    distances_m = _wall_distances_m(times_s, ranges_m, turns_rad)
    spans_s, turns = times_s[:, None] - times_s, cycles[:, None] - cycles
    apart = spans_s > spans_s.max() / 3
    # The body surges within a cycle, which cancels between echoes at the same phase.
    in_stride = shares > _NEARLY_FULL_STRIDE
    in_phase = np.abs(turns - np.maximum(turns.round(), 1)) * period_s < _SAME_PHASE_S
    whole = apart & in_phase & in_stride & in_stride[:, None]
    pairs = whole if whole.sum() >= _FEWEST_PAIRS else apart  # or else it was cut short
    return -float(np.median((distances_m[:, None] - distances_m)[pairs] / spans_s[pairs]))


def _wall_distances_m(times_s: Array, ranges_m: Array, turns_rad: Array) -> Array:
    """Takes the slant out of each range.

    Turning towards the wall shortens a slanted beam just as walking does, and the heading at the
    start is unknown. So every heading is tried, and of those that make the echoes a steady walk,
    the one that shows the least travel is taken.
    """
    starts_rad, beams_rad = np.array(list(product(_START_HEADINGS_RAD, _HALF_BEAMS_RAD))).T
    slants_rad = np.abs(starts_rad[:, None] + turns_rad) - beams_rad[:, None]
    distances_m = ranges_m * np.cos(slants_rad.clip(0))
    neighbours_m = np.median(sliding_window_view(np.pad(ranges_m, 2, "reflect"), 5), axis=1)
    kept = np.abs(ranges_m - neighbours_m) < _STRAY_M
    if kept.sum() < _FEWEST_PAIRS:
        return ranges_m
    line = np.vander(times_s[kept], 2)
    fitted = np.linalg.lstsq(line, distances_m[:, kept].T)[0]
    # As shares of the distance, or a steeper slant would seem to fit better by shrinking all.
    misses = (distances_m[:, kept] - (line @ fitted).T) * (ranges_m / distances_m)[:, kept]
    sds_m = np.hypot(np.sqrt((misses**2).mean(axis=1)), _LEAST_SD_M)
    costs = kept.sum() / _ECHOES_PER_READING * np.log(sds_m)
    costs += (starts_rad / _START_HEADING_SD_RAD) ** 2 / 2
    least = np.where(costs <= costs.min() + _PLAUSIBLE, np.abs(fitted[0]), np.inf).argmin()
    chosen: Array = distances_m[least]
    return chosen
