"""Stored results, which are used again only if they are whole and their basis is the same."""

import hashlib
import json
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path
from pydantic import BaseModel

from robotrl.errors import InputError
from robotrl.files.text import replace, shipped_files

_LIBRARIES = (
    "numpy",
    "scipy",
    "cmaes",
    "mujoco",
    "pybullet",
)  # which a twin's figures rest on
_CHECKSUM = "checksum"

ModelT = TypeVar("ModelT", bound=BaseModel)


def cache_key(*basis: object) -> str:
    """A file's name for what follows from this basis, with this robotrl and these libraries."""
    return _digest([basis, _installation()])


def user_file(kind: str, *basis: object) -> Path:
    """The file in the user's cache folder for what follows from this basis."""
    return user_cache_path("robotrl", appauthor=False) / f"{kind}-{cache_key(*basis)}.json"


def keep(path: Path, content: BaseModel) -> None:
    """Stores it if the disk allows. Nothing may stop for want of a cache."""
    with suppress(InputError, OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        store(path, content.model_dump(mode="json"))


def store(path: Path, content: dict[str, object]) -> None:
    replace(path, json.dumps(content | {_CHECKSUM: _digest([path.name, content])}))


def load(path: Path, model: type[ModelT]) -> ModelT | None:
    """What was stored there, or None if it is missing or has changed in any way."""
    with suppress(OSError, ValueError, RecursionError):
        content = json.loads(path.read_bytes())
        checksum = content.pop(_CHECKSUM, None) if isinstance(content, dict) else None
        if checksum == _digest([path.name, content]):
            return model.model_validate(content)
    return None


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


@cache
def _installation() -> str:
    digest = hashlib.sha256()
    for path in *sorted(Path(str(files("robotrl"))).rglob("*.py")), *shipped_files("sims").values():
        digest.update(path.read_bytes())
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            digest.update(f"{name} {version(name)}".encode())
    return digest.hexdigest()
