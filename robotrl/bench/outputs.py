"""Writes a run's gait files and tables, without losing a user's edit."""

import zlib
from pathlib import Path

from robotrl.bench.handover import Handover, handover, latest_evidence
from robotrl.bench.iterations import has_iterations
from robotrl.bench.journal.run import Run
from robotrl.bench.results import gait_status
from robotrl.bench.trial_table import iteration_rows, trial_rows
from robotrl.files.outputs import Outputs
from robotrl.files.sheet import csv_text
from robotrl.gait.file import gait_text

GAIT, LATEST, ITERATIONS = "gait.yaml", "latest.yaml", "iterations.csv"


def best_checked(run: Run) -> Run:
    """The run as of the check that its handover rests on."""
    return handover(run).run


def kept_notice(run: Run, folder: Path) -> str | None:
    """Says so if the gait that is handed over is that of an earlier check."""
    handed = handover(run)
    if handed.run is run or not handed.is_tuned:
        return None
    outcome = f" ({latest_status(run).rstrip('.')})" if run.comparison else ", still unchecked,"
    return (
        f"{folder} keeps the gait of an earlier check until a better one is proven. The latest "
        f"gait{outcome} is in {LATEST}."
    )


def latest_status(run: Run) -> str:
    """What is proven of the newest gait, and what is known against it."""
    reasons = ", and ".join(latest_evidence(run).reasons)
    return gait_status(run) + f" It is not kept: it {reasons}." * bool(reasons)


def handed_text(handed: Handover, way_to_run: str | None = None) -> str | None:
    """The gait that is handed over, as a file that says what it is."""
    robot, status = handed.run.header.body.name, handed.refusal or gait_status(handed.run)
    return gait_text(handed.gait, robot, status, way_to_run) if handed.gait else None


def write_results(run: Run, folder: Path, outputs: Outputs) -> None:
    """Writes the gait files and the tables. Call `set_edits_aside` first."""
    if not run.spec.only_measures:
        handed = handover(run)
        latest = gait_text(run.compared_gaits[1], run.header.body.name, latest_status(run))
        is_kept = handed.run is run and handed.is_tuned
        for name, text in ((GAIT, handed_text(handed)), (LATEST, None if is_kept else latest)):
            outputs.write(folder / name, text and f"{text}{_seal(run, name, text.splitlines())}\n")
    outputs.write(folder / "trials.csv", csv_text(trial_rows(run)))
    if has_iterations(run):
        outputs.write(folder / ITERATIONS, csv_text(iteration_rows(run)))


def is_edited(run: Run, path: Path) -> bool:
    """Whether one of the run's gait files is there, and not as robotrl wrote it."""
    if not path.is_file():
        return False
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
    if lines[-1:] == [_seal(run, path.name, lines[:-1])]:
        return False
    # Runs stored before there were seals have two lines of comment, then their latest gait.
    return lines[2:] != gait_text(run.compared_gaits[1], run.header.body.name, "").splitlines()


def set_edits_aside(run: Run, folder: Path, outputs: Outputs) -> None:
    """Renames each gait file that was edited."""
    for path in () if run.spec.only_measures else (folder / GAIT, folder / LATEST):
        if is_edited(run, path):
            outputs.set_aside(path)
        elif path.is_file():
            outputs.adopt(path)


def _seal(run: Run, name: str, lines: list[str]) -> str:
    """A checksum line, of this run and name, so that a gait copied over it counts as an edit.

    An edit changes which gait the run stands for, so this must not depend on a hidden ledger.
    """
    crc = zlib.crc32("\n".join([str(run.header.unix_time_s), name, *lines]).encode())
    return f"# Checksum {crc:08x}, by which robotrl notices your edits and keeps them."
