"""Finding the period of a joint table, and the stretch of it that walks steadily."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.errors import InputError
from robotrl.gait.repeats import first_repeat_s
from robotrl.gait.table import PERIOD_LIMITS_S, JointTable

_STILL_RAD = math.radians(0.5)
_BREAK_S, _BREAK_ROWS = 0.25, 20  # a gap longer than both is a break in the log
_MOST_CYCLES = 12  # a controller's period wanders, so more would blur the average
_MOST_ROWS = 1000
_HARMONICS = 8
_STEADY = 0.85  # of the full swing


@dataclass(frozen=True, eq=False)
class SteadyCycles:
    """The rows of a table that hold steady, whole cycles."""

    times_s: Array  # from 0
    angles_rad: Array
    period_s: float

    @property
    def cycles(self) -> float:
        return float(self.times_s[-1] + np.diff(self.times_s).mean()) / self.period_s

    def smoothed(self, values: Array) -> Array:
        """Filters (rows, n) values, keeping only what repeats from cycle to cycle."""
        basis, inverse = self._smoothing
        return basis @ (inverse @ values)

    @cached_property
    def _smoothing(self) -> tuple[Array, Array]:
        basis = _fourier_basis(self.times_s, self.period_s)
        return basis, np.linalg.pinv(basis, 1e-8).astype(np.float64)

    def scatter(self, values: Array) -> float:
        """The RMS length of the noise in (rows, n, size) values: what no smooth cycle follows."""
        if len(values) < 4 * _HARMONICS:  # too few to tell noise from shape
            return 0.0
        variance = _residual_variance(self.times_s, values.reshape(len(values), -1), self.period_s)
        return math.sqrt(variance / values.shape[1])


def find_steady_cycles(table: JointTable) -> SteadyCycles:
    table = _unbroken(table)
    times_s, angles = table.times_s, table.angles_rad
    if angles.std(axis=0).max() < _STILL_RAD:
        raise InputError(f"{table.path}: no joint moves. Give a table of the robot walking.")
    period_s = first_repeat_s(times_s, angles)
    if period_s is not None and times_s[-1] < 1.25 * period_s and _leads_back(angles):
        period_s = None  # a pause across the table's ends only looks like a repeat
    if period_s is None or times_s[-1] < 1.1 * period_s:
        period_s = _single_cycle_period_s(table, period_s)
    else:
        times_s, angles = _steadiest(times_s, angles, period_s)
    if len(times_s) > _MOST_ROWS:  # at random, since every nth row could beat with the cycle
        inner = np.random.default_rng(0).permutation(len(times_s) - 2)[: _MOST_ROWS - 2]
        rows = np.r_[0, np.sort(inner) + 1, -1]
        times_s, angles = times_s[rows], angles[rows]
    if times_s[-1] > 1.5 * period_s:
        period_s = _refined_period_s(times_s, angles, period_s)
    if not PERIOD_LIMITS_S[0] <= period_s <= PERIOD_LIMITS_S[1]:
        raise InputError(
            f"{table.path}: a cycle takes {period_s:.4g} s here, and must take "
            f"{PERIOD_LIMITS_S[0]:g} to {PERIOD_LIMITS_S[1]:g} s. Check the unit of time."
        )
    return SteadyCycles(times_s, angles, period_s)


def _unbroken(table: JointTable) -> JointTable:
    """The longest stretch without a break, timed from 0."""
    gaps_s = np.diff(table.times_s)
    breaks = np.flatnonzero(gaps_s > max(_BREAK_S, _BREAK_ROWS * np.median(gaps_s))) + 1
    rows = max(np.split(np.arange(len(table.times_s)), breaks), key=len)
    return JointTable(
        table.path, table.times_s[rows] - table.times_s[rows[0]], table.angles_rad[rows]
    )


def _single_cycle_period_s(table: JointTable, repeat_s: float | None) -> float:
    """The period of a table of about one cycle, whose last row may repeat its first or not."""
    times_s, angles = table.times_s, table.angles_rad
    moves = np.linalg.norm(np.diff(angles, axis=0), axis=1)
    seam = float(np.linalg.norm(angles[-1] - angles[0]))
    step_s = times_s[-1] / len(moves)
    if repeat_s is not None and repeat_s < times_s[-1] - step_s / 2:
        return repeat_s
    steps = 1 if seam <= moves.max() else _seam_steps(angles)
    if seam > (4 if steps == 1 else 2) * moves.max():
        raise InputError(
            f"{table.path}: the poses never repeat, and the last does not lead back to the "
            "first. Give at least one whole cycle of steady walking."
        )
    if seam < 0.25 * min(moves[0], moves[-1]):
        return float(times_s[-1])
    return float(times_s[-1] + step_s * max(steps or 1, 1))


def _seam_steps(angles: Array) -> int | None:
    """How many rows' time lies between the last and the first, if any joint can tell.

    A foot that drops there makes a long move in one row's time, so only the joints that keep
    their speed on both sides are asked.
    """
    before, after = (angles[-1] - angles[-3]) / 2, (angles[2] - angles[0]) / 2
    slower, faster = np.sort(np.abs([before, after]), axis=0)
    steady = (before * after > 0) & (slower > 0.5 * faster)
    if steady.sum() < 2:
        return None
    steps = (angles[0] - angles[-1])[steady] / (np.sign(after) * faster)[steady]
    return math.floor(float(np.quantile(steps, 0.3, method="lower")) + 0.3)


def _leads_back(angles: Array) -> bool:
    """Whether the move from the last row to the first is just one more, and no step back."""
    before, seam, after = np.diff(angles[[-2, -1, 0, 1]], axis=0)
    largest = np.linalg.norm(np.diff(angles, axis=0), axis=1).max()
    return bool(seam @ (before + after) >= 0 and np.linalg.norm(seam) <= largest)


def _steadiest(times_s: Array, angles: Array, period_s: float) -> tuple[Array, Array]:
    """The longest run of cycles with the full swing, without standing, ramps and pauses."""
    starts = np.unique(times_s // period_s, return_index=True)[1]
    if len(starts) > 3:
        swings = np.array([np.linalg.norm(c.std(axis=0)) for c in np.split(angles, starts[1:])])
        steady = swings >= _STEADY * np.median(swings[swings >= swings.max() / 2])
        edges = np.flatnonzero(np.diff(np.r_[False, steady, False])).reshape(-1, 2)
        first, end = edges[np.diff(edges).argmax()]
        if end - first > 3:  # the cycles next to a ramp or a pause may hold some of it
            first, end = first + (first > 0), end - (end < len(starts) - 1)
        rows = slice(starts[first], np.r_[starts, len(times_s)][min(end, first + _MOST_CYCLES)])
        if rows.stop - rows.start >= _HARMONICS:
            times_s, angles = times_s[rows], angles[rows]
    return times_s - times_s[0], angles


def _refined_period_s(times_s: Array, angles: Array, period_s: float) -> float:
    """The period near this one at which the rows fold best onto one curve."""
    width_s = 0.4 * period_s * min(period_s / times_s[-1], 0.25)
    for _ in range(4):
        periods_s = period_s + np.linspace(-width_s, width_s, 11)
        period_s = min(periods_s, key=lambda tried_s: _residual_variance(times_s, angles, tried_s))
        width_s /= 5
    return float(period_s)


def _residual_variance(times_s: Array, values: Array, period_s: float) -> float:
    """The variance that a smooth curve of this period leaves, summed over the columns."""
    basis = _fourier_basis(times_s, period_s)
    residuals = values - basis @ np.linalg.lstsq(basis, values)[0]
    return float((residuals**2).sum() / (len(basis) - basis.shape[1]))


def _fourier_basis(times_s: Array, period_s: float) -> Array:
    harmonics = np.arange(min(_HARMONICS, len(times_s) // 4) + 1)
    turns = np.outer(times_s, harmonics) * math.tau / period_s
    return np.hstack([np.cos(turns), np.sin(turns[:, 1:])])
