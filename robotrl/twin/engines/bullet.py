"""The twin's physics in PyBullet."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.twin.engines.bullet_client import UPRIGHT, along, pybullet, silenced
from robotrl.twin.engines.bullet_window import Window
from robotrl.twin.engines.engine import (
    RIDGED_M,
    RIDGES_AT_M,
    SOFT_FLOOR_S,
    Engine,
    Link,
    Rotor,
    Solids,
    Triple,
)

_SOLVER_ITERATIONS = 30
# The solver converges slowly through a shank of a few grams, so a little of each rotor's inertia
# is given to its link: this share of the robot's mass times a shank's length squared.
_LINK_INERTIA = 0.02
_UNLIMITED = 1e6
_NO_CLIENT = -1


class Bullet(Engine):
    """PyBullet has no armature, so each joint is geared to a flywheel on a stand of its own.

    Adding a rotor's inertia to its link would also slow the torso's rolling and pitching. A gear
    joins only two joints, so a flywheel that two turn rides on that of its lead.
    """

    def __init__(self, solids: Solids, step_s: float, gui: bool) -> None:
        self._solids, self._step_s = solids, step_s
        self._joints = list(range(len(solids.links)))
        self._lent_kg_m2 = _lent_kg_m2(solids)
        leads = [link.rotor.lead for link in solids.links]
        roots = [joint if lead is None else lead for joint, lead in enumerate(leads)]
        self._geared_to = sorted(self._joints, key=roots.__getitem__)  # links go depth first
        self._flywheels = [self._geared_to.index(joint) for joint in self._joints]
        self._window = Window(solids) if gui else None
        self.client = _NO_CLIENT

    def reset(
        self, angles_rad: Array, position_m: Triple, rotation: Triple, friction: float
    ) -> None:
        if self.client == _NO_CLIENT:
            self.client = pybullet.connect(pybullet.DIRECT)
        client = self.client
        pybullet.resetSimulation(physicsClientId=client)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=self._step_s,
            numSolverIterations=_SOLVER_ITERATIONS,
            deterministicOverlappingPairs=1,
            physicsClientId=client,
        )
        self._add_floor(friction)
        self.robot = self._add_robot()
        self._add_rotors()
        for joint, angle in enumerate(angles_rad):
            pybullet.resetJointState(self.robot, joint, angle, physicsClientId=client)
        orientation = pybullet.getQuaternionFromEuler(rotation)
        pybullet.resetBasePositionAndOrientation(self.robot, position_m, orientation, client)
        self.angles_rad, self.speeds_rad_s = angles_rad.copy(), np.zeros(len(angles_rad))

    def step(self, torques_n_m: Array) -> None:
        client, joints = self.client, self._joints
        pybullet.setJointMotorControlArray(
            self._rotors,
            self._flywheels,
            pybullet.TORQUE_CONTROL,
            forces=(torques_n_m * self._gearing).tolist(),
            physicsClientId=client,
        )
        pybullet.stepSimulation(client)
        angles, speeds, _, _ = zip(
            *pybullet.getJointStates(self.robot, joints, client), strict=True
        )
        self.angles_rad, self.speeds_rad_s = np.array(angles), np.array(speeds)

    def torso(self) -> tuple[Triple, Triple]:
        position_m, orientation = pybullet.getBasePositionAndOrientation(self.robot, self.client)
        return position_m, pybullet.getEulerFromQuaternion(orientation)

    def set_gravity(self, gravity_m_s2: Triple) -> None:
        pybullet.setGravity(*gravity_m_s2, self.client)

    def set_rotors(self, rotors: Sequence[Rotor]) -> None:
        client = self.client
        self._gearing = np.array([rotor.ratio or 1.0 for rotor in rotors])
        for joint, (rotor, gearing) in enumerate(zip(rotors, self._gearing, strict=True)):
            kept_kg_m2 = max(rotor.inertia_kg_m2 - self._lent_kg_m2[joint], rotor.inertia_kg_m2 / 4)
            pybullet.changeDynamics(
                self._rotors,
                self._flywheels[joint],
                localInertiaDiagonal=(kept_kg_m2 * gearing**2,) * 3,
                physicsClientId=client,
            )
            pybullet.changeConstraint(
                self._gears[joint], gearRatio=-gearing, maxForce=_UNLIMITED, physicsClientId=client
            )

    def show(self) -> None:
        if self._window:
            self._window.draw(self.angles_rad, *self.torso())

    def close(self) -> None:
        if self._window:
            self._window.close()
        with silenced(), suppress(pybullet.error):  # it may have been closed already
            pybullet.disconnect(self.client)
        self.client = _NO_CLIENT  # since PyBullet gives the same number to the next one

    def _add_floor(self, friction: float) -> None:
        client, surface = self.client, {"lateralFriction": friction}
        plane = pybullet.createCollisionShape(pybullet.GEOM_PLANE, physicsClientId=client)
        parts = [pybullet.createMultiBody(0, plane, physicsClientId=client)]
        if height_m := self._solids.ridge_height_m:
            rod = pybullet.createCollisionShape(
                pybullet.GEOM_CAPSULE, radius=height_m, height=RIDGED_M, physicsClientId=client
            )
            across = along((0, 1, 0))
            parts += [
                pybullet.createMultiBody(0, rod, -1, (x_m, 0, 0), across, physicsClientId=client)
                for x_m in RIDGES_AT_M
            ]
        if stiffness := self._solids.floor_n_m:
            surface["contactStiffness"] = stiffness
            surface["contactDamping"] = 2 * SOFT_FLOOR_S * stiffness
        for part in parts:
            pybullet.changeDynamics(part, -1, **surface, physicsClientId=client)

    def _add_robot(self) -> int:
        client, torso, links = self.client, self._solids.torso, self._solids.links
        half_size_m = [torso.length_m / 2, torso.width_m / 2, torso.height_m / 2]
        robot = self._add_jointed(
            baseMass=torso.mass_kg,
            baseCollisionShapeIndex=pybullet.createCollisionShape(
                pybullet.GEOM_BOX, halfExtents=half_size_m, physicsClientId=client
            ),
            baseInertialFramePosition=torso.centre_of_mass_m,
            linkMasses=[link.mass_kg for link in links],
            linkCollisionShapeIndices=[_solid_shape(client, link) for link in links],
            linkVisualShapeIndices=[-1] * len(links),
            linkPositions=[link.origin_m for link in links],
            linkInertialFramePositions=[np.divide(link.span_m, 2) for link in links],
            linkParentIndices=[link.parent + 1 for link in links],
            linkJointAxis=[link.axis for link in links],
        )
        inertias = [
            link.inertia_kg_m2 + lent_kg_m2 * np.square(link.axis)
            for link, lent_kg_m2 in zip(links, self._lent_kg_m2, strict=True)
        ]
        for part, inertia in enumerate([self._solids.inertia_kg_m2, *inertias], start=-1):
            # PyBullet multiplies this friction by the floor's.
            pybullet.changeDynamics(
                robot, part, lateralFriction=1, localInertiaDiagonal=inertia, physicsClientId=client
            )
        return robot

    def _add_rotors(self) -> None:
        rotors, count = [link.rotor for link in self._solids.links], len(self._joints)
        leads = [rotors[joint].lead for joint in self._geared_to]
        self._rotors = self._add_jointed(
            baseMass=0,
            basePosition=(0, 0, -1),
            linkMasses=[1] * count,
            linkCollisionShapeIndices=[-1] * count,
            linkVisualShapeIndices=[-1] * count,
            linkPositions=[(0, 0, 0)] * count,
            linkInertialFramePositions=[(0, 0, 0)] * count,
            linkParentIndices=[0 if lead is None else self._flywheels[lead] + 1 for lead in leads],
            linkJointAxis=[(0, 0, 1)] * count,
        )
        gear = pybullet.JOINT_GEAR, (0, 0, 1), (0, 0, 0), (0, 0, 0)
        self._gears = [
            pybullet.createConstraint(
                self.robot, joint, self._rotors, flywheel, *gear, physicsClientId=self.client
            )
            for joint, flywheel in enumerate(self._flywheels)
        ]
        self.set_rotors(rotors)

    def _add_jointed(self, **parts: Any) -> int:
        """Adds a body with a free hinge for each joint."""
        client, count = self.client, len(self._joints)
        body: int = pybullet.createMultiBody(
            linkOrientations=[UPRIGHT] * count,
            linkInertialFrameOrientations=[UPRIGHT] * count,
            linkJointTypes=[pybullet.JOINT_REVOLUTE] * count,
            physicsClientId=client,
            **parts,
        )
        # On its own, because PyBullet applies any call that sets damping to the base alone.
        pybullet.changeDynamics(body, -1, linearDamping=0, angularDamping=0, physicsClientId=client)
        pybullet.setJointMotorControlArray(
            body,
            self._joints,
            pybullet.VELOCITY_CONTROL,
            forces=[0] * count,
            physicsClientId=client,
        )
        return body


def _lent_kg_m2(solids: Solids) -> list[float]:
    """How much of each rotor's inertia is given to its link."""
    mass_kg = solids.torso.mass_kg + sum(link.mass_kg for link in solids.links)
    most_kg_m2 = _LINK_INERTIA * mass_kg * math.hypot(*solids.links[-1].span_m) ** 2
    return [min(most_kg_m2, link.rotor.inertia_kg_m2 / 2) for link in solids.links]


def _solid_shape(client: int, link: Link) -> int:
    if not (link.touches_floor or link.foot_radius_m):
        return -1
    solid = slice(0 if link.touches_floor else 1, 2 if link.foot_radius_m else 1)  # rod, foot
    shape: int = pybullet.createCollisionShapeArray(
        [pybullet.GEOM_CAPSULE, pybullet.GEOM_SPHERE][solid],
        radii=[link.radius_m, link.foot_radius_m][solid],
        lengths=[math.hypot(*link.span_m), 0][solid],
        collisionFramePositions=[np.divide(link.span_m, 2), link.span_m][solid],
        collisionFrameOrientations=[along(link.span_m), UPRIGHT][solid],
        physicsClientId=client,
    )
    return shape
