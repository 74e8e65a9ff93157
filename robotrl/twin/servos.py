"""Hobby servos, as geared DC motors under proportional control.

A gearbox reflects far more inertia than a small leg has, so within one tick a servo holds its
speed against the load. The physics engine is therefore given a speed to hold, and the motor's
equation is stepped here, from the load that the engine reports back. That keeps the servo's
behaviour independent of the physics step.
"""

import math
from collections.abc import Sequence

from robotrl.body.kinematics import Array
from robotrl.body.servo import Servo
from robotrl.hal.streaming import TICK_S

_SPIN_UP = 1 - math.exp(-TICK_S / 0.012)  # from the rotor's time constant
_LOAD_SMOOTHING = 1 - math.exp(-TICK_S / 0.03)  # footfalls are too brief to slow the rotor
_LIMP_TORQUE = 0.08  # friction of an unpowered gear train, as a share of stall


class Servos:
    """A robot's servos, in plain floats: numpy's calls would cost a third as much as physics."""

    def __init__(self, servo: Servo, torque_scale: Array, speed_scale: Array) -> None:
        self._stalls_n_m: list[float] = (servo.stall_torque_n_m * torque_scale).tolist()
        self._no_loads_rad_s: list[float] = (servo.speed_rad_s * speed_scale).tolist()
        self._resolution_rad = math.radians(servo.resolution_deg)
        self._half_deadband_rad = math.radians(servo.deadband_deg) / 2
        self._gain_per_s = (1 - math.exp(-TICK_S / servo.lag_s)) / TICK_S
        self.speeds_rad_s = [0.0] * len(torque_scale)
        self.loads = [0.0] * len(torque_scale)  # signed shares of stall torque
        self._targets: Sequence[float] = [math.nan] * len(torque_scale)

    @property
    def limp(self) -> list[bool]:
        return list(map(math.isnan, self._targets))

    def drive(
        self, targets: Sequence[float], angles: Sequence[float], torques: Sequence[float]
    ) -> tuple[list[float], list[float]]:
        """Each joint's speed and torque limit for the next tick. A NaN target is limp."""
        self._targets = targets
        step, slack, gain = self._resolution_rad, self._half_deadband_rad, self._gain_per_s
        speeds, loads, limits = self.speeds_rad_s, self.loads, self._stalls_n_m.copy()
        for joint, no_load in enumerate(self._no_loads_rad_s):
            load = loads[joint]
            loads[joint] = load = load + (torques[joint] / limits[joint] - load) * _LOAD_SMOOTHING
            if math.isnan(target := targets[joint]):
                speeds[joint] = 0.0
                limits[joint] *= _LIMP_TORQUE
                continue
            error = round(target / step) * step - angles[joint]
            wanted = gain * (
                error - slack if error > slack else error + slack if error < -slack else 0
            )
            slowing = no_load * load
            if wanted > no_load - slowing:
                wanted = no_load - slowing
            elif wanted < -no_load - slowing:
                wanted = -no_load - slowing
            speeds[joint] += (wanted - speeds[joint]) * _SPIN_UP
        return speeds, limits
