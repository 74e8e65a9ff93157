"""`robotrl steer`: learn a steering reflex for a gait, and check it."""

from dataclasses import replace
from pathlib import Path

from robotrl.bench import FEWEST_PAIRS
from robotrl.bench.check import PAIRS
from robotrl.bench.journal import storage
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import SteerSpec
from robotrl.bench.operator import Operator
from robotrl.bench.progress_meter import ProgressMeter
from robotrl.bench.session import Session
from robotrl.bench.trial import Bench
from robotrl.body.description import Body
from robotrl.driving.steer.training import ReflexTraining
from robotrl.driving.steer.twins import TwinRandomiser, correction_m_per_rad, twin_bench
from robotrl.errors import InputError
from robotrl.files.text import require_new
from robotrl.gait.named import NamedGait
from robotrl.learn import BENCH_STEERING_TRIALS, MOST_TRIALS, STEERING_TRIALS
from robotrl.runs.bench import BenchSetup, header, open_bench
from robotrl.runs.execution import execute, new_journal
from robotrl.runs.fit import parametric_gait
from robotrl.runs.gaits import GaitSource, require_playable
from robotrl.runs.option import require_within
from robotrl.runs.options import checked_label
from robotrl.user_code import UserCode

_TWIN_PAIRS = 12


def steer(
    setup: BenchSetup,
    gait: str | Path,
    out: Path,
    folder: Path,
    operator: Operator,
    trials: int | None = None,
    check_pairs: int | None = None,
    label: str | None = None,
) -> Run:
    """Trains in randomised twins or, with a port or a speed sensor named, on that bench."""
    require_within("--trials", trials, 1, MOST_TRIALS)
    require_within("--check-pairs", check_pairs, FEWEST_PAIRS, 1000)
    label = checked_label(label)
    require_new(out)
    storage.require_unused(folder)
    if out.resolve() in (folder.resolve(), *folder.resolve().parents) or (
        out.resolve().parent == folder.resolve()
    ):
        raise InputError(f"--out {out}: the run's folder, {folder}, needs that place. Change one.")
    source = GaitSource(gait)
    source.require_never_fell()
    start, notice = parametric_gait(source, setup.family)
    if start.parameters.spins:
        raise InputError(f"{gait}: turns on the spot, so it has no course to keep. Give another.")
    with twin_bench(setup) as twin:
        spec = SteerSpec(
            correction_m_per_rad=correction_m_per_rad(twin, start),
            randomised=setup.config.measure == "twin",
            out=str(out.resolve()),
            label=label,
        )
    with open_bench(setup, operator) as bench:
        if reason := bench.cannot_steer:
            raise InputError(
                f"No reflex can steer this robot: {reason}. To cure a steady veer, change `skew` "
                "in the gait file: positive turns left."
            )
        require_playable(start, bench)
        if not spec.randomised and start.reflex is None:
            operator.say(f"First {STEERING_TRIALS} walks in randomised twins: about a minute.")
            start = _rehearsed(setup, start, spec.model_copy(update={"randomised": True}))
        trials = trials or (STEERING_TRIALS if spec.randomised else BENCH_STEERING_TRIALS)
        check_pairs = check_pairs or (_TWIN_PAIRS if spec.randomised else PAIRS)
        first = header(bench, spec, start, trials, check_pairs)
        with new_journal(folder, first, notice, _driver_warning(first.body)) as journal:
            return execute(bench, journal, plan(bench, journal.run))


def plan(bench: Bench, run: Run, own_method: UserCode | None = None) -> ReflexTraining:
    """The plan of a steering run, whether it is new or resumed."""
    spec = run.spec
    assert isinstance(spec, SteerSpec)
    return ReflexTraining(run.start, spec, TwinRandomiser(bench) if spec.randomised else None)


def _rehearsed(setup: BenchSetup, start: NamedGait, spec: SteerSpec) -> NamedGait:
    """Trains a first reflex in twins: from nothing, REINFORCE needs hundreds of walks."""
    with (
        twin_bench(setup) as twin,
        new_journal(None, header(twin, spec, start, STEERING_TRIALS, FEWEST_PAIRS)) as journal,
    ):
        twin.operator = _WalkCounter(journal.run)
        Session(twin, journal).execute(plan(twin, journal.run))
    return replace(start, reflex=journal.run.reflex)


class _WalkCounter(Operator):
    """An operator who shows only how far the rehearsal has come."""

    def __init__(self, run: Run) -> None:
        self._run, self._meter = run, ProgressMeter()

    def show(self) -> None:
        self._meter.count("Walks in twins", len(self._run.trials), STEERING_TRIALS)


def _driver_warning(body: Body) -> str | None:
    if body.playback is None:
        return None
    return (
        f"This reflex steers only the twin: the {body.driver} driver uploads a whole walk, and "
        "cannot change it on the way."
    )
