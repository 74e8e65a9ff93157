"""Fits twins to a robot's walks."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np
from scipy.linalg import block_diag

from robotrl.bench.metric_priors import SENSED_POWER, TRACKING, modelled_metrics
from robotrl.body.description import Body
from robotrl.learn.inversion import Belief, refined
from robotrl.learn.method import Array
from robotrl.runs.predictions import Walks, speed_m_s
from robotrl.twin.pool import TwinPool
from robotrl.twin.population import ROUGH, TwinSpec
from robotrl.twin.randomise import UNCERTAIN_KEYS, plausible_world, robot_seed

_STEPS, _SAMPLES = 4, 36
_DRAWS = 4  # for each twin that is kept
PRIOR_SD = 0.35  # of a place in a range of doubt
_SPEED_NOISE = 0.06  # of the mean speed
# For each other reading, as logarithms: its noise, and how far all of them may be off together.
_OTHERS = {"sway_deg": (0.2, 0.2), TRACKING: (0.05, 0.2), SENSED_POWER: (0.05, 0.25)}


def _prior(**unusual: tuple[float, float]) -> Belief:
    """From the mean and the standard deviation of some keys' places."""
    means, sds = np.array([unusual.get(key, (0.5, PRIOR_SD)) for key in UNCERTAIN_KEYS]).T
    return Belief(means, np.diag(np.square(sds)))


AS_DESCRIBED = _prior()
# Of a robot that is far slower than its twins.
_LABOURING = _prior(
    mass_scale=(1.0, 0.7), servo_band_scale=(0.75, PRIOR_SD), servo_speed_scale=(0.3, 0.5)
)


def fit_world(
    body: Body, gaits: Sequence[Walks], prior: Belief, pool: TwinPool, say: Callable[[str], None]
) -> Belief:
    """Returns a belief about the robot's place in each of `UNCERTAIN_KEYS`."""
    readings, rng = _Readings(gaits, pool), np.random.default_rng(0)

    def model(samples: Array) -> Array:
        worlds = (plausible_world(body, row) for row in samples)
        return readings.of([TwinSpec(world, robot_seed(rng), stands_up=True) for world in worlds])

    belief = prior
    for step in range(_STEPS):
        say(f"Fitting twins to the walks of {len(gaits)} gaits: step {step + 1} of {_STEPS}.")
        draws = rng.normal(size=(_SAMPLES // 2, len(UNCERTAIN_KEYS)))
        belief = refined(
            belief, prior, model, readings.measured, readings.noise, np.vstack([draws, -draws])
        )
    return belief


def twins_like(
    body: Body, gaits: Sequence[Walks], count: int, pool: TwinPool, say: Callable[[str], None]
) -> list[TwinSpec]:
    """Twins that walk these gaits as a labouring robot did, and differ in what that leaves open."""
    belief, rng = fit_world(body, gaits, _LABOURING, pool, say), np.random.default_rng(1)
    worlds = (plausible_world(body, r) for r in rng.multivariate_normal(*belief, _DRAWS * count))
    twins = [TwinSpec(w.model_copy(update=ROUGH), robot_seed(rng), stands_up=True) for w in worlds]
    readings = _Readings(gaits, pool)
    errors = readings.of(twins) - readings.measured
    misfits = (errors * np.linalg.solve(readings.noise, errors.T).T).sum(axis=1)
    return [twins[place] for place in np.sort(np.argsort(misfits)[:count])]


class _Readings:
    """What was measured of some gaits, with the covariance of its noise."""

    def __init__(self, gaits: Sequence[Walks], pool: TwinPool) -> None:
        self._gaits, self._pool = [walks[0].played for walks in gaits], pool
        table = _table(gaits)
        self._is_known = is_known = np.isfinite(table)
        self.measured: Array = table[is_known]
        size_m_s = max(float(np.abs(table[0]).mean()), 0.01)
        noises = [(_SPEED_NOISE * size_m_s, 0), *_OTHERS.values()]
        whole = block_diag(*(own**2 * np.eye(len(gaits)) + shared**2 for own, shared in noises))
        self.noise: Array = whole[np.ix_(is_known.ravel(), is_known.ravel())]

    def of(self, twins: Sequence[TwinSpec]) -> Array:
        """A row for each twin. One that fell shows only its speed, of 0."""
        walks = zip(*self._pool.trials(self._gaits, twins), strict=True)
        rows = np.array([_table([[trial] for trial in row])[self._is_known] for row in walks])
        return np.where(np.isfinite(rows), rows, self.measured)


def _table(gaits: Sequence[Walks]) -> Array:
    """A row of the gaits' speeds, and one for each other reading. NaN is unknown."""
    shown = [[modelled_metrics(trial, 0.0) for trial in walks] for walks in gaits]
    rows = [list(map(speed_m_s, gaits))]
    for name in _OTHERS:
        logs = [[math.log(each[name]) for each in walks if name in each] for walks in shown]
        rows.append([fmean(values) if values else math.nan for values in logs])
    return np.array(rows)
