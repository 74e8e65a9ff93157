"""`robotrl bridge`: a Raspberry Pi's own servos, served to robotrl."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from robotrl.errors import InputError, suggest
from robotrl.hal.pi.back_ends import BACK_ENDS
from robotrl.ui.text import printable

if TYPE_CHECKING:
    from robotrl.hal.bridge.protocol import Info

Robot = Annotated[
    str | None, Option(metavar="NAME|FILE", help="A robot whose file gives the back end.")
]
BackEnd = Annotated[
    str | None, Option(metavar="NAME", help=f"The servo hardware: {', '.join(BACK_ENDS)}.")
]
Device = Annotated[
    str | None,
    Option(metavar="PATH", help="The I2C bus, or Mini Pupper's socket, if not the usual one."),
]


def bridge(robot: Robot = None, back_end: BackEnd = None, device: Device = None) -> None:
    """Serve a Raspberry Pi's servos to robotrl.

    Run it on the Pi. Lay the robot down first, because every pulse stops at once.
    """
    if sys.platform != "linux":
        raise InputError(
            "bridge: runs on the robot's Raspberry Pi. Start it there, and give other commands "
            "`--port ssh://USER@HOST`."
        )
    name = _choose_back_end(robot, back_end)
    from robotrl.hal.pi.serve import serve

    serve(name, device, _announce)


def _choose_back_end(robot: str | None, name: str | None) -> str:
    from robotrl.body.description import load_body

    place = "--back-end"
    if robot is not None:
        body = load_body(robot)
        if body.driver != "bridge":
            raise InputError(
                f"{body.name}: uses the {body.driver} driver, which needs no bridge. Give other "
                "commands its serial port as --port."
            )
        if name is None:
            place, name = f"{body.name}, back_end", body.back_end or "pca9685"
    if name is None:
        raise InputError(f"bridge: give --robot, or a --back-end: {', '.join(BACK_ENDS)}.")
    if name not in BACK_ENDS:
        raise InputError(f"{place}: '{name}' is unknown. {suggest(name, BACK_ENDS)}")
    return name


def _announce(info: "Info") -> None:
    from getpass import getuser
    from socket import gethostname

    from robotrl.hal.tunnel import LOCAL

    servos = "all limp" if info.can_relax else "which only the power switch is sure to relax"
    imu = "an IMU" if info.has_imu else "no IMU, so a fall will not stop the legs"
    battery = "a battery reading" if info.has_battery else "no battery reading"
    remote = f"ssh://{getuser()}@{gethostname().partition('.')[0]}.local"
    for line in (
        f"{info.back_end}: {len(info.channels)} channels, {servos}; {battery}; {imu}.",
        f"Ready. Give robotrl `--port {LOCAL}` here, or `--port {remote}` on another computer. "
        "Ctrl-C ends this.",
    ):
        print(printable(line), flush=True)
