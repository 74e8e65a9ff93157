"""The values that a gait's parameters can take, and what is wrong with those that a user gave."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from robotrl.errors import InputError, suggest
from robotrl.gait.footpath import FootPaths
from robotrl.gait.gait import Gait
from robotrl.gait.parameters import FORWARD, Parameter

_ROUNDING = 1e-6  # of a bound: an optimiser may hold it as a float32
_MEANINGFUL = {  # the other parameters are lengths
    "period_s": (0.1, 20.0),
    "duty": (0.1, 0.95),
    "rear_phase": (0.0, 1.0),
    "skew": (-1.0, 1.0),
    "lift_bias": (-1.0, 1.0),
    "forward": (-1.0, 1.0),
}


def extent(name: str, leg_length_m: float) -> tuple[float, float]:
    """The least and the most that a parameter can mean."""
    span_m = round(2 * leg_length_m, 3)
    return _MEANINGFUL.get(name, (-span_m if name.endswith("offset_m") else 0.0, span_m))


@dataclass(frozen=True)
class Domain:
    """Checks users' parameters, bounds and gaits for one robot."""

    robot: str
    names: list[str]  # the parameters that every gait must have
    leg_length_m: float
    paths: FootPaths

    def fault_in(self, name: str, value: object, within: Parameter | None = None) -> str | None:
        """Says why a parameter cannot take this value, if there is a reason.

        Bounds only limit a search. Without `within`, any value that describes a gait will do.
        """
        if name not in (names := [*self.names, FORWARD.name]):
            return f"unknown parameter. {suggest(str(name), names)}"
        if value is None:
            return "the value is missing. Write one."
        low, high = (within.low, within.high) if within else extent(name, self.leg_length_m)
        if isinstance(value, np.ndarray | np.generic) and value.shape == ():
            value = value.item()
        slack = _ROUNDING * max(abs(low), abs(high))
        if not isinstance(value, int | float | Fraction):
            return f"{value!r:.40} is not a number. Give one from {low:g} to {high:g}."
        if not low - slack <= value <= high + slack:
            return (
                f"{value!r:.40} is out of range for {self.robot}. "
                f"Give a number from {low:g} to {high:g}."
            )
        return None

    def fault_in_bounds(self, name: str, ends: tuple[float | None, float | None]) -> str | None:
        """Says why a parameter cannot have these bounds, if there is a reason."""
        given = [end for end in ends if end is not None]
        if not given:
            return "the value is missing. Give one, or a low and a high bound."
        problem = next(filter(None, (self.fault_in(name, end) for end in given)), None)
        if not problem and name == "stride_m" and min(given) <= 0:
            return "a search needs a stride. Give one above 0."
        if not problem and given != sorted(given):
            return f"{given[0]:g} is above {given[1]:g}. Give the low bound first."
        return problem

    def checked(self, gait: Mapping[str, float], bounds: tuple[Parameter, ...] = ()) -> Gait:
        """Makes a gait of what a script or a file gave. Raises `InputError` if it is none."""
        names, within = self.names, {each.name: each for each in bounds}
        if not isinstance(gait, Mapping):
            raise InputError(f"gait: give a dict with a value for each of {', '.join(names)}.")
        for name, value in gait.items():
            if problem := self.fault_in(name, value, within.get(name)):
                raise InputError(f"gait, {name}: {problem}")
        if missing := [name for name in names if name not in gait]:
            raise InputError(f"gait: missing {', '.join(missing)}. Give all twelve parameters.")
        whole = Gait(gait)
        if problem := self.paths.fault_in(whole.waveform):
            raise InputError(f"gait: {problem}. Check the robot, or correct the waveform.")
        return Gait(
            {k: float(gait[k]) for k in (*names, FORWARD.name) if k in gait}, whole.waveform
        )

    def widened(self, parameter: Parameter) -> Parameter:
        """Moves each bound out by half the range, as far as that means something."""
        least, most = extent(parameter.name, self.leg_length_m)
        if parameter.name == "stride_m":  # a search needs one
            least = parameter.low / 2
        half = (parameter.high - parameter.low) / 2
        low, high = max(parameter.low - half, least), min(parameter.high + half, most)
        return replace(parameter, low=round(low, 5), high=round(high, 5))

    def clipped(self, gait: Gait) -> Gait:
        """The nearest gait that means something, in few digits."""
        return gait | {
            name: round(float(np.clip(value, *extent(name, self.leg_length_m))), 5)
            for name, value in gait.items()
        }
