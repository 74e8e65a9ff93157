"""`robotrl identify`: fit a world to the walks that a run has already made. Nothing moves."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.linalg import block_diag

from robotrl.bench.journal import storage
from robotrl.bench.journal.records import Predictions
from robotrl.bench.metric_priors import SENSED_POWER, TRACKING, modelled_metrics
from robotrl.bench.operator import Operator
from robotrl.body.description import Body
from robotrl.errors import InputError
from robotrl.files import schema
from robotrl.files.outputs import Outputs
from robotrl.files.text import require_new, write_new
from robotrl.learn.inversion import Belief, refined
from robotrl.learn.method import Array
from robotrl.runs.predictions import Walks, evenly, predicted_m_s, speed_m_s, walks_by_gait
from robotrl.runs.report import PAGE, write_report
from robotrl.twin.pool import TwinPool, on_every_core
from robotrl.twin.population import TwinSpec
from robotrl.twin.randomise import ANY_ROBOT, UNCERTAIN_KEYS, plausible_world
from robotrl.twin.world import World
from robotrl.ui import wording
from robotrl.ui.report.drawing import house_style
from robotrl.ui.report.trial_figures import predicted_against_measured

FEWEST_GAITS = 8
_HELD_OUT_EVERY = 3
_MOST_FITTED, _MOST_HELD_OUT = 20, 30  # gaits, to bound the time
_PREDICTING_TWINS = 4
_Z_90 = 1.645
_SETTLED = 0.6  # of the prior's standard deviation
STEPS, SAMPLES = 4, 36
PRIOR_SD = 0.35  # of a place in a range of doubt
_PRIOR = Belief(np.full(len(UNCERTAIN_KEYS), 0.5), PRIOR_SD**2 * np.eye(len(UNCERTAIN_KEYS)))
_SPEED_NOISE = 0.06  # of the mean speed
# For each other reading, as logarithms: its noise, and how far all of them may be off together.
_OTHERS = {"sway_deg": (0.2, 0.2), TRACKING: (0.05, 0.2), SENSED_POWER: (0.05, 0.25)}


def fit_world(
    body: Body, gaits: Sequence[Walks], pool: TwinPool, say: Callable[[str], None]
) -> Belief:
    """Returns a belief about the robot's place in each of `UNCERTAIN_KEYS`."""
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
        walks = zip(*pool.trials([each[0].played for each in gaits], twins), strict=True)
        readings = np.array([_readings([[trial] for trial in row]) for row in walks])
        # A twin that fell shows only its speed, of 0.
        return np.where(np.isfinite(readings), readings, measured)[:, is_known]

    belief = _PRIOR
    for step in range(STEPS):
        say(f"Fitting twins to the walks of {len(gaits)} gaits: step {step + 1} of {STEPS}.")
        draws = rng.normal(size=(SAMPLES // 2, len(UNCERTAIN_KEYS)))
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


@dataclass(frozen=True)
class Identified:
    """A fitted world, and how far to trust it."""

    world: World
    ranges: dict[str, tuple[float, float]]  # 90%
    unsettled: list[str]
    predictions: Predictions  # of gaits held out of the fit
    plot: Path


def identify(folder: Path, out: Path, operator: Operator) -> Identified:
    """Writes the world and its plot, and notes the predictions in the run's journal and report."""
    require_new(out)
    plot = out.with_name(f"{out.stem}-fit.svg")
    require_new(plot)
    with storage.reopen(folder) as journal:
        run = journal.run
        if run.spec.only_measures:
            raise InputError(
                f"{folder}: needs walks of {FEWEST_GAITS} different gaits, and `robotrl "
                f"{run.spec.command}` keeps one or two. Give a run of `robotrl tune`."
            )
        gaits = walks_by_gait(run)
        if len(gaits) < FEWEST_GAITS:
            more = len(run.scored["search"]) + FEWEST_GAITS - len(gaits)
            step = f"`{storage.resume_command(folder, run, more)}`" if run.spec.is_resumable else ""
            raise InputError(
                f"{folder}: needs walks of {FEWEST_GAITS} different gaits that travel, and has "
                f"{len(gaits)}. Walk more{step and ', with '}{step}."
            )
        body, held_out = run.header.body, evenly(gaits[1::_HELD_OUT_EVERY], _MOST_HELD_OUT)
        fitted = [walks for place, walks in enumerate(gaits) if place % _HELD_OUT_EVERY != 1]
        with on_every_core(run.space.family) as pool:
            belief = fit_world(body, evenly(fitted, _MOST_FITTED), pool, operator.say)
            world = plausible_world(body, belief.mean.tolist())
            operator.say(f"Trying the fit on {len(held_out)} gaits that it has not seen.")
            predictions = Predictions(
                measured_m_s=list(map(speed_m_s, held_out)),
                before_m_s=predicted_m_s(pool, ANY_ROBOT, held_out, _PREDICTING_TWINS),
                after_m_s=predicted_m_s(pool, world, held_out, _PREDICTING_TWINS),
            )
        sds = np.sqrt(np.diag(belief.covariance))
        ends = [plausible_world(body, (belief.mean + z * sds).tolist()) for z in (-_Z_90, _Z_90)]
        found = Identified(
            world.model_copy(update={"name": "identified"}),
            {key: (getattr(ends[0], key), getattr(ends[1], key)) for key in UNCERTAIN_KEYS},
            [key for key, sd in zip(UNCERTAIN_KEYS, sds, strict=True) if sd > _SETTLED * PRIOR_SD],
            predictions,
            plot,
        )
        remarks = [f"Fitted to the walks of {body.name} by `robotrl identify`.", *lines(found)]
        write_new(out, schema.dump(found.world, "\n".join(remarks)))
        with house_style():
            write_new(plot, predicted_against_measured(predictions))
        journal.append(predictions)
        if (folder / PAGE).exists():
            write_report(run, folder, Outputs(folder, operator.warn))
    return found


def lines(found: Identified) -> list[str]:
    """The verdict on the fit, and a table of what it found."""
    rows = [
        f"{key:22} {getattr(found.world, key):<9g} {low:g} to {high:g}"
        + ", not settled by these walks" * (key in found.unsettled)
        for key, (low, high) in found.ranges.items()
    ]
    head = f"{'':22} {'fitted':9} 90% range"
    return [head, *rows, *wording.prediction_sentences(found.predictions)]
