"""Expands xacro with ROS's own library, given safe ways to evaluate, substitute and include.

The library has no hooks, so its functions are replaced. That is for a child process to do.
"""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any
from xml.dom import expatbuilder, minidom

import xacro
import yaml

from robotrl.errors import InputError, listed
from robotrl.files.text import read_text
from robotrl.files.yaml_tree import MAX_BYTES as MAX_YAML_BYTES
from robotrl.setup.urdf.elements import MAX_BYTES, MAX_ELEMENTS, read_xml
from robotrl.setup.urdf.expressions import BUILT_INS, MATH, evaluate
from robotrl.setup.urdf.overrides import Notes
from robotrl.setup.urdf.sources import Includes

_EVAL_ALL, _EVAL_TEXT = xacro.eval_all, xacro.eval_text
_MAX_WORK = 4  # times the limits on the result, since a value is read again each time it is passed


def expand(path: Path) -> tuple[str, dict[str, Any]]:
    """The URDF, and the fields of the notes on it."""
    expansion = _Expansion(path)
    try:
        return expansion.urdf(), asdict(expansion.notes())
    except Exception as error:  # the library raises anything at all for a wrong file
        cause: Any = error
        while isinstance(cause, xacro.XacroException) and cause.exc:
            cause = cause.exc
        if isinstance(cause, InputError):
            raise cause from None
        words = " ".join(str(error).split())[:300] or type(cause).__name__
        if isinstance(cause, RecursionError):
            words = "its macros call each other without end"
        remedy = (
            f"It includes {listed(expansion.missing)}, which cannot be found: put that in place"
            if expansion.missing
            else "Correct it, or write the value out"
        )
        inner = Path(xacro.filestack[-1]).name
        place = path if inner == path.resolve().name else f"{path}, in {inner}"
        raise InputError(f"{place}: cannot be expanded: {words}. {remedy}.") from error


class _Expansion:
    def __init__(self, path: Path) -> None:
        self.missing: list[str] = []
        self._path, self._includes = path, Includes(path)
        self._arguments: dict[str, str] = {}
        self._defaults: dict[str, str] = {}
        self._elements_left = _MAX_WORK * MAX_ELEMENTS
        self._letters_left = _MAX_WORK * MAX_BYTES
        own = {
            "load_yaml": self._load_yaml,
            "abs_filename": xacro.abs_filename_spec,
            "dotify": xacro.YamlDictWrapper,
            "arg": self._argument,
            "tokenize": lambda text, sep=",; ": re.findall(f"[^{re.escape(sep)}]+", text),
            "fatal": _fatal,
        } | dict.fromkeys(("message", "warning", "error", "print_location"), lambda *_, **__: "")
        self._functions = BUILT_INS | own | {k: v for k, v in MATH.items() if callable(v)}
        self._symbols = MATH | self._functions | {"math": MATH, "python": BUILT_INS, "xacro": own}

    def urdf(self) -> str:
        xacro.init_stacks(str(self._path.resolve()))
        for name, replacement in {
            "_global_symbols": self._symbols,
            "safe_eval": lambda text, symbols: evaluate(text, symbols, self._functions),
            "eval_extension": self._substitute,
            "eval_all": self._eval_all,
            "eval_text": self._eval_text,
            "get_include_files": self._include_files,
            "parse": self._parse,
            "warning": lambda *_: None,
            "print_location": lambda: None,
        }.items():
            getattr(xacro, name)  # a version without it must fail, not run the file
            setattr(xacro, name, replacement)
        document = _document(read_xml(self._path).lstrip())
        xacro.process_doc(document, mappings=self._arguments)
        text = document.toxml()
        if len(text) > MAX_BYTES:
            raise self._too_large()
        return text

    def notes(self) -> Notes:
        notes = Notes()
        if self.missing:
            notes.guess(
                f"Includes that cannot be found hold no part of the robot: {listed(self.missing)}",
                "put them in place, or weigh it and give --mass-kg",
            )
        if defaults := [f"{name}={value[:40]}" for name, value in self._defaults.items()]:
            notes.guess(
                f"Arguments have their defaults: {', '.join(defaults)}", "edit the xacro file"
            )
        return notes

    def _eval_all(self, *arguments: Any) -> None:
        self._elements_left -= 1
        if self._elements_left < 0:
            raise self._too_large()
        _EVAL_ALL(*arguments)

    def _eval_text(self, text: str, symbols: Any) -> Any:
        value = _EVAL_TEXT(text, symbols)
        self._letters_left -= len(value) if isinstance(value, str) else 0
        if self._letters_left < 0:
            raise self._too_large()
        return value

    def _too_large(self) -> InputError:
        return InputError(
            f"{self._path}: expands past the limit of {MAX_ELEMENTS} elements and "
            f"{MAX_BYTES // 1024} KiB. Check its macros."
        )

    def _substitute(self, text: str) -> str:
        """The value of a `$(command words)`. The environment is never read."""
        match text[2:-1].split():
            case ["find" | "find-pkg-share", package]:
                return self._includes.package(package).as_posix()
            case ["arg", name]:
                return self._argument(name)
            case ["optenv", name, *default]:
                return self._defaults.setdefault(name, " ".join(default))
            case ["cwd" | "dirname"]:
                return self._path.resolve().parent.as_posix()
            case ["eval", *words]:
                return str(self._launch_expression(" ".join(words)))
        raise ValueError(f"{text[:60]} is not available")

    def _launch_expression(self, text: str) -> Any:
        """In `$(eval ...)` an argument is a name, and has a type."""

        def typed(name: str) -> Any:
            return xacro.Table._eval_literal(self._argument(name))

        values = {name: typed(name) for name in re.findall(r"\w+", text) if name in self._arguments}
        return evaluate(text, self._symbols | values, self._functions | {"arg": typed})

    def _argument(self, name: str) -> str:
        if name not in self._arguments:
            raise ValueError(f"no <xacro:arg> gives the argument '{name[:60]}' a default")
        return self._defaults.setdefault(name, self._arguments[name])

    def _include_files(self, pattern: str, symbols: Any) -> list[str]:
        """The files of one include. A pattern may match names, but never search folders."""
        path = Path(xacro.abs_filename_spec(str(self._eval_text(pattern, symbols))))
        if not re.search(r"[*[?]", path.name):
            return [str(path)]
        self._includes.admit(path)
        return sorted(map(str, path.parent.glob(path.name)))

    def _parse(self, _source: None, filename: str) -> minidom.Document:
        if (text := self._includes.xml(Path(filename))) is None:
            self.missing.append(Path(filename).name[:80])
        return _document(text or "<robot/>")

    def _load_yaml(self, filename: str) -> Any:
        path = Path(xacro.abs_filename_spec(filename))
        if (admitted := self._includes.admit(path)) is None:
            raise ValueError(f"{path.name} cannot be found")
        if admitted.suffix.lower() not in (".yaml", ".yml"):
            raise ValueError(f"{path.name} is not a YAML file")

        class Loader(yaml.SafeLoader):
            """Knows xacro's units, such as !degrees."""

        for unit in xacro.ConstructUnits:
            Loader.add_constructor(unit.value.tag, unit.constructor)
        return xacro.YamlListWrapper.wrap(yaml.load(read_text(admitted, MAX_YAML_BYTES), Loader))


def _document(text: str) -> minidom.Document:
    """Prefixes are taken as written, as xacro takes them, so none needs to be declared."""
    return expatbuilder.parseString(text, namespaces=False)


def _fatal(*words: object) -> None:
    raise ValueError(" ".join(map(str, words)))
