"""Measurement of a servo's speed, band and spin-up, by its encoder, in steps across its travel."""

import math
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from robotrl.body.coupling import LoneJoint
from robotrl.body.description import Joint
from robotrl.body.kinematics import Array
from robotrl.body.servo import Servo
from robotrl.errors import RobotError
from robotrl.hal import flicks
from robotrl.hal.bus.driver import BusRobot
from robotrl.hal.bus.family import Family
from robotrl.hal.guard import Guard
from robotrl.hal.setup import Guide
from robotrl.hal.streaming import TICK_S

_MARGIN_DEG = 10
_ROUND_TRIPS = 2  # out and back, so that the shank's weight cancels
_DASH_S = 1.0
_READING_RAD = math.radians(0.5)  # what the model may be expected to miss a reading by
# The most misfit and doubt at which each figure is saved. The band and spin-up show only in the
# curve's corners, so they need the closer fit, and are still less sure.
_LIMITS = {"speed_rad_s": (6, 0.05), "band_deg": (2, 0.1), "spin_up_s": (2, 0.1)}


class _StepResponse(NamedTuple):
    """A step of one shaft's goal, and the readings of that shaft that followed it."""

    start_rad: float
    goal_rad: float
    times_s: Array
    angles_rad: Array


class _SpeedTestRobot(BusRobot):
    def dash(self, goal: Array, index: int) -> _StepResponse:
        before = self.read()
        assert before.joints_rad is not None
        after = [self._command(goal) for _ in range(round(_DASH_S / TICK_S))]
        angles = self._shafts.angles
        rows = [
            (reading.time_s - before.time_s, angles(reading.joints_rad)[index])
            for reading in (before, *after)
            if reading.joints_rad is not None
        ]
        times_s, angles_rad = np.array(rows).T
        return _StepResponse(angles_rad[0], angles(goal)[index], times_s, angles_rad)


def time_servos(family: Family, guide: Guide, port: str) -> None:
    for joint in flicks.joints_to_time(guide.body):
        guide.wait(
            f"The legs will stand, and {joint.name} will flick out and back {2 * _ROUND_TRIPS} "
            "times at full speed. Keep your fingers clear"
        )
        listed = guide.body.servo_of(guide.body.joint(joint.name))
        fit = flicks.fit(listed, partial(_misses, _dashes(family, guide, port, joint, listed)))
        sure = {
            key: getattr(fit.servo, key)
            for key, (misfit, doubt) in _LIMITS.items()
            if fit.misfit <= misfit and fit.doubts[key] <= doubt
        }
        if "speed_rad_s" not in sure:
            raise RobotError(
                f"{joint.name}: its flicks gave no speed, so that is left as it was. Check that "
                "the leg swings freely, and run `robotrl doctor`."
            )
        flicks.save(guide, joint, sure)
        if unsure := [key for key in _LIMITS if key not in sure]:
            guide.tell(
                f"Left as before, since the flicks gave no clear value: {', '.join(unsure)}."
            )


def _dashes(
    family: Family, guide: Guide, port: str, joint: Joint, servo: Servo
) -> list[_StepResponse]:
    body = guide.body
    index, alone = body.joint_names.index(joint.name), LoneJoint(body, joint.name, body.stand_rad)
    start_deg, goal_deg = _ends_deg(alone, servo)
    # A step within the band, which a long dash crosses too quickly to show.
    near_deg = min(start_deg + math.degrees(servo.band_rad), goal_deg)
    start, goal, near = poses = np.tile(body.stand_rad, (3, 1))
    poses[:, index] = np.radians([alone.joint_deg(deg) for deg in (start_deg, goal_deg, near_deg)])
    with closing(_SpeedTestRobot(family, body, port)) as robot:
        guard = Guard(robot, body)
        with guard.powered():
            guard.stand(start)
            return [robot.dash(pose, index) for pose in _ROUND_TRIPS * [goal, start, near, start]]


def _ends_deg(alone: LoneJoint, servo: Servo) -> tuple[float, float]:
    """The shaft's angles at the ends of a dash: clear of the limits, even if it overshoots."""
    low, high = alone.reach_deg
    margin = min(_MARGIN_DEG, (high - low) / 4)
    least, start, goal, most = map(alone.shaft_deg, (low, low + margin, high - margin, high))
    overshoot = min(math.degrees(servo.speed_rad_s * servo.spin_up_s) / 2, (most - least) / 4)
    return max(start, least + overshoot), min(goal, most - overshoot)


def _misses(dashes: list[_StepResponse], servo: Servo) -> Array:
    """Compare the readings with this servo's path. Its delay takes in that of the link."""
    starts_rad, goals_rad = np.array([(dash.start_rad, dash.goal_rad) for dash in dashes]).T
    targets_rad = np.tile(goals_rad, (round(_DASH_S / flicks.STEP_S), 1))
    paths_rad = flicks.swing(servo, starts_rad, targets_rad)
    times_s = servo.delay_s + flicks.STEP_S * np.arange(len(paths_rad))
    misses_rad = [
        np.interp(dash.times_s, times_s, path_rad) - dash.angles_rad
        for dash, path_rad in zip(dashes, paths_rad.T, strict=True)
    ]
    misses: Array = np.concatenate(misses_rad) / _READING_RAD
    return misses
