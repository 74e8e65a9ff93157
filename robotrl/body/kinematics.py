"""Forward and inverse kinematics of all legs at once, from their chains of joints."""

import numpy as np
from numpy.typing import NDArray

from robotrl.body.description import Body

Array = NDArray[np.float64]

_CHAIN = 3  # shorter legs are padded with joints that have no axis
_MAX_ITERATIONS = 16
_MAX_STEP_RAD = 0.4  # keeps the solution on the standing pose's branch
_TOLERANCE_M = 1e-6
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


class Kinematics:
    """Leg kinematics in the torso's frame. Poses are (..., joints), and feet (..., legs, 3)."""

    def __init__(self, body: Body) -> None:
        legs = len(body.legs)
        self._axes = np.zeros((legs, _CHAIN, 3))
        self._offsets = np.zeros((legs, _CHAIN + 1, 3))
        self._used = np.zeros((legs, _CHAIN), dtype=bool)
        for index, leg in enumerate(body.legs):
            for link, joint in enumerate(leg.joints):
                self._axes[index, link] = np.divide(joint.axis, np.linalg.norm(joint.axis))
                self._offsets[index, link] = joint.origin_m
                self._used[index, link] = True
            self._offsets[index, _CHAIN] = leg.foot_m
        self._terms = _link_terms(self._axes, self._offsets[:, 1:])
        # Two joints place the foot fore-and-aft and in height; a third also places it sideways.
        self.controlled = self._used[:, [0, 2, 1]].astype(float)
        self._stand = self._pad(body.stand_rad)
        self.hips = self._offsets[:, 0]
        self.standing_feet = self.feet(body.stand_rad)
        self.leg_length_m = self._shortest_leg()

    def feet(self, pose: Array) -> Array:
        return self._placed(pose)[0]

    def knees(self, pose: Array) -> Array:
        """Each leg's last joint."""
        return self.limbs(pose)[..., 1, :]

    def limbs(self, pose: Array) -> Array:
        """Each leg's last two joints and its foot, as (..., legs, 3, 3)."""
        foot, origins = self._placed(pose)
        last_two = self._used.sum(axis=1)[:, None] - [2, 1]
        joints = origins[..., np.arange(len(self._used))[:, None], last_two, :]
        return np.concatenate([joints, foot[..., None, :]], axis=-2)

    def points(self, pose: Array) -> list[Array]:
        """Each leg's joints and then its foot, for one pose."""
        foot, origins = self._placed(pose)
        return [np.vstack([origins[leg][used], foot[leg]]) for leg, used in enumerate(self._used)]

    def holding_torques(self, pose: Array, loads_n: Array) -> Array:
        """Joint torques that bear an upward force, shaped (..., legs), on each foot."""
        jacobian = self._jacobian(_poses_last(self._pad(pose)))[1]
        vertical = _poses_first(jacobian[:, :, 2], pose.shape[:-1])
        torques: Array = (vertical * loads_n[..., None])[..., self._used]
        return torques

    def solve(self, feet: Array, near: Array | None = None) -> tuple[Array, Array]:
        """The pose that reaches for these feet, and by how many metres each foot misses.

        Of the several ways to fold a leg, it takes that of `near`, or else of the stand.
        """
        start = self._stand if near is None else self._pad(near)
        angles, wanted = _poses_last(np.broadcast_to(start, feet.shape)), _poses_last(feet)
        damping = (0.01 * self.leg_length_m) ** 2 * np.eye(_CHAIN)
        controlled = self.controlled[..., None]
        for remaining in reversed(range(_MAX_ITERATIONS)):
            reached, jacobian = self._jacobian(angles)
            error = (wanted - reached) * controlled
            if not remaining or np.abs(error).max() < _TOLERANCE_M:
                break
            jacobian *= controlled[:, None]
            normal = np.einsum("ljxp,lkxp->ljkp", jacobian, jacobian) + damping[..., None]
            step = _solved(normal, np.einsum("ljxp,lxp->ljp", jacobian, error))
            angles += step / np.maximum(1, np.abs(step).max(1, keepdims=True) / _MAX_STEP_RAD)
        poses = feet.shape[:-2]
        misses_m = np.linalg.norm(error, axis=1)
        return _poses_first(angles[self._used], poses), _poses_first(misses_m, poses)

    def _pad(self, pose: Array) -> Array:
        angles = np.zeros(pose.shape[:-1] + self._used.shape)
        angles[..., self._used] = pose
        return angles

    def _placed(self, pose: Array) -> tuple[Array, Array]:
        """Each foot's position, and each joint's."""
        foot, origins, _ = self._chain(_poses_last(self._pad(pose)))
        return _poses_first(foot, pose.shape[:-1]), _poses_first(origins, pose.shape[:-1])

    def _chain(self, angles: Array) -> tuple[Array, Array, Array]:
        """Foot positions, and each joint's position and axis, all with the poses last."""
        waves = np.ones((*angles.shape[:2], 3, angles.shape[2]))
        waves[:, :, 1], waves[:, :, 2] = np.sin(angles), np.cos(angles)
        links = (self._terms @ waves).reshape(*angles.shape[:2], 3, 5, -1)
        for link in range(1, _CHAIN):  # into the torso's frame
            parent = links[:, link - 1, :, :3]
            links[:, link] = np.einsum("lxyp,lycp->lxcp", parent, links[:, link])
        points = np.empty((len(angles), _CHAIN + 1, 3, angles.shape[2]))
        points[:, 0] = self.hips[..., None]
        for link in range(_CHAIN):
            points[:, link + 1] = points[:, link] + links[:, link, :, 4]
        return points[:, -1], points[:, :-1], links[:, :, :, 3]

    def _jacobian(self, angles: Array) -> tuple[Array, Array]:
        """Foot positions, and their velocities for each joint, with the poses last."""
        foot, origins, axes = self._chain(angles)
        return foot, cross(axes, foot[:, None] - origins)

    def _shortest_leg(self) -> float:
        """The least length of a leg's last two links, without offsets along the knee's axis."""
        lengths = []
        for offsets, axes, joints in zip(self._offsets, self._axes, self._used.sum(1), strict=True):
            links, axis = offsets[[joints - 1, _CHAIN]], axes[joints - 1]
            lengths.append(np.linalg.norm(links - np.outer(links @ axis, axis), axis=1).sum())
        return float(min(lengths))


