"""Parses URDF into XML elements that know their line, refusing xacro and entities."""

from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.errors import InputError
from robotrl.files.text import read_text

MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 32
MAX_ELEMENTS = 50_000
_LARGEST = 1e9
_EXPAND = "Expand it first, with `xacro FILE > robot.urdf`."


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

    def text(self, key: str) -> str:
        if not (value := self.attributes.get(key, "").strip()):
            raise self.refusal(f"<{self.tag}> has no {key}. Add it.")
        return "".join(letter if letter.isprintable() else "_" for letter in value)

    def numbers(self, key: str, *default: float, checked: bool = True) -> Array:
        """An attribute's numbers, as many as the default has. Unchecked ones may be NaN or huge."""
        text = self.attributes.get(key, "").strip()
        if "${" in text or "$(" in text:
            raise self.refusal(f'{key}="{text[:40]}" is xacro, not URDF. {_EXPAND}')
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


def read_robot(path: Path) -> Element:
    text = read_text(path, MAX_BYTES).rstrip("\0")  # some exporters write out their C string
    skipped_lines = text[: len(text) - len(text.lstrip())].count("\n")
    parser = expat.ParserCreate()
    open_elements, count = [Element("", {}, str(path))], 0

    def here() -> str:
        return f"{path}, line {parser.CurrentLineNumber + skipped_lines}"

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        element, count = Element(tag, attributes, here()), count + 1
        if tag.startswith("xacro:"):
            raise element.refusal(f"<{tag[:40]}> makes this a xacro file, not URDF. {_EXPAND}")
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
            f"({expat.ErrorString(error.code)}). Mend it, or export the URDF again."
        ) from error
    (root,) = open_elements[0].children
    if root.tag != "robot":
        raise root.refusal(f"holds <{root.tag[:40]}>, where URDF has <robot>. Export it as URDF.")
    return root
