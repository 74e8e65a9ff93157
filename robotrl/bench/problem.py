"""Translates a bench and an objective into the problem that a learning method is given."""

import numpy as np

from robotrl.bench.metric_priors import nominal_turns_rad_s, score_model
from robotrl.bench.scoring import Scorer
from robotrl.bench.screen import Screen
from robotrl.bench.trial import Bench
from robotrl.gait.gait import Gait
from robotrl.gait.named import NamedGait
from robotrl.learn.method import Problem
from robotrl.learn.score_model import PointFunction, ScoreModel, constant


def problem_of(bench: Bench, scorer: Scorer, start: NamedGait, screen: Screen) -> Problem:
    """Builds a method's problem from the bench, the objective and the start. It has no budget."""
    space = scorer.space
    return Problem(
        start=space.point(start.parameters),
        trials=0,
        seed=bench.config.seed,
        score_scale=score_scale_at(scorer, start.parameters),
        fits=screen.fits,
        heat=screen.heat,
        is_steady=screen.is_steady,
        heats=screen.heats,
        servo_heats=screen.servo_heats,
        tilts=screen.tilts,
        may_keep=screen.may_keep,
        kept_heat=screen.kept_heat,
        nominal_speeds=space.nominal_speeds_m_s,
        lengths=space.lengths,
        fall_log_odds=space.fall_log_odds,
        score_model=model_of(scorer),
    )


def model_of(scorer: Scorer) -> ScoreModel:
    needs = scorer.objective.needs or ["speed_m_s"]
    metrics = [*needs, *(limit.metric for limit in scorer.limits)]
    return score_model(scorer.space, metrics, scorer.score, _score_scale(scorer))


def score_scale_at(scorer: Scorer, gait: Gait) -> float:
    """The score's usual size for one gait."""
    return float(_score_scale(scorer)(scorer.space.point(gait)[None])[0])


def _score_scale(scorer: Scorer) -> PointFunction:
    """The score's usual size at each point."""
    space, needs = scorer.space, scorer.objective.needs
    if not needs:
        return space.nominal_speeds_m_s
    if needs == ("turn_deg_s",):
        return lambda points: np.degrees(nominal_turns_rad_s(space, points))
    return constant(scorer.scale)
