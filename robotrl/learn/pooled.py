"""Finite differences, pooled over every past trial. docs/methods.md describes it."""

from contextlib import ContextDecorator
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from robotrl.learn.bandit import FINALISTS, Standings, bandit_trials
from robotrl.learn.landscape import Landscape, Lesson, relevant
from robotrl.learn.limits import Limits
from robotrl.learn.method import Array, Method, Observation, Proposal
from robotrl.learn.moves import CAUTION, Moves
from robotrl.learn.surface import Texture

_TRIALS_PER_REFIT = 3
_RECOVERY_TRIALS = 20
_REFUSALS_KEPT_FOR = 40  # trials
_FINALISTS_APART = 0.15  # in the texture's lengths; nearer gaits are one gait, for a bandit

# Threads only slow matrices this small, and would make results depend on the number of cores.
_on_one_core: ContextDecorator = ThreadpoolController().wrap(limits=1, user_api="blas")


class Pooled(Method):
    """The prior holds `lessons`, oldest first, and may hold a rehearsed `goal`."""

    default_epsilon = 0.15
    default_step = 0.25
    uses_prior = True

    def ask(self) -> Proposal:
        if len(self.searches) < self.brief.trials - bandit_trials(self.brief.trials):
            return self.ask_several(1)[0]
        return self._ask_finalist()

    @_on_one_core
    def _ask_finalist(self) -> Proposal:
        landscape, final = self._landscape(refit=True), self._last.memory.get("final")
        if not final or final["trials"] != self.brief.trials:
            final = self._final(landscape)
        standings, points = self._standings(landscape, final), np.array(final["points"])
        chosen, leader = points[standings.next_finalist()], points[standings.ranking()[0]]
        return self._proposals(landscape, [chosen], leader, final=final)[0]

    @_on_one_core
    def ask_several(self, count: int) -> list[Proposal]:
        """One step, and perturbations of its end that can be walked at the same time."""
        landscape = self._landscape(refit=len(self.searches) % _TRIALS_PER_REFIT < count)
        limits = self._limits(landscape)
        moves = Moves(landscape, limits, self.brief.start)
        centre = moves.next_centre(self._last.centre, self.step * self._nerve, self._goal)
        rng = np.random.default_rng([self.brief.seed, len(self.searches)])
        points = [moves.perturbed(centre, self.epsilon * self._nerve, rng) for _ in range(count)]
        return self._proposals(landscape, points, centre, refused=limits.refused)

    @_on_one_core
    def recommend(self) -> Array:
        landscape = self._landscape()
        final = self._last.memory.get("final") or self._final(landscape)
        ranked = np.array(final["points"])[self._standings(landscape, final).ranking()]
        # A faster walk may since have made the runway too short for it.
        return next(filter(self.brief.walkable, ranked), self.brief.start)

    @_on_one_core
    def lesson(self) -> Lesson:
        """What another run can start from."""
        return self._landscape(refit=True).lesson()

    @property
    def _last(self) -> Proposal:
        last = self.searches[-1].proposal if self.searches else None
        return last or Proposal(self.brief.start, self.brief.start, 0)

    @property
    def _nerve(self) -> float:
        """Each fall halves the step and the perturbations, and they grow back as it recedes."""
        recent = reversed(self.searches[-_RECOVERY_TRIALS:])
        shaken = sum(1 - age / _RECOVERY_TRIALS for age, seen in enumerate(recent) if seen.fell)
        return float(0.5**shaken)

    @property
    def _goal(self) -> Array | None:
        return np.array(prior["goal"]) if (prior := self.brief.prior) and "goal" in prior else None

    def _landscape(self, refit: bool = False) -> Landscape:
        last = self._last
        walks = [seen for seen in self.references + self.searches if not seen.rejected]
        # With no baseline, the start's pace stands in for one.
        walks = walks or [Observation(self.brief.start, self.brief.speed_scale_m_s)]
        before = Landscape.taught(self.brief)
        texture = Texture.from_logs(last.memory["texture"]) if "texture" in last.memory else None
        return Landscape(relevant(walks, last.centre), self.brief, before, texture, refit)

    def _limits(self, landscape: Landscape) -> Limits:
        recent = {
            seen.proposal.iteration: seen.proposal
            for seen in self.searches[-_REFUSALS_KEPT_FOR:]
            if seen.proposal
        }
        refused = [point for asked in recent.values() for point in asked.memory.get("refused", ())]
        walked = np.array([seen.point for seen in landscape.walks])
        return Limits(self.brief.walkable, landscape.pace, walked, refused)

    def _proposals(
        self, landscape: Landscape, points: list[Array], centre: Array, **memory: Any
    ) -> list[Proposal]:
        gradient, sd = landscape.speed.gradient(centre)
        memory["texture"] = landscape.texture.logs.tolist()
        iteration = self._last.iteration + 1
        return [Proposal(point, centre, iteration, gradient, sd, memory) for point in points]

    def _final(self, landscape: Landscape) -> dict[str, Any]:
        """The current gait and the best that have been walked, as long as they differ."""
        moves = Moves(landscape, self._limits(landscape), self.brief.start)
        centre = moves.next_centre(self._last.centre, self.step * self._nerve, self._goal)
        chosen = [centre]
        for point in moves.best_walked():
            apart = np.linalg.norm((chosen - point) / landscape.texture.lengths, axis=1).min()
            if apart > _FINALISTS_APART and self.brief.walkable(point):
                chosen.append(point)
            if len(chosen) == FINALISTS:
                break
        points = np.round(chosen, 6).tolist()
        return {"points": points, "after": len(self.searches), "trials": self.brief.trials}

    def _standings(self, landscape: Landscape, final: dict[str, Any]) -> Standings:
        """The landscape gives the speeds, so that a fading or swapped battery favours none."""
        points = np.array(final["points"])
        walks = np.ones(len(points))
        for seen in reversed(self.searches):  # not by place, which moves if one is voided
            if not (seen.proposal and seen.proposal.memory.get("final") == final):
                break
            walks[np.linalg.norm(points - seen.point, axis=1).argmin()] += 1
        noise_m_s = landscape.texture.noise * landscape.pace(points)[0]
        return Standings(landscape.worth(points, -CAUTION), walks, noise_m_s)
