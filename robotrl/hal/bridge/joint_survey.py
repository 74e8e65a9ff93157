"""One joint's direction, zero, scale and limits, from two marks that a person jogs it to."""

import math
from itertools import combinations
from statistics import fmean
from typing import Any

from robotrl.body.coupling import LoneJoint
from robotrl.body.description import Joint
from robotrl.body.landmarks import Landmarks, Mark
from robotrl.body.motor import Motors
from robotrl.errors import InputError
from robotrl.hal.bridge.lone_servo import HIGHEST_US, LOWEST_US, LoneServo, jog
from robotrl.hal.setup import Guide

_PLAUSIBLE_US_PER_DEG = (4.0, 16.0)
_GAIT_SWING_DEG = 80  # either side of the stand, which is more than a stride takes
_CREEP_DEG_S = 12
_REACTION_S = 0.5
_LEAST_SPAN_DEG = 10
_GOOD_SPAN_DEG = 45
_SPAN_SD_DEG = 2.0  # of the angle between two marks, each set by eye
# Relative spreads of a scale: among servos of a kind, and about the file's, which knows neither
# the make's own travel nor the PCA9685's clock.
_KIND_SD, _LISTED_SD = 0.03, 0.07
_MOST_SDS = 2.5


class _Contradiction(Exception):
    """The answers do not describe a servo."""


