"""A simulated Dynamixel X-series servo, after ROBOTIS's manual."""

from enum import IntEnum

from robotrl.hal.bus.codec import Instruction, Register
from robotrl.hal.bus.dynamixel import (
    ALERT,
    DYNAMIXEL,
    HARDWARE_ERROR,
    HOMING_OFFSET,
    MODE,
    PROFILE_ACCELERATION,
    PROFILE_VELOCITY,
    REPLY_DELAY,
    SECONDARY_ID,
    WATCHDOG,
)
from robotrl.hal.bus.family import STEPS_PER_TURN, WATCHDOG_UNIT_S, Fault
from robotrl.hal.streaming import TICK_S
from robotrl.twin.devices.bus.chain import ServoChain
from robotrl.twin.devices.bus.servo import BusServo, touches

_BAUD = Register(8)
_REPLY_LEVEL = Register(68)
_MOVING = Register(122)
_VELOCITY = Register(128, 4)
_WIDE = (DYNAMIXEL.goal, PROFILE_ACCELERATION, PROFILE_VELOCITY)
_FIRST_READING = 120
_STEPS_PER_S_PER_UNIT = 0.229 * STEPS_PER_TURN / 60
_TRIPPED = 0xFF


class _Error(IntEnum):
    INSTRUCTION = 2
    RANGE = 4
    LENGTH = 5
    LIMIT = 6
    ACCESS = 7


class DynamixelServo(BusServo):
    family = DYNAMIXEL
    table_size = 147
    id_register = Register(7)
    fault_register = HARDWARE_ERROR
    unknown_instruction_error = _Error.INSTRUCTION
    ping_registers = (DYNAMIXEL.model, DYNAMIXEL.firmware)

    def answers(self, code: int) -> bool:
        return code == Instruction.PING or self[_REPLY_LEVEL] >= (
            1 if code == Instruction.READ else 2
        )

    def feed_watchdog(self) -> None:
        self._unheard_s = 0.0

    def sense(self, shaft_steps: int, load: float, power_w: float, volts: float) -> None:
        super().sense(shaft_steps, load, power_w, volts)
        self._unheard_s += TICK_S
        armed = self._is_driven() and self[WATCHDOG] not in (0, _TRIPPED)
        if armed and self._unheard_s > self[WATCHDOG] * WATCHDOG_UNIT_S:
            self[WATCHDOG] = _TRIPPED  # it stops where it is, and stays driven
            self[DYNAMIXEL.goal] = self[DYNAMIXEL.position]

    def trip(self, fault: Fault) -> None:
        super().trip(fault)
        self[DYNAMIXEL.torque] = 0

    def _store_factory_settings(self) -> None:
        self[_BAUD] = DYNAMIXEL.bauds.index(1_000_000)
        self[REPLY_DELAY], self[MODE], self[SECONDARY_ID] = 250, 3, 255

    def _reset_volatile(self) -> None:
        self[_REPLY_LEVEL] = 2
        self._forget_turns()
        self.feed_watchdog()

    def _forget_turns(self) -> None:
        self._shift_steps = (
            self[HOMING_OFFSET] - self.shaft_steps // STEPS_PER_TURN * STEPS_PER_TURN
        )

    def _is_driven(self) -> bool:
        return bool(self[DYNAMIXEL.torque])

    def _steps_per_s(self) -> float:
        return abs(self[PROFILE_VELOCITY]) * _STEPS_PER_S_PER_UNIT

    def _report_position(self) -> None:
        self[DYNAMIXEL.position] = self.shaft_steps + self._shift_steps

    def _report_motion(self, speed_steps_s: float) -> None:
        self[_VELOCITY] = round(speed_steps_s / _STEPS_PER_S_PER_UNIT)
        self[_MOVING] = abs(self[_VELOCITY]) > 10

    def _read(self, span: Register) -> tuple[int, bytes]:
        return (_Error.ACCESS, b"") if span.end > self.table_size else super()._read(span)

    def _write(self, address: int, data: bytes) -> int:
        span, torque = Register(address, len(data)), DYNAMIXEL.torque
        if error := self._write_error(span):
            return error
        before = self.memory.copy()
        self.memory[address : span.end] = data
        low, high = self[DYNAMIXEL.min_position], self[DYNAMIXEL.max_position]
        if touches(span, DYNAMIXEL.goal) and not low <= self[DYNAMIXEL.goal] <= high:
            self.memory = before
            return _Error.LIMIT
        if before[WATCHDOG.address] == _TRIPPED and self[WATCHDOG]:
            self[WATCHDOG] = _TRIPPED  # only 0 clears it
        if self[HARDWARE_ERROR]:
            self[torque] = 0
        if (self[torque] and not before[torque.address]) or touches(span, HOMING_OFFSET):
            self._forget_turns()
            self._report_position()
        return 0

    def _write_error(self, span: Register) -> int:
        writable_from = DYNAMIXEL.torque if self._is_driven() else self.id_register
        if span.address < writable_from.address or span.end > _FIRST_READING:
            return _Error.ACCESS
        if touches(span, HARDWARE_ERROR):
            return _Error.ACCESS
        if any(r.address < end < r.end for r in _WIDE for end in (span.address, span.end)):
            return _Error.LENGTH
        if touches(span, DYNAMIXEL.goal) and self[WATCHDOG] == _TRIPPED:
            return _Error.RANGE
        return 0

    def _status(self, error: int) -> int:
        return error | (ALERT if self[HARDWARE_ERROR] else 0)


class DynamixelChain(ServoChain):
    servo_kind = DynamixelServo
    firmware = 46
    waits_for_predecessor = True
