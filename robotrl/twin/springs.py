"""Springy links: a spring in series between each servo's shaft and its joint."""

import numpy as np

from robotrl.body.motor import Array, Motors
from robotrl.twin.engines.engine import Joints

# An engine cannot step a link of a few grams on a spring, so this share of each rotor's inertia
# is beyond the spring.
LINK_SHARE = 0.5
_DAMPING_RATIO = 0.15  # assumed, of the shaft swinging against its link
_MOST_STEP_RAD = 1.2  # of that swing, in a physics step. Towards 2 it would grow without bound


class Springs:
    """Gives the shafts' angles and speeds, and takes their torques. `joints` is what they pull."""

    joints: Joints
    angles_rad: Array

    def __init__(self, motors: Motors, flex_rad: Array, step_s: float) -> None:
        link_kg_m2 = LINK_SHARE * motors.rotor_kg_m2
        self.shaft_kg_m2 = motors.inertia_kg_m2(step_s) - link_kg_m2
        reduced_kg_m2 = 1 / (1 / link_kg_m2 + 1 / self.shaft_kg_m2)
        wanted_n_m = motors.rated_n_m / flex_rad
        self._stiffness_n_m = np.minimum(wanted_n_m, reduced_kg_m2 * (_MOST_STEP_RAD / step_s) ** 2)
        # A spring too stiff for the step is softened. Its servo senses only the share of the twist
        # that the stiff one would have, so a steady load bends the link no more than it should.
        self._sensed = self._stiffness_n_m / wanted_n_m
        self._damping_n_m_s = 2 * _DAMPING_RATIO * np.sqrt(self._stiffness_n_m * reduced_kg_m2)
        self._step_s, self._per_n_m = step_s, step_s / self.shaft_kg_m2
        self.speeds_rad_s, self._twists_rad, self._slips_rad_s = np.zeros((3, *wanted_n_m.shape))

    @property
    def bends_rad(self) -> Array:
        """How far each shaft is ahead of its link."""
        bends: Array = self._sensed * self._twists_rad
        return bends

    def pull(self, joints: Joints) -> None:
        """Takes hold of the joints for a tick."""
        self.joints, self.angles_rad = joints, joints.angles_rad + self.bends_rad

    def step(self, torques_n_m: Array) -> None:
        pull_n_m = self._stiffness_n_m * self._twists_rad + self._damping_n_m_s * self._slips_rad_s
        self.joints.step(pull_n_m)
        self.speeds_rad_s += (torques_n_m - pull_n_m) * self._per_n_m
        self._slips_rad_s = self.speeds_rad_s - self.joints.speeds_rad_s
        self._twists_rad += self._slips_rad_s * self._step_s
        self.angles_rad = self.joints.angles_rad + self.bends_rad
