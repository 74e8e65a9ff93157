"""`robotrl report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from robotrl.cli import output


def report(
    folders: Annotated[list[Path], Argument(metavar="RUN", help="One run's folder, or more.")],
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The page. By default a run's own report.html, or for several an unused name.",
        ),
    ] = None,
) -> None:
    """Write a run's report afresh, or set several runs side by side."""
    from robotrl.bench.journal.storage import run_folder
    from robotrl.runs.report import write_overlay

    folders = list(map(run_folder, folders))
    lines = write_overlay(folders, out) if folders[1:] else _one(folders[0], out)
    output.print_result(False, {}, lines)


def _one(folder: Path, out: Path | None) -> list[str]:
    from robotrl.bench.journal import storage
    from robotrl.bench.outputs import kept_notice
    from robotrl.files.outputs import Outputs
    from robotrl.runs.report import FIGURES, PAGE, write_copy, write_report

    run = storage.Reader(folder).run
    notices: list[str] = []
    if out and out.parent.resolve() / out.name != folder.resolve() / PAGE:
        wrote = f"Wrote {write_copy(run, folder, out)}."
    else:
        page = write_report(run, folder, Outputs(folder, notices.append))
        wrote = f"Wrote {page}, and its figures in {folder / FIGURES}."
    return list(filter(None, (*notices, wrote, kept_notice(run, folder))))
