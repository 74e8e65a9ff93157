"""Driving scripts: a table of commands, each with how long it lasts."""

import cmath
import math
import re
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from robotrl.errors import InputError
from robotrl.files.sheet import MAX_BYTES, KnownHeadings, column_key, read_rows
from robotrl.files.text import parse_number, read_text
from robotrl.gait.gait_set import Command, GaitSet

MOST_ROWS = 10_000
LONGEST_S = 7200.0
_ABSURD = 4  # times what a set can do: more likely a wrong unit than a wish
_NEAR = 0.1  # of the set's top speed or turn
# A set's speeds are only estimates, and their errors add up even on a path that doubles back.
_SPEED_MARGIN, _DRIFT = 0.2, 0.1  # shares of the distance from the start, and of that walked
_WANDER = 0.3  # of the top speed, at which the hardest turn may also carry it sideways
_LAG_S = 0.5  # by which the robot may follow a change of command
_UNITS = {
    "duration": {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 0.001, "min": 60.0},
    "forward": {"m_s": 1.0, "cm_s": 0.01, "mm_s": 0.001},
    "turn": {"deg_s": math.pi / 180, "rad_s": 1.0},
}
_DECIMAL_COMMAS = "If the numbers have decimal commas, separate the cells with semicolons."
_HEADINGS = KnownHeadings({name: {u: u for u in units} for name, units in _UNITS.items()})


class Row(NamedTuple):
    line: int
    duration_s: float
    command: Command

    def motion(self, gait_set: GaitSet) -> Command:
        """What the set makes of its command."""
        return self.command if self.command == Command() else gait_set.motion(*self.command)


@dataclass(frozen=True)
class Script:
    path: Path
    rows: list[Row]
    notes: tuple[str, ...] = ()  # for the user: how the file was read

    def shortfall(self, gait_set: GaitSet) -> str | None:
        """Says which rows ask more than the set can do. Raises `InputError` if far more."""
        beyond = []
        for row in self.rows:
            if fault := far_beyond(gait_set, row.command):
                raise InputError(f"{self.path}, line {row.line}: {fault}")
            misses = zip(row.command, row.motion(gait_set), gait_set.top, strict=True)
            if any(abs(asked - done) > _NEAR * top for asked, done, top in misses):
                beyond.append(row)
        if not beyond:
            return None
        others = f" So do {len(beyond) - 1} more rows." * (len(beyond) > 1)
        return (
            f"{self.path}, line {beyond[0].line}: asks more than these gaits can do, so it gets "
            f"{in_words(beyond[0].motion(gait_set))}.{others}"
        )

    def most_turns(self, gait_set: GaitSet) -> float:
        """The furthest that it turns from its first heading, in whole turns."""
        turns_rad = (row.motion(gait_set).turn_rad_s * row.duration_s for row in self.rows)
        return max(map(abs, accumulate(turns_rad))) / math.tau

    def reach_m(self, gait_set: GaitSet, keeps_heading: bool = True) -> float:
        """The furthest that it may get from its start, at the speeds that the set can do.

        A robot that does not keep its heading may lay all its path end to end.
        """
        place, heading_rad, walked_m, reach_m, fastest_m_s = 0j, 0.0, 0.0, 0.0, 0.0
        top, wandered_m = gait_set.top, 0.0
        for row in self.rows:
            duration_s, (forward_m_s, turn_rad_s) = row.duration_s, row.motion(gait_set)
            fastest_m_s, steps = max(fastest_m_s, abs(forward_m_s)), math.ceil(duration_s / 0.25)
            if turn_rad_s:  # it wanders round a circle, so no further than across that
                radius_m = _WANDER * top.forward_m_s / top.turn_rad_s
                wandered_m += radius_m * min(abs(turn_rad_s) * duration_s, 2)
            for _ in range(steps):
                heading_rad += turn_rad_s * duration_s / steps
                place += cmath.rect(forward_m_s * duration_s / steps, heading_rad)
                walked_m += abs(forward_m_s) * duration_s / steps
                away_m = abs(place) if keeps_heading else walked_m
                reach_m = max(
                    reach_m, (1 + _SPEED_MARGIN) * away_m + _DRIFT * walked_m + wandered_m
                )
        return reach_m + _LAG_S * fastest_m_s


