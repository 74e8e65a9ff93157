"""Begins a run's journal, carries out its plan, and writes its files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from pkgutil import resolve_name

from robotrl.bench.journal import storage
from robotrl.bench.journal.records import Header, Notice
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.storage import FileJournal, Journal
from robotrl.bench.operator import Operator
from robotrl.bench.outputs import best_checked, kept_notice, set_edits_aside, write_results
from robotrl.bench.plan import Plan
from robotrl.bench.session import run_plan
from robotrl.bench.trial import Bench
from robotrl.body.description import Body
from robotrl.errors import DeadEnd, InputError
from robotrl.files.outputs import Outputs
from robotrl.hal.signals import uninterrupted


def new_folder(body: Body, kind: str = "") -> Path:
    """The first unused folder under runs/."""
    stem = "-".join(re.findall(r"\w+", f"{body.name} {kind}")) or "run"
    folders = (Path("runs", f"{stem}-{number:03}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())


@contextmanager
def new_journal(folder: Path | None, header: Header, *notices: str | None) -> Iterator[Journal]:
    """Begins a journal in the folder or, with none, in memory."""
    with storage.create(folder, header) if folder else nullcontext(Journal(Run(header))) as journal:
        for text in filter(None, notices):
            journal.append(Notice(text=text))
        yield journal


def execute(bench: Bench, journal: Journal, plan: Plan) -> Run:
    """Carries out the plan and writes the run's files. Returns the run as of its best check."""
    run = journal.run
    try:
        run_plan(bench, journal, plan)
    except BaseException as ending:
        with suppress(InputError, OSError), uninterrupted():  # the first fault is the one to report
            if isinstance(ending, DeadEnd) and not run.dead_end:
                journal.append(Notice(text=str(ending), is_dead_end=True))
            with suppress(InputError):  # the user's own code may be what failed
                plan.break_off(journal)
            save(journal, bench.operator, with_report=False)
        raise
    save(journal, bench.operator)
    return best_checked(run)


def save(journal: Journal, operator: Operator, with_report: bool = True) -> None:
    """Brings the run's files up to date, if it has any."""
    if not isinstance(journal, FileJournal):
        return
    run, folder = journal.run, journal.folder
    keep_edits(journal, operator)
    outputs = Outputs(folder, operator.warn)
    write_results(run, folder, outputs)
    if with_report:
        from robotrl.runs.predictions import add_robustness
        from robotrl.runs.report import write_report  # imports matplotlib

        add_robustness(journal, best_checked(run))
        write_report(run, folder, outputs)
    if notice := kept_notice(run, folder):
        operator.warn(notice)
    if run.spec.last_write:
        resolve_name(run.spec.last_write)(run, folder, operator)


def keep_edits(journal: FileJournal, operator: Operator) -> None:
    """Sets aside any gait file that the user edited, before it is written again."""
    journal.require_in_place()
    set_edits_aside(journal.run, journal.folder, Outputs(journal.folder, operator.warn))
