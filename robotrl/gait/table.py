"""Joint tables: a column of times, and one of angles for each joint."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from robotrl.body.description import Body
from robotrl.body.kinematics import Array
from robotrl.errors import InputError, listed, suggest
from robotrl.files.sheet import Column, read_rows
from robotrl.files.text import may_be_thousands, parse_number
from robotrl.gait import failed_reads, opencat
from robotrl.gait.columns import (
    ANGLE_UNITS_RAD,
    JOINT_UNITS,
    PULSE_UNITS,
    TIME_UNITS_S,
    Headings,
    Layout,
    quoted,
    shaft_angles_rad,
    takes_pulses,
)
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily
from robotrl.gait.named import NamedGait
from robotrl.gait.repeats import first_repeat_s
from robotrl.gait.skill_file import is_skill_file, read_skill

MAX_ROWS = 50_000
_MIN_ROWS = 4
PERIOD_LIMITS_S = (0.1, 20.0)
_SEAM_RAD = math.radians(10)
_PLAINLY_SECONDS = 0.25  # rows this close would be 4,000 a second in any smaller unit
_NUMERIC = re.compile(r"[\d.,+−eE-]+")
_GROUPED_PULSE = re.compile(r"[12][., ]\d{3}")  # no pulse lasts 1.5 us, so it has thousands
_UNREAD = ("", "nan", "none", "null")  # as loggers write a read that failed
_LOG_CYCLES = 1.4  # with fewer, nothing else in a table vouches for a reading
_MOST_NAMED = 5
_ROUNDING_RAD = 1e-3  # 80 deg written as 1.397 rad is still on the limit


@dataclass(frozen=True, eq=False)
class JointTable:
    """Joint angles over time, as read from a file."""

    path: Path
    times_s: Array  # rising
    angles_rad: Array  # (rows, joints), in the robot file's order
    notes: tuple[str, ...] = ()  # for the user: how the file was read

    def as_gait(self, name: str, family: GaitFamily) -> NamedGait:
        """The table to be walked in a loop."""
        body, angles = family.body, self.angles_rad
        excess = np.maximum(body.min_rad - angles, angles - body.max_rad)
        if excess.max() > _ROUNDING_RAD:
            row, index = np.unravel_index(excess.argmax(), excess.shape)
            joint = body.joints[index]
            raise InputError(
                f"{self.path}: {joint.name} reaches {math.degrees(angles[row, index]):.4g} deg, "
                f"outside its limits of {joint.min_deg:g} to {joint.max_deg:g} on {body.name}. "
                + (
                    "Check --robot and the column's unit."
                    if mostly_outside(angles, body, margin_rad=0.5).any()
                    else "Keep the table within them or, if the joint is free to go that far, "
                    "widen them in your robot file."
                )
            )
        held = replace(self, angles_rad=angles.clip(body.min_rad, body.max_rad))
        return NamedGait(name, family.start, held.as_cycle(body), notes=self.notes)

    def as_cycle(self, body: Body) -> Cycle:
        """The whole table as one period. A last row that repeats the first only closes it."""
        times_s, angles = self.times_s - self.times_s[0], self.angles_rad
        if np.array_equal(angles[0], angles[-1]):
            period_s, times_s, angles = float(times_s[-1]), times_s[:-1], angles[:-1]
        else:
            period_s = float(times_s[-1]) * len(times_s) / (len(times_s) - 1)
        if not PERIOD_LIMITS_S[0] <= period_s <= PERIOD_LIMITS_S[1]:
            raise InputError(
                f"{self.path}: the table lasts {period_s:g} s, and a cycle must last "
                f"{PERIOD_LIMITS_S[0]:g} to {PERIOD_LIMITS_S[1]:g} s. Check the unit of time, or "
                "use `robotrl fit` on a long log."
            )
        seam = np.abs(angles[0] - angles[-1])
        excess = seam - np.maximum(_SEAM_RAD, 2 * np.abs(np.diff(angles, axis=0)).max())
        if excess.max() > 0:
            raise InputError(
                f"{self.path}: {body.joint_names[excess.argmax()]} would jump "
                f"{math.degrees(seam[excess.argmax()]):.0f} deg from the last row to the first. "
                "Keep whole cycles only, or use `robotrl fit`."
            )
        even_s = np.arange(len(times_s)) * period_s / len(times_s)
        columns = [np.interp(even_s, times_s, column, period=period_s) for column in angles.T]
        return Cycle(np.column_stack(columns), round(period_s, 6))


def read_table(
    path: Path, body: Body, angle_unit: str | None = None, time_unit: str | None = None
) -> JointTable:
    """The table as this robot would play it. The units are for headings that name none."""
    angle_unit = angle_unit and angle_unit.lower()
    if angle_unit and angle_unit not in JOINT_UNITS:
        raise InputError(
            f"--angle-unit: '{angle_unit}' is unknown. {suggest(angle_unit, JOINT_UNITS)}"
        )
    if is_skill_file(path):
        poses_rad, period_s, note = read_skill(path, body)
        closed = np.vstack([poses_rad, poses_rad[:1]])
        times_s, angles, notes = np.linspace(0, period_s, len(closed)), closed, [note]
    else:
        times_s, angles, notes = _read_sheet(path, body, angle_unit, time_unit)
    played, clamped = opencat.as_clamped(body, angles)
    return JointTable(path, times_s, played, (*notes, *clamped))


def _read_sheet(
    path: Path, body: Body, angle_unit: str | None, time_unit: str | None
) -> tuple[Array, Array, list[str]]:
    """The times, the joint angles, and notes on how they were read."""
    headings = Headings(body)
    rows = read_rows(path, headings.knows)
    header_line, header = next(rows, (1, []))
    place = f"{path}, line {header_line}"
    layout = headings.layout(place, header)
    lines, values = _numbers(path, rows, header, layout)
    times, angles = values[:, 0], values[:, 1:]
    early = np.flatnonzero(np.diff(times) <= 0)
    if early.size:
        raise InputError(
            f"{path}, line {lines[early[0] + 1]}, {layout.time.heading}: not later than the row "
            "before. Sort by time."
        )
    notes = []
    if layout.spare:
        notes.append(f"Skipped, as neither the time nor a joint: {quoted(layout.spare)}.")
    if not (time_unit := layout.time.unit or time_unit):
        time_unit = _evident_time_unit(place, layout.time, times)
        notes.append(f"Read {layout.time.heading} as seconds.")
    bare = np.array([column.unit is None for column in layout.joints])
    if bare.any() and not angle_unit:
        angle_unit = _evident_angle_unit(place, angles, bare, body)
        notes.append(f"Read the angles as {angle_unit}, the only unit that suits {body.name}.")
    units = [column.unit or angle_unit or "" for column in layout.joints]
    is_pulses = [unit in PULSE_UNITS for unit in units]
    if any(is_pulses):
        notes.append(_pulses_note(place, body, all(is_pulses)))
    in_unit = {unit: _in_rad(body, angles, unit) for unit in set(units)}
    angles = np.column_stack([in_unit[unit][:, index] for index, unit in enumerate(units)])
    times_s = (times - times[0]) * TIME_UNITS_S[time_unit]
    angles, skipped = _mended(path, lines, layout, times_s, angles, body)
    if skipped:
        notes.append(f"Skipped as failed reads: {listed(skipped, _MOST_NAMED, '; ')}.")
    return (
        times_s,
        _through_linkages(path, lines, angles, body) if any(is_pulses) else angles,
        notes,
    )


def _in_rad(body: Body, values: Array, unit: str) -> Array:
    """Pulses give the angles of the servos' shafts."""
    if unit in PULSE_UNITS:
        return shaft_angles_rad(body, values, unit)
    return values * ANGLE_UNITS_RAD[unit]


