"""`robotrl walk` and `robotrl compare`: measure one gait, or two in turn."""

from contextlib import suppress
from pathlib import Path

from robotrl.bench import FEWEST_PAIRS
from robotrl.bench.check import MOST_REPEATS, Check
from robotrl.bench.journal import storage
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import CompareSpec, MeasuredGait, WalkSpec
from robotrl.bench.objectives import SPEED
from robotrl.bench.operator import Operator
from robotrl.bench.plan import Repeats
from robotrl.errors import InputError, RobotrlError
from robotrl.gait.family import GaitFamily
from robotrl.gait.named import NamedGait
from robotrl.runs.bench import BenchSetup, header, open_bench
from robotrl.runs.execution import execute, new_journal
from robotrl.runs.gaits import GaitSource, require_playable
from robotrl.runs.goal import Goal
from robotrl.runs.option import require_within
from robotrl.runs.options import checked_label


def walk(
    setup: BenchSetup,
    name: str,
    repeats: int,
    operator: Operator,
    *,
    folder: Path | None = None,
    label: str | None = None,
    angle_unit: str | None = None,
) -> Run:
    """Walks one gait. With no folder, nothing is written."""
    require_within("--repeats", repeats, 1, MOST_REPEATS)
    label = checked_label(label)
    if folder:
        storage.require_unused(folder)
    gait = GaitSource(name, angle_unit).load(setup.family)
    with open_bench(setup.for_gaits(gait), operator) as bench:
        require_playable(gait, bench)
        spec = WalkSpec(label=label, gaits=(measured_gait(name, gait, bench.family),))
        with new_journal(folder, header(bench, spec, gait, repeats)) as journal:
            return execute(bench, journal, Repeats(gait))


def compare(
    setup: BenchSetup,
    names: tuple[str, str],
    pairs: int,
    operator: Operator,
    goal: Goal | None = None,
    *,
    folder: Path | None = None,
    label: str | None = None,
    angle_unit: str | None = None,
) -> Run:
    """Walks two gaits in pairs, and judges the second. With no folder, nothing is written."""
    goal = goal or Goal(SPEED)
    require_within("--repeats", pairs, FEWEST_PAIRS, MOST_REPEATS)
    label = checked_label(label)
    if folder:
        storage.require_unused(folder)
    sources = [GaitSource(name, angle_unit) for name in names]
    for run in (source.run for source in sources if source.run):
        if run.spec.tunes_gait and run.spec.objective != goal.objective.name:
            operator.say(
                f"This judges {goal.objective.name}. To judge what a run here was tuned for, add "
                f"--objective {run.spec.objective}."
            )
    first, second = (source.load(setup.family) for source in sources)
    with open_bench(setup.for_gaits(first, second), operator) as bench:
        goal.install(bench, first, second)
        require_playable(first, bench)
        require_playable(second, bench)
        gaits = (
            measured_gait(names[0], first, bench.family),
            measured_gait(names[1], second, bench.family),
        )
        spec, check = (
            CompareSpec(label=label, gaits=gaits, **goal.spec_fields),
            Check(first, second),
        )
        with new_journal(folder, header(bench, spec, first, 0, pairs)) as journal:
            try:
                return execute(bench, journal, check)
            except (KeyboardInterrupt, RobotrlError):
                # It cannot be resumed, so the pairs that were walked give the verdict.
                with suppress(InputError):
                    check.conclude(journal)
                raise


def measured_gait(name: str | Path, gait: NamedGait, family: GaitFamily) -> MeasuredGait:
    parameters = family.as_played(gait.parameters) if gait.has_parameters else None
    # A file's name may hold bytes that are not text, and no page could show those.
    shown = str(name).encode(errors="replace").decode()
    return MeasuredGait(name=shown, parameters=parameters, reflex=gait.reflex)
