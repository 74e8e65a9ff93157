"""The statistics of a check: paired differences, their interval, and the verdict."""

import math
from collections.abc import Callable, Sequence
from operator import attrgetter
from statistics import fmean
from typing import Any

import numpy as np

from robotrl.bench.journal.records import Comparison, Trial
from robotrl.bench.journal.run import CheckRound, Run
from robotrl.bench.journal.specs import is_own
from robotrl.bench.limits import check_limits
from robotrl.bench.objectives import METRICS, SPEED, STRAIGHTNESS, Objective, objective_of
from robotrl.body.kinematics import Array

NOT_PROVEN = "not proven"
# Readings rounded to the centimetre can agree exactly, which must not pass for certainty.
_LEAST_SCATTER = 0.01  # of the value
_LEAST_BODY_LENGTHS_S = 0.05
FIRST_LOOK, LAST_LOOK = 3, 8  # in pairs, of a sequential check
_RISK = 0.05  # of a false verdict, in a whole run
# How that is spent. A check's looks share their walks, so a first check comes to under 4.5%.
_EARLY_RISK, _LAST_RISK = 0.006, 0.029  # at each look of a sequential one
_FIXED_RISK = 0.04  # at the end of any other
_CUT_SHORT_RISK = 0.004  # for all the moments at which the operator might end it
_LATER_RISK = 0.004  # for all later tries
_LATER_EARLY_SHARE = 0.3


def comparison(run: Run, pairs: Sequence[tuple[Trial, Trial]]) -> Comparison:
    """Judges the second gait of these pairs against the first, by the run's objective."""
    basis, pairs = _basis(pairs), list(map(_measured_alike, pairs))
    objective, trials = objective_of(run), [trial for pair in pairs for trial in pair]
    values = np.reshape(objective.values(trials), (-1, 2))
    # A reflex is judged on its drift, so the speed of walks without one is left as measured.
    speed = attrgetter("speed_m_s" if objective is STRAIGHTNESS else "long_walk_m_s")
    speeds_m_s = np.reshape(list(map(speed, trials)), (-1, 2))
    risk = look_risk(len(pairs), run.check_round, bool(run.header.check_is_sequential))
    low, high = paired_interval(objective.sign * values, objective.fall_value is not None, risk)
    better, worse = objective.verdicts
    # A gait that goes nowhere is not faster, even than one that goes backwards.
    least_m_s = _LEAST_BODY_LENGTHS_S * run.header.body.torso.length_m
    travels = objective.keeps_speed or not objective.needs
    onwards_m_s = objective.fixes.direction * speeds_m_s[:, 1].mean()
    goes_nowhere = travels and onwards_m_s < least_m_s
    means, mean_speeds_m_s = values.mean(axis=0).tolist(), speeds_m_s.mean(axis=0).tolist()
    low, high = possible_gain(objective, (low, high), means)
    speed_gain_m_s, ratio = paired_interval(speeds_m_s, risk=risk), None
    if any(trial.outcome == "walked" and objective.value(trial) is None for trial in trials):
        low, high = min(low, 0), max(high, 0)  # a walk that was not measured is no evidence
    elif _has_ratio(objective, means, trials):
        ratio = means[1] / means[0]
    limits = check_limits(run.spec, objective, pairs)
    is_better = low > 0 and not goes_nowhere and all(limit.met for limit in limits)
    return Comparison(
        pairs=len(pairs),
        falls=(sum(a.fell for a, _ in pairs), sum(b.fell for _, b in pairs)),
        values=tuple(means),
        gain_interval=(low, high),
        verdict=better if is_better else worse if high < 0 else NOT_PROVEN,
        speeds_m_s=tuple(mean_speeds_m_s),
        gain_interval_m_s=possible_gain(SPEED, speed_gain_m_s, mean_speeds_m_s),
        ratio=ratio,
        ratio_interval=None if ratio is None else ratio_interval(values, risk),
        limits=limits,
        **basis,
    )


def _are_amounts(objective: Objective, means: Sequence[float]) -> bool:
    return not is_own(objective.name) and min(means) >= 0  # the user's own may lie anywhere


def _has_ratio(objective: Objective, means: Sequence[float], trials: Sequence[Trial]) -> bool:
    """Whether both means are amounts, the first is not nil, and no fall has a made-up value."""
    is_made_up = objective.fall_value != 0 and any(trial.fell for trial in trials)
    return _are_amounts(objective, means) and means[0] >= 10**-objective.decimals and not is_made_up


def possible_gain(
    objective: Objective, gain: tuple[float, float], means: Sequence[float]
) -> tuple[float, float]:
    """A gain's interval, cut so that it takes neither gait's mean below zero."""
    if not _are_amounts(objective, means):
        return gain
    most_lost, most_gained = means[:: objective.sign]
    return max(gain[0], -most_lost), min(gain[1], most_gained)


