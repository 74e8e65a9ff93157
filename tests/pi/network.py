"""A network between the real host code and a Pi's bridge, on a clock of its own."""

from collections import deque

import numpy as np

from robotrl.body.description import Body
from robotrl.hal import timing
from robotrl.hal.bridge import board, conversation

PORT = "ssh://pi@robot.invalid"


def wifi(seed, mean_s, stalls_per_s=0.0, stall_s=0.0):
    """One way's delay at each moment: a floor, a long-tailed scatter, and spells of no service."""
    rng = np.random.default_rng(seed)
    stalls = np.cumsum(rng.exponential(1 / stalls_per_s, 500)) if stalls_per_s else np.zeros(0)

    def delay_s(now_s):
        waits = stalls[stalls <= now_s] + stall_s - now_s
        return mean_s / 3 + rng.exponential(2 * mean_s / 3) + waits.max(initial=0)

    return delay_s


def calibrated(body):
    content = body.model_dump(exclude_none=True)
    for leg in content["legs"]:
        for joint in leg["joints"]:
            joint["wiring"]["calibrated"] = True
    for joint in content.get("held", ()):
        joint["wiring"]["calibrated"] = True
    return Body.model_validate(content)


class Network:
    """Stands in for the host's link and clock. Like TCP, it keeps order and loses nothing."""

    port, baud, is_tunnel = PORT, 0, True

    def __init__(self, device, monkeypatch):
        self.device, self.delay_s = device, lambda now_s: 0.0
        self._now_ms = 0
        self._out, self._back = deque(), deque()
        for module in (timing, conversation):
            monkeypatch.setattr(module, "time", self)
        monkeypatch.setattr(board, "Link", lambda *_: self)
        monkeypatch.setattr(board, "_KEEP_ALIVE_S", 1000)  # its thread keeps the real time

    def perf_counter(self):
        return self._now_ms / 1000

    def sleep(self, seconds):
        for _ in range(max(round(1000 * seconds), 1)):
            self._now_ms += 1
            self.device.run(1)
            if data := self._arrived(self._out):
                self._send(self._back, self.device.receive(data))

    def write(self, data):
        self._send(self._out, data)

    def read(self, timeout_s=0.0):
        deadline_s = self.perf_counter() + timeout_s
        while not (data := self._arrived(self._back)) and self.perf_counter() < deadline_s:
            self.sleep(0.001)
        return data

    open = close = discard_input = read

    def _send(self, way, data):
        way.append((self.perf_counter() + self.delay_s(self.perf_counter()), data))

    def _arrived(self, way):
        data = b""
        while way and way[0][0] <= self.perf_counter():
            data += way.popleft()[1]
        return data
