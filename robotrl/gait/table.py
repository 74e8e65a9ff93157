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
from robotrl.errors import InputError
from robotrl.files.sheet import Column, read_rows
from robotrl.files.text import may_be_thousands, parse_number
from robotrl.gait import opencat
from robotrl.gait.columns import ANGLE_UNITS_RAD, TIME_UNITS_S, Headings, Layout, listed
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily
from robotrl.gait.named import NamedGait

MAX_ROWS = 50_000
_MIN_ROWS = 4
PERIOD_LIMITS_S = (0.1, 20.0)
_SEAM_RAD = math.radians(10)
_PLAINLY_SECONDS = 0.25  # rows this close would be 4,000 a second in any smaller unit
_NUMERIC = re.compile(r"[\d.,+−eE-]+")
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
        notes.append(f"Skipped, as neither the time nor a joint: {listed(layout.spare)}.")
    if not (time_unit := layout.time.unit or time_unit):
        time_unit = _evident_time_unit(place, layout.time, times)
        notes.append(f"Read {layout.time.heading} as seconds.")
    bare = np.array([column.unit is None for column in layout.joints])
    if bare.any() and not angle_unit:
        angle_unit = _evident_angle_unit(place, angles, bare, body)
        notes.append(f"Read the angles as {angle_unit}, the only unit that suits {body.name}.")
    scales = [ANGLE_UNITS_RAD[column.unit or angle_unit or ""] for column in layout.joints]
    played, clamped = opencat.as_clamped(body, angles * scales)
    times_s = (times - times[0]) * TIME_UNITS_S[time_unit]
    return JointTable(path, times_s, played, (*notes, *clamped))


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
    if np.percentile(np.abs(angles[:, bare]), 90) > math.tau:  # no joint's limits go so far
        possible = ["deg"]
    else:
        suits_deg = not mostly_outside(np.radians(angles), body)[bare].any()
        possible = ["deg", "rad"] if suits_deg else ["rad"]
    unit = possible[0]
    if len(possible) > 1 or mostly_outside(angles * ANGLE_UNITS_RAD[unit], body)[bare].any():
        raise InputError(
            f"{place}: the unit of the angles is unclear, from their headings and from the limits "
            f"of {body.name}. End each heading in _deg or _rad, or give `robotrl fit` "
            "--angle-unit deg|rad."
        )
    return unit


def _numbers(
    path: Path, rows: Iterator[tuple[int, list[str]]], header: list[str], layout: Layout
) -> tuple[list[int], Array]:
    """Each row's line, and its time and angles as written."""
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
        if any(used):
            texts[line] = used
    # One cell such as 0,25 shows that this table's commas are decimal.
    settled = any("," in cell and not may_be_thousands(cell) for r in texts.values() for cell in r)
    values = [
        [_number(path, line, *entry, settled) for entry in zip(columns, cells, strict=True)]
        for line, cells in texts.items()
    ]
    if len(values) < _MIN_ROWS:
        raise InputError(f"{path}: only {len(values)} rows of angles. Give {_MIN_ROWS} or more.")
    return list(texts), np.array(values)


def _number(path: Path, line: int, column: Column, cell: str, decimal_commas: bool) -> float:
    try:
        return parse_number(cell, doubted="" if decimal_commas else ",")
    except ValueError as error:
        cause = error if cell else "the value is missing. Fill it in"
        raise InputError(f"{path}, line {line}, {column.heading}: {cause}.") from error
