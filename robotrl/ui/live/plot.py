"""The objective against the trial's number, in braille dots."""

import math
from collections.abc import Sequence

from plotille import Canvas
from rich.text import Text

from robotrl.bench.objectives import Objective
from robotrl.journal.records import Trial

SEARCH, START, TUNED, FALL = "bold bright_cyan", "yellow", "bold green", "bold red"
_AXIS = 6  # columns
_BLANK = " \u2800"


def trial_plot(
    trials: Sequence[Trial],
    objective: Objective,
    sides: tuple[str, str],
    total: int,
    width: int,
    height: int,
) -> list[Text]:
    columns, rows = width - _AXIS, height - 2
    values = {t.number: value for t in trials if (value := objective.value(t)) is not None}
    # The user's own objective may lie far from zero.
    ends = [*values.values(), *([] if values and objective.fall_value is None else [0.0])]
    low, high = min(ends), max(ends) + (0.05 * (max(ends) - min(ends)) or 0.05)
    decimals = min(max(1 - math.floor(math.log10(high - low)), 0), 3)
    total = max(total, len(trials), 2)

    def column(trial: Trial) -> int:
        return min(int((trial.number - 1) / total * columns), columns - 1)

    def row(value: float) -> int:
        return rows - 1 - min(int((value - low) / (high - low) * rows), rows - 1)

    canvas = Canvas(columns, rows, xmin=0, xmax=total, ymin=low, ymax=high)
    marks: dict[tuple[int, int], tuple[str, str]] = {}
    for trial in trials:
        if trial.number in values and trial.phase == "search":
            canvas.point(trial.number - 1, values[trial.number])
        elif trial.number in values:
            marks[row(values[trial.number]), column(trial)] = (
                ("●", TUNED) if trial.side else ("○", START)
            )
    worst = low if objective.sign > 0 else high
    marks |= {(row(worst), column(trial)): ("×", FALL) for trial in trials if trial.fell}

    lines = []
    for index, dots in enumerate(canvas.plot().splitlines()):
        labelled = (rows - 1 - index) % 3 == 0
        value = low + (rows - 0.5 - index) / rows * (high - low)
        line = Text()
        line.append(
            f"{value:5.{decimals}f}".replace("-0.", "-.")[:5] + "┤" if labelled else "     │", "dim"
        )
        for place, dot in enumerate(dots):
            line.append(*marks.get((index, place), (" " if dot in _BLANK else dot, SEARCH)))
        lines.append(line)
    first, second = (f"{side} " for side in sides)
    legend = Text.assemble(
        ("      1 ", "dim"), ("○", START), first, ("●", TUNED), second, ("×", FALL), "fell"
    )
    legend.append(str(total).rjust(width - len(legend)), "dim")
    return [*lines, Text("     └" + "─" * columns, "dim"), legend]
