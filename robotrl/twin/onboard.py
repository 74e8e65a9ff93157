"""The sensors that the twin's robot carries, with their flaws."""

import math
from collections.abc import Iterator

import numpy as np

from robotrl.body.description import Body
from robotrl.hal.streaming import TICK_S
from robotrl.twin.world import World

_MAX_ECHO_ANGLE_RAD = math.radians(35)  # beyond it a smooth wall deflects the ping
_RANGE_LIMITS_M = (0.02, 4.0)  # an HC-SR04's


class Onboard:
    def __init__(self, body: Body, world: World, rng: np.random.Generator, drained: float) -> None:
        self._world = world
        imu_rng, self._range_rng = rng.spawn(2)
        self._imu_noise = _triples(imu_rng, math.radians(world.imu_sd_deg))
        self._drift_rad_s = math.radians(rng.normal(0, world.gyro_drift_sd_deg_s))
        self._drift_rad = 0.0
        self._fall_rad = world.fall_rad
        battery = body.battery
        self.resting_v = (
            battery.full_v - drained * (battery.full_v - battery.low_v) if battery else None
        )

    def imu(self, roll: float, pitch: float, heading: float) -> tuple[float, float, float]:
        """The gyro's drift assumes one reading a tick."""
        self._drift_rad += self._drift_rad_s * TICK_S
        noise = next(self._imu_noise)
        (ahead, left), cos, sin = self._fall_rad, math.cos(heading), math.sin(heading)
        return (
            roll - left * cos + ahead * sin + noise[0],
            pitch + left * sin + ahead * cos + noise[1],
            heading + self._drift_rad + noise[2] / 4,
        )

    def range_m(self, x_m: float, heading: float, pitch: float) -> float:
        world, rng = self._world, self._range_rng
        squareness = math.cos(heading) * math.cos(pitch)
        luck = rng.random()
        if squareness < math.cos(_MAX_ECHO_ANGLE_RAD) or luck < world.range_dropout:
            return math.nan
        if luck < 1.25 * world.range_dropout:
            return rng.uniform(*_RANGE_LIMITS_M)
        reading = (world.wall_m - x_m) / squareness + rng.normal(0, world.range_sd_m)
        return reading if _RANGE_LIMITS_M[0] <= reading <= _RANGE_LIMITS_M[1] else math.nan


def _triples(rng: np.random.Generator, sd: float) -> Iterator[list[float]]:
    while True:  # drawn in blocks, which is many times quicker
        yield from rng.normal(0, sd, (64, 3)).tolist()
