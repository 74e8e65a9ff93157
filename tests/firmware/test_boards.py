"""Getting the firmware onto a board, and keeping it off one that cannot run it."""

import subprocess

import pytest

from robotrl.errors import InputError
from robotrl.setup.firmware import write_bridge
from tests.firmware.toolchain import FIRMWARE, BuildError, build_sketch, require_toolchain


@pytest.mark.parametrize(
    ("board", "cause"),
    [
        ("leonardo", "ATmega32U4"),
        ("nano:cpu=atmega168", "under 2 KB"),
        ("pro:cpu=8MHzatmega328", "slower than 16 MHz"),
    ],
)
def test_an_avr_that_cannot_work_is_refused(board, cause):
    with pytest.raises(BuildError, match=rf"error: #error .*{cause}.*cannot run this\. Use an Uno"):
        build_sketch(FIRMWARE / "firmware_bridge.ino", f"arduino:avr:{board}")


@pytest.mark.parametrize(
    ("macros", "sda", "cause"),
    [
        ("ARDUINO_ARCH_RP2040 PICO_RP2040", 4, None),
        ("ARDUINO_ARCH_RP2040 PICO_RP2040", 2, "SDA or SCL"),
        ("ARDUINO_ARCH_RP2040 PICO_RP2350", 4, "Pico 2"),
        ("ARDUINO_ARCH_RP2040 ARDUINO_ARCH_MBED PICO_RP2040", 4, "install Earle Philhower's"),
        (
            "ARDUINO_ARCH_ESP32 ESP_ARDUINO_VERSION_MAJOR=3",
            21,
            "pins under esp32 in the robot file",
        ),
        ("ARDUINO_ARCH_ESP32 ESP_ARDUINO_VERSION_MAJOR=3 BOARD_HAS_PIN_REMAP", 21, "GPIO numbers"),
        ("ARDUINO_ARCH_ESP32", 21, "version 2 or 3"),
        ("ARDUINO_ARCH_STM32", 21, "watchdog and I2C time limit"),
    ],
)
def test_of_other_boards_only_an_rp2040_with_its_pins_free_is_taken(macros, sda, cause, tmp_path):
    require_toolchain()
    pins = f"#include <stdint.h>\nconst uint8_t A0 = 26, SDA = {sda}, SCL = SDA + 1;"
    (tmp_path / "Arduino.h").write_text(pins)
    flags = [f"-I{tmp_path}", *(f"-D{macro}" for macro in macros.split())]
    command = ["g++", "-fsyntax-only", *flags, "-include", FIRMWARE / "config.h", "-xc++", "-"]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert bool(done.returncode) == bool(cause)
    assert not cause or cause in done.stderr


@pytest.mark.parametrize(
    ("name", "sketch"),
    [("fw-1.0", "fw-1.0.ino"), ("my robot", "firmware_bridge/firmware_bridge.ino")],
)
def test_the_firmware_is_written_out_whole_as_a_sketch_that_the_ide_opens(name, sketch, tmp_path):
    written = write_bridge(tmp_path / name)
    assert written == tmp_path / name / sketch
    written.rename(written.with_name("firmware_bridge.ino"))
    copy, original = (
        {path.name: path.read_text() for path in folder.iterdir()}
        for folder in (written.parent, FIRMWARE)
    )
    assert copy == original


def test_an_edited_copy_is_never_overwritten(tmp_path):
    config = write_bridge(tmp_path / "bridge").with_name("config.h")
    config.write_text("mine")
    with pytest.raises(InputError, match="never overwritten"):
        write_bridge(tmp_path / "bridge")
    assert config.read_text() == "mine"
