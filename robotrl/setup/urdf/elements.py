"""Parses XML into elements that know their place, within limits and refusing entities."""

from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

import numpy as np
from numpy.typing import NDArray

from robotrl.errors import InputError
from robotrl.files.text import read_text

MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 32
MAX_ELEMENTS = 50_000
_LARGEST = 1e9


@dataclass
class Element:
    """An XML element, with its file and line for error messages."""

    tag: str
    attributes: dict[str, str]
    place: str
    children: list["Element"] = field(default_factory=list)

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def first(self, tag: str) -> "Element":
        """The first such child, or else one with no attributes, so that defaults apply."""
        return next(iter(self.all(tag)), None) or Element(tag, {}, self.place)

    def descendants(self) -> list["Element"]:
        """This element and all within it."""
        elements = [self]
        for element in elements:
            elements.extend(element.children)
        return elements

    def text(self, key: str) -> str:
        if not (value := self.attributes.get(key, "").strip()):
            raise self.refusal(f"<{self.tag}> has no {key}. Add it.")
        return "".join(letter if letter.isprintable() else "_" for letter in value)

    def numbers(self, key: str, *default: float, checked: bool = True) -> NDArray[np.float64]:
        """An attribute's numbers, as many as the default has. Unchecked ones may be NaN or huge."""
        text = self.attributes.get(key, "").strip()
        if "${" in text or "$(" in text:
            raise self.refusal(f'{key}="{text[:40]}" is xacro. End the file name in .xacro.')
        words = [word.rstrip(",").replace(",", ".") for word in text.split()]
        try:
            # Simulators ignore numbers past the last, so files with a spare one are about.
            values = np.array([float(word) for word in words[: len(default)]] or default)
        except ValueError:
            values = np.empty(0)
        if len(values) != len(default) or (checked and not (np.abs(values) < _LARGEST).all()):
            example = " ".join(["0.1"] * len(default))
            raise self.refusal(f'{key}="{text[:40]}" cannot be used. Write it like "{example}".')
        return values

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")


def read_xml(path: Path) -> str:
    return read_text(path, MAX_BYTES).rstrip("\0")  # some exporters write out their C string


def parse(text: str, path: Path, converted: bool = False) -> Element:
    """The root element. A converted text's lines are not the user's, so names place it instead."""
    skipped_lines = text[: len(text) - len(text.lstrip())].count("\n")
    parser = expat.ParserCreate()
    open_elements, count = [Element("", {}, str(path))], 0

    def here() -> str:
        return f"{path}, line {parser.CurrentLineNumber + skipped_lines}"

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        element, count = Element(tag, attributes, here()), count + 1
        if converted:
            named = f"{path}, {tag} '{attributes.get('name', '')[:80]}'"
            element.place = named if tag in ("link", "joint") else open_elements[-1].place
        if len(open_elements) > MAX_DEPTH or count > MAX_ELEMENTS:
            raise element.refusal(
                f"over the limit of {MAX_ELEMENTS} elements, nested {MAX_DEPTH} deep. "
                "Check that it is the right file."
            )
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def refuse_definitions(_name: str, _system: object, _public: object, defines: bool) -> None:
        if defines:
            raise InputError(
                f"{here()}: defines XML entities, which can expand without limit and are never "
                "read. Remove the DOCTYPE, and write their values out."
            )

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _tag: open_elements.pop()
    parser.StartDoctypeDeclHandler = refuse_definitions
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise InputError(
            f"{path}, line {error.lineno + skipped_lines}: broken XML "
            f"({expat.ErrorString(error.code)}). Mend it, or export it again."
        ) from error
    return open_elements[0].children[0]
