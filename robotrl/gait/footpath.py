"""Where the feet go: a straight push along the ground, a half-ellipse back, and any waveform."""

import numpy as np

from robotrl.body.kinematics import Array, Kinematics
from robotrl.errors import InputError
from robotrl.gait.gait import Gait
from robotrl.gait.waveform import AXES, COSINES, MEAN, SINES, Waveform

_SWING = (np.arange(31) + 1)[:, None] / 32  # the moments of a swing at which its height is kept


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
        self._leg_length_m = kinematics.leg_length_m
        # Shaped (rows, axes): whether both legs of a row can move their feet along an axis.
        rows = np.unique(self._row)
        self.free_axes = np.array([kinematics.controlled[self._row == r].all(axis=0) for r in rows])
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
        forward *= gait.direction
        shares = [forward, 0] + (gait["skew"] + turn) * self._turning
        stride = gait["stride_m"] * shares
        feet = np.empty((*phase.shape, 3))
        feet[..., :2] = self._standing[:, :2] + stride * along[..., None]
        feet[..., 0] += self._blend(gait, "offset_m")
        feet[..., 2] = self._hips_m - self._blend(gait, "height_m")
        feet[..., 2] += self._lift_m(gait, swing)
        if gait.waveform:
            feet += self._waves_m(gait, gait.waveform.numbers(gait.stride_m), phase, swing, shares)
        return feet

    def _lift_m(self, gait: Gait, swing: Array) -> Array:
        arch = np.sin(swing) * (1 - gait["lift_bias"] * np.cos(swing))
        lift_m: Array = self._blend(gait, "lift_m") * arch
        return lift_m

    def _waves_m(
        self, gait: Gait, numbers: Array, phase: Array, swing: Array, shares: Array
    ) -> Array:
        """What a waveform adds to the feet, given each leg's share of the stride along x and y.

        A leg that strides backwards plays it backwards about mid-stance, which negates the sines.
        One with no stride keeps only what cannot push: the means, and an even rise and fall.
        """
        numbers, duty, share = numbers[self._row.astype(int)], gait["duty"], shares[:, 0]

        def summed(wave: np.ufunc, terms: slice, phase: Array) -> Array:
            angles = 2 * np.pi * (phase - duty / 2)[..., None, None] * [1, 2]
            total: Array = (wave(angles) * numbers[..., terms]).sum(axis=-1)
            return total

        ones, way = np.ones_like(share), share.clip(-1, 1)
        even, odd = summed(np.cos, COSINES, phase), summed(np.sin, SINES, phase)
        waves_m: Array = numbers[..., MEAN] + even * np.column_stack([abs(share), abs(share), ones])
        waves_m += odd * np.column_stack([share, share, way])
        waves_m[..., 1] *= self._side
        waves_m[..., 1] += odd[..., 0] * shares[:, 1]  # the push bends with the stride, in a turn
        # The sines may be what lifts a foot, so an arch makes up the height that they gave.
        aloft = duty + (1 - duty) * _SWING
        heights_m = self._lift_m(gait, np.pi * _SWING) + summed(np.cos, COSINES, aloft)[..., 2]
        sines_m = summed(np.sin, SINES, aloft)[..., 2]
        lacking_m = (heights_m + sines_m).max(axis=0) - (heights_m + way * sines_m)
        waves_m[..., 2] += (lacking_m / np.sin(np.pi * _SWING)).min(axis=0).clip(0) * np.sin(swing)
        return waves_m

    def fault_in(self, waveform: Waveform | None) -> str | None:
        """Says why a waveform is not one for these legs, if there is a reason."""
        if waveform is None:
            return None
        if (given := len(waveform.rows)) != (rows := len(self.free_axes)):
            return f"the robot has {rows} rows of legs, and the waveform has {given}"
        sizes_m = np.abs(waveform.numbers()).max(axis=-1)
        for row, axis in np.argwhere(sizes_m > self._leg_length_m * self.free_axes):
            where = f"`{AXES[axis]}` in row {row + 1} of the waveform"
            if not self.free_axes[row, axis]:
                return f"{where} needs legs of three joints"
            return f"{where} reaches {sizes_m[row, axis]:g} m, which is longer than a leg"
        return None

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
