"""The one servo model: a voltage-driven motor under proportional control.

    duty = clip((error beyond the slack) / band, -1, 1)
    rotor inertia x acceleration = stall x supply x duty - damping x speed - dry friction - load

The slack is half of the backlash and the deadband: lost motion, within which nothing pushes the
joint back. The twin steps this model against a physics engine, and the guard against an estimate
of the loads.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from robotrl.body.servo import Servo

Array = NDArray[np.float64]

# Heat goes with the square of the current: this allows a quarter of a stalled servo's.
MAX_RMS_CURRENT = 0.5
THERMAL_S = 120.0  # assumed: a small servo's time constant
SUPPLY_SAG = 0.25  # assumed: the share of the voltage lost if every servo drew its stall current
_IDLE_POWER = 0.015  # assumed: the electronics' share of the stall power


def servo_heat(currents: Array) -> Array:
    """Each servo's heating, where 1 is what it can sustain. Rows of `currents` are moments."""
    heat: Array = np.square(currents).mean(axis=0) / MAX_RMS_CURRENT**2
    return heat


def warmed(warmth: Array, heat: Array | float, duration_s: float) -> Array:
    """Each servo's warmth after working at a heat. It is 0 when cold, and at 1 it must rest."""
    return warmth + (heat - warmth) * -math.expm1(-duration_s / THERMAL_S)


def bearable_s(heat: float, warmth: float = 0.0) -> float:
    """How long a servo can work at a heat before its warmth reaches 1."""
    if heat <= 1:
        return math.inf
    return max(THERMAL_S * math.log((heat - min(warmth, 1)) / (heat - 1)), 0.0)


@dataclass(frozen=True)
class Motors:
    """A robot's servos, with an entry for each joint. Currents are shares of the stall current."""

    stall_n_m: Array
    damping_n_m_s: Array  # back-EMF
    rotor_kg_m2: Array  # as felt at the joint
    friction_n_m: Array
    band_rad: Array
    slack_rad: Array
    resolution_rad: Array
    delay_s: Array
    stall_power_w: Array
    rated_n_m: Array  # the torque of the stall current, which a tired servo no longer draws

    @classmethod
    def of(cls, servos: Sequence[Servo]) -> Self:
        def each(key: str) -> Array:
            return np.array([getattr(servo, key) for servo in servos], dtype=float)

        stall_n_m, friction_n_m = each("stall_torque_n_m"), each("friction_n_m")
        damping_n_m_s = (stall_n_m - friction_n_m) / each("speed_rad_s")
        return cls(
            stall_n_m=stall_n_m,
            damping_n_m_s=damping_n_m_s,
            rotor_kg_m2=damping_n_m_s * each("spin_up_s"),
            friction_n_m=friction_n_m,
            band_rad=each("band_rad"),
            slack_rad=np.radians(each("backlash_deg") + each("deadband_deg")) / 2,
            resolution_rad=np.radians(each("resolution_deg")),
            delay_s=each("delay_s"),
            stall_power_w=each("stall_power_w"),
            rated_n_m=stall_n_m,
        )

    @classmethod
    def stacked(cls, robots: Sequence[Self]) -> Self:
        """Several robots' servos, with a row for each robot."""
        return cls(*(np.array([getattr(each, key.name) for each in robots]) for key in fields(cls)))

    @property
    def speed_rad_s(self) -> Array:
        """The speed with no load."""
        return (self.stall_n_m - self.friction_n_m) / self.damping_n_m_s

    def sag_rad(self, loads_n_m: Array) -> Array:
        """How far each joint gives under a steady load."""
        sag: Array = (
            loads_n_m / self.stall_n_m * self.band_rad + np.sign(loads_n_m) * self.slack_rad
        )
        return sag

    def inertia_kg_m2(self, step_s: float) -> Array:
        """The rotors' inertia, with what makes a step of explicit damping the trapezoid rule."""
        return self.rotor_kg_m2 + self.damping_n_m_s * step_s / 2

    def duty(self, errors_rad: Array) -> Array:
        # Not np.clip, which takes several times as long on so few numbers.
        beyond = np.maximum(np.abs(errors_rad) - self.slack_rad, 0.0)
        duty: Array = np.copysign(np.minimum(beyond / self.band_rad, 1.0), errors_rad)
        return duty

    def winding_n_m(self, voltages: Array, speeds_rad_s: Array) -> Array:
        """The torque of the current in each motor. `voltages` are duties times the supply."""
        return voltages * self.stall_n_m - self.damping_n_m_s * speeds_rad_s

    def friction(self, stopping_n_m: Array) -> Array:
        """Dry friction: as much of the torque that would stop each rotor as it can give."""
        return np.maximum(np.minimum(stopping_n_m, self.friction_n_m), -self.friction_n_m)

    def power_w(self, voltages: Array, currents: Array) -> Array:
        """The power drawn. A servo that is driven by its load brakes, and gives nothing back."""
        power_w: Array = self.stall_power_w * (_IDLE_POWER + np.maximum(voltages * currents, 0.0))
        return power_w
