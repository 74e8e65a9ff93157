"""The firmware's rules, and a queue of poses that wait until they are due."""

from collections import deque

from robotrl.hal.bridge.core import BridgeCore
from robotrl.hal.bridge.protocol import DUE_LAYOUT, QUIET_MS, Kind, Result, State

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
