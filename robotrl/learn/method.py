"""What every learning method offers. A point has one entry per parameter, each from 0 to 1."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, ClassVar

import numpy as np

from robotrl.learn.score_model import SCORE, MetricPrior, ScoreModel, constant
from robotrl.learn.score_model import Array as Array
from robotrl.learn.score_model import Field as Field

_LARGEST_EPSILON = 0.25


@dataclass(frozen=True)
class Brief:
    """All that a method knows before the first trial."""

    start: Array
    trials: int  # search trials in all
    seed: int
    speed_scale_m_s: float  # roughly the starting gait's speed, from its geometry
    walkable: Callable[[Array], bool] = lambda _point: True  # costs no trial, only about 2 ms
    epsilon: float | None = None  # perturbation, as a share of each range; None for the default
    step: float | None = None
    prior: Mapping[str, Any] | None = None  # carried over from a rehearsal or an earlier run
    pace_m_s: Field | None = None  # each gait's speed if its feet neither slipped nor lagged
    lengths: Array | None = None  # how far each parameter usually moves before speed is unlike
    tipping: Array | None = None  # what each usually adds to the log-odds of a fall
    model: ScoreModel | None = None

    @property
    def pace(self) -> Field:
        return self.pace_m_s or constant(self.speed_scale_m_s)

    @property
    def score_model(self) -> ScoreModel:
        return self.model or ScoreModel({SCORE: MetricPrior(self.pace)}, self.pace)


@dataclass(frozen=True)
class Proposal:
    """A gait to try, and the reasoning behind it. The journal keeps all of it."""

    point: Array
    centre: Array  # the current gait
    iteration: int  # from 1
    gradient: Array | None = None  # m/s over each parameter's whole range
    gradient_sd: Array | None = None
    memory: Mapping[str, Any] = field(default_factory=dict)  # JSON, for the method's own use


@dataclass(frozen=True)
class Observation:
    """A scored trial. Void ones never reach a method."""

    point: Array  # as played, which may be rounded from what was proposed
    speed_m_s: float  # 0 if it fell or was rejected
    fell: bool = False
    rejected: bool = False
    battery: int = 0  # goes up with each swap, and each return to the bench
    battery_walks: int = 0  # on this battery, before this one
    proposal: Proposal | None = None  # None for a baseline or reference walk of the start
    tilt_rad: float | None = None  # the largest, if the robot senses it
    metrics: Mapping[str, float] = field(default_factory=dict)  # those of the score's model

    @property
    def readings(self) -> Mapping[str, float]:
        return {SCORE: self.speed_m_s, **self.metrics}

    @property
    def walked(self) -> bool:
        return not (self.fell or self.rejected)


class Method(ABC):
    """`ask` and `recommend` depend on nothing but the brief and what has been told.

    So a run resumes, or takes a correction, by telling a new method the journal's trials.
    State that is costly to work out again travels in each proposal's `memory`.
    """

    default_epsilon: ClassVar[float]
    default_step: ClassVar[float]
    uses_prior: ClassVar[bool] = False
    difference_sd: ClassVar[float] = math.sqrt(2)  # of what it compares, over one walk's

    @classmethod
    def fewest_trials(cls, parameters: int) -> int:
        """The smallest budget in which it can take a step."""
        return 1

    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        self.step = brief.step or self.default_step
        self.searches: list[Observation] = []
        self.references: list[Observation] = []

    def tell(self, observation: Observation) -> None:
        (self.searches if observation.proposal else self.references).append(observation)

    @abstractmethod
    def ask(self) -> Proposal: ...

    @abstractmethod
    def recommend(self) -> Array:
        """The gait to keep if the search ended now."""

    @property
    def epsilon(self) -> float:
        needed = min(self._epsilon_above_noise(), _LARGEST_EPSILON)
        return self.brief.epsilon or max(self.default_epsilon, needed)

    def remark(self) -> str | None:
        """What the user should know about how the baseline has shaped the search."""
        usual = self.brief.epsilon or self.default_epsilon
        if self._epsilon_above_noise() <= usual:
            return None
        noisy = f"The baseline's noise would drown perturbations of {usual:.0%} of each range"
        if self.brief.epsilon:
            return f"{noisy}. Leave out --epsilon to have them enlarged."
        return f"{noisy}, so they are enlarged to {self.epsilon:.0%}."

    def _epsilon_above_noise(self) -> float:
        """A parameter that matters changes the speed by about its own size over its range."""
        baseline = takewhile(
            lambda pair: pair[1].battery == 0 and pair[1].battery_walks == pair[0],
            enumerate(self.references),
        )
        speeds = [seen.speed_m_s for _, seen in baseline if seen.walked]
        if len(speeds) < 2:
            return 0.0
        scale_m_s = max(abs(float(np.mean(speeds))), self.brief.speed_scale_m_s / 2)
        return round(self.difference_sd * float(np.std(speeds, ddof=1)) / scale_m_s, 2)
