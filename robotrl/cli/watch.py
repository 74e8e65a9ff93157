"""`robotrl watch`."""

from robotrl.cli import options, output
from robotrl.cli.tune import ending_lines


def watch(folder: options.RunFolder) -> None:
    """Show a run's live view in another terminal."""
    import time

    from robotrl.bench.journal import storage
    from robotrl.bench.outputs import best_checked, kept_notice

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
    if notice := kept_notice(run, folder):
        onlooker.warn(notice)
    output.print_result(False, {}, ending_lines(best_checked(run), folder))
