"""The interface of every speed sensor, and of the `mount` function in its module."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from robotrl.gait.family import GaitFamily
from robotrl.hal.guard import Guard
from robotrl.hal.robot import Progress, Robot, Telemetry, Walk

# Sensors that cannot follow a gait with this `forward`. The camera's arena has no room behind.
BLIND_TO = {0.0: ("range", "stopwatch"), -1.0: ("range", "stopwatch", "camera")}


@dataclass(frozen=True)
class Measurement:
    """The speed and the turn of one walk."""

    speed_m_s: float  # along the starting heading; negative if backwards
    heading_drift_rad: float | None = None  # anticlockwise from above


class Person(Protocol):
    """The operator, as a sensor needs them."""

    has_keys: bool
    can_help: bool  # someone is at the terminal, as opposed to answers being piped in

    def say(self, text: str) -> None: ...

    def ask(self, question: str) -> str: ...

    def marked(self) -> bool:
        """Whether the stopwatch key has been pressed since the last call."""


class SpeedSensor(ABC):
    """Watches one walk at a time. Any method may raise `VoidTrial`, which stops the robot."""

    asks_afterwards = False  # then the robot lies down before `finish`, to spare its servos
    ends_the_walk = False  # then the walk is as long as the runway allows
    needs_turn = False  # the run cannot score a walk whose turn is unknown
    room_m: float | None = None  # ahead, if the sensor stops a walk that reaches the end of it

    @abstractmethod
    def start(self, standing: Telemetry) -> None:
        """Begin a walk: the robot stands on the start line, about to take its first step."""

    @abstractmethod
    def observe(self, progress: Progress, walk: Walk) -> None:
        """Take one report, and stop the walk if room runs out. Must return within about 2 ms."""

    @abstractmethod
    def finish(self) -> Measurement:
        """Measure the walk that has ended. Raises `Fell` if the operator says that it fell."""

    def heading_rad(self) -> float | None:
        """The latest heading, unwrapped and from any zero, if this sensor sees it."""
        return None

    def close(self) -> None:  # noqa: B027
        """Release any device."""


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
