"""Reads the calibration files of PiDog, Freenove's dog and spotMicro, as robotrl's wiring."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from robotrl.body.description import Body, Wiring, load_body
from robotrl.errors import InputError
from robotrl.files.text import parse_number, read_text
from robotrl.files.yaml_tree import MAX_BYTES, Place, YamlTree

_PIDOG_CHANNELS = {"legs": (2, 3, 7, 8, 0, 1, 10, 11), "head": (4, 6, 5)}
_PIDOG_MOST_DEG = 20
_PIDOG_PULSES_US = (500, 2500)

_FREENOVE_LEGS = ("left_front", "left_back", "right_back", "right_front")  # line by line
_FREENOVE_LINKS_MM = (23, 55, 55)
_FREENOVE_PULSES_US = (698, 2298)
_FREENOVE_LINE = re.compile(r"\s*([+-]?\d{1,4})\s+([+-]?\d{1,4})\s+([+-]?\d{1,4})\s*", re.ASCII)

_SPOT_LEGS = {"lf": "left_front", "rf": "right_front", "rb": "right_back", "lb": "left_back"}
_SPOT_RANGES = {
    "num": (1, 16),
    "center": (150, 460),
    "range": (150, 600),
    "direction": (-1, 1),
    "center_angle_deg": (-180, 180),
}
# `center_angle_deg` of each hip, shoulder and knee, as the project's file comes.
_SPOT_AUTHORS = [-7.6, 38.6, -82.8, -5.4, -27.6, 88.2, -4.4, -35.4, 85.8, -0.4, 38.7, -73.9]
_COUNT_US = 20_000 / 4096  # of a PCA9685 at 50 Hz


@dataclass(frozen=True)
class MakerServo:
    wiring: Wiring
    pulses_us: tuple[float, float]  # the least and most that the maker's program sends


@dataclass(frozen=True)
class MakerCalibration:
    robot: str  # as its maker calls it
    kit: Body  # the shipped robot, whose joints these are
    servos: dict[str, MakerServo]


def read_maker_file(path: Path) -> MakerCalibration:
    """Tells the maker from the content, since a copied file may have any name."""
    text = read_text(path, MAX_BYTES)
    lines = {
        f"{path}, line {number}": line.strip()
        for number, line in enumerate(text.splitlines(), start=1)
        if line.strip() and not line.lstrip().startswith("#")
    }
    if re.search(r"(?im)^\s*(servo_max_angle_deg|[lr][fb]_[123])\s*:", text):
        return _spotmicro(YamlTree(path))
    if any(map(_FREENOVE_LINE.fullmatch, lines.values())):
        return _freenove(path, lines)
    if all(re.match(r"\w+\s*=", line) for line in lines.values()):
        return _pidog(path, lines)
    raise InputError(
        f"{path}: is no calibration that robotrl reads. Give PiDog's pidog.conf, the point.txt of "
        "Freenove's dog, or spotMicro's spot_micro_motion_cmd.yaml."
    )


def _pidog(path: Path, lines: dict[str, str]) -> MakerCalibration:
    entries = {}
    for place, line in lines.items():
        key, _, value = line.partition("=")
        entries[key.strip()] = place, value  # the last counts, as in SunFounder's reader
    if "legs_servo_offset_list" not in entries:
        for key in entries:
            if other := re.fullmatch(r"(?!head|tail)(\w+)_servo_offset_list|(picarx)_\w+", key):
                raise InputError(
                    f"{path}: calibrates SunFounder's {other[1] or other[2]}, not a PiDog. Run "
                    "`robotrl calibrate` without --from."
                )
        raise InputError(
            f"{path}: has no legs_servo_offset_list, so this PiDog was never calibrated. Do that "
            "in SunFounder's program, or run `robotrl calibrate` without --from."
        )
    offsets_deg = {}
    for part, channels in _PIDOG_CHANNELS.items():
        place, value = entries.get(f"{part}_servo_offset_list", ("", ",".join("0" * len(channels))))
        items = value.strip().strip("[]").split(",")
        if len(items) != len(channels):
            raise InputError(
                f"{place}: has {len(items)} offsets, and a PiDog has {len(channels)} servos in its "
                f"{part}. Check that it is a PiDog's file."
            )
        for channel, item in zip(channels, items, strict=True):
            offsets_deg[channel] = _number(place, item, -_PIDOG_MOST_DEG, _PIDOG_MOST_DEG)
    kit = load_body("pidog")
    servos = {
        joint.name: _offset(joint.wiring, offsets_deg[joint.wiring.channel], _PIDOG_PULSES_US)
        for joint in kit.wired
    }
    return MakerCalibration("PiDog", kit, servos)


def _freenove(path: Path, lines: dict[str, str]) -> MakerCalibration:
    points = {}
    for place, line in lines.items():
        if not (point := _FREENOVE_LINE.fullmatch(line)):
            raise InputError(f"{place}: is not three whole numbers. Copy point.txt again.")
        points[place] = tuple(map(int, point.groups()))
    if len(points) != len(_FREENOVE_LEGS):
        what = "is for Freenove's hexapod" if len(points) == 6 else f"has {len(points)} lines"
        raise InputError(
            f"{path}: {what}, and only the four lines of Freenove's dog are read. Check the file, "
            "or run `robotrl calibrate` without --from."
        )
    by_leg = dict(zip(_FREENOVE_LEGS, points.items(), strict=True))
    # As it comes, the file is not neutral: such a line turns a knee by 25 degrees.
    if untouched := [
        leg for leg, (_, (x, y, z)) in by_leg.items() if (x, y, abs(z)) == (0, 80, 10)
    ]:
        raise InputError(
            f"{path}: Freenove's dog was never calibrated at {', '.join(untouched)}. Calibrate "
            "and save every leg in Freenove's app, or run `robotrl calibrate` without --from."
        )
    kit, servos = load_body("freenove-dog"), {}
    for leg in kit.legs:
        (place, point_mm), side = by_leg[leg.name], 1 if leg.name.startswith("left") else -1
        try:
            angles_deg = _freenove_angles_deg(*point_mm)
        except (ValueError, ZeroDivisionError) as error:
            raise InputError(f"{place}: no leg reaches that point. Calibrate it again.") from error
        for joint, sign, angle_deg, reference_deg in zip(
            leg.joints,
            (1, -side, side),
            angles_deg,
            _freenove_angles_deg(0, 99, 10 * side),
            strict=True,
        ):
            offset_deg = sign * (angle_deg - reference_deg)
            servos[joint.name] = _offset(joint.wiring, offset_deg, _FREENOVE_PULSES_US)
    return MakerCalibration("Freenove's dog", kit, servos)


def _freenove_angles_deg(x: int, y: int, z: int) -> list[int]:
    """Hip, shoulder and knee for a foot's place in millimetres, rounded as Freenove rounds them."""
    hip_mm, thigh_mm, shank_mm = _FREENOVE_LINKS_MM
    reach_mm = math.hypot(x, math.hypot(y, z) - hip_mm)

    def corner(side: float, other: float, opposite: float) -> float:
        return math.acos(round((side**2 + other**2 - opposite**2) / (2 * side * other), 2))

    hip = math.pi / 2 - math.atan2(z, y)
    shoulder = math.asin(round(x / reach_mm, 2)) - corner(thigh_mm, reach_mm, shank_mm)
    knee = math.pi - corner(thigh_mm, shank_mm, reach_mm)
    return [round(math.degrees(angle)) for angle in (hip, shoulder, knee)]


