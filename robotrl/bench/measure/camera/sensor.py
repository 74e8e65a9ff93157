"""Speed and heading from a live camera, which also keeps each trial inside the arena."""

import math

from robotrl.bench.measure.camera.arena import STOPPING_S, Arena
from robotrl.bench.measure.camera.pose_tracker import PoseTracker
from robotrl.bench.measure.camera.track import (
    MIN_SIGHTINGS_PER_S,
    PathForecast,
    Sighting,
    average,
    steady_speed,
)
from robotrl.bench.measure.sensor import Measurement, SpeedSensor
from robotrl.body.kinematics import Kinematics
from robotrl.errors import NeedsHands, VoidTrial
from robotrl.gait.cycle import Cycle
from robotrl.hal.robot import Progress, Stage, Telemetry, Walk

_EDGE_MARGIN_M = 0.05  # leaves room to turn for home
_ROOM_AHEAD_M = 0.2
_RAMP_IN_LEAD_SCALE = (
    1.5  # while it ramps in, a robot is already faster than it was last seen to be
)
_MIN_STRIDE_TIME_S = 0.1  # over less, a millimetre's error is a large speed
_FORECAST_WINDOW_S = 0.3
_MIN_FITTED_CYCLES = 1.5
_SETTLING_M, _SETTLING_S = 0.015, 0.1  # how far a stopped robot may still be seen to go


class CameraSensor(SpeedSensor):
    """Measures a walk from the tracked pose, and stops it short of the arena's edge."""

    def __init__(self, tracker: PoseTracker, arena: Arena, kinematics: Kinematics) -> None:
        self._tracker, self._arena, self._kinematics = tracker, arena, kinematics
        self.room_m = arena.length_m - arena.start_x_m - arena.reach_m

    def start(self, standing: Telemetry) -> None:
        self._tracker.realign()
        self._origin = average(self._tracker.watch_standing())
        ahead = self._origin.advanced(_ROOM_AHEAD_M)
        if self._arena.clearance_m(self._origin) < _EDGE_MARGIN_M or (
            self._arena.clearance_m(ahead) < 0
        ):
            raise self._too_near_edge()
        self._forecast = PathForecast(self._origin, _FORECAST_WINDOW_S)
        self._sightings: list[Sighting] = []
        self._steady_s: list[float] = []

    def observe(self, progress: Progress, walk: Walk) -> None:
        sightings, now_s = self._tracker.follow(), self._tracker.now_s()
        self._sightings += sightings
        self._forecast.add(sightings)
        self._cycle, self._stride_time_s = walk.cycle, progress.stride_time_s
        if progress.stage is Stage.STEADY:
            self._steady_s.append(now_s)
        lead_s = STOPPING_S * (_RAMP_IN_LEAD_SCALE if progress.stage is Stage.RAMP_IN else 1)
        if self._arena.clearance_m(self._forecast.at(now_s + lead_s)) < _EDGE_MARGIN_M:
            walk.stop()

    def finish(self) -> Measurement:
        last, walked_s = self._tracker.latest, self._tracker.now_s() - self._origin.time_s
        standing = self._tracker.watch_standing()
        end = average(standing)
        if len(self._sightings) < MIN_SIGHTINGS_PER_S * walked_s:
            raise VoidTrial(
                f"camera: the marker was seen only {len(self._sightings)} times in "
                f"{walked_s:.1f} s, and {MIN_SIGHTINGS_PER_S} a second are needed. Add light."
            )
        if self._stride_time_s < _MIN_STRIDE_TIME_S:
            raise self._too_near_edge()
        speed_m_s = self._speed_m_s(end) * self._height_factor(self._cycle)
        coasted_m = math.hypot(standing[-1].x_m - last.x_m, standing[-1].y_m - last.y_m)
        if coasted_m > _SETTLING_M + _SETTLING_S * abs(speed_m_s):
            raise NeedsHands(
                f"camera: the marker moved {coasted_m * 100:.0f} cm after the robot had stopped. "
                "If nothing moved the robot, the picture comes too late to keep it in the arena: "
                "use a USB webcam, or a stream with less delay."
            )
        return Measurement(speed_m_s, end.heading_rad - self._origin.heading_rad)

    def heading_rad(self) -> float | None:
        return self._tracker.latest.heading_rad

    def close(self) -> None:
        self._tracker.close()

    def _too_near_edge(self) -> NeedsHands:
        return NeedsHands(
            f"camera: the robot is too near the arena's edge to walk. {self._arena.how_to_place}"
        )

    def _speed_m_s(self, end: Sighting) -> float:
        first_s, last_s = min(self._steady_s, default=0), max(self._steady_s, default=0)
        steady = [seen for seen in self._sightings if first_s <= seen.time_s <= last_s]
        period_s = self._cycle.period_s
        if len(steady) >= 2 * MIN_SIGHTINGS_PER_S and (
            steady[-1].time_s - steady[0].time_s >= _MIN_FITTED_CYCLES * period_s
        ):
            return steady_speed(steady, self._origin, [period_s])
        # Cut short: both ends are in the same pose, so a lunge or a lean still scores nothing.
        return float(self._origin.ahead_m(end.x_m, end.y_m)) / self._stride_time_s

    def _height_factor(self, cycle: Cycle) -> float:
        """The speed's correction for a gait that walks taller, and so nearer the camera."""
        kinematics, setup = self._kinematics, self._tracker.setup
        lowest_m = kinematics.feet(cycle.angles_rad)[..., 2].min(axis=0)
        rise_m = float((kinematics.standing_feet[:, 2] - lowest_m).mean())
        return 1 - rise_m / (setup.camera_height_m - setup.marker_height_m)
