"""Runs a rehearsal for a tuning run, stage by stage, from wherever its cache left off."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.specs import TuneSpec
from robotrl.bench.objectives import objective_named
from robotrl.bench.schedule import duration
from robotrl.bench.scoring import Scorer
from robotrl.bench.trial import Bench
from robotrl.gait.named import NamedGait
from robotrl.gait.space import SearchSpace
from robotrl.learn.ensemble import summarised
from robotrl.learn.method import Observation
from robotrl.learn.prior import Twins
from robotrl.learn.score_model import ScoreModel
from robotrl.tuning.rehearsal_cache import RehearsalCache
from robotrl.tuning.rehearse import Library, Rehearsal, Size
from robotrl.twin import pool as twin_pool


def rehearsed(
    bench: Bench, space: SearchSpace, start: NamedGait, spec: TuneSpec, model: ScoreModel
) -> Twins | None:
    """Rehearses, or finishes or reuses an earlier rehearsal. Returns what it showed."""
    size, say = Size.of(spec.rehearsed), bench.operator.say
    # Other objectives do not depend on the start, so their rehearsal serves any.
    keeps_speed = objective_named(spec.objective).keeps_speed
    first = start.parameters if keeps_speed else space.start.shaped(space.base.waveform)
    purpose = spec.objective, list(map(str, spec.limits)), first.stored(), size.twins, size.rounds
    cache = RehearsalCache(space, purpose, bench.own_objective)
    done, stages = cache.load(), size.rounds + 1
    if done.stages == stages:
        say(f"Using this robot's earlier rehearsal in {size.twins} twins.")
        return summarised(_observations(bench, space, spec, done.library), model)
    say(
        f"Rehearsing in {size.twins} simulated twins of this robot, which takes a few minutes the "
        "first time. The robot stays still. Ctrl-C keeps each finished stage, and --rehearse 0 "
        "skips it."
    )
    began_s, before = time.monotonic(), done.stages
    with _telling_what_is_kept(cache, stages), twin_pool.on_every_core(space.family) as pool:
        rehearsal = Rehearsal(space, size, model.trim[:1] if model.trim else (), pool)
        done.library = done.library or rehearsal.walked_by_all([first])
        observe = _observer(cache.noting_in(done), space, spec, done.library[0])

        def score(trial: Trial) -> float:
            return observe(trial).score

        while done.stages < stages:
            if done.stages:
                done.library += rehearsal.search(done.library, done.stages - 1, score)
            else:
                done.library += rehearsal.scatter(score)
            done.stages += 1
            cache.store(done)
            left_s = (time.monotonic() - began_s) / (done.stages - before) * (stages - done.stages)
            say(
                f"Rehearsed {done.stages / stages:.0%}"
                + f", {duration(left_s)} to go" * bool(left_s)
                + "."
            )
    return summarised(_observations(bench, space, spec, done.library), model)


@contextmanager
def _telling_what_is_kept(cache: RehearsalCache, stages: int) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as stop:
        kept = cache.load().stages  # it may not have been possible to store them
        stop.add_note(
            f"Stopped in the rehearsal, with {kept} of its {stages} stages kept. No trial was "
            "walked. To carry on, give the same command again. To go without, give --rehearse 0."
        )
        raise


def _observer(
    own: Callable[[Trial], float] | None, space: SearchSpace, spec: TuneSpec, baseline: list[Trial]
) -> Callable[[Trial], Observation]:
    """Scores twins' walks as the run will score the robot's, against their own baseline."""
    scores: dict[int, float] = {}

    def numbered(trial: Trial) -> Trial:
        if own is None or trial.outcome != "walked":
            return trial
        scores[number := len(scores) + 1] = own(trial)
        return trial.model_copy(update={"number": number})

    scorer = Scorer(spec, space, baseline[0].played, list(map(numbered, baseline)), scores)
    return lambda trial: scorer.observation(numbered(trial))


def _observations(
    bench: Bench, space: SearchSpace, spec: TuneSpec, library: Library
) -> list[list[Observation]]:
    observe = _observer(bench.own_objective, space, spec, library[0])
    return [list(map(observe, row)) for row in library]
