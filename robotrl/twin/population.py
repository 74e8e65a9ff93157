"""A robot's twins, which are built once and then make quick walks by the thousand."""

import math
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count, islice
from threading import RLock
from typing import NamedTuple

import numpy as np

from robotrl.body.description import Body
from robotrl.body.motor import Array
from robotrl.gait.cycle import Cycle
from robotrl.twin.engines import load_engine, quickest_engine
from robotrl.twin.quick_walk import walk_abreast, walk_in_batch
from robotrl.twin.randomise import plausible_worlds, robot_seed
from robotrl.twin.simulation import Twin
from robotrl.twin.walk_summary import QuickWalk
from robotrl.twin.world import World

Walks = Mapping[Cycle, Mapping[str, float | None]]  # what a robot walked, and each walk's metrics

# Rougher than most robots, since a robot's own flaws are what topples it.
ROUGH = {"joint_offset_sd_deg": 2.0, "servo_sd": 0.08}
_KEPT_BATCHES = 5  # of twins, which take a third as long to build as to walk
_KEPT_WITHOUT_ENGINE = 256
_REMEMBERED = 4096  # answers
_SHARED = 2  # populations in a process
# How far a robot's readings usually are from those of the twin that is most like it.
_SPEED_SD, _SWAY_LOG_SD, _TILT_LOG_SD, _HEAT_LOG_SD = 0.15, 0.35, 0.35, 0.15
_SLOWEST_M_S = 0.05


class TwinSpec(NamedTuple):
    """One twin: a world, and the seed of its robot's own flaws.

    One that `stands_up` begins each walk at rest, as the robot does, which takes twice as long.
    That matters if it sags: its feet stay where they lay, and it may then tip on to its knees.
    """

    world: World
    seed: int
    stands_up: bool = False

    def built(self, body: Body, engine: str | None = None) -> Twin:
        twin = Twin(body, self.world, self.seed, engine=engine)
        twin.stands_up = self.stands_up
        return twin


Teams = Sequence[Sequence[TwinSpec]]  # of twins, which take the gaits in turn


def plausible_twins(body: Body, count: int, seed: int, **flaws: float) -> list[TwinSpec]:
    """Twins that cover all that the robot file leaves open. `flaws` are keys of their worlds."""
    rng = np.random.default_rng(seed)
    worlds = plausible_worlds(body, count, rng)
    return [TwinSpec(world.model_copy(update=flaws), robot_seed(rng)) for world in worlds]


