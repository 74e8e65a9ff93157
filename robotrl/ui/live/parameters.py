"""The gait's parameters: value, place in range, nudge and gradient."""

import numpy as np
from rich.table import Table
from rich.text import Text

from robotrl.bench.journal.records import StoredProposal, Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.results import on_bounds
from robotrl.gait.parameters import Parameter
from robotrl.ui.wording import outcome

BEST, LATEST = "magenta", "bold bright_cyan"
_FIXED_COLUMNS = 30
_BOUNDS_FROM_WIDTH = 70


def label(parameter: Parameter) -> str:
    return parameter.name.removesuffix(f"_{parameter.unit}").replace("_", " ")


def figure(parameter: Parameter, value: float) -> str:
    return f"{value * 1000:z.1f}" if parameter.unit == "m" else f"{value:z.2f}"


def quantity(parameter: Parameter, value: float) -> str:
    return f"{figure(parameter, value)} {_unit(parameter)}".strip()


def nudged_trial(run: Run) -> Trial | None:
    """The latest search trial, while the search goes on and if it moved any parameter."""
    latest = run.scored["search"][-1:] if run.is_searching else []
    return next((trial for trial in latest if trial.proposal and any(trial.proposal.moves)), None)


def nudge_line(run: Run, trial: Trial) -> str | None:
    """A trial that moved one parameter alone, and what came of it."""
    if not (trial.proposal and trial.gait):
        return None
    each = zip(run.space.free, trial.proposal.centre, trial.proposal.moves, strict=True)
    match [(parameter, centre) for parameter, centre, move in each if move]:
        case [(parameter, centre)]:
            before, after = parameter.at(centre), trial.gait[parameter.name]
            nudge = f"{label(parameter)} {figure(parameter, before)} → {quantity(parameter, after)}"
            return f"Trial {trial.number} ({nudge}): {outcome(run, trial)}"
    return None


def parameter_table(run: Run, best: Trial | None, width: int) -> Table:
    searches = run.scored["search"]
    proposal = searches[-1].proposal if searches else None
    moves = proposal.moves if proposal and nudged_trial(run) else [0.0] * len(run.space.free)
    gait, with_bounds = run.gait, width >= _BOUNDS_FROM_WIDTH
    places, bounded = run.space.point(gait), on_bounds(run)
    best_places = run.space.point(best.gait) if best and best.gait else None
    room = max(width - _FIXED_COLUMNS - 12 * with_bounds, 6)
    slope_width = max(room // 2, min(len("gradient"), room - 2)) | 1
    gradients = _gradients(proposal, len(places), slope_width)

    table = Table(box=None, padding=(0, 0, 0, 1), pad_edge=False, header_style="dim")
    table.add_column("parameter", width=12, no_wrap=True)
    table.add_column("   now", width=9, no_wrap=True)
    table.add_column("range".center(width - _FIXED_COLUMNS - slope_width), no_wrap=True)
    table.add_column("nudge", width=5, justify="right", no_wrap=True)
    table.add_column("gradient".center(slope_width), no_wrap=True)
    for index, parameter in enumerate(run.space.free):
        best_place = None if best_places is None else best_places[index]
        span = _range_bar(places[index], best_place, parameter.name in bounded, room - slope_width)
        if with_bounds:
            low, high = (figure(parameter, bound) for bound in (parameter.low, parameter.high))
            span = Text.assemble((f"{low:>5} ", "dim"), span, (f" {high:<5}", "dim"))
        moved = moves[index]
        table.add_row(
            Text(label(parameter)),
            Text(f"{figure(parameter, gait[parameter.name]):>6} {_unit(parameter)}"),
            span,
            Text(f"{moved:+.0%}", LATEST) if abs(moved) >= 0.005 else Text("·", "dim"),
            gradients[index],
        )
    return table


def _unit(parameter: Parameter) -> str:
    return {"m": "mm", "s": "s"}.get(parameter.unit, "")


def _range_bar(place: float, best_place: float | None, on_bound: bool, width: int) -> Text:
    cells = [("─", "dim")] * width
    if best_place is not None:
        cells[_cell(best_place, width)] = "◆", BEST
    cells[_cell(place, width)] = "●", "bold yellow" if on_bound else "bold"
    return Text.assemble(*cells)


def _gradients(proposal: StoredProposal | None, count: int, width: int) -> list[Text]:
    """A bar from zero or, if the method knows its uncertainty, a dot within one s.d."""
    slopes = np.array(proposal.gradient or [0] * count if proposal else [0] * count)
    spreads = np.array(proposal.gradient_sd or [0] * count if proposal else [0] * count)
    reach = (np.abs(slopes) + spreads).max() or 1.0
    rows = []
    for slope, spread in zip(slopes, spreads, strict=True):
        shares = (slope + spread * np.array([-1, 0, 1])) / reach
        # On a square-root scale, or the period's slope would flatten all the others.
        low, dot, high = (_cell(0.5 + np.sign(s) * np.sqrt(abs(s)) / 2, width) for s in shares)
        style = "dim" if abs(slope) <= spread else "green" if slope > 0 else "red"
        cells, zero = [(" ", "")] * width, width // 2
        if spread:
            cells[low : high + 1] = [("─", style)] * (high + 1 - low)
            cells[zero] = "┼" if low <= zero <= high else "│", "dim"
            for end, cap in ((low, "├"), (high, "┤")):
                cells[end] = cells[end] if end == zero else (cap, style)
            cells[dot] = "●", style
        else:
            cells[min(dot, zero) : max(dot, zero) + 1] = [("■", style)] * (abs(dot - zero) + 1)
            cells[zero] = "│", "dim"
        rows.append(Text.assemble(*cells))
    return rows


def _cell(place: float, width: int) -> int:
    return min(max(round(float(place) * (width - 1)), 0), width - 1)
