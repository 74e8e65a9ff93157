"""Packs many cycles into little flash, by storing each shape of a joint's motion only once.

Legs make the same motions at different times, and a right turn mirrors a left one. So a joint's
track through a cycle is kept as a shape, shifted in time, scaled and offset.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from robotrl.body.kinematics import Array

MOST_SHAPES = 256
_FULL, _UNIT_GAIN = 127, 128  # a shape's largest value, and the one that a gain is the angle for
_TRACK_BYTES = 6


class Track(NamedTuple):
    """angle = middle + gain * shape[frame + shift] / 128, as `Track` in sketch/types.h."""

    shape: int
    shift: int
    middle: int
    gain: int


@dataclass(frozen=True)
class Packed:
    shapes: list[list[int]]
    tracks: list[Track]

    @property
    def curves(self) -> Array:
        """The angles that a sketch gets back, shaped (tracks, frames)."""
        return np.array(
            [
                middle + gain * np.roll(self.shapes[shape], -shift) / _UNIT_GAIN
                for shape, shift, middle, gain in self.tracks
            ]
        )

    @property
    def size_bytes(self) -> int:
        return sum(map(len, self.shapes)) + _TRACK_BYTES * len(self.tracks)


def pack(curves: Array, tolerance: float) -> Packed:
    """Packs (tracks, frames) angles. A shape is used again if it comes within the tolerance."""
    frames = curves.shape[1]
    shifted = (np.arange(frames)[:, None] + np.arange(frames)) % frames
    shapes: list[Array] = []
    directions = np.empty((0, frames))  # of each shape at each shift
    tracks = {}

    def fit(curve: Array, shape: int, shift: int) -> tuple[Track, float]:
        levels = shapes[shape][shifted[shift]] / _UNIT_GAIN
        gain = round(np.cov(curve, levels, bias=True)[0, 1] / (levels.var() or 1))
        rest = curve - gain * levels
        middle = round((rest.max() + rest.min()) / 2)
        return Track(shape, shift, middle, gain), float(np.abs(rest - middle).max())

    for number in np.argsort(-np.ptp(curves, axis=1), kind="stable"):  # the most exacting first
        curve, error = curves[number], np.inf
        if shapes:
            track, error = fit(curve, *divmod(int(np.abs(directions @ curve).argmax()), frames))
        if error > tolerance:
            swing = curve - (curve.max() + curve.min()) / 2
            shapes.append(np.rint(_FULL * swing / (swing.max() or 1)))
            centred = shapes[-1] - shapes[-1].mean()
            directions = np.vstack([directions, centred[shifted] / (np.linalg.norm(centred) or 1)])
            track, _ = fit(curve, len(shapes) - 1, 0)
        tracks[number] = track
    levels = [shape.astype(int).tolist() for shape in shapes]
    return Packed(levels, [tracks[number] for number in sorted(tracks)])
