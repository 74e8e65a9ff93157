"""Plans, which choose what to walk next: tuning, comparing and measuring each have one."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from robotrl.bench.journal.records import Budget, Phase, StoredProposal
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.storage import Journal
from robotrl.gait.named import NamedGait


@dataclass(frozen=True)
class Task:
    """The next trial: its gait, and its part in the run."""

    phase: Phase
    gait: NamedGait
    side: int = 0
    proposal: StoredProposal | None = None
    explore: Callable[[], float] | None = None  # noise for the reflex, while it learns
    longest_s: float | None = None  # between the ramps, if less than usual
    refusal: str | None = None  # why it is to be recorded as rejected, and not walked
    work: Callable[[], None] | None = None  # long, and done in place of a walk


class Plan(ABC):
    """Chooses each trial from the run alone, so a correction or a resume needs nothing more."""

    @abstractmethod
    def next_task(self, journal: Journal) -> Task | None:
        """The trial to walk now, or None when there is none left."""

    def cut_short(self, run: Run) -> Budget:
        """The budget that is left once the operator says to finish."""
        return Budget(trials=len(run.scored["search"]), check_pairs=run.budget.check_pairs)

    def conclude(self, journal: Journal) -> None:  # noqa: B027
        """Records the run's result, once nothing is left to walk or to correct."""

    def goes_on(self, journal: Journal) -> bool:
        """Asked once it has concluded. It may record a reason for more walks, and say so."""
        return False

    def break_off(self, journal: Journal) -> None:  # noqa: B027
        """Records the gait to keep, of a run that ends before any check has walked it."""


class Repeats(Plan):
    """Walks one gait as many times as the run's budget says."""

    def __init__(self, gait: NamedGait) -> None:
        self._gait = gait

    def next_task(self, journal: Journal) -> Task | None:
        run = journal.run
        done = len(run.scored["baseline"]) >= run.budget.trials
        return None if done else Task("baseline", self._gait)

    def cut_short(self, run: Run) -> Budget:
        return Budget(trials=max(len(run.scored["baseline"]), 1), check_pairs=0)


class SingleWalk(Plan):
    """Walks a script's gait until one trial is not void. A rejected one counts."""

    def __init__(self, gait: NamedGait, run: Run, refusal: str | None) -> None:
        self._task, self._before = Task("search", gait, refusal=refusal), len(run.trials)

    def next_task(self, journal: Journal) -> Task | None:
        done = any(trial.outcome != "void" for trial in journal.run.trials[self._before :])
        return None if done else self._task