def in_words(command: Command) -> str:
    return f"{command.forward_m_s:z.3f} m/s and {math.degrees(command.turn_rad_s):z.0f} deg/s"


def far_beyond(gait_set: GaitSet, command: Command) -> str | None:
    """Why a command must be a mistake, if it must."""
    if all(abs(part) <= _ABSURD * top for part, top in zip(command, gait_set.top, strict=True)):
        return None
    return (
        f"{in_words(command)} is far more than these gaits can do, which is "
        f"{in_words(gait_set.top)}. Check the units."
    )


def read_script(path: Path) -> Script:
    lines = read_rows(path, _is_known)
    header_line, header = next(lines, (1, []))
    by_commas = "," in read_text(path, MAX_BYTES).splitlines()[header_line - 1]
    columns = _columns(f"{path}, line {header_line}", header)
    used = {index for index, _ in columns}
    rows, total_s = [], 0.0
    for line, cells in lines:
        place = f"{path}, line {line}"
        if any(cells[len(header) :]):
            raise InputError(f"{place}: more cells than headings. {_DECIMAL_COMMAS}")
        if by_commas and _may_be_split(cells, used):
            raise InputError(
                f"{place}: is ambiguous, since a comma may be inside a number or between two. "
                f"{_DECIMAL_COMMAS} If not, give the row a decimal point, as in 3.0."
            )
        duration_s, *command = (
            _number(f"{place}, {header[index]}", "".join(cells[index : index + 1])) * scale
            for index, scale in columns
        )
        if duration_s <= 0:
            raise InputError(f"{place}, {header[columns[0][0]]}: must be above 0. Correct it.")
        rows.append(Row(line, duration_s, Command(*command)))
        total_s = total_s + duration_s
        if total_s > LONGEST_S or len(rows) > MOST_ROWS:
            raise InputError(
                f"{place}: over the limit of {MOST_ROWS} rows and {LONGEST_S / 3600:g} hours. "
                "Check the durations, or split the script."
            )
    if not rows:
        raise InputError(f"{path}: no row under the header. Add one, such as 5,0.1,0.")
    spare = [heading[:40] for index, heading in enumerate(header) if heading and index not in used]
    return Script(path, rows, (f"Skipped, as no command: {', '.join(spare[:8])}.",) * bool(spare))


def _may_be_split(cells: list[str], used: set[int]) -> bool:
    """Whether a decimal comma may have pushed the end of the command into a spare column."""
    last = max(used)
    if len(cells) <= last + 1 or not re.fullmatch(r"[-+−]?\d+", cells[last + 1]):
        return False
    pairs = (",".join(pair) for pair in pairwise(cells[: last + 2]))
    has_point = any("." in cells[index] for index in used)
    return not has_point and any(re.fullmatch(r"[-+−]?\d+,\d+", pair) for pair in pairs)


def _is_known(key: str) -> bool:
    return _key(key).partition("_")[0] in _UNITS


def _key(heading: str) -> str:
    return column_key(heading.replace("/", "_").replace("°", "deg")).replace("_per_", "_")


def _columns(place: str, header: list[str]) -> list[tuple[int, float]]:
    """The duration's, the speed's and the turn's column, each with its scale to SI."""
    known, columns = _HEADINGS.columns(map(_key, header)), []
    for name, units in _UNITS.items():
        found = [(each.index, units[str(each.unit)]) for each in known if each.name == name]
        if len(found) != 1:
            usual = f"{name}_{next(iter(units))}"
            cause = "more than one column" if found else "no column with a known unit"
            raise InputError(f"{place}: {cause} for the {name}. Name one {usual}.")
        columns += found
    return columns


def _number(place: str, cell: str) -> float:
    if not cell:
        raise InputError(f"{place}: the cell is empty. Write a number, or 0.")
    try:
        return parse_number(cell)
    except ValueError as error:
        raise InputError(f"{place}: {error}.") from error
