"""Poses that the robot might stand in, and the crouch that goes with each."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from robotrl.body.description import Body, Wiring
from robotrl.body.kinematics import Array, Kinematics
from robotrl.setup.urdf.limits import GUESSED_TRAVEL_DEG, Limits
from robotrl.setup.urdf.overrides import Overrides

_EXTENSIONS = (0.76, 0.68, 0.84, 0.6, 0.52, 0.9)  # hip to foot, as a share of the straight leg
_DIPS_DEG = (55, 42, 68, 78, 28)  # of a sprawling leg, below the level
_SPLAYS_DEG = (None, 35, 15)  # of the end legs, from straight out; None is as they are built
_LEAST_TRACK = 1.0  # from left feet to right, as a share of height; narrower robots rock over
_SEEDS = (0.125, 0.375, 0.625, 0.875)  # of each joint's range
_MARGIN_RAD = math.radians(4)
_BELLY_CLEARANCE = 0.15  # of the leg's length
_LOWEST_CROUCH = 0.4  # of an upright leg's length; any lower, and real links would meet
_REACHED_M = 1e-4


class Stances:
    """A robot's possible stances. The draft has the file's limits, or else a whole turn."""

    def __init__(
        self, draft: Body, limits: list[Limits], sprawling: bool, overrides: Overrides
    ) -> None:
        self.limits = limits
        self.draft, self._sprawling, self._overrides = draft, sprawling, overrides
        self._kinematics = Kinematics(draft)
        self._leg_m = self._kinematics.leg_length_m
        self._low, self._high = draft.min_rad + _MARGIN_RAD, draft.max_rad - _MARGIN_RAD
        middle = (self._low + self._high) / 2
        self._neutral = np.where(np.abs(middle) < (self._high - self._low) / 4, 0, middle)
        counts = [len(leg.joints) for leg in draft.legs]
        self._leg_of = np.repeat(np.arange(len(counts)), counts)
        self._firsts = np.cumsum([0, *counts[:-1]])
        link_of = np.arange(len(middle)) - self._firsts[self._leg_of]
        shares = np.array(list(product(_SEEDS, repeat=max(counts))))[:, link_of]
        self._seeds = self._low + shares * (self._high - self._low)
        radius_m = min(leg.foot_radius_m for leg in draft.legs)
        self._belly_m = radius_m - draft.torso.height_m / 2  # the feet's height as it touches

    def __iter__(self) -> Iterator[Body]:
        """Yields the robot in each stance that it can reach, likeliest first."""
        for feet in self._sprawled_feet() if self._sprawling else self._upright_feet():
            if self._overrides.height_m is not None:
                feet[:, 2] = self._kinematics.hips[:, 2].mean() - self._overrides.height_m
            clear = feet[0, 2] < self._belly_m - _BELLY_CLEARANCE * self._leg_m
            stand = self._reach(feet) if clear else None
            if stand is not None:
                yield self._standing(stand, self._crouch(stand))

    def _upright_feet(self) -> Iterator[Array]:
        """Yields foot positions, each under the joint that swings its thigh."""
        pose = np.zeros_like(self._neutral)
        for leg, first in zip(self.draft.legs, self._firsts, strict=True):
            # A leg may be drawn rolled out sideways. It hangs when its knee's axis is level.
            roll, knee = np.array(leg.joints[0].axis), np.array(leg.joints[-1].axis)
            if abs(roll[0]) > 0.7:
                pose[first] = -math.atan(knee[2] / (knee[1] + 1e-9)) * np.sign(roll[0])
        points = self._kinematics.points(pose)
        for extension in _EXTENSIONS:
            z_m = np.mean([leg[-3, 2] for leg in points]) - extension * self._leg_m
            feet = np.array([[leg[-3, 0], leg[-1, 1], z_m] for leg in points])
            narrow_m = _LEAST_TRACK * extension * self._leg_m - np.ptp(feet[:, 1])
            if narrow_m > 0 and all(len(leg.joints) == 3 for leg in self.draft.legs):
                feet[:, 1] += np.sign(feet[:, 1]) * narrow_m / 2
            yield feet

    def _sprawled_feet(self) -> Iterator[Array]:
        """Yields foot positions out from the hips, the end legs turned towards their ends."""
        hips = self._kinematics.hips
        points = self._kinematics.points(self._neutral)
        sides = np.sign(hips[:, 1] - hips[:, 1].mean())
        ends = (hips[:, 0] - hips[:, 0].mean()) / (np.ptp(hips[:, 0]) / 2)
        spans = np.array([(leg[1:] - leg[0]).sum(axis=0) for leg in points])
        built = np.arctan2(spans[:, 0], sides * spans[:, 1])
        coxas = np.array([np.linalg.norm((leg[1] - leg[0])[:2]) for leg in points])
        if len(points[0]) == 3:  # one joint lifts the leg, so it cannot fold
            axis = np.array(self.draft.legs[0].joints[-1].axis)
            lengths = [float(np.linalg.norm(np.cross(self.draft.legs[0].foot_m, axis)))]
        else:
            lengths = [extension * self._leg_m for extension in _EXTENSIONS[:3]]
        for splay, length, dip in product(_SPLAYS_DEG, lengths, np.radians(_DIPS_DEG)):
            turns = built if splay is None else math.radians(splay) * ends
            out = coxas + length * math.cos(dip)
            feet = (
                hips
                + np.column_stack([np.sin(turns), sides * np.cos(turns), 0 * ends]) * np.c_[out]
            )
            feet[:, 2] = np.mean([leg[1, 2] for leg in points]) - length * math.sin(dip)
            yield feet

    def _reach(self, feet: Array) -> Array | None:
        """For each leg, the most natural of the ways to put its foot there."""
        kinematics = self._kinematics
        wanted = np.broadcast_to(feet, (len(self._seeds), *feet.shape))
        poses, misses = kinematics.solve(wanted, self._seeds)
        poses = self._low + (poses - self._low) % math.tau
        outside = np.add.reduceat(poses > self._high, self._firsts, axis=1)
        cost = np.add.reduceat(np.abs(poses - self._neutral), self._firsts, axis=1)
        reached, knees = kinematics.feet(poses), kinematics.knees(poses)
        cost += 10 * np.abs(reached - feet)[..., 1] / self._leg_m  # two joints leave it free
        if self._sprawling:
            cost -= 10 * knees[..., 2] / self._leg_m
        else:
            forward = knees[..., 0] > feet[:, 0]
            rear = feet[:, 0] < feet[:, 0].mean()
            choice = self._overrides.knees
            asked = {"forward": True, "inward": rear, "outward": ~rear}.get(choice or "", False)
            cost += np.where(forward != asked, math.inf if choice else 0.5, 0)
        cost[(outside > 0) | (misses > _REACHED_M)] = math.inf
        if np.isinf(cost.min(axis=0)).any():
            return None
        best: Array = poses[cost.argmin(axis=0)[self._leg_of], np.arange(len(self._leg_of))]
        return best

    def _crouch(self, stand: Array) -> Array:
        """The rest pose: lowered until the belly is down, or the legs can fold no further."""
        feet = self._kinematics.feet(stand)
        lowest_m = self._belly_m
        if not self._sprawling:
            hips_m = self._kinematics.hips[:, 2].mean()
            lowest_m = min(lowest_m, hips_m - _LOWEST_CROUCH * self._leg_m)
        path = np.repeat(feet[None], 8, axis=0)
        path[..., 2] = np.linspace(feet[:, 2], max(lowest_m, feet[:, 2].max()), len(path))
        poses, misses = self._kinematics.solve(path, np.tile(stand, (len(path), 1)))
        near = np.degrees(np.abs(poses - stand)) < GUESSED_TRAVEL_DEG / 2 - 5
        fits = (near & (poses >= self._low) & (poses <= self._high)).all(axis=1)
        steps = np.cumprod(fits & (misses.max(axis=1) < _REACHED_M)).sum()
        crouch: Array = poses[max(steps - 1, 0)]
        return crouch

    def _standing(self, stand: Array, rest: Array) -> Body:
        content = self.draft.plain()
        joints: list[dict[str, Any]] = [j for leg in content["legs"] for j in leg["joints"]]
        angles_deg = np.degrees([stand, rest]).tolist()
        for joint, limits, stand_deg, rest_deg in zip(
            joints, self.limits, *angles_deg, strict=True
        ):
            low, high = limits.around(stand_deg)
            joint.update(min_deg=low, max_deg=high)
            joint.update(stand_deg=round(stand_deg, 1) + 0, rest_deg=round(rest_deg, 1) + 0)
            joint["wiring"] = Wiring(**joint["wiring"]).centred((low + high) / 2).plain()
        return Body.model_validate(content)
