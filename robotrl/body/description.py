"""The robot file: the one description from which kinematics, gaits and the twin derive.

Axes are x forward, y left and z up, from the torso's centre. Every offset and axis is given
with all joints at zero, so no joint has a rotated frame of its own.
"""

from collections import Counter
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator
from pydantic_core import PydanticCustomError

from robotrl.body.esp32 import Esp32
from robotrl.body.imu import ImuMounting
from robotrl.body.linkage import Linkage
from robotrl.body.servo import Servo, ServoEntry
from robotrl.body.shafts import Shafts
from robotrl.files import schema
from robotrl.files.schema import (
    UNGROUPED,
    FormatVersion,
    Name,
    Number,
    Positive,
    Section,
    Vector,
    Word,
    refuse_key,
)
from robotrl.files.text import find_file


def _within_two_metres(offset: Vector) -> Vector:
    if max(map(abs, offset)) > 2:
        raise ValueError("is over 2 m. Give it in metres, not millimetres")
    return offset


Length = Annotated[Number, Field(ge=0.001, le=2)]
Mass = Annotated[Number, Field(ge=0.0001, le=30)]
Angle = Annotated[Number, Field(ge=-360, le=360)]
Offset = Annotated[Vector, AfterValidator(_within_two_metres)]


def _as_ends(given: object) -> object:
    if isinstance(given, list | tuple) and len(given) != 2:
        raise ValueError("needs one number to fix it, or two bounds such as [0.4, 0.6]")
    return given if isinstance(given, list | tuple) else (given, given)


Ends = Annotated[tuple[Number | None, Number | None], BeforeValidator(_as_ends)]


