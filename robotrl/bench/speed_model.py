"""The speed over a long walk, as the default method models it: by path speed and turning rate.

The straight gaits lie on a narrow ridge, which one model of the score would need many walks to
find. Each of its two parts is smooth, and turning follows the skew.
"""

from collections.abc import Mapping

import numpy as np

from robotrl.bench.records import Result
from robotrl.gait.space import GaitSpace
from robotrl.learn.score_model import Array, MetricPrior, ScoreModel
from robotrl.measure.turning import LONG_WALK_S, path_speed_m_s, straightness

PATH_SPEED, TURN = "path_speed_m_s", "turn_rad_s"
_GRIP = 0.5  # the share of the feet's turning that a robot usually makes


def speed_model(space: GaitSpace) -> ScoreModel:
    half_track_m = float(np.ptp(space.kinematics.standing_feet[:, 1])) / 2
    index = space.names.index("skew")
    skew = space.parameters[index]
    turn = MetricPrior(
        scale=lambda points: space.paces_m_s(points) / half_track_m,
        mean=lambda points: _GRIP * (skew.low + (skew.high - skew.low) * points[:, index]),
        amplitude=0.02,
        noise=0.008,
        offset_sd=0.015,
        factor_sd=0.4,
        doubt=0.5,  # the next walks trim most of it away
    )
    priors = {PATH_SPEED: MetricPrior(space.paces_m_s), TURN: turn}
    return ScoreModel(priors, space.paces_m_s, _long_walk_m_s, trim=(index, TURN))


def modelled_metrics(result: Result, steered: bool) -> dict[str, float]:
    if result.outcome != "walked" or result.turn_rad_s is None or steered:
        return {PATH_SPEED: result.speed_m_s}
    speed_m_s = path_speed_m_s(result.speed_m_s, result.turn_rad_s, result.stride_time_s)
    return {PATH_SPEED: round(speed_m_s, 6), TURN: result.turn_rad_s}


def _long_walk_m_s(metrics: Mapping[str, Array]) -> Array:
    return metrics[PATH_SPEED] * straightness(LONG_WALK_S * metrics.get(TURN, 0.0))