def rotation_terms(axes: Array) -> Array:
    """Rodrigues' formula for each axis: the matrices that multiply 1, a sine and a cosine."""
    once = np.cross(np.eye(3), axes[..., None, :])
    twice = once @ once
    return np.stack([np.eye(3) + twice, once, -twice], axis=-1)


def _link_terms(axes: Array, spans_m: Array) -> Array:
    """The terms of each link's rotation, axis and span, as a flattened 3 x 5 matrix."""
    unturned = np.broadcast_to(np.eye(3), (*axes.shape, 3))
    columns = np.concatenate([unturned, axes[..., None], spans_m[..., None]], axis=-1)
    terms: Array = np.einsum("ljxyt,ljyc->ljxct", rotation_terms(axes), columns)
    return terms.reshape(*axes.shape[:2], 15, 3)


def _poses_last(values: Array) -> Array:
    """Copies (..., legs, 3) to (legs, 3, poses), since NumPy is slow along a short last axis."""
    return values.reshape(-1, *values.shape[-2:]).transpose(1, 2, 0).astype(float, order="C")


def _poses_first(values: Array, poses: tuple[int, ...]) -> Array:
    first = values.transpose(-1, *range(values.ndim - 1))
    return np.ascontiguousarray(first).reshape(poses + values.shape[:-1])


def cross(a: Array, b: Array, axis: int = -2) -> Array:
    """The cross products of vectors that lie along an axis. It is quicker than NumPy's own."""
    return a.take(_NEXT, axis) * b.take(_LAST, axis) - a.take(_LAST, axis) * b.take(_NEXT, axis)


def _solved(matrices: Array, vectors: Array) -> Array:
    """Solves each leg's symmetric 3 x 3 system, with the poses last, by Cramer's rule."""
    cofactors = cross(matrices.take(_NEXT, 1), matrices.take(_LAST, 1))
    determinants = np.einsum("lkp,lkp->lp", matrices[:, 0], cofactors[:, 0])
    solutions: Array = np.einsum("ljkp,lkp->ljp", cofactors, vectors) / determinants[:, None]
    return solutions
