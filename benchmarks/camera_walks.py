"""Scripted walks under a rendered camera, whose true speed is known. The tests use them too."""

import dataclasses
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from robotrl.bench.measure.camera.setup import CameraSetup
from robotrl.body.description import load_body
from robotrl.gait.family import GaitFamily
from robotrl.hal.robot import Stage, Telemetry, Walk
from robotrl.hal.streaming import TICK_S, StreamingRobot
from robotrl.runs.camera import watch_arena
from robotrl.twin.camera import RenderedSource
from robotrl.twin.camera_scene import Scene, Webcam

SETUP = CameraSetup(
    format_version=1,
    source="0",
    arena_length_m=1.5,
    arena_width_m=1.0,
    camera_height_m=1.6,
    marker_height_m=0.1,
)
# Within the legs' reach at any script's height. The puppet glides, whatever its feet do.
SMALL_STEPS = {"stride_m": 0.02, "front_offset_m": 0.0, "rear_offset_m": 0.0}


@cache
def gait_family():
    return GaitFamily(load_body("quad12"))


@dataclass(frozen=True)
class Script:
    speed_m_s: float = 0.15
    period_s: float = 0.6
    steady_s: float = 3.0
    turn_rad_s: float = 0.0
    wobble_deg: float = 8.0  # roll and pitch about a point 4 cm below the marker
    start: tuple[float, float, float] = (0.32, 0.0, 0.0)  # x, y and heading
    askew_deg: float = 0.0  # how the marker is stuck on
    rise_m: float = 0.0  # how much taller the gait is than the standing pose
    hidden_s: tuple[float, float] = (0.0, 0.0)  # from the first step, and for how long


class Puppet(StreamingRobot):
    """Keeps a real robot's ramps and ticks, but glides along the script instead of stepping."""

    simulated = True

    def __init__(self, script, setup=SETUP, webcam=Webcam(), seed=0):  # noqa: B008
        super().__init__(gait_family().body)
        self.script, self.setup = script, setup
        self.time_s = 0.0
        self.place = np.array(script.start, float)
        self._share = self._cycles = 0.0
        self._hidden = False
        random = np.random.default_rng(seed)
        self._phases = random.uniform(0, 2 * np.pi, 7)
        self.scene = Scene(setup, webcam, random)
        self.source = RenderedSource(self.scene, lambda: self.time_s, self.marker, random)

    def _power_up(self):
        return self.body.stand_rad

    def _power_down(self):
        pass

    reconnect = close = _power_down

    def _exchange(self, pose):
        self.time_s += TICK_S
        return Telemetry(self.time_s)

    def marker(self):
        script, (x_m, y_m, heading) = self.script, self.place
        harmonics = np.array([1, 2, 1, 2, 3, 2])
        waves = self._share * np.sin(2 * np.pi * self._cycles * harmonics + self._phases[:6])
        roll, pitch, yaw = np.radians(script.wobble_deg) * waves[:3] * [1, 1, 0.4]
        yaw += heading + np.radians(script.askew_deg)
        turn = Rotation.from_euler("xyz", [roll + np.pi * self._hidden, pitch, yaw]).as_matrix()
        surge_m = 0.004 * waves[3] + 0.001 * waves[4]
        height_m = self.setup.marker_height_m + script.rise_m + 0.003 * waves[5] - 0.04
        pivot = [x_m + surge_m * np.cos(heading), y_m + surge_m * np.sin(heading), height_m]
        return pivot + 0.04 * turn[:, 2], turn

    def steps(self, walk):
        """Play the script. Afterwards `true_speed_m_s` and `true_drift_rad` are set."""
        script, origin, began_s = self.script, self.place.copy(), self.time_s
        forward = np.array([np.cos(origin[2]), np.sin(origin[2])])
        stride_time_s, steady = 0.0, []
        for progress in self.walk(walk):
            step_s, stride_time_s = progress.stride_time_s - stride_time_s, progress.stride_time_s
            self._share, self._cycles = step_s / TICK_S, progress.cycles
            speed_m_s = script.speed_m_s * (1 + 0.05 * np.sin(stride_time_s + self._phases[6]))
            along = speed_m_s * np.array([np.cos(self.place[2]), np.sin(self.place[2])])
            self.place += step_s * np.array([*along, script.turn_rad_s])
            self._hidden = 0 <= self.time_s - began_s - script.hidden_s[0] < script.hidden_s[1]
            if progress.stage is Stage.STEADY:
                steady.append(along @ forward)
            yield progress
        self._hidden = False
        self.true_speed_m_s = float(np.mean(steady)) if steady else np.nan
        self.true_drift_rad = self.place[2] - origin[2]

    def order(self):
        family, script = gait_family(), self.script
        standing_m = -family.kinematics.standing_feet[:, 2].mean()
        heights = dict.fromkeys(("front_height_m", "rear_height_m"), standing_m + script.rise_m)
        cycle = family.cycle(family.start | heights | SMALL_STEPS)
        cycle = dataclasses.replace(cycle, period_s=script.period_s)
        return Walk(cycle, max(1, round(script.steady_s / script.period_s)))

    def sensor(self, told=None):
        """The product's sensor, given the user's idea of the set-up."""
        self.can_steer = False  # saves working out the homing's cycles
        return watch_arena(self.source, told or self.setup, gait_family(), self).sensor

    def measure(self, sensor):
        walk = self.order()
        sensor.start(self.read())
        for progress in self.steps(walk):
            sensor.observe(progress, walk)
        return sensor.finish()

    def film(self, path, walks=1):
        """Write an MP4 of the robot standing and walking, with the camera's lost frames blank."""
        size = self.scene.webcam.size_px
        video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 1 / (2 * TICK_S), size)
        random = np.random.default_rng(0)

        def shoot(exposure):
            lost = random.random() < self.scene.webcam.lost_share
            video.write(cv2.cvtColor(self.scene.draw([] if lost else exposure), cv2.COLOR_GRAY2BGR))

        for _ in range(walks):
            for _ in range(15):
                shoot([self.marker()])
            for tick, _ in enumerate(self.steps(self.order())):
                if tick % 2 == 0:
                    opened = self.marker()
                else:
                    shoot([opened, self.marker()])
        for _ in range(15):
            shoot([self.marker()])
        video.release()


