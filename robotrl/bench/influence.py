"""Which parameters earned the gain. It reads only gaits and scores, so it suits every method."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from robotrl.bench.journal.run import Run
from robotrl.bench.scoring import Scorer
from robotrl.bench.verdict import NOT_PROVEN
from robotrl.body.kinematics import Array
from robotrl.gait.space import SearchSpace
from robotrl.learn.drift import Drift
from robotrl.learn.gaussian_process import GaussianProcess, Hyperparameters, TrainingData

FEWEST_TRIALS = 15
_MOST_TRIALS = 200  # the fit's cost goes with the cube
# Every combination of these is fitted, and weighted by how well it explains the trials.
_BEND_LENGTHS = (0.35, 0.7, 1.4)  # in parameter ranges
_BEND_TO_SLOPE = (0.3, 1.0, 3.0)
_POWERS = (0, 1)  # 1 takes the score as a share of the feet's own speed, as a speed mostly is
_NOISE_TO_SLOPE = np.geomspace(0.01, 3, 9)
# A part is named only if its 99% interval excludes zero, since a dozen are looked at.
_CLEAR_MARGINS = 2.576 / 1.96
_LEAST_SHARE = 0.1  # of the gain. A smaller part is within the model's own error
_LEVEL_SD = 3.0  # of the mean: wide enough to leave it to the trials


@dataclass(frozen=True)
class Influence:
    """Each parameter's part in the gain, with the half-width of its 95% interval."""

    gains: Array
    margins: Array
    trials: int

    @property
    def is_clear(self) -> list[bool]:
        least = np.maximum(_CLEAR_MARGINS * self.margins, _LEAST_SHARE * abs(self.gains.sum()))
        return [bool(clear) for clear in np.abs(self.gains) > least]


def has_proven_change(run: Run) -> bool:
    """Whether there is a gain or a loss to share out among the parameters."""
    return run.comparison is not None and run.comparison.verdict != NOT_PROVEN


def influence(run: Run) -> Influence | None:
    """Attributes a tuning run's gain. None if too few trials walked; falls are left out."""
    scorer = Scorer.of(run)
    scorer.limits = ()  # the gain is the objective's, whatever its limits
    near = (t for t in run.trials if t.gait and t.gait.waveform == run.origin.waveform)
    walked = [trial for trial in near if scorer.objective.value(trial) is not None]
    searches = sum(trial.phase == "search" for trial in walked)
    if not run.spec.tunes_gait or searches < FEWEST_TRIALS:
        return None
    observe = scorer.observation
    references = (t for t in run.trials if t.phase != "search" and run.informs_search(t))
    drift = Drift(list(map(observe, references)))
    picks = np.linspace(0, len(walked) - 1, min(len(walked), _MOST_TRIALS)).round().astype(int)
    seen = [observe(walked[pick]) for pick in picks]
    points, scores = (
        np.array([one.point for one in seen]),
        np.array(list(map(drift.corrected, seen))),
    )
    start, end = run.space.point(run.origin), run.space.point(run.gait)
    return attribute(run.space, points, scores, start, end)


def probes(start: Array, end: Array) -> Array:
    """Each parameter at its end value, then each at its start, with all the others half way.

    That is as near to the trials as such a test can be, and on a quadratic surface the twelve
    differences add up to the whole gain.
    """
    middle, halves = (start + end) / 2, np.diag(end - start) / 2
    return np.vstack([middle + halves, middle - halves])


def attribute(
    space: SearchSpace, points: Array, scores: Array, start: Array, end: Array
) -> Influence:
    """Takes the differences between the probes, on Gaussian processes fitted to the trials."""
    count, places = len(points), np.vstack([points, probes(start, end)])
    nominal_m_s = space.nominal_speeds_m_s(places)
    places -= points.mean(axis=0)
    fits = [
        _fit(
            places, scores, nominal_m_s**power, Hyperparameters(np.full(len(start), length), *sizes)
        )
        for power, length, *sizes in product(
            _POWERS, _BEND_LENGTHS, _BEND_TO_SLOPE, _NOISE_TO_SLOPE
        )
    ]
    log_evidence, means, variances = map(np.array, zip(*fits, strict=True))
    weights = np.exp(log_evidence - log_evidence.max())
    weights /= weights.sum()
    gains = weights @ means
    spread = np.sqrt(np.maximum(weights @ (variances + (means - gains) ** 2), 0))
    moved = start != end
    return Influence(gains * moved, 1.96 * spread * moved, count)


def _fit(
    places: Array, scores: Array, factors: Array, hyperparameters: Hyperparameters
) -> tuple[float, Array, Array]:
    """Models the score as `factors` times the process.

    Returns the log evidence, and each difference's mean and variance.
    """
    count, each = len(scores), np.eye(places.shape[1])
    ratios, contrasts = scores / factors[:count], np.hstack([each, -each]) * factors[count:]
    trend = np.column_stack([np.full(len(places), _LEVEL_SD), places])
    data = TrainingData(places[:count], ratios - ratios.mean(), trend[:count])
    process, at_probes = GaussianProcess(data, hyperparameters), (places[count:], trend[count:])
    scale = max(process.chi_square, 1e-18) / (count - 3)  # the amplitude, integrated out
    misfit = process.log_determinant + (count - 1) * np.log(scale)
    return (
        -misfit / 2 - (count - 1) * np.log(factors[:count]).mean(),
        contrasts @ (process.mean(*at_probes) + ratios.mean()),
        scale * np.diag(contrasts @ process.covariance(*at_probes) @ contrasts.T),
    )
