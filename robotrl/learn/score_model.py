"""What a method may believe about the score before any walk, metric by metric."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
PointFunction = Callable[[Array], Array]  # one value for each row of points

HEAT = "servo_heat"
SCORE = "score"  # the metric of a model that knows nothing of how the score is made up


def constant(value: float) -> PointFunction:
    return lambda points: np.full(len(points), value)


@dataclass(frozen=True)
class MetricPrior:
    """A metric as `scale` times a latent value, which is flatter and has more even noise.

    The defaults suit a speed over its nominal one. The sizes are the latent value's.
    """

    scale: PointFunction
    mean: PointFunction = constant(0.45)  # noqa: RUF009
    amplitude: float = 0.3
    noise: float = 0.04
    offset_sd: float = 0.25  # how far the whole surface may be from `mean`, by a constant
    factor_sd: float = 0.3  # and by a factor
    unlike_twins: float = 0.5  # the share of these sizes that is left once twins have rehearsed
    uncertainty_weight: float = 1.0  # the share of its uncertainty that counts in choosing a gait
    features: PointFunction | None = None  # columns in which the latent value may be linear
    is_logarithmic: bool = False
    is_standardised: bool = False  # nothing is known of its size, so the readings set it

    def standardised(self, values: Array) -> "MetricPrior":
        """This prior, with its scale and its mean taken from the readings if it has none."""
        if not self.is_standardised:
            return self
        spread = max(float(values.std()), 1e-6 * float(np.abs(values).max())) or 1.0
        mean = constant(float(values.mean()) / spread)
        return replace(self, scale=constant(spread), mean=mean)

    def to_latent(self, values: Array, points: Array) -> Array:
        shares = values / self.scale(points)
        return np.log(shares) if self.is_logarithmic else shares

    def from_latent(self, latent: Array, points: Array) -> Array:
        return (np.exp(latent) if self.is_logarithmic else latent) * self.scale(points)

    def trend(self, points: Array, expected: Array) -> Array:
        columns = [np.full(len(points), self.offset_sd), self.factor_sd * expected]
        return np.column_stack([*columns, self.features(points)] if self.features else columns)

    def battery_effect(self, latent: Array) -> float:
        """How far the latent value moves when the battery changes the metric by its own size."""
        return 1.0 if self.is_logarithmic or self.is_standardised else float(latent.mean())


@dataclass(frozen=True)
class ScoreModel:
    """The metrics that the score rests on, and how it follows from them."""

    priors: Mapping[str, MetricPrior]  # the first lends its lengths to the search's moves
    scale: PointFunction  # the score's usual size at each point, which prices a fall
    score: Callable[[Mapping[str, Array]], Array] = itemgetter(SCORE)
    # A parameter that is not searched, but set so that this metric, which it raises, is zero.
    trim: tuple[int, str] | None = None
    # Metrics that tell which twins the robot is like, whether or not the score rests on them.
    evidence: Mapping[str, MetricPrior] = field(default_factory=dict)

    def trimmed_score(self, readings: Mapping[str, float]) -> float:
        """A walk's score as it would be once its trim was set, if its readings can tell."""
        trimmed = {**readings, **self._trimmed}
        if not trimmed.keys() >= self.priors.keys():
            return readings[SCORE]
        return float(self.score({name: np.array(trimmed[name]) for name in self.priors}))

    def twins_scores(self, metrics: Mapping[str, Sequence[Sequence[float]]]) -> Array:
        """The same for twins' walks, with a row for each gait and a column for each twin."""
        trimmed = {**metrics, **self._trimmed}
        return self.score({name: np.array(trimmed[name]) for name in self.priors})

    def expected_scores(self, readings: Mapping[str, float], points: Array) -> Array:
        """The scores if these readings, of the first point, changed in step with their priors."""
        metrics = {}
        for name, prior in self.priors.items():
            usual = prior.from_latent(prior.mean(points), points)
            shares = usual / usual[0] if usual[0] else np.ones(len(points))
            metrics[name] = shares * {**readings, **self._trimmed}[name]
        return self.score(metrics)

    @property
    def _trimmed(self) -> dict[str, float]:
        return {self.trim[1]: 0.0} if self.trim else {}
