"""`robotrl gaitset`: grow a gait into a set for driving, and measure what its gaits do."""

from pathlib import Path

from robotrl.bench.journal import storage
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import DesignedGait, GaitSetSpec
from robotrl.bench.operator import Operator
from robotrl.bench.set_survey import SetSurvey, is_followed
from robotrl.bench.trial import Bench
from robotrl.driving.gaitset.judge import ScoredAnchor
from robotrl.driving.gaitset.twins import design, forward_gait
from robotrl.errors import InputError
from robotrl.files.text import require_new
from robotrl.gait.gait_set import Anchor, GaitSet
from robotrl.runs.bench import BenchSetup, header, open_bench
from robotrl.runs.execution import execute, new_journal
from robotrl.runs.gaits import GaitSource
from robotrl.runs.option import require_within
from robotrl.twin.world import World, load_world
from robotrl.user_code import UserCode

WALKS = 20
TRIES = 50  # in each of the twin's searches
_MOST_WALKS = 200
_UNFOLLOWED = (
    "--measure {} cannot follow every gait of the set. Those are not walked, and their figures "
    "come from the twin. --measure tape walks them all."
)


def gaitset(
    setup: BenchSetup,
    gait: str | Path,
    out: Path,
    folder: Path,
    operator: Operator,
    walks: int = WALKS,
    world: str | Path | None = None,
    tries: int = TRIES,
) -> Run:
    """Designs in twins of the bench's world or, for a robot on a port, of `world`."""
    require_within("--trials", walks, 1, _MOST_WALKS)
    require_new(out)
    storage.require_unused(folder)
    if out.resolve() in (folder.resolve(), *folder.resolve().parents):
        raise InputError(f"--out {out}: the run's folder, {folder}, needs that place. Change one.")
    if setup.config.measure == "stopwatch":
        raise InputError("--measure stopwatch: cannot time a robot that turns. Use tape.")
    source = GaitSource(gait)
    start, notice = forward_gait(source, setup.family)
    if source.run and not source.run.header.simulated and not setup.config.port:
        notice = "With no --port, only the twin is measured. The robot's own speeds will differ."
    own_world = setup.config.world
    twins = World.model_validate(own_world) if own_world else load_world(world or "lab")
    with open_bench(setup, operator) as bench:
        operator.say("Designing the gaits in the twin: about a minute.")
        spec = spec_of(design(setup, bench.family, start, twins, tries), out)
        if not all(is_followed(each, setup.config) for column in spec.columns for each in column):
            operator.warn(_UNFOLLOWED.format(setup.config.measure))
        first = header(bench, spec, start, walks).model_copy(update={"reflex": None})
        with new_journal(folder, first, notice, *start.notes) as journal:
            return execute(bench, journal, SetSurvey())


def spec_of(designed: GaitSet, out: Path) -> GaitSetSpec:
    columns = tuple(tuple(map(_designed, column)) for column in designed.columns)
    return GaitSetSpec(columns=columns, out=str(out.resolve()))


def _designed(anchor: Anchor) -> DesignedGait:
    assert isinstance(anchor, ScoredAnchor)
    figures = {name: getattr(anchor, name) for name in DesignedGait.model_fields}
    parameters = figures.pop("parameters")
    return DesignedGait(parameters=parameters, **{k: round(v, 5) for k, v in figures.items()})


def resumed_plan(bench: Bench, run: Run, own_method: UserCode | None) -> SetSurvey:
    return SetSurvey()
