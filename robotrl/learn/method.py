"""The interface of learning methods. A point has one entry per parameter, each from 0 to 1."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any, ClassVar

import numpy as np

from robotrl.learn.prior import Prior, WarmStart
from robotrl.learn.score_model import SCORE, ScoreModel
from robotrl.learn.score_model import Array as Array
from robotrl.learn.score_model import PointFunction as PointFunction

LEAST_GAIN = 0.03  # that is worth more walks
RowFunction = Callable[[Array], Array]  # gives a row of readings for each point


@dataclass(frozen=True)
class Problem:
    """All that a method knows before the first trial."""

    start: Array
    trials: int  # search trials in all
    seed: int
    score_scale: float  # the size of the starting gait's score, roughly
    # Three questions that cost no trial, and take about 4, 20 and 100 ms.
    fits: Callable[[Array], bool]  # the legs, the servos' speed and the runway
    heat: Callable[[Array], float]  # of a gait that fits. Over 1 is too hot
    is_steady: Callable[[Array], bool]  # it topples no twin
    heats: RowFunction  # `heat`, as one column
    # A row for each of some gaits near the first, in its worst twins. Only their ratios count.
    servo_heats: RowFunction
    tilts: RowFunction
    nominal_speeds: PointFunction  # each gait's speed if its feet neither slipped nor lagged
    lengths: Array  # how far each parameter usually moves before speed is unlike
    fall_log_odds: Array  # what each usually adds to the log-odds of a fall
    score_model: ScoreModel
    may_keep: Callable[[Array], bool] = lambda _point: True  # it is cool in many twins. It is slow
    kept_heat: Callable[[Array], float] = lambda _point: 1.0  # there, over what may be kept
    epsilon: float | None = None  # perturbation, as a share of each range; None for the default
    step: float | None = None
    is_designed: bool = False  # the start is a design, which sits near a sharp peak
    is_wide: bool = True  # the bounds are a design's, about twice as wide as the usual ones
    prior: Prior = field(default_factory=Prior)

    def walkable(self, point: Array) -> bool:
        return self.fits(point) and self.heat(point) <= 1 and self.is_steady(point)


@dataclass(frozen=True)
class Proposal:
    """A gait to try, and the reasoning behind it. The journal keeps all of it."""

    point: Array
    centre: Array  # the current gait
    iteration: int  # from 1
    gradient: Array | None = None  # of the score, over each parameter's whole range
    gradient_sd: Array | None = None
    memory: Mapping[str, Any] = field(default_factory=dict)  # JSON, for the method's own use


@dataclass(frozen=True)
class Observation:
    """A scored trial. Void ones never reach a method."""

    point: Array  # as played, which may be rounded from what was proposed
    score: float  # higher is better; below all earlier walks if it fell or was rejected
    fell: bool = False
    rejected: bool = False
    battery: int = 0  # goes up with each swap, and each return to the bench
    battery_walks: int = 0  # on this battery, before this one
    proposal: Proposal | None = None  # None for a baseline or reference walk of the start
    tilt_rad: float | None = None  # the largest, if the robot senses it
    metrics: Mapping[str, float] = field(default_factory=dict)  # those of the score's model

    @property
    def readings(self) -> Mapping[str, float]:
        return {SCORE: self.score, **self.metrics}

    @property
    def walked(self) -> bool:
        return not (self.fell or self.rejected)


class Method(ABC):
    """An ask/tell optimiser. What it asks depends only on the problem and what it was told.

    So a run resumes, or takes a correction, by telling a new method the journal's trials.
    State that is costly to work out again travels in each proposal's `memory`.
    """

    default_epsilon: float
    default_step: float
    largest_epsilon = 0.25  # to which noise may enlarge the default
    recovery_trials = 20  # over which the trust region grows back after a fall
    uses_prior: ClassVar[bool] = False
    searches_wide: ClassVar[bool] = False  # with no design too, within a design's wide bounds
    overshoots_peaks: ClassVar[bool] = False  # it moves every parameter on one scale
    difference_sd: ClassVar[float] = math.sqrt(2)  # of what it compares, over one walk's

    @classmethod
    def fewest_trials(cls, parameters: int) -> int:
        """The smallest budget in which it can take a step."""
        return 1

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.step = problem.step or self.default_step
        self.searches: list[Observation] = []
        self.references: list[Observation] = []

    def tell(self, observation: Observation) -> None:
        (self.searches if observation.proposal else self.references).append(observation)

    @abstractmethod
    def ask(self) -> Proposal:
        """The gait to try next."""

    @abstractmethod
    def recommend(self) -> Array:
        """The gait to keep if the search ended now."""

    def warm_start(self) -> WarmStart:
        """What another run can start from."""
        return warm_start_of(self.references + self.searches, {})

    def is_done(self) -> bool:
        """Whether more trials are unlikely to gain `LEAST_GAIN`. Most methods cannot tell."""
        return False

    def cannot_go_on(self) -> str | None:
        """Why the trials that are left are of no use, if that is so."""
        return None

    @property
    def epsilon(self) -> float:
        needed = min(self._epsilon_above_noise(), self.largest_epsilon)
        return self.problem.epsilon or max(self.default_epsilon, needed)

    def remark(self) -> str | None:
        """What the user should know about how the baseline has shaped the search."""
        usual = self.problem.epsilon or self.default_epsilon
        if self._epsilon_above_noise() <= usual:
            return None
        noisy = f"The baseline's noise would drown perturbations of {usual:.0%} of each range"
        if self.problem.epsilon:
            return f"{noisy}. Leave out --epsilon to have them enlarged."
        return f"{noisy}, so they are enlarged to {self.epsilon:.0%}."

    @property
    def _last(self) -> Proposal:
        last = self.searches[-1].proposal if self.searches else None
        return last or Proposal(self.problem.start, self.problem.start, 0)

    @property
    def _trust(self) -> float:
        """The trust region's scale. Each fall halves it, and it grows back as the fall recedes."""
        recent = reversed(self.searches[-self.recovery_trials :])
        shaken = sum(1 - age / self.recovery_trials for age, seen in enumerate(recent) if seen.fell)
        return float(0.5**shaken)

    def _epsilon_above_noise(self) -> float:
        """The least epsilon that beats the baseline's noise, if a range is worth the score."""
        baseline = takewhile(
            lambda pair: pair[1].battery == 0 and pair[1].battery_walks == pair[0],
            enumerate(self.references),
        )
        scores = [seen.score for _, seen in baseline if seen.walked]
        if len(scores) < 2:
            return 0.0
        scale = max(abs(float(np.mean(scores))), self.problem.score_scale / 2)
        return round(self.difference_sd * float(np.std(scores, ddof=1)) / scale, 2)


def warm_start_of(walks: Sequence[Observation], logs: Mapping[str, Sequence[float]]) -> WarmStart:
    facts = ("score", "metrics", "fell", "battery", "battery_walks", "tilt_rad")
    kept = [
        {"point": seen.point.round(4).tolist()} | {fact: getattr(seen, fact) for fact in facts}
        for seen in walks
    ]
    return WarmStart(kept, {name: list(each) for name, each in logs.items()})


def walks_of(start: WarmStart) -> list[Observation]:
    return [replace(Observation(**walk), point=np.array(walk["point"])) for walk in start.walks]


def offsets_of(walks: Sequence[Observation], centre: Array, sizes: Array) -> Array:
    """How far each walk's gait is from the centre, in perturbations."""
    offsets: Array = (np.array([seen.point for seen in walks]) - centre) / sizes
    return offsets


def without_outward(centre: Array, direction: Array) -> Array:
    """A direction less the parts that a bound blocks."""
    blocked = ((centre <= 0) & (direction < 0)) | ((centre >= 1) & (direction > 0))
    return np.where(blocked, 0.0, direction)
