"""Twins of one robot that walk in this process, and remember their walks."""

import math
import weakref
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from robotrl.body.description import Body
from robotrl.body.motor import Array
from robotrl.gait.cycle import Cycle
from robotrl.twin.engines import quickest_engine
from robotrl.twin.quick_walk import QuickWalk, quick_walk
from robotrl.twin.randomise import plausible_worlds, robot_seed
from robotrl.twin.simulation import Twin
from robotrl.twin.world import World

Walks = Mapping[Cycle, Mapping[str, float | None]]  # what a robot walked, and each walk's metrics

_REMEMBERED = 256  # walks of each twin
# How far a robot's readings usually are from those of the twin that is most like it.
_SPEED_SD, _SWAY_LOG_SD, _HEAT_LOG_SD = 0.15, 0.35, 0.15
_SLOWEST_M_S = 0.05


class TwinSpec(NamedTuple):
    """One twin: a world, and the seed of its robot's own flaws."""

    world: World
    seed: int


def plausible_twins(body: Body, count: int, seed: int, **flaws: float) -> list[TwinSpec]:
    """Twins that cover all that the robot file leaves open. `flaws` are keys of their worlds."""
    rng = np.random.default_rng(seed)
    worlds = plausible_worlds(body, count, rng)
    return [TwinSpec(world.model_copy(update=flaws), robot_seed(rng)) for world in worlds]


class Member:
    """One twin, and the walks that it has made."""

    def __init__(self, body: Body, spec: TwinSpec) -> None:
        twin = Twin(body, *spec, engine=quickest_engine())
        weakref.finalize(self, twin.close)

        @lru_cache(_REMEMBERED)
        def walk(angles: bytes, period_s: float, least_s: float) -> QuickWalk:
            angles_rad = np.frombuffer(angles).reshape(-1, len(body.joints))
            return quick_walk(twin, Cycle(angles_rad, period_s), least_s)

        self._walk = walk

    def walk(self, cycle: Cycle, least_s: float) -> QuickWalk:
        return self._walk(cycle.angles_rad.tobytes(), cycle.period_s, least_s)


def misfits(twins: Sequence[Member], walks: Walks, least_s: float) -> Array:
    """How unlike the robot each twin walked. It is infinite for one that fell where it did not."""
    return np.array(
        [
            sum(_misfit(twin.walk(cycle, least_s), metrics) for cycle, metrics in walks.items())
            for twin in twins
        ],
        dtype=float,
    )


def _misfit(walk: QuickWalk, metrics: Mapping[str, float | None]) -> float:
    if walk.fell:
        return math.inf
    speed_m_s = metrics["speed_m_s"] or 0.0
    errors = [(walk.speed_m_s - speed_m_s) / (_SPEED_SD * max(abs(speed_m_s), _SLOWEST_M_S))]
    if sway_deg := metrics.get("sway_deg"):
        errors.append(math.log(math.degrees(walk.sway_rad) / sway_deg) / _SWAY_LOG_SD)
    if heat := metrics.get("servo_heat"):
        errors.append(math.log(walk.heats.max() / heat) / _HEAT_LOG_SD)
    return math.hypot(*errors) ** 2
