"""An engine's joints as the servos feel them through their linkages."""

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.body.shafts import Shafts
from robotrl.twin.engines.abreast import Abreast
from robotrl.twin.engines.engine import Engine, Joints, Rotor


def rotors(shafts: Shafts, pose: Array, inertias_kg_m2: Array) -> list[Rotor]:
    """The servos' rotors as their joints feel them in a pose."""
    jacobian, felt = shafts.jacobian(pose), []
    for index, rate in enumerate(np.diag(jacobian).tolist()):
        lead = shafts.leads.get(index)
        ratio = 0.0 if lead is None else float(jacobian[index, lead]) / rate
        felt.append(Rotor(float(inertias_kg_m2[index]) * rate**2, lead, ratio))
    return felt


class Geared:
    """Gives the shafts' angles and speeds, and takes their torques. It serves for one tick."""

    def __init__(self, engine: Joints, shafts: Shafts, inertias_kg_m2: Array) -> None:
        self._engine, self._shafts = engine, shafts
        if not shafts.is_linear and isinstance(engine, Engine | Abreast):
            moving = engine.moving if isinstance(engine, Abreast) else {0: engine}
            for row, each in moving.items():
                each.set_rotors(rotors(shafts, each.angles_rad, np.atleast_2d(inertias_kg_m2)[row]))
        self._read()

    def step(self, torques_n_m: Array) -> None:
        self._engine.step((torques_n_m[..., None, :] @ self._jacobian)[..., 0, :])
        self._read()

    def _read(self) -> None:
        pose = self._engine.angles_rad
        self._jacobian = self._shafts.jacobian(pose)
        self.angles_rad = self._shafts.angles(pose)
        self.speeds_rad_s = (self._jacobian @ self._engine.speeds_rad_s[..., None])[..., 0]
