"""Imitation: the parameters, and any waveform, whose feet follow a joint table's most closely."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.errors import InputError
from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.gait.period import SteadyCycles, find_steady_cycles
from robotrl.gait.space import SearchSpace
from robotrl.gait.table import JointTable, mostly_outside
from robotrl.gait.waveform import TERMS, Waveform

# A faithful fit misses by less than each of these shares.
_OF_LEG_LENGTH, _OF_MOTION = 0.04, 0.4
_PERIOD_TOLERANCE = 0.03
# A gait walks like the table only if its feet land at the same times and sweep as far.
_AXIS_WEIGHTS, _SWEEP_WEIGHT = np.array([1, 1, 3]), 1.5
_PHASES, _DUTIES = 12, 3  # the grid of first guesses
_STARTS = 4
_GRID_ROWS = 120
_WAVE_COST = 0.15  # against the error, so that the parameters say all that they can
# A waveform must take this share of the error that is not noise, and of the tolerance.
_WORTHWHILE = 0.2
_STEP = 5e-3  # of a range or the tolerance, for slopes


@dataclass(frozen=True, eq=False)
class Fit:
    """The gait fitted to a joint table, and how closely it follows the table's feet."""

    gait: Gait  # within the bounds, and walkable
    period_s: float  # the table's
    cycles: float  # of the table, that were used
    phases: Array  # of its rows
    table_feet_m: Array  # (rows, legs, 3)
    fitted_feet_m: Array  # at the same moments
    scatter_m: float  # the table's own noise: no gait could fit closer
    shortfall: str | None  # why the gait is not the table's, if it is not
    notes: tuple[str, ...]  # how the table was read

    @property
    def errors_m(self) -> Array:
        """Shaped (rows, legs)."""
        errors: Array = np.linalg.norm(self.fitted_feet_m - self.table_feet_m, axis=-1)
        return errors

    @property
    def rms_error_m(self) -> float:
        return math.sqrt(np.mean(self.errors_m**2))


def fit_table(table: JointTable, family: GaitFamily) -> Fit:
    """Finds the gait whose foot paths come closest to the table's."""
    space = SearchSpace(family, family.usual_parameters)
    steady = find_steady_cycles(table)
    _require_reachable(table, steady, space)
    problem = _Problem(steady, space)
    gait, phase = problem.solve(slack=0)
    walkable, objection = _nearest_walkable(problem, gait, phase, space)
    shaped, shaped_phase = problem.shaped(gait, phase)
    feet = problem.placed_feet(gait, phase)
    if problem.gains(feet, problem.placed_feet(shaped, shaped_phase)):
        nearest, cause = _nearest_walkable(problem, shaped, shaped_phase, space)
        if not (cause and problem.is_close(feet)):  # or else the parameters alone do better
            gait, phase, walkable, objection = shaped, shaped_phase, nearest, cause
    return Fit(
        walkable,
        steady.period_s,
        steady.cycles,
        steady.times_s / steady.period_s % 1,
        problem.feet,
        problem.placed_feet(walkable, phase),
        problem.scatter_m,
        _shortfall(problem, gait, phase, space) or objection,
        table.notes,
    )


