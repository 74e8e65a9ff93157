"""`robotrl report`."""

from robotrl.cli import options, output


def report(folder: options.RunFolder) -> None:
    """Write a run's report.html and figures afresh. The run need not be finished."""
    from robotrl.api.report import FIGURES, write_report
    from robotrl.bench import journal
    from robotrl.bench.handover import kept_notice, standing

    folder = journal.run_folder(folder)
    run = journal.Reader(folder).run
    wrote = f"Wrote {write_report(standing(run), folder)}, and its figures in {folder / FIGURES}."
    output.print_result(False, {}, filter(None, (wrote, kept_notice(run, folder))))