class Wiring(Section):
    """How the angle of a servo's shaft, which is its joint's if it has no linkage, is commanded."""

    channel: Annotated[int, Field(ge=0, le=252)]  # PCA9685 output, bus ID or Petoi joint index
    direction: int = 1
    zero_us: Annotated[Number, Field(ge=-2000, le=5000), UNGROUPED] = 1500.0  # may pass a limit
    us_per_deg: Annotated[Number, Field(ge=3, le=25)] = 11.1
    zero_steps: Annotated[int, Field(ge=-4096, le=8191), UNGROUPED] = 2048  # 4096 to a turn
    calibrated: bool = False  # on real hardware
    practised: bool | None = None  # calibrated on a served twin, which counts only there

    @field_validator("direction")
    @classmethod
    def _is_a_sign(cls, direction: int) -> int:
        if direction not in (1, -1):
            raise ValueError(f"{direction} is not a direction. Write 1 or -1")
        return direction

    def pulse_us(self, shaft_deg: float) -> float:
        return self.zero_us + self.direction * self.us_per_deg * shaft_deg

    def shaft_deg(self, pulses_us: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(np.subtract(pulses_us, self.zero_us) / (self.direction * self.us_per_deg))

    def centred(self, middle_deg: float) -> Self:
        """As if the horn were fitted with servo and joint both in the middle of their travel."""
        zero_us, zero_steps = self.pulse_us(-middle_deg), self.zero_steps - 4096 / 360 * middle_deg
        return self.model_copy(update={"zero_us": round(zero_us), "zero_steps": round(zero_steps)})


class Joint(Section):
    name: Word
    origin_m: Offset  # from the previous joint, or from the torso's centre
    axis: Vector  # positive angles turn right-handed about it
    mass_kg: Mass  # of the link that this joint moves
    min_deg: Angle
    max_deg: Angle
    stand_deg: Angle
    rest_deg: Angle  # a crouch from which going limp does no harm
    wiring: Wiring
    servo: ServoEntry | None = None  # if it is not the robot's own
    linkage: Linkage | None = None  # if the servo does not turn it directly

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if np.linalg.norm(self.axis) < 1e-6:
            raise refuse_key("axis", "has no direction. Write one such as [0, 1, 0].")
        if self.min_deg >= self.max_deg:
            raise refuse_key("max_deg", "is not above min_deg. Swap or correct them.")
        for key in ("stand_deg", "rest_deg"):
            if not self.min_deg <= getattr(self, key) <= self.max_deg:
                raise refuse_key(
                    key,
                    f"{getattr(self, key):g} is outside the joint's limits, "
                    f"{self.min_deg:g} to {self.max_deg:g}. Correct it or them.",
                )
        return self


class HeldJoint(Section):
    """A joint outside the gait, such as an ankle, whose servo keeps it at zero."""

    name: Word
    wiring: Wiring


class Leg(Section):
    name: Word
    joints: Annotated[tuple[Joint, ...], Field(min_length=2, max_length=3)]
    foot_m: Offset  # the centre of the foot, from the last joint
    foot_radius_m: Length

    @model_validator(mode="after")
    def _linkages_work(self) -> Self:
        leads: list[str] = []
        for joint in self.joints:
            if not (plus := joint.linkage and joint.linkage.plus):
                leads.append(joint.name)
            elif plus not in leads:
                raise refuse_key(
                    "joints",
                    f"{joint.name}, linkage, plus: '{plus}' is not a joint above it in this leg, "
                    f"or has a plus of its own. {f'Write {leads[-1]}' if leads else 'Remove it'}.",
                )
        try:
            shafts = Shafts(self.joints)
        except ValueError as fault:
            raise refuse_key("joints", str(fault)) from fault
        for key in ("stand_deg", "rest_deg"):
            if cause := shafts.objection(np.radians([getattr(j, key) for j in self.joints])):
                raise refuse_key("joints", f"at {key}, {cause}. Correct it or them.")
        return self


class Torso(Section):
    length_m: Length
    width_m: Length
    height_m: Length
    mass_kg: Mass  # everything but the legs
    centre_of_mass_m: Offset = (0.0, 0.0, 0.0)


class Battery(Section):
    full_v: Positive
    low_v: Positive  # walking stops below this
    # A multimeter's volts over those that the bridge's board reads.
    reading_scale: Annotated[Number, Field(ge=0.2, le=5)] | None = None

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.low_v >= self.full_v:
            raise refuse_key("low_v", "is not below full_v. Swap or correct them.")
        return self


class Sensors(Section):
    """What the twin is fitted with. A real robot reports its own, all but its shunt."""

    imu: bool = False
    battery: bool = False
    range: bool = False
    power: bool = False
    power_chip: Literal["ina219", "ina226"] | None = None  # a served bridge's; else an INA226
    shunt_ohm: Annotated[Number, Field(ge=0.0001, le=0.5)] | None = None  # of a bridge's sensor


class Playback(Section):
    """Firmware that plays a table can only hold whole frames and whole steps."""

    frame_s: Annotated[Number, Field(ge=0.001, le=0.1)]
    step_deg: Annotated[Positive, Field(le=5)]
    max_frames: Annotated[int, Field(ge=8, le=10_000)]


_NOT_MECHANICAL: dict[str, Any] = {
    **dict.fromkeys(("name", "driver", "baud", "sensors", "battery", "imu_mounting"), True),
    "esp32": True,
    "first_stand": True,
    "legs": {"__all__": {"joints": {"__all__": {"wiring"}}}},
}


class Body(Section):
    format_version: FormatVersion
    name: Name
    driver: Word = "bridge"
    baud: Annotated[int, Field(ge=1200, le=4_500_000)] = 115_200
    back_end: Word | None = None  # the servo hardware that `robotrl bridge` drives, on a Pi
    esp32: Esp32 | None = None  # its pins, if one runs the bridge
    servo: Servo
    torso: Torso
    battery: Battery | None = None
    sensors: Sensors = Sensors()
    imu_mounting: ImuMounting | None = None  # flat, with x forward, if it is not given
    # Until the owner has seen an imported calibration stand. On a twin, that is only practice.
    first_stand: Literal["due", "practised"] | None = None
    playback: Playback | None = None
    parameters: dict[Word, Ends] | None = None  # fixed values, or [low, high], for searches
    legs: Annotated[tuple[Leg, ...], Field(min_length=4, max_length=10)]
    held: Annotated[tuple[HeldJoint, ...], Field(max_length=16)] | None = None

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        for kind, values in (
            ("leg name", [leg.name for leg in self.legs]),
            ("joint name", [joint.name for joint in self.wired]),
            ("channel", [str(joint.wiring.channel) for joint in self.wired]),
        ):
            value, uses = Counter(values).most_common(1)[0]
            if uses > 1:
                raise refuse_key("legs", f"the {kind} {value} is repeated. Give each its own.")
        for joint in self.joints:
            try:
                self.servo_of(joint)
            except PydanticCustomError as error:
                key, cause = itemgetter("key", "cause")(error.context or {})
                raise refuse_key("legs", f"{joint.name}, servo, {key}: {cause}") from error
            if joint.linkage and self.driver == "petoi":
                raise refuse_key(
                    "legs", f"{joint.name}, linkage: Petoi's firmware knows of none. Remove it."
                )
        if self.held and self.driver == "petoi":
            raise refuse_key("held", "Petoi's firmware holds its other joints itself. Remove it.")
        if self.battery_scale != 1 and self.driver != "bridge":
            raise refuse_key(
                "battery", "reading_scale corrects only the bridge driver's readings. Remove it."
            )
        if self.sensors.battery and self.battery is None:
            raise refuse_key("battery", "the battery sensor needs it. Add full_v and low_v.")
        if self.sensors.power and self.driver == "bridge" and self.sensors.shunt_ohm is None:
            raise refuse_key(
                "sensors",
                "the power sensor needs shunt_ohm. Add it: a shunt marked R010 is 0.01.",
            )
        if self.imu_mounting and self.driver != "bridge":
            raise refuse_key(
                "imu_mounting", f"only the bridge driver uses it, not {self.driver}. Remove it."
            )
        return self

    @model_validator(mode="after")
    def _suits_its_esp32(self) -> Self:
        if self.esp32 is None:
            return self
        if self.driver != "bridge" or self.back_end:
            other = f"back_end: {self.back_end}" if self.back_end else f"driver: {self.driver}"
            raise refuse_key("esp32", f"does not go with `{other}`. Remove one of them.")
        last = max(self.wired, key=lambda joint: joint.wiring.channel)
        if 0 < (count := len(self.esp32.servo_pins)) <= last.wiring.channel:
            raise refuse_key(
                "esp32",
                f"servo_pins gives channels 0 to {count - 1}, but {last.name} is on channel "
                f"{last.wiring.channel}. Add a pin, or correct the channel.",
            )
        for sensor, key in (("battery", "battery_pin"), ("range", "echo_pin")):
            if getattr(self.sensors, sensor) and self.esp32.single_pins[key] is None:
                raise refuse_key(
                    "esp32", f"the {sensor} sensor needs {key}. Add it, or remove the sensor."
                )
        return self

    @property
    def mechanics(self) -> dict[str, Any]:
        """What its file says, less its name, wiring and sensors, which change no walk."""
        return self.model_dump(mode="json", exclude=_NOT_MECHANICAL, exclude_none=True)

    @property
    def joints(self) -> list[Joint]:
        """In the order of every pose: leg by leg, from hip to foot."""
        return [joint for leg in self.legs for joint in leg.joints]

    @property
    def wired(self) -> list[Joint | HeldJoint]:
        """Every joint that has a servo: those of a pose, and then those that are held."""
        return [*self.joints, *(self.held or ())]

    @property
    def held_names(self) -> list[str]:
        return [joint.name for joint in self.held or ()]

    @property
    def servos(self) -> list[Servo]:
        """Each joint's servo."""
        return list(map(self.servo_of, self.joints))

    def servo_of(self, joint: Joint) -> Servo:
        return (
            Servo.model_validate(joint.servo.completed(self.servo)) if joint.servo else self.servo
        )

    @property
    def shafts(self) -> Shafts:
        """The map from poses to the servos' angles. It is worked out anew, so keep it."""
        return Shafts(self.joints)

    def joint(self, name: str) -> Joint:
        return self.joints[self.joint_names.index(name)]

    @property
    def joint_names(self) -> list[str]:
        return [joint.name for joint in self.joints]

    @property
    def bounds(self) -> dict[str, Ends]:
        return self.parameters or {}

    @property
    def battery_scale(self) -> float:
        """What turns the board's battery reading into true volts."""
        return (self.battery and self.battery.reading_scale) or 1.0

    @property
    def uncalibrated(self) -> list[str]:
        return [joint.name for joint in self.wired if not joint.wiring.calibrated]

    @property
    def mass_kg(self) -> float:
        return self.torso.mass_kg + sum(joint.mass_kg for joint in self.joints)

    @property
    def min_rad(self) -> NDArray[np.float64]:
        return np.radians([joint.min_deg for joint in self.joints])

    @property
    def max_rad(self) -> NDArray[np.float64]:
        return np.radians([joint.max_deg for joint in self.joints])

    @property
    def stand_rad(self) -> NDArray[np.float64]:
        return np.radians([joint.stand_deg for joint in self.joints])

    @property
    def rest_rad(self) -> NDArray[np.float64]:
        return np.radians([joint.rest_deg for joint in self.joints])


def find_robot_file(name_or_path: str | Path) -> Path:
    return find_file(name_or_path, "calibrations", "robot")


def load_body(name_or_path: str | Path) -> Body:
    return schema.load(find_robot_file(name_or_path), Body)
