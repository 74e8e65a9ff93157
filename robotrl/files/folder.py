"""Folders for output."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from robotrl.errors import InputError
from robotrl.files.text import require_new, write_new


def make_folder(path: Path) -> None:
    try:
        path.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be made a folder: {error.strerror}. Free some space, or move what is "
            "in the way."
        ) from error


def way_to(folder: Path, start: Path) -> str:
    """The path from one folder to another, which stays true if both are moved together."""
    with suppress(ValueError):  # on Windows, no path leads from one drive to another
        return Path(os.path.relpath(folder.resolve(), start.resolve())).as_posix()
    return str(folder.resolve())


def write_all(files: dict[Path, str], home: Path) -> None:
    """Writes all the files or none, and only into `home` and new folders below it."""
    below = {home / folder for path in files for folder in path.relative_to(home).parents}
    with ExitStack() as undo:
        for folder in sorted(below - {home}):
            require_new(folder)
            make_folder(folder)
            undo.callback(folder.rmdir)
        for path, text in files.items():
            write_new(path, text)
            undo.callback(path.unlink)
        undo.pop_all()
