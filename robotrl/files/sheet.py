"""Tables as spreadsheets save them, and cells that spreadsheets will not run."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from robotrl.errors import InputError
from robotrl.files.text import read_text

MAX_BYTES = 8 * 1024 * 1024
_HEADER_LINES = 100
_MOST_COLUMNS = 500
_COMMENT_MARK = re.compile(r"^ *[#%] *(?=\w)")  # as NumPy and ROS write a header


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    name: str
    unit: str | None  # None if the heading names none


class KnownHeadings:
    """Recognises headings that are a name and a unit. `units` gives each name's, by spelling."""

    def __init__(self, units: Mapping[str, Mapping[str, str | None]]) -> None:
        self._meanings = {
            column_key(name) + f"_{spelling}" * bool(spelling): (name, unit)
            for name, spellings in units.items()
            for spelling, unit in spellings.items()
        }

    def __contains__(self, key: str) -> bool:
        return key in self._meanings

    def columns(self, header: Iterable[str]) -> list[Column]:
        return [
            Column(index, heading, *self._meanings[key])
            for index, heading in enumerate(header)
            if (key := column_key(heading)) in self
        ]


def column_key(heading: str) -> str:
    """Normalises a heading: `Time (s)` gives `time_s`. The apostrophe of `csv_text` is dropped."""
    return re.sub(r"[\s()\[\]_-]+", "_", heading.lower().lstrip("'")).strip("_")


def read_rows(path: Path, knows: Callable[[str], bool]) -> Iterator[tuple[int, list[str]]]:
    """Line numbers and cells, from the header on: the row with the most keys that `knows`."""
    lines = read_text(path, MAX_BYTES).splitlines()
    first, delimiter = _find_header(path, lines, knows)
    lines[first] = _COMMENT_MARK.sub("", lines[first])
    reader = csv.reader(
        (line.strip(" ") for line in lines[first:]), delimiter=delimiter, skipinitialspace=True
    )
    columns, line = 0, first + 1
    try:
        for cells in reader:
            runs_on = first + reader.line_num > line
            if runs_on and any(cell.count(delimiter) > columns / 2 for cell in cells):
                raise csv.Error("a quotation runs on into the next rows")
            if len(cells) > _MOST_COLUMNS:
                raise InputError(
                    f"{path}, line {line}: over the limit of {_MOST_COLUMNS} columns. Remove some."
                )
            cells = [cell.strip() for cell in cells]
            filled = sum(map(bool, cells))
            # A spreadsheet's errors begin with # too, but stand in rows as long as the header.
            is_short = len(cells) < columns or filled <= columns / 2
            if filled and not (cells[0].startswith("#") and is_short):
                yield line, cells
            columns, line = columns or filled, first + reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is too long" if "field limit" in str(error) else error
        raise InputError(
            f"{path}, line {line}: {cause}. Check that row, and its quotation marks."
        ) from error


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """The rows as CSV. Text that a spreadsheet would take for a formula gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        (
            f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+@-]", cell) else cell
            for cell in row
        )
        for row in rows
    )
    return text.getvalue()


def _find_header(path: Path, lines: list[str], knows: Callable[[str], bool]) -> tuple[int, str]:
    def likeness(candidate: tuple[int, str]) -> tuple[int, int, bool]:
        line, delimiter = lines[candidate[0]], candidate[1]
        cells = _COMMENT_MARK.sub("", line).split(delimiter, _MOST_COLUMNS)
        keys = [column_key(cell[:200].strip(" \"'")) for cell in cells]
        # A title may hold a known word too, but only a header has names and units throughout.
        return sum(map(knows, keys)), sum("_" in k for k in keys), not _COMMENT_MARK.match(line)

    best = max(product(range(min(len(lines), _HEADER_LINES)), ",;\t| "), key=likeness)
    if not likeness(best)[0]:
        raise InputError(
            f"{path}: no header in the first {_HEADER_LINES} lines. Check that it is the right "
            "file, and that a row names each column with its unit, such as time_s."
        )
    return best
