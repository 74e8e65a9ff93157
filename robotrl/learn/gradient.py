"""The default method: finite differences, with every parameter perturbed in each trial.

The gradient is the regression of Peters and Schaal (IROS 2006). docs/methods.md gives the formulas.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from robotrl.learn.drift import drift_columns
from robotrl.learn.edge import SHARES, Edge
from robotrl.learn.method import (
    LEAST_GAIN,
    Array,
    Method,
    Observation,
    Problem,
    Proposal,
    offsets_of,
    walks_of,
    without_outward,
)
from robotrl.learn.regression import Belief, Fit, fitted
from robotrl.learn.robot_heat import RobotHeat
from robotrl.learn.score_model import SCORE
from robotrl.learn.trim import Trim
from robotrl.learn.twins_gradient import TwinsGradient

WALKS_PER_STEP = 2
_USUAL_EPSILON, _TRIM_EPSILON = 0.04, 0.05  # of each range
_STEP_NEAR_A_DESIGN = 0.12  # which sits on a sharp peak
# As shares of the score's size, for one parameter's perturbation.
_LOSS = 0.008  # to the curvature, by which the twins size the perturbations
_UNAIDED_LOSS = 0.0024  # the same with no twins, when the start is far from any peak
_BEARABLE_LOSS = 0.011  # on the robot, beyond which the perturbations shrink
_UNLIKE_TWINS, _UNKNOWN_SLOPE = 0.01, 0.012
_NOISE, _FALL_LOSS = 0.04, 0.4  # of a whole walk
_UNAIDED_SHARE = 0.7  # of the usual perturbation, with no twins to size it
_FEET_SHARE = 0.7  # of its feet's gain in speed that a robot usually makes, give or take half
# Of a perturbation. A design is near gaits that trip a crooked robot, so its first are small.
_LEAST_GENTLENESS, _FIRST_GENTLENESS = 0.3, 0.55
_STUMBLE = 0.35  # of the score's size, lost against the design. Such a walk turns at random
_BEARABLE_VEER = 0.25  # of the score's size
_CANDIDATES, _CHECKS, _EDGE_TRIES = 24, 6, 5
_TRIM_COST = 0.2  # of what a veer costs, since a trimmed gait must take shorter steps
_HEAT_LOSS = 4.0  # of the score's size, for the logarithm of the heat that a gait must shed
_CAUTION = 0.5  # standard deviations held against a gait that may be kept
_PATIENCE, _LONG_PATIENCE, _MOST_AROUND_A_DESIGN = 8, 24, 30  # trials
_LET_DOWN = 0.15  # of the twins' median score


def nudges(lengths: Array, trim: int | None, epsilon: float = _USUAL_EPSILON) -> Array:
    """Each parameter's usual perturbation: larger for those that the walk hardly feels."""
    sizes: Array = epsilon * lengths / np.exp(np.log(lengths).mean())
    if trim is not None:
        sizes[trim] = epsilon * _TRIM_EPSILON / _USUAL_EPSILON
    return sizes


class _Step(NamedTuple):
    origin: Array
    end: Array
    fit: Fit  # at the origin


