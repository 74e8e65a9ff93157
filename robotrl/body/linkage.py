"""What lies between a joint and a servo that does not turn it directly."""

import math
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from robotrl.files.schema import Number, Section, Word, refuse_key

Array = NDArray[np.float64]

_Bar = Annotated[Number, Field(ge=0.001, le=2)]
_STEP_DEG = 0.1
_MOST_GEARING = 4.0  # either way. Past it the bars are nearly in line, and may lock or flip
_FAR_RAD = 100.0
LEAST_RATIO = 0.1
MOST_RATIO = 4.0

_Angle = Annotated[Number, Field(ge=-720, le=720)]


class FourBar(Section):
    """Lengths are from pivot to pivot. Angles are from the frame, pointing from horn to arm."""

    frame_m: _Bar  # from the horn's shaft to the arm's
    horn_m: _Bar
    rod_m: _Bar
    arm_m: _Bar
    arm_deg: Annotated[Number, Field(ge=-360, le=360)]  # with the joints at zero
    crossed: bool = False  # the rod crosses the frame, so the horn turns against the arm


class Transfer:
    """The horn's turn for each turn of the arm, in the assembly that the robot stands in.

    It is counted so that it rises with the arm's, and equals it for a parallelogram. Outside
    `reach_rad` it carries on in a straight line, for a twin whose joint has been forced there.
    """

    def __init__(self, bars: FourBar, standing_rad: float) -> None:
        middle = round(180 / _STEP_DEG)
        turns = standing_rad + np.radians(np.arange(-middle, middle + 1) * _STEP_DEG)
        zero_rad = math.radians(bars.arm_deg)
        tips = bars.frame_m + bars.arm_m * np.exp(1j * (zero_rad + turns))
        spans_m = np.abs(tips).clip(1e-9)
        cosines = (bars.horn_m**2 + spans_m**2 - bars.rod_m**2) / (2 * bars.horn_m * spans_m)
        sense = -1 if bars.crossed else 1
        opening = math.copysign(1, tips[middle].imag) * np.arccos(cosines.clip(-1, 1))
        horns = sense * np.unwrap(np.angle(tips)) + opening - zero_rad
        horns -= math.tau * round((horns[middle] - standing_rad) / math.tau)
        rates = np.gradient(horns, turns)
        works = (np.abs(cosines) < 1) & (rates > 1 / _MOST_GEARING) & (rates < _MOST_GEARING)
        works[[0, -1]] = False
        if not works[middle]:
            raise ValueError(
                "its bars do not meet in the standing pose, or lie nearly in line there. Check "
                "their lengths, arm_deg and crossed."
            )
        kept = slice(middle - works[middle::-1].argmin() + 1, middle + works[middle:].argmin())
        turns, horns, rates = turns[kept], horns[kept], rates[kept]
        self.reach_rad = float(turns[0]), float(turns[-1])
        self._turns = np.r_[turns[0] - _FAR_RAD, turns, turns[-1] + _FAR_RAD]
        self._horns = np.r_[horns[0] - _FAR_RAD * rates[0], horns, horns[-1] + _FAR_RAD * rates[-1]]
        self._rates = np.r_[rates[0], rates, rates[-1]]

    def horn(self, arm_rad: Array) -> Array:
        return np.interp(arm_rad, self._turns, self._horns)

    def arm(self, horn_rad: Array) -> Array:
        return np.interp(horn_rad, self._horns, self._turns)

    def rate(self, arm_rad: Array) -> Array:
        """The horn's speed over the arm's."""
        return np.interp(arm_rad, self._turns, self._rates)


class Linkage(Section):
    """servo's angle = servo_four_bar(four_bar(joint's angle) + ratio x angle of `plus`)."""

    four_bar: FourBar | None = None
    plus: Word | None = None  # a joint higher up the same leg
    ratio: Annotated[Number, Field(ge=-MOST_RATIO, le=MOST_RATIO)] | None = None  # 1 if not given
    servo_four_bar: FourBar | None = None
    min_deg: _Angle | None = None  # of the servo
    max_deg: _Angle | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.plus is None:
            if self.ratio is not None or self.servo_four_bar or not self.four_bar:
                raise refuse_key("plus", "the key is missing. Add it, or give only a four_bar.")
        elif self.ratio is not None and abs(self.ratio) < LEAST_RATIO:
            raise refuse_key("ratio", "is next to nothing. Correct it, or remove plus and ratio.")
        return self

    @property
    def share(self) -> float:
        """How much of the other joint's angle is added."""
        return (self.ratio or 1.0) if self.plus else 0.0

    @property
    def has_bars(self) -> bool:
        return bool(self.four_bar or self.servo_four_bar)
