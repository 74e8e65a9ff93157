"""What the two classic rules share: walk a gait, probe around it, step, and go back on a loss."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from robotrl.learn.edge import SHARES, Edge
from robotrl.learn.gradient import Gradient
from robotrl.learn.history import FEWEST_WALKS, MOST_WALKS, History
from robotrl.learn.method import (
    LEAST_GAIN,
    Array,
    Method,
    Observation,
    Problem,
    Proposal,
    without_outward,
)
from robotrl.learn.ranking import Iterate, Iteration, Ranking

_CLEAR = 2.0  # a lead, in standard errors
_EARLY_LOSS = 3.0  # likewise; larger, since one bad veer must not condemn a gait
_LIKELY = 1.0  # likewise, over a design, which has the twins' word as well
_PATIENCE, _DESIGN_PATIENCE = 2, 1  # gradients that led to no gain
_TRIES = 2  # steps along one gradient, before it is measured again
_EDGE_TRIES = 9  # many, since a gradient took so many walks
_STEPS_PER_HALVING = 4  # from one gait, since the first few may have lost by noise alone
_MOST_RUNNERS_UP = 16  # since it is slow to ask whether a gait may be kept
_SHORTENINGS = (1, -1, 0.5, -0.5, 0.25, -0.25)  # of a probe that would be rejected


class Sizes(NamedTuple):
    """How far a rule nudges and steps, as shares of each range."""

    epsilon: float
    step: float
    longest_step: float = math.inf


class Estimate(NamedTuple):
    """The gradient, the direction that follows from it, and the numbers that led to both."""

    gradient: Array
    direction: Array
    working: dict[str, Any]


class IteratedMethod(Method):
    """Steps to theta + alpha x the rule's direction, and keeps the iterate that walked best.

    A proposal's memory holds `epsilon`, the `best` point so far and its own `role`: a walk of
    the centre, a probe (of that `row` of signs), or a walk in the final.
    If its centre came from a step, it also holds that `alpha`, the iteration it came `from`,
    and the parameters that were `held` back. The first proposal after a step holds the step's
    `working` too, since a later battery or correction would change the scores that it used.
    """

    overshoots_peaks = searches_wide = True
    wide_sizes: ClassVar[Sizes]
    design_sizes: ClassVar[Sizes]  # near a sharp peak
    narrow_sizes: ClassVar[Sizes]  # of a stored run that began within the usual bounds
    walks_centre: ClassVar[bool]  # whether the rule itself needs a walk of the unmoved gait

    def __init__(self, problem: Problem) -> None:
        self._sizes = self.sizes(problem.is_wide, problem.is_designed, problem.step)
        self.default_epsilon, self.default_step, _ = self._sizes
        self._widening = 2 if problem.is_wide else 1
        self.largest_epsilon /= self._widening
        super().__init__(problem)
        self._history = self.new_history(problem.start, problem.score_scale)
        self._next: Iteration | None = None  # kept until the next walk, since a step is slow
        self._start, self._probes = self._history.start, self._history.probes
        self._iterates, self._iterations = self._history.iterates, self._history.iterations

    @classmethod
    def sizes(cls, is_wide: bool, is_designed: bool, step: float | None) -> Sizes:
        """The defaults for such a run, with the user's step if there is one."""
        usual = cls.wide_sizes if is_wide else cls.narrow_sizes
        sizes = cls.design_sizes if is_designed else usual
        return sizes._replace(step=step or sizes.step)

    @classmethod
    def new_history(cls, start: Array, score_scale: float) -> History:
        return History(start, len(cls._signs(np.random.default_rng(0), len(start))), score_scale)

    @classmethod
    def next_signs(cls, iteration: Iteration, seed: int) -> Array:
        """Which way the iteration's next probe moves each parameter, unless a bound turns it."""
        rng = np.random.default_rng([seed, iteration.opening.iteration])
        signs: Array = cls._signs(rng, len(iteration.opening.centre))[_next_row(iteration)]
        return signs

    @classmethod
    def estimate(cls, iteration: Iteration, ranking: Ranking, epsilon: float) -> Estimate:
        """What the rule makes of an iteration's walks so far."""
        centre = iteration.opening.centre
        unmoved = [seen for seen in iteration.walks if not seen.rejected]
        tried = [seen for seen in iteration.probes if not seen.rejected]
        fallen = [seen for seen in unmoved + tried if seen.fell]
        gradient, direction, terms = cls._estimate(
            centre,
            ranking.scores(unmoved),
            np.reshape([_offset(seen) for seen in tried], (len(tried), len(centre))),
            np.array(ranking.scores(tried)),
            epsilon,
        )
        working = {
            "theta": centre,
            "direction": direction,
            "measured": [each.score if each.walked else None for each in unmoved + tried],
            "is_corrected": ranking.corrects_drift,
            "fall_score": ranking.scores(fallen)[0] if fallen else None,
            "fell": [_moved(seen) for seen in tried if seen.fell],
            "rejected": [_moved(seen) for seen in iteration.probes if seen.rejected],
        }
        return Estimate(gradient, direction, _as_json(working | terms))

    @staticmethod
    @abstractmethod
    def _signs(rng: np.random.Generator, parameters: int) -> Array:
        """One row of -1, 0 and +1 for each probe of an iteration, in the order to walk them."""

    @staticmethod
    @abstractmethod
    def _estimate(
        centre: Array, unmoved: Sequence[float], offsets: Array, scores: Array, epsilon: float
    ) -> Estimate:
        """The rule itself. In its working, NaN stands for what was not measured."""

    @staticmethod
    @abstractmethod
    def step_caps(sizes: Sizes, score_scale: float) -> tuple[float, float]:
        """The largest alpha, and the longest step."""

    def tell(self, observation: Observation) -> None:
        super().tell(observation)
        self._history.add(observation)
        self._next = None

    def ask(self) -> Proposal:
        ranking = self._history.ranking()
        iteration = self._under_way(ranking)
        proposal, role = replace(iteration.opening, point=iteration.opening.centre), "centre"
        if self._is_too_late(iteration, ranking):
            finalist = ranking.next_finalist().point
            proposal = Proposal(finalist, finalist, max(self._iterations))
            role = "final"
        elif not self._owes_a_walk(iteration, ranking):
            offset = self.next_signs(iteration, self.problem.seed) * self.epsilon
            proposal = replace(proposal, point=self._perturbed(proposal.centre, offset))
            role = "probe"
        best = self._best(ranking).round(6).tolist()
        notes = {"role": role, "row": _next_row(iteration), "epsilon": self.epsilon, "best": best}
        memory = {**proposal.memory, **notes}
        if iteration.walks or iteration.probes:
            memory.pop("working", None)
        return replace(proposal, memory=memory)

    def recommend(self) -> Array:
        """The best gait or, if heat or a new runway rules that out, the next best that walked."""
        ranking, problem = self._history.ranking(), self.problem
        best = self._best(ranking)
        gaits = filter(problem.walkable, [best, *ranking.runners_up()[:_MOST_RUNNERS_UP]])
        return next(filter(problem.may_keep, gaits), best)

    def is_done(self) -> bool:
        """Whether another gradient is due, though the latest ones have gained little."""
        ranking = self._history.ranking()
        iteration = self._under_way(ranking)
        patience = _DESIGN_PATIENCE if self.problem.is_designed else _PATIENCE
        measured = [n for n, each in self._iterations.items() if len(each.probes) >= self._probes]
        if iteration.probes or self._owes_a_walk(iteration, ranking) or len(measured) < patience:
            return False
        earlier = [each.iterate for n, each in self._iterations.items() if n <= measured[-patience]]
        return ranking.gain_over(earlier) < LEAST_GAIN * self.problem.score_scale

    def cannot_go_on(self) -> str | None:
        ranking = self._history.ranking()
        if self._left >= self._probes + FEWEST_WALKS:
            return None
        is_late = self._is_too_late(self._under_way(ranking), ranking)
        if not is_late or len(ranking.next_finalist().walks) < MOST_WALKS:
            return None
        enough = len(self.searches) + self._probes + 2 * MOST_WALKS
        return (
            f"too few are left for another iteration. For one more, resume with --trials {enough}"
        )

    @property
    def _left(self) -> int:
        return self.problem.trials - len(self.searches)

    def _epsilon_above_noise(self) -> float:
        return super()._epsilon_above_noise() / self._widening

    def _best(self, ranking: Ranking) -> Array:
        """The best iterate or, until a step has been judged, a probe well ahead of the start.

        A design stays unless it is likely to have been beaten.
        """
        if self.problem.is_designed:
            walks = ranking.best.walks
            is_beaten = walks and ranking.lead(walks, self._start) > _LIKELY
            return ranking.best.point if is_beaten else self._start.point
        stepped = (each for each in self._iterates.values() if each is not self._start)
        if self._start.measured and all(len(each.walks) < FEWEST_WALKS for each in stepped):
            probe = max(self._start.measured.probes, key=lambda seen: ranking.scores([seen]))
            if ranking.lead([probe], self._start) > _CLEAR:
                return probe.point
        return ranking.best.point

    def _is_too_late(self, iteration: Iteration, ranking: Ranking) -> bool:
        """Whether going on would leave too few trials to judge what comes of it."""
        if iteration.probes or len(self._iterates) < 2:
            return False
        if self._owes_a_walk(iteration, ranking):
            is_step = "from" in iteration.opening.memory
            needed = FEWEST_WALKS + (0 if is_step else self._probes + FEWEST_WALKS)
            return not iteration.walks and self._left < needed
        return self._left < self._probes + FEWEST_WALKS

    def _owes_a_walk(self, iteration: Iteration, ranking: Ranking) -> bool:
        """Whether to walk the centre again, as it is not yet clearly ahead of the best other."""
        iterate, walks = iteration.iterate, len(iteration.walks)
        if iteration.probes:
            return self.walks_centre and not walks  # they have been voided since
        if iteration.opening.iteration == 1:  # the baseline or the choice of design has walked it
            fewest = FEWEST_WALKS + self.problem.is_designed
            return walks < self.walks_centre or len(iterate.walks) < fewest
        if walks < FEWEST_WALKS:
            return True
        is_clear = ranking.lead(iterate.walks, ranking.rival(iterate)) > _CLEAR
        return len(iterate.walks) < MOST_WALKS and not is_clear

    def _is_lost(self, iteration: Iteration, ranking: Ranking) -> bool:
        """Whether the step did so badly that its probes would be wasted."""
        iterate = iteration.iterate
        if iterate is ranking.best or iteration.probes:
            return False
        if not all(seen.walked for seen in iteration.walks):
            return True
        margin = _EARLY_LOSS if self._owes_a_walk(iteration, ranking) else _CLEAR
        return ranking.lead(iterate.walks, ranking.best) < -margin

    def _under_way(self, ranking: Ranking) -> Iteration:
        """The iteration that the next trial belongs to."""
        self._next = self._next or self._next_iteration(ranking)
        return self._next

    def _next_iteration(self, ranking: Ranking) -> Iteration:
        if not self._iterations:
            first = self._first_centre()
            iterate = self._start if (first == self._start.point).all() else Iterate(first)
            return Iteration(Proposal(first, first, 1), iterate)
        last = self._iterations[max(self._iterations)]
        number = last.opening.iteration + 1
        if last.iterate.measured is last and not self._owes_a_walk(last, ranking):
            opening = self._step(last, number, ranking)
        elif not self._is_lost(last, ranking):
            return last
        elif ranking.best.measured and len(ranking.best.measured.alphas) < _TRIES:
            opening = self._step(ranking.best.measured, number, ranking)
        else:
            opening = Proposal(ranking.best.point, ranking.best.point, number)
        return Iteration(opening, Iterate(opening.centre))

    def _first_centre(self) -> Array:
        """The start. A design is trimmed first, since its veer would swamp the gradient."""
        problem = self.problem
        if not problem.is_designed or problem.trials <= self._probes + 2 * FEWEST_WALKS:
            return problem.start  # a trimmed gait's own walks would leave too few for its probes
        trimmer = Gradient(replace(problem, epsilon=None, step=None))
        for seen in self.references:
            trimmer.tell(seen)
        trimmed = trimmer.recommend()
        return trimmed if problem.walkable(trimmed) else problem.start

    def _step(self, origin: Iteration, number: int, ranking: Ranking) -> Proposal:
        centre = origin.opening.centre
        estimate = self.estimate(origin, ranking, self.epsilon)
        alpha, working = sized(
            origin, estimate, *self.step_caps(self._sizes, self.problem.score_scale)
        )
        gradient, direction, _ = estimate
        wanted = np.clip(centre + alpha * direction, 0, 1)
        edge = Edge(self.problem, centre, np.full(len(centre), self.epsilon), _EDGE_TRIES)
        point = edge.end(*(wanted - (1 - share) * (wanted - centre) for share in SHARES))
        held = np.flatnonzero(~np.isclose(point, wanted)).tolist()
        memory = {
            "alpha": alpha,
            "from": origin.opening.iteration,
            "held": held,
            "working": working,
        }
        return Proposal(point, point, number, gradient, memory=memory)

    def _perturbed(self, centre: Array, offset: Array) -> Array:
        """The probe, turned inwards at a bound, and turned or shortened if it would be rejected.

        If nothing helps, it is left to be rejected, which costs no walk.
        """
        moves = (share * offset for share in _SHORTENINGS)
        tries = [centre + np.where(abs(centre + move - 0.5) > 0.5, -move, move) for move in moves]
        return next(filter(self.problem.walkable, tries), tries[0])


