"""The interface of every robot, real or simulated."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass
from enum import Enum, auto

from robotrl.body.description import Playback
from robotrl.body.kinematics import Array
from robotrl.gait.cycle import Cycle

# Jumping straight into a gait jolts the heading, and can topple the robot.
RAMP_IN_S = 0.8
RAMP_OUT_S = 0.5
STAYS_POWERED = (
    "Its servos may stay powered, in their rest pose. Switch it off if one strains, and when you "
    "finish."
)


@dataclass(slots=True)
class Telemetry:
    """What the robot sensed at one moment of its own clock. None means unknown."""

    time_s: float
    roll_rad: float | None = None
    pitch_rad: float | None = None
    heading_rad: float | None = None  # anticlockwise from above, unwrapped, from any zero
    battery_v: float | None = None
    range_m: float | None = None  # None between pings; NaN for a ping with no echo
    temperature_c: float | None = None  # of the hottest servo
    joints_rad: Array | None = None  # measured, never commanded
    power_w: float | None = None  # that all the servos draw
    servo_loads: Array | None = None  # each servo's torque, as a share of stall
    link_loss: float | None = None  # share of recent messages that went unanswered

    @property
    def sensors(self) -> set[str]:
        """Those that gave a reading, by their keys in the robot file."""
        readings = {
            "imu": self.roll_rad,
            "battery": self.battery_v,
            "range": self.range_m,
            "power": self.power_w,
        }
        return {key for key, reading in readings.items() if reading is not None}


class Stage(Enum):
    """The part of a walk that the robot is in."""

    RAMP_IN = auto()
    STEADY = auto()
    RAMP_OUT = auto()


@dataclass(slots=True)
class Progress:
    """One report from a walk."""

    telemetry: Telemetry
    stage: Stage
    cycles: float  # played since the first step
    stride_time_s: float  # time so far, with ramps counted by their share of the full stride
    commanded_rad: Array | None = None


@dataclass
class Walk:
    """The order to walk: ramp in, play whole cycles, ramp out. It may change on the way."""

    cycle: Cycle
    steady_cycles: int
    stopping: bool = False
    skill: str | None = None  # one of `Robot.skills`, played in place of the cycle
    stop_ramp_s: float = RAMP_OUT_S

    def stop(self, ramp_s: float = RAMP_OUT_S) -> None:
        """Ramp out now. A robot that is sent each pose can do so more quickly than usual."""
        if not self.stopping:
            self.stopping, self.stop_ramp_s = True, ramp_s

    def steer(self, cycle: Cycle) -> None:
        """Carry on with another cycle, keeping phase."""
        self.cycle = cycle


class Robot(ABC):
    """A driver. It owns the clock, and bounds every wait.

    Poses are joint angles in radians, in the robot file's order. Faults raise `RobotError`, or
    one of its `VoidTrial` kinds if the trial can be tried again. Walks go through `Guard`.
    """

    simulated = False
    can_steer = True
    can_relax = True  # false if only its power switch is sure to make it limp
    senses_tilt = True  # while it walks; false if nothing would notice a fall
    senses_heading = False  # while it walks
    modelled: tuple[str, ...] = ()  # metrics for which its telemetry comes from the servo model
    skills: tuple[str, ...] = ()  # gaits built into its firmware
    playback: Playback | None = None  # set if the robot can only play whole frames of a table
    ramps_s = RAMP_IN_S + RAMP_OUT_S  # walking time beyond the steady cycles

    @abstractmethod
    def read(self) -> Telemetry:
        """Sense without moving."""

    @abstractmethod
    def wait(self, seconds: float) -> None:
        """Let time pass, holding the pose or staying limp."""

    @abstractmethod
    def stand(self, pose: Array) -> None:
        """Move gently to a pose, powering the servos first if they are limp."""

    @abstractmethod
    def walk(self, walk: Walk) -> Generator[Progress, None, None]:
        """Walk from the cycle's centre pose and back to it, reporting as it goes.

        Closing the generator early ends the stepping at once.
        """

    @abstractmethod
    def lie_down(self) -> None:
        """Crouch to the rest pose, then relax. Does nothing to a limp robot."""

    @abstractmethod
    def relax(self) -> None:
        """Cut the servos' drive at once. One that cannot relax sinks to its rest pose instead."""

    @abstractmethod
    def reconnect(self) -> None:
        """Open the link again after `LinkLost`, leaving the robot limp."""

    @abstractmethod
    def close(self) -> None:
        """Release the port."""

    def fitted_sensors(self) -> set[str]:
        """The sensors that it has, by their keys in the robot file. Nothing moves."""
        return self.read().sensors

    def begin_trial(self, number: int, battery_walks: int) -> None:  # noqa: B027
        """Lets a twin derive its noise and charge from the run, so that resuming repeats it."""
