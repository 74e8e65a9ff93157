"""What export formats share: their interface, and the filling in of C templates."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from robotrl.body.description import Body
from robotrl.gait.cycle import Cycle

STEPS_PER_DEG = 50  # so that a whole turn either way fits 16 bits


@dataclass(frozen=True)
class ExportResult:
    """The files of an export, and notes for the user."""

    files: dict[Path, str]  # not yet written
    notes: tuple[str, ...] = ()  # what the user should know or do next


Exporter = Callable[[Body, Cycle, Path], ExportResult]


def render(template: str, **values: object) -> str:
    templates = Environment(
        loader=PackageLoader("robotrl.driving.export", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"c_string": c_string, "c_float": lambda value: f"{value:#.7g}f"}
    return templates.get_template(template).render(values)


def c_string(text: str) -> str:
    """A C string literal in which nothing can end a string or comment, or begin a trigraph."""
    plain = (
        chr(byte) if re.fullmatch(rb"[\w .,:=+-]", bytes([byte])) else f"\\{byte:03o}"
        for byte in text.encode()
    )
    return f'"{"".join(plain)}"'
