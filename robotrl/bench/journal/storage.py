"""The journal: append-only JSON lines, each synced, each with a checksum of all so far."""

import errno
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from robotrl.bench.journal import migration
from robotrl.bench.journal.records import (
    FORMAT_VERSION,
    BenchConfig,
    Event,
    Header,
    Record,
    Upgrade,
)
from robotrl.bench.journal.run import Run
from robotrl.errors import InputError, RunMoved, command
from robotrl.files.text import replace
from robotrl.gait.named import Source
from robotrl.hal.signals import uninterrupted

NAME = "journal.jsonl"
STUDY = "study.yaml"  # marks the folder of a study, which has no journal
MAX_LINE_BYTES = 8 * 1024 * 1024
_LOCK = ".lock"
_SEAL_BYTES = len(',"crc":"01234567"}')
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_RECORD: TypeAdapter[Header | Event] = TypeAdapter(Record)


class Journal:
    """A journal in memory: it applies each record to its run, and stores nothing."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def append(self, record: Event) -> None:
        self.run.apply(record)


class Reader:
    """Follows a journal, even while another process writes it."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self.size = 0  # of the whole lines read
        self.crc = 0
        self.unterminated = False  # the last record is whole, but its line is not
        self.version = FORMAT_VERSION  # of the records that are being read
        self._command: str | None = None
        self._lines = 0
        records = self._records()
        header = next(records, None)
        if not isinstance(header, Header):
            raise self._damaged("it does not begin with the run's settings", line=1)
        self.run, self._command = Run(header, folder), header.spec.command
        self._apply(records)

    def catch_up(self) -> None:
        self._apply(self._records())

    def _apply(self, records: Iterator[Header | Event]) -> None:
        for record in records:
            if isinstance(record, Header):
                raise self._damaged("a second run begins here", self._lines)
            self.run.apply(record)

    def _records(self) -> Iterator[Header | Event]:
        try:
            with self.path.open("rb") as file:
                file.seek(self.size)
                while line := file.readline(MAX_LINE_BYTES):
                    if not line.strip():
                        record = None
                    elif not (record := self._parse(line.strip())):
                        # A write that was cut off leaves no line end, and nothing after it.
                        if line.endswith(b"\n") or file.read(1):
                            raise self._damaged("its checksum is wrong", self._lines + 1)
                        return
                    self.size += len(line)
                    self.unterminated = not line.endswith(b"\n")
                    if record:
                        self._lines += 1
                        yield record
        except OSError as error:
            raise InputError(
                f"{self.path}: cannot be read: {error.strerror}. Name the folder of a run."
            ) from error

    def _parse(self, line: bytes) -> Header | Event | None:
        content = line[:-_SEAL_BYTES]
        if not self._lines:
            self._read_version(line)
        if _sealed(content, self.crc)[0] != line:
            return None
        if line.startswith(b'{"kind":"upgrade"'):
            self._read_version(line)
        self.crc = zlib.crc32(content, self.crc)
        try:
            fields = json.loads(content + b"}")
            if self.version == 1:
                fields = migration.from_version_1(fields, self._command)
            if self.version <= 2:
                fields = migration.from_version_2(fields)
            return _RECORD.validate_python(fields)
        except ValidationError as error:
            raise self._damaged(error.errors()[0]["msg"], self._lines + 1) from error
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise self._damaged("it is not a record", self._lines + 1) from error

    def _read_version(self, line: bytes) -> None:
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            if (version := json.loads(line)["format_version"]) not in range(1, FORMAT_VERSION + 1):
                raise InputError(
                    f"{self.path}, line {self._lines + 1}, format_version: this robotrl reads "
                    f"versions up to {FORMAT_VERSION}, not {version}. Upgrade robotrl."
                )
            self.version = version

    def _damaged(self, cause: str, line: int) -> InputError:
        salvage = f", or delete line {line} and all after it from a copy" if line > 1 else ""
        return InputError(
            f"{self.path}, line {line}: the journal is damaged: {cause}. Nothing was changed. "
            f"Restore it from a backup{salvage}."
        )


class FileJournal(Journal):
    """A journal on disk. `create` and `reopen` make one, and hold the run's lock."""

    def __init__(self, reader: Reader, file: BinaryIO) -> None:
        super().__init__(reader.run)
        self._file = file  # held open, so that a record follows a folder that is renamed
        self.folder = reader.path.parent
        self._path, self._size, self._crc = reader.path, reader.size, reader.crc
        self._line_end_owed = reader.unterminated
        self._upgrade_owed = reader.version != FORMAT_VERSION

    def append(self, record: Event) -> None:
        if self._upgrade_owed:
            self._upgrade_owed = False
            self.append(Upgrade())
        line, crc = _sealed(_content(record), self._crc)
        data = b"\n" * self._line_end_owed + line + b"\n"
        with uninterrupted():
            try:
                with open(self._file.fileno(), "r+b", closefd=False) as file:
                    file.truncate(self._size)  # a torn line must not end up in the middle
                    file.seek(self._size)
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
            except OSError as error:
                remedy = "Free some space" if error.errno in _NO_ROOM else "Check the disk"
                raise InputError(
                    f"{self._path}: cannot be written: {error.strerror}. The earlier trials are "
                    f"safe. {remedy}, then run `{resume_command(self.folder, self.run)}`."
                ) from error
            self._size, self._crc, self._line_end_owed = self._size + len(data), crc, False
            super().append(record)
        self.require_in_place()

    def require_in_place(self) -> None:
        with suppress(OSError):
            if os.path.samestat(os.fstat(self._file.fileno()), self._path.stat()):
                return
        raise RunMoved(
            f"{self.folder}: was moved, renamed or deleted while the run was going. Its journal "
            f"holds every trial. Give its new place to `{resume_command(Path('RUN'), self.run)}`."
        )


