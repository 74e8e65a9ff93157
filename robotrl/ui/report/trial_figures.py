"""Figures of what was measured."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from robotrl.bench.check import paired
from robotrl.bench.designs import walked_design
from robotrl.bench.journal.records import Predictions, Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.objectives import Objective
from robotrl.bench.results import current_gait_values, estimated
from robotrl.ui.report.drawing import (
    ALARM,
    FAINT,
    INK,
    SEARCH,
    SERIES,
    SIDES,
    START,
    TUNED,
    named_rows,
    new_axes,
    svg,
)

_MOST_VECTOR_MARKS = 500  # more become one picture, so that the page stays small and quick
_MOST_FULL_LINES = 20  # more would hide the trials, so they become ticks along the top


def label(objective: Objective) -> str:
    return objective.quantity + f" ({objective.unit})" * bool(objective.unit)


def _floor(run: Run, objective: Objective) -> float:
    """Where falls are drawn: on the bad side of every walk, and at zero if that is so."""
    if objective.sign < 0:
        return 1.1 * max(filter(None, map(objective.value, run.trials)), default=0.0)
    return objective.fall_score(list(run.scores.values())) if run.scores else 0.0


def _kind(run: Run, trial: Trial) -> str:
    if trial.phase == "design" or walked_design(run, trial):
        return "design"
    return "search" if trial.phase == "search" else run.side_name(trial)


def history(run: Run, sides: tuple[str, str], objective: Objective) -> str:
    """Draws every attempt. Those with no value sit on the floor line, marked by kind."""
    marks: dict[str, dict[str, Any]] = {
        "search": {"marker": "o", "color": SEARCH, "mew": 0},
        run.spec.sides[0]: {"marker": "s", "color": START, "mfc": "none"},
        sides[0]: {"marker": "s", "color": START, "mew": 0},  # the same, but for an existing gait
        "design": {"marker": "^", "color": SERIES[2], "mew": 0},
        sides[1]: {"marker": "D", "color": TUNED, "mew": 0},
        "rejected": {"marker": "v", "color": FAINT, "mew": 0},
        "void": {"marker": "o", "color": FAINT, "mfc": "none"},
        "fell": {"marker": "X", "color": ALARM, "mew": 0},
    }
    groups, floor = defaultdict(list), _floor(run, objective)
    for place, trial in enumerate(run.trials, 1):
        if (value := objective.value(trial)) is not None:
            groups[_kind(run, trial)].append((place, value))
        else:
            groups[trial.outcome].append((place, floor))
    axes, crowded = new_axes(top_in=0.55), len(run.trials) > _MOST_VECTOR_MARKS
    axes.axhline(floor, color=FAINT, lw=0.6)
    for kind, mark in marks.items():
        if kind in groups:
            size = (3 if crowded else 5) + 3 * (kind == "fell")
            x, y = np.transpose(groups[kind])
            axes.plot(x, y, ls="", ms=size, label=kind, rasterized=crowded, **mark)
    current = current_gait_values(run) if run.spec.learns and run.scored["search"] else {}
    if current:
        x, y = np.transpose(list(current.items()))
        axes.plot(x, y, color=INK, lw=0.8 if crowded else 1.8, label="progress", rasterized=crowded)
    for cause, name, dashes in (("swap", "battery swap", "--"), ("resume", "resumed", ":")):
        after = [number for number, battery in run.batteries if battery.cause == cause]
        if after:
            between = np.add(after, 0.5)
            line: dict[str, Any] = {"colors": FAINT, "linestyles": dashes, "lw": 0.9, "zorder": 1}
            foot = 0 if len(after) <= _MOST_FULL_LINES else 0.97
            axes.vlines(between, foot, 1, label=name, transform=axes.get_xaxis_transform(), **line)
    axes.set(xlabel="trial", ylabel=label(objective))
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    return svg(axes)


def check(run: Run, sides: tuple[str, str], objective: Objective) -> str:
    trials = [trial for pair in paired(run.scored["check"])[0] for trial in pair]
    pairs = np.reshape(objective.values(trials), (-1, 2))
    numbers = np.arange(1, len(pairs) + 1)
    axes = new_axes(3.0)
    axes.axhline(_floor(run, objective) if objective.sign > 0 else 0, color=FAINT, lw=0.6)
    axes.vlines(numbers, pairs[:, 0], pairs[:, 1], colors="#c9d0d6")
    for values, name, colour, marker in zip(pairs.T, sides, SIDES, "sD", strict=True):
        axes.axhline(values.mean(), color=colour, lw=1, ls="--")
        axes.plot(numbers, values, ls="", marker=marker, color=colour, label=name)
    axes.set(xlabel="pair of fresh walks", ylabel=label(objective), xlim=(0.5, len(pairs) + 0.5))
    axes.locator_params(axis="x", integer=True)
    return svg(axes)


def frontier(points: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """The (power, speed) pairs that no other beats in both: the Pareto frontier."""
    kept: list[tuple[float, float]] = []
    for point in sorted(points, key=lambda each: (each[0], -each[1])):
        if not kept or point[1] > kept[-1][1]:
            kept.append(point)
    return kept


def speed_against_power(run: Run, sides: tuple[str, str]) -> str | None:
    """Draws every walk's speed against its power, with the frontier. None if there is none."""
    if run.gait.spins:
        return None
    groups, direction = defaultdict(list), -1 if run.gait.direction < 0 else 1
    for trial in run.trials:
        if trial.outcome == "walked" and trial.power_w is not None:
            kind = _kind(run, trial) if _kind(run, trial) in sides else "search"
            groups[kind].append((trial.power_w, direction * trial.long_walk_m_s))
    if not groups:
        return None
    axes, crowded = new_axes(), len(run.trials) > _MOST_VECTOR_MARKS
    edge = np.transpose(frontier(chain(*groups.values())))
    axes.plot(*edge, color=INK, lw=1, drawstyle="steps-post", label="frontier")
    for kind, colour, marker in zip(("search", *sides), (SEARCH, *SIDES), "osD", strict=True):
        if kind in groups:
            mark: dict[str, Any] = {
                "color": colour,
                "marker": marker,
                "ms": 5,
                "mew": 0,
                "rasterized": crowded,
            }
            axes.plot(*np.transpose(groups[kind]), ls="", label=kind, **mark)
    is_estimated = "power_w" in estimated(run.trials)
    axes.set(xlabel=f"{'estimated ' * is_estimated}power (W)", ylabel="speed (m/s)")
    return svg(axes)


