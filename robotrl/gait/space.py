"""All the gaits of one robot: their bounds, and the cycle of joint angles for each."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from robotrl.body.description import Body, Playback
from robotrl.body.kinematics import Array, Kinematics
from robotrl.errors import InputError, suggest
from robotrl.gait.cycle import Cycle, whole_frames
from robotrl.gait.demand import Demand
from robotrl.gait.footpath import FootPaths, Gait
from robotrl.gait.parameters import Parameter, scaled_parameters

FRAMES = 48
_REACH_TOLERANCE_M = 0.0002
_ROOMS = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3)
_ROUNDING = 1e-6  # of a bound: an optimiser may hold it as a float32
_MEANINGFUL = {  # the other parameters are lengths
    "period_s": (0.1, 20.0),
    "duty": (0.1, 0.95),
    "rear_phase": (0.0, 1.0),
    "skew": (-1.0, 1.0),
    "lift_bias": (-1.0, 1.0),
}
_PROBES = 100
_WALKABLE_PROBES = 94  # a margin over the 90% that is promised


class Unwalkable(InputError):
    """The gait is beyond the legs' reach or the servos' endurance."""


class GaitSpace:
    """A point is a gait as an array, each parameter running from 0 to 1 between its bounds."""

    def __init__(self, body: Body, parameters: Sequence[Parameter] | None = None) -> None:
        self.body = body
        self.playback: Playback | None = body.playback
        self.kinematics = Kinematics(body)
        self.paths = FootPaths(self.kinematics)
        self.demand = Demand(body, self.kinematics)
        if parameters is None:
            self._choose_bounds()
        else:
            self._set_bounds(parameters)

    @property
    def start(self) -> dict[str, float]:
        return {parameter.name: parameter.start for parameter in self.parameters}

    def point(self, gait: Gait) -> Array:
        point: Array = (np.array([gait[name] for name in self.names]) - self._low) / self._range
        return point

    def gait(self, point: Array | Sequence[float]) -> dict[str, float]:
        values = np.clip((self._low + self._range * point).round(6), self._low, self._high)
        return dict(zip(self.names, values.tolist(), strict=True))

    def paces_m_s(self, points: Array) -> Array:
        """For each row, the speed if the feet neither slipped nor lagged."""
        gaits = dict(zip(self.names, (self._low + self._range * points).T, strict=True))
        paces: Array = gaits["stride_m"] / (gaits["duty"] * gaits["period_s"])
        return paces

    def problem_with(self, name: str, value: object, bounded: bool = False) -> str | None:
        """Why a parameter cannot take this value, if there is a reason.

        The bounds only limit a search. Without them, any value that describes a gait will do.
        """
        if name not in self.names:
            return f"unknown parameter. {suggest(str(name), self.names)}"
        if value is None:
            return "the value is missing. Write one."
        low, high = self._limits(self.parameters[self.names.index(name)], bounded)
        if isinstance(value, np.ndarray | np.generic) and value.shape == ():
            value = value.item()
        slack = _ROUNDING * max(abs(low), abs(high))
        if not isinstance(value, int | float | Fraction):
            return f"{value!r:.40} is not a number. Give one from {low:g} to {high:g}."
        if not low - slack <= value <= high + slack:
            return (
                f"{value!r:.40} is out of range for {self.body.name}. "
                f"Give a number from {low:g} to {high:g}."
            )
        return None

    def _limits(self, parameter: Parameter, bounded: bool) -> tuple[float, float]:
        if bounded:
            return parameter.low, parameter.high
        span_m = round(2 * self.kinematics.leg_length_m, 3)
        lengths_m = -span_m * parameter.name.endswith("offset_m"), span_m
        low, high = _MEANINGFUL.get(parameter.name, lengths_m)
        return min(low, parameter.low), max(high, parameter.high)

    def checked(self, gait: Gait, bounded: bool = True) -> dict[str, float]:
        if not isinstance(gait, Mapping):
            raise InputError(f"gait: give a dict with a value for each of {', '.join(self.names)}.")
        for name, value in gait.items():
            if problem := self.problem_with(name, value, bounded):
                raise InputError(f"gait, {name}: {problem}")
        if missing := [name for name in self.names if name not in gait]:
            raise InputError(f"gait: missing {', '.join(missing)}. Give all twelve parameters.")
        plain = {name: float(gait[name]) for name in self.names}
        return self.clipped(plain) if bounded else plain

    def clipped(self, gait: Gait) -> dict[str, float]:
        """The nearest gait within the bounds."""
        return {p.name: min(max(gait[p.name], p.low), p.high) for p in self.parameters}

    def as_played(self, gait: Gait) -> dict[str, float]:
        """With the period that the robot would really keep, still within its bounds if it was."""
        if self.playback is None:
            return dict(gait)
        period, frame_s = self.parameters[self.names.index("period_s")], self.playback.frame_s
        period_s = gait["period_s"]
        if period.low <= period_s <= period.high:
            period_s = min(max(period_s, period.low + frame_s / 2), period.high - frame_s / 2)
        return {**gait, "period_s": round(whole_frames(period_s, self.playback) * frame_s, 6)}

    def cycle(self, gait: Gait, forward: float = 1.0, turn: float = 0.0) -> Cycle:
        """The joint angles, checked over the whole cycle. Raises `Unwalkable`.

        `forward` scales the stride (negative walks backwards) and `turn` adds to the skew
        (positive turns left), so `forward=0, turn=1` turns on the spot.
        """
        frames = whole_frames(gait["period_s"], self.playback) if self.playback else FRAMES
        feet = self.paths.feet(gait, np.arange(frames) / frames, forward, turn)
        angles, misses_m = self.kinematics.solve(feet)
        if misses_m.max() > _REACH_TOLERANCE_M:
            leg = self.body.legs[misses_m.max(axis=0).argmax()]
            raise Unwalkable(f"{leg.name} is {misses_m.max() * 1000:.1f} mm short of its foot path")
        return self.playable(Cycle(angles, gait["period_s"]))

    def playable(self, cycle: Cycle) -> Cycle:
        """Any cycle as this robot would play it. Raises `Unwalkable`."""
        played = cycle.rounded(self.playback) if self.playback else cycle
        if objection := self.demand.objection(played):
            raise Unwalkable(objection)
        return played

    def walkable(self, point: Array) -> bool:
        try:
            self.cycle(self.as_played(self.gait(point)))
        except Unwalkable:
            return False
        return True

    def _set_bounds(self, parameters: Sequence[Parameter]) -> None:
        self.parameters = tuple(parameters)
        self.names = [parameter.name for parameter in parameters]
        self._low = np.array([parameter.low for parameter in parameters])
        self._high = np.array([parameter.high for parameter in parameters])
        self._range = self._high - self._low

    def _choose_bounds(self) -> None:
        """The widest bounds within which nearly every gait is walkable."""
        for room in _ROOMS:
            self._set_bounds(scaled_parameters(self.body, self.kinematics, room))
            try:
                self.cycle(self.start)
            except Unwalkable as error:
                cause = str(error)
                continue
            if self._mostly_walkable():
                return
            cause = "too many gaits near the standing pose are beyond its reach, limits or servos"
        raise InputError(
            f"{self.body.name} cannot walk: {cause}. In the robot file, check the servo, the "
            "masses, and that stand_deg bends the legs and lies well inside the limits."
        )

    def _mostly_walkable(self) -> bool:
        # A Latin hypercube, so that few probes cover every parameter's whole range.
        levels = np.tile((np.arange(_PROBES) + 0.5) / _PROBES, (len(self.names), 1))
        failures = 0
        for probe in np.random.default_rng(0).permuted(levels, axis=1).T:
            failures += not self.walkable(probe)
            if failures > _PROBES - _WALKABLE_PROBES:
                return False
        return True
