"""Finding the readings of a log that failed, and filling them in from their neighbours."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from robotrl.body.description import Body
from robotrl.body.kinematics import Array

Cells = NDArray[np.bool_]  # shaped (rows, joints)

_FEW = 0.1  # of a joint's readings
_WILD_RAD = math.radians(90)  # beyond a limit
_LEAST_SPIKE_RAD = math.radians(15)
_USUAL_STEPS = 4


def lost(angles_rad: Array, body: Body) -> Cells:
    """Readings that are missing, or far beyond any limit, in joints that have only a few such."""
    low_rad = np.minimum(body.min_rad, body.shafts.min_rad) - _WILD_RAD
    high_rad = np.maximum(body.max_rad, body.shafts.max_rad) + _WILD_RAD
    return _if_few(np.isnan(angles_rad) | (angles_rad < low_rad) | (angles_rad > high_rad))


def spikes(times_s: Array, angles_rad: Array, body: Body) -> Cells:
    """Leaps of a row or two, far larger than the joint's usual steps, that no servo could make."""
    around = sliding_window_view(np.pad(angles_rad, ((2, 2), (0, 0)), "reflect"), 5, axis=0)
    usual_rad = np.percentile(np.abs(np.diff(angles_rad, axis=0)), 80, axis=0)
    possible_rad = np.median(np.diff(times_s)) * np.array([s.speed_rad_s for s in body.servos])
    most_rad = np.maximum(_USUAL_STEPS * usual_rad, possible_rad).clip(_LEAST_SPIKE_RAD)
    return _if_few(np.abs(angles_rad - np.median(around, axis=-1)) > most_rad)


def filled(times_s: Array, angles_rad: Array, failed: Cells) -> Array:
    columns = zip(angles_rad.T, ~failed.T, strict=True)
    return np.column_stack([np.interp(times_s, times_s[ok], each[ok]) for each, ok in columns])


def with_ends_repeated(angles_rad: Array, failed: Cells, cycle_rows: float) -> Array:
    """Takes each failed reading that has no good one beyond it from the next cycle inwards."""
    angles_rad, rows = angles_rad.copy(), np.arange(len(angles_rad))
    for column, bad in zip(angles_rad.T, failed.T, strict=True):
        first, last = rows[~bad][[0, -1]]
        for ends, shift in ((rows < first, cycle_rows), (rows > last, -cycle_rows)):
            column[ends] = np.interp(rows[ends] + shift, rows, column)
    return angles_rad


def _if_few(cells: Cells) -> Cells:
    return np.asarray(cells & (cells.mean(axis=0) <= _FEW))
