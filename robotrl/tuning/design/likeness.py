"""Twins that walk as a robot did, when that was far slower than its file suggests."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.specs import Design
from robotrl.body.description import Body
from robotrl.gait.gait import Gait
from robotrl.runs.predictions import Walks, speed_m_s
from robotrl.tuning.design.twins import CROOKED, DesignTwins
from robotrl.twin.forecast import judges_of
from robotrl.twin.pool import TwinPool
from robotrl.twin.population import ROUGH, TwinSpec, misfit, plausible_twins
from robotrl.twin.randomise import scaled

_DRAWS = 16  # for each twin that is kept
# The most by which each key of a plausible twin is multiplied.
_BURDENS = {
    "mass_scale": 1.45,
    "servo_speed_scale": 0.75,
    "servo_torque_scale": 0.85,
    "servo_band_scale": 3.0,
}
_SOFTER = {"servo_band_scale": 1.3}  # than a few walks can rule out


class FirstWalks(NamedTuple):
    """What the robot has walked of the start and its first designs."""

    gaits: Sequence[Walks]  # less falls
    designs: Sequence[Design]  # those that it has tried, gentlest first

    @property
    def steady_designs(self) -> list[Gait]:
        walked = {walks[0].played for walks in self.gaits}
        return [design.gait for design in self.designs if design.gait in walked]


def twins_like(body: Body, gaits: Sequence[Walks], count: int, pool: TwinPool) -> DesignTwins:
    """Of many burdened twins, those that walked most like the robot, and some softer copies."""
    rng, drawn = np.random.default_rng(0), list[TwinSpec]()
    for world, seed, _ in plausible_twins(body, _DRAWS * count, seed=7, **ROUGH):
        burden = {key: most ** rng.random() for key, most in _BURDENS.items()}
        drawn.append(TwinSpec(scaled(world, burden), seed, stands_up=True))
    rows = [pool.walk_in_each(drawn, walks[0].played) for walks in gaits]
    readings = list(map(_readings, gaits))
    misfits = [sum(map(misfit, column, readings)) for column in zip(*rows, strict=True)]
    likest = [drawn[place] for place in np.argsort(misfits, kind="stable")[:count]]
    softer = [each._replace(world=scaled(each.world, _SOFTER)) for each in likest]
    crooked = [each._replace(world=each.world.model_copy(update=CROOKED)) for each in likest[::4]]
    judges = judges_of(body)[: 4 * count]
    return DesignTwins(likest + softer[::2], softer[1::2], crooked, judges, are_like_judges=False)


def _readings(walks: Sequence[Trial]) -> dict[str, float | None]:
    return walks[-1].sensed | {"speed_m_s": speed_m_s(walks), "tilt_rad": walks[-1].max_tilt_rad}
