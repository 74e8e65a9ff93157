"""Several stored runs on one page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robotrl.bench.designs import chosen_design
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import TuneSpec
from robotrl.bench.objectives import SPEED, Objective, objective_named, objective_of
from robotrl.bench.results import current_gait_values, start_walks, walk_summary
from robotrl.gait.gait import Gait
from robotrl.ui import wording
from robotrl.ui.report import facts
from robotrl.ui.report.drawing import FAINT, SERIES, SIDES, house_style, named_rows, new_axes, svg
from robotrl.ui.report.frame import fill
from robotrl.ui.report.trial_figures import label
from robotrl.ui.text import printable

_DASHES = "-", "--", ":", "-."
_MOST_WITH_TRIALS = 600  # marks of single trials, behind the curves
_MOST_WALKS = 40  # of one gait


@dataclass(frozen=True)
class Entry:
    """One run's place on the page."""

    number: int
    name: str
    folder: str
    run: Run

    @property
    def colour(self) -> str:
        return SERIES[(self.number - 1) % len(SERIES)]

    @property
    def method(self) -> str:
        spec, design = self.run.spec, chosen_design(self.run)
        method = spec.method if isinstance(spec, TuneSpec) else spec.command
        return f"{method}, from the {design.name} design" if design else method

    @property
    def trials(self) -> int:
        """Those of the search or, for a run that only measures, its walks."""
        scored = self.run.scored
        is_search = not self.run.spec.only_measures
        return len(scored["search"] if is_search else scored["baseline"] + scored["check"])

    @property
    def figures(self) -> list[tuple[str, str]]:
        """Of the starting gait and of the tuned one, each with a word on what it is."""
        run, objective = self.run, objective_of(self.run)
        names = [gait.name for gait in facts.gaits(run)] if run.spec.only_measures else ["", ""]
        if run.spec.against and run.comparison:
            names[0] = f"existing gait: {run.spec.against.name}"
        if run.comparison:
            aim = "" if objective is SPEED else objective.quantity
            return [
                (objective.figure(value), ", ".join(filter(None, (name, aim))))
                for value, name in zip(run.comparison.values, names, strict=True)
            ]
        if not run.scored["baseline"]:
            return [("", "")] * 2
        return [(SPEED.figure(walk_summary(run)["speed_m_s"]), names[0] or "baseline"), ("", "")]

    @property
    def verdict(self) -> tuple[str, str]:
        """A word or two, and what they rest on."""
        run = self.run
        if check := run.comparison:
            objective = objective_of(run)
            basis = (
                wording.gain_sentence(objective, check),
                wording.interval_sentence(objective, check),
            )
            broken = (wording.limit_sentence(run, each) for each in check.limits if not each.met)
            return check.verdict, " ".join([*basis, *broken])
        if not run.spec.has_check:
            return "none", "It only measured."
        is_unfinished = run.is_searching or run.budget.check_pairs
        return "not proven", "It is unfinished." if is_unfinished else "It had no check."

    def columns(self) -> Iterator[tuple[str, Gait | None]]:
        """Its gaits, for the table of parameters."""
        gaits = facts.gaits(self.run)
        for gait in gaits if self.run.spec.only_measures else gaits[1:]:
            is_one_of_two = self.run.spec.only_measures and len(gaits) > 1
            heading = f"{self.number}. {self.name}" + f": {gait.name}" * is_one_of_two
            yield heading, gait.parameters


def entries(runs: Sequence[tuple[Run, Path]]) -> list[Entry]:
    """Names each run by its label or else its folder, and adds to a name that is not its alone."""
    folders = [printable(str(folder)) for _, folder in runs]
    names = [run.spec.label or folder for (run, _), folder in zip(runs, folders, strict=True)]
    counts = Counter(names)
    return [
        Entry(number, name + f" (run {number})" * (counts[name] > 1), folder, run)
        for number, (name, folder, (run, _)) in enumerate(zip(names, folders, runs, strict=True), 1)
    ]


def render_overlay(shown: list[Entry], warnings: list[str], steps: list[wording.NextStep]) -> str:
    sought = {each.run.spec.objective for each in shown}
    shared = sought.pop() if len(sought) == 1 else SPEED.name
    objectives = [objective_named(shared, each.run.scores) for each in shown]
    with house_style():
        drawn = {"curves": _curves(shown, objectives), "walks": _walks(shown, objectives)}
    return fill(
        "overlay.html",
        entries=shown,
        warnings=warnings,
        steps=steps,
        figures={name: drawing for name, drawing in drawn.items() if drawing},
        mixes_objectives=bool(sought),
        columns=[column for each in shown for column in each.columns()],
        facts=facts,
        wording=wording,
    )


def _curves(shown: list[Entry], objectives: list[Objective]) -> str | None:
    axes = new_axes(top_in=0.15)
    is_sparse = sum(len(each.run.scored["search"]) for each in shown) <= _MOST_WITH_TRIALS
    for each, objective in zip(shown, objectives, strict=True):
        if not (curve := _curve(each.run, objective)):
            continue
        if is_sparse:
            values = [objective.value(trial) for trial in each.run.scored["search"]]
            counts = [count for count, value in enumerate(values, 1) if value is not None]
            known = [value for value in values if value is not None]
            axes.plot(counts, known, "o", color=each.colour, ms=3.5, mew=0, alpha=0.55)
        dashes = _DASHES[(each.number - 1) // len(SERIES) % len(_DASHES)]
        line: dict[str, Any] = {"color": each.colour, "ls": dashes, "rasterized": not is_sparse}
        axes.plot(*zip(*curve, strict=True), lw=2 if is_sparse else 1, zorder=3, **line)
        axes.text(*curve[-1], f" {each.number}", color=each.colour, weight="bold", va="center")
    if not axes.lines:
        return None
    axes.set(xlabel="search trial", ylabel=label(objectives[0]))
    axes.locator_params(axis="x", integer=True)
    return svg(axes)


def _curve(run: Run, objective: Objective) -> list[tuple[int, float]]:
    """The current gait's value by search trials so far, from the start or its design at 0."""
    if not (run.spec.learns and run.scored["search"]):
        return []
    current = current_gait_values(run, objective)
    numbers = [run.scored["search"][0].number - 1, *(t.number for t in run.scored["search"])]
    return [(count, current[number]) for count, number in enumerate(numbers) if number in current]


def _walks(shown: list[Entry], objectives: list[Objective]) -> str | None:
    """Draws each run's walks of its two gaits, so that the scatter and any shift can be seen."""
    axes = named_rows([f"run {each.number}" for each in shown], max(0.3, 1.6 / len(shown)))
    for side, name in enumerate(("start", "tuned")):
        marks = []
        for row, (each, objective) in enumerate(zip(shown, objectives, strict=True)):
            second = [trial for trial in each.run.scored["check"] if trial.side]
            values = map(objective.value, (second if side else start_walks(each.run))[:_MOST_WALKS])
            marks += [(value, row + 0.24 * (side - 0.5)) for value in values if value is not None]
        if marks:
            x, y = zip(*marks, strict=True)
            axes.plot(x, y, "sD"[side], color=SIDES[side], ms=5, mew=0, alpha=0.75, label=name)
    if not axes.lines:
        return None
    if objectives[0].fall_value is not None:  # the user's own objective may have no zero
        axes.axvline(0, color=FAINT, lw=0.6)
    axes.set_xlabel(label(objectives[0]))
    return svg(axes)
