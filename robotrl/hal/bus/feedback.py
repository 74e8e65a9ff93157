"""A servo's power and load, from its current, duty and voltage registers.

The current register holds one of three things, by model. None means that it cannot tell.
"""

from typing import NamedTuple


class SupplyCurrent(NamedTuple):
    """The current into the servo. It falls with the duty, so it is no measure of torque."""

    unit_a: float

    def power_w(self, reading: int, duty: float, volts: float) -> float:
        return volts * abs(reading) * self.unit_a

    def load(self, reading: int) -> None:
        return None


class WindingCurrent(NamedTuple):
    """The current in the motor, which goes with torque. The supply's is that times the duty."""

    unit_a: float
    stall_a: float
    standby_a: float  # for the electronics, which the reading leaves out
    signed: bool  # whether its sign, against the duty's, tells braking from driving

    def power_w(self, reading: int, duty: float, volts: float) -> float:
        supply_a = duty * reading * self.unit_a
        return volts * (self.standby_a + (max(supply_a, 0) if self.signed else abs(supply_a)))

    def load(self, reading: int) -> float:
        return abs(reading) * self.unit_a / self.stall_a


class InferredLoad(NamedTuple):
    """The share of stall torque, as a servo with no current sensor works it out."""

    unit: float

    def power_w(self, reading: int, duty: float, volts: float) -> None:
        return None

    def load(self, reading: int) -> float:
        return abs(reading) * self.unit


Feedback = SupplyCurrent | WindingCurrent | InferredLoad
