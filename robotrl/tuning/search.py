"""A tuning run's plan: a baseline, a choice of design, a search, and a check."""

from collections.abc import Callable
from dataclasses import replace

from robotrl.bench.check import Check, SearchThenCheck
from robotrl.bench.designs import designs_of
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
from robotrl.gait.named import NamedGait
from robotrl.learn.method import Array, Method, Problem, Proposal
from robotrl.learn.prior import Prior
from robotrl.tuning.baseline import require_sound_baseline
from robotrl.tuning.choice import next_design

_MOST_FALL_SHARE = 0.15  # of the trials around a design
_LEAP = 1.55  # just over what `pooled` allows its own steps
_STOPPED = "The search stopped by itself after {} trials, since {}."
_DONE = "more are unlikely to gain much. To search on, resume with --trials"


class Search(SearchThenCheck):
    """Asks a method for each gait, and tells it how each trial scored."""

    def __init__(self, bench: Bench, spec: TuneSpec, build: Callable[[Problem], Method]) -> None:
        self._bench, self._spec, self._build = bench, spec, build

    def next_task(self, journal: Journal) -> Task | None:
        run = journal.run
        searches = len(run.scored["search"])
        has_baseline = len(run.scored["baseline"]) >= BASELINE_WALKS
        if run.is_searching and searches and has_baseline:
            self._catch_up(run)
            if reason := self._reason_to_stop(run):
                journal.append(Budget(trials=searches, check_pairs=run.budget.check_pairs))
                journal.append(Notice(text=_STOPPED.format(searches, reason)))
        was_cut_short = not run.is_searching and not run.scored["check"]
        if was_cut_short and is_choosing(run) and run.scored["design"]:
            next_design(journal, designs_of(run))  # so that the check is of the best one so far
        return super().next_task(journal)

    def _reason_to_stop(self, run: Run) -> str | None:
        if _keeps_falling(run):
            return "the robot keeps falling near this design"
        if run.budget.may_stop and self._method.is_done():
            return _DONE
        return self._method.cannot_go_on()

    def _next_search(self, journal: Journal) -> Task:
        run = journal.run
        baseline = run.scored["baseline"]
        if len(baseline) < BASELINE_WALKS:
            return Task("baseline", run.start)
        require_sound_baseline(baseline, self._bench.family, run.header.start)
        design = next_design(journal, designs_of(run)) if is_choosing(run) else None
        if design:
            return Task("design", design, longest_s=_longest_s(run, design))
        if reference_is_due(run):
            return Task("reference", _unless_fallen(run, _origin(run)))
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

    def tuned(self, run: Run) -> NamedGait:
        if any(trial.side for trial in run.scored["check"]):
            return run.compared_gaits[1]
        if not (run.scored["search"] or run.choice):
            return run.start
        self._catch_up(run)
        if _keeps_falling(run):
            return self._next_best(run)
        kept = self._screen.nearest_to_keep(self._method.recommend())
        return self._next_best(run) if kept is None else _unless_fallen(run, _gait_at(run, kept))

    def _next_best(self, run: Run) -> NamedGait:
        """The best other design that the robot has walked and may keep, or else the start."""
        walks = run.scored["design"]
        fallen = {trial.gait for trial in walks if trial.outcome != "walked"}
        others = (trial for trial in walks if trial.gait not in {run.origin, *fallen})
        for trial in sorted(others, key=lambda each: -self._scorer.observation(each).score):
            gait, space = (
                replace(run.start, parameters=trial.played),
                run.space.around(trial.played),
            )
            if Screen(self._bench, space, gait, run.trials).may_keep(space.point(trial.played)):
                return replace(gait, name="tuned")
        return run.start

    def _check(self, run: Run) -> Check:
        return Check(run.compared_gaits[0], self.tuned(run))

    def _new_learner(self, run: Run) -> None:
        self._scorer = Scorer.of(run)
        spec, origin, prior = self._spec, _origin(run), self._spec.prior or Prior()
        if spec.designs and run.choice and run.is_designed:  # an earlier run's walks are far away
            prior = Prior(spec.designs[run.choice.design].twins)
        self._screen = Screen(self._bench, run.space, origin, run.trials)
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


def _keeps_falling(run: Run) -> bool:
    """Whether the design is so near to falling on this robot that no gait beside it is safe."""
    searches = run.scored["search"]
    falls = sum(trial.fell for trial in searches)
    return run.is_designed and falls >= max(2, _MOST_FALL_SHARE * len(searches))


def _origin(run: Run) -> NamedGait:
    return replace(run.start, parameters=run.origin)


def _unless_fallen(run: Run, gait: NamedGait) -> NamedGait:
    """The gait, or the start if it is a design that is now known to have fallen."""
    walks = (trial for trial in run.present_trials if trial.phase in ("design", "reference"))
    return run.start if any(t.fell and t.gait == gait.parameters for t in walks) else gait


def _gait_at(run: Run, point: Array) -> NamedGait:
    return replace(run.start, name="tuned", parameters=run.space.gait(point))


def _longest_s(run: Run, gait: NamedGait) -> float | None:
    """The shortest walk there is, if the gait's feet push much faster than any so far."""
    walked = [trial.gait for trial in run.trials if trial.gait and trial.outcome == "walked"]
    speed_m_s = run.space.family.nominal_speed_m_s
    quickest_m_s = max(map(speed_m_s, [run.header.start, *walked]))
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
