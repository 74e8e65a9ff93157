"""Two gaits, walked in turn on fresh trials, and a verdict on the second."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from robotrl.bench.journal import Journal
from robotrl.bench.plan import Plan, Task
from robotrl.bench.records import Budget, Comparison, Trial, Verdict
from robotrl.bench.run import Run
from robotrl.gait.routine import Routine

PAIRS = 6
FEWEST_PAIRS = 2  # for an interval to exist
# Readings rounded to the centimetre can agree exactly, which must not pass for certainty.
_LEAST_SCATTER = 0.01  # of the speed


class Check(Plan):
    """Pairs go AB, BA, AB and so on, so that a fading battery favours neither gait."""

    def __init__(self, first: Routine, second: Routine) -> None:
        self._routines = first, second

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
        first, second = np.array([[trial.speed_m_s for trial in pair] for pair in pairs]).T
        interval = gain_interval(second - first, _LEAST_SCATTER * np.abs([first, second]).mean())
        drifts = _drifts_rad(pairs)
        journal.append(
            Comparison(
                pairs=len(pairs),
                speeds_m_s=(first.mean(), second.mean()),
                falls=(sum(a.fell for a, _ in pairs), sum(b.fell for _, b in pairs)),
                gain_interval_m_s=interval,
                verdict=verdict(interval),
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
