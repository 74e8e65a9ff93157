"""The interface of an export format."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from robotrl.body.description import Body
from robotrl.gait.cycle import Cycle


@dataclass(frozen=True)
class ExportResult:
    """The files of an export, and notes for the user."""

    files: dict[Path, str]  # not yet written
    notes: tuple[str, ...] = ()  # what the user should know or do next


Exporter = Callable[[Body, Cycle, Path], ExportResult]
