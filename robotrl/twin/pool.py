"""Walks in many twins, on every core. The results do not depend on how many cores there are."""

import signal
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager, nullcontext, suppress
from functools import lru_cache
from multiprocessing import parent_process

import numpy as np

# Unlike the standard library's pool, its workers do not run the user's script again.
from loky import ProcessPoolExecutor, cpu_count

from robotrl.bench.journal.records import Trial
from robotrl.body.description import Body
from robotrl.body.motor import Array
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.space import SearchSpace
from robotrl.twin.population import Population, Teams, TwinSpec, population_of
from robotrl.twin.walk_summary import QuickWalk

_Tried = dict[int, list[QuickWalk]]  # by a point's place, its walk in each twin
_MEASURED_S = 1.2
_ROUGHLY_S = 1.0  # with less, a search finds gaits that do well only in their first cycle
_IDLE_S = 60  # so that no worker outlives a killed run for long
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_MOST_WALKERS = 4  # each holds over 200 MB, and smaller batches are slower


class TwinPool:
    """Walks one robot's twins. With no workers, it does so in this process."""

    def __init__(self, family: GaitFamily, workers: Executor | None = None) -> None:
        self._family, self._population = family, population_of(family.body)
        self._robot, self._workers = family.body.model_dump_json(exclude_none=True), workers
        self._shares = min(cpu_count(), _MOST_WALKERS)
        self._known = defaultdict[Gait, dict[TwinSpec, QuickWalk]](dict)

    def walk(self, twins: Sequence[TwinSpec], cycles: Sequence[Cycle]) -> list[QuickWalk]:
        """The walk of `cycles[n]` in `twins[n]`."""
        if self._workers is None:
            return self._population.walk(twins, cycles, _MEASURED_S)
        shares = range(self._shares)
        parts = [slice(first, None, self._shares) for first in shares]
        # Not `map`, which cancels its jobs on Ctrl-C, and loky then prints a traceback.
        jobs = [self._workers.submit(_walk, self._robot, twins[p], cycles[p]) for p in parts]
        done = [job.result() for job in jobs]
        return [done[place % self._shares][place // self._shares] for place in range(len(twins))]

    def walk_in_each(self, twins: Sequence[TwinSpec], gait: Gait) -> list[QuickWalk]:
        """The gait's walk in each twin. Each walk is remembered."""
        known = self._known[gait]
        new = [twin for twin in twins if twin not in known]
        known.update(zip(new, self.walk(new, [self._family.cycle(gait)] * len(new)), strict=True))
        return [known[twin] for twin in twins]

    def try_roughly(
        self, space: SearchSpace, points: Sequence[Array], count: int, teams: Teams
    ) -> Future[_Tried]:
        """Has one worker walk the first `count` playable points, in simplified physics."""
        if self._workers:
            return self._workers.submit(_try_roughly, space, np.array(points), count, teams)
        done = Future[_Tried]()
        done.set_result(_try_roughly(space, np.array(points), count, teams))
        return done

    def trials(self, gaits: Sequence[Gait], twins: Sequence[TwinSpec]) -> list[list[Trial]]:
        """For each gait, its trial in each twin. One that the robot cannot play is rejected."""
        cycles = {}
        for gait in gaits:
            with suppress(Unwalkable):
                cycles[gait] = self._family.cycle(gait)
        walks = self.walk([t for t in twins for _ in cycles], [*cycles.values()] * len(twins))
        rows = {gait: walks[place :: len(cycles)] for place, gait in enumerate(cycles)}
        return [
            [as_trial(walk, gait) for walk in rows.get(gait, ())]
            or [Trial(outcome="rejected", gait=gait)] * len(twins)
            for gait in gaits
        ]


def as_trial(walk: QuickWalk, gait: Gait) -> Trial:
    if walk.fell:
        return Trial(outcome="fell", gait=gait)
    return Trial(
        outcome="walked",
        gait=gait,
        speed_m_s=round(walk.speed_m_s, 4),
        turn_rad_s=round(walk.turn_rad_s, 4),
        sway_rad=round(walk.sway_rad, 5),
        power_w=round(walk.power_w, 3),
        servo_heat=round(float(walk.heats.max()), 3),
        stride_time_s=round(walk.time_s, 2),
        max_tilt_rad=round(walk.max_tilt_rad, 3),
        tracking_rms_rad=walk.tracking_rms_rad.round(3).tolist(),
    )


@contextmanager
def on_every_core(family: GaitFamily) -> Iterator[TwinPool]:
    """A pool with workers, unless this process is itself a worker, as in a study."""
    with nullcontext() if parent_process() else worker_processes(_MOST_WALKERS) as workers:
        yield TwinPool(family, workers)


@contextmanager
def worker_processes(most: int | None = None) -> Iterator[Executor]:
    """Starts a worker for each core. Leaving the block kills them, whatever they are doing."""
    workers = ProcessPoolExecutor(
        min(cpu_count(), most or cpu_count()),
        timeout=_IDLE_S,
        initializer=signal.signal,  # Ctrl-C is for this process to handle
        initargs=(signal.SIGINT, signal.SIG_IGN),
        env=_ONE_THREAD,
    )
    try:
        yield workers
    finally:
        workers.shutdown(kill_workers=True)


def _walk(robot: str, twins: Sequence[TwinSpec], cycles: Sequence[Cycle]) -> list[QuickWalk]:
    return _population(robot).walk(twins, cycles, _MEASURED_S)


def _try_roughly(space: SearchSpace, points: Array, count: int, teams: Teams) -> _Tried:
    cycles = {}
    for place, point in enumerate(points):
        with suppress(Unwalkable):
            cycles[place] = space.family.cycle(space.gait(point))
        if len(cycles) == count:
            break
    walks = population_of(space.family.body).walk_roughly(teams, [*cycles.values()], _ROUGHLY_S)
    return dict(zip(cycles, walks, strict=True))


@lru_cache(1)
def _population(robot: str) -> Population:
    return population_of(Body.model_validate_json(robot))
