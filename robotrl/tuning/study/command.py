"""Runs what a study still lacks, on every core, and writes its page and tables."""

import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass
from pathlib import Path

from robotrl.bench.journal.run import Run
from robotrl.bench.objectives import objective_of
from robotrl.bench.operator import Operator
from robotrl.bench.progress_meter import ProgressMeter
from robotrl.bench.schedule import duration
from robotrl.errors import InputError
from robotrl.files.outputs import Outputs
from robotrl.files.sheet import csv_text
from robotrl.tuning.command import begin
from robotrl.tuning.study.design import Recipe
from robotrl.tuning.study.dry_run import dry_run
from robotrl.tuning.study.folder import ResultFiles, claimed, count_results, earlier_command
from robotrl.tuning.study.page import render_study
from robotrl.tuning.study.results import (
    Result,
    Study,
    Variant,
    curve_rows,
    run_rows,
    with_falls_last,
)
from robotrl.twin.pool import worker_processes

PAGE, RUNS, CURVES = "study.html", "study.csv", "curves.csv"


@dataclass
class _Progress:
    """A variant, and the runs of it that are done."""

    recipe: Recipe
    blank: Run  # before its first trial
    files: ResultFiles
    results: dict[int, Result]  # by seed

    def variant(self) -> Variant:
        recipe, options = self.recipe, self.recipe.options
        return Variant(
            recipe.name,
            recipe.world,
            self.blank.spec.model_dump()["method"],
            options.epsilon,
            options.step,
            [self.results[seed] for seed in sorted(self.results)],
            recipe.command,
        )


def study(
    recipes: Sequence[Recipe],
    seeds: Sequence[int],
    folder: Path,
    operator: Operator,
    command: str = "",
    shared: str = "",
) -> Study:
    """Runs each recipe on each seed. The folder keeps the command, and refuses other `shared`."""
    earlier_command(folder, shared)  # refuses a folder before any rehearsal, or lock in it
    prepared = [_prepared(recipe, seeds, folder, operator) for recipe in recipes]
    run = prepared[0].blank
    objective = objective_of(run)
    with claimed(folder, command, shared, operator.warn) as earlier:
        reused = sum(len(each.results) for each in prepared)
        if earlier and earlier != command and count_results(folder) > reused:
            operator.warn(
                f"{folder} holds runs that this command does not name, so its page and tables will "
                f"leave them out. They are kept. The last command there was:\n  {earlier}"
            )
        _run_missing(prepared, seeds, operator)
        variants = with_falls_last([each.variant() for each in prepared], objective)
        found = Study(run.header.body.name, run.config.engine or "", objective, variants)
        outputs = Outputs(folder, operator.warn)
        outputs.write(folder / RUNS, csv_text(run_rows(found)))
        outputs.write(folder / CURVES, csv_text(curve_rows(found)))
        outputs.write(folder / PAGE, render_study(found))
    return found


def _prepared(recipe: Recipe, seeds: Sequence[int], folder: Path, operator: Operator) -> _Progress:
    """Checks a variant as `tune` would, and rehearses once for all of its seeds."""
    with begin(recipe.setup(seeds[0]), recipe.options, None, operator) as (_, journal, _):
        files = ResultFiles(folder, recipe, journal.run.header)
    stored = {seed: result for seed in seeds if (result := files.load(seed))}
    return _Progress(recipe, journal.run, files, stored)


def _run_missing(variants: Sequence[_Progress], seeds: Sequence[int], operator: Operator) -> None:
    missing = [(each, seed) for seed in seeds for each in variants if seed not in each.results]
    total, began_s = len(variants) * len(seeds), time.monotonic()
    kept = total - len(missing)
    operator.say(f"Dry runs to go: {len(missing)} of {total}. Ctrl-C keeps each finished one.")
    with worker_processes() as workers:
        jobs = {workers.submit(dry_run, each.recipe, seed): (each, seed) for each, seed in missing}
        for done, job in enumerate(_as_finished(jobs), 1):
            each, seed = jobs[job]
            which = f"{each.recipe.name} in {each.recipe.world}, seed {seed}"
            try:
                each.results[seed] = result = job.result()
            except InputError as error:
                raise InputError(f"{error} This stopped {which}.") from error
            except BrokenExecutor as error:
                raise InputError(
                    "A dry run's process died, as it may when memory runs out or your own code "
                    "crashes. The finished runs are kept. Give the same command to carry on."
                ) from error
            each.files.store(result)
            ending = "fell" if result.always_fell else objective_of(each.blank).figure(result.tuned)
            left_s = (time.monotonic() - began_s) / done * (len(missing) - done)
            operator.say(
                f"{kept + done} of {total}: {which}, {ending}."
                + f" About {duration(left_s)} to go." * bool(left_s)
            )


def _as_finished(jobs: Collection[Future[Result]]) -> Iterator[Future[Result]]:
    waiting, meter, began_s = set(jobs), ProgressMeter(), time.monotonic()
    while waiting:
        finished, waiting = wait(waiting, 1, FIRST_COMPLETED)
        yield from finished
        if not finished:
            meter.show(
                f"Dry runs to go: {len(waiting)}, after {duration(time.monotonic() - began_s)}."
            )
