"""Poses sent ahead of their time to a Raspberry Pi, and the check that they were played on time.

A network loses nothing, but holds poses up and then delivers them together, which slows a quick
gait far more than a slow one. So each pose says when it is due, by the bridge's clock.
"""

import math
from collections import deque
from collections.abc import Generator
from contextlib import closing

from robotrl.errors import VoidTrial
from robotrl.hal.bridge.protocol import Status
from robotrl.hal.robot import RAMP_IN_S, RAMP_OUT_S, Progress, Walk
from robotrl.hal.streaming import TICK_S
from robotrl.hal.tunnel import LOCAL

MOST_LATE_S = 0.004  # RMS; `python -m benchmarks.wifi` shows what it does to a walk
WIFI_REMEDY = (
    "Move nearer to the router, switch off the Pi's Wi-Fi power saving (`sudo iw wlan0 set "
    "power_save off`), and close programs that keep either computer busy."
)
_LOCAL_LEAD_S, _NETWORK_LEAD_S = 0.04, 0.1
_MEMORY_S = 5.0  # short enough for the two clocks not to drift apart


class Playout:
    def __init__(self, port: str) -> None:
        self.lead_s = _LOCAL_LEAD_S if port == LOCAL else _NETWORK_LEAD_S
        self._late_ms2 = 0  # the bridge's sum of squares, as last heard
        self._port = port
        self._lags: deque[tuple[float, float]] = deque()  # when sent, and the stamp's lead on that

    def restart(self) -> None:
        """The bridge's clock may have begun again."""
        self._late_ms2 = 0
        self._lags.clear()

    def hear(self, sent_s: float, status: Status) -> None:
        self._lags.append((sent_s, status.clock_ms / 1000 - sent_s))
        while self._lags[0][0] < sent_s - _MEMORY_S:
            self._lags.popleft()
        if status.late_ms2 is not None:
            self._late_ms2 = status.late_ms2

    def due_ms(self, tick_s: float) -> int:
        """When to play this tick's pose: a lead after the quickest recent request would arrive."""
        return round(1000 * (tick_s + min(lag_s for _, lag_s in self._lags) + self.lead_s))

    def delays_s(self) -> list[float]:
        """How much longer than the quickest each recent request took to arrive."""
        least_s = min(lag_s for _, lag_s in self._lags)
        return [lag_s - least_s for _, lag_s in self._lags]

    def checked(
        self, reports: Generator[Progress, None, None], walk: Walk
    ) -> Generator[Progress, None, None]:
        """Void a walk as soon as it is spoilt, so that a fall that follows is not scored either."""
        planned = (RAMP_IN_S + walk.steady_cycles * walk.cycle.period_s + RAMP_OUT_S) / TICK_S
        since_ms2, poses = self._late_ms2, 0
        with closing(reports):
            for progress in reports:
                poses += 1
                self._check(since_ms2, max(planned, poses))
                yield progress
        self._check(since_ms2, poses)  # it may have been stopped early

    def _check(self, since_ms2: int, poses: float) -> None:
        if math.sqrt((self._late_ms2 - since_ms2) % 2**32 / poses) / 1000 > MOST_LATE_S:
            raise VoidTrial(
                f"{self._port}: poses reached the servos late, which spoilt the walk. {WIFI_REMEDY}"
            )
