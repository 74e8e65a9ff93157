"""A study's page: its learning curves and tables, for each world."""

from collections.abc import Sequence
from itertools import cycle

from matplotlib.ticker import MaxNLocator

from robotrl.bench.objectives import Objective
from robotrl.tuning.study import wording as study_wording
from robotrl.tuning.study.dry_run import FRESH_WALKS
from robotrl.tuning.study.results import Study, Variant
from robotrl.ui.report.drawing import INK, house_style, named_rows, new_axes, svg
from robotrl.ui.report.frame import fill
from robotrl.ui.report.trial_figures import label

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"
_MARKS = {"o": "●", "s": "■", "^": "▲", "D": "◆", "v": "▼", "*": "★"}


def render_study(study: Study) -> str:
    objective, figures = study.objective, {}
    with house_style():
        for number, variants in enumerate(study.worlds.values()):
            figures[f"curves-{number}"] = _curves(variants, objective)
            figures[f"seeds-{number}"] = _seeds(variants, objective)
    looks = [(colour, _MARKS[marker]) for _, colour, marker in _styled(study.variants)]
    return fill(
        "study.html",
        study=study,
        objective=objective,
        figures=figures,
        looks=looks,
        fresh_walks=FRESH_WALKS,
        wording=study_wording,
    )


def _styled(variants: Sequence[Variant]) -> list[tuple[Variant, str, str]]:
    return list(zip(variants, cycle(_COLOURS), cycle(_MARKS), strict=False))


def _curves(variants: Sequence[Variant], objective: Objective) -> str:
    axes = new_axes(top_in=0.1)
    for variant, colour, marker in _styled(variants):
        curve = variant.curve()
        means, intervals = zip(*curve.values(), strict=True)
        axes.plot(list(curve), means, color=colour, marker=marker, markersize=4)
        if all(intervals):
            lows, highs = zip(*intervals, strict=True)
            axes.fill_between(list(curve), lows, highs, color=colour, alpha=0.13, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.set(xlabel="search trials", ylabel=label(objective), xlim=(0, None))
    return svg(axes)


def _seeds(variants: Sequence[Variant], objective: Objective) -> str:
    names = [each.name.replace("epsilon", "ε").partition(", ") for each in variants]
    axes = named_rows([max(method, settings, key=len) for method, _, settings in names], 0.45)
    axes.set_yticklabels(f"{method[-24:]}\n{settings}".strip() for method, _, settings in names)
    for row, (variant, colour, marker) in enumerate(_styled(variants)):
        values = [each.tuned for each in variant.results]
        axes.scatter(values, [row] * len(values), color=colour, marker=marker, alpha=0.6)
    axes.axvline(variants[0].mean("start"), color=INK, linestyle=":", linewidth=1)
    axes.set_xlabel(label(objective))
    return svg(axes)
