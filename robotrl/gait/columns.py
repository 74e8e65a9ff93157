"""Which column of a joint table holds the time, which each joint, and in what unit."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from robotrl.body.description import Body
from robotrl.errors import InputError
from robotrl.files.sheet import Column, KnownHeadings, column_key
from robotrl.gait.pulse_units import PULSE_UNITS

TIME_UNITS_S = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
ANGLE_UNITS_RAD = {"deg": math.pi / 180, "rad": 1.0}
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
                + f" No joint of {body.name} matches {listed(unmatched)}." * bool(unmatched)
                + " Add or rename columns (time_s, and <joint>_deg, _rad, _us or _servo), or "
                "choose another --robot."
            )
        if foreign := [heading for heading in spare.values() if self._is_foreign_joint(heading)]:
            raise InputError(
                f"{place}: {body.name} has no leg joint for {listed(foreign)}, so the table seems "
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


def listed(headings: list[str]) -> str:
    """For a message: quoted, and cut short."""
    more = f" and {len(headings) - _MOST_NAMED} more" * (len(headings) > _MOST_NAMED)
    return ", ".join(repr(heading[:40]) for heading in headings[:_MOST_NAMED]) + more


def _plain(key: str) -> str:
    for pattern, meaning in _LOGGED.items():
        if match := pattern.fullmatch(key[:_LONGEST_HEADING]):
            return match.expand(meaning)
    return key


def _known(names: Iterable[str], units: Iterable[str]) -> KnownHeadings:
    spellings = {"": None} | {word: u for u in units for word in (u, *_SPELLINGS[u])}
    return KnownHeadings(dict.fromkeys(names, spellings))
