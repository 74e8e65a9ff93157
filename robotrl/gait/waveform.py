"""A waveform: what a gait adds to each foot's path, as a mean and two harmonics along each axis."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from robotrl.body.kinematics import Array
from robotrl.files.schema import Number, Positive, Section


class Wave(Section):
    """Along one axis. The harmonics are of the leg's own phase, counted from mid-stance."""

    mean_m: Number = 0.0
    cos1_m: Number = 0.0
    sin1_m: Number = 0.0
    cos2_m: Number = 0.0
    sin2_m: Number = 0.0


class Row(Section):
    """For a left leg and the right leg opposite."""

    ahead: Wave | None = None
    outward: Wave | None = None
    up: Wave | None = None


AXES, TERMS = tuple(Row.model_fields), tuple(Wave.model_fields)
MEAN, HARMONICS, COSINES, SINES = 0, slice(1, None), slice(1, None, 2), slice(2, None, 2)


class Waveform(Section):
    """The rows run from front to rear. Harmonics along the floor grow with the stride."""

    stride_m: Positive  # at which those are as written
    rows: Annotated[tuple[Row, ...], Field(min_length=1)]

    @classmethod
    def of(cls, numbers: Array, stride_m: float) -> Self:
        """From an array shaped (rows, axes, terms), to the nearest micrometre."""

        def wave(terms: list[float]) -> Wave:
            return Wave(**dict(zip(TERMS, terms, strict=True)))

        rows = (
            Row(**{axis: wave(terms) for axis, terms in zip(AXES, row, strict=True) if any(terms)})
            for row in (numbers.round(6) + 0.0).tolist()  # which leaves no -0.0
        )
        return cls(stride_m=stride_m, rows=tuple(rows))

    def numbers(self, stride_m: float | None = None) -> Array:
        """Shaped (rows, axes, terms): as written, or as they are at another stride."""
        numbers = np.zeros((len(self.rows), len(AXES), len(TERMS)))
        for place, row in enumerate(self.rows):
            for axis, (_, wave) in enumerate(row):
                numbers[place, axis] = [value for _, value in wave] if wave else 0
        if stride_m is not None:
            numbers[:, :2, HARMONICS] *= stride_m / self.stride_m
        return numbers

    @property
    def named(self) -> dict[str, float]:
        """Each number under its own name."""
        return {number_name(*place): float(each) for place, each in np.ndenumerate(self.numbers())}

    def lowered(self, share: float) -> Self:
        """With a share of the rise and fall."""
        numbers = self.numbers()
        numbers[:, 2, HARMONICS] *= share
        return self.of(numbers, self.stride_m)

    def mirrored(self) -> Self:
        """Nose to tail, and backwards in time, so that it still suits going forwards."""
        numbers = self.numbers()[::-1]
        numbers[:, 0] *= -1
        numbers[..., SINES] *= -1
        return self.of(numbers, self.stride_m)


def number_name(row: int, axis: int, term: int) -> str:
    return f"row{row + 1}_{AXES[axis]}_{TERMS[term]}"


def blend(first: Waveform | None, second: Waveform | None, share: float) -> Waveform | None:
    """The waveform that lies a share of the way to the second. None is one of zeros."""
    if share in (0, 1) or first == second:
        return second if share else first
    parts = [(each, weight) for each, weight in ((first, 1 - share), (second, share)) if each]
    stride_m = parts[0][0].stride_m
    return Waveform.of(np.sum([w * each.numbers(stride_m) for each, w in parts], axis=0), stride_m)