def sized(
    origin: Iteration, estimate: Estimate, usual: float, longest: float
) -> tuple[float, dict[str, Any]]:
    """Chooses alpha: half the last along this gradient, or what the longest step allows.

    Returns it, and the estimate's working with the step added.
    """
    slope = float(np.linalg.norm(without_outward(origin.opening.centre, estimate.direction)))
    halvings = origin.iterate.steps // _STEPS_PER_HALVING
    capped = min(usual, longest / slope) if slope else usual
    alpha = origin.alphas[-1] / 2 if origin.alphas else capped * 0.5**halvings
    step = {"step": alpha * estimate.direction, "halvings": halvings}
    return alpha, estimate.working | _as_json(
        step | {"usual_alpha": usual, "longest_step": longest}
    )


def _offset(probe: Observation) -> Array:
    """The move as played. Rounding for playback must not pass for a move of another parameter."""
    assert probe.proposal
    asked = probe.proposal
    return np.where(asked.point == asked.centre, 0, probe.point - asked.centre)


def _moved(probe: Observation) -> list[int]:
    assert probe.proposal
    return [*map(int, np.flatnonzero(probe.proposal.point != probe.proposal.centre))]


def _as_json(value: Any) -> Any:
    """Plain lists and numbers, to ten significant digits, with None for NaN."""
    if isinstance(value, dict):
        return {key: _as_json(each) for key, each in value.items()}
    if isinstance(value, list | np.ndarray):
        return [_as_json(each) for each in value]
    if isinstance(value, float):
        return None if math.isnan(value) else float(f"{value:z.10g}")
    return value


def _next_row(iteration: Iteration) -> int:
    """The first row of signs that has no probe, which is an earlier one if that was voided."""
    asked = (seen.proposal for seen in iteration.probes if seen.proposal)
    done = {probe.memory.get("row", place) for place, probe in enumerate(asked)}
    return min(set(range(len(done) + 1)) - done)
