"""How a robot lies, as far as its IMU shows."""

import math
from bisect import bisect
from typing import NamedTuple

from robotrl.body.imu import up_vector

BELLY, BACK = "belly", "back"
POSITIONS = (BELLY, "left side", "right side", "nose", "tail", BACK)
_BANDS_DEG = (0, 35, 50, 65, 80, 105, 150)  # of tilt. The first is the belly, and the last the back


class Attitude(NamedTuple):
    """What is lowest, and the least tilt of the band that the robot is in."""

    position: str
    tilt_deg: int


LEVEL = Attitude(BELLY, 0)
ATTITUDES = (
    LEVEL,
    *(Attitude(position, band) for position in POSITIONS[1:-1] for band in _BANDS_DEG[1:-1]),
    Attitude(BACK, _BANDS_DEG[-1]),
)


def attitude_of(roll_rad: float, pitch_rad: float) -> Attitude:
    """It goes by which way is up, because roll means nothing on the nose or the tail."""
    forward, left, up = up_vector(roll_rad, pitch_rad)
    band = _BANDS_DEG[bisect(_BANDS_DEG, math.degrees(math.acos(up))) - 1]
    if band in (_BANDS_DEG[0], _BANDS_DEG[-1]):
        return Attitude(BACK if band else BELLY, band)
    if abs(left) > abs(forward):
        return Attitude("right side" if left > 0 else "left side", band)
    return Attitude("tail" if forward > 0 else "nose", band)
