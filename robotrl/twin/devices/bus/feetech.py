"""A simulated STS3215. Where Feetech's memory table is silent, it does the more awkward thing."""

from robotrl.hal.bus.codec import Instruction, Register
from robotrl.hal.bus.family import STEPS_PER_TURN, Fault
from robotrl.hal.bus.feetech import (
    ACCELERATION,
    ACCELERATION_MULTIPLIER,
    FEETECH,
    LOCK,
    RESOLUTION,
    SPEED_LIMIT,
    UNLOAD_ON,
)
from robotrl.twin.devices.bus.chain import ServoChain
from robotrl.twin.devices.bus.servo import BusServo, touches
from robotrl.twin.rig import Rig

_REPLY_LEVEL = Register(8)
_MAX_VOLTAGE = Register(14)
_MIN_VOLTAGE = Register(15)
_TORQUE_LIMIT = Register(48, 2)
_SPEED = Register(58, 2)
_MOVING = Register(66)
_MAX_ACCELERATION = Register(85)
_STEPS_PER_S2_PER_UNIT = 100
_TWO_CELLS_V = 8.4
_RECENTRE = 128  # written to the torque switch


class FeetechServo(BusServo):
    """An STS servo. It has no watchdog and refuses nothing: a goal beyond its limits is clamped."""

    family = FEETECH
    table_size = 87
    id_register = Register(5)
    fault_register = Register(65)

    def answers(self, code: int) -> bool:
        return code in (Instruction.PING, Instruction.READ) or bool(self[_REPLY_LEVEL])

    def sense(self, shaft_steps: int, load: float, power_w: float, volts: float) -> None:
        self[self.fault_register] &= ~self._mask(Fault.HEAT)  # set again while it is too hot
        super().sense(shaft_steps, load, power_w, volts)
        if self[_MIN_VOLTAGE] <= self[FEETECH.voltage] <= self[_MAX_VOLTAGE]:
            self[self.fault_register] &= ~self._mask(Fault.VOLTAGE)
        else:
            self.trip(Fault.VOLTAGE)

    def trip(self, fault: Fault) -> None:
        super().trip(fault)
        if fault is Fault.HEAT:
            self[FEETECH.torque] = 0

    def _store_factory_settings(self) -> None:
        # The 8 V limit and the acceleration cap are owners' readings. The table gives neither.
        self[_REPLY_LEVEL] = self[RESOLUTION] = 1
        self[_MIN_VOLTAGE], self[_MAX_VOLTAGE] = 40, 80
        self[UNLOAD_ON] = 0x2C  # heat, current and overload, but not voltage
        self._stored_cap = {_MAX_ACCELERATION: 50, ACCELERATION_MULTIPLIER: 1}

    def _reset_volatile(self) -> None:
        self[_TORQUE_LIMIT], self[LOCK] = 1000, 1
        for register, value in self._stored_cap.items():
            self[register] = value

    def _is_driven(self) -> bool:
        """Tell whether it holds its goal. The fifth of its torque left in overload is ignored."""
        return self[FEETECH.torque] == 1 and not self[self.fault_register] & self[UNLOAD_ON]

    def _steps_per_s(self) -> float:
        return abs(self[SPEED_LIMIT])

    def _steps_per_s2(self) -> float:
        asked, cap = self[ACCELERATION], self[_MAX_ACCELERATION]
        units = min(asked, cap or asked) if asked else cap * self[ACCELERATION_MULTIPLIER]
        return units * _STEPS_PER_S2_PER_UNIT

    def _report_position(self) -> None:
        self[FEETECH.position] = (self.shaft_steps + self._shift_steps) % STEPS_PER_TURN

    def _report_motion(self, speed_steps_s: float) -> None:
        self[_SPEED] = min(max(round(speed_steps_s), -0x7FFF), 0x7FFF)
        far = abs(self[FEETECH.goal] - self[FEETECH.position]) > 10
        self[_MOVING] = self._is_driven() and (far or bool(speed_steps_s))

    def _write(self, address: int, data: bytes) -> int:
        span, torque, goal = Register(address, len(data)), FEETECH.torque, FEETECH.goal
        is_setting = self.id_register.address <= address and span.end <= FEETECH.position.address
        is_cap = _MAX_ACCELERATION.address <= address and span.end <= self.table_size
        if not (is_setting or is_cap):
            return 0
        was_on = self[torque]
        self.memory[address : span.end] = data
        if not self[LOCK]:
            self._stored_cap |= {r: self[r] for r in self._stored_cap if touches(span, r)}
            if touches(span, FEETECH.p_gain):
                self.stored_gain = self[FEETECH.p_gain]
        if self[torque] == _RECENTRE:
            self._shift_steps = STEPS_PER_TURN // 2 - self.shaft_steps
            self[torque], self[goal] = was_on, STEPS_PER_TURN // 2
            self._report_position()
        if touches(span, goal):
            self[goal] = min(
                max(self[goal], self[FEETECH.min_position]), self[FEETECH.max_position]
            )
            self[torque] = 1
        if not self[torque]:  # a fault whose cause remains trips again
            self[self.fault_register] &= self._mask(Fault.VOLTAGE)
        return 0

    def _status(self, error: int) -> int:
        return self[self.fault_register]


class FeetechChain(ServoChain):
    servo_kind = FeetechServo
    firmware = 3 | 10 << 8  # 3.10
    waits_for_predecessor = False

    def __init__(self, rig: Rig, lock_step: bool = False) -> None:
        super().__init__(rig, lock_step)
        if rig.body.battery and rig.body.battery.full_v > _TWO_CELLS_V:  # so the 12 V model
            for servo in self.servos:
                servo[_MAX_VOLTAGE] = 140
            self._sense()
