"""The robots and worlds of the benchmark, and how a recommended gait is scored."""

from contextlib import contextmanager
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

import robotrl
from robotrl.twin.world import load_world

ROBOTS = ("quad12", "bittle")
CASES = list(product(ROBOTS, ("lab", "worn")))
BUDGETS = (15, 30, 60)  # walks, whatever their purpose
REHEARSED_BUDGET = 20
SEEDS = range(1001, 1011)  # nothing was developed or tuned on these
MISLEADING = "misleading"  # the world in this folder
SCORING_WALKS = 4
EXACT = {"measuring_sd": 0.0, "battery_life_walks": None}
_FIRST_FRESH_TRIAL = 150  # past the longest search


class Subject(NamedTuple):
    """The seed fixes the individual robot."""

    robot: str
    world: str
    seed: int

    def load_world(self, **changes):
        own = Path(__file__).with_name(f"{self.world}.yaml")
        return load_world(own if own.exists() else self.world).model_copy(update=changes)


class UnitBench:
    """A connection whose gaits are points, each parameter running from 0 to 1."""

    def __init__(self, connection):
        self.connection = connection
        self.names = [parameter.name for parameter in connection.parameters]
        self._low, self._high, start = np.array(
            [
                (parameter.low, parameter.high, parameter.start)
                for parameter in connection.parameters
            ]
        ).T
        self.start = (start - self._low) / (self._high - self._low)

    def gait(self, point):
        values = self._low + (self._high - self._low) * np.asarray(point)
        return dict(
            zip(self.names, values.clip(self._low, self._high).round(6).tolist(), strict=True)
        )

    def walkable(self, point):
        return self.connection.walkable(self.gait(point))

    def trial(self, point):
        return self.connection.trial(self.gait(point))

    def skip(self, trials):
        """A trial's number fixes its noise, and a rejected gait takes a number without a walk."""
        corners = np.random.default_rng(0).integers(2, size=(1000, len(self.names)))
        unwalkable = next(corner for corner in corners if not self.walkable(corner))
        for _ in range(trials):
            self.trial(unwalkable)


@contextmanager
def open_bench(subject, **changes):
    with robotrl.connect(subject.robot, subject.load_world(**changes), subject.seed) as connection:
        yield UnitBench(connection)


def scores(subject, gaits, **changes):
    """Mean speeds on the same robot: fresh noise, a full battery and an exact measurement."""
    with open_bench(subject, **EXACT, **changes) as bench:
        bench.skip(_FIRST_FRESH_TRIAL)
        known = {}
        for gait in gaits:
            if (key := tuple(gait.values())) not in known:
                walks = [bench.connection.trial(gait) for _ in range(SCORING_WALKS)]
                known[key] = round(fmean(walk.speed_m_s for walk in walks), 4)
        return [known[tuple(gait.values())] for gait in gaits]