def ratio_interval(pairs: Array, risk: float = _RISK) -> tuple[float, float | None] | None:
    """Fieller's interval for the second column's mean over the first's, if it says anything.

    It holds each r for which Student's interval of `second - r * first` holds 0, and so leaves out
    1 just when `paired_interval` leaves out 0. It has no upper end if the first mean might be 0.
    """
    from scipy.special import stdtrit  # slow to import

    least_variance = (_LEAST_SCATTER * np.abs(pairs).mean()) ** 2
    lacking = max(least_variance - np.var(pairs[:, 1] - pairs[:, 0], ddof=1), 0)
    covariance, means = np.cov(pairs.T) + np.eye(2) * lacking / 2, pairs.mean(axis=0)
    spread = float(stdtrit(len(pairs) - 1, 1 - risk / 2)) ** 2 / len(pairs)
    (a, b), (_, c) = (
        np.outer(means, means) - spread * covariance
    ).tolist()  # a r² - 2 b r + c <= 0
    if a <= 0 and c <= 0:
        return None
    root = b + math.sqrt(max(b * b - a * c, 0))
    return c / root if c > 0 else 0.0, root / a if a > 0 else None


def look_risk(pairs: int, check: CheckRound, is_sequential: bool) -> float:
    """The chance of a false verdict that one look at a check may take."""
    tries, is_last = check.failed_tries, check.is_complete(pairs)
    early_looks = max(check.most_pairs - 2, 1)
    if tries:
        risk = _LATER_RISK / (tries * (tries + 1))  # 1/2 + 1/6 + 1/12 + ... = 1
        return risk * (1 - _LATER_EARLY_SHARE if is_last else _LATER_EARLY_SHARE / early_looks)
    if is_last:
        return _LAST_RISK if is_sequential else _FIXED_RISK
    return _EARLY_RISK if is_sequential and pairs >= FIRST_LOOK else _CUT_SHORT_RISK / early_looks


def shows_veer(pair: tuple[Trial, Trial]) -> bool:
    return all(trial.fell or trial.turn_rad_s is not None for trial in pair)


def _measured_alike(pair: tuple[Trial, Trial]) -> tuple[Trial, Trial]:
    """The pair, with no veer unless both walks have one: an unknown veer would pass for none."""
    if shows_veer(pair):
        return pair
    first, second = (trial.model_copy(update={"turn_rad_s": None}) for trial in pair)
    return first, second


def paired_interval(
    pairs: Array, has_zero: bool = True, risk: float = _RISK
) -> tuple[float, float]:
    """Student's interval for the mean of the second column less the first."""
    size = np.abs(pairs).mean() if has_zero else np.ptp(pairs)  # the user's own may lie anywhere
    return mean_interval(pairs[:, 1] - pairs[:, 0], risk, _LEAST_SCATTER * float(size))


def mean_interval(
    values: Array | Sequence[float], risk: float = _RISK, least_sd: float = 0.0
) -> tuple[float, float]:
    """Student's interval for the mean of two values or more."""
    from scipy.special import stdtrit  # slow to import

    mean, sd = float(np.mean(values)), max(float(np.std(values, ddof=1)), least_sd)
    half_width = float(stdtrit(len(values) - 1, 1 - risk / 2)) * sd / math.sqrt(len(values))
    return mean - half_width, mean + half_width


def mean_metrics(trials: Sequence[Trial]) -> dict[str, float | None]:
    """Each metric's mean over the trials that walked and showed it."""
    walks = [trial.metrics for trial in trials if trial.outcome == "walked"]
    known = {name: [v for walk in walks if (v := walk[name]) is not None] for name in METRICS}
    return {name: fmean(values) if values else None for name, values in known.items()}


def _basis(pairs: Sequence[tuple[Trial, Trial]]) -> dict[str, Any]:
    """The speed, length and veer of each gait's walks, as measured."""
    sides = [[trial for trial in side if not trial.fell] for side in zip(*pairs, strict=True)]

    def means(value: Callable[[Trial], float]) -> tuple[float | None, ...]:
        return tuple(fmean(map(value, side)) if side else None for side in sides)

    basis: dict[str, Any] = {
        "metrics": tuple(map(mean_metrics, sides)),
        "measured_m_s": means(attrgetter("speed_m_s")),
        "walks_s": means(attrgetter("stride_time_s")),
    }
    if all(map(shows_veer, pairs)):
        basis["veers_rad_s"] = means(lambda trial: abs(trial.turn_rad_s or 0))
    return basis
