"""`robotrl tune`: search for a better gait, and check it."""

from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

from robotrl.assembly.bench import BenchSetup, header, open_bench
from robotrl.assembly.gaits import (
    earlier_run,
    is_table,
    read_any_gait,
    require_playable,
    require_walkable,
)
from robotrl.assembly.options import one_of, require_within
from robotrl.bench.check import FEWEST_PAIRS, PAIRS
from robotrl.bench.operator import Operator
from robotrl.bench.search import Search
from robotrl.bench.trial import Bench
from robotrl.errors import InputError
from robotrl.gait.footpath import GaitParameters
from robotrl.gait.gait import Gait
from robotrl.gait.space import SearchSpace
from robotrl.journal import storage
from robotrl.journal.run import Run
from robotrl.journal.specs import TuneSpec
from robotrl.learn import DEFAULT_METHOD, DEFAULT_TRIALS, METHODS
from robotrl.workflows.execution import MOST_TRIALS, execute, new_journal
from robotrl.workflows.fit import parametric_gait
from robotrl.workflows.warm_start import gather_prior


@dataclass(frozen=True)
class TuneOptions:
    """What the user asks of a new run."""

    method: str = DEFAULT_METHOD
    trials: int = DEFAULT_TRIALS
    start: str | Path | GaitParameters = "start"
    rehearse: int = 0
    epsilon: float | None = None
    step: float | None = None
    check_pairs: int = PAIRS

    def __post_init__(self) -> None:
        one_of("--method", self.method, METHODS)
        require_within("--trials", self.trials, 1, MOST_TRIALS)
        require_within("--rehearse", self.rehearse, 0, 5000)
        require_within("--epsilon", self.epsilon, 0.005, 0.5)
        require_within("--step", self.step, 0.0001, 1)
        if self.check_pairs:
            require_within("--check-pairs", self.check_pairs, FEWEST_PAIRS, 1000)


def tune(
    setup: BenchSetup, options: TuneOptions, folder: Path | None, operator: Operator
) -> tuple[Run, dict[str, float]]:
    """Runs a new search. Returns the run and its gait. With no folder, nothing is written."""
    space = SearchSpace(setup.family)
    spec = TuneSpec(
        method=options.method.lower(),
        epsilon=options.epsilon,
        step=options.step,
        rehearsed=options.rehearse,
    )
    require_enough_trials(spec, options.trials, space)
    start, earlier, notice = _start(options.start, space)
    if folder:
        storage.require_unused(folder)
    with open_bench(setup, operator) as bench:
        require_playable(start, bench)
        prior = gather_prior(
            bench, SearchSpace(bench.family, space.parameters), start, spec, earlier
        )
        spec = spec.model_copy(update={"prior": prior})
        first = header(bench, spec, start, options.trials, options.check_pairs, space.parameters)
        with new_journal(folder, first, notice) as journal:
            return execute(bench, journal, plan(bench, spec))


def plan(bench: Bench, spec: TuneSpec) -> Search:
    return Search(bench, spec, resolve_name(METHODS[spec.method]))


def require_enough_trials(spec: TuneSpec, trials: int, space: SearchSpace) -> None:
    fewest = resolve_name(METHODS[spec.method]).fewest_trials(len(space.names))
    if trials < fewest:
        raise InputError(
            f"--trials: {spec.method} cannot finish one iteration in {trials}. Give {fewest} or "
            "more."
        )


def _start(
    start: str | Path | GaitParameters, space: SearchSpace
) -> tuple[Gait, Run | None, str | None]:
    """The starting gait within the bounds, the run that it comes from, and what was done to it."""
    family, earlier, fitting = space.family, None, None
    if not isinstance(start, str | Path):
        gait = Gait("start", family.checked(start))
    elif is_table(Path(start)) or not (gait := read_any_gait(start, family)).has_parameters:
        gait, fitting = parametric_gait(start, family)
    else:
        earlier = earlier_run(start)
    given, inside = gait.parameters, space.clipped(gait.parameters)
    if inside == given:
        return require_walkable(gait, family), earlier, fitting
    # A corner of the bounds can ask too much, so it backs off towards the cautious trot.
    far, near = space.point(inside), space.point(space.start)
    points = (far + tenths / 10 * (near - far) for tenths in range(11))
    inside = space.gait(next(filter(space.walkable, points), near))
    moves = [
        f"{k} from {v:g} to {inside[k]:g}" for k, v in given.items() if abs(inside[k] - v) > 1e-6
    ]
    notice = f"The starting gait was moved inside the search's bounds: {', '.join(moves)}."
    return replace(gait, parameters=inside), earlier, notice if moves else fitting
