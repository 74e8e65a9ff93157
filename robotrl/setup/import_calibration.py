"""`calibrate --from`: writes the calibration that an owner already has into their robot file."""

import math
from pathlib import Path
from typing import Any

from robotrl.body.coupling import alignment
from robotrl.body.description import Body, HeldJoint, Joint, load_body
from robotrl.body.editing import RobotFile
from robotrl.errors import InputError, command
from robotrl.hal.bridge.protocol import MAX_PULSE_US, MIN_PULSE_US
from robotrl.setup.guide import Questions
from robotrl.setup.maker_files import MakerServo, read_maker_file

_BUILD_TOLERANCE = 0.3  # of a link's length, since printed builds differ
_WIRING = ("channel", "direction", "zero_us", "us_per_deg")


def import_calibration(theirs: Path, robot: Path, yes: bool, stands_next: bool) -> None:
    maker, owner = read_maker_file(theirs), Questions()
    body = load_body(robot)
    if not _is_built_like(body, maker.kit):
        raise InputError(
            f"{theirs}: is a calibration of {maker.robot}, and {body.name} has other legs or "
            f"servos. If that is your robot, begin with `robotrl init --like {maker.kit.name} "
            "--out robot.yaml`."
        )
    file = RobotFile(robot)
    changes = {
        joint.name: _changes(theirs, joint, maker.servos[joint.name])
        for joint in body.wired
        if joint.name in maker.servos
    }
    if not any(changes.values()):
        owner.tell(f"{robot} already holds this calibration of {maker.robot}.")
        return
    owner.tell(f"{theirs} is a calibration of {maker.robot}. It changes {robot} like this:")
    for joint in body.wired:
        old = _values(joint)
        edits = [
            f"{key} {old[key]:g} > {new:g}"
            for key, new in changes.get(joint.name, {}).items()
            if key != "calibrated"
        ]
        if edits:
            owner.tell(f"{joint.name}: {', '.join(edits)}")
    if not yes and owner.choose("Save this?", {"y": "yes", "n": "no"}) == "n":
        raise InputError(f"{robot}: left as it was. Answer y to take the calibration.")
    backup = file.back_up()
    file.import_joints(changes)
    owner.tell(f"Saved. Backup: {backup.name}")
    if left := file.body.uncalibrated:
        owner.tell(f"Still to do with `{command('calibrate', robot=robot)}`: {', '.join(left)}.")
    elif not stands_next:
        owner.tell("Before its first walk, you will be asked to watch the robot stand, slowly.")


def _is_built_like(body: Body, kit: Body) -> bool:
    """Whether the kit's angles and pulses mean the same on this robot, whatever it is called."""
    if body.driver != kit.driver or sorted(body.joint_names) != sorted(kit.joint_names):
        return False
    lower_joints = [joint for leg in kit.legs for joint in leg.joints[1:]]
    return all(
        alignment(joint, kit.joint(joint.name)) == 1 and not joint.linkage for joint in body.joints
    ) and all(
        math.dist(body.joint(joint.name).origin_m, joint.origin_m)
        <= _BUILD_TOLERANCE * math.hypot(*joint.origin_m)
        for joint in lower_joints
    )


def _values(joint: Joint | HeldJoint) -> dict[str, Any]:
    return joint.plain() | joint.wiring.plain()


def _changes(theirs: Path, joint: Joint | HeldJoint, servo: MakerServo) -> dict[str, Any]:
    """The keys that differ, with limits that keep to the maker's pulses."""
    wiring = servo.wiring
    new = {key: getattr(wiring, key) for key in _WIRING} | {"calibrated": True}
    if isinstance(joint, Joint):
        pulses_us = max(servo.pulses_us[0], MIN_PULSE_US), min(servo.pulses_us[1], MAX_PULSE_US)
        low, high = sorted(wiring.shaft_deg(pulses_us).tolist())
        low = max(joint.min_deg, math.ceil(10 * low) / 10)
        high = min(joint.max_deg, math.floor(10 * high) / 10)
        if not low < joint.stand_deg < high:
            raise InputError(
                f"{theirs}: by this, {joint.name} cannot reach the {joint.stand_deg:g} deg at "
                "which it stands. Refit its horn and calibrate it again, or run `robotrl "
                "calibrate` without --from."
            )
        new |= {"min_deg": low, "max_deg": high, "rest_deg": min(max(joint.rest_deg, low), high)}
    old = _values(joint)
    return {key: value for key, value in new.items() if value != old[key]}
