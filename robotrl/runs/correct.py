"""`robotrl correct`: correct a trial of a stored run. Nothing moves."""

from pathlib import Path

from robotrl.bench.check import Check, is_finished
from robotrl.bench.corrections import entry, find_trial, reach_m, typed_correction
from robotrl.bench.journal import storage
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import is_own
from robotrl.bench.objectives import OwnObjective
from robotrl.bench.operator import Operator
from robotrl.bench.outputs import best_checked
from robotrl.bench.scoring import score_own_objective
from robotrl.errors import InputError, command
from robotrl.runs.execution import keep_edits, save
from robotrl.user_code import UserCode

_MORE_TRIALS = 10


def correct(
    folder: Path, number: int, value: str, operator: Operator, objective: str | None = None
) -> Run:
    """Sets a trial to a distance, `fell` or `redo`. Returns the run as of its best check."""
    from robotrl.runs.report import PAGE  # imports matplotlib and PyBullet

    with storage.reopen(folder) as journal:
        run = journal.run
        old = find_trial(run, number)
        correction = typed_correction(old, value)
        code = None
        if is_own(run.spec.objective) and correction.outcome == "walked":
            if objective is None:
                again = command("correct", folder, number, value, objective=run.spec.objective)
                raise InputError(
                    f"{folder}: your own objective must score that distance, and it is never "
                    f"loaded from a journal. Name it again: `{again}`."
                )
            code = UserCode.of("--objective", objective)
        keep_edits(journal, operator)
        journal.append(correction)
        if code:
            score_own_objective(journal, OwnObjective(code), sorted({*run.scores, *run.unscored}))
        new, check = run.trials[number - 1], Check(*run.compared_gaits)
        operator.say(f"Trial {number} was down as {entry(old)}, and is now {entry(new)}.")
        if abs(new.speed_m_s * new.stride_time_s) > (furthest_m := reach_m(run, new)):
            operator.say(
                f"That is more than its steps could cover, about {100 * furthest_m:.0f} cm at "
                "most. If it is a slip, correct it again."
            )
        # A comparison cannot be carried on, so the pairs that are left give its verdict.
        if run.spec.only_measures or (not run.is_searching and check.next_task(journal) is None):
            check.conclude(journal)
        save(journal, operator, with_report=bool(run.comparison) or (folder / PAGE).exists())
    if not run.spec.is_resumable or (not run.spec.has_check and is_finished(run)):
        return run
    if run.comparison and new.phase != "check":
        more = storage.resume_command(folder, run, run.budget.trials + _MORE_TRIALS)
        operator.say(f"The check stands. To let the method learn from this: {more}")
    return best_checked(run)
