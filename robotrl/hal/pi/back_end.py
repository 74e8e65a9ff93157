"""The interface of a robot's servo hardware and its IMU. A failed transfer raises `OSError`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple


class ImuSample(NamedTuple):
    """One reading of an IMU, in its own axes."""

    accel_g: Sequence[float]
    gyro_rad_s: Sequence[float]


class Imu(ABC):
    identity = 0  # of the chip that `start` found in the IMU's place, known or not

    @abstractmethod
    def start(self) -> bool:
        """Look for the IMU and set it going. Returns whether there is one."""

    @abstractmethod
    def read(self) -> ImuSample | None:
        """The latest reading, or None if the chip has stopped measuring."""


class BackEnd(ABC):
    """Opening `device` moves nothing, and raises `RobotError` with a remedy if it fails."""

    default_device: ClassVar[str]
    count_us: ClassVar[float]  # the step in which it makes pulses
    remedy: ClassVar[str]  # for when `start` fails
    makers_service: ClassVar[str | None] = None  # of systemd, if one may drive these servos too
    imu: Imu

    @abstractmethod
    def __init__(self, device: str) -> None: ...

    @abstractmethod
    def start(self) -> frozenset[int]:
        """Write zero to every channel, whatever drove it before, and return the channels."""

    @abstractmethod
    def write(self, counts: Mapping[int, int]) -> None:
        """Set these channels' pulses, in steps of `count_us`. Zero lets go of a servo."""

    @abstractmethod
    def close(self) -> None: ...

    def require_match(self) -> None:  # noqa: B027
        """Raises `RobotError` if the hardware seems to be another version. It moves nothing."""

    def has_reset(self) -> bool:
        """Whether it is seen to have lost what `start` set, as after a dip in its supply."""
        return False

    def battery_v(self) -> float | None:
        return None


def use_instead(name: str) -> str:
    return f"Then give `--back-end {name}`, and write `back_end: {name}` in the robot file."
