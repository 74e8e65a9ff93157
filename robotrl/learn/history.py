"""The walks of a classic rule's search, sorted into iterations."""

import math

from robotrl.learn.drift import Drift
from robotrl.learn.method import Array, Observation
from robotrl.learn.ranking import Iterate, Iteration, Ranking

FEWEST_WALKS, MOST_WALKS = 2, 4  # of an iterate, before its probes


class History:
    """Files each walk under its iteration and its iterate. It chooses nothing."""

    def __init__(self, start: Array, probes: int, score_scale: float) -> None:
        self.probes = probes  # in a whole iteration
        self.start = Iterate(start)
        self.iterates = {_key(start): self.start}
        self.iterations: dict[int, Iteration] = {}  # by number
        self._score_scale = score_scale
        self._lowest = math.inf
        self._references: list[Observation] = []
        self._drift: Drift | None = None  # of the references so far, once it is needed

    def add(self, observation: Observation) -> None:
        if observation.walked:
            self._lowest = min(self._lowest, observation.score)
        if (asked := observation.proposal) is None:
            self.start.walks.append(observation)
            self._references.append(observation)
            self._drift = None
            return
        iterate = self.iterates.setdefault(_key(asked.centre), Iterate(asked.centre))
        if asked.memory.get("role") == "final":
            iterate.walks.append(observation)
            return
        if asked.iteration not in self.iterations:
            self.iterations[asked.iteration] = Iteration(asked, iterate)
            if origin := self.iterations.get(asked.memory.get("from", 0)):
                origin.alphas.append(asked.memory["alpha"])
                origin.iterate.steps += 1
        iteration = self.iterations[asked.iteration]
        # The first release stored no roles.
        if asked.memory.get("role") != "probe" and (asked.point == asked.centre).all():
            iteration.walks.append(observation)
            iterate.walks.append(observation)
            return
        iteration.probes.append(observation)
        if len(iteration.probes) == self.probes:
            iterate.measured = iteration
            if len(iterate.walks) < FEWEST_WALKS:  # too few to rank it by, so these count
                iterate.walks += iteration.probes

    def ranking(self) -> Ranking:
        """Scores the walks with all that is known by now of the battery and of the worst walk."""
        lowest = self._lowest if math.isfinite(self._lowest) else 0.0
        self._drift = self._drift or Drift(self._references)
        return Ranking(list(self.iterates.values()), self._drift, lowest - self._score_scale)


def _key(point: Array) -> tuple[float, ...]:
    return tuple(point.round(6).tolist())  # as the journal rounds it
