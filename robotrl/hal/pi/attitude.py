"""Tilt and heading from a gyro and an accelerometer. The original is attitude.cpp."""

import math

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.hal.pi.back_end import ImuSample

_TRUST_GYRO_S = 1.0  # longer than a stride, so that footfalls average out
_STILL_RAD_S = math.radians(1)
_STILL_SAMPLES = 25
_LEAST_LEVEL = 0.1  # heading means nothing with the nose straight up or down


class AttitudeFilter:
    """Mountings are matrices from the IMU's axes to the robot's."""

    def __init__(self) -> None:
        self.heading_rad = self.yaw_rate_rad_s = 0.0
        # Vectors are in the IMU's axes, so that they outlast a change of mounting.
        self._up = np.array([0.0, 0.0, 1.0])
        self._bias_rad_s = np.zeros(3)
        self._still: list[Array] = []
        self._started = False

    def update(self, motion: ImuSample, elapsed_s: float, limp: bool, mounting: Array) -> None:
        """The gyro's bias is learnt only while `limp`, and only from spells of stillness."""
        gyro_rad_s = np.array(motion.gyro_rad_s)
        trust_accel = self._learn_bias(gyro_rad_s, limp) or not self._started
        self._started = True
        x, y, z = rates = gyro_rad_s - self._bias_rad_s
        self._up += elapsed_s * np.array([[0, z, -y], [-z, 0, x], [y, -x, 0]]) @ self._up
        pull = 1 if trust_accel else min(elapsed_s / _TRUST_GYRO_S, 1)
        self._up += pull * (motion.accel_g - self._up)

        (_, about_left, about_up), (forward, left, up) = mounting @ rates, mounting @ self._up
        level, about_sky = left**2 + up**2, about_left * left + about_up * up
        length = math.sqrt(level + forward**2)
        self.yaw_rate_rad_s = about_sky * length / level if level > _LEAST_LEVEL else 0.0
        turned_rad = self.yaw_rate_rad_s * elapsed_s
        self.heading_rad = math.remainder(self.heading_rad + turned_rad, math.tau)

    def roll_and_pitch_rad(self, mounting: Array) -> tuple[float, float]:
        forward, left, up = mounting @ self._up
        return math.atan2(left, up), math.atan2(-forward, math.hypot(left, up))

    def _learn_bias(self, gyro_rad_s: Array, limp: bool) -> bool:
        """Returns true at the end of each spell of stillness."""
        if not limp or (self._still and np.abs(gyro_rad_s - self._still[0]).max() > _STILL_RAD_S):
            self._still.clear()
        self._still.append(gyro_rad_s)
        if len(self._still) < _STILL_SAMPLES:
            return False
        self._bias_rad_s = np.mean(self._still, axis=0)
        self._still.clear()
        return True
