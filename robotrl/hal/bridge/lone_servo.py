"""One servo, moved alone by its pulse, before anything is known of its joint."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress

from robotrl.body.description import Body, Joint
from robotrl.errors import RobotError
from robotrl.hal.bridge.board import Board
from robotrl.hal.bridge.driver import wiring_problem
from robotrl.hal.bridge.protocol import PulseLimits
from robotrl.hal.bridge.pulses import Pulses
from robotrl.hal.setup import Guide, battery_finding
from robotrl.hal.signals import uninterrupted
from robotrl.hal.streaming import TICK_S

# The whole travel of nearly every hobby servo.
LOWEST_US = 500.0
MIDDLE_US = 1500.0
HIGHEST_US = 2500.0
_SLOW_US_S = 500  # 45 deg/s on a 180-degree servo
_SETTLE_S = 0.2
_JOG_PAUSE_S = 0.08  # between the steps of a held key
_HOLD_S = 600  # while a person looks for a protractor


@contextmanager
def open_board(body: Body, port: str) -> Iterator[Board]:
    with closing(Board(port, body.baud, hold_s=_HOLD_S, battery_scale=body.battery_scale)) as board:
        if problem := wiring_problem(body, board.info):
            raise RobotError(f"{port}: {problem}")
        battery = battery_finding(body, board.read())
        if body.battery and battery.remedy:
            raise RobotError(f"{port}: the battery reads {battery.detail}. {battery.remedy}")
        yield board


class LoneServo:
    """`pulses_us` holds every powered channel: its own, and any that keeps a linkage still."""

    def __init__(self, board: Board, channel: int, pulses_us: dict[int, float]) -> None:
        self._board, self._pulses_us = board, pulses_us
        self.channel = channel
        # Slack and friction leave a shaft up to this far short of its pulse, from either side.
        self.slack_us = 0.0
        self.shaft_us = self.pulse_us  # the pulse that stands for where the shaft then is

    @property
    def pulse_us(self) -> float:
        return self._pulses_us[self.channel]

    def other(self, channel: int) -> "LoneServo":
        """One that is being held, to be moved in its turn."""
        return LoneServo(self._board, channel, self._pulses_us)

    def move(
        self,
        pulse_us: float,
        speed_us_s: float = _SLOW_US_S,
        until: Callable[[], bool] = lambda: False,
        settle_s: float = _SETTLE_S,
    ) -> bool:
        """Moves slowly, and no further than the servo's travel. False if `until` stopped it."""
        origin, goal = self.pulse_us, min(max(pulse_us, LOWEST_US), HIGHEST_US)
        ticks = math.ceil(abs(goal - origin) / speed_us_s / TICK_S)
        for tick in range(1, ticks + 1):
            if until():
                return False
            self.hold(origin + (goal - origin) * tick / ticks, TICK_S)
        self.hold(goal, settle_s)
        return not until()

    def hold(self, pulse_us: float, seconds: float) -> None:
        self._pulses_us[self.channel] = pulse_us
        self.shaft_us = min(max(self.shaft_us, pulse_us - self.slack_us), pulse_us + self.slack_us)
        for _ in range(round(seconds / TICK_S)):
            self._board.tick(self._pulses_us)


def jog(guide: Guide, servo: LoneServo, instruction: str) -> bool:
    """Lets the person turn the servo. False if they say that it cannot get there."""

    def turn(step_us: float) -> None:
        before_us = servo.pulse_us
        servo.move(before_us + step_us, settle_s=_JOG_PAUSE_S)
        if servo.pulse_us != before_us and servo.pulse_us in (LOWEST_US, HIGHEST_US):
            guide.tell("That is the end of the servo's travel.")

    return guide.jog(instruction, turn)


def held_us(body: Body) -> dict[int, float]:
    """The pulses that keep the calibrated held joints at zero, by channel."""
    wirings = (joint.wiring for joint in body.held or ())
    return {wiring.channel: wiring.zero_us for wiring in wirings if wiring.calibrated}


def standing_us(body: Body, *joints: Joint | None) -> dict[int, float]:
    """The pulses with which these joints' servos stand, by channel."""
    pulses_us = dict(zip(body.joint_names, Pulses(body).to_us(body.stand_rad), strict=True))
    return {joint.wiring.channel: float(pulses_us[joint.name]) for joint in joints if joint}


@contextmanager
def powered(
    board: Board,
    channel: int,
    start_us: float,
    held_us: Mapping[int, float] | None = None,
    slew_us_s: float = 2 * _SLOW_US_S,
) -> Iterator[LoneServo]:
    """However the block ends, the servo relaxes, or else backs off: it may be straining."""
    wanted_us = {**(held_us or {}), channel: start_us}
    pulses_us = {each: min(max(us, LOWEST_US), HIGHEST_US) for each, us in wanted_us.items()}
    try:
        board.arm(
            {
                each: PulseLimits(LOWEST_US, HIGHEST_US, us, slew_us_s)
                for each, us in pulses_us.items()
            }
        )
        servo = LoneServo(board, channel, pulses_us)
        servo.hold(servo.pulse_us, 3 * _SETTLE_S)
        yield servo
    finally:
        with uninterrupted(), suppress(RobotError):  # a board that is out of reach relaxes itself
            board.relax()
