"""A calibration from start to finish. What is done to each joint is its driver's business."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from robotrl.body.description import Body
from robotrl.errors import InputError, LinkLost, suggest
from robotrl.hal.drivers import find_driver, open_robot, require_driven
from robotrl.hal.guard import Guard
from robotrl.hal.link import Link
from robotrl.hal.mismatch import naming_mismatch
from robotrl.hal.setup import Guide
from robotrl.runs.first_stand import confirm_first_stand

_HOLD_S = 1.0


def joints_to_do(body: Body, named: Sequence[str], everything: bool) -> list[str]:
    """The joints to calibrate: those named, or else those that an earlier calibration has left."""
    names = [joint.name for joint in body.wired]
    for name in named:
        if name.lower() not in names:
            raise InputError(f"--joint {name}: no such joint. {suggest(name, names)}")
    if named and not everything:
        return list(dict.fromkeys(name.lower() for name in named))
    return names if everything else body.uncalibrated


def imu_to_do(body: Body, named: Sequence[str], everything: bool) -> bool:
    """Whether a calibration of these joints goes on to the IMU."""
    is_found = body.imu_mounting and not body.imu_mounting.practised
    return everything or not (named or is_found)


def orient_imu(guide: Guide, port: str, yes: bool) -> None:
    """Find only how the IMU is mounted, which powers no servo."""
    orient = find_driver(guide.body).orient_imu
    if orient is None:
        raise InputError(f"--imu: the {guide.body.driver} driver has no IMU to orient. Drop it.")
    _check_port(guide, port)
    (guide.tell if yes else guide.wait)("Put the robot upright and level.")
    orient(guide, port)


def calibrate(
    guide: Guide,
    port: str,
    joint_names: Sequence[str],
    with_imu: bool,
    time_servos: bool,
    file: Path,
    yes: bool,
) -> None:
    go_ahead = guide.tell if yes else guide.wait
    driver = find_driver(guide.body)
    if time_servos and driver.time_servos is None:
        raise InputError(f"--speed: the {guide.body.driver} driver cannot time servos. Drop it.")
    _check_port(guide, port)
    go_ahead("Put the robot on a stand, with its legs hanging free, and switch its power on.")
    if joint_names and callable(driver.calibrate):
        # Held joints come first, since the other joints' marks take them to be at zero.
        joint_names = sorted(joint_names, key=lambda name: name not in guide.body.held_names)
        driver.calibrate(guide, port, joint_names)
    if left := guide.body.uncalibrated:
        guide.tell(f"\nStill to do: {', '.join(left)}. Run this again without --joint.")
        return
    if with_imu and driver.orient_imu:
        try:
            driver.orient_imu(guide, port)
        except InputError as failure:  # an IMU is optional, and the guard stops at a wrong one
            guide.tell(f"Going on without the IMU's mounting. {failure}")
    has_stood = False
    if guide.body.first_stand:
        with closing(open_robot(guide.body, port)) as robot:
            has_stood = confirm_first_stand(robot, guide.body, file, yes)
    if time_servos and driver.time_servos:
        driver.time_servos(guide, port)
    if has_stood:
        guide.tell("\nEvery joint is calibrated.")
        return
    go_ahead("\nEvery joint is calibrated. Next they all crouch, then stand. Keep fingers clear.")
    with closing(open_robot(guide.body, port)) as robot:
        guard = Guard(robot, guide.body)
        with guard.powered():
            guard.stand(guide.body.stand_rad)
            robot.wait(_HOLD_S)
            go_ahead(
                "Left and right should mirror each other, with all the feet level. Note any "
                "joint that is off, to redo it with --joint NAME."
            )
            try:
                robot.read()
            except LinkLost:  # a board lies down by itself if the look is a long one
                robot.reconnect()


def _check_port(guide: Guide, port: str) -> None:
    """Open it for a moment, so that a wrong one is known before anyone fetches a stand."""
    require_driven(guide.body, port)
    with naming_mismatch(guide.body, port) as notice, closing(Link(port, guide.body.baud)) as link:
        link.open()
    if notice:
        guide.tell(notice)
