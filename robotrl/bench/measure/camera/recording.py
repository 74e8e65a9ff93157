"""Walks in a video file. With no robot to ask, their ends and period are read from the path."""

from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from robotrl.bench.measure.camera.markers import MarkerTracker
from robotrl.bench.measure.camera.setup import CameraSetup
from robotrl.bench.measure.camera.sources import read_video
from robotrl.bench.measure.camera.survey import SURVEY_FRAMES, Survey, survey_floor
from robotrl.bench.measure.camera.track import (
    LOST_AFTER_S,
    MIN_SIGHTINGS_PER_S,
    Sighting,
    average,
    locate,
    steady_speed,
)
from robotrl.bench.measure.sensor import Measurement, SpeedSensor
from robotrl.errors import InputError, VoidTrial
from robotrl.gait.cycle import Cycle
from robotrl.hal.robot import RAMP_IN_S, RAMP_OUT_S, Progress, Telemetry, Walk

_MOVING_M, _MOVING_WINDOW_S = 0.005, 0.5  # a marker that strays this far this soon is walking
_MIN_STEADY_S = 1.0
_PERIODS_S = 1 / np.arange(0.6, 5, 0.02)


@dataclass(frozen=True)
class RecordedWalk:
    """One walk found in a video file."""

    start_s: float
    end_s: float
    measurement: Measurement | None  # None if the marker was seen too little


def survey_recording(setup: CameraSetup) -> Survey:
    frames = islice(read_video(Path(setup.source)), SURVEY_FRAMES)
    return survey_floor([frame.image for frame in frames], setup)


def recorded_walks(setup: CameraSetup, survey: Survey) -> list[RecordedWalk]:
    if survey.view is None:
        raise InputError(f"{setup.source}: {' '.join(survey.problems)}")
    tracker, path = MarkerTracker(), list[Sighting]()
    for frame in read_video(Path(setup.source)):
        corners = tracker.find(frame.image)
        if corners is not None and (not path or frame.time_s > path[-1].time_s):
            heading_rad = path[-1].heading_rad if path else 0
            path.append(
                locate(frame.time_s, corners, survey.view, setup.marker_height_m, heading_rad)
            )
    return split_walks(path)


def split_walks(path: list[Sighting]) -> list[RecordedWalk]:
    """Each stretch of motion that is long enough to hold steady walking."""
    if not path:
        return []
    times, places = np.array(path)[:, 0], np.array(path)[:, 1:3]
    firsts = np.searchsorted(times, times - _MOVING_WINDOW_S / 2)
    ends = np.searchsorted(times, times + _MOVING_WINDOW_S / 2, side="right")
    moving = (
        np.ptp(places[first:end], axis=0).max() > _MOVING_M
        for first, end in zip(firsts, ends, strict=True)
    )
    edges = np.flatnonzero(np.diff(np.fromiter(chain([0], moving, [0]), int))).reshape(-1, 2)
    walks = []
    for first, end in edges:
        # The robot may be seen to start and stop, or the film may begin or end in mid-walk.
        from_s = times[first] + (RAMP_IN_S if first else 0)
        to_s = times[end - 1] - (RAMP_OUT_S if end < len(path) else 0)
        if to_s - from_s < _MIN_STEADY_S:
            continue
        steady = [seen for seen in path[first:end] if from_s <= seen.time_s <= to_s]
        start = average(path[firsts[first] : first + 1])
        drift_rad = average(path[end - 1 : ends[end - 1]]).heading_rad - start.heading_rad
        seen_enough = np.diff(times[first:end]).max() < LOST_AFTER_S and (
            len(steady) >= MIN_SIGHTINGS_PER_S * (to_s - from_s)
        )
        measurement = (
            Measurement(steady_speed(steady, start, _PERIODS_S.tolist()), drift_rad)
            if seen_enough
            else None
        )
        walks.append(RecordedWalk(float(times[first]), float(times[end - 1]), measurement))
    return walks


class RecordingSensor(SpeedSensor):
    """Answers each trial with the next walk in a recording."""

    def __init__(self, setup: CameraSetup) -> None:
        self._name = setup.source
        self.walks = recorded_walks(setup, survey_recording(setup))
        self._used = 0
        self._cycle: Cycle | None = None

    def start(self, standing: Telemetry) -> None:
        """Does nothing: the recording is not of the robot that stands here."""

    def observe(self, progress: Progress, walk: Walk) -> None:
        """Refuses a second gait, since a recording cannot follow a search or a shuffle."""
        first = self._cycle = self._cycle or walk.cycle
        if first.period_s != walk.cycle.period_s or not np.array_equal(
            first.angles_rad, walk.cycle.angles_rad
        ):
            raise InputError(
                f"{self._name}: a recording measures one gait, with `robotrl walk`. "
                "To tune or compare, name a webcam or a stream."
            )

    def finish(self) -> Measurement:
        if self._used == len(self.walks):
            raise InputError(
                f"{self._name}: has no more walks; {len(self.walks)} found in all. "
                "Ask for fewer trials, or film more walks."
            )
        walk = self.walks[self._used]
        self._used += 1
        if walk.measurement is None:
            raise VoidTrial(
                f"{self._name}: the marker is seen too little in the walk at {walk.start_s:.1f} s. "
                "Film it again with more light."
            )
        return walk.measurement
