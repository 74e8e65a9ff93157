"""`robotrl firmware`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from robotrl.cli import output


def firmware(out: Annotated[Path, Option(metavar="DIR", help="A new folder.")]) -> None:
    """Write out the firmware for an Arduino or a Pico."""
    from robotrl.setup.firmware import write_bridge

    sketch = write_bridge(out)
    advice = (
        f"Wrote {sketch}. Open it in the Arduino IDE, and upload it to an Uno, Nano, Mega or Pico. "
        "Its pins are in config.h. A Pico needs the arduino-pico core, and takes 3.3 V only. "
        "Correct its battery reading with battery.reading_scale in the robot file, not in config.h."
    )
    output.print_result(False, {}, [advice])
