"""Two gaits, walked in turn on fresh trials, and a verdict on the second."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from operator import attrgetter
from statistics import fmean
from typing import Any

import numpy as np

from robotrl.bench.journal import Journal
from robotrl.bench.plan import Plan, Task
from robotrl.bench.records import Budget, Comparison, Trial, Verdict
from robotrl.bench.run import Run
from robotrl.body.description import Body
from robotrl.body.kinematics import Array
from robotrl.gait.routine import Routine

PAIRS = 6
FEWEST_PAIRS = 2  # for an interval to exist
# Readings rounded to the centimetre can agree exactly, which must not pass for certainty.
_LEAST_SCATTER = 0.01  # of the speed
_LEAST_BODY_LENGTHS_S = 0.05


class Check(Plan):
    """Pairs go AB, BA, AB and so on, so that a fading battery favours neither gait."""

    def __init__(self, first: Routine, second: Routine, allows_for_veer: bool = True) -> None:
        self._routines, self._allows_for_veer = (first, second), allows_for_veer

    def next_task(self, journal: Journal) -> Task | None:
        run = journal.run
        pairs, waiting = paired(run.scored["check"])
        if len(pairs) >= run.budget.check_pairs:
            return None
        if waiting and waiting.battery == len(run.batteries):
            side = 1 - waiting.side
        else:
            side = len(pairs) % 2
        return Task("check", self._routines[side], side)

    def cut_short(self, run: Run) -> Budget:
        pairs = max(len(paired(run.scored["check"])[0]), FEWEST_PAIRS)
        return Budget(trials=run.budget.trials, check_pairs=min(pairs, run.budget.check_pairs))

    def conclude(self, journal: Journal) -> None:
        pairs = paired(journal.run.scored["check"])[0]
        if len(pairs) < FEWEST_PAIRS or journal.run.comparison:
            return
        speed = attrgetter("long_walk_m_s" if self._allows_for_veer else "speed_m_s")
        first, second = np.array([list(map(speed, pair)) for pair in pairs]).T
        interval = gain_interval(second - first, _LEAST_SCATTER * np.abs([first, second]).mean())
        drifts = _drifts_rad(pairs)
        journal.append(
            Comparison(
                pairs=len(pairs),
                speeds_m_s=(first.mean(), second.mean()),
                falls=(sum(a.fell for a, _ in pairs), sum(b.fell for _, b in pairs)),
                gain_interval_m_s=interval,
                verdict=_speed_verdict(interval, second, journal.run.header.body),
                **_basis(pairs),
                **drifts,
            )
        )


class SearchThenCheck(Plan):
    """Searches until the budget is spent, then checks what it found."""

    @abstractmethod
    def tuned(self, run: Run) -> Routine: ...

    @abstractmethod
    def _next_search(self, journal: Journal) -> Task: ...

    @abstractmethod
    def _check(self, run: Run) -> Check: ...

    def next_task(self, journal: Journal) -> Task | None:
        run = journal.run
        return (
            self._next_search(journal) if run.is_searching else self._check(run).next_task(journal)
        )

    def cut_short(self, run: Run) -> Budget:
        return super().cut_short(run) if run.is_searching else self._check(run).cut_short(run)

    def conclude(self, journal: Journal) -> None:
        self._check(journal.run).conclude(journal)


def paired(trials: Sequence[Trial]) -> tuple[list[tuple[Trial, Trial]], Trial | None]:
    """Whole pairs, and a trial still waiting for its partner. No pair spans two batteries."""
    pairs: list[tuple[Trial, Trial]] = []
    waiting = None
    for trial in trials:
        if waiting and waiting.battery == trial.battery and waiting.side != trial.side:
            pairs.append((waiting, trial) if trial.side else (trial, waiting))
            waiting = None
        else:
            waiting = trial
    return pairs, waiting


def _speed_verdict(interval: tuple[float, float], speeds_m_s: Array, body: Body) -> Verdict:
    """A gait that goes nowhere is not faster, even than one that goes backwards."""
    goes_nowhere = speeds_m_s.mean() < _LEAST_BODY_LENGTHS_S * body.torso.length_m
    return "not proven" if goes_nowhere and interval[0] > 0 else verdict(interval)


def _basis(pairs: list[tuple[Trial, Trial]]) -> dict[str, Any]:
    """The speed, length and veer of each gait's walks, as measured."""
    sides = [[trial for trial in side if not trial.fell] for side in zip(*pairs, strict=True)]

    def means(value: Callable[[Trial], float]) -> tuple[float, ...]:
        return tuple(fmean(map(value, side)) if side else 0.0 for side in sides)

    basis = {
        "measured_m_s": means(attrgetter("speed_m_s")),
        "walks_s": means(attrgetter("stride_time_s")),
    }
    if all(trial.turn_rad_s is not None for side in sides for trial in side):
        basis["veers_rad_s"] = means(lambda trial: abs(trial.turn_rad_s or 0))
    return basis


def _drifts_rad(pairs: list[tuple[Trial, Trial]]) -> dict[str, Any]:
    """A fall ends a walk early, so its pair says nothing about drift."""
    sizes = [
        (abs(a.heading_drift_rad), abs(b.heading_drift_rad))
        for a, b in pairs
        if a.heading_drift_rad is not None
        and b.heading_drift_rad is not None
        and not (a.fell or b.fell)
    ]
    if len(sizes) < FEWEST_PAIRS:
        return {}
    first, second = np.array(sizes).T
    return {
        "drifts_rad": (first.mean(), second.mean()),
        "drift_cut_interval_rad": gain_interval(first - second),
    }


def gain_interval(
    gains: Sequence[float] | np.ndarray, least_sd: float = 0.0
) -> tuple[float, float]:
    """Student's 95% interval for the mean of paired differences."""
    from scipy.special import stdtrit  # slow to import

    mean, count = float(np.mean(gains)), len(gains)
    sd = max(float(np.std(gains, ddof=1)), least_sd)
    half_width = float(stdtrit(count - 1, 0.975)) * sd / math.sqrt(count)
    return mean - half_width, mean + half_width


def verdict(interval: tuple[float, float]) -> Verdict:
    if interval[0] > 0:
        return "faster"
    return "slower" if interval[1] < 0 else "not proven"
