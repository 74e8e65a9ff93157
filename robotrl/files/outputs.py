"""Files that robotrl writes again and again, without ever losing a user's edit of one."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from robotrl.errors import blaming_paths
from robotrl.files.text import make_folder, replace, unused_path

_LEDGER = ".written"
_EARLIER = "earlier"


class Outputs:
    """Writes the files that belong to a folder, which keeps a ledger of their checksums.

    The ledger only grows, and before each file is written. So neither a crash nor a second writer
    can make a file pass for edited.
    """

    def __init__(self, folder: Path, warn: Callable[[str], object]) -> None:
        self._folder, self._warn = folder, warn
        self._has_told_of_earlier = False

    @blaming_paths()
    def write(self, path: Path, content: str | None) -> None:
        """Writes a file whole, or with None removes it. An edited version is first set aside."""
        data = None if content is None else content.encode(errors="replace")
        if path.is_file() and path.read_bytes() != data:
            if not self._has_written(path):
                self._keep_earlier(path)
            elif not self.is_unedited(path):
                self.set_aside(path)
        if data is None:
            path.unlink(missing_ok=True)
        else:
            self._enter(path, data)
            replace(path, data)

    def _has_written(self, path: Path) -> bool:
        """Whether a file of this name was ever written, whatever has become of it."""
        return any(entry.partition(b" ")[2] == _name(path) for entry in self._entries())

    @blaming_paths()
    def is_unedited(self, path: Path) -> bool:
        return path.is_file() and _entry(path, path.read_bytes()) in self._entries()

    @blaming_paths()
    def adopt(self, path: Path) -> None:
        """Enters a file that is known by other means to be as robotrl wrote it."""
        self._enter(path, path.read_bytes())

    @blaming_paths()
    def set_aside(self, path: Path) -> None:
        place = path.rename(unused_path(path.with_stem(f"{path.stem}-edited")))
        self._warn(f"{path} was edited, and is made afresh. Your version is kept as {place}.")

    def _keep_earlier(self, path: Path) -> None:
        """Keeps a file from before the ledger, since nothing says whether it was edited."""
        home = self._folder / _EARLIER
        make_folder(home)
        shutil.move(path, unused_path(home / path.name))
        if not self._has_told_of_earlier:
            self._warn(f"The files that are made afresh have their old versions in {home}.")
        self._has_told_of_earlier = True

    def _entries(self) -> list[bytes]:
        ledger = self._folder / _LEDGER
        return ledger.read_bytes().splitlines() if ledger.is_file() else []

    def _enter(self, path: Path, data: bytes) -> None:
        if (entry := _entry(path, data)) not in self._entries():
            with (self._folder / _LEDGER).open("ab") as ledger:
                ledger.write(b"\n" + entry)  # so that a torn entry cannot spoil the next


def _entry(path: Path, data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode() + b" " + _name(path)


def _name(path: Path) -> bytes:
    return path.name.encode("unicode_escape")
