"""Whether a move between two poses keeps within the limits, and keeps the legs apart."""

import math
from itertools import combinations

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array, Kinematics
from robotrl.hal.waking import first_pose

_STEP_RAD = math.radians(3)  # in which a foot travels less than its own width
_ALONG = np.linspace(0, 1, 9)[:, None]  # the points of a link that are tried against the torso
_ROD_RADIUS = 0.6  # of the foot's: a thigh passes close by the torso that it hangs from
_TINY = 1e-9


class MoveCheck:
    """Checks straight moves in joint space, as `Robot.stand` makes them.

    The torso is a box, and each leg's last two links are rods. Two legs stay a foot's width
    apart. Parts that are nearer in the robot's own stand or crouch may come as near as there.
    """

    def __init__(self, body: Body) -> None:
        self._body, self._shafts, self._kinematics = body, body.shafts, Kinematics(body)
        self._limits_rad = body.min_rad - _TINY, body.max_rad + _TINY
        legs, torso = body.legs, body.torso
        self._half_m = np.array([torso.length_m, torso.width_m, torso.height_m]) / 2
        links = range(2 * len(legs))
        pairs = [(one, other) for one, other in combinations(links, 2) if one // 2 != other // 2]
        self._ones, self._others = np.transpose(pairs)
        self._parts = [
            f"the {legs[one // 2].name} leg would hit the {legs[other // 2].name} leg"
            for one, other in pairs
        ] + [
            f"the {legs[link // 2].name} leg would hit the torso" for link in links for _ in _ALONG
        ]
        radii_m = np.repeat([leg.foot_radius_m for leg in legs], 2)
        from_torso_m = np.outer(_ROD_RADIUS * radii_m, np.ones(len(_ALONG)))
        from_torso_m[1::2, -1] = radii_m[1::2]
        wanted_m = [*(radii_m[self._ones] + radii_m[self._others]), *from_torso_m.flat]
        usual_m = self._gaps_m(_path(body.rest_rad, body.stand_rad)).min(axis=0)
        self._least_m = np.minimum(wanted_m, usual_m - 1e-3)

    def objection(self, start: Array, end: Array) -> str | None:
        """Why the robot may not make this move, if there is a reason."""
        poses, (low, high) = _path(start, end), self._limits_rad
        outside = ((poses < low) | (poses > high)).any(axis=0)
        if outside.any():
            return f"{self._body.joint_names[outside.argmax()]} would pass its limits"
        if objection := self._shafts.objection(poses):
            return objection
        overlaps_m = (self._least_m - self._gaps_m(poses)).max(axis=0)
        return self._parts[overlaps_m.argmax()] if overlaps_m.max() > 0 else None

    def waking_objection(self, pose: Array) -> str | None:
        """The same, for the move that `Guard.wake` makes to this pose."""
        return self.objection(first_pose(self._body, pose), pose)

    def _gaps_m(self, poses: Array) -> Array:
        """For each pose, the distance between each two links, and from links to the torso."""
        points = self._kinematics.limbs(poses)
        starts = points[:, :, :2].reshape(len(poses), -1, 3)
        spans = np.diff(points, axis=2).reshape(starts.shape)
        ones, others = self._ones, self._others
        between = _between(starts[:, ones], spans[:, ones], starts[:, others], spans[:, others])
        beyond = np.abs(starts[:, :, None] + _ALONG * spans[:, :, None]) - self._half_m
        to_torso = np.linalg.norm(beyond.clip(0), axis=-1) + beyond.max(axis=-1).clip(max=0)
        return np.hstack([between, to_torso.reshape(len(poses), -1)])


def _path(start: Array, end: Array) -> Array:
    return np.linspace(start, end, math.ceil(np.abs(end - start).max() / _STEP_RAD) + 1)


def _between(start: Array, span: Array, other_start: Array, other_span: Array) -> Array:
    """The least distances between line segments."""
    gap = start - other_start
    own, shared, other = _dot(span, span), _dot(span, other_span), _dot(other_span, other_span)
    along, other_along = _dot(span, gap), _dot(other_span, gap)
    share = _share(shared * other_along - other * along, own * other - shared**2)
    other_share = _share(shared * share + other_along, other)
    share = _share(shared * other_share - along, own)
    return np.asarray(np.linalg.norm(gap + share * span - other_share * other_span, axis=-1))


def _dot(one: Array, other: Array) -> Array:
    return np.asarray((one * other).sum(axis=-1, keepdims=True))


def _share(part: Array, whole: Array) -> Array:
    return (part / np.maximum(whole, _TINY**2)).clip(0, 1)
