"""The robot file as a PyBullet body: a box, rods, and a ball for each foot."""

from typing import Any

import numpy as np

from robotrl.body.description import Body, Joint, Leg
from robotrl.body.kinematics import Array
from robotrl.twin.bullet import pybullet
from robotrl.twin.world import World

_LINK_RADIUS = 0.2  # of a link's length, for its inertia: links carry servos
# Extra inertia about each joint, as a share of robot mass x leg length squared. It is less than
# a rotor's, and lets the contact solver converge through shanks that weigh a few grams.
_ARMATURE = 0.006


def as_built(body: Body, world: World) -> Body:
    """The robot with the masses and leg lengths that it has in this world."""

    def stretched(offset: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(part * world.leg_length_scale for part in offset)

    def joint_as_built(joint: Joint, at_hip: bool) -> Joint:
        origin = joint.origin_m if at_hip else stretched(joint.origin_m)
        return joint.model_copy(
            update={"mass_kg": joint.mass_kg * world.mass_scale, "origin_m": origin}
        )

    def leg_as_built(leg: Leg) -> Leg:
        joints = tuple(joint_as_built(joint, joint is leg.joints[0]) for joint in leg.joints)
        return leg.model_copy(update={"joints": joints, "foot_m": stretched(leg.foot_m)})

    torso = body.torso.model_copy(update={"mass_kg": body.torso.mass_kg * world.mass_scale})
    return body.model_copy(update={"torso": torso, "legs": tuple(map(leg_as_built, body.legs))})


def add_floor(client: int, friction: float) -> None:
    plane = pybullet.createCollisionShape(pybullet.GEOM_PLANE, physicsClientId=client)
    floor = pybullet.createMultiBody(0, plane, physicsClientId=client)
    pybullet.changeDynamics(floor, -1, lateralFriction=friction, physicsClientId=client)


def add_robot(client: int, body: Body, leg_length_m: float, visible: bool) -> int:
    """Builds the robot in PyBullet, and returns its id. Link n is moved by joint n of a pose."""
    torso = body.torso
    half_size = [torso.length_m / 2, torso.width_m / 2, torso.height_m / 2]
    parents: list[int] = []
    spans, balls = [], []
    for leg in body.legs:
        ends = [joint.origin_m for joint in leg.joints[1:]] + [leg.foot_m]
        for link, end in enumerate(ends):
            parents.append(len(parents) if link else 0)
            spans.append(np.array(end))
            balls.append(_ball(client, end, leg.foot_radius_m) if link == len(ends) - 1 else -1)
    count, upright = len(spans), [0, 0, 0, 1]
    axes = np.array([np.divide(joint.axis, np.linalg.norm(joint.axis)) for joint in body.joints])
    radius_m = body.legs[0].foot_radius_m
    robot = pybullet.createMultiBody(
        baseMass=torso.mass_kg,
        baseCollisionShapeIndex=pybullet.createCollisionShape(
            pybullet.GEOM_BOX, halfExtents=half_size, physicsClientId=client
        ),
        baseInertialFramePosition=torso.centre_of_mass_m,
        linkMasses=[joint.mass_kg for joint in body.joints],
        linkCollisionShapeIndices=balls,
        linkVisualShapeIndices=[_rod(client, span, radius_m) if visible else -1 for span in spans],
        linkPositions=[joint.origin_m for joint in body.joints],
        linkOrientations=[upright] * count,
        linkInertialFramePositions=[span / 2 for span in spans],
        linkInertialFrameOrientations=[upright] * count,
        linkParentIndices=parents,
        linkJointTypes=[pybullet.JOINT_REVOLUTE] * count,
        linkJointAxis=axes.tolist(),
        physicsClientId=client,
    )
    sizes = [2 * np.array(half_size)]
    sizes += [np.abs(span) + 2 * _LINK_RADIUS * np.linalg.norm(span).clip(0.02) for span in spans]
    masses = [torso.mass_kg, *(joint.mass_kg for joint in body.joints)]
    inertias = np.array([(size**2).sum() - size**2 for size in sizes]) * np.c_[masses] / 12
    inertias[1:] += _ARMATURE * body.mass_kg * leg_length_m**2 * axes**2
    for link, inertia in enumerate(inertias, start=-1):
        pybullet.changeDynamics(
            robot,
            link,
            lateralFriction=1,  # PyBullet multiplies it by the floor's
            localInertiaDiagonal=inertia.tolist(),
            physicsClientId=client,
        )
    # On its own, because PyBullet applies any call that sets damping to the base alone.
    pybullet.changeDynamics(robot, -1, linearDamping=0, angularDamping=0, physicsClientId=client)
    return int(robot)


def _ball(client: int, centre: tuple[float, ...], radius_m: float) -> Any:
    return pybullet.createCollisionShape(
        pybullet.GEOM_SPHERE, radius=radius_m, collisionFramePosition=centre, physicsClientId=client
    )


def _rod(client: int, span: Array, radius_m: float) -> Any:
    length = float(np.linalg.norm(span))
    pitch, yaw = np.arctan2(np.hypot(span[0], span[1]), span[2]), np.arctan2(span[1], span[0])
    return pybullet.createVisualShape(
        pybullet.GEOM_CAPSULE,
        radius=radius_m,
        length=max(length, 0.001),
        rgbaColor=[0.2, 0.25, 0.3, 1],
        visualFramePosition=span / 2,
        visualFrameOrientation=pybullet.getQuaternionFromEuler([0, pitch, yaw]),
        physicsClientId=client,
    )
