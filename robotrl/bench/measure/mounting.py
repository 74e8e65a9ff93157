"""The input and result of the `mount` function that each sensor's module has."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from robotrl.bench.measure.sensor import Person, SpeedSensor
from robotrl.gait.family import GaitFamily
from robotrl.hal.guard import Guard
from robotrl.hal.robot import Robot


@dataclass(frozen=True)
class SensorContext:
    """What a speed sensor may need in order to be built."""

    family: GaitFamily
    robot: Robot
    person: Person
    seed: int = 0
    runway_m: float | None = None
    lines_m: float | None = None
    camera_file: Path | None = None
    # How far a twin in this process went and turned: it has no floor to lay a tape on.
    twin_m: Callable[[], tuple[float, float]] | None = None
    walks_home: bool = True  # false if a robot that could should be carried back all the same


@dataclass(frozen=True)
class MountedSensor:
    """A speed sensor that is ready for use, with any homing that it makes possible."""

    sensor: SpeedSensor
    homing: Callable[[Guard], None] | None = None  # None if someone must carry the robot back
    notice: str | None = None  # for the operator, before the first trial
