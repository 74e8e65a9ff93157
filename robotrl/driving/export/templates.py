"""Fills in the templates of C headers."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined

STEPS_PER_DEG = 50  # so that a whole turn either way fits 16 bits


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
