"""Links on which answers are late, or stop for a while."""

import time
from collections import deque

import pytest

from robotrl.hal.bridge.protocol import Kind
from robotrl.setup.doctor import check_robot
from robotrl.twin.devices.bridge import BridgeDevice
from robotrl.twin.serve import serve_in_background
from tests.bridge.bench import Cable


class SlowCable(Cable):
    def __init__(self, board, delay_s):
        super().__init__(board)
        self._delay_s, self._on_the_way = delay_s, deque()

    def _back(self, data):
        self._on_the_way.append((time.monotonic() + self._delay_s, data))
        arrived = b""
        while self._on_the_way and self._on_the_way[0][0] <= time.monotonic():
            arrived += self._on_the_way.popleft()[1]
        return arrived


def problems(cable, folder):
    with serve_in_background(cable, folder / "link") as port:
        found = list(check_robot(cable.rig.body, port))
    return [f"{one.topic}: {one.detail}. {one.remedy}" for one in found if one.remedy]


@pytest.mark.parametrize("delay_s", [0.18, 0.6])
def test_doctor_says_that_a_slow_link_is_slow(rig, delay_s, tmp_path):
    (problem,) = problems(SlowCable(BridgeDevice(rig), delay_s), tmp_path)
    assert "round trip" in problem
    assert "must be under 20 ms" in problem


def test_doctor_minds_one_gap_that_would_end_a_walk(cable, tmp_path):
    lost = range(30, 34)  # four polls in a row, which is 600 ms
    cable.to_board = lambda f: b"" if f.kind == Kind.POLL and f.sequence in lost else f.encode()
    (problem,) = problems(cable, tmp_path)
    assert problem.startswith("round trip")
    assert "A gap of 240 ms ends a walk" in problem
