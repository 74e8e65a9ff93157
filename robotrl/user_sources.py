"""Finds, without running it, all that the user's code draws on: modules, files and variables."""

import ast
import hashlib
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Sources:
    """Files of code, with every module of the user's that they import, however deep or late."""

    code: dict[Path, bytes]
    digest: str  # of that code, and of the files and environment variables that it names

    @classmethod
    def of(cls, files: Iterable[Path]) -> "Sources":
        code: dict[Path, bytes] = {}
        named: set[bytes] = set()
        waiting = list(files)
        while waiting:
            with suppress(OSError, SyntaxError, ValueError):  # it may never be imported
                path = waiting.pop().resolve()
                if path in code or not path.is_file():
                    continue
                code[path] = path.read_bytes()
                for node in ast.walk(ast.parse(code[path])):
                    waiting += _imported(node, path)
                    if isinstance(node, ast.Constant) and isinstance(node.value, str):
                        named.update(_named(node.value, path))
        parts = [hashlib.sha256(content).digest() for content in code.values()]
        return cls(code, hashlib.sha256(b"".join(sorted([*parts, *named]))).hexdigest())


def _imported(node: ast.AST, importer: Path) -> Iterator[Path]:
    """Each file of the user's that this statement could import."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return
    folders, package = [importer.parent, *_own_folders()], []
    if isinstance(node, ast.ImportFrom):
        package = node.module.split(".") if node.module else []
        folders = list(importer.parents)[node.level - 1 : node.level] if node.level else folders
    for alias in node.names:
        parts = package + alias.name.split(".")
        if parts[0] == __package__:
            continue
        for folder in folders:
            for depth in range(len(parts) + 1):
                if depth:
                    yield folder.joinpath(*parts[: depth - 1], f"{parts[depth - 1]}.py")
                yield folder.joinpath(*parts[:depth], "__init__.py")


def _own_folders() -> list[Path]:
    installed = sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()
    return [
        folder for folder in map(Path, sys.path) if not any(map(folder.is_relative_to, installed))
    ]


def _named(text: str, source: Path) -> Iterator[bytes]:
    """What a string in the code stands for, if it names a variable or a file."""
    with suppress(OSError, ValueError, RuntimeError):  # most strings are no path at all
        if text in os.environ:
            yield os.fsencode(f"{text}={os.environ[text]}")
        for path in filter(Path.is_file, (Path(text).expanduser(), source.parent / text)):
            with path.open("rb") as file:
                yield os.fsencode(text) + hashlib.file_digest(file, "sha256").digest()
