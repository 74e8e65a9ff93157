"""Reads and writes text within size limits, and makes its folders, never losing a user's file."""

import os
import re
from contextlib import ExitStack, suppress
from functools import partial
from importlib.resources import files
from itertools import chain, count
from pathlib import Path

from charset_normalizer import from_bytes

from robotrl.errors import InputError, blaming_paths, suggest

SHARED, PRIVATE = 0o666, 0o600  # a new file's permissions, before the umask
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]  # what Notepad and Excel save
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?", re.IGNORECASE | re.ASCII)
_LONGEST_NUMBER = 40
_GROUPED = re.compile(r"[+−-]?[1-9]\d{0,2}[.,]\d{3}")


def read_bytes(path: Path, limit_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check the path.") from error
    if len(content) > limit_bytes:
        raise InputError(
            f"{path}: larger than the limit of {limit_bytes // 1024} KiB. "
            "Check that it is the right file."
        )
    return content


def read_text(path: Path, limit_bytes: int) -> str:
    decoded = from_bytes(read_bytes(path, limit_bytes), cp_isolation=_ENCODINGS, threshold=1).best()
    if decoded is None:
        raise InputError(f"{path}: not a text file. Save it as plain text in UTF-8.")
    if not str(decoded).strip():
        raise InputError(f"{path}: the file is empty. Check that it was saved.")
    return str(decoded)


def parse_number(text: str, doubted: str = ",") -> float:
    """A finite number as people type it, with a decimal point or comma.

    It is refused if a mark in `doubted` could as well separate thousands, as in 1,500.
    """
    text = text.strip().encode(errors="replace").decode()  # a flag may hold bytes that are no text
    plain = text.replace(",", ".").replace("−", "-")
    if len(plain) > _LONGEST_NUMBER:  # first, since the pattern is slow on a long one
        raise ValueError(f"'{text[:20]}...' is too long for a number. Write one such as 0.5")
    if not _NUMBER.fullmatch(plain):
        raise ValueError(f"'{text}' is not a finite number. Write one such as 0.5 or 1e-3")
    if may_be_thousands(text) and text[-4] in doubted:
        decimal = f"{float(plain):g}"
        raise ValueError(
            f"'{text}' is ambiguous. Write {plain.replace('.', '')} if that is meant, or else "
            f"{decimal + '0' * (decimal == text)}"
        )
    return float(plain)


def may_be_thousands(text: str) -> bool:
    return _GROUPED.fullmatch(text) is not None


def require_new(path: Path) -> None:
    """Refuse an output path before the work that would fill it is done."""
    with blaming_paths(), suppress(FileNotFoundError, NotADirectoryError):
        path.lstat()
        raise InputError(f"{path}: already exists, and is never overwritten. Choose another name.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist. Create it first.")


def unused_path(path: Path) -> Path:
    """The path or, if that is taken, the first free one with -2, -3 and so on in its name."""
    others = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in chain([path], others) if not os.path.lexists(each))


def write_new(path: Path, content: str | bytes, mode: int = SHARED) -> None:
    require_new(path)
    replace(path, content, mode)


def replace(path: Path, content: str | bytes, mode: int = SHARED) -> None:
    """Write a file whole or not at all."""
    if isinstance(content, str):
        content = content.encode(errors="replace")  # it may quote a path that is not text
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        try:
            with open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written: {error.strerror}. Free some space or choose another place."
        ) from error


def shipped_folder(name: str) -> Path:
    """The path of `sims`, `calibrations` or `firmware_bridge`, in the wheel or a checkout."""
    package = Path(str(files("robotrl")))
    return (package / "_data" if (package / "_data").is_dir() else package.parent) / name


def shipped_files(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped_folder(folder).glob("*.yaml"))}


def find_file(name_or_path: str | Path, folder: str, kind: str) -> Path:
    """The shipped file of this name, or else the user's own."""
    shipped = shipped_files(folder)
    if str(name_or_path).lower() in shipped:
        return shipped[str(name_or_path).lower()]
    if not Path(name_or_path).exists():
        raise InputError(
            f"{name_or_path}: no such {kind} or file. {suggest(str(name_or_path), shipped)}"
        )
    return Path(name_or_path)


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