class _Problem:
    """The least-squares problem at the feet. The table's phase replaces the known period."""

    def __init__(self, steady: SteadyCycles, space: SearchSpace) -> None:
        self._space, self._steady, self.period_s = space, steady, steady.period_s
        self._cycles = steady.times_s / steady.period_s
        self.feet = space.family.kinematics.feet(steady.angles_rad)
        self._sweep_m = self._sweep(self.feet)
        self.scatter_m = steady.scatter(self.feet)
        motion_m = math.sqrt(self.feet.var(axis=0).sum(axis=-1).mean())
        self.tolerance_m = min(
            _OF_LEG_LENGTH * space.family.kinematics.leg_length_m, _OF_MOTION * motion_m
        )
        self._low, high = np.array([(p.low, p.high) for p in space.parameters]).T
        self._range = high - self._low
        self._phase, self._rear, self._duty = map(
            space.names.index, ("period_s", "rear_phase", "duty")
        )

    def solve(self, slack: float, waveform: Waveform | None = None) -> tuple[Gait, float]:
        """Fits the gait and the table's phase. `slack` widens the bounds by that many ranges."""
        from scipy.optimize import least_squares  # slow to import

        def residuals(point: Array) -> Array:
            return self._residuals(*self._unpack(point, waveform))

        solutions = [
            least_squares(residuals, guess, bounds=self._bounds(slack), max_nfev=40, ftol=1e-6)
            for guess in self._guesses()
        ]
        return self._unpack(min(solutions, key=lambda solution: solution.cost).x, waveform)

    def shaped(self, gait: Gait, phase: float) -> tuple[Gait, float]:
        """Fits again from this gait, with a waveform for what the parameters cannot say."""
        from scipy.optimize import approx_fprime, least_squares

        free = np.repeat(self._space.family.paths.free_axes[..., None], len(TERMS), axis=-1)
        stride_m, count = round(max(gait.stride_m, self.tolerance_m), 6), len(self._low)

        def unpack(point: Array) -> tuple[Gait, float]:
            numbers = np.zeros(free.shape)
            numbers[free] = point[count:] * self.tolerance_m
            return self._unpack(point[:count], Waveform.of(numbers, stride_m))

        def residuals(point: Array) -> Array:
            cost = _WAVE_COST * math.sqrt(len(self.feet)) * point[count:]
            return np.append(self._residuals(*unpack(point)), cost)

        def jacobian(point: Array) -> Array:
            # In steps that the waveform's rounding does not swallow.
            return np.asarray(approx_fprime(point, residuals, _STEP))

        low, high = self._bounds(slack=0)
        guess = self._space.point(gait).clip(low, high)
        guess[self._phase], waves = phase, (0, free.sum())
        bounds = (
            np.pad(low, waves, constant_values=-np.inf),
            np.pad(high, waves, constant_values=np.inf),
        )
        return unpack(
            least_squares(
                residuals, np.pad(guess, waves), jacobian, bounds, max_nfev=8, ftol=1e-3
            ).x
        )

    def gains(self, before: Array, after: Array) -> bool:
        """Whether the second feet are worth a waveform: closer, by more than noise explains."""
        misfit_m, left_m = self._misfit_m(before), self._misfit_m(after)
        least_m = _WORTHWHILE * max(misfit_m, self.tolerance_m, self.scatter_m)
        return misfit_m - left_m > least_m or left_m <= self.tolerance_m < misfit_m

    def _bounds(self, slack: float) -> tuple[Array, Array]:
        low, high = np.full(len(self._low), -slack, float), np.full(len(self._low), 1.0 + slack)
        # A negative stride half a cycle later is a false minimum, and a duty of 0 or 1 no gait.
        for index, name in enumerate(self._space.names):
            least, most = (0.05, 0.95) if name == "duty" else (0, np.inf)
            if name == "duty" or name.endswith(("stride_m", "lift_m")):
                low[index] = max(low[index], (least - self._low[index]) / self._range[index])
                high[index] = min(high[index], (most - self._low[index]) / self._range[index])
        # Phases go all the way round, so a bound would be a wall in the middle of a valley.
        low[[self._phase, self._rear]], high[[self._phase, self._rear]] = -np.inf, np.inf
        return low, high

    def placed_feet(self, gait: Gait, phase: float) -> Array:
        """The feet as the joints place them: a leg of two cannot put its foot just anywhere."""
        kinematics = self._space.family.kinematics
        wanted = self._space.family.paths.feet(gait, self._cycles + phase)
        return kinematics.feet(kinematics.solve(wanted)[0])

    def is_close(self, feet: Array) -> bool:
        return self._misfit_m(feet) <= self.tolerance_m

    def _misfit_m(self, feet: Array) -> float:
        """The RMS error, less the table's noise."""
        squared_m2 = float(((feet - self.feet) ** 2).sum(axis=-1).mean())
        return math.sqrt(max(squared_m2 - self.scatter_m**2, 0))

    def walks_backwards(self) -> bool:
        """Whether the feet go back while raised: by the signed area of their paths."""
        order = np.argsort(self._cycles % 1)
        x, z = (self._steady.smoothed(self.feet[..., axis])[order] for axis in (0, 2))
        areas_m2 = (z * (np.roll(x, -1, axis=0) - np.roll(x, 1, axis=0))).sum(axis=0) / 2
        return bool(areas_m2.mean() < -(self.tolerance_m**2))

    def ideal_feet(self, gait: Gait, phase: float) -> Array:
        """The feet as if every leg could reach."""
        wanted = self._space.family.paths.feet(gait, self._cycles + phase)
        return np.where(self._space.family.kinematics.controlled, wanted, self.feet)

    def _guesses(self) -> list[Array]:
        """The best few starting points on a grid of timings, which cause all the local minima."""
        start, guesses = self._space.point(self._space.start).clip(0.01, 0.99), []
        rows = np.random.default_rng(0).permutation(len(self.feet))[:_GRID_ROWS]
        phases, duties = np.arange(_PHASES) / _PHASES, (np.arange(_DUTIES) + 0.5) / _DUTIES
        for timing in product(phases, phases, duties):
            guesses.append(start.copy())
            guesses[-1][[self._phase, self._rear, self._duty]] = timing

        def cost(point: Array) -> float:
            gait, phase = self._unpack(point)
            feet = self._space.family.paths.feet(gait, self._cycles[rows] + phase)
            return float(np.sum((feet - self.feet[rows]) ** 2))

        return sorted(guesses, key=cost)[:_STARTS]

    def _residuals(self, gait: Gait, phase: float) -> Array:
        feet = self.ideal_feet(gait, phase)
        sweep_m = (self._sweep(feet) - self._sweep_m) * math.sqrt(feet[..., 0].size)
        residuals_m: Array = np.append((feet - self.feet) * _AXIS_WEIGHTS, _SWEEP_WEIGHT * sweep_m)
        return residuals_m / self.tolerance_m

    def _sweep(self, feet: Array) -> float:
        """How far the feet go from front to back."""
        return float(np.ptp(self._steady.smoothed(feet[..., 0]), axis=0).mean())

    def _unpack(self, point: Array, waveform: Waveform | None = None) -> tuple[Gait, float]:
        values = (self._low + self._range * point).tolist()
        gait = Gait(zip(self._space.names, values, strict=True), waveform)
        gait |= {"period_s": self.period_s, "rear_phase": gait["rear_phase"] % 1}
        return gait, float(point[self._phase])


