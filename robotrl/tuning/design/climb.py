"""One search by CMA-ES, from one gait, in twins that are drawn afresh for each generation."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from cmaes import CMA
from pydantic import BaseModel

from robotrl.gait.cycle import Cycle
from robotrl.gait.family import Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.space import SearchSpace
from robotrl.learn.method import Array
from robotrl.tuning.design.judging import Judge
from robotrl.tuning.design.twins import DesignTwins
from robotrl.twin.forecast import kept_strain
from robotrl.twin.pool import TwinPool
from robotrl.twin.population import TwinSpec

OFFSPRING, TWINS_PER_GAIT = 16, 2
GENERATIONS_PER_REVIEW = 22
_DRAWS = 6  # of one offspring, to find one that the legs can play
_MOST_EXCUSED_HEAT = 1.4  # a twin that runs hotter has buckled
_SPEED_PER_HEAT = 0.4  # as a power
_BURDENED_HEAT = 0.95


class Reviewed(BaseModel):
    """A gait, and how it did in all the twins."""

    gait: Gait
    merit: float  # its mean score
    promise: float  # what that might be, were it slowed or hurried to the limit of heat
    value: float  # its median, in the objective's own terms
    strain: float  # its heat, as a share of what a kept gait may have
    fall_share: float
    broken: list[str]  # the limits that it breaks in most twins


@dataclass(frozen=True)
class Climb:
    """What a search is held to. With `is_burdened`, one twin of each pair is a burdened one."""

    pool: TwinPool
    twins: DesignTwins
    judge: Judge
    most_strain: float
    is_burdened: bool = False

    def review(self, gait: Gait, cycle: Cycle) -> tuple[Reviewed, Array]:
        """Walks a gait in every twin. Also returns the heat that each of `_searched` may have.

        That is its heat now, scaled to where the judges would be at their limit. So two twins are
        enough to hold the next generations to a rule that is about all of them.
        """
        usual, everyone = len(self.twins.usual), [*self._searched, *self.twins.judges]
        walks = self.pool.walk(everyone, [cycle] * len(everyone))
        heats, searched = np.array([walk.heats.max() for walk in walks]), len(self._searched)
        strain = kept_strain(heats[searched:])
        allowed = np.minimum(heats[:searched] * self.most_strain / strain, _MOST_EXCUSED_HEAT)
        allowed[usual:] = allowed[usual:].clip(0, _BURDENED_HEAT)
        scores = list(map(self.judge.score, walks, allowed))
        groups = (scores[:usual], scores[usual:]) if self.is_burdened else (scores,)
        values = [self.judge.value(walk) for walk in walks[:usual] if not walk.fell]
        unheated = float(np.mean([self.judge.score(walk, math.inf) for walk in walks[:searched]]))
        reviewed = Reviewed(
            gait=gait,
            promise=unheated + abs(unheated) * (strain**-_SPEED_PER_HEAT - 1),
            merit=float(np.mean([np.mean(group) for group in groups])),
            value=float(np.median(values or [0.0])),
            strain=strain,
            broken=self.judge.broken_limits(walks[:usual]),
            fall_share=float(np.mean([walk.fell for walk in walks[searched:]])),
        )
        return reviewed, allowed

    def run(
        self,
        space: SearchSpace,
        spreads: Array,
        generations: int,
        rng: np.random.Generator,
        on_generation: Callable[[Reviewed], None],
    ) -> Reviewed:
        """Climbs from the space's base, and returns the best gait that was reviewed on the way."""
        best, allowed = self.review(space.base, space.family.cycle(space.base))
        search = CMA(
            space.point(space.base),
            1.0,
            seed=int(rng.integers(2**31)),
            population_size=OFFSPRING,
            cov=np.diag(spreads**2),
        )
        for left in reversed(range(generations)):
            leader = self._generation(search, space, allowed, rng)
            if left % GENERATIONS_PER_REVIEW == 0:
                # The mean of playable gaits may itself be just out of reach.
                point = search.mean if _cycle_at(space, search.mean) else leader
                if cycle := _cycle_at(space, point):
                    latest, allowed = self.review(space.gait(point), cycle)
                    best = max(best, latest, key=lambda each: each.merit + each.promise)
            on_generation(best)
        return best

    @property
    def _searched(self) -> list[TwinSpec]:
        return self.twins.usual + self.twins.burdened * self.is_burdened

    def _generation(
        self, search: CMA, space: SearchSpace, allowed: Array, rng: np.random.Generator
    ) -> Array:
        """Walks one generation in the same two twins, and returns its best point."""
        usual = len(self.twins.usual)
        pair = rng.choice(usual, TWINS_PER_GAIT, replace=False).tolist()
        if self.is_burdened:
            pair[1] = usual + rng.integers(len(self.twins.burdened))
        points, cycles = zip(*(_offspring(search, space) for _ in range(OFFSPRING)), strict=True)
        playable = [place for place, cycle in enumerate(cycles) if cycle]
        scores = np.full(OFFSPRING, -math.inf)
        scores[playable] = self._scores([cycles[place] for place in playable], pair, allowed)
        # By rank, so that straying past a bound costs the same whatever the objective's size.
        costs = np.argsort(np.argsort(-scores, kind="stable")) / OFFSPRING
        costs += [np.square(point - point.clip(0, 1)).sum() * 10 for point in points]
        search.tell(list(zip(points, costs.tolist(), strict=True)))
        leader: Array = points[scores.argmax()]
        return leader

    def _scores(self, cycles: Sequence[Cycle], pair: list[int], allowed: Array) -> Array:
        places = np.repeat(pair, len(cycles))
        twins = self._searched
        walks = self.pool.walk([twins[place] for place in places], [*cycles] * len(pair))
        scores: Array = np.reshape(list(map(self.judge.score, walks, allowed[places])), (2, -1))
        means: Array = scores.mean(axis=0)
        return means


def _offspring(search: CMA, space: SearchSpace) -> tuple[Array, Cycle | None]:
    for draw in count(1):
        point = search.ask()
        cycle = _cycle_at(space, point)
        if cycle or draw == _DRAWS:
            break
    return point, cycle


def _cycle_at(space: SearchSpace, point: Array) -> Cycle | None:
    try:
        return space.family.cycle(space.gait(point))
    except Unwalkable:
        return None
