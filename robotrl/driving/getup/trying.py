"""Tries a policy on falls, as `tune` and `drive` would use it."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from robotrl.bench.control.getup.policy import Policy
from robotrl.bench.control.getup.rising import STILL_S, GetUp
from robotrl.bench.progress_meter import counted
from robotrl.body.motor import servo_heat
from robotrl.driving.getup.twins import Fallen
from robotrl.errors import Fell, NeedsHands
from robotrl.hal.robot import Telemetry
from robotrl.hal.streaming import TICK_S, StreamingRobot
from robotrl.twin.falls import Fall

LONGEST_S = 10.0  # from lying limp to standing


class Outcome(NamedTuple):
    cause: str
    position: str
    stood_s: float | None  # None if it never did
    servo_heat: float  # of the hottest servo, as `heat_of_try` has it
    moments: list[tuple[str, Fall]]  # as it fell, and in each pose that it took

    @property
    def is_success(self) -> bool:
        return self.stood_s is not None and self.stood_s <= LONGEST_S and self.servo_heat <= 1


def try_on_each(policy: Policy, falls: Sequence[Fallen]) -> list[Outcome]:
    outcomes = []
    for fallen in counted("Falls", falls):
        with closing(fallen.twin):
            outcomes.append(try_policy(policy, fallen))
    return outcomes


def try_policy(policy: Policy, fallen: Fallen) -> Outcome:
    guard, twin = fallen.guard(), fallen.twin
    robot = guard.robot
    assert isinstance(robot, StreamingRobot)
    powered: list[Telemetry] = []

    def watch(telemetry: Telemetry) -> None:
        if robot.is_powered:
            powered.append(telemetry)

    moments = [(f"on its {fallen.position}", fallen.fall)]
    began_s, stood_s = twin.time_s, None
    try:
        for pose in GetUp(policy, watch).steps(guard):
            is_move = any(pose in rule.next for rule in policy.rules)
            lying = Fall(twin.angles_rad, twin.roll_rad, twin.pitch_rad)
            moments.append((pose if is_move else "powered", lying))
        guard.stand(twin.body.stand_rad)
        stood_s = twin.time_s - began_s
    except (NeedsHands, Fell):
        pass
    heat = heat_of_try(powered) if powered else 0.0
    return Outcome(fallen.cause, fallen.position, stood_s, heat, moments)


def heat_of_try(powered: Sequence[Telemetry]) -> float:
    """With the wait before it. Up to 1, the servos could make such tries without end."""
    return worst_heat(powered) * len(powered) / (len(powered) + STILL_S / TICK_S)


def worst_heat(reports: Sequence[Telemetry]) -> float:
    """Of the hottest servo over these ticks, where 1 is what it can sustain."""
    return float(servo_heat(np.array([report.servo_loads for report in reports])).max())
