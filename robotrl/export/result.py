"""What every export format takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from robotrl.body.description import Body
from robotrl.gait.cycle import Cycle


@dataclass(frozen=True)
class ExportResult:
    files: dict[Path, str]  # not yet written
    notes: tuple[str, ...] = ()  # what the user should know or do next
    drives_pulses: bool = False  # so the joint limits must be pulses that a PCA9685 can make


Exporter = Callable[[Body, Cycle, Path], ExportResult]
