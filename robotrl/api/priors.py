"""What a method may know before its first trial."""

from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from robotrl.bench.run import Run
from robotrl.bench.trial import Bench
from robotrl.bench.tuning import observation, plain_brief
from robotrl.errors import InputError
from robotrl.gait.routine import Routine
from robotrl.learn import METHODS

_FURTHEST = 1.5  # in ranges from the middle of the bounds; further off is another robot's gait


def gather_prior(
    bench: Bench, start: Routine, method: str, rehearse: int, earlier: Run | None
) -> dict[str, Any] | None:
    """An earlier run's lesson comes last, so that it overrules a rehearsal's."""
    if not resolve_name(METHODS[method]).uses_prior:
        if rehearse:
            raise InputError(
                f"--rehearse: {method} cannot use a rehearsal's trials. Leave out --method, or "
                "tune in the twin first and give that run as --start."
            )
        return None
    prior: dict[str, Any] = {"warm_starts": []}
    if rehearse:
        from robotrl.api.rehearsal import rehearsed  # imports SciPy and PyBullet

        twins = rehearsed(bench, plain_brief(bench, start), rehearse)
        prior = {"warm_starts": [twins.warm_start()], "goal": twins.recommend().round(6).tolist()}
    if earlier and (lesson := _lesson(earlier, bench, start)):
        prior["warm_starts"].append(lesson)
    return prior if prior["warm_starts"] else None


def _lesson(earlier: Run, bench: Bench, start: Routine) -> dict[str, Any] | None:
    from robotrl.learn.pooled import Pooled

    walks = [
        # Its robot file may have been edited since, which moves the bounds.
        replace(observation(earlier, trial), point=bench.space.point(trial.gait))
        for trial in earlier.trials
        if trial.outcome in ("walked", "fell") and trial.gait
    ]
    walks = [walk for walk in walks if abs(walk.point - 0.5).max() <= _FURTHEST]
    if not (earlier.header.search and walks):
        return None
    method = Pooled(plain_brief(bench, start))
    for walk in walks:
        method.tell(walk)
    bench.operator.say(f"Carrying over {len(walks)} walks of the earlier run.")
    return method.warm_start()
