"""A servo's real speed, from how far it gets in dashes that are called back early."""

import math
from functools import partial

import numpy as np

from robotrl.body.coupling import LoneJoint, lead_of
from robotrl.body.description import Body, Joint
from robotrl.body.landmarks import Landmarks
from robotrl.body.motor import Array
from robotrl.body.servo import Servo
from robotrl.errors import InputError
from robotrl.hal import flicks
from robotrl.hal.bridge.lone_servo import LoneServo, open_board, powered, standing_us
from robotrl.hal.bridge.protocol import MAX_SLEW_US_S
from robotrl.hal.setup import Guide
from robotrl.hal.streaming import TICK_S

_MARGIN_DEG = 10
_DASHES = 4
_PAUSE_S = 0.8
_RETURN_S = 0.5  # of the pause, which is all that need be simulated
# Of the way. The difference between a long and a short dash is free of the time to spin up.
_LONG_SHARE = 0.8
_SHORT_SHARE = 0.15
_USABLE_SHARES = (0.65, 0.9)  # any nearer the goal, and the servo was slowing down
_READING_DEG = 1.0  # the error of a reading
_MOST_MISFIT = 3
_TRIES = 4


class _Way:
    """The way that a joint's shaft dashes along, while the other joints stand."""

    def __init__(self, body: Body, joint: Joint) -> None:
        self.joint, self._alone = joint, LoneJoint(body, joint.name, body.stand_rad)
        low, high = self._alone.reach_deg
        self.travel_deg, self._from_deg = high - low, low + _MARGIN_DEG
        angles = self._from_deg, high - _MARGIN_DEG, min(max(joint.rest_deg, low), high)
        start, goal, rest = map(self._alone.shaft_deg, angles)
        self._start_deg, self.length_deg = start, goal - start
        self.start_us, self.goal_us, self.rest_us = map(joint.wiring.pulse_us, (start, goal, rest))

    def share(self, covered_deg: float) -> float:
        """How much of the way the shaft has gone, when the joint has covered this angle."""
        shaft_deg = self._alone.shaft_deg(self._from_deg + covered_deg)
        return (shaft_deg - self._start_deg) / self.length_deg

    def covered_deg(self, path_rad: Array) -> float:
        """The angle that the joint covers, on a path of the shaft's that counts from the start."""
        ends_deg = self._start_deg + np.degrees([path_rad.min(), path_rad.max()])
        low, high = map(self._alone.joint_deg, ends_deg)
        return high - low


def time_servos(guide: Guide, port: str) -> None:
    for joint in flicks.joints_to_time(guide.body):
        guide.wait(
            f"{joint.name} will flick out and back {_DASHES} times, at full speed: first far, "
            f"then less far. Hold a protractor behind {Landmarks(guide.body).part(joint)}, or "
            "film it, and keep your fingers clear"
        )
        body = guide.body
        way, held_us = _Way(body, joint), standing_us(body, lead_of(body, joint))
        with (
            open_board(body, port) as board,
            powered(board, joint.wiring.channel, way.rest_us, held_us, MAX_SLEW_US_S) as lone,
        ):
            servo = _timed(guide, lone, way)
        flicks.save(guide, joint, {"speed_rad_s": servo.speed_rad_s})


def _timed(guide: Guide, lone: LoneServo, way: _Way) -> Servo:
    listed = guide.body.servo_of(guide.body.joint(way.joint.name))
    ticks = max(round(math.radians(_LONG_SHARE * way.length_deg) / listed.speed_rad_s / TICK_S), 3)
    for _ in range(_TRIES):
        reach_deg = _ask_reach_deg(guide, lone, way, ticks)
        share = way.share(reach_deg)
        if _USABLE_SHARES[0] <= share <= _USABLE_SHARES[1]:
            short = max(round(ticks * _SHORT_SHARE / _LONG_SHARE), 2)
            guide.tell("Now shorter flicks.")
            read_deg = {ticks: reach_deg, short: _ask_reach_deg(guide, lone, way, short)}
            fit = flicks.fit(listed, partial(_misses, way, read_deg))
            if fit.misfit <= _MOST_MISFIT:
                return fit.servo
            guide.tell("Those two readings fit no servo. Once more, with the long flicks.")
        else:
            aimed = round(ticks * min(_LONG_SHARE / share, 3))
            ticks = max(aimed, 3)
            guide.tell("Once more, with flicks of another length.")
    raise InputError(
        f"{way.joint.name}: its flicks gave no speed, so that is left as it was. Check the "
        "servo's power, and measure from where each flick starts."
    )


def _ask_reach_deg(guide: Guide, lone: LoneServo, way: _Way, ticks: int) -> float:
    lone.move(way.start_us)
    while True:
        for _ in range(_DASHES):
            lone.hold(way.goal_us, ticks * TICK_S)
            lone.hold(way.start_us, _PAUSE_S)
        question = "How many degrees did each flick cover? Blank shows them again"
        if reach_deg := guide.number(question, 1, round(way.travel_deg - _MARGIN_DEG)):
            return reach_deg


def _misses(way: _Way, read_deg: dict[int, float], servo: Servo) -> Array:
    """Compare the readings, by the ticks of their dashes, with what this servo would cover."""
    slew_rad = math.radians(MAX_SLEW_US_S / way.joint.wiring.us_per_deg * TICK_S)
    way_rad, dashes = math.radians(way.length_deg), np.array(list(read_deg))
    pulses_rad = [np.zeros(len(dashes))]
    ticks = dashes.max() + round(_RETURN_S / TICK_S)
    for tick in 2 * list(range(ticks)):  # as the board slews them
        moved_rad = pulses_rad[-1] + np.where(tick < dashes, slew_rad, -slew_rad)
        pulses_rad.append(moved_rad.clip(0, way_rad))
    targets_rad = np.repeat(pulses_rad, round(TICK_S / flicks.STEP_S), axis=0)
    path_rad = flicks.swing(servo, pulses_rad[0], targets_rad)
    # The second dash begins where friction and slack have left the first.
    covered_deg = np.array([way.covered_deg(path) for path in path_rad[len(path_rad) // 2 :].T])
    misses: Array = (covered_deg - list(read_deg.values())) / _READING_DEG
    return misses
