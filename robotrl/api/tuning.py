"""Starting a tuning run, and seeing a run through to its files."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from pkgutil import resolve_name

from robotrl.api.bench import header, open_bench
from robotrl.api.equipment import one_of, require_within
from robotrl.api.fitting import parametric_routine
from robotrl.api.priors import gather_prior
from robotrl.api.routines import earlier_run, require_playable
from robotrl.api.training import training_plan
from robotrl.bench import journal as journals
from robotrl.bench.check import FEWEST_PAIRS, PAIRS, SearchThenCheck
from robotrl.bench.journal import FileJournal, Journal
from robotrl.bench.operator import Operator
from robotrl.bench.records import Equipment, Notice, Search
from robotrl.bench.results import write_results
from robotrl.bench.run import Run
from robotrl.bench.session import attend
from robotrl.bench.trial import Bench
from robotrl.bench.tuning import Tuning
from robotrl.body.description import Body
from robotrl.errors import InputError
from robotrl.gait.footpath import Gait
from robotrl.gait.routine import Routine
from robotrl.gait.space import GaitSpace
from robotrl.hal.signals import uninterrupted
from robotrl.learn import DEFAULT_METHOD, DEFAULT_TRIALS, METHODS

MOST_TRIALS = 100_000


@dataclass(frozen=True)
class Wishes:
    """What the user asks of a new run."""

    method: str = DEFAULT_METHOD
    trials: int = DEFAULT_TRIALS
    start: str | Path | Gait = "start"
    rehearse: int = 0
    epsilon: float | None = None
    step: float | None = None
    check_pairs: int = PAIRS

    def __post_init__(self) -> None:
        one_of("--method", self.method, METHODS)
        require_within("--trials", self.trials, 1, MOST_TRIALS)
        require_within("--rehearse", self.rehearse, 0, 5000)
        require_within("--epsilon", self.epsilon, 0.005, 0.5)
        require_within("--step", self.step, 0.0001, 1)
        if self.check_pairs:
            require_within("--check-pairs", self.check_pairs, FEWEST_PAIRS, 1000)


def tune(
    body: Body,
    equipment: Equipment,
    wishes: Wishes,
    folder: Path | None,
    operator: Operator,
    yes: bool = False,
    gui: bool = False,
) -> tuple[Run, dict[str, float]]:
    """The run and its tuned gait. With no folder, nothing is written."""
    space = GaitSpace(body)
    require_enough_trials(wishes.method.lower(), wishes.trials, space)
    start, earlier, fitting = _start(wishes.start, space)
    if folder:
        journals.require_unused(folder)
    with open_bench(space, equipment, operator, yes, gui) as bench:
        require_playable(start, bench)
        method = wishes.method.lower()
        search = Search(
            method=method,
            epsilon=wishes.epsilon,
            step=wishes.step,
            rehearsed=wishes.rehearse,
            prior=gather_prior(bench, start, method, wishes.rehearse, earlier),
        )
        budget = wishes.trials, wishes.check_pairs
        first = header(bench, "tune", start.gait, *budget, search, start.reflex)
        if folder is None:
            return carry_on(bench, Journal(Run(first)))
        with journals.create(folder, first) as journal:
            if fitting:
                journal.append(Notice(text=fitting))
            return carry_on(bench, journal)


def require_enough_trials(method: str, trials: int, space: GaitSpace) -> None:
    fewest = resolve_name(METHODS[method]).fewest_trials(len(space.names))
    if trials < fewest:
        raise InputError(
            f"--trials: {method} cannot finish one iteration in {trials}. Give {fewest} or more."
        )


def new_folder(body: Body) -> Path:
    stem = "-".join(re.findall(r"\w+", body.name)) or "run"
    folders = (Path("runs", f"{stem}-{number:03}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())


def _start(start: str | Path | Gait, space: GaitSpace) -> tuple[Routine, Run | None, str | None]:
    if not isinstance(start, str | Path):
        return Routine("start", space.checked(start)), None, None
    routine, fitting = parametric_routine(start, space)
    return routine, earlier_run(start), fitting


def carry_on(bench: Bench, journal: Journal) -> tuple[Run, dict[str, float]]:
    run = journal.run
    start = Routine("start", run.header.start, reflex=run.header.reflex)
    plan: SearchThenCheck
    if run.header.steering:
        plan = training_plan(bench, start, run.header.steering)
    elif run.header.search:
        plan = Tuning(bench, start, run.header.search)
    else:
        raise InputError(f"This run is of `robotrl {run.header.command}`. Run that again instead.")
    try:
        attend(bench, journal, plan)
    except BaseException:
        if isinstance(journal, FileJournal):
            with suppress(InputError), uninterrupted():  # the first fault is the one to report
                write_results(run, journal.folder)
        raise
    if isinstance(journal, FileJournal):
        hand_over(journal)
    return run, dict(plan.tuned(run).gait)


def hand_over(journal: FileJournal) -> None:
    from robotrl.api.report import write_report  # imports matplotlib and PyBullet

    write_results(journal.run, journal.folder)
    write_report(journal.run, journal.folder)
