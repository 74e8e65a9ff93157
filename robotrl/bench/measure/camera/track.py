"""The robot's path over the floor, and the speed that it shows."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robotrl.bench.measure.camera import markers
from robotrl.bench.measure.camera.floor import FloorView
from robotrl.body.kinematics import Array

LOST_AFTER_S = 0.3
MIN_SIGHTINGS_PER_S = 8
_MAX_DEGREE = 3


class Sighting(NamedTuple):
    """The robot's pose on the floor at one moment."""

    time_s: float
    x_m: float
    y_m: float
    heading_rad: float  # anticlockwise from +x, unwrapped

    def ahead_m(self, x_m: Array | float, y_m: Array | float) -> Array:
        """How far a point lies along this heading."""
        cos, sin = np.cos(self.heading_rad), np.sin(self.heading_rad)
        return np.asarray((x_m - self.x_m) * cos + (y_m - self.y_m) * sin)

    def advanced(self, distance_m: float) -> "Sighting":
        cos, sin = np.cos(self.heading_rad), np.sin(self.heading_rad)
        return self._replace(x_m=self.x_m + distance_m * cos, y_m=self.y_m + distance_m * sin)


def wrap(angle_rad: float) -> float:
    return (angle_rad + np.pi) % (2 * np.pi) - np.pi


def locate(
    time_s: float, corners_px: Array, view: FloorView, height_m: float, last_heading_rad: float
) -> Sighting:
    corners = view.to_floor(corners_px, height_m)
    x_m, y_m = corners.mean(0).tolist()
    turn_rad = wrap(markers.heading(corners) - last_heading_rad)
    return Sighting(time_s, x_m, y_m, last_heading_rad + turn_rad)


def least_tilt_rad(corners_px: Array, view: FloorView) -> float:
    """The marker's tilt, from its foreshortening. Two tilts look alike; this is the smaller."""
    rays = np.c_[view.to_floor(corners_px), np.zeros(4)] - view.position_m
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    _, (long, short), (_, squashed) = np.linalg.svd(markers.UNIT_SQUARE.T @ rays, False)
    facing = short / long
    upright = -facing * rays[:, 2].mean() + np.sqrt(1 - facing**2) * abs(squashed[2])
    return float(np.arccos(min(upright, 1)))


def average(sightings: Sequence[Sighting]) -> Sighting:
    return Sighting(*np.mean(sightings, axis=0).tolist())


class PathForecast:
    """Extrapolates the robot's pose, by a line fitted to its latest sightings."""

    def __init__(self, standing: Sighting, window_s: float) -> None:
        self._recent = deque([standing])
        self._window_s = window_s

    def add(self, sightings: Sequence[Sighting]) -> None:
        self._recent.extend(sightings)
        while self._recent[0].time_s < self._recent[-1].time_s - self._window_s:
            self._recent.popleft()

    def at(self, time_s: float) -> Sighting:
        values = np.array(self._recent)
        mean = values.mean(0)
        offsets_s = values[:, 0] - mean[0]
        if np.ptp(offsets_s) < self._window_s / 3:  # too brief to tell motion from jitter
            return self._recent[-1]
        rates = offsets_s @ (values - mean) / (offsets_s @ offsets_s)
        return Sighting(*(mean + rates * (time_s - mean[0])).tolist())


def steady_speed(
    sightings: Sequence[Sighting], start: Sighting, periods_s: Sequence[float]
) -> float:
    """Mean speed along the starting heading, over at least one cycle.

    The path is fitted as a smooth curve plus the sway of a gait with one of these periods. A
    straight line would count sway as progress, and would misjudge a curved walk.
    """
    times, x_m, y_m, _ = np.transpose(sightings)
    ahead, span_s = start.ahead_m(x_m, y_m), times[-1] - times[0]
    fits = []
    for period_s in periods_s:
        degree = int(np.clip(span_s / period_s, 1, _MAX_DEGREE))
        curve = np.vander((times - times[0]) / span_s, degree + 1, increasing=True)
        phases = np.outer(times - times[0], [1, 2]) * 2 * np.pi / period_s
        terms = np.c_[curve, np.cos(phases), np.sin(phases)]
        weights = np.linalg.lstsq(terms, ahead, rcond=1e-4)[0]
        fits.append((np.std(terms @ weights - ahead), weights[1 : degree + 1].sum() / span_s))
    return float(min(fits)[1])
