"""Checked YAML files: pydantic models, with errors that name file, line, key and cause."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar
from unicodedata import category

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from robotrl.errors import InputError, suggest
from robotrl.files.text import parse_number
from robotrl.files.yaml_tree import Place, YamlTree

_MAX_PROBLEMS = 8


def _number(value: Any) -> Any:
    return parse_number(value) if isinstance(value, str) else value


def _ungrouped(value: Any) -> Any:
    return parse_number(value, doubted=".,") if isinstance(value, str) else value


def _three(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise ValueError("needs three numbers. Write [x, y, z], with decimal points")
    return value


def versions_up_to(latest: int) -> AfterValidator:
    """The check of a file's `format_version`."""

    def known(version: int) -> int:
        if not 1 <= version <= latest:
            read = "version 1" if latest == 1 else f"versions up to {latest}"
            raise ValueError(f"this robotrl reads {read}, not {version}. Upgrade robotrl")
        return version

    return AfterValidator(known)


def _printable(text: str) -> str:
    if any(category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in text):
        raise ValueError("holds a control character or line break. Remove it")
    return text


def lower_case(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_number)]
# For a key whose values run into thousands, where 1.500 is as ambiguous as 1,500.
UNGROUPED = BeforeValidator(_ungrouped)
Positive = Annotated[Number, Field(gt=0)]
Vector = Annotated[tuple[Number, Number, Number], BeforeValidator(_three)]
Name = Annotated[str, Field(min_length=1, max_length=80), AfterValidator(_printable)]
Word = Annotated[Name, BeforeValidator(lower_case)]
FormatVersion = Annotated[int, versions_up_to(1)]


def refuse_key(key: str, cause: str) -> PydanticCustomError:
    """The error with which a validator of a whole section blames one key in it."""
    return PydanticCustomError("key", "{cause}", {"key": key, "cause": cause})


class Section(BaseModel):
    """A mapping in a file: immutable, with no unknown key and no blank value."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, content: Any) -> Any:
        for key, value in content.items() if isinstance(content, dict) else ():
            if key not in cls.model_fields:
                raise refuse_key(key, f"unknown key. {suggest(key, cls.model_fields)}")
            if value is None:
                raise refuse_key(key, "the value is missing. Write one after the colon.")
        return content

    def plain(self) -> dict[str, Any]:
        """The content as JSON or YAML would hold it."""
        return self.model_dump(mode="json", exclude_none=True)


SectionT = TypeVar("SectionT", bound=Section)


def flat(content: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Yields each value of a file's plain content, under a key such as `torso.mass_kg`."""
    if isinstance(content, dict):
        for name, value in content.items():
            yield from flat(value, f"{key}.{name}".lstrip("."))
    elif isinstance(content, list) and content and isinstance(content[0], dict):
        for item in content:
            yield from flat(item, item["name"])
    else:
        yield key, content


def load(path: Path, schema: type[SectionT]) -> SectionT:
    return validate(YamlTree(path), schema)


def validate(tree: YamlTree, schema: type[SectionT]) -> SectionT:
    try:
        return schema.model_validate(tree.content)
    except ValidationError as error:
        problems = [_explain(details) for details in error.errors()]
        # pydantic also calls a list too short when it has dropped a faulty item.
        lines = [
            f"{tree.describe(place)}: {cause}"
            for place, cause in problems
            if not place or not any(p[: len(place)] == place != p for p, _ in problems)
        ]
        keys = tree.content.keys() if isinstance(tree.content, dict) else set()
        needed = [key for key, field in schema.model_fields.items() if field.is_required()]
        unknown, missing = keys - schema.model_fields.keys(), set(needed) - keys
        if len(unknown) > len(keys) / 2 or (unknown and len(missing) > len(needed) / 2):
            lines.append(f"Is it the right kind of file? This one needs {', '.join(needed)}.")
        raise InputError("\n".join(lines[:_MAX_PROBLEMS])) from error


def dump(section: Section, comment: str) -> str:
    header = "".join(f"# {line}\n" for line in comment.splitlines())
    unfolded = yaml.safe_dump(section.plain(), sort_keys=False, allow_unicode=True, width=math.inf)
    return header + unfolded


def _explain(details: ErrorDetails) -> tuple[Place, str]:
    place, context = details["loc"], details.get("ctx", {})
    match details["type"]:
        case "key":
            return (*place, context["key"]), context["cause"]
        case "missing":
            return place, "the key is missing. Add it."
        case "value_error":
            return place, f"{str(context['error']).rstrip('.')}."
        case "model_type" | "dict_type":
            return place, "expected 'key: value' lines here. Check the colons and indentation."
    if details["input"] is None:
        return place, "the value is missing. Write one."
    wanted = details["msg"].removeprefix("Input ")
    return place, f"{str(details['input'])[:40]} is out of range: {wanted}. Correct it."
