"""The poses among which a robot learns to get up. They are in degrees, as its policy has them."""

import re
from collections.abc import Iterable
from itertools import product

import numpy as np

from robotrl.bench.control.getup.moves import MoveCheck
from robotrl.body.description import Body, Joint
from robotrl.body.kinematics import Array

REST = "rest"
_REACHES = (0.95, 0.85, 0.75, 0.6, 0.45, 0.3)
_OPPOSITE = str.maketrans("-+", "+-")


def rest_deg(body: Body) -> Array:
    return np.array([joint.rest_deg for joint in body.joints])


def limp_name(position: str) -> str:
    """The name of the pose in which a robot that lies so is powered."""
    return f"limp on its {position}"


def mirrored(name: str) -> str:
    """The name of a pose or a position, with left and right exchanged."""
    if sides := re.fullmatch("left (.*), right (.*)", name):
        return f"left {sides[2]}, right {sides[1]}"
    return name.replace("left", "right") if "left" in name else name.replace("right", "left")


def limp_pose(body: Body, fallen_rad: Iterable[Array]) -> Array:
    """The allowed pose nearest to where limp legs lie, so that the first pulse moves them least."""
    usual_deg = np.degrees(body.shafts.clipped(np.median(list(fallen_rad), axis=0)))
    return _towards(body, MoveCheck(body), usual_deg, is_limp=True)


def candidate_poses(body: Body) -> dict[str, Array]:
    """The crouch, and one side's legs in a shape, with the others alike, opposite or crouching.

    A shape has each joint near one of its limits, and is named by them from the hip down, as in
    `+-+`. The first of three joints may also stay as it stands, `0`. A shape stops further short
    of the limits if a leg would hit something.
    """
    check, rest = MoveCheck(body), rest_deg(body)
    ends = ["-0+", "-+", "-+"][-max(len(leg.joints) for leg in body.legs) :]
    shapes = map("".join, product(*ends))
    sides: list[dict[str, Array]] = [{REST: rest}, {REST: rest}]
    for shape in shapes:
        for is_left, side in zip((True, False), sides, strict=True):
            side[shape] = _towards(body, check, _corner_deg(body, shape, is_left))
    poses = {REST: rest}
    for (left, left_deg), (right, right_deg) in list(product(*map(dict.items, sides)))[1:]:
        if REST not in (left, right) and right not in (left, left.translate(_OPPOSITE)):
            continue
        pose = np.where(left_deg == rest, right_deg, left_deg)
        if not check.objection(body.rest_rad, np.radians(pose)):
            poses[f"left {left}, right {right}"] = pose
    return poses


def _towards(body: Body, check: MoveCheck, wanted_deg: Array, is_limp: bool = False) -> Array:
    """The pose furthest along the way there from the crouch, to a tenth of a degree.

    Hips give way first, since a leg that lies flat along the torso is what tips a robot over.
    """
    rest = rest_deg(body)
    is_hip = [len(leg.joints) - place == 3 for leg in body.legs for place in range(len(leg.joints))]
    reaches = [np.where(is_hip, reach, _REACHES[0]) for reach in _REACHES]
    reaches += [np.full(len(is_hip), reach) for reach in _REACHES[1:]]
    poses = (
        np.where(wanted_deg == rest, rest, (rest + reach * (wanted_deg - rest)).round(1))
        for reach in reaches
    )

    def is_clear(pose_deg: Array) -> bool:
        pose = np.radians(pose_deg)
        return not (
            check.objection(body.rest_rad, pose) or (is_limp and check.waking_objection(pose))
        )

    return next(filter(is_clear, poses), rest)


def _corner_deg(body: Body, shape: str, on_left: bool) -> Array:
    """One side's joints at their limits, and the other's in the crouch."""
    angles_deg = []
    for leg in body.legs:
        is_left = leg.joints[0].origin_m[1] > 0
        for joint, end in zip(leg.joints, shape[-len(leg.joints) :], strict=True):
            levels_deg = joint.min_deg, joint.stand_deg, joint.max_deg
            level_deg = levels_deg[("-0+" if _is_plain(joint, is_left) else "+0-").index(end)]
            angles_deg.append(level_deg if is_left == on_left else joint.rest_deg)
    return np.array(angles_deg)


def _is_plain(joint: Joint, is_left: bool) -> bool:
    """Whether its axis points the positive way, once a right leg is mirrored into a left one."""
    axis = np.multiply(joint.axis, 1 if is_left else (-1, 1, -1))
    return bool(axis[np.abs(axis).argmax()] > 0)
