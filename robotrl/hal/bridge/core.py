"""The firmware's rules and answers, in Python. One conformance suite holds them to bridge.cpp."""

import struct
from abc import ABC, abstractmethod
from dataclasses import dataclass

from robotrl.body.imu import FLAT
from robotrl.hal.bridge.frames import Frame, FrameReader
from robotrl.hal.bridge.protocol import (
    ANSWER_BIT,
    CHANNELS,
    LIMITS_LAYOUT,
    MOUNT_LAYOUT,
    QUIET_MS,
    Info,
    Kind,
    PulseLimits,
    Result,
    State,
    Status,
    is_newer,
    unpack_arm,
    unpack_mount,
)

STEP_MS = 5
_STAGGER_MS = 20
_SINK_US_PER_STEP = 4
_SETTLE_MS = 200
PCA9685_COUNT_US = 122 / 25  # at 50 Hz
_ROUNDING_US = 1e-6


@dataclass
class Channel:
    min_us: int
    max_us: int
    rest_us: int
    us_per_step: int
    target_us: int = 0
    now_us: int = 0  # 0 while it has no pulse

    def counts(self, count_us: float) -> int:
        """The nearest pulse within the limits, for a chip that counts in steps of `count_us`."""
        counts = (self.now_us * round(0x10000 / count_us) + 0x8000) >> 16  # as the firmware rounds
        is_short = counts * count_us < self.min_us - _ROUNDING_US
        return counts + is_short - (counts * count_us > self.max_us + _ROUNDING_US)