def _spotmicro(tree: YamlTree) -> MakerCalibration:
    def number(place: Place, low: float, high: float) -> float:
        value = tree.content
        for key in place:
            value = value.get(key) if isinstance(value, dict) else None
        if not isinstance(value, str):
            raise InputError(f"{tree.describe(place)}: has no value. Copy spotMicro's file again.")
        return _number(tree.describe(place), value, low, high)

    half_travel_deg = number(("servo_max_angle_deg",), 45, 135)
    servos: dict[str, MakerServo] = {}
    centres_deg = []
    for short, leg in _SPOT_LEGS.items():
        side = 1 if leg.startswith("left") else -1
        for index, (part, sign) in enumerate(
            {"hip": -side, "shoulder": side, "knee": side}.items()
        ):
            key = f"{short}_{index + 1}"
            num, centre, counts, direction, centre_deg = (
                number((key, name), *ends) for name, ends in _SPOT_RANGES.items()
            )
            taken = [servo.wiring.channel for servo in servos.values()]
            if num % 1 or abs(direction) != 1 or num - 1 in taken:
                raise InputError(
                    f"{tree.describe((key,))}: needs a whole num of its own, and a direction of 1 "
                    "or -1. Correct it."
                )
            centre_us, half_us = centre * _COUNT_US, counts * _COUNT_US / 2
            us_per_deg = half_us / half_travel_deg
            wiring = Wiring.model_construct(  # checked with the rest, when it is saved
                channel=int(num) - 1,
                direction=sign * int(direction),
                zero_us=round(centre_us - direction * us_per_deg * centre_deg),
                us_per_deg=round(us_per_deg, 3),
            )
            servos[f"{leg}_{part}"] = MakerServo(wiring, (centre_us - half_us, centre_us + half_us))
            centres_deg.append(centre_deg)
    if centres_deg == _SPOT_AUTHORS:
        raise InputError(
            f"{tree.path}: holds the figures of spotMicro's author, so this robot was never "
            "calibrated. Follow that project's guide, or run `robotrl calibrate` without --from."
        )
    return MakerCalibration("spotMicro", load_body("spotmicro"), servos)


def _offset(shipped: Wiring, offset_deg: float, pulses_us: tuple[float, float]) -> MakerServo:
    """A maker's offset turns the servo itself, whichever way its joint counts."""
    zero_us = round(shipped.zero_us + offset_deg * shipped.us_per_deg)
    return MakerServo(shipped.model_copy(update={"zero_us": zero_us}), pulses_us)


def _number(place: str, text: str, low: float, high: float) -> float:
    try:
        value = parse_number(text)
    except ValueError as error:
        raise InputError(f"{place}: {error}.") from error
    if not low <= value <= high:
        raise InputError(f"{place}: {value:g} is not from {low:g} to {high:g}. Calibrate it again.")
    return value
