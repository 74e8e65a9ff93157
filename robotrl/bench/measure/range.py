"""The robot's own range sensor, facing a wall that is square to the start line."""

import math
from collections import deque
from statistics import median

from robotrl.bench.measure import echoes
from robotrl.bench.measure.sensor import Measurement, MountedSensor, SensorContext, SpeedSensor
from robotrl.errors import InputError, NeedsHands, VoidTrial
from robotrl.hal.robot import RAMP_OUT_S, Progress, Stage, Telemetry, Walk

ECHO_LOST_S = 0.3
WALL_MARGIN_M = 0.15
_RECENT = 5  # echoes, whose median outvotes two strays
_LEAST_ROOM_M = 0.25
_BACK_AT_START_M = 0.15
_FURTHEST_BACK_M = 0.15  # a gait that goes backwards has shown enough by then
_TURNED_AWAY_RAD = math.radians(20)
_FEWEST_ECHOES = 8


class RangeSensor(SpeedSensor):
    """Measures speed from the range to a wall, and stops the walk short of it."""

    def __init__(self) -> None:
        self._start_line_m: float | None = None

    def start(self, standing: Telemetry) -> None:
        self._origin_rad = standing.heading_rad or 0.0
        self._turned_rad = 0.0
        self._echo_s = standing.time_s
        self._echoes: list[echoes.Echo] = []
        self._before = standing.time_s, 0.0  # the last report's time and stride time
        self._recent: deque[tuple[float, float]] = deque(maxlen=_RECENT)  # stride time, distance
        self._first_m: float | None = None

    def observe(self, progress: Progress, walk: Walk) -> None:
        telemetry = progress.telemetry
        if telemetry.heading_rad is not None:
            self._turned_rad = telemetry.heading_rad - self._origin_rad
        (then_s, strode_s), self._before = self._before, (telemetry.time_s, progress.stride_time_s)
        share = (progress.stride_time_s - strode_s) / max(telemetry.time_s - then_s, 1e-3)
        self._period_s = walk.cycle.period_s
        if progress.stage is Stage.STEADY:
            share = 1.0
        if telemetry.range_m is not None and not math.isnan(telemetry.range_m):
            self._echo_s = telemetry.time_s
            time_s = progress.stride_time_s
            range_m = telemetry.range_m * math.cos(telemetry.pitch_rad or 0)
            self._echoes.append(
                echoes.Echo(time_s, range_m, self._turned_rad, progress.cycles, share)
            )
            # A slanted beam reads long, which would put the wall further away than it is.
            self._recent.append((time_s, range_m * math.cos(self._turned_rad)))
            if len(self._recent) == _RECENT:
                self._stop_short_of_wall(walk)
        elif telemetry.time_s - self._echo_s >= ECHO_LOST_S and not walk.stopping:
            self._lose_echo(walk)

    def finish(self) -> Measurement:
        if len(self._echoes) < _FEWEST_ECHOES:
            raise VoidTrial(
                f"range: only {len(self._echoes)} echoes came back. Face it to a flat wall."
            )
        return Measurement(echoes.speed_m_s(self._echoes, self._period_s))

    def _stop_short_of_wall(self, walk: Walk) -> None:
        time_s, distance_m = (median(column) for column in zip(*self._recent, strict=True))
        if self._first_m is None:
            self._first_m = distance_m
            self._check_start(distance_m)
        speed_m_s = max(self._first_m - distance_m, 0) / max(time_s, 0.2)
        # The median is half its window old, and an echo may be lost for a while yet.
        if distance_m - speed_m_s * (RAMP_OUT_S + ECHO_LOST_S) < WALL_MARGIN_M:
            walk.stop()
        if distance_m > self._first_m + _FURTHEST_BACK_M:
            walk.stop()

    def _check_start(self, distance_m: float) -> None:
        if distance_m < WALL_MARGIN_M + _LEAST_ROOM_M:
            raise NeedsHands(
                f"range: the wall is only {distance_m:.2f} m away. Stand the robot further back."
            )
        if self._start_line_m is None:
            self._start_line_m, self.room_m = distance_m, distance_m - WALL_MARGIN_M
        elif distance_m < self._start_line_m - _BACK_AT_START_M:
            raise NeedsHands(
                f"range: the robot is {distance_m:.2f} m from the wall. Put it back on the start "
                f"line, at {self._start_line_m:.2f} m."
            )

    def _lose_echo(self, walk: Walk) -> None:
        """Voids the trial, or just stops a gait that turned away: it would lose every echo."""
        if abs(self._turned_rad) < _TURNED_AWAY_RAD:
            raise VoidTrial(
                f"range: no echo for {ECHO_LOST_S} s. Face the robot squarely to a hard, flat "
                "wall within 4 m, and check the sensor's wires."
            )
        walk.stop()


def mount(context: SensorContext) -> MountedSensor:
    body = context.family.body
    if not body.sensors.range:
        raise InputError(
            f"--measure range: {body.name} has no range sensor. If it has one, write "
            "`range: true` under sensors in its robot file; otherwise use --measure tape."
        )
    if not (body.sensors.imu and context.robot.senses_tilt):
        raise InputError(
            f"--measure range: {body.name} has no IMU, and without a heading a turn towards the "
            "wall looks like progress. Fit one, or use --measure tape."
        )
    return MountedSensor(RangeSensor())
