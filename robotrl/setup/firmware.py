"""The bridge firmware's files, for a folder of the user's own."""

import re
from pathlib import Path

from robotrl.files.text import require_new, shipped_folder, write_all

_NAME = "firmware_bridge"
_SKETCH_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,62}(?<!\.)", re.ASCII)  # that the Arduino IDE opens


def firmware_text(name: str) -> str:
    return (shipped_folder(_NAME) / name).read_text(encoding="utf-8")


def write_bridge(out: Path) -> Path:
    """Writes the firmware to a new folder, and returns its sketch, which is named as its folder."""
    require_new(out)
    folder = out if _SKETCH_NAME.fullmatch(out.name) else out / _NAME
    sketch = folder / f"{folder.name}.ino"
    parts = (path.name for path in shipped_folder(_NAME).iterdir() if path.suffix in (".h", ".cpp"))
    files = {folder / name: firmware_text(name) for name in parts}
    write_all({sketch: firmware_text(f"{_NAME}.ino"), **files}, out.parent)
    return sketch
