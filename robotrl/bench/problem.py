"""Translates a bench and its trials into the arrays that a learning method works on."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from robotrl.bench.objectives import Objective
from robotrl.bench.score_models import modelled_metrics, speed_model
from robotrl.bench.trial import Bench
from robotrl.gait.family import Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.nominal_speed import foot_speed_m_s
from robotrl.gait.space import SearchSpace
from robotrl.gait.traits import USUAL_LENGTHS, USUAL_TIPPING
from robotrl.journal.records import Trial
from robotrl.learn.method import Array, Brief, Observation, Proposal


def problem_of(
    bench: Bench, space: SearchSpace, start: Gait, fastest_m_s: Callable[[], float] = lambda: 0.0
) -> Brief:
    """What the bench and the starting gait tell a method, with no budget yet."""

    def walkable(point: Array) -> bool:
        try:
            bench.plan_walk(replace(start, parameters=space.gait(point)), fastest_m_s())
        except Unwalkable:
            return False
        return True

    return Brief(
        start=space.point(start.parameters),
        trials=0,
        seed=bench.config.seed,
        speed_scale_m_s=foot_speed_m_s(bench.family.kinematics, start.cycle(bench.family)),
        walkable=walkable,
        pace_m_s=space.nominal_speeds_m_s,
        lengths=np.array([USUAL_LENGTHS[name] for name in space.names]),
        tipping=np.array([USUAL_TIPPING.get(name, 0.0) for name in space.names]),
        model=speed_model(space),
    )


def observation(space: SearchSpace, objective: Objective, trial: Trial) -> Observation:
    """A scored trial of a tuning run, as a method is told of it."""
    assert trial.gait
    proposal = None
    if stored := trial.proposal:
        fields = {k: np.array(v) if isinstance(v, list) else v for k, v in dict(stored).items()}
        proposal = Proposal(**fields)  # type: ignore[arg-type]
    return Observation(
        space.point(trial.gait),
        objective.sign * objective.values([trial])[0],
        trial.fell,
        trial.rejected,
        trial.battery,
        trial.battery_walks,
        proposal,
        trial.max_tilt_rad,
        modelled_metrics(trial),
    )
