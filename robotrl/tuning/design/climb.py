"""One search by CMA-ES, from one gait, in twins that are drawn afresh for each generation.

It searches in simplified physics, and its best gaits are then walked in the engine. Heat has a
price, which rises or falls until the judges are at their limit. So a few twins at a time can hold
the search to a rule that is about all of them.
"""

import math
from collections import deque
from collections.abc import Generator, Iterator
from heapq import nlargest
from operator import attrgetter

import numpy as np
from cmaes import CMA

from robotrl.gait.space import SearchSpace
from robotrl.learn.method import Array
from robotrl.tuning.design.review import Aim, Reviewed
from robotrl.twin.pool import TwinPool

GENERATIONS_PER_REVIEW = 7
_SPREAD = 1.3  # times the usual one, at first
_SETTLING = 0.6  # of the spread that the last search takes over
_COVARIANCE_DRAWS = 3000  # by which the next stage takes over what this one has learnt
_DRAWS = 4  # for each offspring, since the legs cannot play them all
_AVERAGED = 8  # generations, since each one's twins pull the mean their own way
_GENERATIONS_PER_FINALIST = 35
_HARD_SHARE = 0.2  # of the twins. One of the hardest walks in each generation
_BUCKLED_HEAT = 1.4
# The price's controller, for the logarithm of the heat over its aim.
_MOST_ERROR, _INTEGRAL_GAIN, _GAIN, _PRICES = 0.3, 0.7, 2.0, (0.05, 3.0)


class Climb:
    """Climbs from a reviewed gait, which is the space's base. `best` is where it has got to."""

    def __init__(
        self,
        pool: TwinPool,
        aim: Aim,
        space: SearchSpace,
        origin: Reviewed,
        rng: np.random.Generator,
    ) -> None:
        self._pool, self._aim, self._space, self._rng = pool, aim, space, rng
        self.best = self._origin = origin
        self._search = CMA(
            space.point(space.base),
            _SETTLING if aim.is_final else 1.0,
            seed=int(rng.integers(2**31)),
            population_size=aim.offspring,
            cov=np.array(origin.covariance or np.diag((_SPREAD * space.spreads) ** 2)),
        )
        self._usual_price, self._price = origin.heat_price, 0.0
        self._bias: float | None = None  # of the simplified physics' heat, as a logarithm
        self._found: list[Reviewed] = []
        self._by_heat = self._hardest = np.arange(len(aim.searched))

    def run(self, generations: int) -> Iterator[int]:
        """Yields the generations done whenever it waits for walks, so that others may go on."""
        means = deque([self._search.mean.copy()], _AVERAGED)
        if generations:
            yield from self._review(list(means), 0)
        for done in range(generations):
            leader = yield from self._generation(done)
            means.append(self._search.mean.copy())
            if (generations - 1 - done) % GENERATIONS_PER_REVIEW == 0:
                # The mean of playable gaits may itself be just out of reach.
                recent = list(means)[-1 - done // 3 :]
                yield from self._review([np.mean(recent, axis=0), leader], done + 1)
        self.best = self._origin
        for each in nlargest(
            math.ceil(generations / _GENERATIONS_PER_FINALIST),
            self._found[1:],
            key=attrgetter("merit"),
        ):
            walks = self._pool.walk_in_each(self._aim.everyone, each.gait)
            price = {"heat_price": each.heat_price}
            judged = self._aim.reviewed(each.gait, walks).model_copy(update=price)
            self.best = max(self.best, judged, key=attrgetter("merit"))
        if generations > _AVERAGED:
            covariance = np.cov(
                [self._search.ask() for _ in range(_COVARIANCE_DRAWS)], rowvar=False
            )
            self.best = self.best.model_copy(
                update={"covariance": np.atleast_2d(covariance).tolist()}
            )

    def _review(self, points: list[Array], done: int) -> Iterator[int]:
        """Walks the first playable point in every twin, and sets the price of heat by that."""
        aim = self._aim
        job = self._pool.try_roughly(self._space, points, 1, aim.everyone)
        yield done
        for place, walks in job.result().items():
            gait = self._space.gait(points[place])
            if self._bias is None:
                self._bias = aim.reviewed(gait, walks).excess - self._origin.excess
            walks = [each._replace(heats=each.heats / math.exp(self._bias)) for each in walks]
            latest, searched = aim.reviewed(gait, walks), walks[: len(aim.searched)]
            self._by_heat = np.argsort([walk.heats.max() for walk in searched])
            self._hardest = np.argsort(list(map(aim.ease, searched)))
            error = float(np.clip(latest.excess, -_MOST_ERROR, _MOST_ERROR))
            price = float(np.clip(self._usual_price * math.exp(_INTEGRAL_GAIN * error), *_PRICES))
            latest.heat_price = self._usual_price = price
            self._price = price * math.exp(_GAIN * error) * aim.judge.size(latest.score)
            self._found.append(latest)
            self.best = max(self.best, latest, key=attrgetter("merit"))

    def _generation(self, done: int) -> Generator[int, None, Array]:
        """Walks one generation in the same few twins, and returns its best point."""
        aim, search, count = self._aim, self._search, self._search.population_size
        hard = self._hardest[: math.ceil(_HARD_SHARE * len(self._hardest))]
        groups = [hard, *np.array_split(self._by_heat, aim.per_gait - 1)]
        twins = [aim.searched[self._rng.choice(group)] for group in groups]
        drawn = [search.ask() for _ in range(_DRAWS * count)]
        job = self._pool.try_roughly(self._space, drawn, count, twins)
        yield done
        scores = {
            place: sum(aim.judge.score(w) - self._price * _heat_cost(w.heats.max()) for w in walks)
            for place, walks in job.result().items()
        }
        ranked = sorted(range(len(drawn)), key=lambda place: -scores.get(place, -math.inf))
        points: list[Array] = [drawn[place] for place in ranked[:count]]
        # By rank, so that straying past a bound costs the same whatever the objective's size.
        strays = np.square(points - np.clip(points, 0, 1)).sum(axis=1)
        costs = np.arange(count) / count + 10 * strays
        search.tell(list(zip(points, costs.tolist(), strict=True)))
        return points[0]


def _heat_cost(heat: float) -> float:
    """It grows quickly, since the limit is on the hottest twins, but not once one has buckled."""
    bearable = min(heat, _BUCKLED_HEAT)
    return bearable**3 * (1 / 3 + math.log(heat / bearable))
