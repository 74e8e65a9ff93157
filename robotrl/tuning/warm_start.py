"""Warm starts: what a method may know before its first trial."""

from dataclasses import replace
from pkgutil import resolve_name

from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import TuneSpec, is_own
from robotrl.bench.problem import problem_of
from robotrl.bench.scoring import Scorer
from robotrl.bench.screen import Screen
from robotrl.bench.trial import Bench
from robotrl.gait.named import NamedGait
from robotrl.gait.space import SearchSpace
from robotrl.learn import METHODS
from robotrl.learn.prior import Prior

_NO_TWIN_WALKED = (
    "No gait stayed on its feet in the twins, so the search goes on without them. Check the robot "
    "file's masses and servo."
)


def gather_prior(
    bench: Bench, space: SearchSpace, start: NamedGait, spec: TuneSpec, earlier: Run | None
) -> Prior | None:
    """Rehearses, and carries over an earlier run's walks, which overrule the rehearsal's."""
    if is_own(spec.method) or not (build := resolve_name(METHODS[spec.method])).uses_prior:
        return None
    scorer = Scorer(spec, space, start.parameters)
    problem = problem_of(bench, scorer, start, Screen(bench, space, start))
    twins = None
    if spec.rehearsed:
        from robotrl.tuning.rehearsal_stages import rehearsed  # it is slow to import

        twins = rehearsed(bench, space, start, spec, problem.score_model)
        if twins is None:
            bench.notices.append(_NO_TWIN_WALKED)
    if earlier and not earlier.config.port and (twins or not earlier.config.engine):
        earlier = None  # one twin must not overrule many, and the old twin was too quick
    if earlier and not spec.own_code and (walks := _comparable_walks(earlier, space)):
        method = build(problem)
        for trial in walks:  # their proposals are points of another search space
            method.tell(replace(scorer.observation(trial), proposal=None))
        bench.operator.say(f"Carrying over {len(walks)} walks of the earlier run.")
        return Prior(twins, [method.warm_start()])
    return Prior(twins) if twins else None


def _comparable_walks(earlier: Run, space: SearchSpace) -> list[Trial]:
    """An earlier search's walks, less those that differ in a parameter which is now fixed."""
    return [
        trial
        for trial in (earlier.trials if isinstance(earlier.spec, TuneSpec) else ())
        if trial.gait and trial.outcome in ("walked", "fell") and space.holds(trial.gait)
    ]
