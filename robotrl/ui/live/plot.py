"""The objective against the trial's number, with a line for the current gait."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from rich.text import Text

from robotrl.bench.journal.records import Trial
from robotrl.bench.objectives import Objective

Mark = tuple[str, str]  # a character and its style

_TRIED, _START, _TUNED = ("•", "bold bright_cyan"), ("○", "yellow"), ("●", "bold green")
_FELL, _CURRENT = ("×", "bold red"), ("─", "bold bright_white")
_DESIGN = "◇", "bold magenta"
_ON_LINE = "•", "bold bright_white strike"  # so that the line runs on through its points
_LEAST_MARGIN = len("trial")
_TICK_COLUMNS = 5  # at least, between two ticks
_MOST_TICKS = 8
_TRIALS_AT_ONCE = 20  # by which the axis grows


class _Scale(NamedTuple):
    """Rows from the bottom up, with a tick at a round value every few of them."""

    low: float
    step: float
    rows_per_step: int

    def row(self, value: float) -> int:
        return round((value - self.low) / self.step * self.rows_per_step)

    def label(self, row: int) -> str:
        steps, between = divmod(row, self.rows_per_step)
        decimals = max(-math.floor(math.log10(self.step) + 1e-9), 0)
        return "" if between else f"{self.low + steps * self.step:z.{decimals}f}"


def trial_plot(
    trials: Sequence[Trial],
    designs: Collection[int],
    current: Mapping[int, float],
    objective: Objective,
    sides: tuple[str, str],
    total: int,
    size: tuple[int, int],
) -> list[Text]:
    """`designs` are the trials that walked one. `current` is the current gait's value, by trial."""
    width, height = size
    values = {t.number: value for t in trials if (value := objective.value(t)) is not None}
    marks = {trial.number: _mark(trial) for trial in trials if trial.fell or trial.number in values}
    marks |= dict.fromkeys(values.keys() & designs, _DESIGN)
    names = {
        _TRIED: "tried",
        _CURRENT: "current",
        _START: sides[0],
        _DESIGN: "design",
        _TUNED: sides[1],
        _FELL: "fell",
    }
    drawn = {*marks.values(), *[_CURRENT] * bool(current)}
    legend = _legend({mark: name for mark, name in names.items() if mark in drawn}, width)
    if (rows := height - 2 - len(legend)) < 3:
        return []
    # The user's own objective may lie far from zero.
    ends = [*values.values(), *([] if values and objective.fall_value is None else [0.0])]
    scale = _round_scale(min(ends), max(ends), rows)
    labels = [scale.label(row) for row in range(rows)]
    margin = max(_LEAST_MARGIN, *map(len, labels))
    columns = max(width - margin - 1, 1)
    # The axis grows with the run, so that early trials do not pile up.
    total = max(min(total, _TRIALS_AT_ONCE * (len(trials) // _TRIALS_AT_ONCE + 1)), len(trials), 2)

    def column(number: int) -> int:
        return round((number - 1) / (total - 1) * (columns - 1))

    cells = dict(_line({column(number): scale.row(value) for number, value in current.items()}))
    on_line, worst = set(cells), 0 if objective.sign > 0 else rows - 1
    for number, mark in sorted(marks.items(), key=lambda pair: [*names].index(pair[1])):
        cell = scale.row(values[number]) if number in values else worst, column(number)
        cells[cell] = _ON_LINE if mark is _TRIED and cell in on_line else mark
    lines = [
        Text.assemble(
            (f"{labels[row]:>{margin}}{'┤' if labels[row] else '│'}", "dim"),
            *(cells.get((row, place), " ") for place in range(columns)),
        )
        for row in reversed(range(rows))
    ]
    step = next(step for step in _round_steps(1) if step / total * columns >= _TICK_COLUMNS)
    axis, numbers = ["─"] * columns, "trial".ljust(margin + 1)
    for number in range(round(step), total + 1, round(step)):
        axis[column(number)] = "┬"
        begins = margin + 1 + column(number) - len(str(number)) // 2
        numbers = numbers.ljust(min(begins, width - len(str(number)))) + str(number)
    return [*lines, Text(f"{'':{margin}}└{''.join(axis)}", "dim"), Text(numbers, "dim"), *legend]


def _mark(trial: Trial) -> Mark:
    if trial.fell:
        return _FELL
    return _TRIED if trial.phase == "search" else _TUNED if trial.side else _START


def _round_steps(least: float) -> Iterator[float]:
    """1, 2, 5, 10, 20 and so on, from the first that is large enough."""
    for power in count(math.floor(math.log10(least))):
        yield from (step for each in (1, 2, 5) if (step := each * 10.0**power) >= least)


def _round_scale(low: float, high: float, rows: int) -> _Scale:
    """The scale that spreads these values over the most rows."""
    high = low + (high - low or 0.1 * abs(low) or 0.1)
    steps = _round_steps((high - low) / _MOST_TICKS)
    scales = (
        _Scale(math.floor(low / step) * step, step, rows_per_step)
        for step in [next(steps) for _ in range(5)]
        for rows_per_step in range(1 + (rows > 5), rows // 2 + 1)
    )
    fitting = (scale for scale in scales if scale.row(high) < rows)
    return max(fitting, key=lambda scale: scale.rows_per_step / scale.step)


def _line(rows: Mapping[int, int]) -> Iterator[tuple[tuple[int, int], Mark]]:
    """The cells of a stepped line, through the row that each column has."""
    if not rows:
        return
    row, style = rows[min(rows)], _CURRENT[1]
    for column in range(min(rows), max(rows) + 1):
        before, row = row, rows.get(column, row)
        for between in range(min(before, row) + 1, max(before, row)):
            yield (between, column), ("│", style)
        leaving, arriving = "──" if row == before else "╯╭" if row > before else "╮╰"
        yield (before, column), (leaving, style)
        yield (row, column), (arriving, style)


def _legend(names: Mapping[Mark, str], width: int) -> list[Text]:
    lines = [Text()]
    for mark, name in names.items():
        if len(lines[-1]) + 1 + len(name) > width:
            lines.append(Text())
        lines[-1].append(*mark).append(f"{name} ", "dim")
    return lines