class BridgeCore:
    def __init__(self, outputs: frozenset[int]) -> None:
        self.state = State.FRESH
        self.clock_ms = 0
        self.mounting = FLAT.matrix
        self.outputs = outputs
        self._configured: dict[int, Channel] = {}
        self._armed: dict[int, Channel] = {}
        self._sequence = 0
        self._heard_ms = self._moved_ms = self._powered_ms = 0
        self._stagger_ms = self._next_stagger_ms = _STAGGER_MS

    def counts(self, count_us: float) -> dict[int, int]:
        """By channel, for those that have a pulse."""
        return {n: each.counts(count_us) for n, each in self._armed.items() if each.now_us}

    def pulses_us(self) -> dict[int, float]:
        """The pulses that a PCA9685 would make."""
        return {n: counts * PCA9685_COUNT_US for n, counts in self.counts(PCA9685_COUNT_US).items()}

    def greet(self, sequence: int) -> None:
        self._sequence, self.mounting = sequence, FLAT.matrix
        self._next_stagger_ms = _STAGGER_MS
        if self.state is State.ARMED:
            self._sink()
        elif self.state is not State.SINKING:
            self.state = State.LIMP

    def obey(self, frame: Frame) -> Result:
        if self.state in (State.FRESH, State.FAULT):
            return Result.WRONG_STATE
        if not is_newer(frame.sequence, self._sequence):
            return Result.STALE
        self._sequence = frame.sequence
        result = self._dispatch(frame.kind, frame.payload)
        if result is Result.DONE:
            self._heard_ms = self.clock_ms
        return result

    def step(self) -> None:
        self.clock_ms += STEP_MS
        if self.state is State.ARMED and self.clock_ms - self._heard_ms >= QUIET_MS:
            self._sink()
        for channel in self._armed.values():
            if not channel.now_us:
                self._power_in_turn(channel)
            elif gap_us := channel.target_us - channel.now_us:
                most_us = channel.us_per_step
                if self.state is State.SINKING:
                    most_us = min(most_us, _SINK_US_PER_STEP)
                channel.now_us += min(max(gap_us, -most_us), most_us)
                self._moved_ms = self.clock_ms
        if self.state is State.SINKING and self.clock_ms - self._moved_ms >= _SETTLE_MS:
            self._armed, self.state = {}, State.STOPPED

    def fault(self) -> None:
        """Go limp until the next greeting, because the servos' chip cannot be trusted."""
        if self.state is not State.FRESH:
            self._armed, self.state = {}, State.FAULT

    def _power_in_turn(self, channel: Channel) -> None:
        if self.state is State.ARMED and self.clock_ms - self._powered_ms >= self._stagger_ms:
            channel.now_us, self._powered_ms = channel.rest_us, self.clock_ms

    def _sink(self) -> None:
        self.state, self._moved_ms = State.SINKING, self.clock_ms
        for channel in self._armed.values():
            channel.target_us = channel.rest_us

    def _dispatch(self, kind: int, payload: bytes) -> Result:
        match kind, len(payload):
            case Kind.LIMITS, LIMITS_LAYOUT.size:
                return self._set_limits(*LIMITS_LAYOUT.unpack(payload))
            case Kind.ARM, 4:
                return self._arm(unpack_arm(payload))
            case Kind.MOUNT, MOUNT_LAYOUT.size:
                return self._mount(payload)
            case Kind.STAGGER, 1:
                return self._stagger(payload[0])
            case Kind.POSE, _:
                return self._pose(payload)
            case Kind.POLL, 0:
                return Result.DONE
            case Kind.RELAX, 0:
                self._armed, self.state = {}, State.LIMP
                return Result.DONE
        return Result.MALFORMED

    def _set_limits(self, number: int, low: int, high: int, rest: int, slew: int) -> Result:
        if self.state not in (State.LIMP, State.STOPPED):
            return Result.WRONG_STATE
        if number >= CHANNELS or not PulseLimits(low, high, rest, slew).acceptable:
            return Result.MALFORMED
        self._configured[number] = Channel(low, high, rest, slew * STEP_MS // 1000)
        return Result.DONE

    def _mount(self, payload: bytes) -> Result:
        if self.state not in (State.LIMP, State.STOPPED):
            return Result.WRONG_STATE
        if (mounting := unpack_mount(payload)) is None:
            return Result.MALFORMED
        self.mounting = mounting
        return Result.DONE

    def _stagger(self, ticks: int) -> Result:
        if self.state not in (State.LIMP, State.STOPPED):
            return Result.WRONG_STATE
        if not ticks:
            return Result.MALFORMED
        self._next_stagger_ms = ticks * _STAGGER_MS
        return Result.DONE

    def _arm(self, numbers: list[int]) -> Result:
        if self.state is State.ARMED and numbers == list(self._armed):
            return Result.DONE  # the host missed the first answer
        if self.state not in (State.LIMP, State.STOPPED):
            return Result.WRONG_STATE
        if not self.outputs.issuperset(numbers):
            return Result.NO_OUTPUT
        if not numbers or not self._configured.keys() >= set(numbers):
            return Result.MALFORMED
        self._armed = {n: self._configured[n] for n in numbers}
        for channel in self._armed.values():
            channel.now_us, channel.target_us = 0, channel.rest_us
        self._stagger_ms, self._next_stagger_ms = self._next_stagger_ms, _STAGGER_MS
        self.state, self._powered_ms = State.ARMED, self.clock_ms - self._stagger_ms
        return Result.DONE

    def _pose(self, payload: bytes) -> Result:
        if self.state is not State.ARMED:
            return Result.WRONG_STATE
        if len(payload) != 2 * len(self._armed):
            return Result.MALFORMED
        pulses = struct.unpack(f"<{len(self._armed)}H", payload)
        for channel, pulse_us in zip(self._armed.values(), pulses, strict=True):
            channel.target_us = min(max(pulse_us, channel.min_us), channel.max_us)
        return Result.DONE


class Responder(ABC):
    """Answers HELLO with INFO, and every other request with STATUS."""

    core: BridgeCore
    _reader: FrameReader

    @abstractmethod
    def _greeted(self, hello: Frame) -> Info:
        """Begins a conversation, before the core hears of it."""

    @abstractmethod
    def _filled_in(self, status: Status, request: Frame) -> Status:
        """Adds the board's features and readings."""

    def _requests(self, data: bytes) -> list[Frame]:
        # Answering an answer would never end on a line that echoes.
        return [frame for frame in self._reader.feed(data) if not frame.kind & ANSWER_BIT]

    def _answer(self, request: Frame) -> bytes:
        core = self.core
        if request.kind == Kind.HELLO:
            info = self._greeted(request)
            core.greet(request.sequence)
            return Frame(Kind.INFO, request.sequence, info.pack()).encode()
        result, rejected = core.obey(request), self._reader.rejected % 256
        status = Status(result, core.state, 0, core.clock_ms % 2**32, rejected=rejected)
        return Frame(
            Kind.STATUS, request.sequence, self._filled_in(status, request).pack()
        ).encode()
