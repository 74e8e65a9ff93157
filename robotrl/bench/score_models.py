"""The speed over a long walk, as the default method models it: by path speed and turning rate.

The straight gaits lie on a narrow ridge, which one model of the score would need many walks to
find. Each of its two parts is smooth, and turning follows the skew.
"""

from collections.abc import Mapping

from robotrl.gait.space import SearchSpace
from robotrl.journal.records import Trial
from robotrl.learn.score_model import Array, MetricPrior, ScoreModel
from robotrl.measure.turning import LONG_WALK_S, path_speed_m_s, straightness

PATH_SPEED, TURN = "path_speed_m_s", "turn_rad_s"
_GRIP = 0.5  # the share of the feet's turning that a robot usually makes


def speed_model(space: SearchSpace) -> ScoreModel:
    half_track_m = space.family.half_track_m
    index = space.names.index("skew")
    skew = space.parameters[index]
    turn = MetricPrior(
        scale=lambda points: space.nominal_speeds_m_s(points) / half_track_m,
        mean=lambda points: _GRIP * (skew.low + (skew.high - skew.low) * points[:, index]),
        amplitude=0.02,
        noise=0.008,
        offset_sd=0.015,
        factor_sd=0.4,
        doubt=0.5,  # the next walks trim most of it away
    )
    priors = {PATH_SPEED: MetricPrior(space.nominal_speeds_m_s), TURN: turn}
    return ScoreModel(priors, space.nominal_speeds_m_s, _long_walk_m_s, trim=(index, TURN))


def modelled_metrics(trial: Trial) -> dict[str, float]:
    if trial.outcome != "walked" or trial.turn_rad_s is None or trial.reflex:
        return {PATH_SPEED: trial.speed_m_s}
    speed_m_s = path_speed_m_s(trial.speed_m_s, trial.turn_rad_s, trial.stride_time_s)
    return {PATH_SPEED: round(speed_m_s, 6), TURN: trial.turn_rad_s}


def _long_walk_m_s(metrics: Mapping[str, Array]) -> Array:
    return metrics[PATH_SPEED] * straightness(LONG_WALK_S * metrics.get(TURN, 0.0))
