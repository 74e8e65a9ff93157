"""A run's designs: the first ones, and new ones if the robot is far slower than its twins."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from robotrl.bench.designs import designs_of
from robotrl.bench.journal.records import Notice, Redesign
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import Design, TuneSpec
from robotrl.bench.journal.storage import Journal
from robotrl.bench.metric_priors import PATH_SPEED
from robotrl.bench.screen import Screen
from robotrl.bench.trial import Bench
from robotrl.gait.named import NamedGait
from robotrl.gait.space import SearchSpace
from robotrl.runs.predictions import Walks, speed_m_s, walks_by_gait

_NONE_FITS = "No design fits this runway and stays cool. A longer --runway may help."
_NONE_NEW = "No new design was found, so the choice is among those already walked."
_UNLIKE = (
    "The robot made {:.0%} of its twins' speed, so they are fitted to it and the gait is designed "
    "again. If it is heavier than its file says, correct that for the next run."
)
# Of the twins' speed, with the start alone and with designs. A well described robot makes 0.9.
_LEAST_STARTS_SHARE, _LEAST_SHARE = 0.5, 0.8
_REDESIGN_SHARE = 0.4  # of the first design's walks. Its own take twice as long


def designs_for(
    bench: Bench, space: SearchSpace, start: NamedGait, spec: TuneSpec
) -> tuple[Design, ...] | None:
    """The start and the designs, each slowed if it must be to suit this bench."""
    from robotrl.tuning.design.designer import Designer  # it is slow to import

    designer = Designer(space, spec, bench.own_objective, bench.operator.say)
    found = designer.designs()
    if fitting := list(_fitting(bench, space, start, found[1:])):
        return found[0], *fitting
    cause = _NONE_FITS if found[1:] else designer.shortfall()
    bench.notices.append(f"{cause} The search begins from the starting gait.")
    return None


def is_unlike_its_twins(run: Run) -> bool:
    has_walked = any(trial.outcome == "walked" for trial in run.scored["design"])
    least = _LEAST_SHARE if has_walked else _LEAST_STARTS_SHARE
    return not run.redesigned_after and _speed_share(run) < least


def redesign(bench: Bench, journal: Journal, spec: TuneSpec) -> None:
    """Designs again, in twins that are fitted to the walks so far."""
    from robotrl.tuning.design.designer import Designer
    from robotrl.tuning.design.likeness import FirstWalks

    run, operator = journal.run, bench.operator
    if (notice := _UNLIKE.format(max(_speed_share(run), 0))) not in run.notices:
        journal.append(Notice(text=notice))
        operator.show()
    start, *first = designs_of(run)
    tried = [each for each in first if any(t.gait == each.gait for t in run.scored["design"])]
    space = run.space.around(start.gait)
    if first[0].gait.waveform not in (None, start.gait.waveform):  # or else --only keeps it
        space = space.with_waveform()
    spec = spec.model_copy(update={"rehearsed": round(_REDESIGN_SHARE * spec.rehearsed)})
    walked = FirstWalks(_present_walks(run), tried)
    found = Designer(space, spec, bench.own_objective, operator.say, first_walks=walked).designs()
    old = [each for each in found if each.gait in {design.gait for design in tried}]
    new = list(_fitting(bench, space, run.start, [each for each in found[1:] if each not in old]))
    if not new:
        journal.append(Notice(text=_NONE_NEW))
    journal.append(Redesign(designs=(found[0], *new, *old) if new else designs_of(run)))


def _fitting(
    bench: Bench, space: SearchSpace, start: NamedGait, designs: Sequence[Design]
) -> Iterator[Design]:
    for design in designs:
        bench.operator.say(f"Checking that the {design.name} design fits and stays cool.")
        around = space.without_waveform().around(design.gait)
        screen = Screen(bench, around, replace(start, parameters=design.gait))
        point = screen.nearest_to_keep(around.point(design.gait))
        if point is not None:
            yield design.model_copy(update={"gait": around.gait(point)})


def _speed_share(run: Run) -> float:
    """The robot's speed with the start and the designs, over its twins'."""
    designs = {design.gait: design for design in designs_of(run)}
    gaits = [walks for walks in _present_walks(run) if walks[0].played in designs]
    expected_m_s = sum(_expected_m_s(run, designs[walks[0].played]) for walks in gaits)
    return sum(map(speed_m_s, gaits)) / expected_m_s if expected_m_s else 1.0


def _expected_m_s(run: Run, design: Design) -> float:
    """The twins walked it before any slowing, which may cost more than its own share."""
    as_designed = run.space.around(design.gait).gait(np.array(design.twins.points[0]))
    now_m_s, then_m_s = map(run.space.family.nominal_speed_m_s, (design.gait, as_designed))
    share = min(abs(now_m_s / then_m_s), 1) if then_m_s else 1
    return median(design.twins.metrics[PATH_SPEED][0]) * share**2


def _present_walks(run: Run) -> list[Walks]:
    """Each gait's walks since the robot file last changed."""
    changed = len(run.trials) - len(run.present_trials)
    gaits = ([trial for trial in walks if trial.number > changed] for walks in walks_by_gait(run))
    return list(filter(None, gaits))
