"""`robotrl firmware`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from robotrl.cli import output


def firmware(
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.")],
    robot: Annotated[
        str | None, Option(metavar="FILE", help="The robot file with an ESP32's pins.")
    ] = None,
) -> None:
    """Write out the firmware for an Arduino, a Pico or an ESP32."""
    from robotrl.body.description import load_body
    from robotrl.setup.firmware import write_bridge

    esp32 = load_body(robot).esp32 if robot else None
    sketch = write_bridge(out, esp32)
    boards = (
        f"your {esp32.chip}, with Espressif's esp32 core. It takes 3.3 V only. This firmware has "
        "never run on a real ESP32, so keep the robot on a stand at first."
        if esp32
        else "an Uno, Nano, Mega or Pico. Its pins are in config.h. A Pico needs the arduino-pico "
        "core, and takes 3.3 V only. An ESP32 needs --robot, with its pins under esp32."
    )
    advice = (
        f"Wrote {sketch}. Open it in the Arduino IDE, and upload it to {boards} "
        "Correct its battery reading with battery.reading_scale in the robot file, not in config.h."
    )
    output.print_result(False, {}, [advice])
