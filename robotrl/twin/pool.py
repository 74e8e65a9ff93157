"""Walks in many twins, on every core. The results do not depend on how many cores there are."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from robotrl.bench.journal.records import Trial
from robotrl.body.description import Body
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait import Gait
from robotrl.twin.engines import load_engine, quickest_engine
from robotrl.twin.forecast import Forecast
from robotrl.twin.population import TwinSpec
from robotrl.twin.quick_walk import quick_walk
from robotrl.twin.simulation import Twin
from robotrl.twin.workers import worker_processes

_MEASURED_S = 1.2


class TwinPool:
    """Runs jobs for one robot. By default it does so in this process."""

    def __init__(self, body: Body, mapper: Callable[..., Iterator[Any]] = map) -> None:
        load_engine(quickest_engine())  # so that a missing one is reported here
        self._robot, self._map = body.model_dump_json(exclude_none=True), mapper

    def walk(self, jobs: Sequence[tuple[TwinSpec, Sequence[Gait]]]) -> list[list[Trial]]:
        """Has each twin walk its gaits. One that the robot cannot play is rejected."""
        return list(self._map(partial(_walk, self._robot), jobs))

    def first_walkable(self, lists: Sequence[Sequence[Gait]], count: int) -> list[list[int]]:
        """The places in each list of the first gaits that the guard would pass."""
        return list(self._map(partial(_first_walkable, self._robot, count), lists))


@contextmanager
def on_every_core(body: Body) -> Iterator[TwinPool]:
    with worker_processes() as workers:
        # Not `workers.map`, which cancels its jobs on Ctrl-C, and loky then prints a traceback.
        def mapped(function: Callable[[Any], Any], jobs: Sequence[Any]) -> Iterator[Any]:
            return (job.result() for job in [workers.submit(function, each) for each in jobs])

        yield TwinPool(body, mapped)


@lru_cache(1)
def _family(robot: str) -> GaitFamily:
    return GaitFamily(Body.model_validate_json(robot))


@lru_cache(1)
def _forecast(robot: str) -> Forecast:
    return Forecast(_family(robot))


@lru_cache(256)
def _cycle(robot: str, gait: Gait) -> Cycle | None:
    try:
        cycle = _family(robot).cycle(gait)
    except Unwalkable:
        return None
    return None if _family(robot).demand.overheating(cycle) else cycle


def _walk(robot: str, job: tuple[TwinSpec, Sequence[Gait]]) -> list[Trial]:
    individual, gaits = job
    with closing(Twin(_family(robot).body, *individual, engine=quickest_engine())) as twin:
        return [_trial(twin, gait, _cycle(robot, gait)) for gait in gaits]


def _trial(twin: Twin, gait: Gait, cycle: Cycle | None) -> Trial:
    if cycle is None:
        return Trial(outcome="rejected", gait=gait)
    walk = quick_walk(twin, cycle, _MEASURED_S)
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


def _first_walkable(robot: str, count: int, gaits: Sequence[Gait]) -> list[int]:
    def passes(place: int) -> bool:
        if (cycle := _cycle(robot, gaits[place])) is None:
            return False
        try:
            _forecast(robot).require_cool(cycle)
        except Unwalkable:
            return False
        return True

    return list(islice(filter(passes, range(len(gaits))), count))
