"""What a driver offers for a robot's first hour: findings for `doctor`, steps for `calibrate`."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from statistics import median
from typing import Any, Protocol, Self

from robotrl.body.coupling import lead_of, possible_lead
from robotrl.body.description import Body, Joint
from robotrl.body.imu import ImuMounting
from robotrl.errors import InputError, RobotrlError
from robotrl.hal.robot import Telemetry
from robotrl.hal.streaming import TICK_S

SLOW_LINK_REMEDY = (
    f"It must be under {1000 * TICK_S:.0f} ms. Use a USB cable, with no hub or radio link, and set "
    "an FTDI adapter's latency timer to 1 ms."
)
# By their keys in the robot file.
SENSOR_NAMES = {
    "imu": "tilt sensor",
    "battery": "battery sensor",
    "range": "range sensor",
    "power": "power sensor",
}


@dataclass(frozen=True)
class Finding:
    """The result of one check. It is a problem if, and only if, it has a remedy."""

    topic: str
    detail: str
    remedy: str | None = None

    @classmethod
    def of(cls, topic: str, error: RobotrlError) -> Self:
        """The finding for an error, whose first sentence is its cause and the rest its remedy."""
        cause, _, remedy = str(error).partition(". ")
        return cls(topic, cause, remedy)


def round_trip_finding(times_s: Sequence[float], patience_s: float) -> Finding:
    """Judges the latency to a robot that answers every tick, and stops after `patience_s` idle."""
    detail = f"median {1000 * median(times_s):.1f} ms, worst {1000 * max(times_s):.1f} ms"
    remedy = None
    if median(times_s) >= TICK_S:
        remedy = SLOW_LINK_REMEDY
    elif max(times_s) >= patience_s:
        remedy = (
            f"A gap of {1000 * patience_s:.0f} ms ends a walk. Use a short cable with no hub, lead "
            "it away from the servo wires, and close programs that keep this computer busy."
        )
    return Finding("round trip", detail, remedy)


def absence_findings(body: Body, fitted: Collection[str]) -> Iterator[Finding]:
    """A problem for each sensor that the robot file declares, and the robot lacks."""
    for key in missing_sensors(body, fitted):
        yield Finding(
            SENSOR_NAMES[key],
            "the robot file declares one, and none answers, so nothing walks",
            f"Check its wires. {if_none_is_fitted(key)}",
        )


def battery_finding(body: Body, telemetry: Telemetry) -> Finding:
    volts, battery = telemetry.battery_v, body.battery
    if volts is None:
        return Finding("battery", "no reading, so a flat battery will go unnoticed")
    detail, remedy = f"{volts:.2f} V", None
    if battery is None:
        remedy = "The robot file sets no limit. Add `battery:` with full_v and low_v."
    elif volts < battery.low_v:
        remedy = f"It is under {battery.low_v:g} V. Charge it, or switch the servo power on."
    elif volts > 1.1 * battery.full_v:
        remedy = (
            f"It is well over full_v, {battery.full_v:g} V, so low_v would not protect it. "
            "Correct both in the robot file, or check how the voltage is sensed."
        )
    return Finding("battery", detail, remedy)


class Guide(Protocol):
    """The person at the robot, and their robot file. Answers come back checked."""

    @property
    def body(self) -> Body:
        """The robot as last saved."""

    def tell(self, text: str) -> None: ...

    def wait(self, instruction: str) -> None:
        """Return once the person has done it."""

    def choose(self, question: str, options: Mapping[str, str]) -> str:
        """Ask for one of the keys, which are lower case. The values explain them."""

    def choose_or_pass(self, question: str, options: Mapping[str, str]) -> str | None:
        """The same, but piped answers may leave it out, which gives None."""

    def number(self, question: str, low: float, high: float) -> float | None:
        """Ask for a number in this range. A blank answer gives None."""

    def jog(self, instruction: str, turn: Callable[[float], None]) -> bool:
        """Call `turn` with each step in microseconds. False if the joint cannot get there."""

    def watching(self, motion: str) -> AbstractContextManager[Callable[[], bool]]:
        """Announce a motion, and give a test of whether the person has asked to stop it."""

    def save(self, joint: str, **values: Any) -> None:
        """Write keys of a joint, or of its wiring, to the file at once.

        A joint that held the same channel is given this one's old channel, and is marked
        as not calibrated.
        """

    def save_servo(self, joint: str, **figures: float) -> None:
        """Write figures of a joint's servo, which hold for every joint that has the same one."""

    def save_imu(self, mounting: ImuMounting) -> None:
        """Write how the IMU is mounted."""


def lead_to_check(guide: Guide, joint: Joint) -> Joint | None:
    """The calibrated joint to which this one may be coupled. Refuses a linkage to any other."""
    lead = lead_of(guide.body, joint)
    if lead and not lead.wiring.calibrated:
        raise InputError(
            f"{joint.name}: its linkage goes by {lead.name}, which is not calibrated. Do both, "
            f"with `--joint {lead.name} --joint {joint.name}`."
        )
    lead = possible_lead(guide.body, joint)
    if lead and not lead.wiring.calibrated:
        guide.tell(f"No linkage is looked for, because {lead.name} is not yet calibrated.")
        return None
    return lead


def missing_sensors(body: Body, fitted: Collection[str]) -> list[str]:
    return [key for key in SENSOR_NAMES if getattr(body.sensors, key) and key not in fitted]


def if_none_is_fitted(*keys: str) -> str:
    lines = " and ".join(f"`{key}: false`" for key in keys)
    return f"If none is fitted, write {lines} under `sensors` in the robot file."
