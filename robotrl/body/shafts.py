"""From joint angles to the angles of the servos' shafts, and back, through any linkages."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from robotrl.body.linkage import Array, FourBar, Linkage, Transfer

_ROUNDING_RAD = 1e-9


class Driven(Protocol):
    """What matters here of a robot file's joint."""

    @property
    def name(self) -> str: ...
    @property
    def min_deg(self) -> float: ...
    @property
    def max_deg(self) -> float: ...
    @property
    def stand_deg(self) -> float: ...
    @property
    def linkage(self) -> Linkage | None: ...


class Shafts:
    """Shaft n drives joint n, and has its angle if it has no linkage. Poses are (..., joints).

    Raises `ValueError` for a linkage that cannot work.
    """

    def __init__(self, joints: Sequence[Driven]) -> None:
        self._names = [joint.name for joint in joints]
        self.linked = [index for index, joint in enumerate(joints) if joint.linkage]
        self.leads: dict[int, int] = {}  # for a shaft that another joint turns too, that joint
        self._shares = np.zeros((len(joints), len(joints)))
        self._at_joint: dict[int, Transfer] = {}
        self._at_servo: dict[int, Transfer] = {}
        self._joint_ends = np.radians([(joint.min_deg, joint.max_deg) for joint in joints]).T
        self.min_rad, self.max_rad = self._joint_ends.copy()
        for index, joint in enumerate(joints):
            if joint.linkage:
                self._link(joints, index, joint.linkage)
        self._followers, self._led_by = list(self.leads), list(self.leads.values())
        self._ratios = self._shares[self._followers, self._led_by]
        self.is_linear = not (self._at_joint or self._at_servo)
        self._linear = np.eye(len(joints)) + self._shares

    def angles(self, pose: Array) -> Array:
        """The shafts' angles in a pose."""
        if not self.linked:
            return pose
        angles = self._sums(pose)
        for index, transfer in self._at_servo.items():
            angles[..., index] = transfer.horn(angles[..., index])
        return angles

    def pose(self, angles: Array) -> Array:
        """The pose that the shafts' angles give."""
        if not self.linked:
            return angles
        pose = angles.copy()
        for index in self.linked:  # from the torso outwards, so that each lead is known by then
            if index in self._at_servo:
                pose[..., index] = self._at_servo[index].arm(pose[..., index])
            if (lead := self.leads.get(index)) is not None:
                pose[..., index] -= self._shares[index, lead] * pose[..., lead]
            if index in self._at_joint:
                pose[..., index] = self._at_joint[index].arm(pose[..., index])
        return pose

    def jacobian(self, pose: Array) -> Array:
        """Each shaft's speed for a unit speed of each joint, as (..., shafts, joints)."""
        if self.is_linear:
            return self._linear
        jacobian, sums = np.tile(self._linear, (*pose.shape[:-1], 1, 1)), self._sums(pose)
        for index, transfer in self._at_joint.items():
            jacobian[..., index, index] = transfer.rate(pose[..., index])
        for index, transfer in self._at_servo.items():
            jacobian[..., index, :] *= transfer.rate(sums[..., index, None])
        return jacobian

    def torques(self, pose: Array, at_joints: Array) -> Array:
        """The shafts' torques that give these torques at the joints."""
        if not self.linked:
            return at_joints
        transposed = self.jacobian(pose).swapaxes(-1, -2)
        return np.asarray(np.linalg.solve(transposed, at_joints[..., None])[..., 0])

    def clipped(self, pose: Array) -> Array:
        """The pose, held within the limits of the joints and then of the shafts."""
        pose = np.clip(pose, *self._joint_ends)
        if not self.linked:
            return pose
        return self.pose(np.clip(self.angles(pose), self.min_rad, self.max_rad))

    def objection(self, poses: Array) -> str | None:
        """Names a servo that the poses would take past its limits, though its joint is not."""
        if not self.linked:
            return None
        angles = np.atleast_2d(self.angles(poses))
        excess = np.maximum(self.min_rad - angles, angles - self.max_rad)[:, self.linked]
        if excess.max() <= _ROUNDING_RAD:
            return None
        row, column = np.unravel_index(excess.argmax(), excess.shape)
        index = self.linked[column]
        angle, low, high = np.degrees([angles[row], self.min_rad, self.max_rad])[:, index]
        return (
            f"the servo of {self._names[index]} would reach {angle:.1f} deg, outside its "
            f"linkage's limits of {low:.4g} to {high:.4g}"
        )

    def reach_rad(self, index: int, pose: Array) -> tuple[float, float]:
        """How far one joint can turn, with the others in this pose."""
        ends = np.array([pose, pose])
        ends[:, index] = self._joint_ends[:, index]
        low, high = self.clipped(ends)[:, index].tolist()
        return low, high

    def _sums(self, pose: Array) -> Array:
        sums = pose.copy()
        for index, transfer in self._at_joint.items():
            sums[..., index] = transfer.horn(pose[..., index])
        sums[..., self._followers] += self._ratios * pose[..., self._led_by]
        return sums

    def _link(self, joints: Sequence[Driven], index: int, linkage: Linkage) -> None:
        """Follows the joint's limits and its standing angle through the linkage."""
        joint = joints[index]
        span = np.radians([joint.min_deg, joint.stand_deg, joint.max_deg])
        if linkage.four_bar:
            transfer = self._at_joint[index] = _transfer(joint, "four_bar", linkage.four_bar, span)
            low, high = transfer.reach_rad
            if span[0] < low or span[2] > high:
                raise ValueError(
                    f"{joint.name}, linkage, four_bar: it works only from "
                    f"{math.ceil(math.degrees(low))} to {math.floor(math.degrees(high))} deg. "
                    "Bring the joint's min_deg and max_deg within that, or correct its bars."
                )
            span = transfer.horn(span)
        if linkage.plus:
            self.leads[index] = self._names.index(linkage.plus)
            self._shares[index, self.leads[index]] = linkage.share
            lead = joints[self.leads[index]]
            span += np.sort(
                linkage.share * np.radians([lead.min_deg, lead.stand_deg, lead.max_deg])
            )
        if bars := linkage.servo_four_bar:
            transfer = self._at_servo[index] = _transfer(joint, "servo_four_bar", bars, span)
            span = transfer.horn(span.clip(*transfer.reach_rad))
        low = -math.inf if linkage.min_deg is None else math.radians(linkage.min_deg)
        high = math.inf if linkage.max_deg is None else math.radians(linkage.max_deg)
        self.min_rad[index], self.max_rad[index] = max(span[0], low), min(span[2], high)


def _transfer(joint: Driven, key: str, bars: FourBar, span_rad: Array) -> Transfer:
    try:
        return Transfer(bars, float(span_rad[1]))
    except ValueError as fault:
        raise ValueError(f"{joint.name}, linkage, {key}: {fault}") from fault
