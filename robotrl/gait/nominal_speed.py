"""How fast a gait's feet push. It sizes walks and steps, and is never a measurement."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from robotrl.body.kinematics import Array, Kinematics
from robotrl.gait.cycle import Cycle

# A built-in skill's steps cannot be seen. Bittle's factory trot does about two.
_SKILL_LEG_LENGTHS_S = 3.0


Value = TypeVar("Value", float, Array)


def push_speed_m_s(gait: Mapping[str, Value]) -> Value:
    """The speed that these parameters alone would give if the feet neither slipped nor lagged."""
    return gait["stride_m"] / (gait["duty"] * gait["period_s"])


class FootMotion(NamedTuple):
    """What a cycle's feet do while they are lowest, as the motion that it would give the body."""

    speed_m_s: float  # of the feet, forwards or back
    top_m_s: float  # that its strides could give the body
    forward_m_s: float = 0.0
    turn_rad_s: float = 0.0  # its size
    spins: bool = False  # it turns more than it travels


def foot_motion(kinematics: Kinematics, cycle: Cycle | None) -> FootMotion:
    """Works it out from the joint angles, so that it suits a table too. None is a skill."""
    if cycle is None:
        speed_m_s = _SKILL_LEG_LENGTHS_S * kinematics.leg_length_m
        return FootMotion(speed_m_s, speed_m_s)
    return motion_of_feet(kinematics, kinematics.feet(cycle.angles_rad), cycle.period_s)


def motion_of_feet(kinematics: Kinematics, feet: Array, period_s: float) -> FootMotion:
    """The same, from one period of the feet's places."""
    sides_m = kinematics.standing_feet[:, 1]
    pushes = (feet - np.roll(feet, -1, axis=0))[..., 0] * len(feet) / period_s
    low = feet[..., 2] <= np.quantile(feet[..., 2], 0.4, axis=0) + 1e-5
    is_left = sides_m > sides_m.mean()
    left, right = float(pushes[low & is_left].mean()), float(pushes[low & ~is_left].mean())
    turn_rad_s = abs(right - left) / float(np.ptp(sides_m))
    speed_m_s = float(np.abs(pushes[low]).mean())
    # A sagging robot's feet land early and leave late, so each half cycle may gain a whole stride.
    top_m_s = max(speed_m_s, 2 * float(np.ptp(feet[..., 0], axis=0).mean()) / period_s)
    return FootMotion(speed_m_s, top_m_s, (left + right) / 2, turn_rad_s, left * right < 0)
