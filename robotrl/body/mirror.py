"""A joint's counterpart on the robot's other side."""

import math
from typing import NamedTuple

import numpy as np

from robotrl.body.coupling import alignment
from robotrl.body.description import Body, Joint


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
