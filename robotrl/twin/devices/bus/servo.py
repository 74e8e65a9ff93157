"""A simulated bus servo: a table of registers between the wire and a joint of the twin."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar

from robotrl.body.catalogue import P_GAINS
from robotrl.hal.bus.codec import Instruction, Register, Reply
from robotrl.hal.bus.family import (
    STEPS_PER_TURN,
    Family,
    Fault,
    InferredLoad,
    SupplyCurrent,
    WindingCurrent,
)
from robotrl.hal.streaming import TICK_S

ROOM_C = 25.0
_TRIP_C = 70
# Estimates: a stalled servo would trip in under a minute, and one cools in a few.
_STALL_RISE_C = 250.0
_THERMAL_S = 240.0
_OVERLOAD_SHARE = 0.8
_OVERLOAD_S = 2.0
_LARGEST_READING = 0x7FFF


class BusServo(ABC):
    family: ClassVar[Family]
    table_size: ClassVar[int]
    id_register: ClassVar[Register]
    fault_register: ClassVar[Register]
    unknown_instruction_error: ClassVar[int] = 0
    ping_registers: ClassVar[tuple[Register, ...]] = ()

    def __init__(self, servo_id: int, model: str, firmware: int, shaft_steps: int) -> None:
        family = self.family
        self.memory = bytearray(self.table_size)
        self.shaft_steps = shaft_steps
        self.temperature_c = ROOM_C
        self._shift_steps = 0  # from the shaft to the position that it reports
        self._setpoint = float(shaft_steps)  # on its way to the goal, at any speed limit
        self._setpoint_steps_s = 0.0
        self._strained_s = 0.0
        self._deferred: tuple[int, bytes] | None = None
        numbers = {name: number for number, name in family.catalogue.items()}
        self[family.model] = numbers.get(model, min(family.feedback.keys() - family.catalogue))
        self.stored_gain = P_GAINS[model if model in numbers else min(numbers)]
        self[self.id_register] = servo_id
        self[family.firmware] = firmware
        self[family.max_position] = STEPS_PER_TURN - 1
        self._store_factory_settings()
        self.reboot()

    def __getitem__(self, register: Register) -> int:
        address, size = register
        if size == 1:  # most are, and the twin's speed depends on it
            return self.memory[address]
        return self.family.codec.unpack(bytes(self.memory[address : address + size]))

    def __setitem__(self, register: Register, value: int) -> None:
        self.memory[register.address : register.end] = self.family.codec.pack(value, register.size)

    @property
    def servo_id(self) -> int:
        return self.memory[self.id_register.address]

    def reboot(self) -> None:
        """Restart as after a dip in the supply: limp, with only the stored settings."""
        volatile = self.family.torque.address
        self.memory[volatile:] = bytes(self.table_size - volatile)
        self._deferred = None
        self[self.family.p_gain] = self.stored_gain
        self._reset_volatile()
        self._report_position()
        self[self.family.goal] = self[self.family.position]

    def drive(self) -> float:
        """Return where the shaft is to be after this tick, or NaN if it is limp."""
        if not self._is_driven():
            self._setpoint, self._setpoint_steps_s = self.shaft_steps, 0.0
            return math.nan
        gap = self[self.family.goal] - self._shift_steps - self._setpoint
        speed = math.copysign(min(abs(gap) / TICK_S, self._steps_per_s() or math.inf), gap)
        if most := self._steps_per_s2():  # it brakes in time to stop at the goal
            speed = math.copysign(min(abs(speed), math.sqrt(2 * most * abs(gap))), gap)
            before = self._setpoint_steps_s
            speed = min(max(speed, before - most * TICK_S), before + most * TICK_S)
        self._setpoint_steps_s = speed
        self._setpoint += speed * TICK_S
        return self._setpoint

    def sense(self, shaft_steps: int, load: float, power_w: float, volts: float) -> None:
        """Update the readings after a tick. The load is a signed share of the stall current."""
        load = load if self._is_driven() else 0.0
        speed_steps_s = (shaft_steps - self.shaft_steps) / TICK_S
        self.shaft_steps = shaft_steps
        settling_c = ROOM_C + _STALL_RISE_C * load**2
        self.temperature_c += (settling_c - self.temperature_c) * TICK_S / _THERMAL_S
        self._strained_s = self._strained_s + TICK_S if abs(load) > _OVERLOAD_SHARE else 0.0
        self._report_position()
        self._report_motion(speed_steps_s)
        self._report_current(load, power_w / volts)
        self[self.family.voltage] = min(round(10 * volts), 255)
        self[self.family.temperature] = round(self.temperature_c)
        if self._strained_s >= _OVERLOAD_S:
            self.trip(Fault.OVERLOAD)
        if self.temperature_c > _TRIP_C:
            self.trip(Fault.HEAT)

    def trip(self, fault: Fault) -> None:
        self[self.fault_register] |= self._mask(fault)

    def _report_current(self, load: float, supply_a: float) -> None:
        """Fill the current and duty registers as this model does."""
        family, reading, duty = self.family, 0.0, min(abs(load), 1)  # a reversal draws more
        match family.feedback.get(self[family.model]):
            case SupplyCurrent(unit_a):
                reading = supply_a / unit_a
            case InferredLoad(unit):
                reading = min(abs(load), 1) / unit
            case WindingCurrent(unit_a, stall_a, standby_a):
                motor_a = max(supply_a - standby_a, 0)
                winding_a = max(abs(load) * stall_a, motor_a)  # as the duty cannot pass 1
                reading, duty = winding_a / unit_a, motor_a / (winding_a or 1)
        sign, units = -1 if load < 0 else 1, round(duty * family.full_duty)
        self[family.current] = sign * min(round(reading), _LARGEST_READING)
        self[family.duty] = (
            family.duty_sign + units if family.duty_sign and load < 0 else sign * units
        )

    def _mask(self, fault: Fault) -> int:
        return max(mask for mask, meaning in self.family.faults.items() if meaning is fault)

    def execute(self, code: int, data: bytes) -> Reply:
        """Carry out an instruction to this servo alone."""
        width, servo_id, error, answer = self.family.codec.width, self.servo_id, 0, b""
        address, rest = int.from_bytes(data[:width], "little"), data[width:]
        if code == Instruction.PING:
            answer = b"".join(self._read(register)[1] for register in self.ping_registers)
        elif code == Instruction.READ:
            error, answer = self._read(Register(address, int.from_bytes(rest, "little")))
        elif code == Instruction.WRITE:
            error = self._write(address, rest)
        elif code == Instruction.REG_WRITE:
            self._deferred = (address, rest)
        elif code == Instruction.ACTION and self._deferred:
            error, self._deferred = self._write(*self._deferred), None
        elif code == Instruction.REBOOT:
            self.reboot()
        else:
            error = self.unknown_instruction_error
        return Reply(servo_id, self._status(error), answer)

    def feed_watchdog(self) -> None:  # noqa: B027
        """Note that an instruction went by, for whichever servo."""

    def _read(self, span: Register) -> tuple[int, bytes]:
        """Read registers, and return an error number and the data."""
        return 0, bytes(self.memory[span.address : span.end])

    def _steps_per_s2(self) -> float:
        """Return the acceleration limit, or 0 for none."""
        return 0.0

    @abstractmethod
    def answers(self, code: int) -> bool:
        """Tell whether its reply level lets it answer this instruction."""

    @abstractmethod
    def _store_factory_settings(self) -> None: ...

    @abstractmethod
    def _reset_volatile(self) -> None:
        """Fill the volatile registers that do not start at zero."""

    @abstractmethod
    def _is_driven(self) -> bool: ...

    @abstractmethod
    def _steps_per_s(self) -> float:
        """Return the speed limit, or 0 for none."""

    @abstractmethod
    def _report_position(self) -> None: ...

    @abstractmethod
    def _report_motion(self, speed_steps_s: float) -> None: ...

    @abstractmethod
    def _write(self, address: int, data: bytes) -> int:
        """Write registers, and return an error number."""

    @abstractmethod
    def _status(self, error: int) -> int: ...


def touches(span: Register, register: Register) -> bool:
    return span.address < register.end and register.address < span.end
