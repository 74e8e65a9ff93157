"""Bayesian optimisation: gradient steps on a surrogate of all past trials. See docs/methods.md."""

from collections.abc import Sequence
from contextlib import ContextDecorator
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice

import numpy as np
from threadpoolctl import ThreadpoolController

from robotrl.learn.ensemble import Ensemble
from robotrl.learn.feasibility import Feasibility
from robotrl.learn.method import LEAST_GAIN, Array, Method, Observation, Problem, Proposal
from robotrl.learn.prior import WarmStart
from robotrl.learn.surrogate import Surrogate, relevant
from robotrl.learn.trust_region import TrustRegion

_DESIGN_EPSILON, _DESIGN_STEP = 0.04, 0.08
_TRIALS_PER_REFIT = 3
_PATIENCE, _REHEARSED_PATIENCE = 24, 10  # trials with no gain
_FEWEST_PATIENCES = 1.5
_LET_DOWN = 0.25  # a robot this far short of its twins is searched as if it had none
_HOPE = 0.25  # standard deviations granted to a rehearsed gait, in deciding to stop
_LED_TRIALS = 7
_RUNNERS_UP = 5  # gaits, among which one that may be kept as it is comes first
_LOGS = {False: "hyperparameters", True: "hyperparameters_alone"}
_ANSWERS_KEPT_FOR = 40  # trials

# Threads only slow matrices this small, and would make results depend on the number of cores.
_on_one_core: ContextDecorator = ThreadpoolController().wrap(limits=1, user_api="blas")


class Pooled(Method):
    """Steps uphill after every trial, and perturbs by upper confidence.

    The prior may hold a design's `twins`, and `warm_starts`, oldest first.
    """

    default_epsilon = 0.15
    default_step = 0.25
    uses_prior = True

    def __init__(self, problem: Problem) -> None:
        if problem.is_designed:
            epsilon, step = problem.epsilon or _DESIGN_EPSILON, problem.step or _DESIGN_STEP
            problem = replace(problem, epsilon=epsilon, step=step)
        super().__init__(problem)

    def remark(self) -> str | None:
        return None if self.problem.is_designed else super().remark()

    @_on_one_core
    def ask(self) -> Proposal:
        count = len(self.searches)
        # Twins hold the search to their own hills, so in time every other trial does without.
        is_alone = self._twins is not None and count >= _LED_TRIALS and count % 2 == 1
        surrogate = self._surrogate(count % _TRIALS_PER_REFIT == 0, is_alone)
        feasibility = self._feasibility(surrogate)
        region = TrustRegion(surrogate, feasibility, self.problem)
        centre = region.next_centre(self._last.centre, self.step * self._trust)
        rng = np.random.default_rng([self.problem.seed, len(self.searches)])
        point = region.perturbed(centre, self.epsilon * self._trust, rng)
        memory = {_LOGS[is_alone]: surrogate.logs, **feasibility.answers}
        return Proposal(
            point, centre, self._last.iteration + 1, *surrogate.gradient(centre), memory
        )

    @_on_one_core
    def recommend(self) -> Array:
        """The best gait that has walked, by what the whole surrogate says of it."""
        surrogate = self._surrogate()
        ranked = TrustRegion(surrogate, self._feasibility(surrogate), self.problem).best_walked()
        best = list(islice(filter(self.problem.walkable, ranked), _RUNNERS_UP))
        # A gait that is too hot to keep would be slowed, which can ruin it.
        return next(chain(filter(self.problem.may_keep, best), best), self.problem.start)

    @_on_one_core
    def is_done(self) -> bool:
        """Whether the latest trials have gained little, and no rehearsed gait promises more."""
        if len(self.searches) < _FEWEST_PATIENCES * (
            _REHEARSED_PATIENCE if self._twins else _PATIENCE
        ):
            return False
        surrogate = self._surrogate()

        def best(points: Sequence[Array] | Array, optimism: float = 0.0) -> float:
            return float(surrogate.acquisition(surrogate.trimmed(np.array(points)), optimism).max())

        tried = [self.problem.start, *(seen.point for seen in self.searches)]
        now, patience = best(tried), _PATIENCE
        size = surrogate.size(now, self._last.centre)
        if twins := self._twins:
            if best([*twins.safe_points, self.problem.start], _HOPE) - now > LEAST_GAIN * size:
                return False
            if twins.promise - now < _LET_DOWN * size:
                patience = _REHEARSED_PATIENCE
        has_waited = len(self.searches) >= _FEWEST_PATIENCES * patience
        return has_waited and now - best(tried[:-patience]) < LEAST_GAIN * size

    @_on_one_core
    def warm_start(self) -> WarmStart:
        """The walks and hyperparameters that another run can start from."""
        return self._surrogate(refit=True).warm_start()

    @cached_property
    def _twins(self) -> Ensemble | None:
        twins = self.problem.prior.twins
        return Ensemble(twins, self.problem) if twins else None

    @cached_property
    def _before(self) -> Surrogate | None:
        return Surrogate.warm_started(self.problem, self._twins)

    @cached_property
    def _before_alone(self) -> Surrogate | None:
        return Surrogate.warm_started(self.problem, self._twins, is_alone=True)

    def _surrogate(self, refit: bool = False, is_alone: bool = False) -> Surrogate:
        last = self._last
        walks = [seen for seen in self.references + self.searches if not seen.rejected]
        # With no baseline, what is expected of the start stands in for one.
        walks = walks or [self._imagined_start()]
        memories = (seen.proposal.memory for seen in reversed(self.searches[-2:]) if seen.proposal)
        logs = next(
            (memory[key] for memory in memories if (key := _LOGS[is_alone]) in memory), None
        )
        before = self._before_alone if is_alone else self._before
        return Surrogate(
            relevant(walks, last.centre), self.problem, before, logs, refit, self._twins, is_alone
        )

    def _imagined_start(self) -> Observation:
        start = self.problem.start
        metrics = {
            name: float(prior.from_latent(prior.mean(start[None]), start[None])[0])
            for name, prior in self.problem.score_model.priors.items()
        }
        return Observation(start, 0.0, metrics=metrics)

    def _feasibility(self, surrogate: Surrogate) -> Feasibility:
        recent = self.searches[-_ANSWERS_KEPT_FOR:]
        rehearsed = self._twins.safe_points if self._twins else ()
        walked = np.array([*(seen.point for seen in surrogate.walks), *rehearsed])
        return Feasibility(self.problem, walked, [s.proposal.memory for s in recent if s.proposal])
