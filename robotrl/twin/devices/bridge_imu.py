"""The attitude that the bridge firmware reports, given how it was told that its IMU lies."""

import math

import numpy as np

from robotrl.body.imu import up_vector
from robotrl.body.kinematics import Array

_LEAST_LEVEL = 0.1  # as in attitude.cpp


class BridgeImu:
    """Mountings are matrices from the IMU's axes to the robot's."""

    def __init__(self, mounted: Array) -> None:
        self._mounted = mounted
        self._on_floor = mounted  # the IMU's axes, as columns
        self.roll_rad = self.pitch_rad = self.heading_rad = self.turned_rad = 0.0

    def follow(self, attitude_rad: tuple[float, float, float], told: Array) -> None:
        """Take the robot's next roll, pitch and heading."""
        before, self._on_floor = self._on_floor, _axes(*attitude_rad) @ self._mounted
        (x0, y0, _), (x1, y1, _) = before @ told[0], self._on_floor @ told[0]
        is_level = min(x0**2 + y0**2, x1**2 + y1**2) > _LEAST_LEVEL
        self.turned_rad = math.atan2(x0 * y1 - y0 * x1, x0 * x1 + y0 * y1) if is_level else 0.0
        self.heading_rad += self.turned_rad
        x, y, z = told @ self._on_floor[2]
        self.roll_rad, self.pitch_rad = math.atan2(y, z), math.atan2(-x, math.hypot(y, z))


def _axes(roll_rad: float, pitch_rad: float, heading_rad: float) -> Array:
    """The robot's axes on the floor, as columns."""
    cos, sin = math.cos(heading_rad), math.sin(heading_rad)
    ahead = up_vector(roll_rad, pitch_rad - math.pi / 2)
    left = np.array([0, math.cos(roll_rad), -math.sin(roll_rad)])
    up = up_vector(roll_rad, pitch_rad)
    return np.array([cos * ahead - sin * left, sin * ahead + cos * left, up])
