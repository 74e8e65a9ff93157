"""`robotrl watch`."""

from robotrl.cli import options, output


def watch(folder: options.RunFolder) -> None:
    """Show a run's live view in another terminal."""
    import time

    from robotrl.bench.journal import storage
    from robotrl.bench.outputs import best_checked, kept_notice
    from robotrl.ui.wording import run_lines

    folder = storage.run_folder(folder)
    reader = storage.Reader(folder)
    run, onlooker = reader.run, output.operator(as_json=False, has_keys=False)
    with onlooker.attending(run):
        while not run.comparison and storage.is_being_written(folder):
            time.sleep(0.25)
            reader.catch_up()
            onlooker.show()
        reader.catch_up()
        onlooker.show()
    stopped = f"The run is stopped. To carry on: {storage.resume_command(folder, run)}"
    notices = (
        kept_notice(run, folder),
        (run.dead_end or stopped) if run.spec.is_resumable and not run.comparison else None,
    )
    output.print_result(False, {}, [*run_lines(best_checked(run)), *filter(None, notices)])
