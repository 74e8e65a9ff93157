"""A rehearsal: searches in many plausible twins, whose best gaits then walk in all of them.

It knows the robot file, and nothing of the bench. docs/methods.md describes it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from robotrl.bench.journal.records import Trial
from robotrl.gait.gait import Gait
from robotrl.gait.space import SearchSpace
from robotrl.learn.evolution import OFFSPRING, PARENTS, Evolution
from robotrl.learn.method import Array
from robotrl.twin.pool import TwinPool
from robotrl.twin.population import ROUGH, plausible_twins

Library = list[list[Trial]]  # a row for each gait, with its walk in each twin
Score = Callable[[Trial], float]

_MOST_TWINS, _FEWEST_TWINS = 24, 4
_TWINS_PER_SEARCH = 2
_GENERATIONS = 4  # in a round
_SCATTERED = 48  # random gaits for each search to start from
_KEPT = 2  # gaits of each search, in a round
_FIRST_SPREAD, _LAST_SPREAD = 0.24, 0.08  # of each range


@dataclass(frozen=True)
class Size:
    """How a rehearsal spends its walks."""

    twins: int
    rounds: int

    @classmethod
    def of(cls, walks: int) -> "Size":
        pairs = round((walks / 40) ** 0.5)
        twins = min(max(_TWINS_PER_SEARCH * pairs, _FEWEST_TWINS), _MOST_TWINS)
        scattering, each_round = cls(twins, 0).walks, cls(twins, 1).walks - cls(twins, 0).walks
        return cls(twins, max(round((walks - scattering) / each_round), 0))

    @property
    def searches(self) -> int:
        return self.twins // _TWINS_PER_SEARCH

    @property
    def walks(self) -> int:
        shared = _KEPT * self.twins
        return self.searches * (
            _SCATTERED + shared + self.rounds * (_GENERATIONS * OFFSPRING + shared)
        )


class Rehearsal:
    """Each round begins from the library alone, so an interrupted rehearsal can carry on."""

    def __init__(
        self, space: SearchSpace, size: Size, fixed: Sequence[int], pool: TwinPool
    ) -> None:
        """`fixed` are parameters that only the robot itself can set, such as its trim."""
        self._space, self._size, self._pool = space, size, pool
        self._twins = plausible_twins(space.family.body, size.twins, seed=4, **ROUGH)
        self._start = space.point(space.start)
        self._is_free = ~np.isin(np.arange(len(self._start)), fixed)

    def walked_by_all(self, gaits: Sequence[Gait]) -> Library:
        return self._pool.trials(gaits, self._twins)

    def scatter(self, score: Score) -> Library:
        """Tries random gaits, and returns rows for the best of each search."""
        shape = self._size.searches, _SCATTERED, len(self._start)
        points = np.where(self._is_free, np.random.default_rng(5).random(shape), self._start)
        best = self._best(list(points), 0, score, _KEPT)
        return self.walked_by_all([self._space.gait(point) for point in np.vstack(best)])

    def search(self, library: Library, number: int, score: Score) -> Library:
        """Runs a round of searches, and returns rows for where they ended."""
        rng, rounds = np.random.default_rng([6, number]), self._size.rounds
        lengths = self._space.lengths**0.5
        spread = _FIRST_SPREAD * (_LAST_SPREAD / _FIRST_SPREAD) ** (number / max(rounds - 1, 1))
        searches = [
            Evolution(centre, spread * lengths * self._is_free, rng)
            for centre in self._origins(library, score, is_shared=2 * number >= rounds)
        ]
        for generation in range(_GENERATIONS):
            best = self._best([each.offspring() for each in searches], generation, score, PARENTS)
            for each, parents in zip(searches, best, strict=True):
                each.select(parents)
        ends = [
            [self._space.gait(point) for point in (each.centre, *parents)]
            for each, parents in zip(searches, best, strict=True)
        ]
        return self.walked_by_all([gait for gaits in ends for gait in gaits[:_KEPT]])

    def _origins(self, library: Library, score: Score, is_shared: bool) -> list[Array]:
        """Each search's best gait so far. Early on no two share one, to explore several hills."""
        points = np.array([self._space.point(row[0].played) for row in library])
        scores = np.array([list(map(score, row)) for row in library])
        own = scores.reshape(len(library), -1, _TWINS_PER_SEARCH).mean(axis=2)
        merits, origins = own + scores.mean(axis=1, keepdims=True), []
        for search in range(self._size.searches):
            origins.append(points[best := merits[:, search].argmax()])
            if not is_shared:
                merits[best] = -np.inf
        return origins

    def _best(self, batches: list[Array], turn: int, score: Score, count: int) -> list[Array]:
        """Walks each search's points in one of its twins, and returns the best walkable ones."""
        twins = self._twins[turn % _TWINS_PER_SEARCH :: _TWINS_PER_SEARCH]
        gaits = [list(map(self._space.gait, points)) for points in batches]
        orders = [
            sorted(
                (place for place, trial in enumerate(trials) if trial.outcome == "walked"),
                key=[-score(trial) for trial in trials].__getitem__,
            )
            for twin, own in zip(twins, gaits, strict=True)
            for trials in [[row[0] for row in self._pool.trials(own, [twin])]]
        ]
        return [points[order][:count] for points, order in zip(batches, orders, strict=True)]