def _shortfall(problem: _Problem, gait: Gait, phase: float, space: SearchSpace) -> str | None:
    if problem.walks_backwards():  # with low steps, its feet are close to a forward gait's
        return _OUTSIDE_FAMILY
    wanted = Gait().timed(problem.period_s)
    if not problem.is_close(problem.placed_feet(gait, phase)):
        wanted, phase = problem.solve(slack=3, waveform=gait.waveform)
        if not problem.is_close(problem.ideal_feet(wanted, phase)):
            return _OUTSIDE_FAMILY
    beyond = [
        f"{p.name} {wanted[p.name]:.3g} (bounds {p.low:g} to {p.high:g})"
        for p in space.parameters
        if p.name in wanted
        and abs(wanted[p.name] - min(max(wanted[p.name], p.low), p.high))
        > _PERIOD_TOLERANCE * (p.high - p.low if p.name != "period_s" else wanted[p.name])
    ]
    if beyond:
        return f"it lies outside the bounds of {space.family.body.name}, at {', '.join(beyond)}"
    return _OUTSIDE_FAMILY if len(wanted) > 1 else None


_OUTSIDE_FAMILY = (
    "a fit only makes gaits that walk forwards, with left and right half a cycle "
    "apart, and each foot on a smooth path that mirrors its partner's"
)


def _nearest_walkable(
    problem: _Problem, gait: Gait, phase: float, space: SearchSpace
) -> tuple[Gait, str | None]:
    """The gait, drawn towards the start until it is walkable, in the same order of footfalls.

    With it comes the cause, if it had to be drawn so far that it is no longer the table's.
    """
    point = space.point(gait).clip(0, 1)
    start = space.point(space.start | {"rear_phase": gait["rear_phase"]})
    objection = None
    for share in np.linspace(0, 1, 21):
        nearest = space.around(gait.blended(space.start, share)).gait(
            point + share * (start - point)
        )
        if not (cause := space.family.objection(nearest)):
            is_in_time = math.isclose(nearest.period_s, gait.period_s, rel_tol=_PERIOD_TOLERANCE)
            is_faithful = is_in_time and problem.is_close(problem.placed_feet(nearest, phase))
            return nearest, None if is_faithful else objection
        objection = objection or f"{space.family.body.name} cannot walk the closest fit: {cause}"
    return space.as_played(space.start), objection


def _require_reachable(table: JointTable, steady: SteadyCycles, space: SearchSpace) -> None:
    """Refuses a joint that is mostly beyond its limits, which noise cannot explain."""
    outside = mostly_outside(steady.angles_rad, space.family.body)
    if outside.any():
        joint = space.family.body.joints[outside.argmax()]
        raise InputError(
            f"{table.path}: {joint.name} is mostly outside its limits of {joint.min_deg:g} to "
            f"{joint.max_deg:g} deg. Check --robot, the column's unit, and its sign and zero."
        )