def _pulses_note(place: str, body: Body, is_all_pulses: bool) -> str:
    if not takes_pulses(body):
        raise InputError(
            f"{place}: these are pulses, and the robot file of {body.name} has no pulse widths for "
            f"its {body.driver} driver. Check --robot, or give the angles in deg or rad."
        )
    if body.shafts.linked and not is_all_pulses:
        raise InputError(
            f"{place}: {body.name} has linkages, so pulses cannot be mixed with joint angles. Give "
            "every column as one or the other."
        )
    state = "uncalibrated " * bool(body.uncalibrated)
    return f"Turned the pulses into angles by the {state}wiring of {body.name}."


def _through_linkages(path: Path, lines: list[int], shafts_rad: Array, body: Body) -> Array:
    poses_rad = body.shafts.pose(shafts_rad)
    reached = np.abs(body.shafts.angles(poses_rad) - shafts_rad) <= _ROUNDING_RAD
    if not reached.all():
        row, index = np.argwhere(~reached)[0]
        raise InputError(
            f"{path}, line {lines[row]}: the linkage of {body.joint_names[index]} cannot follow "
            "its pulse. Check --robot, and that joint's wiring."
        )
    return poses_rad


def _mended(
    path: Path, lines: list[int], layout: Layout, times_s: Array, angles: Array, body: Body
) -> tuple[Array, list[str]]:
    """The angles with a log's few failed reads filled in, and the place of each.

    A table of one cycle was written, not logged, so what is wrong in it is for its author to mend.
    """

    def places(cells: failed_reads.Cells) -> list[str]:
        return [f"line {lines[row]}, {layout.joints[i].heading}" for row, i in np.argwhere(cells)]

    lost, missing = failed_reads.lost(angles, body), np.isnan(angles)
    if not (missing & ~lost).any():
        failed = lost | failed_reads.spikes(
            times_s, failed_reads.filled(times_s, angles, lost), body
        )
        if failed.any():
            mended = failed_reads.filled(times_s, angles, failed)
            # By row, since a long break in a log would swamp its cycles.
            repeat = first_repeat_s(np.arange(len(mended), dtype=float), mended)
            if repeat and len(mended) >= _LOG_CYCLES * repeat:
                return failed_reads.with_ends_repeated(mended, failed, repeat), places(failed)
    if missing.any():
        raise InputError(f"{path}, {places(missing)[0]}: the value is missing. Fill it in.")
    if lost.any():
        raise InputError(
            f"{path}, {places(lost)[0]}: reaches {math.degrees(angles[lost][0]):.4g} deg, outside "
            f"its limits on {body.name}. Correct it."
        )
    return angles, []


