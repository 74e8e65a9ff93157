"""One run of a study, and its learning curve."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from statistics import fmean

from robotrl.bench.handover import handover
from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.storage import Journal
from robotrl.bench.objectives import OwnObjective, objective_named
from robotrl.bench.operator import Operator
from robotrl.bench.plan import Plan, Task
from robotrl.bench.verdict import NOT_PROVEN
from robotrl.errors import RobotError
from robotrl.gait.gait import Gait
from robotrl.gait.named import NamedGait
from robotrl.learn import MOST_TRIALS
from robotrl.runs.bench import open_bench
from robotrl.runs.execution import execute
from robotrl.runs.goal import Goal
from robotrl.tuning.command import begin
from robotrl.tuning.search import Search
from robotrl.tuning.study.design import Recipe
from robotrl.tuning.study.results import STOPPED, Result

FRESH_WALKS = 3
_FIRST_FRESH_WALK = 10 * MOST_TRIALS  # a walk's number fixes its luck, and no run has met these


def dry_run(recipe: Recipe, seed: int) -> Result:
    """Makes the run that `tune` would, then values the gait that it had at each checkpoint."""
    with redirect_stdout(sys.stderr):  # the user's code may print, and stdout may be for JSON
        with begin(recipe.setup(seed), recipe.options, None, Operator()) as begun:
            bench, journal, search = begun
            run, noting, stopped_by = journal.run, _Checkpointed(search, recipe.checkpoints), None
            try:
                execute(bench, journal, noting)
            except RobotError as fault:
                stopped_by = str(fault)
        last = handover(run).gait or run.start
        gaits = [run.start, *(noting.gaits.get(n, last) for n in recipe.checkpoints[:-1]), last]
        walks = fresh_walks(recipe, seed, [replace(run.start, parameters=run.origin), *gaits])
        origin, *values = _values(recipe, walks)
    check = run.comparison
    return Result(
        seed=seed,
        curve=dict(zip((0, *recipe.checkpoints), values, strict=True)),
        gait=last.parameters,
        trials=len(run.scored["search"]),
        walks=sum(trial.robot_time_s > 0 for trial in run.trials),
        falls=run.falls,
        rejected=sum(trial.rejected for trial in run.trials),
        furthest_m=round(max(abs(t.speed_m_s) * t.stride_time_s for t in run.trials), 3),
        verdict=STOPPED if stopped_by else check.verdict if check else NOT_PROVEN,
        limits_met=all(each.met for each in check.limits) if check and check.limits else None,
        stopped_by=stopped_by,
        is_designed=run.is_designed,
        origin=origin,
        always_fell=all(walk.fell for row in walks for walk in row),
    )


def fresh_walks(recipe: Recipe, seed: int, gaits: Sequence[NamedGait]) -> list[list[Trial]]:
    """Walks each gait on that seed's robot, with a full battery and no error in measuring."""
    walks: dict[Gait, list[Trial]] = {}
    with open_bench(recipe.setup(seed, measuring_sd=0.0), Operator()) as bench:

        def walk(gait: NamedGait, number: int) -> Trial:
            bench.guard.robot.begin_trial(_FIRST_FRESH_WALK + number, 0)
            return bench.attempt(bench.plan_walk(gait, 0.0), bench.controller(gait))[0]

        keys = [bench.family.domain.clipped(gait.parameters) for gait in gaits]
        for key, gait in dict(zip(keys, gaits, strict=True)).items():
            walks[key] = [walk(gait, number) for number in range(FRESH_WALKS)]
    return [walks[key] for key in keys]


def _values(recipe: Recipe, rows: Sequence[Sequence[Trial]]) -> list[float]:
    """Each row's mean in the objective's terms. A fall is worse than any walk in any row."""
    goal = Goal.of(recipe.options.objective)
    walks = (walk for row in rows for walk in row)
    trials = [walk.model_copy(update={"number": n}) for n, walk in enumerate(walks)]
    scores: Mapping[int, float] = {}
    if goal.code:
        scores = {t.number: OwnObjective(goal.code)(t) for t in trials if t.outcome == "walked"}
    values = objective_named(goal.objective.name, scores).values(trials)
    return [fmean(values[n : n + FRESH_WALKS]) for n in range(0, len(values), FRESH_WALKS)]


class _Checkpointed(Plan):
    """Follows a search, and notes the gait that it would keep at each checkpoint."""

    def __init__(self, search: Search, checkpoints: Sequence[int]) -> None:
        self._search, self._checkpoints = search, checkpoints
        self.gaits: dict[int, NamedGait] = {}

    def next_task(self, journal: Journal) -> Task | None:
        trials = len(journal.run.scored["search"])
        if trials in self._checkpoints and trials not in self.gaits and journal.run.is_searching:
            self.gaits[trials] = self._search.tuned(journal.run)
        return self._search.next_task(journal)

    def conclude(self, journal: Journal) -> None:
        self._search.conclude(journal)

    def goes_on(self, journal: Journal) -> bool:
        return self._search.goes_on(journal)

    def break_off(self, journal: Journal) -> None:
        self._search.break_off(journal)
