"""Several engines, each with a robot of its own, as one set of joints."""

from collections.abc import Sequence

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.twin.engines.engine import Engine


class Abreast:
    """Its arrays have a row for each engine. Only those in `moving` are stepped."""

    def __init__(self, engines: Sequence[Engine]) -> None:
        self.moving = dict(enumerate(engines))
        self.angles_rad = np.array([engine.angles_rad for engine in engines])
        self.speeds_rad_s = np.array([engine.speeds_rad_s for engine in engines])
        self._torques_n_m = np.zeros_like(self.angles_rad)
        self._rows = list(zip(self._torques_n_m, self.angles_rad, self.speeds_rad_s, strict=True))

    def step(self, torques_n_m: Array) -> None:
        self._torques_n_m[...] = torques_n_m
        for row, engine in self.moving.items():
            torques, angles, speeds = self._rows[row]
            engine.step(torques)
            angles[...] = engine.angles_rad
            speeds[...] = engine.speeds_rad_s
