"""The default method: gradient steps on a surrogate of all past trials. See docs/methods.md."""

from contextlib import ContextDecorator
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from robotrl.learn.bandit import FINALISTS, Finalists, bandit_trials
from robotrl.learn.feasibility import Feasibility
from robotrl.learn.method import Array, Method, Observation, Proposal
from robotrl.learn.surrogate import Surrogate, WarmStart, relevant
from robotrl.learn.trust_region import CAUTION, TrustRegion

_TRIALS_PER_REFIT = 3
_RECOVERY_TRIALS = 20
_REFUSALS_KEPT_FOR = 40  # trials
_FINALISTS_APART = 0.15  # in the kernel's lengths; nearer gaits are one gait, for a bandit

# Threads only slow matrices this small, and would make results depend on the number of cores.
_on_one_core: ContextDecorator = ThreadpoolController().wrap(limits=1, user_api="blas")


class Pooled(Method):
    """Steps uphill after every trial, perturbs by upper confidence, and ends with a bandit.

    The prior holds `warm_starts`, oldest first, and may hold a rehearsed `goal`.
    """

    default_epsilon = 0.15
    default_step = 0.25
    uses_prior = True

    def ask(self) -> Proposal:
        if len(self.searches) < self.problem.trials - bandit_trials(self.problem.trials):
            return self.ask_several(1)[0]
        return self._ask_finalist()

    @_on_one_core
    def _ask_finalist(self) -> Proposal:
        surrogate, final = self._surrogate(refit=True), self._last.memory.get("final")
        if not final or final["trials"] != self.problem.trials:
            final = self._final(surrogate)
        finalists, points = self._finalists(surrogate, final), np.array(final["points"])
        chosen, leader = points[finalists.next_finalist()], points[finalists.ranking()[0]]
        return self._proposals(surrogate, [chosen], leader, final=final)[0]

    @_on_one_core
    def ask_several(self, count: int) -> list[Proposal]:
        """Takes one step, and proposes perturbations of its end that can walk at once."""
        surrogate = self._surrogate(refit=len(self.searches) % _TRIALS_PER_REFIT < count)
        feasibility = self._feasibility(surrogate)
        region = TrustRegion(surrogate, feasibility, self.problem)
        centre = region.next_centre(self._last.centre, self.step * self._trust, self._goal)
        rng = np.random.default_rng([self.problem.seed, len(self.searches)])
        points = [region.perturbed(centre, self.epsilon * self._trust, rng) for _ in range(count)]
        return self._proposals(surrogate, points, centre, refused=feasibility.refused)

    @_on_one_core
    def recommend(self) -> Array:
        surrogate = self._surrogate()
        final = self._last.memory.get("final") or self._final(surrogate)
        ranked = np.array(final["points"])[self._finalists(surrogate, final).ranking()]
        # The runway or the robot may since have changed, so that no finalist can be walked.
        others = TrustRegion(surrogate, self._feasibility(surrogate), self.problem).best_walked()
        return next(filter(self.problem.walkable, [*ranked, *others]), self.problem.start)

    @_on_one_core
    def warm_start(self) -> WarmStart:
        """The walks and hyperparameters that another run can start from."""
        return self._surrogate(refit=True).warm_start()

    @property
    def _last(self) -> Proposal:
        last = self.searches[-1].proposal if self.searches else None
        return last or Proposal(self.problem.start, self.problem.start, 0)

    @property
    def _trust(self) -> float:
        """The trust region's scale. Each fall halves it, and it grows back as the fall recedes."""
        recent = reversed(self.searches[-_RECOVERY_TRIALS:])
        shaken = sum(1 - age / _RECOVERY_TRIALS for age, seen in enumerate(recent) if seen.fell)
        return float(0.5**shaken)

    @property
    def _goal(self) -> Array | None:
        return (
            np.array(prior["goal"]) if (prior := self.problem.prior) and "goal" in prior else None
        )

    def _surrogate(self, refit: bool = False) -> Surrogate:
        last = self._last
        walks = [seen for seen in self.references + self.searches if not seen.rejected]
        # With no baseline, what is expected of the start stands in for one.
        walks = walks or [self._imagined_start()]
        before = Surrogate.warm_started(self.problem)
        logs = last.memory.get("hyperparameters")
        return Surrogate(relevant(walks, last.centre), self.problem, before, logs, refit)

    def _imagined_start(self) -> Observation:
        start = self.problem.start
        metrics = {
            name: float(prior.from_latent(prior.mean(start[None]), start[None])[0])
            for name, prior in self.problem.score_model.priors.items()
        }
        return Observation(start, 0.0, metrics=metrics)

    def _feasibility(self, surrogate: Surrogate) -> Feasibility:
        recent = {
            seen.proposal.iteration: seen.proposal
            for seen in self.searches[-_REFUSALS_KEPT_FOR:]
            if seen.proposal
        }
        refused = [point for asked in recent.values() for point in asked.memory.get("refused", ())]
        walked = np.array([seen.point for seen in surrogate.walks])
        return Feasibility(self.problem.walkable, self.problem.nominal_speeds, walked, refused)

    def _proposals(
        self, surrogate: Surrogate, points: list[Array], centre: Array, **memory: Any
    ) -> list[Proposal]:
        gradient, sd = surrogate.gradient(centre)
        memory["hyperparameters"] = surrogate.logs
        iteration = self._last.iteration + 1
        return [Proposal(point, centre, iteration, gradient, sd, memory) for point in points]

    def _final(self, surrogate: Surrogate) -> dict[str, Any]:
        """Chooses the finalists: the current gait, and the best walked ones that differ."""
        region = TrustRegion(surrogate, self._feasibility(surrogate), self.problem)
        centre = region.next_centre(self._last.centre, self.step * self._trust, self._goal)
        chosen = [centre]
        for point in region.best_walked():
            apart = np.linalg.norm((chosen - point) / surrogate.lengths, axis=1).min()
            if apart > _FINALISTS_APART and self.problem.walkable(point):
                chosen.append(point)
            if len(chosen) == FINALISTS:
                break
        points = np.round(chosen, 6).tolist()
        return {"points": points, "after": len(self.searches), "trials": self.problem.trials}

    def _finalists(self, surrogate: Surrogate, final: dict[str, Any]) -> Finalists:
        """Rates the finalists by the surrogate, so that a fading battery favours none."""
        points = np.array(final["points"])
        walks = np.ones(len(points))
        for seen in reversed(self.searches):  # not by place, which moves if one is voided
            if not (seen.proposal and seen.proposal.memory.get("final") == final):
                break
            walks[np.linalg.norm(points - seen.point, axis=1).argmin()] += 1
        return Finalists(surrogate.acquisition(points, -CAUTION), walks, surrogate.noise(points[0]))
