"""How well a search's current gait was doing, trial by trial."""

from collections import defaultdict, deque
from statistics import fmean, median

from robotrl.bench.journal.run import Run
from robotrl.bench.objectives import Objective, objective_of

_RECENT = 7  # trials


def current_gait_values(run: Run, objective: Objective | None = None) -> dict[int, float]:
    """The objective's value by trial number, from the walks up to that trial, falls aside.

    A classic rule walks the gait that it would keep, so those walks are averaged. Other methods
    only walk near theirs, so the median of their latest trials stands in for it.
    """
    objective, values = objective or objective_of(run), {}
    start = tuple(run.space.point(run.header.start).round(6))
    walks: dict[tuple[float, ...], list[float]] = defaultdict(list)  # by point
    recent: deque[float] = deque(maxlen=_RECENT)
    kept: tuple[float, ...] | None = start
    has_searched = False
    for trial in run.trials:
        if trial.phase == "check":
            continue
        proposal = trial.proposal
        if trial.phase == "search":
            if not has_searched:  # a rehearsed search leaves the start far behind at once
                recent.clear()
            has_searched = True
            kept = (
                tuple(proposal.memory["best"]) if proposal and "best" in proposal.memory else None
            )
        if (value := objective.value(trial)) is not None:
            walks[tuple(proposal.point) if proposal else start].append(value)
            if trial.phase != "reference":
                recent.append(value)
        if kept and walks[kept]:
            values[trial.number] = fmean(walks[kept])
        elif recent:
            values[trial.number] = median(recent)
    return values
