"""Limits on metrics: how far a walk is from meeting one, and whether a check's walks do."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np

from robotrl.bench.journal.records import CheckedLimit, Trial
from robotrl.bench.journal.specs import Limit, Spec
from robotrl.bench.objectives import LONG_WALK, METRICS, Metrics, Objective

_MARGIN = 0.06  # a search keeps this far inside a limit, so that fresh walks still meet it
_CLEAR = 4.0  # standard errors, which a few walks give only roughly
_ROOM = 1.2  # a cap on the speed must be this far above the start's to leave that floor standing
_SAME_SPEED = 0.95  # of the start's in the same check, which is as noisy as the tuned gait's


def limits_of(spec: Spec, objective: Objective, start_m_s: float) -> tuple[Limit, ...]:
    """The limits that were asked for, and the starting speed if the objective keeps that."""
    is_told = any(
        limit.metric == "speed_m_s" and (limit.relation == ">=" or limit.bound < _ROOM * start_m_s)
        for limit in spec.limits
    )
    if is_told or not (objective.keeps_speed and spec.has_baseline):
        return spec.limits
    return (*spec.limits, Limit(metric="speed_m_s", relation=">=", bound=start_m_s))


def limited_metric(limit: Limit) -> str:
    """The key that a limit reads. A least speed forwards must hold on a long walk."""
    is_least_speed = (limit.metric, limit.relation) == ("speed_m_s", ">=") and limit.bound > 0
    return LONG_WALK if is_least_speed else limit.metric


def violation(limit: Limit, metrics: Metrics) -> Any:
    """How far the metric is past the limit and its margin, as a share of its size."""
    if (value := metrics.get(limited_metric(limit))) is None:
        return 0.0
    size = max(abs(limit.bound), METRICS[limit.metric][2])
    excess = (value - limit.bound) * (1 if limit.relation == "<=" else -1) + _MARGIN * size
    return np.maximum(excess, 0) / np.maximum(np.abs(value), size)


def is_past(limit: Limit, metrics: Metrics) -> bool:
    value = metrics.get(limited_metric(limit), limit.bound)
    return bool(value < limit.bound if limit.relation == ">=" else value > limit.bound)


def is_clearly_met(limit: Limit, objective: Objective, trials: Sequence[Trial]) -> bool:
    """Whether these walks meet the limit by more than their own scatter could explain."""
    walks = [objective.metrics(trial) for trial in trials if not trial.fell]
    values = [walk[key] for walk in walks if (key := limited_metric(limit)) in walk]
    if len(values) < 2:
        return False
    room = (fmean(values) - limit.bound) * (1 if limit.relation == ">=" else -1)
    return bool(room > _CLEAR * stdev(values) / len(values) ** 0.5)


def check_limits(
    spec: Spec, objective: Objective, pairs: Sequence[tuple[Trial, Trial]]
) -> tuple[CheckedLimit, ...]:
    """Holds the mean of the second gait's walks to each limit."""
    start_m_s = fmean(first.long_walk_m_s for first, _ in pairs)
    walks = [objective.metrics(second) for _, second in pairs if not second.fell]
    checked = []
    for limit in limits_of(spec, objective, _SAME_SPEED * start_m_s):
        values = [walk[key] for walk in walks if (key := limited_metric(limit)) in walk]
        mean = fmean(values) if values else None
        met = mean is not None and (
            mean >= limit.bound if limit.relation == ">=" else mean <= limit.bound
        )
        checked.append(CheckedLimit(**dict(limit), mean=mean, met=met))
    return tuple(checked)
