"""Builds sketches and host programs with Debian's AVR toolchain."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

HERE = Path(__file__).parent
FIRMWARE = HERE.parents[1] / "firmware_bridge"
UNO = "arduino:avr:uno"
_HARDWARE = Path("/usr/share/arduino/hardware")
_HOW_TO_GET = (
    "needs the AVR toolchain: sudo apt-get install --no-install-recommends g++ simavr "
    "libsimavr-dev libelf-dev gcc-avr avr-libc arduino-core-avr arduino-builder"
)


class BuildError(Exception):
    """Holds the compiler's output."""


@dataclass(frozen=True)
class Build:
    elf: Path
    flash_bytes: int
    static_ram_bytes: int
    warnings: list[str]  # about the sketch's own files


def require_toolchain():
    """Skips the test without the toolchain, or fails it if ROBOTRL_REQUIRE_TOOLCHAIN=1."""
    programs = all(map(shutil.which, ("arduino-builder", "avr-gcc", "g++")))
    if programs and _HARDWARE.is_dir() and Path("/usr/include/simavr/sim_avr.h").is_file():
        return
    if os.environ.get("ROBOTRL_REQUIRE_TOOLCHAIN") == "1":
        pytest.fail(_HOW_TO_GET, pytrace=False)
    pytest.skip(_HOW_TO_GET)


def build_sketch(sketch, build_dir, board=UNO):
    require_toolchain()
    build_dir.mkdir(parents=True, exist_ok=True)
    log = _run(
        "arduino-builder",
        "-compile",
        "-warnings=all",
        f"-hardware={_HARDWARE}",
        "-hardware=/usr/share/arduino-builder",
        "-tools=/usr/bin",
        f"-fqbn={board}",
        # Debian's core uses a macro that its compiler's C++ headers lack.
        "-prefs=compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__",
        f"-build-path={build_dir}",
        sketch,
    )
    elf = build_dir / f"{sketch.name}.elf"
    text, data, bss = map(int, _run("avr-size", elf).splitlines()[1].split()[:3])
    warnings = re.findall(rf"^(?!{_HARDWARE})\S+: warning: .*", log, re.MULTILINE)
    return Build(elf, text + data, data + bss, warnings)


@cache
def build_bridge(board=UNO):
    return build_sketch(
        FIRMWARE / "firmware_bridge.ino", _scratch() / board.replace(":", "-"), board
    )


@cache
def build_for_host(name, *arguments):
    require_toolchain()
    output = _scratch() / name
    _run("g++", "-std=c++11", "-Wall", "-Wextra", "-Werror", "-o", output, *arguments)
    return output


def _scratch():
    return Path(_scratch_folder().name)


@cache
def _scratch_folder():
    return TemporaryDirectory(prefix="robotrl-firmware-")


def _run(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise BuildError(done.stdout)
    return done.stdout
