"""A run's new events, as lines for the operator."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from robotrl.bench.iteration_table import IterationTable
from robotrl.bench.iterations import follow_iterations, has_iterations
from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.schedule import walks_left, walks_phrase
from robotrl.ui import iteration_text
from robotrl.ui.wording import trial_line

_UNSETTLED = 3  # the latest iterations, whose step or whose step's fate may be news


class Line(NamedTuple):
    """One event in words."""

    text: str
    trial: Trial | None = None  # if it is a scored trial's line, which needs no attention


class RunEvents:
    """Reports what has happened in a run since it was last asked."""

    def __init__(self, run: Run, with_working: bool = False) -> None:
        self._run = run
        self._trials, self._seen = len(run.trials), self._counts()
        self._budget = run.budget
        self._working = _Working(run) if with_working and has_iterations(run) else None

    def lines(self) -> Iterator[Line]:
        run = self._run
        (corrected, batteries, notices), self._seen = self._seen, self._counts()
        for _, battery in run.batteries[batteries:]:
            yield Line("Battery swapped." if battery.cause == "swap" else "Back at the bench.")
        # The user's own objective scores a trial just after it is recorded.
        trials = [*takewhile(lambda t: t.number not in run.unscored, run.trials[self._trials :])]
        self._trials += len(trials)
        if self._working:
            yield from self._working.lines(trials)
        else:
            yield from (_line(run, trial) for trial in trials)
        for number in run.corrected[corrected:]:
            yield Line(f"Corrected. {trial_line(run, run.trials[number - 1])}")
        budget, self._budget = self._budget, run.budget
        is_cut = run.budget.unix_time_s != budget.unix_time_s and run.budget.trials <= budget.trials
        yield from map(Line, run.notices[notices:])
        if is_cut and walks_left(run):
            # A search that stops by itself has just said why, and is not early.
            why = "" if run.notices[notices:] else "Finishing early. "
            yield Line(f"{why}Walks still needed for a result: {walks_phrase(run)}.")

    def _counts(self) -> tuple[int, int, int]:
        run = self._run
        return len(run.corrected), len(run.batteries), len(run.notices)


class _Working:
    """Puts a method's numbers into its trials' lines, and its tables between them."""

    def __init__(self, run: Run) -> None:
        self._run, self._iterations = run, follow_iterations(run)
        self._told: set[tuple[int, object]] = set()  # by iteration
        for table in self._iterations.tables(latest=_UNSETTLED):
            self._news(table)  # from before anyone was looking

    def lines(self, trials: Sequence[Trial]) -> Iterator[Line]:
        if not trials and self._run.is_searching:
            return
        run, latest = self._run, len(trials) + _UNSETTLED - 1
        tables = {table.number: table for table in self._iterations.tables(latest)}
        for trial in trials:
            proposal, working = trial.proposal, ""
            if proposal and trial.outcome != "void" and proposal.iteration in tables:
                for table in tables.values():
                    yield from self._news(table) if table.number < proposal.iteration else ()
                score = self._iterations.score(trial)
                working = iteration_text.trial_working(
                    run, tables[proposal.iteration], trial, score
                )
            elif trial.phase == "check":
                yield from (line for table in tables.values() for line in self._news(table))
            yield _line(run, trial, working)
        yield from (line for table in tables.values() for line in self._news(table))

    def _news(self, table: IterationTable) -> list[Line]:
        lines: list[str] = []
        if table.fate != "under way" and self._is_new(table, table.has_step):
            lines += iteration_text.table_lines(self._run, table)
        is_judged = table.has_step and table.fate not in ("undecided", "taken", "last")
        if is_judged and self._is_new(table, "fate"):
            lines.append(iteration_text.fate_line(table))
        return [*map(Line, lines)]

    def _is_new(self, table: IterationTable, news: object) -> bool:
        is_new = (table.number, news) not in self._told
        self._told.add((table.number, news))
        return is_new


def _line(run: Run, trial: Trial, working: str = "") -> Line:
    text = trial_line(run, trial) + f"; {working}" * bool(working)
    return Line(text, None if trial.outcome == "void" else trial)
