"""Policy files: which pose to take next, for each attitude and pose that a robot gets up from."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from robotrl.bench.control.getup.attitude import ATTITUDES, POSITIONS, Attitude
from robotrl.bench.control.getup.moves import MoveCheck
from robotrl.bench.control.getup.poses import REST, limp_name
from robotrl.body.description import Angle, Body
from robotrl.body.kinematics import Array
from robotrl.errors import InputError, suggest
from robotrl.files import schema
from robotrl.files.schema import FormatVersion, Name, Section, Word, refuse_key

TRIES = 2
MOST_RULES = 200


class Rule(Section):
    lying_on: Word
    tilt_deg: int  # the least of its band
    pose: Word
    next: Annotated[tuple[Word, ...], Field(min_length=1, max_length=TRIES)]  # one for each try

    @property
    def attitude(self) -> Attitude:
        return Attitude(self.lying_on, self.tilt_deg)

    @model_validator(mode="after")
    def _is_an_attitude(self) -> Self:
        bands = [str(each.tilt_deg) for each in ATTITUDES if each.position == self.lying_on]
        if not bands:
            known = dict.fromkeys(each.position for each in ATTITUDES)
            raise refuse_key("lying_on", f"is unknown. {suggest(self.lying_on, known)}")
        if self.attitude not in ATTITUDES:
            raise refuse_key("tilt_deg", f"begins no band. Write one of {', '.join(bands)}.")
        return self


class Policy(Section):
    format_version: FormatVersion
    robot: Name
    build: Name  # `build_of` that robot
    poses_deg: dict[Word, tuple[Angle, ...]]
    rules: Annotated[tuple[Rule, ...], Field(max_length=MOST_RULES)]

    @model_validator(mode="after")
    def _has_its_poses(self) -> Self:
        for name in (REST, *(name for rule in self.rules for name in (rule.pose, *rule.next))):
            if name not in self.poses_deg:
                raise refuse_key("poses_deg", f"'{name}' is missing. Add it, or learn again.")
        return self

    def pose_rad(self, name: str) -> Array:
        return np.radians(self.poses_deg[name])

    def escapes(self, position: str) -> bool:
        return any(rule.pose == limp_name(position) for rule in self.rules)

    def next_pose(self, attitude: Attitude, pose: str, tries_made: int) -> str | None:
        rule = next((r for r in self.rules if (r.attitude, r.pose) == (attitude, pose)), None)
        return rule.next[min(tries_made, len(rule.next) - 1)] if rule else None

    def objection(self, body: Body) -> str | None:
        """Why this robot may not use it, if there is a reason."""
        if self.build != build_of(body):
            other = "before its build changed" if self.robot == body.name else f"not {body.name}"
            return f"it was learnt for {self.robot}, {other}"
        for name, angles_deg in self.poses_deg.items():
            if len(angles_deg) != len(body.joints):
                return f"the pose '{name}' has {len(angles_deg)} angles, not {len(body.joints)}"
        if not np.allclose(self.pose_rad(REST), body.rest_rad):
            return f"the pose '{REST}' is not {body.name}'s"
        check = MoveCheck(body)
        for position in filter(self.escapes, POSITIONS):
            if objection := check.waking_objection(self.pose_rad(limp_name(position))):
                return f"as it is powered on its {position}, {objection}"
        for start, end in dict.fromkeys((r.pose, end) for r in self.rules for end in r.next):
            if objection := check.objection(self.pose_rad(start), self.pose_rad(end)):
                return f"from '{start}' to '{end}', {objection}"
        return None


def build_of(body: Body) -> str:
    """A digest of a robot's sizes, masses and strength. Names, wiring and limits are left out."""
    joints = [
        (*joint.origin_m, *joint.axis, joint.mass_kg, servo.stall_torque_n_m)
        for joint, servo in zip(body.joints, body.servos, strict=True)
    ]
    build = body.torso.plain(), joints, [(*leg.foot_m, leg.foot_radius_m) for leg in body.legs]
    return hashlib.sha256(json.dumps(build).encode()).hexdigest()[:12]


def read_policy(path: Path, body: Body) -> Policy:
    return fit_for(schema.load(path, Policy), body, str(path))


def fit_for(policy: Policy, body: Body, place: str) -> Policy:
    if objection := policy.objection(body):
        raise InputError(f"{place}: {objection}. Learn another with `robotrl getup --robot ROBOT`.")
    return policy
