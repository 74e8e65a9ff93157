"""`robotrl walk` and `robotrl compare`: measure one gait, or two in turn. Nothing is written."""

from robotrl.assembly.bench import BenchSetup, header, open_bench
from robotrl.assembly.gaits import GaitSource, require_playable
from robotrl.assembly.goal import Goal
from robotrl.assembly.options import checked_label, require_within
from robotrl.bench.check import FEWEST_PAIRS, Check
from robotrl.bench.objectives import SPEED
from robotrl.bench.operator import Operator
from robotrl.bench.plan import Repeats
from robotrl.bench.session import run_plan
from robotrl.journal.run import Run
from robotrl.journal.specs import CompareSpec, TuneSpec, WalkSpec
from robotrl.journal.storage import Journal

_MOST_REPEATS = 1000


def walk(
    setup: BenchSetup, name: str, repeats: int, operator: Operator, *, label: str | None = None
) -> Run:
    require_within("--repeats", repeats, 1, _MOST_REPEATS)
    spec = WalkSpec(label=checked_label(label))
    gait = GaitSource(name).load(setup.family)
    with open_bench(setup.for_gaits(gait), operator) as bench:
        require_playable(gait, bench)
        journal = Journal(Run(header(bench, spec, gait, repeats)))
        run_plan(bench, journal, Repeats(gait))
    return journal.run


def compare(
    setup: BenchSetup,
    names: tuple[str, str],
    pairs: int,
    operator: Operator,
    goal: Goal | None = None,
    *,
    label: str | None = None,
) -> Run:
    goal = goal or Goal(SPEED)
    require_within("--repeats", pairs, FEWEST_PAIRS, _MOST_REPEATS)
    spec = CompareSpec(label=checked_label(label), **goal.spec_fields)
    sources = [GaitSource(name) for name in names]
    for run in (source.run for source in sources if source.run):
        if isinstance(run.spec, TuneSpec) and run.spec.objective != goal.objective.name:
            operator.say(
                f"This judges {goal.objective.name}. To judge what a run here was tuned for, add "
                f"--objective {run.spec.objective}."
            )
    first, second = (source.load(setup.family) for source in sources)
    with open_bench(setup.for_gaits(first, second), operator) as bench:
        goal.install(bench, first, second)
        require_playable(first, bench)
        require_playable(second, bench)
        journal = Journal(Run(header(bench, spec, first, 0, pairs)))
        run_plan(bench, journal, Check(first, second))
    return journal.run
