"""Which column of a joint table holds the time, which each joint, and what its unit means."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array
from robotrl.errors import InputError, listed
from robotrl.files.sheet import Column, KnownHeadings, column_key

TIME_UNITS_S = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
ANGLE_UNITS_RAD = {"deg": math.pi / 180, "rad": 1.0}
PULSE_UNITS = ("us", "servo")
JOINT_UNITS = (*ANGLE_UNITS_RAD, *PULSE_UNITS)
_TIME_NAMES = ("time", "t", "timestamp", "time_stamp", "stamp", "elapsed")
_SPELLINGS = {
    "s": ("sec", "secs", "seconds"),
    "ms": ("msec", "millis", "milliseconds"),
    "us": ("µs", "μs", "usec", "micros", "microseconds"),
    "ns": ("nsec", "nanosec", "nanoseconds"),
    "deg": ("°", "degree", "degrees"),
    "rad": ("radian", "radians"),
    "servo": (),
}
# Loggers' headings, as keys, and what each means here. ROS gives a joint's position in radians.
_LOGGED = {
    re.compile(r"(?:.*/)?joint_states?/(\w+)/position"): r"\1_rad",  # PlotJuggler
    re.compile(r"(?:.*\.)?(\w+)\.pos"): r"\1",  # LeRobot
}
_LEG_PARTS = {"hip", "shoulder", "knee", "elbow", "ankle", "coxa", "femur", "tibia"}
_MOST_NAMED = 20
_LONGEST_HEADING = 200
_SHORTEST_US, _LONGEST_US = 544, 2400  # the Servo library's, unless `attach` is given others


@dataclass(frozen=True)
class Layout:
    time: Column
    joints: list[Column]  # in the robot file's order
    spare: list[str]  # the headings of the others


class Headings:
    """The headings that mean something for one robot."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self._times = _known(_TIME_NAMES, TIME_UNITS_S)
        self._joints = _known(body.joint_names, JOINT_UNITS)

    def knows(self, key: str) -> bool:
        return key in self._times or self._joint_key(key) in self._joints

    def layout(self, place: str, header: list[str]) -> Layout:
        body, joints = self._body, {}
        spare = {index: heading for index, heading in enumerate(header) if heading}
        for column in self._joints.columns(map(self._joint_key, header)):
            if column.name in joints:
                raise InputError(f"{place}: {column.name} has two columns. Keep only one.")
            joints[column.name] = replace(column, heading=header[column.index])
            del spare[column.index]
        times = [column for column in self._times.columns(header) if column.index in spare]
        missing = [name for name in body.joint_names if name not in joints]
        if missing or not times:
            unmatched = [h for h in spare.values() if column_key(h) not in self._times]
            raise InputError(
                f"{place}: no column for {', '.join(['time_s'] * (not times) + missing)}."
                + f" No joint of {body.name} matches {quoted(unmatched)}." * bool(unmatched)
                + " Add or rename columns (time_s, and <joint>_deg, _rad, _us or _servo), or "
                "choose another --robot."
            )
        if foreign := [heading for heading in spare.values() if self._is_foreign_joint(heading)]:
            raise InputError(
                f"{place}: {body.name} has no leg joint for {quoted(foreign)}, so the table seems "
                "to be another robot's. Choose that --robot, or remove those columns."
            )
        time = min(times, key=lambda c: (column_key(c.heading) != "time_s", c.unit is None))
        if [column_key(column.heading) for column in times].count(column_key(time.heading)) > 1:
            raise InputError(f"{place}: {time.heading} has two columns. Keep only one.")
        del spare[time.index]
        return Layout(time, [joints[name] for name in body.joint_names], list(spare.values()))

    def _joint_key(self, heading: str) -> str:
        key = column_key(heading)
        return key if key in self._joints else _plain(key)

    def _is_foreign_joint(self, heading: str) -> bool:
        """Such as a hexapod's middle knee, without which the other legs do not make its gait."""
        name = re.sub(r"_((deg|rad)\w*|us|servo)$|_?°$", "", self._joint_key(heading))
        is_ours = any(column_key(joint) in name for joint in self._body.joint_names)
        return name.rpartition("_")[2] in _LEG_PARTS and not is_ours


def quoted(headings: list[str]) -> str:
    """For a message: quoted, and cut short."""
    return listed([repr(heading[:40]) for heading in headings], _MOST_NAMED)


def _plain(key: str) -> str:
    for pattern, meaning in _LOGGED.items():
        if match := pattern.fullmatch(key[:_LONGEST_HEADING]):
            return match.expand(meaning)
    return key


def _known(names: Iterable[str], units: Iterable[str]) -> KnownHeadings:
    spellings = {"": None} | {word: u for u in units for word in (u, *_SPELLINGS[u])}
    return KnownHeadings(dict.fromkeys(names, spellings))


def takes_pulses(body: Body) -> bool:
    return body.driver == "bridge"


def shaft_angles_rad(body: Body, values: Array, unit: str) -> Array:
    """Where (rows, joints) values put the servos' shafts, by the robot file's wiring."""
    pulses_us = _written_us(values) if unit == "servo" else values
    columns = zip(body.joints, pulses_us.T, strict=True)
    return np.radians(np.column_stack([joint.wiring.shaft_deg(us) for joint, us in columns]))


def _written_us(values: Array) -> Array:
    """What `Servo.write` sends. It takes a value as long as a pulse for one, and clamps both."""
    mapped_us = np.interp(values, (0, 180), (_SHORTEST_US, _LONGEST_US))
    return np.where(values < _SHORTEST_US, mapped_us, np.minimum(values, _LONGEST_US))
