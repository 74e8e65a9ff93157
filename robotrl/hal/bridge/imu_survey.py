"""Finding how the IMU is mounted, from gravity, while a person tilts the resting robot.

Tilting takes both hands, so each step ends when the robot is held still, and not on a key.
"""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from robotrl.body.axes import AXES, nearest_axis
from robotrl.body.imu import ImuMounting, up_vector
from robotrl.body.kinematics import Array
from robotrl.errors import InputError
from robotrl.hal.bridge.board import Board
from robotrl.hal.bridge.doctor import missing_imu
from robotrl.hal.setup import Guide
from robotrl.hal.streaming import TICK_S

_ASKED_DEG = 45
_LEAST_TILT_RAD = math.radians(25)
_MOST_ASKEW_RAD = math.radians(20)  # from an axis, for a reading to count as along it
_MOST_WOBBLE_RAD = math.radians(4)
_HELD_S = 0.8
_PUT_DOWN_S = 2.0
PATIENCE_S = 30.0
_TRIES = 3
_AGAIN = "Run `robotrl calibrate --imu` to try again."


def orient_imu(guide: Guide, port: str) -> None:
    with closing(Board(port, guide.body.baud)) as board:
        if not board.info.has_imu:
            cause, remedy = missing_imu(board.info)
            raise InputError(f"{port}, IMU: {cause}. {remedy}")
        guide.tell("\nNext, which way the IMU is mounted. No servo moves.")
        if board.info.simulated:
            guide.tell("The twin is tilted for you.")
        for _ in range(_TRIES):
            if mounting := _survey(guide, board):
                guide.save_imu(mounting)
                guide.tell(f"Saved: the IMU has {mounting}.")
                return
            guide.tell(
                "Those tilts do not fit together. Start with its back uppermost, and take left "
                "as the robot's own left."
            )
    raise InputError(f"{port}, IMU: the tilts never fitted together. {_AGAIN}")


def _survey(guide: Guide, board: Board) -> ImuMounting | None:
    """None if the second tilt contradicts the first, as it does after any one slip."""
    guide.tell("Leave the robot upright and level.")
    up = _level(board, list(AXES), _HELD_S)
    guide.tell(f"Lift its nose by about {_ASKED_DEG} deg, and hold it still.")
    board.tilt_twin(0, -math.radians(_ASKED_DEG))
    forward = _lifted(board, up, _square_to(up))
    guide.tell(f"Level it, then lift its own left side by about {_ASKED_DEG} deg, and hold it.")
    board.tilt_twin(math.radians(_ASKED_DEG), 0)
    left = _lifted(board, up, _square_to(up, forward))
    guide.tell("Put it back as it was, and let go.")
    board.tilt_twin(0, 0)
    _level(board, [up], _PUT_DOWN_S)
    mounting = ImuMounting(forward=forward, up=up)
    return mounting if nearest_axis(mounting.matrix[1]) == left else None


def _level(board: Board, axes: list[str], held_s: float) -> str:
    """Which of these axes points up."""
    for vector in _held(board, held_s):
        if axis := _along(vector, axes):
            return axis
    raise InputError(
        f"{board.port}, IMU: it did not come to rest square to the floor. Level the robot, and fix "
        f"the IMU square to the torso, any way up. {_AGAIN}"
    )


def _lifted(board: Board, up: str, axes: list[str]) -> str:
    """Which of these axes, all level at rest, is raised."""
    for vector in _held(board, _HELD_S):
        lean = vector - (vector @ AXES[up]) * AXES[up]
        axis = _along(lean, axes) if np.linalg.norm(lean) > math.sin(_LEAST_TILT_RAD) else None
        if axis:
            return axis
    raise InputError(
        f"{board.port}, IMU: it sensed no such tilt in {PATIENCE_S:g} s. Check that it is fixed "
        f"square to the torso. {_AGAIN}"
    )


def _held(board: Board, held_s: float) -> Iterator[Array]:
    """Up, in the IMU's axes, whenever it has been steady for so long."""
    recent: deque[Array] = deque(maxlen=round(held_s / TICK_S))
    for _ in range(round(PATIENCE_S / TICK_S)):
        reading = board.read()
        recent.append(up_vector(reading.roll_rad or 0.0, reading.pitch_rad or 0.0))
        mean = np.mean(recent, axis=0)
        wobble_rad = np.linalg.norm(np.array(recent) - mean, axis=1).max()
        if len(recent) == recent.maxlen and wobble_rad < _MOST_WOBBLE_RAD:
            yield mean


def _along(vector: Array, axes: list[str]) -> str | None:
    axis = nearest_axis(vector)
    is_along = AXES[axis] @ vector > math.cos(_MOST_ASKEW_RAD) * np.linalg.norm(vector)
    return axis if is_along and axis in axes else None


def _square_to(*others: str) -> list[str]:
    return [axis for axis in AXES if not any(AXES[axis] @ AXES[other] for other in others)]