class JointSurvey:
    """Angles are the joint's, but the line is that of its shaft. Any lead is held standing.

    `stops_deg` are angles beyond which it is thought to touch something. Those found are added.
    """

    def __init__(
        self, guide: Guide, servo: LoneServo, joint: Joint, stops_deg: list[float]
    ) -> None:
        self._guide, self._servo, self._joint, self._stops_deg = guide, servo, joint, stops_deg
        self._alone = LoneJoint(guide.body, joint.name, guide.body.stand_rad)
        self._landmarks = Landmarks(guide.body)
        self._zero_us = self._us_per_deg = math.nan  # signed

    def run(self) -> dict[str, Any]:
        """The joint's new values, by key."""
        joint, home_us = self._joint, self._servo.pulse_us
        motor = Motors.of([self._guide.body.servo_of(joint)])
        slack_deg = math.degrees(motor.sag_rad(motor.friction_n_m)[0])
        self._servo.slack_us = slack_deg * joint.wiring.us_per_deg
        while True:
            try:
                seen_deg = self._find_line()
                break
            except _Contradiction as contradiction:
                self._guide.tell(f"{contradiction} Nothing was saved; this joint starts again.")
                self._servo.move(home_us)
        low, high = self._range_deg()
        if not low < joint.stand_deg < high:
            raise InputError(
                f"{joint.name}: it turns only from {low:g} to {high:g} deg, and stands at "
                f"{joint.stand_deg:g}. Refit its horn, or correct stand_deg in the robot file."
            )
        self._sweep(seen_deg)
        self._servo.move(self._pulse_us(joint.stand_deg))
        low, high = self._range_deg()
        self._guide.tell(
            f"Zero at {self._zero_us:.0f} us, {abs(self._us_per_deg):.2f} us a degree, "
            f"limits {low:g} to {high:g} deg."
        )
        return self._limits(low, high) | {
            "direction": 1 if self._us_per_deg > 0 else -1,
            "zero_us": round(self._zero_us),
            "us_per_deg": round(abs(self._us_per_deg), 3),
        }

    def _range_deg(self) -> tuple[float, float]:
        """As far as gaits and the crouch need, short of what is known to be out of reach."""
        joint, (low, high) = self._joint, self._alone.reach_deg
        low = max(low, min(joint.stand_deg - _GAIT_SWING_DEG, joint.rest_deg))
        high = min(high, max(joint.stand_deg + _GAIT_SWING_DEG, joint.rest_deg))
        low = max([low, *(math.ceil(stop) for stop in self._stops_deg if stop < joint.stand_deg)])
        high = min([high, *(math.floor(s) for s in self._stops_deg if s >= joint.stand_deg)])
        if math.isnan(self._zero_us):
            return low, high
        travel = sorted(map(self._angle_deg, (LOWEST_US, HIGHEST_US)))
        return max(low, math.ceil(travel[0])), min(high, math.floor(travel[1]))

    def _limits(self, low: float, high: float) -> dict[str, Any]:
        """The keys that change. A servo that two joints turn is kept to where it has now been."""
        joint, linkage = self._joint, self._joint.linkage
        limits: dict[str, Any] = {"min_deg": low, "max_deg": high}
        for key, reach_deg in zip(("min_deg", "max_deg"), self._alone.reach_deg, strict=True):
            if limits[key] == reach_deg:
                del limits[key]
        least, most = limits.get("min_deg", joint.min_deg), limits.get("max_deg", joint.max_deg)
        if linkage and linkage.plus:
            ends = [round(self._alone.shaft_deg(end), 1) for end in (low, high)]
            limits["linkage"] = linkage.plain() | {"min_deg": ends[0], "max_deg": ends[1]}
            resting = LoneJoint(self._guide.body, joint.name, self._guide.body.rest_rad)
            low, high = map(resting.joint_deg, ends)
            least, most = max(least, math.ceil(low)), min(most, math.floor(high))
        if not least <= joint.rest_deg <= most:
            limits["rest_deg"] = min(max(joint.rest_deg, least), most)
        return limits

    def _marks(self) -> tuple[Mark, Mark]:
        """The easiest two marks that are far enough apart, or else the furthest apart."""
        low, high = self._range_deg()
        within = self._joint.model_copy(update={"min_deg": low, "max_deg": high})
        return max(
            combinations(self._landmarks.marks(within), 2),
            key=lambda pair: min(abs(pair[0].angle_deg - pair[1].angle_deg), _GOOD_SPAN_DEG),
        )

    def _find_line(self) -> tuple[float, float]:
        """Finds the zero and the scale. Returns the two angles at which the joint has been seen."""
        guide, servo, joint, landmarks = self._guide, self._servo, self._joint, self._landmarks
        first, second = self._marks()
        guide.tell(f"Look at the robot from {landmarks.view(joint).words}, along the shaft.")
        if not jog(guide, servo, f"Turn it until {landmarks.part(joint)} {first.words}."):
            raise InputError(
                f"{joint.name}: it cannot reach {first.angle_deg:g} deg. Refit the horn so that "
                "the joint is in the middle of its range when the servo is first powered, or "
                "narrow min_deg and max_deg in the robot file. Then calibrate it again."
            )
        first_us, second_deg = servo.shaft_us, second.angle_deg
        side = 1 if second_deg > first.angle_deg else -1
        way = landmarks.motion(joint, first.angle_deg, side)
        way = f"to the robot's {way}" if way in ("left", "right") else way
        is_there = jog(guide, servo, f"Now swing its far end {way}, until it {second.words}.")
        if not is_there:
            question = f"Measure it: how many degrees is it from where it {first.words}?"
            while (turned_deg := guide.number(question, 0, 360)) is None:
                guide.tell("This number is needed. Use a protractor, or a phone's level.")
            second_deg = first.angle_deg + side * turned_deg
        shafts_deg = [self._alone.shaft_deg(angle) for angle in (first.angle_deg, second_deg)]
        least_deg = min(_LEAST_SPAN_DEG, abs(second.angle_deg - first.angle_deg) / 2)
        if abs(second_deg - first.angle_deg) < least_deg:
            raise _Contradiction("It turned too little to measure. Clear what it touches.")
        span_deg = shafts_deg[1] - shafts_deg[0]
        slope = (servo.shaft_us - first_us) / span_deg
        self._us_per_deg = math.copysign(self._scale(abs(slope), abs(span_deg)), slope)
        self._zero_us = fmean([first_us, servo.shaft_us]) - self._us_per_deg * fmean(shafts_deg)
        if not is_there:
            self._stops_deg.append(second_deg)
        return first.angle_deg, second_deg

    def _scale(self, measured: float, span_deg: float) -> float:
        """Pulse per degree: what was measured, weighed with the servos that it agrees with."""
        body, joint, sd = self._guide.body, self._joint, _SPAN_SD_DEG / span_deg
        if not _PLAUSIBLE_US_PER_DEG[0] <= measured <= _PLAUSIBLE_US_PER_DEG[1]:
            raise _Contradiction(
                f"No servo takes {measured:.1f} us a degree, so a mark was missed."
            )
        kind = [
            other.wiring.us_per_deg
            for other, servo in zip(body.joints, body.servos, strict=True)
            if other.wiring.calibrated and other.name != joint.name
            if servo.model == body.servo_of(joint).model
            if other.max_deg - other.min_deg >= 2 * _GOOD_SPAN_DEG  # so it was measured well
        ]
        for scales, spread in ((kind, _KIND_SD), ([joint.wiring.us_per_deg], _LISTED_SD)):
            most = _MOST_SDS * math.hypot(sd, spread)
            if alike := [each for each in scales if abs(math.log(measured / each)) < most]:
                return fmean([measured, fmean(alike)], weights=[sd**-2, spread**-2])
        question = (
            f"That is {measured:.1f} us a degree, and {joint.wiring.us_per_deg:g} was expected. "
            "Were both marks right?"
        )
        if self._guide.choose(question, {"y": "yes, this servo differs", "n": "no"}) == "n":
            raise _Contradiction("A mark was missed.")
        return measured

    def _sweep(self, seen_deg: tuple[float, float]) -> None:
        """Goes to each limit, creeping where the joint has not yet been."""
        guide, servo = self._guide, self._servo
        creep_us_s = _CREEP_DEG_S * abs(self._us_per_deg)
        for side in (1, -1) if seen_deg[1] > seen_deg[0] else (-1, 1):
            limit_deg = self._range_deg()[side > 0]
            clear_deg = side * min(max(side * each for each in seen_deg), side * limit_deg)
            with guide.watching(f"It creeps to its limit of {limit_deg:g} deg.") as is_stopped:
                arrived = servo.move(self._pulse_us(clear_deg), until=is_stopped) and servo.move(
                    self._pulse_us(limit_deg), creep_us_s, is_stopped
                )
            if not arrived:
                back_us = math.copysign(creep_us_s * _REACTION_S, side * self._us_per_deg)
                servo.move(servo.pulse_us - back_us)
                self._stops_deg.append(self._set_limit(side))

    def _set_limit(self, side: int) -> float:
        joint, instruction = self._joint, "It has backed off. Turn it as far as it may safely go."
        while True:
            can_go_on = jog(self._guide, self._servo, instruction)
            limit_deg = self._angle_deg(self._servo.shaft_us)
            if side * (limit_deg - joint.stand_deg) > 0:
                return limit_deg
            if not can_go_on:
                raise InputError(
                    f"{joint.name}: it cannot reach the {joint.stand_deg:g} deg at which it "
                    "stands. Clear what it touches, or correct stand_deg in the robot file."
                )
            instruction = "That is short of where it stands. Turn it as far as it may safely go."

    def _pulse_us(self, angle_deg: float) -> float:
        return self._zero_us + self._us_per_deg * self._alone.shaft_deg(angle_deg)

    def _angle_deg(self, pulse_us: float) -> float:
        return self._alone.joint_deg((pulse_us - self._zero_us) / self._us_per_deg)