def mostly_outside(angles_rad: Array, body: Body, margin_rad: float = 0.1) -> NDArray[np.bool_]:
    """For each joint, whether most rows lie well beyond its limits. Noise may cross them."""
    beyond = (angles_rad < body.min_rad - margin_rad) | (angles_rad > body.max_rad + margin_rad)
    return np.asarray(beyond.mean(axis=0) > 0.5)


def _evident_time_unit(place: str, column: Column, times: Array) -> str:
    if (step := np.median(np.diff(times))) > _PLAINLY_SECONDS:
        raise InputError(
            f"{place}, {column.heading}: the unit of its steps of {step:g} is unclear. Name the "
            f"column time_s or time_ms, or give `robotrl fit` --time-unit {'|'.join(TIME_UNITS_S)}."
        )
    return "s"


def _evident_angle_unit(place: str, angles: Array, bare: NDArray[np.bool_], body: Body) -> str:
    """The unit of the `bare` columns, if only one can be meant."""
    read = angles[:, bare][~np.isnan(angles[:, bare])]
    least, most = np.percentile(read, (10, 90)) if read.size else (0, 0)
    units = ["deg"] if max(most, -least) > math.tau else ["deg", "rad"]  # no joint goes so far
    if takes_pulses(body) and least >= 0 and most > math.tau:
        units.append("us" if most > 180 else "servo")
    suited = [u for u in units if not mostly_outside(_in_rad(body, angles, u), body)[bare].any()]
    # Degrees from another zero look like Servo.write's, so that is never assumed.
    if len(suited) != 1 or suited == ["servo"] or (suited == ["deg"] and "rad" in units):
        offered = JOINT_UNITS if takes_pulses(body) else tuple(ANGLE_UNITS_RAD)
        raise InputError(
            f"{place}: the unit of the angles is unclear, from their headings and from the limits "
            f"of {body.name}. End each heading in one of _{', _'.join(offered)}, or give fit, "
            f"walk, compare or tune --angle-unit {'|'.join(offered)}."
            + " `servo` is Servo.write's 0 to 180."
            * takes_pulses(body)
        )
    return suited[0]


def _numbers(
    path: Path, rows: Iterator[tuple[int, list[str]]], header: list[str], layout: Layout
) -> tuple[list[int], Array]:
    """Each row's line, and its time and angles as written. An angle that was not read is NaN."""
    columns = [layout.time, *layout.joints]
    texts: dict[int, list[str]] = {}
    for line, cells in rows:
        if len(texts) == MAX_ROWS:
            raise InputError(
                f"{path}, line {line}: over the limit of {MAX_ROWS} rows. Keep a few cycles."
            )
        # Stray words are remarks, but a stray number means that the row has slipped sideways.
        if any(
            _NUMERIC.fullmatch(cell)
            for index, cell in enumerate(cells)
            if index >= len(header) or (index and not header[index])
        ):
            raise InputError(
                f"{path}, line {line}: more values than the header has names. If they have "
                "decimal commas, separate the columns with semicolons."
            )
        cells += [""] * (len(header) - len(cells))
        used = [cells[column.index] for column in columns]
        if any(used[1:]):  # a logger of several topics leaves rows with only a time
            texts[line] = used
    # One cell such as 0,25 shows that this table's commas are decimal.
    settled = any("," in cell and not may_be_thousands(cell) for r in texts.values() for cell in r)
    pulses = {column for column in layout.joints if column.unit == "us"}
    values = [
        [
            math.nan
            if column is not layout.time and cell.lower() in _UNREAD
            else _number(path, line, column, cell, settled, column in pulses)
            for column, cell in zip(columns, cells, strict=True)
        ]
        for line, cells in texts.items()
    ]
    if len(values) < _MIN_ROWS:
        raise InputError(f"{path}: only {len(values)} rows of angles. Give {_MIN_ROWS} or more.")
    return list(texts), np.array(values)


def _number(
    path: Path, line: int, column: Column, cell: str, decimal_commas: bool, is_pulse: bool
) -> float:
    if is_pulse and _GROUPED_PULSE.fullmatch(cell):
        return float(cell[0] + cell[2:])
    try:
        return parse_number(cell, doubted="" if decimal_commas else ",")
    except ValueError as error:
        cause = error if cell else "the value is missing. Fill it in"
        raise InputError(f"{path}, line {line}, {column.heading}: {cause}.") from error
