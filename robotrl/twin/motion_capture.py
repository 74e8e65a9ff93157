"""The twin's own speed sensor: motion capture, with the world's measuring noise."""

import math

import numpy as np

from robotrl.bench.measure.sensor import Measurement, MountedSensor, SensorContext, SpeedSensor
from robotrl.errors import Fell, InputError
from robotrl.hal.guard import MAX_TILT_RAD
from robotrl.hal.robot import Progress, Stage, Telemetry, Walk
from robotrl.twin.robot import TwinRobot


class MotionCapture(SpeedSensor):
    """Measures a walk from the twin's true position."""

    def __init__(self, robot: TwinRobot) -> None:
        self._robot, self._twin = robot, robot.twin

    def start(self, standing: Telemetry) -> None:
        self._require_upright()
        self._origin = (*self._twin.position_m[:2], self._twin.heading_rad)
        self._cycles: list[float] = []
        self._ahead_m: list[float] = []

    def observe(self, progress: Progress, walk: Walk) -> None:
        self._require_upright()
        if progress.stage is Stage.STEADY:
            self._cycles.append(progress.cycles)
            self._ahead_m.append(self._robot.progress_m(*self._origin))
            self._period_s = walk.cycle.period_s

    def finish(self) -> Measurement:
        # Both ends are at the same phase, so that a lunge or a lean scores nothing.
        first = self._cycles[0]
        whole = math.floor(self._cycles[-1] - first + 1e-9)
        distance_m = np.interp(first + whole, self._cycles, self._ahead_m) - self._ahead_m[0]
        error = self._twin.rng.normal(0, self._twin.world.measuring_sd)
        speed_m_s = float(distance_m / (whole * self._period_s) * (1 + error))
        return Measurement(speed_m_s, self._twin.heading_rad - self._origin[2])

    def heading_rad(self) -> float | None:
        return self._twin.heading_rad

    def _require_upright(self) -> None:
        if self._twin.tilt_rad > MAX_TILT_RAD:  # an onlooker would see it, IMU or not
            raise Fell(f"tilted by {math.degrees(self._twin.tilt_rad):.0f} deg")


def mount(context: SensorContext) -> MountedSensor:
    if not isinstance(context.robot, TwinRobot):
        raise InputError("--measure twin: cannot see a robot on a --port. Choose another.")
    return MountedSensor(MotionCapture(context.robot))
