"""What corrects a driven robot's command: a wall ahead, hot servos and a drifting heading."""

import math
from collections import deque
from collections.abc import Callable

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.body.motor import MAX_RMS_CURRENT, warmed
from robotrl.hal.guard import COOL_TEMPERATURE_C, MAX_TEMPERATURE_C
from robotrl.hal.robot import Telemetry

WALL_MARGIN_M = 0.2  # from the sensor
_STOPPING_S = 0.7  # to be sure of the echoes, and then to stop
_ECHOES = 5  # of which the nearest is ignored, as it may be a stray
_ECHO_LIFE_S = 1.0
_TURNED_AWAY_RAD = math.radians(30)

# The budget runs out at 1, and the robot needs a little of it to stop and lie down.
SLOW_HEAT, REST_HEAT, RESTED_HEAT = 0.85, 0.98, 0.6
_SLOW_C, _REST_C = COOL_TEMPERATURE_C + 2, MAX_TEMPERATURE_C - 2
_SLOWEST = 0.5  # of the command
HEADING_GAIN_PER_S = 1.5  # radians a second, for each radian off course
HEADING_SMOOTHING_S = 0.25  # since the body yaws with every step
MOST_HEADING_ERROR_RAD = math.radians(30)  # or a robot that was held would swing far to catch up


class WallWatch:
    """Says when the range sensor sees too little room to go forwards."""

    def __init__(self) -> None:
        self._echoes: deque[tuple[float, float]] = deque(maxlen=_ECHOES)  # time, range
        self.range_m: float | None = None
        self._blocked_m: float | None = None  # the room that it needs to go on
        self._turned_rad = self._backed_m = 0.0
        self._heading_rad: float | None = None

    def observe(self, telemetry: Telemetry, forward_m_s: float, step_s: float) -> None:
        echoes, now_s = self._echoes, telemetry.time_s
        if telemetry.range_m is not None and not math.isnan(telemetry.range_m):
            echoes.append((now_s, telemetry.range_m))
        while echoes and now_s - echoes[0][0] > _ECHO_LIFE_S:
            echoes.popleft()
        self.range_m = sorted(range_m for _, range_m in echoes)[1] if len(echoes) > 2 else None
        if self._blocked_m is None:
            self._turned_rad = self._backed_m = 0.0
        elif telemetry.heading_rad is not None and self._heading_rad is not None:
            self._turned_rad += telemetry.heading_rad - self._heading_rad
        self._backed_m -= forward_m_s * step_s
        self._heading_rad = telemetry.heading_rad

    def blocks(self, forward_m_s: float) -> bool:
        """Once blocked, silence clears the way only after the robot has turned or backed off."""
        room_m = WALL_MARGIN_M + forward_m_s * _STOPPING_S
        if self.range_m is None:
            if abs(self._turned_rad) > _TURNED_AWAY_RAD or self._backed_m > WALL_MARGIN_M:
                self._blocked_m = None
        elif self._blocked_m is not None:
            self._blocked_m = None if self.range_m > self._blocked_m else self._blocked_m
        elif forward_m_s > 0 and self.range_m < room_m:
            self._blocked_m = room_m + 0.05
        return forward_m_s > 0 and self._blocked_m is not None


class HeatWatch:
    """Follows the hottest servo: by its thermometer, or else by the load that it has borne.

    `recall` gives the warmth that earlier work has left.
    """

    def __init__(self, recall: Callable[[], float] = lambda: 0.0) -> None:
        self._recall, self.has_begun = recall, False
        self._heats: Array = np.zeros(1)
        self.heat = 0.0  # 1 is where the load that a servo can sustain would leave it
        self.temperature_c: float | None = None
        self._must_rest = False  # although stopping has cooled it a little

    def begin(self) -> None:
        """Takes up the count when the robot is first powered, since it cools until then."""
        if not self.has_begun:
            self.heat = self._recall()
            self._heats, self.has_begun = np.full(1, self.heat), True
            self._must_rest = self._strain >= 1

    def observe(self, telemetry: Telemetry, expected_heat: float, step_s: float) -> None:
        loads = telemetry.servo_loads
        heating = expected_heat if loads is None else np.square(loads / MAX_RMS_CURRENT)
        self._heats = warmed(self._heats, heating, step_s)
        self.heat = float(self._heats.max())
        if telemetry.temperature_c is not None:
            self.temperature_c = telemetry.temperature_c
        self._must_rest = self._strain >= 1 or (self._must_rest and not self.is_rested)

    @property
    def pace(self) -> float:
        """The share of a command that the servos may be given. At 0 they must rest."""
        return 0.0 if self._must_rest else 1 - (1 - _SLOWEST) * max(self._strain, 0.0)

    @property
    def _strain(self) -> float:
        if self.temperature_c is None:
            return (self.heat - SLOW_HEAT) / (REST_HEAT - SLOW_HEAT)
        return (self.temperature_c - _SLOW_C) / (_REST_C - _SLOW_C)

    @property
    def is_rested(self) -> bool:
        if self.temperature_c is None:
            return self.heat <= RESTED_HEAT
        return self.temperature_c <= COOL_TEMPERATURE_C


class HeadingHold:
    """A proportional controller on the turn that the robot still owes."""

    def __init__(self) -> None:
        self._owed_rad = self._smoothed_rad = 0.0
        self._heading_rad: float | None = None

    def turn_rad_s(self, wanted_rad_s: float, heading_rad: float | None, step_s: float) -> float:
        """The turn to add, after `step_s` under this command. With no heading, it is none."""
        if heading_rad is None:
            return 0.0
        if self._heading_rad is not None:
            owed_rad = self._owed_rad + wanted_rad_s * step_s - (heading_rad - self._heading_rad)
            self._owed_rad = min(max(owed_rad, -MOST_HEADING_ERROR_RAD), MOST_HEADING_ERROR_RAD)
        self._heading_rad = heading_rad
        self._smoothed_rad += (self._owed_rad - self._smoothed_rad) * min(
            step_s / HEADING_SMOOTHING_S, 1
        )
        return HEADING_GAIN_PER_S * self._smoothed_rad

    def pause(self) -> None:
        """Ignores any turn until the next walk, since someone may move a robot that stands."""
        self._heading_rad = None
