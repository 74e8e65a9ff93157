"""The part of a report that shows a method at work: its tables and each parameter's path."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from robotrl.bench.iteration_table import IterationTable, Row
from robotrl.bench.iterations import classic_rule, iteration_tables, score_meaning, step_caps
from robotrl.bench.journal.run import Run
from robotrl.bench.objectives import Objective, objective_of
from robotrl.ui.iteration_text import Digits, cell, columns, constants
from robotrl.ui.report.drawing import ALARM, FAINT, INK, START, TUNED, WIDTH_IN, named_rows, svg

_FIRST_SHOWN, _LAST_SHOWN = 30, 10  # iterations; iterations.csv has them all
_DIGITS = 6  # of a score, so that a calculator gets the table's quotient from it
_COLUMNS, _PANEL_IN = 3, 1.1
_MOST_MARKS = 30
_LEAST_SPAN = 0.2  # of a range


@dataclass(frozen=True)
class Gradient:
    """A run's iterations, ready to be shown."""

    tables: list[IterationTable]
    meaning: str  # of J
    usual_alpha: float | None  # of a classic rule
    decimals: int  # of its scores
    digits: Digits  # of `gradient`'s tables

    @classmethod
    def of(cls, run: Run) -> "Gradient":
        tables = iteration_tables(run)
        rows = (row for table in tables for row in table.rows)
        size = max((abs(j) for row in rows for j in (row.j_nudged, *row.means) if j), default=0.1)
        decimals = max(_DIGITS - 1 - math.floor(math.log10(size)), 1)
        alpha = step_caps(run)[0] if classic_rule(run) else None
        return cls(tables, score_meaning(run), alpha, decimals, Digits.of(objective_of(run), 1))

    @property
    def shown(self) -> list[IterationTable]:
        return self.tables[:_FIRST_SHOWN] + self.tables[_FIRST_SHOWN:][-_LAST_SHOWN:]

    @property
    def epsilon(self) -> str:
        return _span(table.epsilon for table in self.tables)

    @property
    def alpha(self) -> str:
        return _span(table.alpha for table in self.tables)

    @property
    def example(self) -> tuple[IterationTable, Row] | None:
        """The largest move of the first step whose scores were recorded."""
        for table in self.tables:
            rows = [
                row
                for row in table.rows
                if row.step and (row.j_nudged is not None or row.adjustment)
            ]
            if rows:
                return table, max(rows, key=lambda row: (not row.note, abs(row.step or 0)))
        return None

    @property
    def last_regression(self) -> IterationTable | None:
        """The last iteration of `gradient` whose working is recorded."""
        return next((table for table in reversed(self.tables) if table.fate == "taken"), None)

    def columns(self, table: IterationTable) -> dict[str, list[str]]:
        return {h.replace("theta", "θ"): cells for h, cells in columns(table, self.digits).items()}

    def constants(self, table: IterationTable) -> str:
        return ", ".join(constants(table, self.digits)).replace("theta", "θ")

    def score(self, value: float | None, sign: str = "") -> str:
        return cell(value, self.decimals, sign)

    def quotient(self, value: float | None, sign: str = "") -> str:
        """Has fewer decimals than a score, since dividing by the nudge magnifies its rounding."""
        return cell(value, max(self.decimals - 2, 1), sign)


def _span(values: Iterable[float | None]) -> str:
    known = sorted(filter(None, values))
    return " to ".join(dict.fromkeys(f"{end:.4g}" for end in known[:1] + known[-1:]))


def gradient_bars(table: IterationTable, objective: Objective) -> str:
    """Draws each parameter's gradient with its doubt, beside the twins' own."""
    axes = named_rows([row.parameter.name for row in table.rows])
    axes.axvline(0, color=INK, lw=0.8)
    slopes, doubts, twins = np.array([(r.direction, r.doubt, r.twins) for r in table.rows], float).T
    places = np.arange(len(slopes))
    axes.errorbar(slopes, places, xerr=doubts, fmt="o", color=TUNED, ms=5, label="gradient ± s.d.")
    if np.isfinite(twins).all():
        axes.plot(twins, places, "s", color=START, mfc="none", ms=6, label="the twins' own")
    axes.set_xlabel(f"change in J over the range{f' ({objective.unit})' * bool(objective.unit)}")
    return svg(axes)


def parameter_paths(run: Run, tables: list[IterationTable], kept: str) -> str:
    """Draws each parameter against the iteration, all to one scale in shares of their ranges."""
    free, last = run.space.free, tables[-1]
    across = min(_COLUMNS, len(free))
    rows = math.ceil(len(free) / across)
    height_in = 1.0 + _PANEL_IN * rows
    figure = Figure(figsize=(WIDTH_IN, height_in))
    figure.subplots_adjust(0.13, 0.55 / height_in, 0.98, 1 - 0.6 / height_in, 0.66, 0.5)
    # An iteration with no probe and no step only walked a gait that lost.
    steps = [table for table in tables if table.has_probes or table is last]
    is_sparse = len(steps) <= _MOST_MARKS
    lost = [table for table in steps if table.fate in ("retried", "lost") and is_sparse]
    thetas = np.array([[row.theta for row in table.rows] for table in steps])
    tried = np.reshape([row.new_theta or 0 for t in lost for row in t.rows], (-1, len(free)))
    shown = np.vstack([thetas, tried, run.space.point(run.gait)])
    reach = 0.6 * max(float(np.ptp(shown, axis=0).max()), _LEAST_SPAN)
    middles = (shown.min(axis=0) + shown.max(axis=0)) / 2
    for index, parameter in enumerate(free):
        axes = figure.add_subplot(rows, across, index + 1)
        numbers, path = [table.number for table in steps], list(map(parameter.at, thetas[:, index]))
        axes.plot(numbers, path, "o-" if is_sparse else "-", color=INK, lw=1.2, ms=3, label="θ")
        if lost:
            after, values = [t.number + 1 for t in lost], list(map(parameter.at, tried[:, index]))
            axes.plot(after, values, "x", color=ALARM, ms=5, label="a step that lost")
        axes.axhline(run.gait[parameter.name], color=TUNED, lw=1, ls="--", label=kept, zorder=1)
        axes.set_xlim(0.6, last.number + 0.4)
        axes.set_ylim(parameter.at(middles[index] - reach), parameter.at(middles[index] + reach))
        axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5]))
        is_lowest = index + across >= len(free)
        axes.set_xticks(sorted({1, (last.number + 1) // 2, last.number}) if is_lowest else [])
        axes.set_xlabel("iteration" * is_lowest)
        axes.grid(False, axis="x")
        axes.tick_params(labelsize=9.5, color=FAINT, pad=1.5)
        axes.set_title(parameter.name, fontsize=10.5, pad=3, y=1)
    return svg(axes)
