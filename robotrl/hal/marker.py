"""The file beside a served twin's link, which says that no real robot is behind it."""

import os
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from robotrl.body.description import Body

_HEADING = "robotrl twin at "


class TwinMarker:
    """A twin's marker files. `LINK.twin` has its address and robot; it locks `LINK.twin.lock`."""

    def __init__(self, link: Path | str) -> None:
        self.link = Path(link)
        self.path = Path(f"{link}.twin")
        self.lock_path = Path(f"{link}.twin.lock")

    def write(self, address: str, body: Body | None = None) -> None:
        robot = body.model_dump_json(exclude_none=True) if body else ""
        self.path.write_text(f"{_HEADING}{address}\n{robot}", encoding="utf-8")

    def address(self) -> str | None:
        """The pty or URL that a twin wrote here, whether or not it still runs."""
        line = self._text().partition("\n")[0]
        return line.removeprefix(_HEADING) if line.startswith(_HEADING) else None

    def body(self) -> Body | None:
        try:
            return Body.model_validate_json(self._text().partition("\n")[2])
        except ValidationError:  # served by another version of robotrl
            return None

    def owns_link(self) -> bool:
        """Whether the link is a twin's own, and not something put there since."""
        if self.link.is_symlink():
            return str(self.link.readlink()) == self.address()
        return self.address() is not None and not self.link.exists()

    def is_abandoned(self) -> bool:
        """Whether the twin was killed. Its pty's name may be somebody's terminal by now."""
        try:
            with FileLock(self.lock_path, timeout=0):
                return True
        except (Timeout, PermissionError):  # the second is another user's twin
            return False

    def _text(self) -> str:
        try:
            return self.path.read_text(encoding="utf-8")
        except (OSError, ValueError):
            return ""


def served_twin(port: str) -> str | None:
    """The address of the twin that is served at `port`, or None if no twin is."""
    marker = TwinMarker(port)
    # Path.is_file can raise on Windows, where COM3.twin names the port itself.
    is_marked = os.path.isfile(marker.path)  # noqa: PTH113
    return marker.address() if is_marked and marker.owns_link() else None


def served_body(port: str) -> Body | None:
    """The robot of the twin that is running at `port`, if one is."""
    marker = TwinMarker(port)
    return marker.body() if served_twin(port) and not marker.is_abandoned() else None
