"""What to walk next. Tuning, comparing and plain measuring are each a plan."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from robotrl.bench.journal import Journal
from robotrl.bench.records import Budget, Phase, Reasoning
from robotrl.bench.run import Run
from robotrl.gait.routine import Routine


@dataclass(frozen=True)
class Task:
    phase: Phase
    routine: Routine
    side: int = 0
    reasoning: Reasoning | None = None
    explore: Callable[[], float] | None = None  # noise for the reflex, while it learns


class Plan(ABC):
    """Decides from the run alone, so that it can be asked again after a correction or a resume."""

    @abstractmethod
    def next_task(self, journal: Journal) -> Task | None:
        """None when there is nothing left to walk."""

    def cut_short(self, run: Run) -> Budget:
        """What is left to do once the operator says to finish."""
        return Budget(trials=len(run.scored["search"]), check_pairs=run.budget.check_pairs)

    def conclude(self, journal: Journal) -> None:  # noqa: B027
        """Nothing is left to walk, and the operator has no more to correct."""


class Repeats(Plan):
    """One gait, as many times as the run's budget says."""

    def __init__(self, routine: Routine) -> None:
        self._routine = routine

    def next_task(self, journal: Journal) -> Task | None:
        run = journal.run
        done = len(run.scored["baseline"]) >= run.budget.trials
        return None if done else Task("baseline", self._routine)

    def cut_short(self, run: Run) -> Budget:
        return Budget(trials=max(len(run.scored["baseline"]), 1), check_pairs=0)


class Single(Plan):
    """One scored trial of a gait that someone else chose, who is told if it is rejected."""

    def __init__(self, routine: Routine, run: Run) -> None:
        self._routine, self._before = routine, len(run.trials)

    def next_task(self, journal: Journal) -> Task | None:
        done = any(trial.outcome != "void" for trial in journal.run.trials[self._before :])
        return None if done else Task("search", self._routine)
