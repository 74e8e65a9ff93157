"""A simulated camera over the twin, so that the camera can be practised without one."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from robotrl.bench.measure.camera.arena import Arena
from robotrl.bench.measure.camera.setup import TWIN, CameraSetup
from robotrl.bench.measure.camera.sources import CameraFrame, Source
from robotrl.body.description import Body
from robotrl.body.kinematics import Kinematics
from robotrl.twin.camera_scene import Pose, Scene, Webcam
from robotrl.twin.simulation import Twin

_BETWEEN_TRIALS_S = 1.0


class RenderedSource(Source):
    """Renders a simulated robot on its own clock. Frames come late, and some never come."""

    real_time = False

    def __init__(
        self,
        scene: Scene,
        clock: Callable[[], float],
        marker: Callable[[], Pose],
        random: np.random.Generator,
    ) -> None:
        self.scene = scene
        self._clock, self._marker, self._random = clock, marker, random
        self._waited_s = 0.0  # while we wait, the standing robot needs no simulating
        self._due_s = -np.inf
        self._clock_s = clock()
        self._before = self._clock_s, marker()
        self._on_the_way: deque[tuple[float, list[Pose]]] = deque()

    def now_s(self) -> float:
        clock_s = self._clock()
        if clock_s < self._clock_s:  # the twin's clock restarts with each trial; a camera's runs on
            self._waited_s += self._clock_s + _BETWEEN_TRIALS_S
        self._clock_s = clock_s
        return clock_s + self._waited_s

    def frames(self) -> Iterator[CameraFrame]:
        self._expose()
        while self._on_the_way and self._on_the_way[0][0] <= self.now_s():
            time_s, exposure = self._on_the_way.popleft()
            yield CameraFrame(time_s, self.scene.draw(exposure))

    def wait(self, seconds: float) -> None:
        frames_per_s = self.scene.webcam.frames_per_s
        for _ in range(round(seconds * frames_per_s)):
            self._waited_s += 1 / frames_per_s
            self._expose()

    def _expose(self) -> None:
        webcam, now_s, (before_s, before) = self.scene.webcam, self.now_s(), self._before
        pose = self._marker()
        self._before = now_s, pose
        if now_s < self._due_s - 1e-9:
            return
        interval_s = 1 / webcam.frames_per_s
        self._due_s = max(self._due_s, now_s - 0.9 * interval_s) + interval_s
        if now_s - before_s > max(webcam.latency_s, 2 * interval_s):
            # Nobody looked for a while, and a real camera would have filmed on meanwhile.
            self._on_the_way.append((now_s, [pose]))
            return
        if self._random.random() < webcam.lost_share:
            return
        share = webcam.exposure_s / max(now_s - before_s, webcam.exposure_s)
        opened = pose[0] + share * (before[0] - pose[0]), pose[1] + share * (before[1] - pose[1])
        # As with a real webcam, nothing tells the host of the steady part of the delay.
        self._on_the_way.append((now_s + webcam.latency_s, [opened, pose]))


def practice_setup(body: Body) -> CameraSetup:
    """The arena that the twin gets when no camera file describes another."""
    return CameraSetup(
        format_version=1,
        source=TWIN,
        arena_length_m=1.5,
        arena_width_m=1.0,
        camera_height_m=1.6,
        marker_height_m=round(_standing_height_m(body) + body.torso.height_m / 2, 3),
    )


def twin_camera(twin: Twin, setup: CameraSetup, seed: int) -> RenderedSource:
    """A camera over the twin, whose origin is the arena's start."""
    start_x_m = Arena.for_robot(setup, twin.body).start_x_m
    mount_m = np.array([0, 0, setup.marker_height_m - _standing_height_m(twin.body)])
    mount_m -= twin.body.torso.centre_of_mass_m

    def marker() -> Pose:
        angles = twin.roll_rad, twin.pitch_rad, twin.heading_rad
        turn = Rotation.from_euler("xyz", angles).as_matrix()
        return np.add(twin.position_m, [start_x_m, 0, 0]) + turn @ mount_m, turn

    half_view_m = max(setup.arena_length_m / 2 + 0.25, (setup.arena_width_m / 2 + 0.15) * 16 / 9)
    webcam = Webcam(field_deg=np.degrees(2 * np.arctan(half_view_m / setup.camera_height_m)))
    random = np.random.default_rng([seed, 2])
    return RenderedSource(Scene(setup, webcam, random), lambda: twin.time_s, marker, random)


def _standing_height_m(body: Body) -> float:
    """The height of the middle of the standing robot's torso."""
    radii_m = [leg.foot_radius_m for leg in body.legs]
    return float((radii_m - Kinematics(body).standing_feet[:, 2]).mean())
