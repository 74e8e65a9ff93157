"""Pages that end in a checksum, so that robotrl replaces only what it wrote and nobody edited."""

import zlib
from contextlib import suppress
from pathlib import Path

from robotrl.errors import InputError
from robotrl.files.text import read_bytes, replace, require_new

_LARGEST_BYTES = 32 * 1024 * 1024


def require_replaceable(path: Path) -> None:
    with suppress(InputError, OSError):
        if path.is_file() and not path.is_symlink():
            content, size = read_bytes(path, _LARGEST_BYTES), len(_seal(b""))
            if content[-size:] == _seal(content[:-size]):
                return
    require_new(path)


def write_sealed(path: Path, html: str) -> None:
    require_replaceable(path)
    content = html.encode(errors="replace")
    replace(path, content + _seal(content))


def _seal(content: bytes) -> bytes:
    return b"\n<!-- Checksum %08x, by which robotrl notices your edits. -->\n" % zlib.crc32(content)
