"""The Python API. docs/python.md describes it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from threading import Lock
from typing import Any

from robotrl.api.keywords import checked
from robotrl.assembly.bench import header, open_bench
from robotrl.assembly.bounds import search_space
from robotrl.assembly.goal import Named
from robotrl.assembly.options import describe_bench
from robotrl.bench.check import PAIRS
from robotrl.bench.operator import Order
from robotrl.bench.plan import Single
from robotrl.bench.session import Session
from robotrl.bench.trial import Bench
from robotrl.body.description import Body
from robotrl.errors import InputError, blaming_paths, suggest
from robotrl.gait.family import Unwalkable
from robotrl.gait.footpath import GaitParameters
from robotrl.gait.gait import Gait
from robotrl.hal.robot import Progress
from robotrl.journal.records import Comparison, Trial
from robotrl.journal.run import Run
from robotrl.journal.specs import MeasureSpec
from robotrl.journal.storage import Journal, require_unused, run_folder
from robotrl.learn import DEFAULT_METHOD, DEFAULT_TRIALS
from robotrl.twin.world import World
from robotrl.ui.lines import LineOperator
from robotrl.workflows import resume as resuming
from robotrl.workflows import tune as tuning
from robotrl.workflows.execution import new_journal, save

_BENCH_KEYWORDS = ["port", "measure", "runway_m", "walk_s", "lines_m", "camera", "yes", "gui"]


class _Scripted(LineOperator):
    """A script's operator. Once closed it lets no walk begin, and stops one under way."""

    is_closed = False

    def require_open(self) -> None:
        if self.is_closed:
            raise InputError(
                "This bench is closed. Walk inside its `with robotrl.connect()` block, or connect "
                "again."
            )

    def watch(self, progress: Progress) -> None:
        self.require_open()

    def order(self, request: str | None) -> Order:
        order = super().order(request)
        self.require_open()
        return order


class Connection:
    """A bench for anyone's optimiser. Threads take turns on it."""

    def __init__(self, bench: Bench, journal: Journal, operator: _Scripted) -> None:
        self._bench, self._operator, self._turn = bench, operator, Lock()
        self._run, self._session = journal.run, Session(bench, journal)
        self.parameters, self.simulated = self._run.header.parameters, self._run.header.simulated
        for notice in bench.notices:
            operator.warn(notice)

    def trial(self, gait: GaitParameters) -> Trial:
        """Walk once. A void trial is repeated, so the result walked, fell or was rejected."""
        with self._turn:
            self._operator.require_open()
            self._session.execute(Single(self._checked(gait), self._run))
            return self._run.scored["search"][-1]

    def walkable(self, gait: GaitParameters) -> bool:
        """Whether `trial` would walk it. Moves nothing."""
        try:
            with self._turn:
                self._bench.plan_walk(self._checked(gait), self._run.fastest_m_s)
        except Unwalkable:
            return False
        return True

    def close(self) -> None:
        self._operator.is_closed = True
        with self._turn:  # another thread's walk must have ended before the port is closed
            pass

    def _checked(self, gait: GaitParameters) -> Gait:
        space = self._run.space
        given = space.family.checked(gait, space.parameters)
        return Gait("gait", space.as_played(given | space.clipped(given)))


@dataclass(frozen=True)
class Tuned:
    """How a run ended."""

    gait: dict[str, float]
    trials: list[Trial]  # every attempt: baseline, search, reference and check
    check: Comparison | None  # None if check_pairs was 0
    simulated: bool


@contextmanager
def connect(
    robot: str | Path | Body = "quad12",
    world: str | Path | World | None = None,
    seed: int = 0,
    *,
    params: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    **bench: Any,
) -> Iterator[Connection]:
    """Opens the twin, or with `port` a robot. With `out`, it keeps a journal there."""
    _require_known(bench, connect, _BENCH_KEYWORDS)
    given = checked({"robot": robot, "seed": seed}, {"world": world, **bench})
    params, out = checked({}, {"params": params, "out": out}).values()
    folder, operator = None if out is None else Path(out), _Scripted()
    with ExitStack() as stack:
        with blaming_paths():
            setup = describe_bench(**given)
            space = search_space(setup.family, params or {})
            if folder:
                require_unused(folder)
            opened = stack.enter_context(open_bench(setup, operator))
            spec, start = MeasureSpec(command="script"), Gait("start", space.start)
            first = header(opened, spec, start, 0, parameters=space.parameters)
            journal = stack.enter_context(new_journal(folder, first))
        stack.callback(save, journal, operator, with_report=False)
        yield stack.enter_context(closing(Connection(opened, journal, operator)))


@blaming_paths()
def tune(
    robot: str | Path | Body | None = None,
    world: str | Path | World | None = None,
    seed: int = 0,
    *,
    objective: Named = "speed",
    require: str | Sequence[str] = (),
    params: Mapping[str, Any] | None = None,
    method: Named = DEFAULT_METHOD,
    trials: int = DEFAULT_TRIALS,
    start: str | Path | GaitParameters = "start",
    rehearse: int = 0,
    epsilon: float | None = None,
    step: float | None = None,
    check_pairs: int = PAIRS,
    out: str | Path | None = None,
    **bench: Any,
) -> Tuned:
    """Tunes a gait as `robotrl tune` does, but writes nothing unless given `out`."""
    _require_known(bench, tune, _BENCH_KEYWORDS)
    counts = {"trials": trials, "rehearse": rehearse, "check_pairs": check_pairs}
    sizes = {"epsilon": epsilon, "step": step}
    goal = {"objective": objective, "require": require, "params": {} if params is None else params}
    asked = checked({"method": method, "start": start, **goal, **counts}, sizes)
    options = tuning.TuneOptions(**asked)
    given = checked({"seed": seed}, {"robot": robot, "world": world, **bench})
    folder = checked({}, {"out": out})["out"]
    setup = describe_bench(**given, gaits=[options.start] if isinstance(options.start, str) else [])
    operator = _operator(setup.config.port)
    return _tuned(tuning.tune(setup, options, None if folder is None else Path(folder), operator))


@blaming_paths()
def resume(
    run: str | Path,
    *,
    trials: int | None = None,
    robot: str | Path | None = None,
    port: str | None = None,
    runway_m: float | None = None,
    yes: bool = False,
    objective: Named | None = None,
    method: Named | None = None,
    **unknown: Any,
) -> Tuned:
    """Carries a run on, as `robotrl resume` does."""
    _require_known(unknown, resume, [])
    options = {"trials": trials, "robot": robot, "port": port, "runway_m": runway_m, "yes": yes}
    given = checked({"run": run}, options | {"objective": objective, "method": method})
    folder = run_folder(Path(given.pop("run")))
    return _tuned(resuming.resume(folder, _operator(port), **given))


def _require_known(given: dict[str, Any], function: Callable[..., Any], more: list[str]) -> None:
    known = [*list(signature(function).parameters)[:-1], *more]
    for name in given:
        if name not in known:
            raise InputError(f"{name}: unknown keyword. {suggest(name, known)}")


def _operator(port: str | None) -> LineOperator:
    return LineOperator(quiet=port is None)


def _tuned(run: Run) -> Tuned:
    return Tuned(run.gait, run.trials, run.comparison, run.header.simulated)
