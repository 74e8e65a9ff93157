"""Turns a study's flags into its variants: every method with every epsilon, step and world."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from robotrl.bench.journal.records import BenchConfig
from robotrl.bench.journal.specs import is_own
from robotrl.body.description import Body
from robotrl.errors import InputError, command
from robotrl.gait.family import GaitFamily
from robotrl.learn import DEFAULT_TRIALS, METHODS
from robotrl.runs.bench import BenchSetup
from robotrl.runs.goal import name_and_code
from robotrl.runs.options import describe_bench
from robotrl.tuning.options import TuneOptions

MOST_VARIANTS = 40
_POINTS_ON_A_CURVE = 8


@dataclass(frozen=True)
class Recipe:
    """How to run one variant, in a form that can be sent to another process."""

    name: str
    world: str
    body: Body
    config: BenchConfig
    options: TuneOptions
    checkpoints: Sequence[int]  # the numbers of search trials after which its gait is valued
    command: str = ""  # that makes one of its runs, short of the seed

    def setup(self, seed: int, **world: Any) -> BenchSetup:
        """The bench for a seed, which fixes both the individual robot and the search's luck."""
        changes = {"seed": seed, "world": (self.config.world or {}) | world}
        return BenchSetup(GaitFamily(self.body), self.config.model_copy(update=changes))


@dataclass(frozen=True)
class Design:
    """A study's flags, as they were typed. Each list is something to vary."""

    method: Sequence[str] = ()
    epsilon: Sequence[float] = ()
    step: Sequence[float] = ()
    world: Sequence[str] = ()
    robot: str | None = None
    engine: str | None = None
    runway: float | None = None
    trials: int | None = None
    start: str | None = None
    rehearse: int | None = None
    objective: str | None = None
    require: Sequence[str] = ()
    param: Sequence[str] = ()
    only: Sequence[str] = ()

    @property
    def shared(self) -> dict[str, Any]:
        """The flags that all of the variants have alike."""
        varied = "method", "epsilon", "step", "world"
        return {flag: value for flag, value in vars(self).items() if flag not in varied}

    def recipes(self) -> list[Recipe]:
        worlds, searches = list(dict.fromkeys(self.world or ["lab"])), self._searches()
        if len(worlds) * len(searches) > MOST_VARIANTS:
            raise InputError(
                f"These flags make more than the {MOST_VARIANTS} variants that a study may have. "
                "Give fewer of --method, --epsilon, --step or --world."
            )
        gaits = [str(searches[0].start)]
        recipes = []
        for world in worlds:
            setup = describe_bench(
                self.robot, world, engine=self.engine, runway_m=self.runway, gaits=gaits
            )
            for options in searches:
                own = {key: getattr(options, key) for key in ("epsilon", "step", "rehearse")}
                flags = self.shared | own | {"world": world, "engine": setup.config.engine}
                recipes.append(
                    Recipe(
                        _name(options),
                        world,
                        setup.family.body,
                        setup.config,
                        options,
                        _checkpoints(self.trials or DEFAULT_TRIALS),
                        command("tune", method=options.method, **flags),
                    )
                )
        return recipes

    def _searches(self) -> list[TuneOptions]:
        """Gives each method the flags that it can use. `tune` refuses one that none can."""
        given = dict.fromkeys(self.method or METHODS)
        methods = list(dict.fromkeys(name_and_code("--method", m, METHODS)[0] for m in given))
        shared = TuneOptions(
            trials=self.trials,
            start=self.start or TuneOptions.start,
            objective=self.objective or TuneOptions.objective,
            require=tuple(self.require),
            params=tuple(self.param),
            only=tuple(self.only),
        )
        searches: list[TuneOptions] = []
        for method in methods:
            options = replace(shared, method=method, rehearse=self.rehearse)
            if is_own(method) and not all(map(is_own, methods)):
                searches.append(options)
                continue
            for epsilon, step in product(_or_default(self.epsilon), _or_default(self.step)):
                searches.append(replace(options, epsilon=epsilon, step=step))
                if len(searches) > MOST_VARIANTS:
                    return searches
        return searches


def _or_default(values: Sequence[float]) -> list[float | None]:
    return [*dict.fromkeys(values)] or [None]


def _name(options: TuneOptions) -> str:
    settings = (("epsilon", options.epsilon), ("step", options.step))
    parts = [f"{name} {value:g}" for name, value in settings if value is not None]
    return ", ".join([str(options.method), *["rehearsed"] * bool(options.rehearse), *parts])


def _checkpoints(trials: int) -> list[int]:
    shares = range(1, _POINTS_ON_A_CURVE + 1)
    return sorted({max(round(trials * share / _POINTS_ON_A_CURVE), 1) for share in shares})
