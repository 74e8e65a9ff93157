"""The description of one maker's servos: control table, models and faults."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from robotrl.hal.bus.codec import Codec, Register, Reply

STEPS_PER_TURN = 4096
WATCHDOG_UNIT_S = 0.02
LOCK_STEP_FIRMWARE = 0  # the version by which a served twin says that it is in lock-step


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


# What the current register holds, by model. A power or a load of None means that it cannot tell.
Feedback = SupplyCurrent | WindingCurrent | InferredLoad


class Fault(Enum):
    """A servo's own alarms. Each value completes "the servo reports"."""

    OVERLOAD = "an overload"
    HEAT = "overheating"
    VOLTAGE = "a supply voltage outside its limits"
    ENCODER = "a fault in its encoder"
    ELECTRICAL = "an electrical fault or too little power"


class Setting(NamedTuple):
    """A stored setting that robotrl depends on. It checks these, and never writes them."""

    name: str  # as the maker's tool shows it
    register: Register
    allowed: Container[int]
    wanted: str


class VoltageWarning(NamedTuple):
    """A voltage flag that does not stop the servo, and that a charged battery sets off."""

    mask: int
    unload_on: Register  # with that bit set here, it does stop the servo
    low_v: float  # between these the supply is sound, whatever the flag says
    high_v: float


class ServoState(NamedTuple):
    steps: int
    volts: float
    temperature_c: int
    status: int
    duty: float = 0.0  # signed share; this and the current are only in `Family.full_state`
    current: int = 0  # as the model's `Feedback` reads it


@dataclass(frozen=True, kw_only=True)
class Family:
    """The registers and habits that one maker's servos have in common."""

    name: str
    tool: str  # the maker's program for IDs, baud rates and stored settings
    codec: Codec
    bauds: tuple[int, ...]  # in the order of their codes
    models: Container[int]  # that have these registers
    catalogue: Mapping[int, str]  # those of them that a robot file can name
    faults: Mapping[int, Fault]  # by bit mask
    settings: tuple[Setting, ...]
    # Values that leave smoothing to the host. They are written in order, and last until power-off.
    full_speed: Mapping[Register, int]
    model: Register
    firmware: Register  # a byte for each part of the version
    mixes_firmware: bool  # whether servos with different versions share a bus well
    min_position: Register
    max_position: Register
    torque: Register
    p_gain: Register
    lock: Register | None = None  # while it is 1, what is written to a setting is not stored
    goal: Register
    position: Register
    voltage: Register
    temperature: Register
    duty: Register
    full_duty: int
    duty_sign: int = 0  # the bit that holds it, if the duty is not packed as other numbers are
    current: Register
    feedback: Mapping[int, Feedback]  # what `current` holds, by model
    no_current_flag: tuple[Register, int] | None = None  # and its mask
    reply_delay: Register | None = None  # in units of 2 us
    homing_offset: Register | None = None
    watchdog: Register | None = None
    # If set, a reply's status only says to look here, and only a reboot clears what is found.
    latched_faults: Register | None = None
    voltage_warning: VoltageWarning | None = None
    alarm_mask: int  # the bits of a reply's status that mean a fault
    forgets_turns: bool  # whether torque-on brings a limp servo's count back within one turn

    @cached_property
    def state(self) -> Register:
        """The span from position to temperature, which every tick needs."""
        return _span(self.position, self.temperature)

    @cached_property
    def full_state(self) -> Register:
        """The wider span that also has the duty and the current."""
        return _span(self.state, self.duty, self.current)

    def parse_state(self, reply: Reply) -> ServoState:
        """Decode a reply to a read of either span."""
        is_full = len(reply.data) > self.state.size
        start = (self.full_state if is_full else self.state).address

        def value(register: Register) -> int:
            return self.codec.unpack(reply.data[register.address - start : register.end - start])

        duty, current = (value(self.duty), value(self.current)) if is_full else (0, 0)
        return ServoState(
            value(self.position),
            value(self.voltage) / 10,
            value(self.temperature),
            reply.status & self.alarm_mask,
            (self.duty_sign - duty if duty & self.duty_sign else duty) / self.full_duty,
            current,
        )


def _span(*registers: Register) -> Register:
    start = min(register.address for register in registers)
    return Register(start, max(register.end for register in registers) - start)