class Gradient(Method):
    """Steps along the regressed gradient after every two walks, within a trust region.

    The first proposal after a step holds that step's `working` in its memory.
    """

    default_epsilon = _USUAL_EPSILON
    default_step = 0.25
    uses_prior = searches_wide = True
    recovery_trials = 12

    def __init__(self, problem: Problem) -> None:
        if problem.is_designed:
            self.default_step = _STEP_NEAR_A_DESIGN
        super().__init__(problem)
        self._twins = twins = TwinsGradient.of(problem)
        self._sizes = sizes = self._perturbations()
        self._trim = Trim(problem, twins, sizes) if problem.score_model.trim else None
        self._trim_place = self._trim.place if self._trim else None
        self._heat_slopes = twins.of_log_heat(sizes) if twins else None
        self._next_step: _Step | None = None  # kept until the next walk, since a step is slow

    def tell(self, observation: Observation) -> None:
        super().tell(observation)
        self._next_step = None

    def remark(self) -> None:
        return None

    def ask(self) -> Proposal:
        last = self._last
        centre, iteration, memory = last.centre, max(last.iteration, 1), dict[str, Any]()
        if self._is_step_due or not self.searches:
            step = self._step()
            centre, iteration = step.end, last.iteration + 1
            memory["working"] = self._working(step)
        fit = self._fit(centre)
        rng = np.random.default_rng([self.problem.seed, len(self.searches)])
        memory["best"] = self._best([*self._centres, centre]).round(6).tolist()
        sd = np.sqrt(np.diag(fit.covariance))
        point = self._perturbed(centre, fit, rng)
        return Proposal(point, centre, iteration, fit.slope / self._sizes, sd / self._sizes, memory)

    def recommend(self) -> Array:
        """The best gait that may be kept once it is trimmed, or else one that is to be slowed."""
        last_step = [self._step().end] if self._is_step_due else []
        problem, ranked = self.problem, self._ranked([*self._centres, *last_step])
        if (straight := self._designs_score) is None:  # a plain start is far slower than any
            return self._end(ranked[0])
        ends: Iterable[Array] = map(self._end, ranked)
        veer_loss = straight - np.mean([seen.score for seen in self.references if seen.walked])
        if veer_loss > _BEARABLE_VEER * self._size:  # trimming it is worth being slowed
            ends = (end for end in ends if not np.allclose(end, problem.start))
        return next(filter(problem.may_keep, ends), self._trimmed(problem.start))

    def is_done(self) -> bool:
        """Whether the latest trials have gained little. It waits longer if the twins were wrong."""
        count, twins = len(self.searches), self._twins
        if count < _PATIENCE or not self._is_step_due:
            return False
        if twins is not None and count >= _MOST_AROUND_A_DESIGN:
            return True
        best = self._best(self._centres)
        if count < _LONG_PATIENCE and self._has_run_hot and not self.problem.may_keep(best):
            return False
        now = self._fit(best).level
        is_as_foreseen = twins is not None and now > self._foreseen(twins) - _LET_DOWN * self._size
        if not is_as_foreseen and count < _LONG_PATIENCE:
            return False
        lag = _PATIENCE if is_as_foreseen else _LONG_PATIENCE // 2
        earlier = [
            seen.proposal.centre for seen in self.searches[: 1 + count - lag] if seen.proposal
        ]
        least_gain = LEAST_GAIN * (1 + is_as_foreseen) * self._size
        return bool(now - self._fit(self._best(earlier)).level < least_gain)

    def _foreseen(self, twins: TwinsGradient) -> float:
        """The twins' usual score for the design, which may have been slowed to suit the bench."""
        moved = (self.problem.start - twins.design) / self._sizes
        return float(np.median(twins.scores + moved @ twins.of_score(self._sizes)[0]))

    @property
    def _is_step_due(self) -> bool:
        asked = (seen.proposal for seen in self.searches if seen.proposal)
        return sum(each.iteration == self._last.iteration for each in asked) >= WALKS_PER_STEP

    @property
    def _centres(self) -> list[Array]:
        """The start, and the gaits of the latest iterations."""
        centres = {s.proposal.iteration: s.proposal.centre for s in self.searches if s.proposal}
        return [self.problem.start, *list(centres.values())[-self.recovery_trials :]]

    def _best(self, centres: Sequence[Array]) -> Array:
        return self._ranked(centres)[0]

    def _ranked(self, centres: Sequence[Array]) -> list[Array]:
        """The gaits, with the surest gain first."""
        fits = [self._fit(centre) for centre in centres]
        costs = np.array([_CAUTION * fit.level_sd - fit.level for fit in fits])
        trims = np.subtract(list(map(self._trimmed, centres)), centres) / self._sizes
        costs += _TRIM_COST * _LOSS * self._size * np.square(trims).sum(axis=1)
        if self.problem.is_designed:
            costs += _HEAT_LOSS * self._size * np.array(list(map(self._excess_heat, centres)))
        costs[[not self.problem.fits(centre) for centre in centres]] = np.inf  # a new runway
        return [centres[place] for place in np.argsort(costs, kind="stable")]

    def _excess_heat(self, point: Array) -> float:
        """The logarithm of the heat that a gait must shed, on the robot or in its twins."""
        heat, in_twins = self._robot_heat, math.log(np.clip(self.problem.kept_heat(point), 1, 2))
        return max(heat.excess(point) if heat else 0.0, in_twins)

    def _step(self) -> _Step:
        self._next_step = self._next_step or self._new_step()
        return self._next_step

    def _new_step(self) -> _Step:
        """Newton's step on the expected curvature, as far as trust and heat allow."""
        origin, sizes = self._best(self._centres), self._sizes
        fit = self._fit(origin)
        slope = without_outward(origin, fit.slope)
        if self._trim:
            slope[self._trim.place] = 0
        loss = _LOSS if self._twins else _UNAIDED_LOSS
        move = sizes * slope / (2 * loss * self._size) * bool(self.searches)
        move *= min(self._trust * self.step / max(float(np.linalg.norm(move)), 1e-9), 1)
        heat = self._robot_heat
        if heat and heat.excess(origin):  # only its next walks can tell
            return _Step(origin, self._end(origin, heat.cooling(origin), must_keep=False), fit)
        return _Step(origin, self._end(origin, move), fit)

    def _end(self, origin: Array, move: Array | None = None, must_keep: bool = True) -> Array:
        """Where the move leads, with its veer trimmed. If it is barred, trimming may not be."""
        problem, trimmed = self.problem, self._trimmed(origin)
        moves = [share * move for share in SHARES] if move is not None and move.any() else []
        ends = [self._trimmed((origin + each).clip(0, 1)) for each in moves]
        must_keep &= problem.is_designed or problem.may_keep(problem.start)  # it may begin too hot
        edge = Edge(problem, origin, self._sizes, _EDGE_TRIES, must_keep, self._trim_place)
        return edge.end(*ends, trimmed, (origin + trimmed) / 2)

    def _perturbed(self, centre: Array, fit: Fit, rng: np.random.Generator) -> Array:
        """Of some random signs, those that would teach most, among the gaits that may be walked."""
        signs = rng.choice([-1.0, 1.0], (_CANDIDATES, len(centre)))
        doubts = np.einsum("ij,jk,ik->i", signs, fit.covariance, signs)
        likeliest = signs[np.argsort(-doubts, kind="stable")[:_CHECKS]]
        trust, gentleness = self._trust, self._gentleness
        for share in SHARES:
            for wanted in likeliest * share * trust * gentleness * self._sizes:
                for offset in (wanted, -wanted):
                    point: Array = centre + np.where(
                        abs(centre + offset - 0.5) > 0.5, -offset, offset
                    )
                    if self.problem.walkable(point):
                        return point
        return centre

    @property
    def _gentleness(self) -> float:
        """Shrinks the perturbations about a design, if they cost more than the twins foresaw."""
        own, score = self._designs_score, self.problem.score_model.trimmed_score
        walks = [(seen, seen.proposal) for seen in self.searches if seen.walked and seen.proposal]
        if own is None:
            return 1.0
        is_sure_footed = len(walks) == len(self.searches) >= _PATIENCE
        most = math.sqrt(_FIRST_GENTLENESS) if is_sure_footed else _FIRST_GENTLENESS
        if len(walks) < WALKS_PER_STEP:
            return most
        losses = [
            (own - score(seen.readings))
            / max(np.square(offsets_of([seen], asked.centre, self._sizes)).sum(), 1)
            for seen, asked in walks
        ]
        excess = float(np.median(losses)) / (_BEARABLE_LOSS * self._size)
        return float(np.clip(max(excess, 1) ** -0.5, _LEAST_GENTLENESS, most))

    @property
    def _designs_score(self) -> float | None:
        """The mean of the design's own walks, without their veer."""
        score = self.problem.score_model.trimmed_score
        scores = [score(seen.readings) for seen in self.references if seen.walked]
        return float(np.mean(scores)) if scores and self.problem.is_designed else None

    def _fit(self, centre: Array) -> Fit:
        """The score near a gait, as it would be with no veer."""
        model, size = self.problem.score_model, self._size
        walks = self._walks or [Observation(self.problem.start, 0.0)]
        scores = np.array([model.trimmed_score(seen.readings) for seen in walks])
        stood = np.array([seen.walked for seen in walks])
        scores[~stood] = np.median(scores[stood] if stood.any() else 0.0) - _FALL_LOSS * size
        belief, moved = self._belief(centre, size), (centre - self.problem.start) / self._sizes
        if self._twins:  # their gradient is of the design, and goes stale
            turned = belief.curvature * moved
            belief = replace(
                belief,
                slope=belief.slope - turned,
                covariance=belief.covariance + np.diag(np.square(turned / 2)),
            )
        offsets = offsets_of(walks, centre, self._sizes)
        return fitted(offsets, scores, size * drift_columns(walks), belief)

    def _trimmed(self, point: Array) -> Array:
        own, score = self._designs_score, self.problem.score_model.trimmed_score
        least = -math.inf if own is None else own - _STUMBLE * self._size
        walks = [seen for seen in self._walks if seen.walked and score(seen.readings) > least]
        return self._trim.trimmed(point, walks) if self._trim else point

    def _belief(self, centre: Array, size: float) -> Belief:
        count = len(centre)
        usual = np.full(count, 2 * _LOSS * size)
        if self._twins is None:
            slope = _FEET_SHARE * self._feet_slope(centre)
            unknown = np.diag((_UNKNOWN_SLOPE * size) ** 2 + np.square(slope / 2))
            return Belief(slope, unknown, usual / 2, _NOISE * size)
        slopes, curvature = self._twins.of_score(self._sizes)
        covariance = np.atleast_2d(np.cov(slopes)) + (_UNLIKE_TWINS * size) ** 2 * np.eye(count)
        return Belief(slopes.mean(axis=1), covariance, curvature.clip(usual / 4), _NOISE * size)

    def _feet_slope(self, centre: Array) -> Array:
        """The score's slope if the robot's motion kept in proportion to its feet's."""
        model, sizes = self.problem.score_model, self._sizes
        walks = [seen for seen in self._walks if seen.walked]
        walks = [seen for seen in walks if seen.readings.keys() >= model.priors.keys()]
        if not walks:
            return np.zeros(len(centre))
        nearest = min(walks, key=lambda seen: float(np.linalg.norm(seen.point - centre)))
        ups, downs = ((centre + side * np.diag(sizes)).clip(0, 1) for side in (1, -1))
        scores = model.expected_scores(nearest.readings, np.vstack([nearest.point, ups, downs]))
        above, below = scores[1:].reshape(2, -1)
        slope: Array = (above - below) * sizes / np.diag(ups - downs)
        return slope

    def _perturbations(self) -> Array:
        """Each parameter's perturbation. In the twins, each costs about the same."""
        problem, twins = self.problem, self._twins
        trim = problem.score_model.trim[0] if problem.score_model.trim else None
        usual = nudges(problem.lengths, trim, problem.epsilon or _USUAL_EPSILON)
        if problem.epsilon:
            return usual
        shares = np.full(len(usual), _UNAIDED_SHARE)
        if twins:
            wanted = 2 * _LOSS * self._size_of(twins.scores, np.median(twins.scores))
            shares = np.sqrt(wanted / twins.of_score(usual)[1].clip(wanted / 10)).clip(0.3, 1.5)
        if trim is not None:
            shares[trim] = Trim(problem, twins, usual).telling_share
        sizes: Array = usual * shares
        return sizes

    @property
    def _robot_heat(self) -> RobotHeat | None:
        slopes, trim = self._heat_slopes, self._trim_place
        return None if slopes is None else RobotHeat(self._walks, self._sizes, slopes, trim)

    @property
    def _has_run_hot(self) -> bool:
        heat = self._robot_heat
        return bool(heat and any(map(heat.excess, self._centres)))

    @property
    def _walks(self) -> list[Observation]:
        """The latest, after those of an earlier run, which count as another battery's."""
        earlier = [
            replace(seen, battery=-1)
            for start in self.problem.prior.warm_starts or ()
            for seen in walks_of(start)
        ]
        own = sorted(self.references + self.searches, key=lambda s: (s.battery, s.battery_walks))
        return [seen for seen in earlier + own if not seen.rejected][-80:]

    @property
    def _size(self) -> float:
        model = self.problem.score_model
        scores = [model.trimmed_score(seen.readings) for seen in self._walks if seen.walked]
        return self._size_of(np.array(scores or [0.0]), np.median(scores[-_PATIENCE:] or [0.0]))

    def _size_of(self, scores: Array, usual: float | np.floating[Any]) -> float:
        """What a gain is a share of. The user's own score may have any zero."""
        if SCORE in self.problem.score_model.priors:
            return max(self.problem.score_scale, 5 * float(scores.std()))
        return max(abs(float(usual)), 0.2 * self.problem.score_scale)

    def _working(self, step: _Step) -> dict[str, Any]:
        """A step's arithmetic, over each parameter's whole range."""
        fit, believed = step.fit, self._belief(step.origin, self._size).slope
        rows = {
            "theta": step.origin,
            "gradient": fit.slope / self._sizes,
            "gradient_sd": np.sqrt(np.diag(fit.covariance)) / self._sizes,
            "twins_gradient": believed / self._sizes if self._twins else None,
            "from_robot": fit.from_walks,
            "step": step.end - step.origin,
        }
        working = {key: row.round(6).tolist() for key, row in rows.items() if row is not None}
        return working | {"j": round(fit.level, 6), "trust": round(self._trust * self.step, 6)}
