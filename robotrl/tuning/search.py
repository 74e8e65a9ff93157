"""A tuning run's plan: a baseline, a choice of design, a search, and a check."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain, filterfalse

import numpy as np

from robotrl.bench.check import Check, SearchThenCheck, wanted_pairs
from robotrl.bench.designs import chosen_design
from robotrl.bench.handover import latest_evidence
from robotrl.bench.journal.records import Budget, Notice, StoredProposal, Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import TuneSpec
from robotrl.bench.journal.storage import Journal
from robotrl.bench.plan import Task
from robotrl.bench.problem import problem_of
from robotrl.bench.schedule import BASELINE_WALKS, is_choosing, reference_is_due
from robotrl.bench.scoring import Scorer
from robotrl.bench.screen import Screen
from robotrl.bench.trial import Bench
from robotrl.gait.gait import Gait
from robotrl.gait.named import NamedGait
from robotrl.learn.method import Array, Method, Problem, Proposal
from robotrl.learn.prior import Prior
from robotrl.tuning.baseline import require_sound_baseline
from robotrl.tuning.choice import choose, next_design
from robotrl.tuning.designs import is_unlike_its_twins, redesign
from robotrl.tuning.reserve import Reserve, fell_or_was_refused, may_keep, set_aside_checks

_LEAP = 1.55  # just over what `pooled` allows its own steps
_MOST_FALL_SHARE = 0.2  # of a search's trials, after its first fall
_STOPPED = "The search stopped by itself after {} trials, since {}."
_UNSUITED = "the design would run hot or topple on the robot as its file now describes it"
_RESERVE = "The tuned gait {}, so another is checked in its place."
_SHORT = "did far worse than a gait of the search"
_EASED = "The best gait might overheat, topple or overrun the runway, so a gentler one is checked."
_DONE = "more are unlikely to gain much"


class Search(SearchThenCheck):
    """Asks a method for each gait, and tells it how each trial scored."""

    def __init__(self, bench: Bench, spec: TuneSpec, build: Callable[[Problem], Method]) -> None:
        self._bench, self._spec, self._build = bench, spec, build

    def next_task(self, journal: Journal) -> Task | None:
        run = journal.run
        searches = len(run.scored["search"])
        has_baseline = len(run.scored["baseline"]) >= BASELINE_WALKS
        if run.is_searching and (searches or run.is_designed) and has_baseline:
            self._catch_up(run)
            if reason := self._reason_to_stop(run):
                journal.append(Budget(trials=searches, check_pairs=run.budget.check_pairs))
                journal.append(Notice(text=_STOPPED.format(searches, reason)))
        was_cut_short = not run.is_searching and not run.scored["check"]
        if was_cut_short and is_choosing(run) and run.scored["design"]:
            choose(journal)  # so that the check is of the best one so far
        task = super().next_task(journal)
        if (
            task
            and task.phase == "check"
            and self._is_best_unfit(run)
            and _EASED not in run.notices
        ):
            journal.append(Notice(text=_EASED))
        return task

    def goes_on(self, journal: Journal) -> bool:
        """Opens a check of the reserve, if the tuned design failed its own or fell far short."""
        run, usual_pairs = journal.run, journal.run.header.check_pairs
        is_default = run.header.check_is_sequential and run.budget.check_pairs >= usual_pairs
        if not (is_default and run.is_designed and run.checked_gait) or set_aside_checks(run):
            return False
        other = self._reserve(run, is_to_be_checked=True).after([run])
        if other in (None, run.header.start, run.gait):
            return False
        why, trials = ", and ".join(latest_evidence(run).reasons) or _SHORT, run.budget.trials
        journal.append(Budget(trials=trials, check_pairs=usual_pairs, checks_again=True))
        if wanted_pairs(run) > usual_pairs:
            journal.append(Budget(trials=trials, check_pairs=wanted_pairs(run)))
        journal.append(Notice(text=_RESERVE.format(why)))
        return True

    def _is_best_unfit(self, run: Run) -> bool:
        """Whether the first check is about to begin, and not on the gait that the search showed."""
        if run.scored["check"] or run.at_earlier_checks() or not run.is_cut_off:
            return False
        best = run.space.point(run.gait)
        return not (self._screen.is_among_falls(best) or self._screen.may_keep(best))

    def _reason_to_stop(self, run: Run) -> str | None:
        if self._gives_up_design(run):
            has_fallen = fell_or_was_refused(run, run.origin)
            return "the design that it tunes has fallen" if has_fallen else _UNSUITED
        if run.is_designed and self._keeps_falling(run):
            return "the robot keeps falling near this design"
        if run.budget.may_stop and self._method.is_done():
            return _DONE
        return self._method.cannot_go_on()

    def _next_search(self, journal: Journal) -> Task | None:
        run = journal.run
        baseline = run.scored["baseline"]
        if len(baseline) < BASELINE_WALKS:
            return Task("baseline", run.start, longest_s=_longest_s(run, run.start))
        require_sound_baseline(baseline, self._bench.family, run.header.start)
        if is_choosing(run):
            if not (design := next_design(journal)):
                if is_unlike_its_twins(run) and not self._bench.forecast.shortfall:
                    work = partial(redesign, self._bench, journal, self._spec)
                    return Task("design", run.start, work=work)
                choose(journal)
                return self.next_task(journal)
            refusal = None if self._still_suits(run, design) else _UNSUITED
            return Task("design", design, longest_s=_longest_s(run, design), refusal=refusal)
        if reference_is_due(run):
            return Task("reference", _origin(run))
        self._catch_up(run)
        method = self._method
        remark = None if run.scored["search"] else method.remark()
        if remark and remark not in run.notices:
            journal.append(Notice(text=remark))
        proposal = method.ask()
        gait = _gait_at(run, proposal.point)
        return Task(
            "search",
            gait,
            proposal=_stored(proposal),
            longest_s=_longest_s(run, gait),
            refusal=self._screen.refusal(proposal.point),
        )

    def tuned(self, run: Run, is_to_be_checked: bool = False) -> NamedGait:
        if run.checked_gait:
            return run.compared_gaits[1]
        if not (run.scored["search"] or run.choice):
            return run.start
        return replace(run.start, name="tuned", parameters=self._result(run, is_to_be_checked))

    def _result(self, run: Run, is_to_be_checked: bool) -> Gait:
        reserve = self._reserve(run, is_to_be_checked)
        if self._gives_up_design(run) or _falls_often(run):
            return reserve.other_design()
        if other := reserve.after(set_aside_checks(run)):
            return other
        points = chain([self._method.recommend()], _centres(run))
        point = next(filterfalse(self._screen.is_among_falls, points), None)
        kept = None if point is None else self._screen.nearest_to_keep(point, reserve.best_walked())
        return reserve.other_design() if kept is None else run.space.gait(kept)

    def _keeps_falling(self, run: Run) -> bool:
        return _falls_often(run) or all(map(self._screen.is_among_falls, _centres(run)))

    def _gives_up_design(self, run: Run) -> bool:
        return run.is_designed and (
            fell_or_was_refused(run, run.origin) or not self._still_suits(run, _origin(run))
        )

    def _still_suits(self, run: Run, design: NamedGait) -> bool:
        """Screens a design again, if the robot has changed since it was made."""
        is_unchanged = len(run.present_trials) == len(run.trials)
        return is_unchanged or may_keep(self._bench, run, design.parameters, None)

    def _reserve(self, run: Run, is_to_be_checked: bool) -> Reserve:
        self._catch_up(run)
        return Reserve(self._bench, run, self._scorer, self._screen, is_to_be_checked)

    def _check(self, run: Run) -> Check:
        return Check(run.compared_gaits[0], self.tuned(run, is_to_be_checked=True))

    def _new_learner(self, run: Run) -> None:
        self._scorer = Scorer.of(run)
        spec, origin, prior = self._spec, _origin(run), self._spec.prior or Prior()
        if design := chosen_design(run):  # an earlier run's walks are far away
            prior = Prior(design.twins)
        self._screen = Screen(self._bench, run.space, origin, run)
        problem = replace(
            problem_of(self._bench, self._scorer, origin, self._screen),
            trials=run.budget.trials,
            epsilon=spec.epsilon,
            step=spec.step,
            is_wide=spec.wide,
            is_designed=run.is_designed,
            prior=prior,
        )
        self._method = self._build(problem)

    def _tell(self, trial: Trial) -> None:
        self._method.tell(self._scorer.observation(trial))


def _falls_often(run: Run) -> bool:
    """Whether the search around a design has fallen so often that no gait of it can be trusted."""
    searches = run.scored["search"]
    falls = sum(trial.fell for trial in searches)
    return run.is_designed and falls > 1 + _MOST_FALL_SHARE * len(searches)


def _centres(run: Run) -> list[Array]:
    """The gaits that the search has stood on, from the latest back to its origin."""
    asked = (trial.proposal for trial in reversed(run.scored["search"]) if trial.proposal)
    centres = dict.fromkeys(tuple(proposal.centre) for proposal in asked)
    return [*map(np.array, centres), run.space.point(run.origin)]


def _origin(run: Run) -> NamedGait:
    return replace(run.start, parameters=run.origin)


def _gait_at(run: Run, point: Array) -> NamedGait:
    return replace(run.start, name="tuned", parameters=run.space.gait(point))


def _longest_s(run: Run, gait: NamedGait) -> float | None:
    """The shortest walk there is, if the gait's feet push much faster than any so far."""
    walked = [trial.gait for trial in run.trials if trial.gait and trial.outcome == "walked"]
    speed_m_s = run.space.family.nominal_speed_m_s
    quickest_m_s = max(map(speed_m_s, [run.space.start, *walked]))
    return 0.0 if speed_m_s(gait.parameters) > _LEAP * quickest_m_s else None


def _stored(proposal: Proposal) -> StoredProposal:
    gradient, gradient_sd = proposal.gradient, proposal.gradient_sd
    return StoredProposal(
        iteration=proposal.iteration,
        point=proposal.point.round(6).tolist(),
        centre=proposal.centre.round(6).tolist(),
        gradient=None if gradient is None else gradient.round(5).tolist(),
        gradient_sd=None if gradient_sd is None else gradient_sd.round(5).tolist(),
        memory=dict(proposal.memory),
    )
