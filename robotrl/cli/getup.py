"""`robotrl getup`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from robotrl.cli import options, output


def getup(
    out: Annotated[Path, Option(metavar="POLICY", help="A new policy file, for --getup.")],
    robot: options.Robot = "quad12",
    world: Annotated[
        str | None,
        Option("--world", metavar="NAME|FILE", help="To try it in. By default, randomised twins."),
    ] = None,
    engine: Annotated[
        str | None,
        Option(metavar="NAME", help="To try it in: pybullet (default, if installed) or mujoco."),
    ] = None,
    episodes: Annotated[int, Option(metavar="N", help="Tries at getting up to learn from.")] = 800,
    falls: Annotated[int, Option(metavar="N", help="Fresh topples to try it on.")] = 50,
    seed: Annotated[int, Option(metavar="N", help="Fixes the twins and their falls.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Learn to get up after a fall.

    It learns by Q-learning in twins. Nothing moves.
    """
    from robotrl.driving.getup.command import getup

    operator = output.operator(as_json, live=False)
    learnt = getup(robot, out, operator, episodes, falls, seed, world, engine)
    output.print_result(as_json, learnt.summary(), learnt.lines())
