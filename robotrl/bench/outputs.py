"""Chooses the gait that a run hands over, and writes its files without losing a user's edit."""

import zlib
from pathlib import Path

from robotrl.bench.check import verdict_due
from robotrl.bench.classic_rule import classic_rule
from robotrl.bench.iteration_sheet import iteration_rows
from robotrl.bench.objectives import objective_of
from robotrl.bench.results import gait_status
from robotrl.bench.trial_table import trial_rows
from robotrl.files.sheet import csv_text
from robotrl.files.text import replace, unused_path
from robotrl.gait.file import gait_text
from robotrl.journal.run import Run

GAIT, LATEST, ITERATIONS = "gait.yaml", "latest.yaml", "iterations.csv"


def best_checked(run: Run) -> Run:
    """The run as of the check that proved most, or else as of its last finished check."""
    earlier = run.at_earlier_checks()
    for view in earlier:  # one that lost its verdict to a correction gets a new one
        if verdict := verdict_due(view):
            view.apply(verdict)
    checked = [view for view in (run, *reversed(earlier)) if view.comparison]
    return max(checked, key=_proof, default=run)


def _proof(run: Run) -> tuple[bool, bool, float]:
    """Ranks a check. Its gain is over its own start, as two may be of different batteries."""
    assert run.comparison
    is_proven = run.comparison.verdict == objective_of(run).verdicts[0]
    return is_proven, not run.is_outdated, sum(run.comparison.gain_interval) * is_proven


def kept_notice(run: Run, folder: Path) -> str | None:
    if best_checked(run) is run:
        return None
    outcome = f" ({gait_status(run).rstrip('.')})" if run.comparison else ", still unchecked,"
    return (
        f"{folder} keeps the gait of an earlier check until a better one is proven. The latest "
        f"gait{outcome} is in {LATEST}."
    )


def write_results(run: Run, folder: Path) -> None:
    """Writes the gait files and the tables. Call `set_edits_aside` first."""
    replace(folder / "trials.csv", csv_text(trial_rows(run)))
    if run.spec.only_measures:
        return
    kept = best_checked(run)
    replace(folder / GAIT, _gait_file(kept, GAIT))
    if kept is run:
        (folder / LATEST).unlink(missing_ok=True)
    else:
        replace(folder / LATEST, _gait_file(run, LATEST))
    if classic_rule(run):
        replace(folder / ITERATIONS, csv_text(iteration_rows(run)))


def run_if_unedited(run: Run, path: Path) -> Run | None:
    """The run as of the gait that robotrl wrote, or would write, there. None if it was edited."""
    if path.is_file():
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
        if lines[-1:] != [_seal(run, path.name, lines[:-1])]:
            # Runs stored before there were seals have two lines of comment, then their latest gait.
            latest = gait_text(run.compared_gaits[1], run.header.body.name, "")
            return run if lines[2:] == latest.splitlines() else None
    return best_checked(run) if path.name == GAIT else run


def set_edits_aside(run: Run, folder: Path) -> list[str]:
    """Renames each gait file that was edited, and says so."""
    notices = []
    for path in () if run.spec.only_measures else (folder / GAIT, folder / LATEST):
        if run_if_unedited(run, path) is None:
            place = path.rename(unused_path(path.with_stem(f"{path.stem}-edited")))
            notices.append(
                f"{path} was edited. The run carries on from its own trials, so your version is "
                f"kept as {place}."
            )
    return notices


def _gait_file(run: Run, name: str) -> str:
    text = gait_text(run.compared_gaits[1], run.header.body.name, gait_status(run))
    return f"{text}{_seal(run, name, text.splitlines())}\n"


def _seal(run: Run, name: str, lines: list[str]) -> str:
    """A checksum line, of this run and name, so that a gait copied over it counts as an edit."""
    crc = zlib.crc32("\n".join([str(run.header.unix_time_s), name, *lines]).encode())
    return f"# Checksum {crc:08x}, by which robotrl notices your edits and keeps them."
