"""Gives `--getup` to a robot that can use it, and refuses it before anything moves if not."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from robotrl.bench.control.getup.policy import Policy, fit_for, read_policy
from robotrl.bench.control.getup.rising import GetUp
from robotrl.bench.journal.records import BenchConfig
from robotrl.body.description import Body
from robotrl.errors import InputError
from robotrl.hal.bridge.conversation import FLASH
from robotrl.hal.bridge.protocol import CANNOT_RELAX
from robotrl.hal.guard import Guard
from robotrl.hal.robot import Telemetry
from robotrl.hal.streaming import StreamingRobot

_NEVER_LIMP = "getting up begins from limp legs, and this robot's servos cannot be made limp"


def unfit_to_get_up(body: Body, on_port: bool = False) -> str | None:
    """Why this robot could not use a policy, as far as its file shows."""
    if body.playback:
        return f"the {body.driver} driver uploads whole walks, and cannot be sent each pose"
    if on_port and body.driver != "bridge":
        return f"the {body.driver} driver has no IMU to tell how the robot lies"
    if on_port and body.back_end in CANNOT_RELAX:
        return _NEVER_LIMP
    if not (on_port or body.sensors.imu):
        return f"{body.name} has no IMU to tell how it lies"
    return None


def checked_policy(path: str | Path, body: Body, on_port: bool) -> dict[str, Any]:
    """The policy as a run stores it, so that resuming needs no file."""
    if reason := unfit_to_get_up(body, on_port):
        raise InputError(f"--getup: {reason}. Leave it out.")
    return read_policy(Path(path), body).plain()


def getting_up(
    config: BenchConfig, guard: Guard, watch: Callable[[Telemetry], object]
) -> GetUp | None:
    """What gets this robot up, if the bench has a policy."""
    if config.getup is None:
        return None
    if not guard.robot.can_relax:
        raise InputError(f"--getup: {_NEVER_LIMP}. Leave it out.")
    if not guard.robot.senses_tilt:
        raise InputError(
            f"--getup: {config.port} reports no IMU to tell how the robot lies. Check it with "
            "`robotrl doctor`, or leave --getup out."
        )
    if isinstance(guard.robot, StreamingRobot) and not guard.robot.can_wake():
        raise InputError(
            f"--getup: {config.port} is too old to power the servos one at a time. {FLASH}, or "
            "upgrade robotrl on a Pi."
        )
    return GetUp(fit_for(Policy.model_validate(config.getup), guard.body, "--getup"), watch)
