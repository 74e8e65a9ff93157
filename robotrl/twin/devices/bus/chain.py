"""The wire that the twin's servos share, and the adapter at its end."""

from collections.abc import Iterable
from functools import reduce
from itertools import zip_longest
from operator import and_
from typing import ClassVar

import numpy as np

from robotrl.hal.bus.codec import BROADCAST, Instruction, Packet, PacketReader, Register
from robotrl.hal.bus.encoders import EncoderMap
from robotrl.hal.bus.family import LOCK_STEP_FIRMWARE
from robotrl.twin.devices.bus.servo import BusServo, touches
from robotrl.twin.devices.device import Device
from robotrl.twin.rig import Rig

_BENCH_SUPPLY_V = {"xl330": 5.0, "xl430": 11.1}  # for a robot file with no battery
_OTHER_SUPPLY_V = 7.4


class ServoChain(Device):
    """The twin's servos on one bus. In lock-step, each request for positions takes one tick."""

    can_lock_step = True
    servo_kind: ClassVar[type[BusServo]]
    firmware: ClassVar[int]
    # Whether, in a sync read, a servo stays silent until the one before it has answered.
    waits_for_predecessor: ClassVar[bool]

    def __init__(self, rig: Rig, lock_step: bool = False) -> None:
        super().__init__(rig, lock_step)
        self.echoes = False  # as an adapter does that just joins TX to RX
        self._family = self.servo_kind.family
        self._codec = self._family.codec
        self._reader = PacketReader(self._codec)
        self._encoders = EncoderMap(rig.body)
        self._quiet_ticks = 0
        self.held_steps = dict(self._encoders.held)  # rigid in the twin, so they follow freely
        firmware = LOCK_STEP_FIRMWARE if lock_step else self.firmware
        listed, shafts = rig.body.servos, self._encoders.from_rad(rig.twin.angles_rad)
        entries = listed + [rig.body.servo] * len(self.held_steps)
        self.servos = [
            self.servo_kind(servo_id, entry.model, firmware, shaft_steps)
            for entry, (servo_id, shaft_steps) in zip(entries, shafts.items(), strict=True)
        ]
        pairs = zip(listed, self.servos, strict=False)
        self._built_gains = np.array([entry.position_gain or s.stored_gain for entry, s in pairs])
        self._bench_v = min(_BENCH_SUPPLY_V.get(entry.model, _OTHER_SUPPLY_V) for entry in listed)
        self._sense()

    def receive(self, data: bytes) -> bytes:
        self._quiet_ticks = 0
        answers = data if self.echoes else b""
        for packet in self._reader.feed(data):
            for servo in self.servos:
                servo.feed_watchdog()
            answers += self._dispatch(packet)
        is_driven = any(servo[self._family.torque] for servo in self.servos)
        # The robot is carried back now, or the host might read a pose that is about to change.
        if not np.isnan(self.rig.targets_rad).all() and not is_driven:
            self.tick()
        return answers

    def tick(self) -> bytes:
        self._quiet_ticks += 1
        if self._quiet_ticks == 2:  # servos give up on a packet that stops halfway
            self._reader = PacketReader(self._codec)
        shafts = dict(zip(self._encoders.servos, (s.drive() for s in self.servos), strict=True))
        self.held_steps |= {s: round(shafts[s]) for s in self.held_steps if not np.isnan(shafts[s])}
        gains = [servo[self._family.p_gain] for servo in self.servos[: len(self._built_gains)]]
        self.rig.twin.servos.set_gains(gains / self._built_gains)
        self.rig.step(self._encoders.to_shafts(shafts))
        self._sense()
        return b""

    def _sense(self) -> None:
        twin = self.rig.twin
        volts = twin.battery_v() or self._bench_v
        shafts = (self._encoders.from_rad(twin.angles_rad) | self.held_steps).values()
        idle = [0.0] * len(self.held_steps)
        loads, powers_w = twin.servos.currents.tolist(), twin.servos.powers_w.tolist()
        sensed = zip(shafts, loads + idle, powers_w + idle, strict=True)
        for servo, (shaft, load, power_w) in zip(self.servos, sensed, strict=True):
            servo.sense(shaft, load, power_w, volts)

    def _dispatch(self, packet: Packet) -> bytes:
        width, code = self._codec.width, packet.code
        fields, rest = packet.data[: 2 * width], packet.data[2 * width :]
        span = Register(*(int.from_bytes(f, "little") for f in (fields[:width], fields[width:])))
        reads = code in (Instruction.READ, Instruction.SYNC_READ)
        if self.lock_step and reads and touches(span, self._family.position):
            self.tick()
        if packet.servo != BROADCAST:
            return self._address(packet.servo, code, packet.data)
        if code == Instruction.SYNC_READ:
            return self._in_turn(rest, Instruction.READ, fields)
        if code == Instruction.SYNC_WRITE:
            for at in range(0, len(rest) - span.size, span.size + 1):
                row = rest[at + 1 : at + 1 + span.size]
                self._address(rest[at], Instruction.WRITE, fields[:width] + row)
        elif code == Instruction.PING and self.waits_for_predecessor:
            return self._in_turn(sorted({servo.servo_id for servo in self.servos}), code, b"")
        else:
            replies = self._together(self.servos, code, packet.data)
            return replies if code == Instruction.PING else b""
        return b""

    def _in_turn(self, servo_ids: Iterable[int], code: int, data: bytes) -> bytes:
        answers = b""
        for servo_id in servo_ids:
            answer = self._address(servo_id, code, data)
            if self.waits_for_predecessor and not self._codec.decode(answer):
                return answers + answer
            answers += answer
        return answers

    def _address(self, servo_id: int, code: int, data: bytes) -> bytes:
        return self._together([s for s in self.servos if s.servo_id == servo_id], code, data)

    def _together(self, servos: list[BusServo], code: int, data: bytes) -> bytes:
        """Merge the replies of servos that answer at once. Any that pulls a bit low wins it."""
        replies = [(servo, servo.execute(code, data)) for servo in servos]
        codec = self._codec
        frames = [codec.encode(codec.from_reply(r)) for servo, r in replies if servo.answers(code)]
        if len(frames) == 1:
            return frames[0]
        return bytes(reduce(and_, column) for column in zip_longest(*frames, fillvalue=0xFF))
