"""A robot from the few things that a ruler and scales give. Its legs are alike, and mirrored."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from robotrl.body.catalogue import bus_driver
from robotrl.body.description import Body, Wiring
from robotrl.body.servo import Servo


class Layout(NamedTuple):
    """A kind of robot."""

    legs: int
    joints: int  # of each leg
    sprawls: bool

    @property
    def words(self) -> str:
        kind = "sprawling" if self.sprawls else "upright"
        return f"{self.legs} {kind} legs of {self.joints} joints"


LAYOUTS = {
    "dog12": Layout(4, 3, False),
    "dog8": Layout(4, 2, False),
    "spider12": Layout(4, 3, True),
    "spider8": Layout(4, 2, True),
    "hexapod18": Layout(6, 3, True),
    "hexapod12": Layout(6, 2, True),
}
# For upright legs, the front knees and then the back ones: 1 points backward.
KNEES = {"backward": (1, 1), "forward": (-1, -1), "inward": (1, -1), "outward": (-1, 1)}
TORSO_SHARE = 0.6
NO_FIVE_BARS = (
    "A robot file cannot describe two cranks that share a foot, so robotrl cannot walk it. "
    "It takes legs that are a chain of joints, with or without a rod to the knee."
)

_ROWS = {1: "front", 0: "middle", -1: "back"}
_FOOT_RADIUS = 0.06  # of the leg's length
_BENDS_DEG = (80, 65, 95, 50)  # of an upright knee, the likeliest first
_RESTING_BEND_DEG = 125
_LIFTS_DEG = (0, 20, -20, 40)  # of a sprawling thigh
_FLARES_DEG = (40, 50, 30)  # of a shank that is all that can lift
_SPLAY_DEG = {4: 45, 6: 35}  # of the end legs, from straight out
_MOST_ROLL_DEG = 10
_SHAFT_TRAVEL_DEG = 80  # either way


@dataclass(frozen=True)
class Measurements:
    """Lengths are from shaft to shaft."""

    layout: Layout
    length_m: float  # from the front legs' first shafts to the back ones'
    width_m: float
    hip_m: float  # outwards, from a three-jointed leg's first shaft to its thigh
    thigh_m: float
    shank_m: float  # to the tip of the foot
    mass_kg: float
    servo: Servo
    knees: str = "backward"
    linkage: bool = False  # each knee's servo sets the shank against the torso
    imu: bool | None = None  # None if its owner has not said

    @property
    def foot_radius_m(self) -> float:
        return round(min(_FOOT_RADIUS * (self.thigh_m + self.shank_m), self.shank_m / 4), 3)


class _Joint(NamedTuple):
    name: str
    axis: tuple[float, ...]
    link_m: tuple[float, ...]  # to the next joint, or the foot
    limits_deg: tuple[float, float]
    stand_deg: float
    rest_deg: float


def stances(name: str, sizes: Measurements) -> Iterator[Body]:
    """Yields the robot in each pose that it might stand in, the likeliest first."""
    layout = sizes.layout
    rows = (1, -1) if layout.legs == 4 else (1, 0, -1)
    places = [(1, 1), *product(rows, [-1]), *product(rows[:0:-1], [1])]  # clockwise
    leg = _sprawling if layout.sprawls else _upright
    sprawled_deg = _LIFTS_DEG if layout.joints == 3 else _FLARES_DEG
    driver = bus_driver(sizes.servo.model)
    for angle_deg in sprawled_deg if layout.sprawls else _BENDS_DEG:
        legs = [
            _leg(sizes, number, row, side, leg(sizes, row, side, angle_deg))
            for number, (row, side) in enumerate(places)
        ]
        torso = {
            "length_m": round(1.2 * sizes.length_m, 3),
            "width_m": round(sizes.width_m, 3),
            "height_m": round(min(0.3 * (sizes.thigh_m + sizes.shank_m), sizes.shank_m / 2), 3),
            "mass_kg": round(TORSO_SHARE * sizes.mass_kg, 4),
        }
        content = {"format_version": 1, "name": name, "servo": sizes.servo, "torso": torso}
        bus = {"driver": driver, "baud": 1_000_000} if driver else {}
        yield Body.model_validate(
            content | bus | {"sensors": {"imu": bool(sizes.imu)}, "legs": legs}
        )


def _upright(sizes: Measurements, row: int, side: int, bend_deg: float) -> list[_Joint]:
    """Zero is straight down. The foot stands under the thigh's shaft."""
    thigh_m, shank_m = sizes.thigh_m, sizes.shank_m - sizes.foot_radius_m
    way = KNEES[sizes.knees][row < 0]

    def foot(bend_deg: float) -> tuple[float, float]:
        """Its distance from the thigh's shaft, and its angle from the thigh."""
        bend = math.radians(bend_deg)
        along_m, across_m = thigh_m + shank_m * math.cos(bend), shank_m * math.sin(bend)
        return math.hypot(along_m, across_m), round(math.degrees(math.atan2(across_m, along_m)))

    (height_m, stand_deg), (_, rest_deg) = foot(bend_deg), foot(_RESTING_BEND_DEG)
    # A robot that is narrower than it is high rocks over, so its legs are spread if they can be.
    narrow = 1 - (sizes.width_m + 2 * sizes.hip_m) / height_m
    roll_deg = side * min(max(round(math.degrees(narrow / 2)), 0), _MOST_ROLL_DEG)
    thigh_deg = way * (stand_deg - 65), way * (stand_deg + 70)
    pitch, rest_deg = (0, 1, 0), min(rest_deg, stand_deg + 60)
    return [
        _Joint("hip", (1, 0, 0), (0, side * sizes.hip_m, 0), (-30, 30), roll_deg, roll_deg),
        _Joint("shoulder", pitch, (0, 0, -thigh_m), thigh_deg, way * stand_deg, way * rest_deg),
        _Joint(
            "knee",
            pitch,
            (0, 0, -shank_m),
            (way * -145, way * -10),
            way * -bend_deg,
            way * -_RESTING_BEND_DEG,
        ),
    ][-sizes.layout.joints :]


