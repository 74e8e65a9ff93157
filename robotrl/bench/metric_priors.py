"""What a method believes of each metric before any walk, and how they make a score.

Each metric is smooth, where a score is not: straight gaits lie on a narrow ridge, and a limit
makes a cliff. So the metrics are modelled one by one, and the score is worked out from them.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np

from robotrl.bench.journal.records import Trial
from robotrl.bench.measure.turning import LONG_WALK_S, path_speed_m_s, straightness
from robotrl.bench.objectives import LONG_WALK, Metrics
from robotrl.gait.space import SearchSpace
from robotrl.learn.score_model import SCORE, Array, MetricPrior, PointFunction, ScoreModel, constant

PATH_SPEED, TURN = "path_speed_m_s", "turn_rad_s"
TRACKING, SENSED_POWER = "tracking_rad", "sensed_power_w"
_EVIDENCE = (PATH_SPEED, TURN, "sway_deg", TRACKING, SENSED_POWER)
_SPEED_SHARE, _TURN_SHARE = 0.45, 0.5  # of the feet's own motion, that a robot usually makes


def modelled_metrics(trial: Trial, score: float) -> dict[str, float]:
    """A trial's readings of the metrics that have a prior here."""
    if trial.outcome != "walked":
        spins = trial.gait is not None and trial.gait.spins
        return {PATH_SPEED: 0.0, SCORE: score} | ({TURN: 0.0} if spins else {})
    speed_m_s = path_speed_m_s(trial.speed_m_s, trial.turn_rad_s or 0.0, trial.stride_time_s)
    metrics = {PATH_SPEED: round(speed_m_s, 6), SCORE: score}
    if trial.turn_rad_s is not None:
        metrics[TURN] = trial.turn_rad_s
    if tracking_rad := math.hypot(*trial.tracking_rms_rad or ()):
        metrics[TRACKING] = round(tracking_rad, 5)
    if trial.power_w and "power_w" not in trial.estimated:
        metrics[SENSED_POWER] = trial.power_w
    shown = trial.metrics
    return metrics | {k: v for k in ("sway_deg", "power_w", "servo_heat") if (v := shown[k])}


def score_model(
    space: SearchSpace,
    names: Iterable[str],
    score: Callable[[Metrics], Array],
    scale: PointFunction,
) -> ScoreModel:
    """Models these metrics, the first of which is the objective's, and the robot's motion."""
    priors = _priors(space)
    wanted = [{"turn_deg_s": TURN, "speed_m_s": PATH_SPEED}.get(name, name) for name in names]
    # A gait that is meant to go straight has its skew set to cancel its veer.
    trim = space.trim if wanted[0] not in (TURN, SCORE) and len(space.names) > 1 else None
    if wanted[0] != TURN:
        wanted += [PATH_SPEED, TURN] * (wanted[0] != SCORE or PATH_SPEED in wanted)
    if trim is not None:  # the next walks trim most of its doubt away
        priors[TURN] = replace(priors[TURN], uncertainty_weight=0.5)
    return ScoreModel(
        {name: priors[name] for name in wanted},
        scale,
        lambda modelled: score(_as_measured(modelled)),
        trim=None if trim is None else (trim, TURN),
        evidence={name: priors[name] for name in _EVIDENCE},
    )


def nominal_turns_rad_s(space: SearchSpace, points: Array) -> Array:
    """The turning rate that a skew of 1 would give if the feet never slipped."""
    return space.nominal_speeds_m_s(points) / space.family.half_track_m


def _priors(space: SearchSpace) -> dict[str, MetricPrior]:
    start_m_s = space.nominal_speeds_m_s(space.point(space.start)[None])

    def features(points: Array) -> Array:
        quickness = np.log(space.nominal_speeds_m_s(points) / start_m_s)
        return np.column_stack([0.4 * (points - 0.5), 0.4 * quickness])

    corners = np.repeat([[0.0], [1.0]], len(space.names), axis=1)
    turning = float(np.abs(space.turn_shares(corners)).max())  # errors grow with the turn asked for
    # Of the logarithm, since these grow by factors.
    effort = MetricPrior(
        constant(1), constant(0), 0.2, 0.02, 2.0, 0.0, features=features, is_logarithmic=True
    )
    return {
        PATH_SPEED: MetricPrior(
            space.nominal_speeds_m_s, lambda points: _SPEED_SHARE * space.directions(points)
        ),
        TURN: MetricPrior(
            lambda points: nominal_turns_rad_s(space, points),
            lambda points: _TURN_SHARE * space.turn_shares(points),
            amplitude=0.025 * max(turning / 0.15, 1),
            noise=0.008 * max(turning / 0.4, 1),
            offset_sd=0.03,
            unlike_twins=1.0,
            factor_sd=0.4,
        ),
        "sway_deg": replace(effort, amplitude=0.5, noise=0.05),
        "power_w": effort,
        SENSED_POWER: effort,
        TRACKING: effort,
        "servo_heat": effort,
        SCORE: MetricPrior(
            constant(1), constant(0), 0.7, 0.1, 1.0, 0.0, features=features, is_standardised=True
        ),
    }


def _as_measured(modelled: Mapping[str, Array]) -> Metrics:
    metrics, turn_rad_s = dict(modelled), modelled.get(TURN, 0.0)
    if TURN in modelled:
        metrics["turn_deg_s"] = modelled[TURN] * (180 / math.pi)
    if PATH_SPEED in modelled:
        metrics["speed_m_s"] = modelled[PATH_SPEED]
        metrics[LONG_WALK] = modelled[PATH_SPEED] * straightness(LONG_WALK_S * turn_rad_s)
    return metrics
