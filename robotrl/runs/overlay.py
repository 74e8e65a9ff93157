"""`robotrl report RUN RUN...`: stored runs side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from robotrl.bench.handover import handover
from robotrl.bench.outputs import best_checked, kept_notice
from robotrl.files.sealed_page import require_replaceable, write_sealed
from robotrl.files.text import unused_path
from robotrl.bench.journal import storage
from robotrl.ui.report.mismatches import mismatches
from robotrl.ui.report.next_step import NextStep
from robotrl.ui.report.overlay import entries, render_overlay
from robotrl.runs.next_steps import settling_steps

_USUAL_NAME = Path("side-by-side.html")


@dataclass(frozen=True)
class Overlay:
    """The page that was written, and what its reader should be told at once."""

    path: Path
    warnings: list[str]
    notices: list[str]
    steps: list[NextStep]


def write_overlay(folders: Sequence[Path], out: Path | None) -> Overlay:
    """Writes the page, and changes nothing in any run. With no `out`, it takes an unused name."""
    path = out or unused_path(_USUAL_NAME)
    require_replaceable(path)
    latest = [(storage.Reader(folder).run, folder) for folder in folders]
    runs = [(best_checked(run), folder) for run, folder in latest]
    shown, steps = entries(runs), settling_steps(runs)
    warnings = mismatches({each.name: each.run for each in shown})
    write_sealed(path, render_overlay(shown, warnings, steps))
    notices = dict.fromkeys(filter(None, (kept_notice(*each) for each in latest)))
    refusals = {folder: handover(run).refusal for run, folder in runs if not run.spec.only_measures}
    told = [f"{folder}: {refusal}" for folder, refusal in refusals.items() if refusal]
    return Overlay(path, warnings, [*notices, *told], steps)
