"""The other files that a model names: where each is sought, and which may be read."""

import os
import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from robotrl.errors import InputError
from robotrl.setup.urdf.elements import MAX_BYTES, parse, read_xml

MAX_MESH_BYTES = 64 * 1024 * 1024  # all meshes together; any more are passed over
MAX_INCLUDES = 200
_FOLDERS_UP = 4
_MANIFEST = "package.xml"
_SUBFOLDERS = ("urdf", "urdfs", "xacro", "robots", "mjcf", "xml")  # of a package with no manifest


class Includes:
    """Admits the text files that a model includes: its own package's, within one size limit."""

    def __init__(self, model: Path) -> None:
        self._model = model
        self._folders = list(model.resolve().parents)[:_FOLDERS_UP]
        own = self._folders[0]
        is_too_wide = Path.home().resolve().is_relative_to(own.parent)
        otherwise = own.parent if own.name.lower() in _SUBFOLDERS and not is_too_wide else own
        self._home = next(filter(_is_package, self._folders), otherwise)
        self._packages = [self._home]
        self._bytes_left, self._files_left = MAX_BYTES, MAX_INCLUDES

    def package(self, name: str) -> Path:
        """The ROS package of this name beside the model's. Else its own, as folders get renamed."""
        places = (folder / name for folder in self._folders if name.replace("-", "").isidentifier())
        found = next(filter(_is_package, places), self._home).resolve()
        self._packages += [found] * (found not in self._packages)
        return found

    def admit(self, path: Path) -> Path | None:
        """The file, or None if it is missing. Refuses one that the model has no call to read."""
        # By name first, since on Windows even following a path can reach another computer.
        is_inside = self._holds(Path(os.path.normpath(path)))
        path = path.resolve() if is_inside else path
        if not (is_inside and self._holds(path)):
            raise InputError(
                f"{self._model}: includes {str(path)[:200]}, which is hidden or outside "
                f"{self._home}, and is never read. Copy it beside the model, and include that."
            )
        self._files_left -= 1
        exists = path.is_file()
        self._bytes_left -= path.stat().st_size if exists else 0
        if min(self._files_left, self._bytes_left) < 0:
            raise InputError(
                f"{self._model}: over the limit of {MAX_INCLUDES} includes and "
                f"{MAX_BYTES // 1024} KiB in all. Check that no file includes itself."
            )
        return path if exists else None

    def xml(self, path: Path) -> str | None:
        """An XML file's text, checked as a URDF's is, or None if it is missing."""
        if (admitted := self.admit(path)) is None:
            return None
        text = read_xml(admitted)
        parse(text, admitted)
        return text.lstrip()

    def _holds(self, path: Path) -> bool:
        ends = (path.relative_to(p) for p in self._packages if path.is_relative_to(p))
        return any(not any(part.startswith(".") for part in end.parts) for end in ends)


class MeshFiles:
    """Finds a model's meshes, within one size limit. Any others are noted in `unread`."""

    def __init__(self, model: Path, formats: tuple[str, ...], unread: list[str]) -> None:
        self._unread = unread
        self._folders = list(Path(os.path.normpath(model.absolute())).parents)[:_FOLDERS_UP]
        # The second differs if the model is a link, as in a ROS workspace's install folder.
        self._roots = self._folders[-1], list(model.resolve().parents)[:_FOLDERS_UP][-1]
        self._formats = formats
        self._bytes_left = MAX_MESH_BYTES

    def find(self, filename: str) -> Path | None:
        """Seeks it by ever shorter ends of its path, since packages get moved."""
        name = _plain(filename)
        ends = [Path(*name.parts[n:]) for n in range(len(name.parts))][-8:]
        places = (f / end for end in [*ends, Path("meshes", name.name)] for f in self._folders)
        if name.suffix.lower()[1:] not in self._formats:
            self.pass_over(filename, f"not {' or '.join(self._formats).upper()}")
        elif (path := next(filter(self._is_near, places), None)) is None:
            self.pass_over(filename, "missing")
        elif (size := path.stat().st_size) > self._bytes_left:
            self.pass_over(filename, f"past {MAX_MESH_BYTES // 2**20} MiB in all")
        else:
            self._bytes_left -= size
            return path
        return None

    def pass_over(self, filename: str, cause: str) -> None:
        if (entry := f"{_plain(filename).name[:80]} ({cause})") not in self._unread:
            self._unread.append(entry)

    def _is_near(self, path: Path) -> bool:
        """Whether it is a file that neither its name nor a link puts beyond the folders sought."""
        # By name first, since on Windows even following a path can reach another computer.
        return (
            any(map(Path(os.path.normpath(path)).is_relative_to, self._roots))
            and os.path.isfile(path)  # noqa: PTH113, as it never raises
            and any(path.resolve().is_relative_to(root.resolve()) for root in self._roots)
        )


def _plain(filename: str) -> PurePosixPath:
    path = unquote(filename).replace("\\", "/").split("://")[-1]
    return PurePosixPath(re.sub("/+", "/", path))  # two would name another computer


def _is_package(folder: Path) -> bool:
    return os.path.isfile(folder / _MANIFEST)  # noqa: PTH113, as it never raises
