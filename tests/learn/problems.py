"""Problems for methods that are tested without a robot."""

import numpy as np

from robotrl.learn.method import Problem
from robotrl.learn.score_model import SCORE, MetricPrior, ScoreModel, constant

_LEVEL = constant(1.0)


def plain_problem(start, trials, seed=0, nominal_speeds=_LEVEL, **changes):
    """Every point is walkable, scores are about 1, and no parameter differs from another."""
    quick_heat = changes.get("heat", lambda _point: 0.5)
    heat = changes.get("kept_heat", quick_heat)
    usual = {
        "score_scale": 1.0,
        "fits": lambda _point: True,
        "heat": quick_heat,
        "heats": lambda points: np.array([[quick_heat(point)] for point in points]),
        "servo_heats": lambda points: np.array([[heat(point)] for point in points]),
        "tilts": lambda points: np.ones((len(points), 1)),
        "is_steady": lambda _point: True,
        "nominal_speeds": nominal_speeds,
        "lengths": np.full(len(start), 0.8),
        "fall_log_odds": np.zeros(len(start)),
        "score_model": ScoreModel({SCORE: MetricPrior(nominal_speeds)}, nominal_speeds),
    }
    return Problem(start, trials, seed, **usual | changes)
