"""The bridge protocol over a back end: bytes in, bytes out, and a clock that the caller moves."""

from collections import deque
from contextlib import suppress

from robotrl.hal.bridge.core import STEP_MS, BridgeCore, Responder
from robotrl.hal.bridge.frames import Frame, FrameReader
from robotrl.hal.bridge.protocol import (
    CANNOT_RELAX,
    CHANNELS_PER_CHIP,
    DUE_LAYOUT,
    PROTOCOL_VERSION,
    QUIET_MS,
    Feature,
    Info,
    Kind,
    Result,
    State,
    Status,
)
from robotrl.hal.pi.back_end import BackEnd
from robotrl.hal.pi.sensors import Sensors

SERVICE_MS = 10  # twice a servo's frame, and what a bus of 100 kHz has room for
_MOST_FAILURES = 3  # servo noise may spoil a transfer now and then
_LONGEST_QUEUE = 64


class PlayoutCore(BridgeCore):
    """`late_ms2` sums the square of each queued pose's lateness, beyond `grace_ms`.

    Servos that cannot relax would hold whatever pose they were left in. So they always sink first.
    """

    def __init__(self, outputs: frozenset[int], grace_ms: int, can_relax: bool) -> None:
        super().__init__(outputs)
        self._can_relax, self._sinks_to_fault = can_relax, False
        self.late_ms2 = 0
        self._grace_ms = grace_ms
        self._queue: deque[tuple[int, bytes]] = deque(maxlen=_LONGEST_QUEUE)

    @property
    def reported_state(self) -> State:
        return State.FAULT if self._sinks_to_fault else self.state

    def greet(self, sequence: int) -> None:
        self._sinks_to_fault = False
        super().greet(sequence)

    def step(self) -> None:
        super().step()
        if self._sinks_to_fault and self.state is State.STOPPED:
            super().fault()

    def fault(self) -> None:
        if self._sinks_instead():
            self._sinks_to_fault = True
        else:
            super().fault()

    def play(self, now_ms: float) -> None:
        """Take up the poses that are due before the next step. `now_ms` is the true time."""
        while self._queue and self._queue[0][0] <= self.clock_ms:
            due_ms, pose = self._queue.popleft()
            if self._pose(pose) is Result.DONE:
                self.late_ms2 += round(max(now_ms - due_ms - self._grace_ms, 0)) ** 2

    def _dispatch(self, kind: int, payload: bytes) -> Result:
        if self.state is not State.ARMED or kind == Kind.POSE:
            self._queue.clear()
        if (kind, payload) == (Kind.RELAX, b"") and self._sinks_instead():
            return Result.DONE
        if kind != Kind.POSE_AT:
            return super()._dispatch(kind, payload)
        if self.state is not State.ARMED:
            return Result.WRONG_STATE
        if len(payload) != DUE_LAYOUT.size + 2 * len(self._armed):
            return Result.MALFORMED
        ahead_ms = (DUE_LAYOUT.unpack_from(payload)[0] - self.clock_ms + 0x8000) % 0x10000 - 0x8000
        self._queue.append((self.clock_ms + min(ahead_ms, QUIET_MS), payload[DUE_LAYOUT.size :]))
        return Result.DONE

    def _sinks_instead(self) -> bool:
        """Begins to sink if relaxing might leave the servos as they are. Says whether it sinks."""
        if self._can_relax:
            return False
        if self.state is State.ARMED:
            self._sink()
        return self.state is State.SINKING


class Bridge(Responder):
    """Making one stops every pulse, or raises `OSError` or `RobotError`. No later call does."""

    core: PlayoutCore

    def __init__(self, name: str, back_end: BackEnd) -> None:
        self._name, self._back_end = name, back_end
        back_end.require_match()
        self.core = PlayoutCore(back_end.start(), SERVICE_MS, name not in CANNOT_RELAX)
        self._reader = FrameReader()
        self._sensors = Sensors(back_end)
        self._sensors.detect(0)
        self._written: dict[int, int | None] = {}  # by powered channel; None if a write failed
        self._failures = self._serviced_ms = 0

    @property
    def info(self) -> Info:
        identity, outputs = self._back_end.imu.identity, self.core.outputs
        return Info(
            PROTOCOL_VERSION, self._features, identity, outputs=outputs, back_end=self._name
        )

    @property
    def powered(self) -> bool:
        """Whether a servo may have a pulse, now or after the next `advance`."""
        return bool(self._written) or self.core.state in (State.ARMED, State.SINKING)

    @property
    def due_ms(self) -> int:
        """When `advance` next has work to do."""
        return self._serviced_ms + SERVICE_MS

    def advance(self, now_ms: float) -> None:
        """Catch up with the time since it was made, and see to the hardware if that is due."""
        core = self.core
        while core.clock_ms + STEP_MS <= now_ms:
            core.play(now_ms)
            core.step()
        if core.clock_ms >= self.due_ms:
            self._serviced_ms = core.clock_ms - core.clock_ms % SERVICE_MS
            self._write_outputs()
            self._sensors.service(core.clock_ms, not self.powered, core.mounting)

    def receive(self, data: bytes) -> bytes:
        return b"".join(map(self._answer, self._requests(data)))

    @property
    def _features(self) -> Feature:
        chips = (Feature.FIRST_CHIP, Feature.SECOND_CHIP)
        fitted = {chips[channel // CHANNELS_PER_CHIP] for channel in self.core.outputs}
        return self._sensors.features | sum(fitted)

    def _greeted(self, hello: Frame) -> Info:
        if self.core.state not in (State.ARMED, State.SINKING):
            self._detect()
        return self.info

    def _filled_in(self, status: Status, request: Frame) -> Status:
        core = self.core
        late_ms2 = core.late_ms2 % 2**32 if request.kind == Kind.POSE_AT else None
        status = status._replace(
            state=core.reported_state, features=self._features, late_ms2=late_ms2
        )
        return self._sensors.fill_in(status, core.mounting)

    def _detect(self) -> None:
        self.core.outputs, self._failures = frozenset(), 0
        with suppress(OSError):
            self.core.outputs = self._back_end.start()
            self._written = {n: None for n in self._written if n not in self.core.outputs}
        self._sensors.detect(self.core.clock_ms)

    def _write_outputs(self) -> None:
        """A write that fails is tried again, so a chip that comes back is still told to stop."""
        wanted = dict.fromkeys(self._written, 0) | self.core.counts(self._back_end.count_us)
        changes = {n: count for n, count in wanted.items() if count != self._written.get(n)}
        self._written |= dict.fromkeys(changes)
        try:
            if changes:
                self._back_end.write(changes)
            self._written = {n: count for n, count in wanted.items() if count}
            has_reset = bool(self.core.outputs) and self._back_end.has_reset()
            self._failures = _MOST_FAILURES if has_reset else 0
        except OSError:
            self._failures += 1
        if self._failures >= _MOST_FAILURES and self.core.outputs:
            self.core.fault()
            if self.core.state is not State.SINKING:
                self._relax_each()

    def _relax_each(self) -> None:
        """One at a time, so that a chip that has gone does not keep another's servos powered."""
        for channel in list(self._written):
            with suppress(OSError):
                self._back_end.write({channel: 0})
                del self._written[channel]
