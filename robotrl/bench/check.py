"""The check: two gaits walked in turn on fresh trials, to give a verdict on the second."""

from abc import abstractmethod
from collections.abc import Sequence
from pkgutil import resolve_name

from robotrl.bench import FEWEST_PAIRS
from robotrl.bench.journal.records import Budget, Comparison, Recommendation, Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.storage import Journal
from robotrl.bench.limits import is_clearly_met
from robotrl.bench.objectives import objective_of
from robotrl.bench.plan import Plan, Task
from robotrl.bench.verdict import FIRST_LOOK, NOT_PROVEN, comparison
from robotrl.gait.named import NamedGait

PAIRS = 6
MOST_REPEATS = 1000


class Check(Plan):
    """Walks two gaits in pairs: AB, BA, AB and so on, so that a fading battery favours neither."""

    def __init__(self, first: NamedGait, second: NamedGait) -> None:
        self._gaits = first, second

    def next_task(self, journal: Journal) -> Task | None:
        run = journal.run
        pairs, waiting = paired(run.scored["check"])
        if len(pairs) >= run.budget.check_pairs or (not waiting and _is_settled(run, pairs)):
            return None
        if waiting and waiting.battery == len(run.batteries):
            side = 1 - waiting.side
        else:
            side = len(pairs) % 2
        return Task("check", self._gaits[side], side)

    def cut_short(self, run: Run) -> Budget:
        pairs = max(len(paired(run.scored["check"])[0]), FEWEST_PAIRS)
        return Budget(trials=run.budget.trials, check_pairs=min(pairs, run.budget.check_pairs))

    def conclude(self, journal: Journal) -> None:
        if verdict := verdict_due(journal.run):
            journal.append(verdict)


class SearchThenCheck(Plan):
    """Searches until the budget is spent, then checks what it found."""

    _basis: tuple[int, int] | None = None  # the corrections and budget that the learner began with
    _told = 0  # how many of the run's trials it has been through

    @abstractmethod
    def tuned(self, run: Run) -> NamedGait:
        """The gait to keep if the search ended now."""

    @abstractmethod
    def _next_search(self, journal: Journal) -> Task | None: ...

    @abstractmethod
    def _check(self, run: Run) -> Check: ...

    @abstractmethod
    def _new_learner(self, run: Run) -> None: ...

    @abstractmethod
    def _tell(self, trial: Trial) -> None: ...

    def _catch_up(self, run: Run) -> None:
        """Tells the learner of the search so far. After a correction, a new one is told it all."""
        if (basis := (len(run.corrected), run.budget.trials)) != self._basis:
            self._new_learner(run)
            self._basis, self._told = basis, 0
        for trial in run.trials[self._told :]:
            if run.informs_search(trial):
                self._tell(trial)
        self._told = len(run.trials)

    def next_task(self, journal: Journal) -> Task | None:
        run = journal.run
        if run.is_searching:
            return self._next_search(journal)
        return None if _is_pointless(run) else self._check(run).next_task(journal)

    def cut_short(self, run: Run) -> Budget:
        return super().cut_short(run) if run.is_searching else self._check(run).cut_short(run)

    def conclude(self, journal: Journal) -> None:
        if not journal.run.budget.check_pairs:
            self.break_off(journal)
        self._check(journal.run).conclude(journal)

    def break_off(self, journal: Journal) -> None:
        run = journal.run
        if (run.scored["search"] or run.choice) and not run.checked_gait:
            journal.append(Recommendation(gait=self.tuned(run).parameters))


def wanted_pairs(run: Run) -> int:
    """The most pairs of the next check. After a failed try it must be surer, so it gets more."""
    is_stricter = run.header.check_is_sequential and run.check_round.failed_tries
    return run.header.check_pairs * (2 if is_stricter else 1)


def _is_pointless(run: Run) -> bool:
    """Whether more pairs cannot get the tuned gait kept: it has fallen, or it is the first gait."""
    first, tuned = run.compared_gaits
    is_same = run.checked_gait == first.parameters and tuned.reflex == first.reflex
    has_fallen = any(trial.side and trial.fell for trial in run.scored["check"])
    pairs, waiting = paired(run.scored["check"])
    may_end = run.header.check_is_sequential and len(pairs) >= FEWEST_PAIRS and not waiting
    return bool(may_end and (has_fallen or is_same))


def _is_settled(run: Run, pairs: Sequence[tuple[Trial, Trial]]) -> bool:
    """Whether a sequential check has a verdict already."""
    if not run.header.check_is_sequential or len(pairs) < FIRST_LOOK or run.unscored:
        return False
    if run.comparison:
        return True
    so_far, tuned = comparison(run, pairs), [second for _, second in pairs]
    # A limit that is only just met could be met by luck, at one look of several.
    is_sure = all(
        is_clearly_met(each, objective_of(run), tuned) for each in so_far.limits if each.met
    )
    return is_sure and so_far.verdict != NOT_PROVEN


def verdict_due(run: Run) -> Comparison | None:
    """Judges the run's check, if it has no verdict yet and enough scored pairs for one."""
    pairs, _ = paired(run.scored["check"])
    if run.comparison or run.unscored or len(pairs) < FEWEST_PAIRS:
        return None
    return comparison(run, pairs)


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


def has_verdict(run: Run) -> bool:
    return run.comparison is not None


def is_finished(run: Run) -> bool:
    """Whether a run of any kind has nothing left to walk."""
    return bool(resolve_name(run.spec.is_finished)(run))
