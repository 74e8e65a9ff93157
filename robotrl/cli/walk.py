"""`robotrl walk` and `robotrl compare`."""

from typing import Annotated

from typer import Argument, Option

from robotrl.cli import options, output
from robotrl.cli.bench_flags import BenchFlags, with_bench_flags


@with_bench_flags
def walk(
    flags: BenchFlags,
    gait: options.Gait,
    repeats: Annotated[int, Option(metavar="N", help="How many walks.")] = 1,
    label: options.Label = None,
    as_json: options.Json = False,
) -> None:
    """Measure one gait."""
    from robotrl.assembly.options import describe_bench
    from robotrl.bench.results import walk_summary
    from robotrl.ui.wording import walk_lines
    from robotrl.workflows import walk as measuring

    setup = describe_bench(**flags, gaits=[gait])
    operator = output.operator(as_json, live=setup.config.is_attended)
    run = measuring.walk(setup, gait, repeats, operator, label=label)
    output.print_result(as_json, walk_summary(run), walk_lines(run))


@with_bench_flags
def compare(
    flags: BenchFlags,
    first: options.Gait,
    second: Annotated[str, Argument(metavar="GAIT", help="The one that gets the verdict.")],
    repeats: Annotated[int, Option(metavar="N", help="Walks of each.")] = 6,
    objective: options.Objective = "speed",
    require: options.Require = None,
    label: options.Label = None,
    as_json: options.Json = False,
) -> None:
    """Walk two gaits in turn, and say whether the second is better."""
    from robotrl.assembly.goal import Goal
    from robotrl.assembly.options import describe_bench
    from robotrl.bench.results import check_summary
    from robotrl.ui.wording import title, verdict_lines, where
    from robotrl.workflows import walk as measuring

    setup = describe_bench(**flags, gaits=[first, second])
    operator = output.operator(as_json, live=setup.config.is_attended)
    with output.guarding_stdout(as_json):
        goal = Goal.of(objective, require or ())
        run = measuring.compare(setup, (first, second), repeats, operator, goal, label=label)
    assert run.comparison
    facts = check_summary(run) | run.comparison.model_dump(include={"pairs", "falls", "speeds_m_s"})
    output.print_result(
        as_json,
        facts | {"robot": run.header.body.name, "simulated": run.header.simulated},
        [*verdict_lines(run, first, second), f"{title(run)} · {where(run)}"],
    )
