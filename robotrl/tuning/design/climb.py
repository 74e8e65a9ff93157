"""One search by CMA-ES, from one gait, in twins that are drawn afresh for each generation.

It searches in simplified physics, and its best gait is then walked in the engine. Each walk's heat
is compared with that twin's own at the last review of all of them. So a few twins at a time can
hold the search to a rule that is about them all.
"""

import math
from collections import deque
from collections.abc import Generator, Iterator

import numpy as np
from numpy.typing import NDArray

from robotrl.gait.gait import Gait
from robotrl.gait.space import SearchSpace
from robotrl.learn.method import Array
from robotrl.tuning.design.evolution import Evolution
from robotrl.tuning.design.review import MERIT, Aim, Reviewed
from robotrl.twin.pool import TwinPool

GENERATIONS_PER_REVIEW = 9
_SPREAD = 1.3  # times the usual one
_COOLING = 0.6  # of a search, over which a gait that began too hot is brought to the aim
_DRAWS = 4  # for each offspring, since the legs cannot play them all
_AVERAGED = 8  # generations, since each one's twins pull the mean their own way
_HARD_SHARE = 0.2  # of the twins, which tilt most. Each gentle gait walks in one of them
_BUCKLED_HEAT = 1.4
# For the logarithm of the heat over its aim.
_STIFFNESS, _STEEPEST = 6.0, 0.3  # of its cost
_MOST_ERROR, _GAIN, _PRICES = 0.15, 1.5, (0.03, 2.0)  # of the controller of its price
_NEAR_ENOUGH, _ROOM_TO_SPARE = 0.012, -0.3  # below the second, it is not heat that limits the gait
_ADJUSTMENTS, _STRIDES, _HEAT_PER_STRIDE = 2, (0.88, 1.05), 1.4  # the last is a power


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
        self._found = [origin]  # and then each later review, in simplified physics
        spreads, seed = _SPREAD * space.spreads, int(rng.integers(2**31))
        covariance = np.array(origin.covariance or np.diag(spreads**2))
        self._search = Evolution(space.point(space.base), covariance, aim.twins.offspring, seed)
        self._usual_spread = float(np.exp(np.log(spreads).mean()))
        self._price = origin.heat_price
        self._bias: float | None = None  # of the simplified physics' heat, as a logarithm
        self._allowance = max(origin.excess, 0)  # over the aim, for now
        self._heats = np.ones(len(aim.everyone))  # at the last review
        self._hardest = np.arange(len(aim.searched))

    def run(self, generations: int, breadths: tuple[float, float]) -> Iterator[int]:
        """Yields the generations done whenever it waits for walks, so that others may go on.

        `breadths` are the shares of a fresh search's spread that it begins and ends with.
        """
        if not generations:
            return
        search = self._search
        means = deque([search.mean.copy()], _AVERAGED)
        yield from self._review(list(means), 0)
        for done, breadth in enumerate(np.linspace(*breadths, generations).tolist()):
            share = (done + 1) / generations
            self._allowance = max(self._origin.excess, 0) * max(1 - share / _COOLING, 0)
            search.set_spread(breadth * self._usual_spread)
            leader = yield from self._generation(done)
            means.append(search.mean.copy())
            if (generations - 1 - done) % GENERATIONS_PER_REVIEW == 0:
                recent = list(means)[-1 - done // _AVERAGED :]  # fewer while it still moves fast
                # The mean of playable gaits may itself be just out of reach.
                yield from self._review([np.mean(recent, axis=0), leader], done + 1)
        learnt = {"heat_price": self._price, "covariance": search.covariance.tolist()}
        self.best = max(self._origin, *self._finalists(), key=MERIT).model_copy(update=learnt)

    def _finalists(self) -> Iterator[Reviewed]:
        """The best gait, in the engine. The last search adds its latest, and fits their heat."""
        aim, space, found = self._aim, self._space, self._found[1:]
        ends = [max(found, key=MERIT), found[-1]] if found else []
        for gait in dict.fromkeys(each.gait for each in ends[: 1 + aim.is_final]):
            latest = self._in_engine(gait)
            yield latest
            for _ in range(_ADJUSTMENTS * aim.is_final):
                share = float(np.clip(math.exp(-latest.excess / _HEAT_PER_STRIDE), *_STRIDES))
                fitted = space.gait(space.shortened(space.point(latest.gait), share))
                is_new = fitted != latest.gait and abs(latest.excess) > _NEAR_ENOUGH
                if not is_new or latest.excess < _ROOM_TO_SPARE or space.family.objection(fitted):
                    break
                latest = self._in_engine(fitted)
                yield latest

    def _in_engine(self, gait: Gait) -> Reviewed:
        return self._aim.reviewed(gait, self._pool.walk_in_each(self._aim.everyone, gait))

    def _review(self, points: list[Array], done: int) -> Iterator[int]:
        """Walks the first playable point in every twin, and sets the price of heat by that."""
        aim = self._aim
        job = self._pool.try_roughly(self._space, points, 1, [aim.everyone])
        yield done
        for place, walks in job.result().items():
            gait = self._space.gait(points[place])
            if self._bias is None:
                self._bias = aim.reviewed(gait, walks).excess - self._origin.excess
            self._heats = np.array([walk.heats.max() for walk in walks])
            self._hardest = np.argsort([-walk.max_tilt_rad for walk in walks[: len(aim.searched)]])
            walks = [each._replace(heats=each.heats / math.exp(self._bias)) for each in walks]
            latest = aim.reviewed(gait, walks)
            self._found += [latest] * bool(done)
            error = np.clip(latest.excess - self._allowance, -_MOST_ERROR, _MOST_ERROR)
            self._price = float(np.clip(self._price * math.exp(_GAIN * error), *_PRICES))
            self.best = max(self.best, latest, key=MERIT)

    def _generation(self, done: int) -> Generator[int, None, Array]:
        """Walks one generation, and returns its best point.

        It walks in teams, each with twins of its own, and a gait is scored against its team.
        """
        aim, search, count = self._aim, self._search, self._search.population_size
        teams, everyone, scored = self._teams(), aim.everyone, aim.twins.per_gait
        drawn = [search.ask() for _ in range(_DRAWS * count)]
        twins = [[everyone[each] for each in team] for team in teams]
        job = self._pool.try_roughly(self._space, drawn, count, twins)
        yield done
        tried, scores = job.result(), np.full(len(drawn), -math.inf)
        for first, team in enumerate(teams[: len(tried)]):
            places = list(tried)[first :: len(teams)]
            heats = np.array([[walk.heats.max() for walk in tried[place]] for place in places])
            totals = [sum(map(aim.judge.score, tried[place][:scored])) for place in places]
            totals -= self._heat_costs(heats, team).sum(axis=1)
            scores[places] = totals - np.median(totals)
        points: list[Array] = [drawn[place] for place in np.argsort(-scores, kind="stable")[:count]]
        # By rank, so that straying past a bound costs the same whatever the objective's size.
        strays = np.square(points - np.clip(points, 0, 1)).sum(axis=1)
        costs = np.arange(count) / count + 10 * strays
        search.tell(list(zip(points, costs.tolist(), strict=True)))
        return points[0]

    def _teams(self) -> NDArray[np.intp]:
        """A row of places in `everyone` for each team. Any hot judge in it only counts for heat."""
        aim, searched = self._aim, len(self._aim.searched)
        groups = [self._hardest[: math.ceil(_HARD_SHARE * searched)]] * aim.is_gentle
        by_heat = np.argsort(self._heats[:searched])
        groups += np.array_split(by_heat, aim.twins.per_gait - len(groups))
        if not aim.twins.are_like_judges:
            hottest = searched + np.argsort(-self._heats[searched:])
            groups.append(hottest[: math.ceil(_HARD_SHARE * len(hottest))])
        return np.array([self._rng.choice(group, aim.twins.teams) for group in groups]).T

    def _heat_costs(self, heats: Array, team: NDArray[np.intp]) -> Array:
        """The cost steepens past the aim, or the search would swing from too hot to too cool.

        The hottest twins count most, since the limit is on them. It is not on the crooked ones.
        """
        weights, latest = np.square(self._heats.clip(0, _BUCKLED_HEAT)), self._found[-1]
        usual = weights[: len(self._aim.twins.usual)]
        searched = len(self._aim.searched)
        weights[self._aim.uncrooked : searched] = np.median(usual)
        weights /= (weights[:searched] if self._aim.twins.are_like_judges else weights).mean()
        excess = np.log(heats / self._heats[team]) + latest.excess - self._allowance
        below = np.expm1(_STIFFNESS * excess.clip(None, 0)) / _STIFFNESS
        above = excess.clip(0) + _STIFFNESS / 2 * np.square(excess.clip(0, _STEEPEST))
        price = self._price * self._aim.judge.size(latest.score)
        costs: Array = price * weights[team] * (below + above)
        return costs
