"""`robotrl design`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from robotrl.cli import options, output
from robotrl.cli.options import with_flags_of
from robotrl.errors import command
from robotrl.tuning.options import TuneOptions


@with_flags_of(TuneOptions, "objective", "require", "params", "rehearse")
def design(
    given: dict[str, Any],
    out: Annotated[Path, Option(metavar="GAIT", help="A new gait file.")],
    robot: options.Robot = "quad12",
    world: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Design for this world, such as one from `identify`."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Design a gait in simulated twins, with no robot."""
    from robotrl.bench.results import gait_facts
    from robotrl.body.description import load_body
    from robotrl.tuning.design.command import design
    from robotrl.twin.world import load_world

    asked = TuneOptions(**{name: value for name, value in given.items() if value is not None})
    body, operator = load_body(robot), output.operator(as_json, live=False)
    with output.guarding_stdout(as_json):
        found = design(body, asked, load_world(world) if world else None, out, operator)
    outlook, objective = found.outlook, found.objective
    low, high = map(objective.figure, outlook.values)
    facts = {"expected_range": outlook.values, **gait_facts(outlook.gait), "simulated": True}
    lines = [
        f"SIMULATED. Expect a {objective.quantity} of {low} to {high} on real servos. It fell in "
        f"{outlook.falls} of {outlook.twins} twins.",
        f"Saved as {out}: the gentlest design, which `tune` walks before the bolder ones. To try "
        f"them on your robot: {command('tune', robot=robot, port='PORT', runway='METRES')}",
    ]
    output.print_result(as_json, facts, lines)
