"""Warm starts: what a method may know before its first trial."""

from pkgutil import resolve_name
from typing import Any

from robotrl.bench.objectives import objective_of
from robotrl.bench.problem import observation, problem_of
from robotrl.bench.trial import Bench
from robotrl.errors import InputError
from robotrl.gait.gait import Gait
from robotrl.gait.space import SearchSpace
from robotrl.journal.run import Run
from robotrl.journal.specs import TuneSpec
from robotrl.learn import METHODS


def gather_prior(
    bench: Bench, space: SearchSpace, start: Gait, spec: TuneSpec, earlier: Run | None
) -> dict[str, Any] | None:
    """Rehearses, and carries over an earlier run's walks, which overrule the rehearsal's."""
    if not (build := resolve_name(METHODS[spec.method])).uses_prior:
        if spec.rehearsed:
            raise InputError(
                f"--rehearse: {spec.method} cannot use a rehearsal's trials. Leave out --method, "
                "or tune in the twin first and give that run as --start."
            )
        return None
    problem, objective = problem_of(bench, space, start), objective_of(spec)
    prior: dict[str, Any] = {"warm_starts": []}
    if spec.rehearsed:
        from robotrl.workflows.rehearse import rehearse  # imports PyBullet

        twins = rehearse(build(problem), space, objective, spec.rehearsed, bench.operator)
        prior = {"warm_starts": [twins.warm_start()], "goal": twins.recommend().round(6).tolist()}
    trials = earlier.trials if earlier and isinstance(earlier.spec, TuneSpec) else []
    if walks := [trial for trial in trials if trial.outcome in ("walked", "fell")]:
        method = build(problem)
        for trial in walks:
            method.tell(observation(space, objective, trial))
        bench.operator.say(f"Carrying over {len(walks)} walks of the earlier run.")
        prior["warm_starts"].append(method.warm_start())
    return prior if prior["warm_starts"] else None
