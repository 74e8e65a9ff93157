"""One servo, powered alone and moved by its pulse, before anything is known of its joint."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from robotrl.body.description import Body
from robotrl.errors import RobotError
from robotrl.hal.bridge.board import Board
from robotrl.hal.bridge.driver import wiring_problem
from robotrl.hal.bridge.protocol import PulseLimits
from robotrl.hal.setup import battery_finding
from robotrl.hal.signals import uninterrupted
from robotrl.hal.streaming import TICK_S

# The whole travel of nearly every hobby servo.
LOWEST_US = 500.0
MIDDLE_US = 1500.0
HIGHEST_US = 2500.0
_SLOW_US_S = 500  # 45 deg/s on a 180-degree servo
_SETTLE_S = 0.2
_HOLD_S = 600  # while a person looks for a protractor


@contextmanager
def open_board(body: Body, port: str) -> Iterator[Board]:
    with closing(Board(port, body.baud, hold_s=_HOLD_S)) as board:
        if problem := wiring_problem(body, board.info):
            raise RobotError(f"{port}: {problem}")
        battery = battery_finding(body, board.read())
        if body.battery and battery.remedy:
            raise RobotError(f"{port}: the battery reads {battery.detail}. {battery.remedy}")
        yield board


class LoneServo:
    def __init__(self, board: Board, channel: int, pulse_us: float) -> None:
        self._board = board
        self.channel = channel
        self.pulse_us = pulse_us

    def move(self, pulse_us: float) -> None:
        """Slowly, and no further than the servo's travel."""
        origin, goal = self.pulse_us, min(max(pulse_us, LOWEST_US), HIGHEST_US)
        ticks = math.ceil(abs(goal - origin) / _SLOW_US_S / TICK_S)
        for tick in range(1, ticks + 1):
            self.hold(origin + (goal - origin) * tick / ticks, TICK_S)
        self.hold(goal, _SETTLE_S)

    def hold(self, pulse_us: float, seconds: float) -> None:
        self.pulse_us = pulse_us
        for _ in range(round(seconds / TICK_S)):
            self._board.tick({self.channel: pulse_us})


@contextmanager
def powered(
    board: Board, channel: int, start_us: float, slew_us_s: float = 2 * _SLOW_US_S
) -> Iterator[LoneServo]:
    """However the block ends, the servo goes limp at once: it may be pushing on something."""
    start_us = min(max(start_us, LOWEST_US), HIGHEST_US)
    try:
        board.arm({channel: PulseLimits(LOWEST_US, HIGHEST_US, start_us, slew_us_s)})
        servo = LoneServo(board, channel, start_us)
        servo.hold(start_us, 3 * _SETTLE_S)
        yield servo
    finally:
        with uninterrupted(), suppress(RobotError):  # a board that is out of reach relaxes itself
            board.relax()
