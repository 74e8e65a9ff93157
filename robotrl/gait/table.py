"""Joint tables: a `time_s` column, and one named `<joint>_deg` or `<joint>_rad` for each joint."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array
from robotrl.errors import InputError
from robotrl.files.sheet import column_key, read_rows
from robotrl.files.text import parse_number
from robotrl.gait.cycle import Cycle
from robotrl.gait.routine import Routine
from robotrl.gait.space import GaitSpace

MAX_ROWS = 50_000
_MIN_ROWS = 4
PERIOD_LIMITS_S = (0.1, 20.0)
_UNITS_RAD = {"deg": math.pi / 180, "rad": 1.0}
_SEAM_RAD = math.radians(10)
_TIME = "time_s"


@dataclass(frozen=True, eq=False)
class JointTable:
    path: Path
    times_s: Array  # rising
    angles_rad: Array  # (rows, joints), in the robot file's order
    notes: tuple[str, ...] = ()  # for the user: how the file was read

    def as_routine(self, name: str, space: GaitSpace) -> Routine:
        return Routine(name, space.start, self.as_cycle(space.body), notes=self.notes)

    def as_cycle(self, body: Body) -> Cycle:
        """The whole table as one period. A last row that repeats the first only closes it."""
        times_s, angles = self.times_s - self.times_s[0], self.angles_rad
        if np.array_equal(angles[0], angles[-1]):
            period_s, times_s, angles = float(times_s[-1]), times_s[:-1], angles[:-1]
        else:
            period_s = float(times_s[-1]) * len(times_s) / (len(times_s) - 1)
        if not PERIOD_LIMITS_S[0] <= period_s <= PERIOD_LIMITS_S[1]:
            raise InputError(
                f"{self.path}, {_TIME}: the table lasts {period_s:g} s, and a cycle must last "
                f"{PERIOD_LIMITS_S[0]:g} to {PERIOD_LIMITS_S[1]:g} s. Give seconds, or use "
                "`robotrl fit` on a long log."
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


def read_table(path: Path, body: Body) -> JointTable:
    rows = read_rows(path, _TIME)
    header_line, header = next(rows, (1, []))
    columns = _columns(f"{path}, line {header_line}", header, body)
    unnamed = {index for index, heading in enumerate(header) if not heading}
    values: list[list[float]] = []
    for line, cells in rows:
        place = f"{path}, line {line}"
        if len(values) == MAX_ROWS:
            raise InputError(f"{place}: over the limit of {MAX_ROWS} rows. Keep a few cycles.")
        if any(cells[len(header) :]) or any(cells[i] for i in unnamed if 0 < i < len(cells)):
            raise InputError(
                f"{place}: more values than the header has names. If they have decimal commas, "
                "separate the columns with semicolons."
            )
        cells += [""] * (len(header) - len(cells))
        values.append([_number(place, header[i], cells[i]) * scale for i, scale in columns])
        if len(values) > 1 and values[-1][0] <= values[-2][0]:
            raise InputError(f"{place}, {_TIME}: not later than the row before. Sort by time.")
    if len(values) < _MIN_ROWS:
        raise InputError(f"{path}: only {len(values)} rows of angles. Give {_MIN_ROWS} or more.")
    table = np.array(values)
    return JointTable(path, table[:, 0], table[:, 1:])


def _columns(place: str, header: list[str], body: Body) -> list[tuple[int, float]]:
    """For time and then each joint, its column and the factor to SI."""
    wanted = {_TIME: (_TIME, 1.0)} | {
        f"{column_key(name)}_{unit}": (name, scale)
        for name in body.joint_names
        for unit, scale in _UNITS_RAD.items()
    }
    if unknown := [heading for heading in header if heading and column_key(heading) not in wanted]:
        raise InputError(
            f"{place}: no joint of {body.name} matches {', '.join(h[:40] for h in unknown[:20])}. "
            f"Its joints are {', '.join(body.joint_names)}. Name each column <joint>_deg or "
            "<joint>_rad, remove the others, or choose another --robot."
        )
    found: dict[str, tuple[int, float]] = {}
    for index, heading in enumerate(header):
        if heading:
            name, scale = wanted[column_key(heading)]
            if name in found:
                raise InputError(f"{place}: {name} has two columns. Keep only one.")
            found[name] = index, scale
    if missing := [name for name in (_TIME, *body.joint_names) if name not in found]:
        raise InputError(
            f"{place}: no column for {', '.join(missing)}. Add them, or choose another --robot."
        )
    return [found[name] for name in (_TIME, *body.joint_names)]


def _number(place: str, heading: str, cell: str) -> float:
    if not cell:
        raise InputError(f"{place}, {heading}: the value is missing. Fill it in.")
    try:
        return parse_number(cell, doubted="")
    except ValueError as error:
        raise InputError(f"{place}, {heading}: {error}.") from error
