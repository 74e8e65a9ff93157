"""A sketch's pilot, compiled for this computer, and a robot that gives robotrl the same senses."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np

from robotrl.driving.export.result import STEPS_PER_DEG
from robotrl.hal.robot import Telemetry
from robotrl.hal.streaming import TICK_S, StreamingRobot
from tests.firmware.toolchain import build_for_host

STATUSES = np.array(
    [
        *("limp", "moving", "standing", "walking"),
        *("uncalibrated", "servos", "imu", "restless", "fallen", "battery", "hot", "button"),
    ]
)


class Tick(NamedTuple):
    text: str = ""  # lines end with ";"
    imu: bool = True
    still: bool = True  # for long enough that the gyro's bias is known
    roll_deg: float = 0.0
    heading_deg: float = 0.0
    battery_v: float = 8.0
    press: bool = False

    def line(self):
        wrapped_deg = (self.heading_deg + 180) % 360 - 180
        angles_cdeg = 100 * self.roll_deg, 100 * wrapped_deg
        numbers = self.imu, self.still, *angles_cdeg, 1000 * self.battery_v, self.press
        return f"{' '.join(str(round(number)) for number in numbers)} {self.text}\n"


class Flight(NamedTuple):
    """What the pilot did at each tick."""

    statuses: np.ndarray
    powered: np.ndarray
    refused: np.ndarray
    poses_deg: np.ndarray


def during(seconds, text="", **senses):
    return [Tick(text, **senses)] * round(seconds / TICK_S)


def fly(sketch_folder, ticks):
    source = Path(__file__).with_name("pilot_runner.cpp")
    flags = "-fsanitize=undefined", "-fno-sanitize-recover=all"
    runner = build_for_host("pilot_runner", *flags, source, headers=sketch_folder)
    lines = "".join(tick.line() for tick in ticks).encode("latin-1")
    rows = np.loadtxt(subprocess.check_output([runner], input=lines).splitlines(), int, ndmin=2)
    return Flight(STATUSES[rows[:, 0]], rows[:, 1] > 0, rows[:, 2], rows[:, 3:] / STEPS_PER_DEG)


class Puppet(StreamingRobot):
    """Senses whatever `tick` says, and keeps the last pose that it was given."""

    simulated = senses_tilt = senses_heading = True

    def __init__(self, body):
        super().__init__(body)
        self.tick, self._time_s = Tick(), 0.0

    @property
    def pose_deg(self):
        return np.degrees(self.body.shafts.angles(self._pose))

    def read(self):
        roll_rad, heading_rad = np.radians([self.tick.roll_deg, self.tick.heading_deg])
        return Telemetry(self._time_s, roll_rad=roll_rad, pitch_rad=0.0, heading_rad=heading_rad)

    def _exchange(self, pose):
        self._time_s += TICK_S
        return self.read()

    def _power_up(self):
        return self.body.rest_rad

    def _power_down(self):
        pass

    def reconnect(self):
        pass

    def close(self):
        pass
