"""The steering controller: once a step, it reads the heading and corrects the gait."""

import math
from collections.abc import Callable

import numpy as np
from pydantic import BaseModel

from robotrl.bench.control.turning import TurningCycles
from robotrl.bench.measure.sensor import SpeedSensor
from robotrl.body.kinematics import Array
from robotrl.gait.reflex import Reflex
from robotrl.hal.robot import Progress, Stage, Walk

_STEPS_PER_CYCLE = 2
_STILL_REPORTS = 4  # at either end of a walk, the ramp has the robot all but standing
_MAX_SUM_RAD = math.radians(60)  # or a robot that was held would swing far past its course
_SAMPLES = 24  # of the last cycle


class ReflexSteps(BaseModel, frozen=True):
    """What a reflex read and did at each step of a training walk."""

    readings: list[list[float]]  # in the order of its weights
    corrections_m: list[float]  # with their noise, and before their bound
    last_heading_rad: float


class SteeringController:
    """Applies a reflex for one walk. While it learns, `explore` gives each correction's noise."""

    def __init__(
        self,
        reflex: Reflex,
        turns: TurningCycles,
        sensor: SpeedSensor,
        explore: Callable[[], float] | None = None,
    ) -> None:
        self.reflex = reflex
        self._weights, self._turns, self._sensor = reflex.vector, turns, sensor
        self._explore = explore
        self._seen: list[tuple[float, float, float]] = []  # cycles, heading, roll
        self._step = 0, False  # its number, and whether the robot is stopping
        self._sum_rad = 0.0
        self._readings: list[list[float]] = []
        self._corrections_m: list[float] = []

    def __call__(self, progress: Progress, walk: Walk) -> None:
        telemetry = progress.telemetry
        # An IMU answers sooner than a camera. The two have different zeros, so never mix them.
        if not self._seen:
            self._by_camera = telemetry.heading_rad is None
        heading_rad = self._sensor.heading_rad() if self._by_camera else telemetry.heading_rad
        if heading_rad is None:
            return
        self._seen.append((progress.cycles, heading_rad, telemetry.roll_rad or 0.0))
        step = int(progress.cycles * _STEPS_PER_CYCLE), progress.stage is Stage.RAMP_OUT
        if len(self._seen) <= _STILL_REPORTS:
            self._origin_rad = float(np.mean(self._seen, axis=0)[1])
        elif step != self._step:
            self._step = step
            readings = self._read()
            correction_m = float(readings @ self._weights)
            correction_m += self._explore() if self._explore else 0.0
            self._readings.append(readings.round(5).tolist())
            self._corrections_m.append(round(correction_m, 6))
            walk.steer(self._turns.cycle(correction_m))

    def steps(self) -> ReflexSteps | None:
        """What there is to learn from, if it was exploring."""
        if not (self._explore and self._readings):
            return None
        end_rad = float(np.mean(self._seen[-_STILL_REPORTS:], axis=0)[1]) - self._origin_rad
        return ReflexSteps(
            readings=self._readings,
            corrections_m=self._corrections_m,
            last_heading_rad=round(end_rad, 5),
        )

    def _read(self) -> Array:
        """The readings, in the order of a reflex's weights. Over a whole cycle, sway cancels."""
        cycles, headings, rolls = np.array(self._seen).T
        last_cycle = cycles[-1] - np.linspace(1, 0, _SAMPLES + 1)
        headings = np.interp(last_cycle, cycles, headings) - self._origin_rad
        rate_rad = headings[-1] - headings[0]
        heading_rad = headings[1:].mean() + rate_rad / 2  # the mean is half a cycle old
        self._sum_rad = min(max(self._sum_rad + heading_rad, -_MAX_SUM_RAD), _MAX_SUM_RAD)
        roll_rad = np.interp(last_cycle[1:], cycles, rolls).mean()
        return np.array([1.0, heading_rad, rate_rad, self._sum_rad, roll_rad, self._step[1]])
