"""Parses YAML into plain lists, dicts and strings, refusing what YAML would let pass."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from robotrl.errors import InputError, without_passwords
from robotrl.files.text import read_text

MAX_BYTES = 256 * 1024
MAX_DEPTH = 16
MAX_VALUES = 10_000  # counted with aliases expanded

Place = tuple[str | int, ...]


class YamlTree:
    """A file's content. Scalars stay text, so that the schema alone decides what they mean."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[Place, int] = {}
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0
        text = read_text(path, MAX_BYTES).replace("\u00a0", " ")  # as pasted from a web page
        try:
            self.content = self._document(yaml.parse(text, Loader=yaml.SafeLoader))
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line if error.problem_mark else 0
            source = without_passwords("".join(text.splitlines()[line : line + 1]).strip(" "))
            cause = (
                "a tab, which YAML forbids. Use spaces"
                if "\t" in source
                else f"{error.problem}. Check the indentation, colons and brackets"
            )
            raise InputError(f"{path}, line {line + 1}, at '{source[:40]}': {cause}.") from error
        except yaml.YAMLError as error:
            raise InputError(f"{path}: holds control characters. Save it as plain text.") from error

    def describe(self, place: Place) -> str:
        """File, line and key, for the start of a message."""
        known = place
        while known and known not in self._lines:
            known = known[:-1]
        line = f", line {self._lines[known]}" if known else ""
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
        return f"{self.path}{line}" + (f", {key.lstrip('.')}" if key else "")

    def _refuse(self, place: Place, cause: str) -> InputError:
        return InputError(f"{self.describe(place)}: {cause}")

    def _document(self, events: Iterator[yaml.Event]) -> Any:
        documents = [
            self._value(next(events), events, ())
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        documents = [document for document in documents if document is not None]
        if not documents:
            raise self._refuse((), "the file is empty but for comments. Fill it in.")
        if len(documents) > 1:
            raise self._refuse((), "holds several documents. Remove the extra '---' part.")
        return documents[0]

    def _value(self, event: Any, events: Iterator[yaml.Event], place: Place) -> Any:
        self._lines.setdefault(place, event.start_mark.line + 1)
        if len(place) > MAX_DEPTH:
            raise self._refuse(place[:3], f"nested over {MAX_DEPTH} deep. Check the brackets.")
        before = self._values
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._refuse(place, f"*{event.anchor} is not defined above. Write it out.")
            value, size = self._anchors[event.anchor]
            self._count(size, place)
            return value
        self._count(1, place)
        if isinstance(event, yaml.ScalarEvent):
            blank = not event.style and event.value in ("", "~", "null")
            value = None if blank else event.value.strip()
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            for item in events:
                if isinstance(item, yaml.SequenceEndEvent):
                    break
                value.append(self._value(item, events, (*place, len(value))))
        else:
            value = self._mapping(events, place)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _mapping(self, events: Iterator[yaml.Event], place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in events:
            if isinstance(event, yaml.MappingEndEvent):
                break
            if not isinstance(event, yaml.ScalarEvent):
                raise self._refuse(place, "a key is not a plain word. Write it as 'key: value'.")
            key = event.value.strip().lower()
            self._lines[*place, key] = event.start_mark.line + 1 if event.start_mark else 1
            if key in mapping:
                raise self._refuse((*place, key), "the key is repeated. Keep only one.")
            mapping[key] = self._value(next(events), events, (*place, key))
        return mapping

    def _count(self, values: int, place: Place) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            raise self._refuse(
                place, f"over {MAX_VALUES} values once aliases are expanded. Remove the excess."
            )