def resume_command(folder: Path, run: Run, trials: int | None = None) -> str:
    return command("resume", folder, port=run.config.port, trials=trials, **run.spec.own_code)


def require_unused(folder: Path) -> None:
    try:
        folder.lstat()
    except FileNotFoundError:
        return
    except OSError as error:
        raise _unwritable(folder, error) from error
    # A run killed before its first record leaves only its lock, or a draft of the journal.
    if not folder.is_dir() or any(
        path.name != _LOCK and not path.name.startswith(f".{NAME}.") for path in folder.iterdir()
    ):
        carry_on = ""
        with suppress(InputError):
            run = Reader(folder).run
            if run.spec.is_resumable and not (run.comparison or run.dead_end):
                carry_on = f", or carry on with `{resume_command(folder, run)}`"
        raise InputError(
            f"{folder}: already exists, and is never overwritten. Choose another folder{carry_on}."
        )


@contextmanager
def create(folder: Path, header: Header) -> Iterator[FileJournal]:
    require_unused(folder)
    config = header.config.model_copy(update={"run_folder": str(folder.resolve())})
    header = header.model_copy(update={"config": config})
    with _writing(folder):
        require_unused(folder)  # another process may have had the lock first
        replace(folder / NAME, _sealed(_content(header), 0)[0] + b"\n")
        with (folder / NAME).open("r+b") as file:
            yield FileJournal(Reader(folder), file)


@contextmanager
def reopen(folder: Path) -> Iterator[FileJournal]:
    if not (folder / NAME).is_file():
        cause = f"holds no {NAME}" if folder.is_dir() else "no such folder"
        raise InputError(f"{folder}: {cause}. Name the folder of a run.")
    with _writing(folder), (folder / NAME).open("r+b") as file:
        yield FileJournal(Reader(folder), file)


def is_being_written(folder: Path) -> bool:
    try:
        with FileLock(folder / _LOCK, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # a folder that cannot be written has no writer
        return False


def run_folder(path: Path) -> Path:
    """The run's folder, given that or its journal."""
    if (path / STUDY).is_file():
        raise InputError(
            f"{path}: is a study, not a run. To carry it on or draw it afresh, give its command "
            f"again. That is in {path / STUDY}."
        )
    return path.parent if path.name == NAME else path


def places(file: str, then: BenchConfig, folder: Path) -> list[Path]:
    """Where a file would be if it had moved along with the run, and where it was."""
    with suppress(ValueError):  # on Windows, no path leads from one drive to another
        if then.run_folder:
            moved = folder.resolve() / os.path.relpath(file, then.run_folder)
            return [moved.resolve(), Path(file)]
    return [Path(file)]


def source_run(run: Run, source: Source) -> Run | None:
    """The run that a gait came from, unless it has gone or cannot be read."""
    if source not in run.source_runs:
        run.source_runs[source] = None
        for folder in places(source.folder, run.header.config, run.folder or Path()):
            with suppress(InputError):
                found = Reader(folder).run
                if found.header.unix_time_s < run.header.unix_time_s:  # or another took its place
                    run.source_runs[source] = found
                    break
    return run.source_runs[source]


def _writing(folder: Path) -> AbstractContextManager[None]:
    return locked(folder, f"this run. Stop it first, or look on with `{command('watch', folder)}`")


@contextmanager
def locked(folder: Path, what_and_advice: str) -> Iterator[None]:
    """Makes the folder if need be, and keeps any other robotrl from writing in it."""
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / _LOCK, timeout=0.2))
        except Timeout as error:
            raise InputError(f"{folder}: another robotrl is writing {what_and_advice}.") from error
        except OSError as error:
            raise _unwritable(folder, error) from error
        yield


def _unwritable(folder: Path, error: OSError) -> InputError:
    return InputError(f"{folder}: cannot be written: {error.strerror}. Choose another place.")


def _content(record: Header | Event) -> bytes:
    """The record's JSON, short of its closing brace."""
    fields = {"kind": record.kind} | record.model_dump(mode="json", exclude_none=True)
    return json.dumps(fields, separators=(",", ":")).encode()[:-1]


def _sealed(content: bytes, previous_crc: int) -> tuple[bytes, int]:
    """Ends a line with its checksum. Chaining those shows a missing or moved line too."""
    crc = zlib.crc32(content, previous_crc)
    return content + b',"crc":"%08x"}' % crc, crc
