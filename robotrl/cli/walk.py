"""`robotrl walk` and `robotrl compare`."""

from typing import Annotated

from typer import Argument, Option

from robotrl.cli import options, output


def walk(
    gait: options.Gait,
    repeats: Annotated[int, Option(metavar="N", help="How many walks.")] = 1,
    robot: options.GaitsRobot = None,
    world: options.World = None,
    port: options.Port = None,
    measure: options.Measure = None,
    runway: options.Runway = None,
    walk_time: options.WalkTime = None,
    lines: options.Lines = None,
    camera: options.Camera = None,
    seed: options.Seed = 0,
    yes: options.Yes = False,
    gui: options.Gui = False,
    as_json: options.Json = False,
) -> None:
    """Measure one gait."""
    from robotrl.api import measuring
    from robotrl.api.equipment import describe_bench
    from robotrl.bench.results import walk_summary
    from robotrl.ui.wording import walk_lines

    body, equipment = describe_bench(
        robot, world, port, measure, seed, runway, walk_time, lines, camera, [gait]
    )
    operator = output.operator(as_json, live=equipment.is_attended)
    run = measuring.walk(body, equipment, gait, repeats, operator, yes, gui)
    output.print_result(as_json, walk_summary(run), walk_lines(run))


def compare(
    first: options.Gait,
    second: Annotated[str, Argument(metavar="GAIT", help="The one that gets the verdict.")],
    repeats: Annotated[int, Option(metavar="N", help="Walks of each.")] = 6,
    robot: options.GaitsRobot = None,
    world: options.World = None,
    port: options.Port = None,
    measure: options.Measure = None,
    runway: options.Runway = None,
    walk_time: options.WalkTime = None,
    lines: options.Lines = None,
    camera: options.Camera = None,
    seed: options.Seed = 0,
    yes: options.Yes = False,
    gui: options.Gui = False,
    as_json: options.Json = False,
) -> None:
    """Walk two gaits in turn, and say whether the second is faster."""
    from robotrl.api import measuring
    from robotrl.api.equipment import describe_bench
    from robotrl.ui.wording import title, verdict_lines, where

    body, equipment = describe_bench(
        robot, world, port, measure, seed, runway, walk_time, lines, camera, [first, second]
    )
    operator = output.operator(as_json, live=equipment.is_attended)
    run = measuring.compare(body, equipment, (first, second), repeats, operator, yes, gui)
    assert run.comparison
    facts = run.comparison.model_dump(exclude={"kind", "unix_time_s"})
    output.print_result(
        as_json,
        facts | {"robot": body.name, "simulated": run.header.simulated},
        [*verdict_lines(run.comparison, first, second), f"{title(run)} · {where(run)}"],
    )
