"""Learning a steering reflex for a gait."""

from dataclasses import replace
from pathlib import Path

from robotrl.api.bench import header, open_bench
from robotrl.api.equipment import require_within
from robotrl.api.fitting import parametric_routine
from robotrl.api.routines import require_playable
from robotrl.api.training import correction_m_per_rad, training_plan, twin_bench
from robotrl.api.tuning import MOST_TRIALS, carry_on
from robotrl.bench import journal as journals
from robotrl.bench.check import FEWEST_PAIRS, PAIRS
from robotrl.bench.journal import Journal
from robotrl.bench.operator import Operator
from robotrl.bench.records import Equipment, Header, Notice, Steering
from robotrl.bench.run import Run
from robotrl.bench.session import Session
from robotrl.bench.trial import Bench
from robotrl.body.description import Body
from robotrl.errors import InputError
from robotrl.files.text import require_new
from robotrl.gait.routine import Routine
from robotrl.gait.space import GaitSpace
from robotrl.learn import BENCH_STEERING_TRIALS, STEERING_TRIALS

_TWIN_PAIRS = 12


def steer(
    body: Body,
    equipment: Equipment,
    gait: str | Path,
    out: Path,
    folder: Path,
    operator: Operator,
    trials: int | None = None,
    check_pairs: int | None = None,
    yes: bool = False,
) -> Run:
    """In randomised twins or, with a port or a speed sensor named, on that bench."""
    require_within("--trials", trials, 1, MOST_TRIALS)
    require_within("--check-pairs", check_pairs, FEWEST_PAIRS, 1000)
    require_new(out)
    journals.require_unused(folder)
    if out.resolve() in (folder.resolve(), *folder.resolve().parents) or (
        out.resolve().parent == folder.resolve()
    ):
        raise InputError(f"--out {out}: the run's folder, {folder}, needs that place. Change one.")
    space = GaitSpace(body)
    start, notice = parametric_routine(gait, space)
    randomised = equipment.measure == "twin"
    with twin_bench(space, equipment) as twin:
        scale = correction_m_per_rad(twin, start)
    with open_bench(space, equipment, operator, yes) as bench:
        if reason := bench.cannot_steer:
            raise InputError(
                f"No reflex can steer this robot: {reason}. To cure a steady veer, change `skew` "
                "in the gait file: positive turns left."
            )
        require_playable(start, bench)
        if not randomised and start.reflex is None:
            operator.say(f"First {STEERING_TRIALS} walks in randomised twins: about a minute.")
            start = _rehearsed(space, equipment, start, scale)
        first = _header(bench, start, scale, randomised, trials, check_pairs)
        first = first.model_copy(update={"out": str(out.resolve())})
        with journals.create(folder, first) as journal:
            for text in filter(None, (notice, _driver_warning(body))):
                journal.append(Notice(text=text))
            return carry_on(bench, journal)[0]


def _header(
    bench: Bench,
    start: Routine,
    scale: float,
    randomised: bool,
    trials: int | None = None,
    check_pairs: int | None = None,
) -> Header:
    trials = trials or (STEERING_TRIALS if randomised else BENCH_STEERING_TRIALS)
    check_pairs = check_pairs or (_TWIN_PAIRS if randomised else PAIRS)
    steering = Steering(correction_m_per_rad=scale, randomised=randomised)
    first = header(bench, "steer", start.gait, trials, check_pairs, reflex=start.reflex)
    return first.model_copy(update={"steering": steering})


def _rehearsed(space: GaitSpace, equipment: Equipment, start: Routine, scale: float) -> Routine:
    """From nothing, REINFORCE needs hundreds of walks, which no robot should be put through."""
    with twin_bench(space, equipment) as twin:
        first = _header(twin, start, scale, randomised=True, check_pairs=FEWEST_PAIRS)
        assert first.steering
        journal = Journal(Run(first))
        Session(twin, journal).carry_out(training_plan(twin, start, first.steering))
    return replace(start, reflex=journal.run.reflex)


def _driver_warning(body: Body) -> str | None:
    if body.playback is None:
        return None
    return (
        f"This reflex steers only the twin: the {body.driver} driver uploads a whole walk, and "
        "cannot change it on the way."
    )
