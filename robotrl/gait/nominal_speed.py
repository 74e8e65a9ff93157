"""How fast a gait's feet push. It sizes walks and steps, and is never a measurement."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from robotrl.body.kinematics import Array, Kinematics
from robotrl.gait.cycle import Cycle

# A built-in skill's steps cannot be seen. Bittle's factory trot does about two.
_SKILL_LEG_LENGTHS_S = 3.0


Value = TypeVar("Value", float, Array)


def nominal_speed_m_s(gait: Mapping[str, Value]) -> Value:
    """The speed that these parameters would give if the feet neither slipped nor lagged."""
    return gait["stride_m"] / (gait["duty"] * gait["period_s"])


def foot_speed_m_s(kinematics: Kinematics, cycle: Cycle | None) -> float:
    """The speed of the feet, forwards or back, while they are lowest. None is a built-in skill."""
    if cycle is None:
        return _SKILL_LEG_LENGTHS_S * kinematics.leg_length_m
    feet = kinematics.feet(cycle.angles_rad)
    speeds = np.abs(np.roll(feet, -1, axis=0) - feet)[..., 0] * len(feet) / cycle.period_s
    low = feet[..., 2] <= np.quantile(feet[..., 2], 0.4, axis=0) + 1e-5
    return float(speeds[low].mean())
