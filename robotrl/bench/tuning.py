"""A tuning run: a baseline, a search with reference walks between, and a check."""

from collections.abc import Callable
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np

from robotrl.bench.baseline import require_sound_baseline
from robotrl.bench.check import Check, SearchThenCheck
from robotrl.bench.journal import Journal
from robotrl.bench.plan import Task
from robotrl.bench.records import Notice, Reasoning, Search, Trial
from robotrl.bench.run import Run
from robotrl.bench.schedule import BASELINE_WALKS, SEARCHES_PER_REFERENCE
from robotrl.bench.speed_model import modelled_metrics, speed_model
from robotrl.bench.trial import Bench
from robotrl.gait.pace import pace_m_s
from robotrl.gait.routine import Routine
from robotrl.gait.space import Unwalkable
from robotrl.gait.traits import USUAL_LENGTHS, USUAL_TIPPING
from robotrl.learn import METHODS
from robotrl.learn.method import Array, Brief, Method, Observation, Proposal

_REFERENCES_PER_BATTERY = 2


class Tuning(SearchThenCheck):
    def __init__(self, bench: Bench, start: Routine, search: Search) -> None:
        self._bench, self._space, self._start, self._search = bench, bench.space, start, search
        self._basis: tuple[int, int] | None = None  # the corrections and budget it was built on
        self._told = 0

    def _next_search(self, journal: Journal) -> Task:
        run = journal.run
        baseline = run.scored["baseline"]
        if len(baseline) < BASELINE_WALKS:
            return Task("baseline", self._start)
        require_sound_baseline(baseline, self._space, self._start.gait)
        if self._reference_is_due(run):
            return Task("reference", self._start)
        method = self._method(run)
        if not run.scored["search"] and (remark := method.remark()) and remark not in run.notices:
            journal.append(Notice(text=remark))
        proposal = method.ask()
        return Task("search", self._routine(proposal.point), reasoning=_reasoning(proposal))

    def tuned(self, run: Run) -> Routine:
        if any(trial.side for trial in run.scored["check"]):
            return replace(self._start, name="tuned", gait=run.gait)
        if not run.scored["search"]:
            return self._start
        return self._routine(self._method(run).recommend())

    def _check(self, run: Run) -> Check:
        return Check(self._start, self.tuned(run))

    def _routine(self, point: Array) -> Routine:
        gait = self._space.as_played(self._space.gait(point))
        return replace(self._start, name="tuned", gait=gait)

    def _reference_is_due(self, run: Run) -> bool:
        walks = run.scored["baseline"] + run.scored["reference"][-_REFERENCES_PER_BATTERY:]
        latest = sorted(walks, key=lambda trial: trial.number)[-_REFERENCES_PER_BATTERY:]
        if any(trial.battery != len(run.batteries) for trial in latest):
            return True
        searches = run.scored["search"][-SEARCHES_PER_REFERENCE:]
        return len(searches) == SEARCHES_PER_REFERENCE and searches[0].number > latest[-1].number

    def _method(self, run: Run) -> Method:
        """Told of every trial so far. After a correction it starts again from the journal."""
        if (basis := (len(run.corrected), run.budget.trials)) != self._basis:
            build: Callable[[Brief], Method] = resolve_name(METHODS[self._search.method])
            self._learner, self._basis, self._told = build(self._brief(run)), basis, 0
        for trial in run.trials[self._told :]:
            if trial.outcome != "void" and trial.phase != "check":
                self._learner.tell(observation(run, trial))
        self._told = len(run.trials)
        return self._learner

    def _brief(self, run: Run) -> Brief:
        return replace(
            plain_brief(self._bench, self._start, lambda: run.fastest_m_s),
            trials=run.budget.trials,
            epsilon=self._search.epsilon,
            step=self._search.step,
            prior=self._search.prior,
        )


def plain_brief(
    bench: Bench, start: Routine, fastest_m_s: Callable[[], float] = lambda: 0.0
) -> Brief:
    """What the bench and the starting gait tell a method, with no budget yet."""
    space = bench.space

    def walkable(point: Array) -> bool:
        try:
            bench.plan_walk(replace(start, gait=space.as_played(space.gait(point))), fastest_m_s())
        except Unwalkable:
            return False
        return True

    return Brief(
        start=space.point(start.gait),
        trials=0,
        seed=bench.equipment.seed,
        speed_scale_m_s=pace_m_s(space.kinematics, start.cycle(space)),
        walkable=walkable,
        pace_m_s=space.paces_m_s,
        lengths=np.array([USUAL_LENGTHS[name] for name in space.names]),
        tipping=np.array([USUAL_TIPPING.get(name, 0.0) for name in space.names]),
        model=speed_model(space),
    )


def observation(run: Run, trial: Trial) -> Observation:
    """A scored trial of a tuning run, as a method is told of it."""
    proposal = None
    if reasoning := trial.reasoning:
        proposal = Proposal(
            np.array(reasoning.point),
            np.array(reasoning.centre),
            reasoning.iteration,
            _array(reasoning.gradient_m_s),
            _array(reasoning.gradient_sd_m_s),
            reasoning.memory,
        )
    return Observation(
        run.space.point(trial.gait or run.header.start),
        trial.long_walk_m_s,
        trial.fell,
        trial.rejected,
        trial.battery,
        trial.battery_walks,
        proposal,
        tilt_rad=trial.max_tilt_rad,
        metrics=modelled_metrics(trial, bool(trial.reflex)),
    )


def _reasoning(proposal: Proposal) -> Reasoning:
    gradient, gradient_sd = proposal.gradient, proposal.gradient_sd
    return Reasoning(
        iteration=proposal.iteration,
        point=proposal.point.round(6).tolist(),
        centre=proposal.centre.round(6).tolist(),
        gradient_m_s=None if gradient is None else gradient.round(5).tolist(),
        gradient_sd_m_s=None if gradient_sd is None else gradient_sd.round(5).tolist(),
        memory=dict(proposal.memory),
    )


def _array(values: list[float] | None) -> Array | None:
    return None if values is None else np.array(values)