def influences(parts: list[tuple[str, float]], unit: str) -> str:
    """Draws each name's gain."""
    axes = named_rows([name for name, _ in parts], 0.34)
    axes.axvline(0, color=INK, lw=0.8)
    for row, (_, gain) in enumerate(parts):
        axes.barh(row, gain, 0.6, color=TUNED if gain > 0 else ALARM)
    axes.set_xlabel(f"estimated part of the gain{f' ({unit})' * bool(unit)}")
    return svg(axes)


def tracking(joints: list[str], errors_deg: dict[int, list[float]], sides: tuple[str, str]) -> str:
    axes = named_rows(joints)
    for side, errors in errors_deg.items():
        rows = np.arange(len(joints)) + 0.38 * (side - 0.5)
        axes.barh(rows, errors, 0.36, color=SIDES[side], label=sides[side])
    axes.set_xlabel("RMS error (deg)")
    return svg(axes)


def predicted_against_measured(predictions: Predictions) -> str:
    """Draws what twins predicted of gaits that they were not fitted to."""
    axes, measured = new_axes(4.2), predictions.measured_m_s
    shown = [0, *measured, *predictions.before_m_s, *predictions.best_m_s]
    ends = min(shown), max(shown)
    axes.plot(ends, ends, color=FAINT, lw=1, label="exact")
    axes.plot(measured, predictions.before_m_s, "s", color=SIDES[0], mew=0, label="robot file")
    if predictions.after_m_s:
        axes.plot(measured, predictions.after_m_s, "o", color=SIDES[1], mew=0, label="fitted")
    axes.set(xlabel="measured speed, m/s", ylabel="predicted speed, m/s")
    return svg(axes)
