"""Detection of a joint that is blocked or limp, well before its servo's overload trip."""

import math
from collections import deque

import numpy as np

from robotrl.body.kinematics import Array

_WINDOW_TICKS = 25
_STILL_RAD = math.radians(2)
# A soft servo sags by several degrees under the robot's weight. One that is merely too slow
# lags by more than this, but keeps moving.
_FAR_RAD = math.radians(15)
_FAR_SHARE = 1 / 3


class StallDetector:
    def __init__(self) -> None:
        self._window: deque[tuple[Array, Array]] = deque(maxlen=_WINDOW_TICKS)

    def stalled_joint(self, commanded: Array, measured: Array) -> int | None:
        """Return the index of a joint that has been still for half a second, far from its goal."""
        self._window.append((measured, np.abs(commanded - measured)))
        if len(self._window) < _WINDOW_TICKS:
            return None
        angles, errors = np.array(self._window).swapaxes(0, 1)
        stuck = (np.ptp(angles, axis=0) < _STILL_RAD) & ((errors > _FAR_RAD).mean(0) > _FAR_SHARE)
        return int(stuck.argmax()) if stuck.any() else None
