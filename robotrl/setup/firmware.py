"""The bridge firmware's files, for a folder of the user's own."""

import re
from pathlib import Path

from robotrl.body.esp32 import Esp32
from robotrl.files.text import require_new, shipped_folder, write_all

_NAME = "firmware_bridge"
_SKETCH_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,62}(?<!\.)", re.ASCII)  # that the Arduino IDE opens


def firmware_text(name: str) -> str:
    return (shipped_folder(_NAME) / name).read_text(encoding="utf-8")


def pin_files(esp32: Esp32 | None) -> dict[str, str]:
    """The header that gives the firmware an ESP32's pins, by its name. Other boards need none."""
    if esp32 is None:
        return {}
    lines = [
        "// Written from the robot file. Change the pins there, where they are checked.",
        "#pragma once",
        f"#if !CONFIG_IDF_TARGET_{esp32.chip.upper().replace('-', '')}",
        f'#error "These pins are for an {esp32.chip}. Choose that board, or correct esp32.chip."',
        "#endif",
        *(
            f"const uint8_t k{key.title().replace('_', '')} = {'kNoPin' if pin is None else pin};"
            for key, pin in esp32.single_pins.items()
        ),
        f"const uint8_t kServoPinCount = {len(esp32.servo_pins)};",
        f"const uint8_t kServoPins[] = {{{', '.join(map(str, esp32.servo_pins)) or 'kNoPin'}}};",
    ]
    return {"esp32_pins.h": "\n".join(lines) + "\n"}


def sketch_in(out: Path, fallback: str) -> Path:
    """Where a new folder's sketch goes. The Arduino IDE wants both to have one plain name."""
    folder = out if _SKETCH_NAME.fullmatch(out.name) else out / fallback
    return folder / f"{folder.name}.ino"


def write_bridge(out: Path, esp32: Esp32 | None = None) -> Path:
    """Writes the firmware to a new folder, and returns its sketch."""
    require_new(out)
    sketch = sketch_in(out, _NAME)
    parts = (path.name for path in shipped_folder(_NAME).iterdir() if path.suffix in (".h", ".cpp"))
    texts = {name: firmware_text(name) for name in parts} | pin_files(esp32)
    files = {sketch.with_name(name): text for name, text in texts.items()}
    write_all({sketch: firmware_text(f"{_NAME}.ino"), **files}, out.parent)
    return sketch
