"""What calibration needs to know of a joint: its mirror image, and any linkage that it has."""

import math
from typing import Any, NamedTuple

import numpy as np

from robotrl.body.description import Body, Joint
from robotrl.body.kinematics import Array
from robotrl.body.linkage import LEAST_RATIO

_PARALLEL = 0.9
_EYE_ERROR = 0.1  # in a ratio. Rods give whole ratios, so one this near is taken as whole


def alignment(joint: Joint, other: Joint) -> int:
    """1 if the axes are parallel, -1 if they are opposed, and otherwise 0."""
    cosine = np.dot(joint.axis, other.axis) / math.hypot(*joint.axis) / math.hypot(*other.axis)
    return int(np.sign(cosine)) if abs(cosine) > _PARALLEL else 0


def lead_of(body: Body, joint: Joint) -> Joint | None:
    """The joint whose angle this one's servo gets too, by the robot file."""
    plus = joint.linkage and joint.linkage.plus
    return next((other for other in body.joints if other.name == plus), None)


def possible_lead(body: Body, joint: Joint) -> Joint | None:
    """The joint above a knee, unless the file describes more than a person's eye could check."""
    (leg,) = (leg for leg in body.legs if joint in leg.joints)
    above = leg.joints[-2]
    if joint != leg.joints[-1] or not alignment(joint, above) or lead_of(body, above):
        return None
    if joint.linkage and (joint.linkage.has_bars or joint.linkage.plus != above.name):
        return None
    return above


def coupled(joint: Joint, lead: Joint, ratio: float) -> dict[str, Any]:
    """The keys to save for a joint that was seen to have this ratio: none if the file agrees."""
    if abs(ratio - (joint.linkage.share if joint.linkage else 0)) < _EYE_ERROR:
        return {}
    ratio = round(ratio) if abs(ratio - round(ratio)) < _EYE_ERROR else round(ratio, 2)
    linkage = {"plus": lead.name, "ratio": ratio} if abs(ratio) >= LEAST_RATIO else None
    return {"linkage": linkage, "calibrated": False}


class LoneJoint:
    """One joint's angle and its shaft's, in degrees, while the others hold a pose."""

    def __init__(self, body: Body, name: str, pose: Array) -> None:
        self._shafts, self._index, self._pose = body.shafts, body.joint_names.index(name), pose
        low, high = np.degrees(self._shafts.reach_rad(self._index, pose)).round(6).tolist()
        self.reach_deg: tuple[float, float] = low, high

    def shaft_deg(self, joint_deg: float) -> float:
        pose = self._pose.copy()
        pose[self._index] = math.radians(joint_deg)
        return math.degrees(self._shafts.angles(pose)[self._index])

    def joint_deg(self, shaft_deg: float) -> float:
        angles = self._shafts.angles(self._pose).copy()
        angles[self._index] = math.radians(shaft_deg)
        return math.degrees(self._shafts.pose(angles)[self._index])


class Mirror(NamedTuple):
    joint: Joint
    sign: int  # of its turn, when it mirrors a positive turn of the other


def mirror_of(body: Body, joint: Joint) -> Mirror | None:
    """The joint that mirrors this one, if the leg opposite is built alike."""
    (leg,) = (leg for leg in body.legs if joint in leg.joints)
    place_m = np.multiply(leg.joints[0].origin_m, (1, -1, 1))
    opposite = min(body.legs, key=lambda other: math.dist(other.joints[0].origin_m, place_m))
    if opposite == leg or len(opposite.joints) != len(leg.joints):
        return None
    other, (x, y, z) = opposite.joints[leg.joints.index(joint)], joint.axis
    # A mirror reverses the sense of a turn, so it is the axis's other two parts that change sign.
    sign = alignment(joint.model_copy(update={"axis": (-x, y, -z)}), other)
    return Mirror(other, sign) if sign else None
