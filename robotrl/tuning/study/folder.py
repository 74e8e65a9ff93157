"""A study's folder. It keeps each finished run, so that the same command carries the study on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from robotrl.bench.journal import storage
from robotrl.bench.journal.records import Header
from robotrl.bench.journal.specs import is_own
from robotrl.errors import InputError
from robotrl.files import cache, schema
from robotrl.files.outputs import Outputs
from robotrl.files.text import make_folder
from robotrl.tuning.study.design import Recipe
from robotrl.tuning.study.results import Result
from robotrl.user_code import UserCode

_RESULTS = "results"
_COMMENT = "A study. To carry it on, give its command again. You may add methods, seeds or worlds."


class _Settings(schema.Section):
    format_version: schema.FormatVersion = 1
    command: str
    shared: str  # the flags that may not change


def earlier_command(folder: Path, shared: str) -> str | None:
    """That of the study in the folder. Refuses anything but a study with these shared flags."""
    path = folder / storage.STUDY
    if not path.is_file():
        storage.require_unused(folder)
        return None
    earlier = schema.load(path, _Settings)
    if earlier.shared != shared:
        raise InputError(
            f"{folder}: holds a study with other flags, and is never overwritten. Choose another "
            f"--out, or carry that study on with `{earlier.command}`."
        )
    return earlier.command


@contextmanager
def claimed(
    folder: Path, command: str, shared: str, warn: Callable[[str], object]
) -> Iterator[str | None]:
    """Holds the folder for this study alone. Yields the command that it held before, if any."""
    with storage.locked(folder, "there. Wait for it, or choose another --out"):
        earlier = earlier_command(folder, shared)
        settings = _Settings(command=command, shared=shared)
        Outputs(folder, warn).write(folder / storage.STUDY, schema.dump(settings, _COMMENT))
        make_folder(folder / _RESULTS)
        yield earlier


def count_results(folder: Path) -> int:
    return len(list((folder / _RESULTS).glob("*.json")))


class ResultFiles:
    """One variant's results. They are named by all that shapes them, so none is ever stale."""

    def __init__(self, folder: Path, recipe: Recipe, header: Header) -> None:
        unfelt = {"unix_time_s": True, "config": {"robot_file", "seed"}}
        named = {"--method": recipe.options.method, "--objective": recipe.options.objective}
        sources = [
            UserCode.of(flag, given).sources()
            for flag, given in named.items()
            if callable(given) or is_own(given)
        ]
        self._own_files = {path: code for each in sources for path, code in each.code.items()}
        self._folder = folder / _RESULTS
        self._name = cache.cache_key(
            header.model_dump(mode="json", exclude=unfelt),  # type: ignore[arg-type]
            list(recipe.checkpoints),
            [each.digest for each in sources],
        )

    def load(self, seed: int) -> Result | None:
        return cache.load(self._path(seed), Result)

    def store(self, result: Result) -> None:
        for path, content in self._own_files.items():  # each run loads them anew
            if not path.is_file() or path.read_bytes() != content:
                raise InputError(
                    f"{path}: was edited during the study, which would mix two versions of it. "
                    "Give the same command again."
                )
        cache.store(self._path(result.seed), result.model_dump(mode="json"))

    def _path(self, seed: int) -> Path:
        return self._folder / f"{self._name}-{seed}.json"
