"""A joint's limits in the robot file: the model's own, as far as its servo can turn."""

import math
from dataclasses import dataclass

from robotrl.body.catalogue import bus_driver
from robotrl.body.description import Body
from robotrl.setup.urdf.overrides import Notes
from robotrl.setup.urdf.parts import RigidPart

_HOBBY_TRAVEL_DEG = 180
_BUS_TRAVEL_DEG = 300  # the rest of a turn tells a sagging joint from one at its other end
GUESSED_TRAVEL_DEG = 160  # a hobby servo's, less an allowance for fitting its horn


@dataclass(frozen=True)
class Limits:
    """The range that a model gives a joint, which is never exceeded, and the most of it to use."""

    low_deg: float
    high_deg: float
    travel_deg: float
    is_real: bool  # not a placeholder

    @classmethod
    def of(cls, part: RigidPart, servo: str) -> "Limits":
        low, high = (100 * min(max(math.degrees(end), -360), 360) for end in part.range_rad)
        travel_deg = _BUS_TRAVEL_DEG if bus_driver(servo) else _HOBBY_TRAVEL_DEG
        is_real = part.limits_rad is not None
        return cls(
            math.ceil(low - 1e-4) / 100,
            math.floor(high + 1e-4) / 100,
            travel_deg if is_real else GUESSED_TRAVEL_DEG,
            is_real,
        )

    def around(self, angle_deg: float, span_deg: float | None = None) -> tuple[float, float]:
        """The part of the range, as long as the travel, that is most nearly centred on an angle."""
        span_deg = span_deg or self.travel_deg
        low = max(min(round(angle_deg) - span_deg / 2, self.high_deg - span_deg), self.low_deg)
        return round(low, 2), round(min(low + span_deg, self.high_deg), 2)


def note_limits(body: Body, limits: list[Limits], notes: Notes) -> None:
    """Notes every joint whose limits are not the model's."""
    narrowed, guessed = [], []
    for joint, given in zip(body.joints, limits, strict=True):
        kept = f"{joint.min_deg:g} to {joint.max_deg:g}"
        if not given.is_real:
            guessed.append(f"{joint.name} {kept}")
        elif (joint.min_deg, joint.max_deg) != (given.low_deg, given.high_deg):
            narrowed.append(f"{joint.name} {kept}, not {given.low_deg:g} to {given.high_deg:g}")
    keys = "min_deg and max_deg in the robot file"
    if narrowed:
        travel_deg = max(given.travel_deg for given in limits)
        notes.guess(
            f"A servo turns {travel_deg:g} deg, which narrows these limits: {'; '.join(narrowed)}",
            f"{keys}, and us_per_deg for a servo that turns further",
        )
    if guessed:
        notes.guess(
            f"No real limits, so a servo's travel around the stand: {'; '.join(guessed)}",
            f"`robotrl calibrate`, or {keys}",
        )
