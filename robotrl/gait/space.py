"""The search space: the part of a gait family that a method may try, as a unit cube."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import cycle, filterfalse, islice, pairwise, product

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.errors import InputError
from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.gait.nominal_speed import push_speed_m_s
from robotrl.gait.parameters import FORWARD, Bounds, Parameter, with_bounds
from robotrl.gait.traits import (
    PEAK_HALF_WIDTHS,
    USUAL_FALL_LOG_ODDS,
    USUAL_LENGTHS,
    WAVE_LENGTH,
)
from robotrl.gait.waveform import TERMS, Waveform, number_name

_SLOWINGS = (1.02, 1.04, 1.07, 1.1, 1.15, 1.22, 1.3, 1.45, 1.7)
_STEPS_BACK = 6
_WAVE_REACH = 0.15  # of a leg's length, to either side, for each number of a waveform
_LONG_STRIDE_SLOWING = 1.2
# Times the formula's values, from which the twins may have moved the start far away.
_RUNNING = {"period_s": 0.48, "stride_m": 1.0, "front_lift_m": 0.8, "rear_lift_m": 0.5}
_MIDDLE_DUTY, _LOW_DUTY = 0.56, 0.42  # most designs for speed end near the second
# Shares of each range. A second harmonic heats the servos far more than a first.
_SPREAD, _PEAK_SPREAD, _WAVE_SPREADS = 0.06, 0.025, (0.035, 0.035, 0.035, 0.018, 0.018)


class SearchSpace:
    """Maps gaits to points and back. A point has an entry, from 0 to 1, for each free parameter.

    Whatever is not searched comes from `base`. If the waveform is searched, its numbers follow the
    parameters in a point, as they are at the stride of the base's waveform, or else of the base.
    """

    def __init__(
        self,
        family: GaitFamily,
        parameters: Sequence[Parameter] | None = None,
        base: Gait | None = None,
        searches_waveform: bool = False,
    ) -> None:
        self.family = family
        self.parameters = tuple(parameters or family.parameters)
        self.start = Gait.starting(self.parameters)  # the cautious gait, within these bounds
        self.base = base or self.start
        self.searches_waveform = searches_waveform
        self._wave_stride_m = (self.base.waveform or self.base).stride_m or self.start.stride_m
        axes = family.paths.free_axes & searches_waveform
        self._is_searched = np.repeat(axes[..., None], len(TERMS), axis=-1)
        reach_m = round(_WAVE_REACH * family.kinematics.leg_length_m, 4)
        waves = [
            Parameter(number_name(*place), "m", -reach_m, reach_m, 0.0)
            for place in np.argwhere(self._is_searched)
        ]
        self._free_names = [each.name for each in self.parameters if each.low < each.high]
        self.free = [each for each in self.parameters if each.low < each.high] + waves
        if not self.free:
            raise InputError("Every parameter is fixed, so there is nothing to search. Free one.")
        self.names = [each.name for each in self.free]
        self._low, self._high = np.array([(each.low, each.high) for each in self.free]).T
        self._period = next(each for each in self.parameters if each.name == "period_s")

    def within(self, bounds: Bounds) -> "SearchSpace":
        return SearchSpace(
            self.family, with_bounds(self.parameters, bounds), self.base, self.searches_waveform
        )

    def around(self, base: Gait) -> "SearchSpace":
        return SearchSpace(self.family, self.parameters, base, self.searches_waveform)

    def with_waveform(self) -> "SearchSpace":
        """This space, with the waveform's numbers searched as well."""
        return SearchSpace(self.family, self.parameters, self.base, searches_waveform=True)

    def without_waveform(self) -> "SearchSpace":
        """This space, keeping the base's waveform."""
        return SearchSpace(self.family, self.parameters, self.base)

    def untrimmed(self) -> "SearchSpace":
        """This space with its trim held, if that leaves something: only the robot can set it."""
        held = self.base.turn_share
        return self.within({"skew": (held, held)}) if self.names != ["skew"] else self

    @property
    def spreads(self) -> Array:
        """The share of each range over which a design first casts about."""
        waves = dict(zip(self.names[len(self._free_names) :], cycle(_WAVE_SPREADS)))
        peaks = dict.fromkeys(PEAK_HALF_WIDTHS, _PEAK_SPREAD)
        return np.array([(waves | peaks).get(name, _SPREAD) for name in self.names])

    def hills(self) -> list[Gait]:
        """Where a design begins: the start, a run, and a low, long-striding walk and run.

        Where the legs cannot reach, the stance is levelled, and then the hill is drawn in. One that
        cannot be walked at all, or that the bounds make like another, is left out.
        """
        usual = {each.name: each for each in self.family.usual_parameters}
        low_slung = {name: usual[name].low for name in ("front_height_m", "rear_height_m")}
        low_slung["stride_m"] = usual["stride_m"].high
        low_slung["period_s"] = _LONG_STRIDE_SLOWING * self.start.period_s
        running = {name: share * usual[name].start for name, share in _RUNNING.items()}
        running["lift_bias"] = usual["lift_bias"].high
        loping = running | low_slung | {"period_s": _LONG_STRIDE_SLOWING * running["period_s"]}
        stances, hills = (self.start, self.start | self.family.level_start), list[Gait]()
        shapes: list[dict[str, float]] = [{}, running, low_slung, loping]
        duties = self.start["duty"], _LOW_DUTY, _MIDDLE_DUTY, _LOW_DUTY
        for shape, duty in zip(shapes, duties, strict=True):
            way = (
                stance.blended(stance | shape, tenths / 10) | {"duty": duty}
                for tenths, stance in product(range(10, -1, -1), stances)
            )
            gaits = (self.as_played(self.clipped(gait)) for gait in way)
            hills += islice(filterfalse(self.family.objection, gaits), 1)
        return list(dict.fromkeys(hills))

    @property
    def lengths(self) -> Array:
        """The share of each range over which the robot's walk changes a good deal."""
        return np.array(
            [USUAL_LENGTHS.get(p.name, WAVE_LENGTH) / self._widening(p) for p in self.free]
        )

    @property
    def fall_log_odds(self) -> Array:
        """What each whole range adds to the log-odds of a fall."""
        return np.array([USUAL_FALL_LOG_ODDS.get(p.name, 0) * self._widening(p) for p in self.free])

    def _widening(self, parameter: Parameter) -> float:
        """How many times its usual range a parameter has here, if that is more than once."""
        is_level = self.directions(np.ones((1, len(self.free))))[0] <= 0
        usual = self.family.level_parameters if is_level else self.family.usual_parameters
        ranges = {each.name: each.high - each.low for each in usual}
        return max((parameter.high - parameter.low) / (ranges.get(parameter.name) or math.inf), 1)

    @property
    def trim(self) -> int | None:
        """The place in a point of the parameter that cancels a veer, if it is free."""
        return self.names.index("skew") if "skew" in self.names else None

    def point(self, gait: Gait) -> Array:
        values = [gait[name] for name in self._free_names]
        if gait.waveform and self.searches_waveform:
            values += gait.waveform.numbers(self._wave_stride_m)[self._is_searched].tolist()
        values += [0.0] * (len(self.names) - len(values))
        point: Array = (values - self._low) / (self._high - self._low)
        return point

    def values(self, points: Array) -> dict[str, Array]:
        """Each parameter's value at each row of points."""
        free = (self._low + (self._high - self._low) * points).T
        lows = self.base.going(self.base.direction) | {p.name: p.low for p in self.parameters}
        fixed = {name: np.full(len(points), value) for name, value in lows.items()}
        return fixed | dict(zip(self.names, free, strict=True))

    def directions(self, points: Array) -> Array:
        return self.values(points)[FORWARD.name]

    def turn_shares(self, points: Array) -> Array:
        return self.values(points)["skew"]

    def gait(self, point: Array) -> Gait:
        """The gait at a point, as the robot would play it."""
        values, count = (
            (self._low + (self._high - self._low) * point).round(6),
            len(self._free_names),
        )
        gait = self.base | dict(zip(self._free_names, values[:count].tolist(), strict=True))
        if self.searches_waveform:
            numbers = np.zeros(self._is_searched.shape)
            numbers[self._is_searched] = values.clip(self._low, self._high)[count:]
            gait = gait.shaped(Waveform.of(numbers, self._wave_stride_m) if numbers.any() else None)
        return self.as_played(gait | self.clipped(gait))

    def clipped(self, gait: Gait) -> Gait:
        """The gait with its parameters within the bounds. It goes forwards, unless they differ."""
        inside = {p.name: min(max(gait[p.name], p.low), p.high) for p in self.parameters}
        return Gait(inside, gait.waveform)

    def holds(self, gait: Gait) -> bool:
        """Whether the gait has about the same as this space's gaits in all that is not searched."""
        if not self.searches_waveform and gait.waveform != self.base.waveform:
            return False
        fixed = {FORWARD.name, *self.start}.difference(self.names)
        return all(math.isclose(gait[name], self.start[name], rel_tol=0.02) for name in fixed)

    def as_played(self, gait: Gait) -> Gait:
        return self.family.as_played(gait, self._period)

    def shortened(self, point: Array, share: float) -> Array:
        """The same gait with a share of its stride, if the bounds allow."""
        gait = self.gait(point)
        return self.point(self.clipped(gait | {"stride_m": share * gait.stride_m}))

    def slowing(self, point: Array, most: float = math.inf) -> list[Array]:
        """The point, then ever slower or shorter steps, as far as the bounds allow."""
        gait, points = self.gait(point), [point]
        for factor in (each for each in _SLOWINGS if each <= most):
            points += (
                self.point(self.clipped(gait.slower(factor))),
                self.shortened(point, 1 / factor),
            )
        return list({each.tobytes(): each for each in points}.values())

    def easing(self, point: Array, start: Array) -> list[Array]:
        """The point, then ever gentler ones: slower steps, and then the way back to the start."""
        slowed = self.slowing(point)
        return [*slowed, *np.linspace(slowed[-1], start, _STEPS_BACK, endpoint=False)[1:]]

    def backing_off(self, gait: Gait) -> Iterator[Gait]:
        """The gait, then the way to the cautious trot, and on to small, slow, level steps."""
        yield gait
        level = self.start | self.family.level_start
        gentler = (self.clipped(level.gentler(share).timed(math.inf)) for share in (0.6, 0.0))
        for origin, target in pairwise((gait, self.start, *gentler)):
            points = np.linspace(self.point(origin), self.point(target), 11)
            for share, point in zip(np.linspace(0, 1, 11), points, strict=True):
                yield self.around(origin.blended(target, share)).gait(point)

    def nominal_speeds_m_s(self, points: Array) -> Array:
        """A waveform that is kept is taken to change each gait's speed as it does the base's."""
        if self.searches_waveform:
            return np.array([self.family.nominal_speed_m_s(self.gait(point)) for point in points])
        return push_speed_m_s(self.values(points)) * self._wave_gain

    @cached_property
    def _wave_gain(self) -> float:
        base = self.base | {"stride_m": self._wave_stride_m}
        return self.family.nominal_speed_m_s(base) / push_speed_m_s(base) if base.waveform else 1.0
