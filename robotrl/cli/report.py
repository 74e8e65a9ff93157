"""`robotrl report`."""

from robotrl.cli import options, output


def report(folder: options.RunFolder) -> None:
    """Write a run's report.html afresh, finished or not."""
    from robotrl.bench.outputs import best_checked, kept_notice
    from robotrl.journal import storage
    from robotrl.workflows.report import FIGURES, write_report

    folder = storage.run_folder(folder)
    run = storage.Reader(folder).run
    wrote = (
        f"Wrote {write_report(best_checked(run), folder)}, and its figures in {folder / FIGURES}."
    )
    output.print_result(False, {}, filter(None, (wrote, kept_notice(run, folder))))
