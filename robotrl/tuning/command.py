"""`robotrl tune`: search for a better gait, and check it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from robotrl.bench.journal import storage
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import TuneSpec, is_own
from robotrl.bench.journal.storage import Journal
from robotrl.bench.operator import Operator
from robotrl.bench.trial import Bench
from robotrl.bench.verdict import LAST_LOOK
from robotrl.errors import InputError
from robotrl.gait.parameters import FORWARD
from robotrl.gait.space import SearchSpace
from robotrl.learn import DEFAULT_TRIALS, METHODS
from robotrl.learn.method import Array
from robotrl.learn.own_method import OwnMethod, instantiate
from robotrl.runs.bench import BenchSetup, header, open_bench
from robotrl.runs.direction import require_followed
from robotrl.runs.execution import execute, new_journal
from robotrl.runs.gaits import require_playable
from robotrl.runs.goal import Goal, name_and_code
from robotrl.runs.options import checked_label
from robotrl.tuning.bounds import fixed_but_for, narrowed_to_peaks, search_space
from robotrl.tuning.designs import designs_for
from robotrl.tuning.existing import load_existing, stored_existing
from robotrl.tuning.options import TuneOptions, usual_walks
from robotrl.tuning.search import Search
from robotrl.tuning.starting_gait import starting_gait
from robotrl.tuning.warm_start import carried_over
from robotrl.user_code import UserCode


def tune(setup: BenchSetup, options: TuneOptions, folder: Path | None, operator: Operator) -> Run:
    """Runs a new search and its check. With no folder, nothing is written."""
    with begin(setup, options, folder, operator) as (bench, journal, search):
        return execute(bench, journal, search)


@contextmanager
def begin(
    setup: BenchSetup, options: TuneOptions, folder: Path | None, operator: Operator
) -> Iterator[tuple[Bench, Journal, Search]]:
    """Checks the options, opens the bench, designs and begins the journal. Nothing walks yet."""
    goal = Goal.of(options.objective, options.require)
    method, own_method = name_and_code("--method", options.method, METHODS)
    spec = TuneSpec(
        method=method,
        epsilon=options.epsilon,
        step=options.step,
        rehearsed=_rehearsal(options.rehearse, method, setup),
        label=checked_label(options.label),
        **goal.spec_fields,
    )
    trials = options.trials or DEFAULT_TRIALS
    existing = load_existing(options, setup.family)
    for wide in (True, False):  # a start with a waveform was designed within the wide bounds
        space = search_space(setup.family, options.params or (), goal.objective, wide)
        start, earlier, notice = starting_gait(
            options.start, space, setup.forecast, options.angle_unit
        )
        if spec.rehearsed or start.parameters.waveform or _has(method, "searches_wide"):
            break
    space = fixed_but_for(space, start.parameters, options.only)
    require_enough_trials(spec, trials, space)
    _require_usable(spec, own_method, space.point(start.parameters))
    if folder:
        storage.require_unused(folder)
    with open_bench(setup.for_gaits(start, *existing), operator) as bench:
        goal.install(bench, start, *existing)
        if any(each.name == FORWARD.name and each.low < 0 for each in space.parameters):
            require_followed(bench, -1)
        require_playable(start, bench)
        against = stored_existing(existing, bench)
        space = SearchSpace(bench.family, space.parameters)
        space = space.around(space.as_played(start.parameters))
        shaped = space if options.only else space.with_waveform()
        designs = designs_for(bench, shaped, start, spec) if spec.rehearsed else None
        if _has(method, "overshoots_peaks"):
            starts = [start.parameters, *(design.gait for design in designs or ())]
            space = narrowed_to_peaks(space, starts, options.params or ())
        prior = carried_over(bench, space, start, spec, earlier)
        spec = spec.model_copy(
            update={"wide": wide, "designs": designs, "prior": prior, "against": against}
        )
        pairs = LAST_LOOK if options.check_pairs is None else options.check_pairs
        first = header(bench, spec, start, trials, pairs, space.parameters).model_copy(
            update={
                "may_stop": options.trials is None and not own_method,
                "check_is_sequential": options.check_pairs is None,
            }
        )
        with new_journal(folder, first, notice) as journal:
            yield bench, journal, plan(bench, spec, own_method)


def plan(bench: Bench, spec: TuneSpec, own_method: UserCode | None = None) -> Search:
    """The plan of a tuning run, whether it is new or resumed."""
    build = partial(OwnMethod, own_method) if own_method else resolve_name(METHODS[spec.method])
    return Search(bench, spec, build)


def resumed_plan(bench: Bench, run: Run, own_method: UserCode | None) -> Search:
    assert isinstance(run.spec, TuneSpec)
    return plan(bench, run.spec, own_method)


def require_enough_trials(spec: TuneSpec, trials: int, space: SearchSpace) -> None:
    if is_own(spec.method):
        return
    if trials < (fewest := resolve_name(METHODS[spec.method]).fewest_trials(len(space.names))):
        raise InputError(
            f"--trials: {spec.method} cannot finish one iteration in {trials}. Give {fewest} or "
            "more."
        )


def uses_prior(method: str) -> bool:
    return _has(method, "uses_prior")


def _has(method: str, trait: str) -> bool:
    return not is_own(method) and getattr(resolve_name(METHODS[method]), trait)


def _rehearsal(asked: int | None, method: str, setup: BenchSetup) -> int:
    """How many walks to design in. With no engine there is no twin."""
    if asked is not None:
        return asked
    return usual_walks() if uses_prior(method) and not setup.forecast.shortfall else 0


def _require_usable(spec: TuneSpec, own_method: UserCode | None, start: Array) -> None:
    """Refuses flags that the method would ignore, and a user's method that cannot be built."""
    if own_method and (spec.epsilon or spec.step):
        raise InputError("--epsilon and --step are for the built-in methods. Leave them out.")
    if own_method:
        instantiate(own_method, start, np.random.default_rng(0), walkable=lambda _: True)