class Population:
    """Walks one robot's twins in this process, many abreast. Threads take turns."""

    def __init__(self, body: Body, engine: str | None = None) -> None:
        self._body, self._engine = body, engine or quickest_engine()
        self._abreast = load_engine(self._engine).most_abreast
        self._kept: dict[tuple[TwinSpec, int], Twin] = {}  # by copy, with the latest used last
        self._known: OrderedDict[object, list[QuickWalk]] = OrderedDict()
        self._turn = RLock()
        self._without_engine = lru_cache(_KEPT_WITHOUT_ENGINE)(
            lambda spec: spec.built(body, self._engine).without_engine()
        )

    def walk(
        self, twins: Sequence[TwinSpec], cycles: Sequence[Cycle], least_s: float
    ) -> list[QuickWalk]:
        """The walk of `cycles[n]` in `twins[n]`, whatever else is in the batch. Twins may recur."""
        jobs, copies = list(zip(twins, cycles, strict=True)), _copy_numbers(twins)
        # The twins take turns, so that a batch needs few copies of any one.
        order, walks = sorted(range(len(jobs)), key=copies.__getitem__), dict[int, QuickWalk]()
        with self._turn:
            for first in range(0, len(order), self._abreast):
                places = order[first : first + self._abreast]
                specs, batch = zip(*(jobs[place] for place in places), strict=True)
                walked = walk_abreast(self._twins(specs), batch, least_s)
                walks.update(zip(places, walked, strict=True))
        return [walks[place] for place in range(len(jobs))]

    def walk_roughly(
        self, teams: Teams, cycles: Sequence[Cycle], least_s: float
    ) -> list[list[QuickWalk]]:
        """For each cycle, its walks in a team of twins, in simplified physics."""
        with self._turn:
            built = [list(map(self._without_engine, team)) for team in teams]
            rows = [built[place % len(built)] for place in range(len(cycles))]
            each = [cycle for cycle, row in zip(cycles, rows, strict=True) for _ in row]
            walks = iter(walk_in_batch([twin for row in rows for twin in row], each, least_s))
        return [list(islice(walks, len(row))) for row in rows]

    def walk_in_each(
        self, twins: Sequence[TwinSpec], cycle: Cycle, least_s: float
    ) -> list[QuickWalk]:
        return self.walk_each_in_each(twins, [cycle], least_s)[0]

    def walk_each_in_each(
        self, twins: Sequence[TwinSpec], cycles: Sequence[Cycle], least_s: float
    ) -> list[list[QuickWalk]]:
        """For each cycle, its walk in each twin. The answers are remembered."""
        keys = [(tuple(twins), c.angles_rad.tobytes(), c.period_s, least_s) for c in cycles]
        with self._turn:
            new = {k: each for k, each in zip(keys, cycles, strict=True) if k not in self._known}
            repeated = [cycle for cycle in new.values() for _ in twins]
            walks = iter(self.walk([*twins] * len(new), repeated, least_s))
            self._known.update({key: list(islice(walks, len(twins))) for key in new})
            rows = [self._known[key] for key in keys]
            for key in keys:
                self._known.move_to_end(key)
            while len(self._known) > _REMEMBERED:
                self._known.popitem(last=False)
        return rows

    def misfits(self, twins: Sequence[TwinSpec], walks: Walks, least_s: float) -> Array:
        """How unlike the robot each twin walked: infinitely, if it fell where that did not."""
        total = np.zeros(len(twins))
        for cycle, metrics in walks.items():
            total += [misfit(each, metrics) for each in self.walk_in_each(twins, cycle, least_s)]
        return total

    def close(self) -> None:
        with self._turn:
            self._keep_only(0)

    def _twins(self, specs: Sequence[TwinSpec]) -> list[Twin]:
        """A twin for each, with a copy for each time that one recurs."""
        twins = []
        for key in zip(specs, _copy_numbers(specs), strict=True):
            twin = self._kept.pop(key, None) or key[0].built(self._body, self._engine)
            self._kept[key] = twin
            twins.append(twin)
        self._keep_only(_KEPT_BATCHES * self._abreast)
        return twins

    def _keep_only(self, most: int) -> None:
        while len(self._kept) > most:
            self._kept.pop(next(iter(self._kept))).close()


_shared: dict[tuple[str, str], Population] = {}


def population_of(body: Body) -> Population:
    """This process's population of a robot, in the quickest engine. Raises `NoEngine`."""
    key = repr(body.mechanics), quickest_engine()
    _shared[key] = _shared.pop(key) if key in _shared else Population(body)
    if len(_shared) > _SHARED:
        _shared.pop(next(iter(_shared))).close()
    return _shared[key]


def _copy_numbers(twins: Sequence[TwinSpec]) -> list[int]:
    """For each twin, how many times it has come before."""
    counters = defaultdict[TwinSpec, Iterator[int]](count)
    return [next(counters[twin]) for twin in twins]


def misfit(walk: QuickWalk, metrics: Mapping[str, float | None]) -> float:
    """The sum of the squared errors of a twin's walk, in standard deviations."""
    if walk.fell:
        return math.inf
    speed_m_s = metrics["speed_m_s"] or 0.0
    errors = [(walk.speed_m_s - speed_m_s) / (_SPEED_SD * max(abs(speed_m_s), _SLOWEST_M_S))]
    if sway_deg := metrics.get("sway_deg"):
        errors.append(math.log(math.degrees(walk.sway_rad) / sway_deg) / _SWAY_LOG_SD)
    if tilt_rad := metrics.get("tilt_rad"):
        errors.append(math.log(walk.max_tilt_rad / tilt_rad) / _TILT_LOG_SD)
    if heat := metrics.get("servo_heat"):
        errors.append(math.log(walk.heats.max() / heat) / _HEAT_LOG_SD)
    return math.hypot(*errors) ** 2
