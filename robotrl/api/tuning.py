"""Starting a tuning run, and seeing a run through to its files."""

import re
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from pkgutil import resolve_name

from robotrl.api.bench import header, open_bench
from robotrl.api.equipment import one_of, require_within
from robotrl.api.fitting import parametric_routine
from robotrl.api.own_robot import places
from robotrl.api.priors import gather_prior
from robotrl.api.routines import (
    earlier_run,
    is_table,
    read_routine,
    require_playable,
    require_walkable,
)
from robotrl.api.training import training_plan
from robotrl.bench import journal as journals
from robotrl.bench.check import FEWEST_PAIRS, PAIRS, SearchThenCheck
from robotrl.bench.handover import GAIT, kept_notice, set_edits_aside, standing, write_results
from robotrl.bench.journal import FileJournal, Journal
from robotrl.bench.operator import Operator
from robotrl.bench.records import Equipment, Notice, Search
from robotrl.bench.results import gait_status
from robotrl.bench.run import Run
from robotrl.bench.session import attend
from robotrl.bench.trial import Bench
from robotrl.bench.tuning import Tuning
from robotrl.body.description import Body
from robotrl.errors import DeadEnd, InputError
from robotrl.files.text import write_new
from robotrl.gait.file import gait_text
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
    start, earlier, notice = _start(wishes.start, space)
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
        with (
            journals.create(folder, first)
            if folder
            else nullcontext(Journal(Run(first))) as journal
        ):
            if notice:
                journal.append(Notice(text=notice))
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
    """Within the bounds; the run that it comes from; and what had to be done to it."""
    if not isinstance(start, str | Path):
        routine, earlier = Routine("start", space.checked(start, bounded=False)), None
    elif is_table(Path(start)) or not (routine := read_routine(start, space)).has_parameters:
        routine, fitting = parametric_routine(start, space)
        return routine, None, fitting
    else:
        earlier = earlier_run(start)
    given, inside = routine.gait, space.clipped(routine.gait)
    if inside == given:
        return require_walkable(routine, space), earlier, None
    # A corner of the bounds can ask too much, so it backs off towards the cautious trot.
    far, near = space.point(inside), space.point(space.start)
    points = (far + tenths / 10 * (near - far) for tenths in range(11))
    inside = space.gait(next(filter(space.walkable, points), near))
    moves = [
        f"{k} from {v:g} to {inside[k]:g}" for k, v in given.items() if abs(inside[k] - v) > 1e-6
    ]
    notice = f"The starting gait was moved inside the search's bounds: {', '.join(moves)}."
    return replace(routine, gait=inside), earlier, notice if moves else None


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
    except BaseException as ending:
        with suppress(InputError, OSError), uninterrupted():  # the first fault is the one to report
            if isinstance(ending, DeadEnd) and not run.dead_end:
                journal.append(Notice(text=str(ending), is_dead_end=True))
            save(journal, bench.operator, with_report=False)
        raise
    save(journal, bench.operator)
    kept = standing(run)
    return kept, dict(plan.tuned(run).gait if kept is run else kept.gait)


def save(journal: Journal, operator: Operator, with_report: bool = True) -> None:
    """Brings the run's files up to date, if it has any."""
    if not isinstance(journal, FileJournal):
        return
    run, folder = journal.run, journal.folder
    keep_edits(journal, operator)
    if with_report:
        hand_over(journal)
    else:
        write_results(run, folder)
    if notice := kept_notice(run, folder):
        operator.warn(notice)
    if run.header.out and run.comparison:
        _write_out(standing(run), run.header.out, folder, operator)


def keep_edits(journal: FileJournal, operator: Operator) -> None:
    journal.require_in_place()
    for notice in set_edits_aside(journal.run, journal.folder):
        operator.warn(notice)


def hand_over(journal: FileJournal) -> None:
    from robotrl.api.report import write_report  # imports matplotlib and PyBullet

    write_results(journal.run, journal.folder)
    write_report(standing(journal.run), journal.folder)


def _write_out(run: Run, named: str, folder: Path, operator: Operator) -> None:
    """Where it was asked for or, if that folder has gone, where it went with the run."""
    homes = (path for path in places(named, run.header.equipment, folder) if path.parent.is_dir())
    out = [None, *homes][-1]
    text = gait_text(run.routines[1], run.header.body.name, gait_status(run))
    if out and not out.exists():
        write_new(out, text)
    if out and out.is_file() and out.read_bytes() == text.encode():
        operator.say(f"The gait with its reflex is {out}.")
    else:
        cause = "already exists, and is never overwritten" if out else "its folder has gone"
        operator.warn(f"{out or named}: {cause}. The gait with its reflex is {folder / GAIT}.")
