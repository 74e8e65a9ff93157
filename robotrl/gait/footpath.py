"""Where the feet go: a straight push along the ground, and a half-ellipse back."""

import numpy as np

from robotrl.body.kinematics import Array, Kinematics
from robotrl.errors import InputError
from robotrl.gait.gait import Gait


class FootPaths:
    """Legs take their parts from where they stand, so any number of pairs will do."""

    def __init__(self, kinematics: Kinematics) -> None:
        self._hips_m = kinematics.hips[:, 2].mean()  # hips may differ, but the floor is level
        self._standing = kinematics.standing_feet
        left = self._standing[:, 1] > self._standing[:, 1].mean()
        if 2 * left.sum() != len(left):
            raise InputError(
                f"legs: {left.sum()} feet stand on the left and {(~left).sum()} on the right, "
                "but gaits need pairs. Check each origin_m in the robot file: y points left."
            )
        self._side = np.where(left, 1.0, -1.0)
        self._row = np.empty(len(left))
        for side in (left, ~left):
            self._row[side] = np.argsort(np.argsort(-self._standing[side, 0]))
        self._rearness = self._row / self._row.max()
        # How each foot moves to turn the body left: a skew of 1 stops the left feet.
        x, y, _ = (self._standing - self._standing.mean(axis=0)).T
        self._turning = np.column_stack([-y, x]) / np.abs(y).mean()

    def leg_phases(self, gait: Gait, cycles: Array) -> Array:
        """Shaped (times, legs). A foot is down from phase 0 until the duty."""
        lags = self._row * gait["rear_phase"] + (self._side < 0) / 2
        phases: Array = (cycles[:, None] - lags) % 1
        return phases

    def feet(self, gait: Gait, cycles: Array, forward: float = 1.0, turn: float = 0.0) -> Array:
        """Shaped (times, legs, 3). `forward` scales the stride and `turn` adds to the skew."""
        phase, duty = self.leg_phases(gait, cycles), gait["duty"]
        swing = np.pi * np.maximum(phase - duty, 0) / (1 - duty)
        along = np.where(phase < duty, 0.5 - phase / duty, -0.5 * np.cos(swing))
        arch = np.sin(swing) * (1 - gait["lift_bias"] * np.cos(swing))
        forward *= gait.direction
        stride = gait["stride_m"] * ([forward, 0] + (gait["skew"] + turn) * self._turning)
        feet = np.empty((*phase.shape, 3))
        feet[..., :2] = self._standing[:, :2] + stride * along[..., None]
        feet[..., 0] += self._blend(gait, "offset_m")
        feet[..., 2] = self._hips_m - self._blend(gait, "height_m")
        feet[..., 2] += self._blend(gait, "lift_m") * arch
        return feet

    def collision(self, feet: Array, radius_m: float) -> tuple[int, int] | None:
        """Two legs whose feet would meet, or cross from left to right, if there are any."""
        gaps = feet[:, :, None, :2] - feet[:, None, :, :2]
        opposite = (self._row[:, None] == self._row) & (self._side[:, None] > self._side)
        clash = np.hypot(gaps[..., 0], gaps[..., 1]).min(axis=0) < radius_m
        clash |= opposite & (gaps[..., 1].min(axis=0) < 2 * radius_m)
        np.fill_diagonal(clash, False)
        return tuple(np.argwhere(clash)[0]) if clash.any() else None

    def _blend(self, gait: Gait, name: str) -> Array:
        front, rear = gait[f"front_{name}"], gait[f"rear_{name}"]
        blended: Array = front + (rear - front) * self._rearness
        return blended
