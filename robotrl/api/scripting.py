"""The Python API. docs/commands.md#the-python-api describes it."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

from robotrl.api.keywords import BENCH_KEYWORDS, checked, checked_keywords, with_signature_of
from robotrl.bench.handover import handover
from robotrl.bench.journal.records import Comparison, Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import ScriptSpec
from robotrl.bench.journal.storage import Journal, require_unused, run_folder
from robotrl.bench.operator import Order
from robotrl.bench.plan import SingleWalk
from robotrl.bench.session import Session
from robotrl.bench.trial import Bench
from robotrl.body.description import Body
from robotrl.errors import InputError, blaming_paths
from robotrl.gait.family import Unwalkable
from robotrl.gait.gait import GaitDict
from robotrl.gait.named import NamedGait
from robotrl.gait.space import SearchSpace
from robotrl.hal.robot import Progress
from robotrl.runs import resume as resuming
from robotrl.runs.bench import header, open_bench
from robotrl.runs.bench_options import BenchOptions
from robotrl.runs.direction import require_measurable
from robotrl.runs.execution import new_journal, save
from robotrl.runs.goal import Named
from robotrl.runs.option import options_of
from robotrl.runs.options import checked_label, describe_bench
from robotrl.tuning import command as tuning
from robotrl.tuning.bounds import search_space
from robotrl.tuning.options import TuneOptions
from robotrl.twin.world import World
from robotrl.ui.lines import LineOperator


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

    def __init__(
        self, bench: Bench, journal: Journal, operator: _Scripted, wide: SearchSpace
    ) -> None:
        self._wide = SearchSpace(bench.family, wide.parameters)
        self._bench, self._operator, self._turn = bench, operator, Lock()
        self._run, self._session = journal.run, Session(bench, journal)
        self.parameters, self.simulated = self._run.header.parameters, self._run.header.simulated
        for notice in bench.notices:
            operator.warn(notice)

    def trial(self, gait: Mapping[str, float]) -> Trial:
        """Walk once. A void trial is repeated, so the result walked, fell or was rejected."""
        with self._turn:
            self._operator.require_open()
            checked = self._checked(gait)
            with suppress(Unwalkable):  # it is rejected as a trial
                require_measurable(checked.cycle(self._bench.family), self._bench)
            self._session.execute(SingleWalk(checked, self._run, self._bench.refusal(checked)))
            return _editable(self._run.scored["search"][-1])

    def walkable(self, gait: Mapping[str, float]) -> bool:
        """Whether `trial` would walk it. Moves nothing."""
        with self._turn:
            return self._bench.refusal(self._checked(gait)) is None

    def close(self) -> None:
        self._operator.is_closed = True
        with self._turn:  # another thread's walk must have ended before the port is closed
            pass

    def _checked(self, gait: Mapping[str, float]) -> NamedGait:
        # A gait that `tune` gave may lie anywhere within the wide bounds of a design.
        space = self._wide if isinstance(gait, GaitDict) else self._run.space
        given = self._bench.family.domain.checked(gait, space.parameters)
        return NamedGait("gait", space.as_played(given | space.clipped(given)))


@dataclass(frozen=True)
class Tuned:
    """How a run ended."""

    gait: GaitDict | None  # the tuned gait, or else the start, or nothing
    trials: list[Trial]  # every attempt: baseline, search, reference and check
    check: Comparison | None  # None if check_pairs was 0
    simulated: bool
    refusal: str | None = None  # why `gait` is not the tuned gait


@contextmanager
def connect(
    robot: str | Path | Body = "quad12",
    world: str | Path | World | None = None,
    seed: int = 0,
    *,
    params: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    label: str | None = None,
    **bench: Any,
) -> Iterator[Connection]:
    """Opens the twin, or with `port` a robot. With `out`, it keeps a journal there."""
    given = checked(connect, locals(), BENCH_KEYWORDS)
    bounds, folder, operator = given.pop("params", {}), _pop_folder(given), _Scripted()
    spec = ScriptSpec(label=checked_label(given.pop("label", None)))
    with ExitStack() as stack:
        with blaming_paths():
            setup = describe_bench(**given)
            space = search_space(setup.family, bounds)
            wide = search_space(setup.family, bounds, wide=True)
            if folder:
                require_unused(folder)
            opened = stack.enter_context(open_bench(setup, operator))
            start = NamedGait("start", space.start)
            first = header(opened, spec, start, 0, parameters=space.parameters)
            journal = stack.enter_context(new_journal(folder, first))
        stack.callback(save, journal, operator, with_report=False)
        yield stack.enter_context(closing(Connection(opened, journal, operator, wide)))


@dataclass(frozen=True)
class _Order:
    """A dataclass's fields keep the order of its last base."""

    robot: object
    world: object


@dataclass(frozen=True)
class _TuneArguments(TuneOptions, BenchOptions, _Order):
    """The signature of `tune`: every option, and these three by position too."""

    robot: str | Path | Body | None = None
    world: str | Path | World | None = None
    seed: int = 0


@with_signature_of(_TuneArguments)
@blaming_paths()
def tune(robot: Any = None, world: Any = None, seed: Any = 0, **keywords: Any) -> Tuned:
    """Tunes a gait as `robotrl tune` does, but writes nothing unless given `out`."""
    first = {"robot": robot, "world": world, "seed": seed}
    names = sorted(options_of(TuneOptions), key=lambda name: name in ("out", "label"))
    given = checked_keywords(tune, first | keywords, [*first, *names, *BENCH_KEYWORDS])
    folder = _pop_folder(given)
    options = TuneOptions(**{name: given.pop(name) for name in names if name in given})
    setup = describe_bench(**given, gaits=options.named_gaits)
    return _tuned(tuning.tune(setup, options, folder, _operator(setup.config.port)))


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
    given = checked(resume, locals())
    folder = run_folder(Path(given.pop("run")))
    return _tuned(resuming.resume(folder, _operator(port), **given))


def _pop_folder(given: dict[str, Any]) -> Path | None:
    return Path(given.pop("out")) if "out" in given else None


def _operator(port: str | None) -> LineOperator:
    return LineOperator(quiet=port is None)


def _editable(trial: Trial) -> Trial:
    """The trial, with a gait of its own that a script may change."""
    return trial.model_copy(update={"gait": trial.gait and GaitDict(trial.gait)})


def _tuned(run: Run) -> Tuned:
    handed = handover(run)
    gait = GaitDict(handed.gait.parameters) if handed.gait else None
    trials = list(map(_editable, run.trials))
    return Tuned(gait, trials, run.comparison, run.header.simulated, handed.refusal)
