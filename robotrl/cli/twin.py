"""`robotrl twin`: the twin on a serial port."""

import math
import threading
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from robotrl.cli import options
from robotrl.errors import command
from robotrl.ui.text import printable

if TYPE_CHECKING:
    from robotrl.twin.rig import WalkReport

Link = Annotated[Path, Option("--link", metavar="PATH", help="What to give the host as --port.")]
Fast = Annotated[bool, Option("--fast", help="Run as fast as the host asks, if the protocol can.")]


def twin(
    link: Link,
    robot: options.Robot = "quad12",
    world: options.World = None,
    engine: options.Engine = None,
    seed: options.Seed = 0,
    fast: Fast = False,
    gui: options.Gui = False,
) -> None:
    """Serve the twin on a serial port, speaking its robot's protocol."""
    from robotrl.runs.options import describe_bench
    from robotrl.twin.ports import publish
    from robotrl.twin.rig import Rig
    from robotrl.twin.serve import make_device, serve
    from robotrl.twin.simulation import Twin
    from robotrl.twin.world import World

    setup = describe_bench(robot, world, seed=seed, engine=engine)
    body, floor = setup.family.body, World.model_validate(setup.config.world)
    with closing(Twin(body, floor, seed, gui, setup.config.engine)) as simulation:
        device = make_device(Rig(simulation, _announce), fast)
        with publish(link, body) as port:
            pace = "as fast as the host asks" if device.lock_step else "in real time"
            where = f"{floor.name}, on {simulation.engine_name}"
            _say(f"SIMULATED {body.name} in {where}, speaking {body.driver}, {pace}.")
            if fast and not device.lock_step:
                _say("--fast does nothing here: this protocol keeps its own time.")
            flags = command(robot=robot, port=link).removeprefix("robotrl ")
            _say(f"Ready. Give robotrl `{flags}`. Ctrl-C ends this.")
            serve(device, port, threading.Event())


def _announce(report: "WalkReport") -> None:
    from robotrl.hal.guard import MAX_TILT_RAD

    side = "left" if report.heading_rad > 0 else "right"
    turned = f"turned {abs(math.degrees(report.heading_rad)):.0f} deg {side}"
    ending = "fell" if report.tilt_rad > MAX_TILT_RAD else turned
    _say(f"walk {report.number}: {100 * report.distance_m:.1f} cm, {ending}")


def _say(text: str) -> None:
    print(printable(text), flush=True)
