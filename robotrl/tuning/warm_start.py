"""Carries an earlier run's walks over to a new one."""

from dataclasses import replace
from pkgutil import resolve_name

from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import TuneSpec
from robotrl.bench.problem import problem_of
from robotrl.bench.scoring import Scorer
from robotrl.bench.screen import Screen
from robotrl.bench.trial import Bench
from robotrl.gait.named import NamedGait
from robotrl.gait.space import SearchSpace
from robotrl.learn import METHODS
from robotrl.learn.prior import Prior


def carried_over(
    bench: Bench, space: SearchSpace, start: NamedGait, spec: TuneSpec, earlier: Run | None
) -> Prior | None:
    """An earlier run's walks, for a method that can use them."""
    if not earlier or spec.own_code or not resolve_name(METHODS[spec.method]).uses_prior:
        return None
    if not (earlier.config.port or earlier.config.engine):  # the old twin was too quick
        return None
    if not (walks := _comparable_walks(earlier, space)):
        return None
    scorer = Scorer(spec, space, start.parameters)
    problem = problem_of(bench, scorer, start, Screen(bench, space, start))
    method = resolve_name(METHODS[spec.method])(problem)
    for trial in walks:  # their proposals are points of another search space
        method.tell(replace(scorer.observation(trial), proposal=None))
    bench.operator.say(f"Carrying over {len(walks)} walks of the earlier run.")
    return Prior(warm_starts=[method.warm_start()])


def _comparable_walks(earlier: Run, space: SearchSpace) -> list[Trial]:
    """An earlier search's walks, less those that differ in a parameter which is now fixed."""
    return [
        trial
        for trial in (earlier.trials if isinstance(earlier.spec, TuneSpec) else ())
        if trial.gait and trial.outcome in ("walked", "fell") and space.holds(trial.gait)
    ]
