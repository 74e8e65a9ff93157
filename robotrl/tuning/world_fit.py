"""Fits the servos, floor, mass and balance of a twin to what a robot's walks showed."""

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
from robotrl.twin.population import TwinSpec
from robotrl.twin.randomise import DOUBTS, plausible_world

STEPS, SAMPLES = 4, 36
PRIOR_SD = 0.35  # of a place in a range of doubt
_PRIOR = Belief(np.full(len(DOUBTS), 0.5), PRIOR_SD**2 * np.eye(len(DOUBTS)))
_SPEED_NOISE = 0.06  # of the mean speed
# For each other reading, as logarithms: its noise, and how far all of them may be off together.
_OTHERS = {"sway_deg": (0.2, 0.2), TRACKING: (0.05, 0.2), SENSED_POWER: (0.05, 0.25)}


def fit_world(
    body: Body, gaits: Sequence[Walks], pool: TwinPool, say: Callable[[str], None]
) -> Belief:
    """Returns a belief about the robot's place in each of `DOUBTS`."""
    measured = _readings(gaits)
    is_known, rng = np.isfinite(measured), np.random.default_rng(0)
    size_m_s = max(float(np.abs(measured[0]).mean()), 0.01)
    noise = block_diag(
        *(
            own**2 * np.eye(len(gaits)) + shared**2
            for own, shared in [(_SPEED_NOISE * size_m_s, 0), *_OTHERS.values()]
        )
    )[np.ix_(is_known.ravel(), is_known.ravel())]

    def model(samples: Array) -> Array:
        twins = [TwinSpec(plausible_world(body, row), int(rng.integers(2**32))) for row in samples]
        walks = pool.walk([(twin, [each[0].gait or {} for each in gaits]) for twin in twins])
        readings = np.array([_readings([[trial] for trial in row]) for row in walks])
        # A twin that fell shows only its speed, of 0.
        return np.where(np.isfinite(readings), readings, measured)[:, is_known]

    belief = _PRIOR
    say("This takes about a minute on two cores.")
    for step in range(STEPS):
        say(f"Fitting twins to the walks of {len(gaits)} gaits: step {step + 1} of {STEPS}.")
        draws = rng.normal(size=(SAMPLES // 2, len(DOUBTS)))
        belief = refined(
            belief, _PRIOR, model, measured[is_known], noise, np.vstack([draws, -draws])
        )
    return belief


def _readings(gaits: Sequence[Walks]) -> Array:
    """A row of the gaits' speeds, and one for each other reading. NaN is unknown."""
    shown = [[modelled_metrics(trial, 0.0) for trial in walks] for walks in gaits]
    rows = [list(map(speed_m_s, gaits))]
    for name in _OTHERS:
        logs = [[math.log(each[name]) for each in walks if name in each] for walks in shown]
        rows.append([fmean(values) if values else math.nan for values in logs])
    return np.array(rows)
