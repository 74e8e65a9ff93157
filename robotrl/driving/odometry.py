"""What a driven robot really did: its path, and its speed and turn under each command."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from robotrl.driving.control.driver import Drive, Held
from robotrl.gait.gait_set import Command

Pose = tuple[float, float, float]  # x_m, y_m, heading_rad

SETTLING_S = 1.0  # of each command, or half of a shorter one, in which the gait is still changing
_PATH_STEP_M = 0.01
_PATH_POINTS = 3000
_HELD = {Held.WALL: "a wall was ahead", Held.HEAT: "hot servos", Held.RESTING: "hot servos"}
_MOST_ROWS = 20


@dataclass(frozen=True)
class Segment:
    """One command, and what was measured under it. None is unknown."""

    duration_s: float
    command: Command
    forward_m_s: float | None
    turn_rad_s: float | None
    held: Held | None


class Odometry:
    """`locate` gives the robot's true pose, if anything can. Otherwise only its IMU is read."""

    def __init__(self, locate: Callable[[], Pose] | None) -> None:
        self._locate = locate
        self.pose: Pose | None = None
        self.heading_rad: float | None = None  # since the start
        self.path: deque[tuple[float, float]] = deque(maxlen=_PATH_POINTS)
        self._origin_rad: float | None = None
        self._ahead_m = 0.0
        self._samples: list[tuple[float, float, float]] | None = None  # time, distance, heading
        self._held: Held | None = None

    def observe(self, drive: Drive) -> None:
        heading_rad = drive.telemetry.heading_rad
        if self._locate:
            before, (x_m, y_m, heading_rad) = self.pose, self._locate()
            self.pose = x_m, y_m, heading_rad
            if before:
                dx_m, dy_m = x_m - before[0], y_m - before[1]
                self._ahead_m += dx_m * math.cos(heading_rad) + dy_m * math.sin(heading_rad)
            if not self.path or math.dist(self.path[-1], (x_m, y_m)) > _PATH_STEP_M:
                self.path.append((x_m, y_m))
        self._held = self._held or drive.held
        if heading_rad is None or drive.held is Held.RESTING:
            return
        self._origin_rad = heading_rad if self._origin_rad is None else self._origin_rad
        self.heading_rad = heading_rad - self._origin_rad
        if self._samples is not None:
            self._samples.append((drive.driven_s, self._ahead_m, heading_rad))

    def begin_segment(self) -> None:
        self._samples, self._held = [], None

    def end_segment(self, duration_s: float, command: Command) -> Segment:
        """Fits lines through the samples, so that the surge and sway of each step cancel."""
        samples, self._samples = np.reshape(self._samples or [], (-1, 3)), None
        if len(samples):
            samples = samples[samples[:, 0] >= samples[0, 0] + min(SETTLING_S, duration_s / 2)]
        if len(np.unique(samples[:, 0])) < 2:
            return Segment(duration_s, command, None, None, self._held)
        times_s = samples[:, 0] - samples[:, 0].mean()
        forward_m_s, turn_rad_s = (times_s @ samples[:, 1:] / (times_s @ times_s)).tolist()
        forward = forward_m_s if self._locate else None
        return Segment(duration_s, command, forward, turn_rad_s, self._held)


def segment_lines(segments: Sequence[Segment]) -> list[str]:
    """A table of what was asked and what was measured."""
    lines = ["row  seconds   m/s asked  measured   deg/s asked  measured"] * bool(segments)
    for number, each in enumerate(segments[:_MOST_ROWS], 1):
        forward = "unknown" if each.forward_m_s is None else f"{each.forward_m_s:z.3f}"
        turn = "unknown" if each.turn_rad_s is None else f"{math.degrees(each.turn_rad_s):z.1f}"
        lines.append(
            f"{number:3} {each.duration_s:8g} {each.command.forward_m_s:11.3f} {forward:>9} "
            f"{math.degrees(each.command.turn_rad_s):13.1f} {turn:>9}"
            + (f"  {_HELD[each.held]}" if each.held else "")
        )
    if (more := len(segments) - _MOST_ROWS) > 0:
        lines.append(f"--json gives the other {more} rows too.")
    return lines