def random_walk(seed):
    """A puppet under a randomly placed camera, and the set-up as a user would have measured it."""
    random = np.random.default_rng([seed, 7])
    uniform = random.uniform
    scale = uniform(0.72, 1.0)
    setup = SETUP.model_copy(
        update={
            "arena_length_m": 1.5 * scale,
            "arena_width_m": scale,
            "camera_height_m": 1.6 * scale,
            "marker_height_m": uniform(0.06, 0.12),
        }
    )
    k1 = uniform(-0.2, 0)
    webcam = Webcam(
        field_deg=uniform(70, 76),
        tilt_deg=uniform(0, 25),
        bearing_deg=uniform(0, 360),
        distortion=(k1, -k1 * uniform(0, 0.4)),
        off_centre_px=tuple(uniform(-15, 15, 2)),
        blur_px=uniform(0.7, 1.2),
        lost_share=uniform(0, 0.15),
    )
    script = Script(
        speed_m_s=float(np.exp(uniform(np.log(0.03), np.log(0.4)))),
        period_s=uniform(0.25, 1.2),
        steady_s=4.0,
        turn_rad_s=np.radians(uniform(-10, 10)),
        start=(0.3, uniform(-0.05, 0.05), np.radians(uniform(-8, 8))),
        askew_deg=random.normal(0, 1),
        rise_m=uniform(-0.01, 0.008),
        hidden_s=(uniform(1, 3), 0.1),
    )
    told = setup.model_copy(
        update={
            "camera_height_m": setup.camera_height_m + uniform(-0.03, 0.03),
            "marker_height_m": setup.marker_height_m + uniform(-0.005, 0.005),
        }
    )
    return Puppet(script, setup, webcam, seed), told