def _sprawling(sizes: Measurements, row: int, side: int, angle_deg: float) -> list[_Joint]:
    """Zero points out from the hip, with the thigh level and the shank straight down."""
    splay = math.radians(row * _SPLAY_DEG[sizes.layout.legs])
    x, y = math.sin(splay), side * math.cos(splay)
    lifting, shank_m = (y, -x, 0), (0, 0, sizes.foot_radius_m - sizes.shank_m)
    hip_m, thigh_m = ((x * each_m, y * each_m, 0) for each_m in (sizes.hip_m, sizes.thigh_m))
    if sizes.layout.joints == 2:
        return [
            _Joint("hip", (0, 0, 1), thigh_m, (-55, 55), 0, 0),
            _Joint("knee", lifting, shank_m, (-20, 90), angle_deg, 75),
        ]
    rest_deg = min(angle_deg + 45, 70)
    return [
        _Joint("hip", (0, 0, 1), hip_m, (-55, 55), 0, 0),
        _Joint("shoulder", lifting, thigh_m, (-60, 80), angle_deg, rest_deg),
        _Joint("knee", lifting, shank_m, (-70, 65), -angle_deg, 10 - rest_deg),
    ]


def _leg(
    sizes: Measurements, number: int, row: int, side: int, joints: list[_Joint]
) -> dict[str, Any]:
    name = f"{'left' if side > 0 else 'right'}_{_ROWS[row]}"
    first_channel = number * len(joints) + bool(bus_driver(sizes.servo.model))  # IDs begin at 1
    hip_m = row * sizes.length_m / 2, side * sizes.width_m / 2, 0
    offsets_m = [hip_m, *(joint.link_m for joint in joints)]
    *origins_m, foot_m = ([round(part, 5) + 0 for part in offset] for offset in offsets_m)
    # Each link but the last carries the next servo, unless a linkage keeps that further up.
    weights = [2] * (len(joints) - 2) + [1 if sizes.linkage else 2, 1]
    unit_kg = (1 - TORSO_SHARE) * sizes.mass_kg / sizes.layout.legs / sum(weights)
    entries = []
    for place, joint in enumerate(joints):
        entry = {
            "name": f"{name}_{joint.name}",
            "origin_m": origins_m[place],
            "axis": [round(part, 4) + 0 for part in joint.axis],
            "mass_kg": round(weights[place] * unit_kg, 5),
            "min_deg": min(joint.limits_deg),
            "max_deg": max(joint.limits_deg),
            "stand_deg": joint.stand_deg,
            "rest_deg": joint.rest_deg,
        }
        middle_deg = sum(joint.limits_deg) / 2
        if sizes.linkage and joint.name == "knee":
            middle_deg = joint.stand_deg + joints[-2].stand_deg
            entry["linkage"] = {
                "plus": f"{name}_{joints[-2].name}",
                "min_deg": middle_deg - _SHAFT_TRAVEL_DEG,
                "max_deg": middle_deg + _SHAFT_TRAVEL_DEG,
            }
        wiring = Wiring(channel=first_channel + place).centred(middle_deg)
        entries.append(entry | {"wiring": wiring.plain()})
    return {"name": name, "joints": entries, "foot_m": foot_m, "foot_radius_m": sizes.foot_radius_m}
