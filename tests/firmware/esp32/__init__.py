"""Sketches for an ESP32, built with g++ against a model of its core. No real toolchain is used."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from robotrl.body.esp32 import Esp32
from robotrl.setup.firmware import write_bridge
from tests.firmware.toolchain import build_for_host

HERE = Path(__file__).parent
BOOT_S = 0.3
_OTHER_PINS = {"trigger_pin": 2, "echo_pin": 5, "battery_pin": 34, "button_pin": 4}
_SERVO_PINS = (27, 13, 14, 15, 16, 17, 18, 19, 21, 22, 23, 25)
ON_A_PCA9685 = Esp32(sda_pin=32, scl_pin=33, output_enable_pin=25, led_pin=26, **_OTHER_PINS)
ON_PINS = Esp32(sda_pin=32, scl_pin=33, servo_pins=_SERVO_PINS, **_OTHER_PINS)
BARE_S2 = Esp32(chip="esp32-s2", sda_pin=33, scl_pin=35, servo_pins=(1, 2, 4, 6, 8, 10, 13, 14))


@cache
def chip_library():
    return build_for_host("chip.so", "-shared", "-fPIC", HERE / "chip.cpp", "-ldl", headers=HERE)


def build_for_esp32(sketch, wired, core=3):
    """Any warning fails it. The board is as `wired` says, whatever the sketch takes it to be."""
    pins = [-1 if pin is None else pin for pin in wired.single_pins.values()]
    board = [core, int(wired.chip == "esp32"), *pins, len(wired.servo_pins)]
    servos = f"{{{', '.join(map(str, wired.servo_pins))}}}"
    return build_for_host(
        "sketch.so",
        *("-shared", "-fPIC", "-fno-gnu-unique", "-Wl,-Bsymbolic,-z,defs", "-funsigned-char"),
        "-std=gnu++11" if core == 2 else "-std=gnu++2b",
        f"-I{HERE / 'include'}",
        "-DARDUINO_ARCH_ESP32",
        f"-DESP_ARDUINO_VERSION_MAJOR={core}",
        f"-DCONFIG_IDF_TARGET_{wired.chip.upper().replace('-', '')}",
        f"-DSKETCH=<{sketch.name}>",
        f"-DBOARD={', '.join(map(str, board))}, {servos}",
        HERE / "main.cpp",
        *sorted(sketch.parent.glob("*.cpp")),
        str(chip_library()),
        headers=sketch.parent,
    )


@cache
def build_esp32_bridge(wired=ON_A_PCA9685, core=3):
    with TemporaryDirectory() as folder:
        return build_for_esp32(write_bridge(Path(folder, "bridge"), wired), wired, core)
