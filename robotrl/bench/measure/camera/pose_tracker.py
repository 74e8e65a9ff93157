"""Keeps track of where the robot is, without ever making the walk wait for a picture."""

import threading
from collections import deque

import numpy as np

from robotrl.bench.measure.camera.floor import FloorView
from robotrl.bench.measure.camera.markers import ROBOT, Image, MarkerTracker, find_markers
from robotrl.bench.measure.camera.setup import CameraSetup
from robotrl.bench.measure.camera.sources import Source
from robotrl.bench.measure.camera.survey import SURVEY_FRAMES, Survey, survey_floor
from robotrl.bench.measure.camera.track import LOST_AFTER_S, Sighting, least_tilt_rad, locate
from robotrl.body.kinematics import Array
from robotrl.errors import Fell, NeedsHands, VoidTrial
from robotrl.hal.guard import MAX_TILT_RAD

_WARM_UP_S = 1.5  # exposure and focus settle, and a stream's backlog drains
_POLL_S = 0.3
_MAX_POLLS = 10
_BUMP_PX = 2
_TOPPLING_RAD = np.radians(25)  # a quick fall blurs the marker away soon after this


class PoseTracker:
    """Tracks the robot's pose on the floor, for the sensor and the homing. It owns the source."""

    def __init__(self, source: Source, setup: CameraSetup) -> None:
        self.setup = setup
        self.now_s = source.now_s
        self.latest = Sighting(-np.inf, 0, 0, 0)
        self._source = source
        self._tracker = MarkerTracker()
        self._images: deque[Image] = deque(maxlen=SURVEY_FRAMES)
        self._frame_times: deque[float] = deque(maxlen=30)
        self._found: deque[tuple[float, Array]] = deque(maxlen=300)
        self._tilts_rad = deque([0.0], maxlen=2)  # one alone may be a misread corner
        self._floor_px: dict[int, Array] = {}
        self._view: FloorView | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_tracking, daemon=True)
        if source.real_time:
            self._thread.start()

    @property
    def frames_per_s(self) -> float:
        times = self._frame_times.copy()
        return (len(times) - 1) / max(times[-1] - times[0], 1e-3)

    def survey(self) -> Survey:
        """Calibrate on the floor markers afresh, and use the result if it can be trusted."""
        self._images.clear()
        self._wait(_WARM_UP_S if self._source.real_time else _POLL_S)
        for _ in range(_MAX_POLLS):
            if len(self._images) < SURVEY_FRAMES:
                self._wait(_POLL_S)
        if not self._images:
            raise NeedsHands("camera: no pictures arrive. Check its cable or its network.")
        survey = survey_floor(self._images.copy(), self.setup)
        self._view, self._floor_px = survey.view, survey.corners_px
        return survey

    def follow(self) -> list[Sighting]:
        """New sightings of the walking robot. Raises `Fell`, or `VoidTrial` if it is lost."""
        sightings = self._new_sightings()
        lost = self.now_s() - self.latest.time_s >= LOST_AFTER_S
        if min(self._tilts_rad) > MAX_TILT_RAD or (lost and self._tilts_rad[-1] > _TOPPLING_RAD):
            raise Fell("the camera saw it tip over")  # not every robot can feel that
        if lost:
            raise VoidTrial(
                f"camera: the robot's marker was lost for {LOST_AFTER_S} s, so the robot stopped. "
                "Keep hands and cables off it; if it blurs, add light."
            )
        return sightings

    def watch_standing(self) -> list[Sighting]:
        """Fresh sightings of the standing robot. This takes a moment."""
        for _ in range(_MAX_POLLS):
            since_s = self.now_s()
            self._wait(_POLL_S)
            fresh = [seen for seen in self._new_sightings() if seen.time_s > since_s]
            if fresh and min(self._tilts_rad) > MAX_TILT_RAD:
                raise NeedsHands("camera: the robot's marker is far from level. Set it upright.")
            if len(fresh) >= 2:
                return fresh
        cause = (
            "no pictures arrive. Check its cable or its network"
            if not self._frame_times or self._frame_times[-1] < since_s
            else "the robot's marker is not seen. Stand the robot in the arena and uncover it"
        )
        raise NeedsHands(f"camera: {cause}.")

    def realign(self) -> None:
        """Fit the floor again if the camera or a floor marker has been knocked."""
        self._wait(0)
        found = find_markers(self._images[-1]) if self._images and self._view else {}
        moved_px = [
            np.linalg.norm((found[number][0] - self._floor_px[number]).mean(0))
            for number in range(ROBOT)
            if number in found
        ]
        if moved_px and max(moved_px) < _BUMP_PX:
            return
        if problems := self.survey().problems:
            raise NeedsHands(f"camera: the view has changed. {' '.join(problems)}")

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join()
        self._source.close()

    def _wait(self, seconds: float) -> None:
        self._source.wait(seconds)
        if not self._source.real_time:
            self._track()

    def _new_sightings(self) -> list[Sighting]:
        if not self._source.real_time:
            self._track()
        sightings = []
        while self._found:
            time_s, corners = self._found.popleft()
            if self._view and time_s > self.latest.time_s:
                height_m, heading_rad = self.setup.marker_height_m, self.latest.heading_rad
                self.latest = locate(time_s, corners, self._view, height_m, heading_rad)
                sightings.append(self.latest)
                self._tilts_rad.append(least_tilt_rad(corners, self._view))
        return sightings

    def _keep_tracking(self) -> None:
        while not self._closing.is_set():
            self._track()

    def _track(self) -> None:
        for frame in self._source.frames():
            self._images.append(frame.image)
            self._frame_times.append(frame.time_s)
            if (corners := self._tracker.find(frame.image)) is not None:
                self._found.append((frame.time_s, corners))
