"""From `--objective`, `--require` and `--param` to what a run seeks, checked before it moves."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from robotrl.assembly.bench import BenchSetup
from robotrl.assembly.options import one_of
from robotrl.bench.objectives import LONG_WALK, METRICS, OBJECTIVES, Objective, objective_named
from robotrl.bench.trial import Bench
from robotrl.errors import InputError, suggest
from robotrl.files.text import parse_number
from robotrl.gait.family import GaitFamily
from robotrl.gait.parameters import with_bounds
from robotrl.gait.space import SearchSpace
from robotrl.journal.records import Trial
from robotrl.journal.specs import Limit, is_own
from robotrl.user_code import UserCode

Named = str | Callable[..., Any]  # a built-in's name, FILE.py:NAME, or the object itself
Params = Sequence[str] | Mapping[str, Any]  # as flags give them, or as a script does

_LIMIT = re.compile(r"(\w+)\s*(>=|<=|≥|≤|>|<)(.+)")
_SENSORS = {
    "turn_deg_s": "an IMU, or --measure camera",
    "sway_deg": "an IMU that reports while the robot walks",
}
# Sensors that cannot follow a gait with this `forward`. The camera's arena has no room behind.
_BLIND_TO = {0.0: ("range", "stopwatch"), -1.0: ("range", "stopwatch", "camera")}
_PLAUSIBLE_WALK = dict(zip((*METRICS, LONG_WALK), (0.1, 1.0, 2.0, 3.0, 0.3, 0.1), strict=True))


def name_and_code(flag: str, given: Named, known: Mapping[str, Any]) -> tuple[str, UserCode | None]:
    """The name that a run records, and the user's code if that is what was given."""
    if isinstance(given, str) and not is_own(given):
        if given.lower().endswith(".py"):
            raise InputError(f"{flag} {given}: name what to use from it, as {given}:NAME.")
        return one_of(flag, given, known), None
    code = UserCode.of(flag, given)
    return code.label, code


@dataclass(frozen=True)
class Goal:
    """An objective and its limits, with the user's code if the objective is their own."""

    objective: Objective
    limits: tuple[Limit, ...] = ()
    code: UserCode | None = None

    @classmethod
    def of(cls, objective: Named, require: Sequence[str] = ()) -> "Goal":
        name, code = name_and_code("--objective", objective, OBJECTIVES)
        limits = tuple(map(_limit, require))
        for low in (limit for limit in limits if limit.relation == ">="):
            for high in (each for each in limits if each.relation == "<="):
                if high.metric == low.metric and high.bound <= low.bound:
                    raise InputError(f"--require: no walk can meet {low} and {high}. Relax one.")
        return cls(objective_named(name), limits, code)

    @property
    def spec_fields(self) -> dict[str, Any]:
        return {"objective": self.objective.name, "limits": self.limits}

    def install(self, bench: Bench) -> None:
        """Refuses a bench that cannot observe the goal, and gives it the user's objective."""
        unseen, name = _unobservable(bench), self.objective.name
        asked = [(f"--objective {name}", metric) for metric in self.objective.needs]
        for flag, metric in asked + [(f"--require {each}", each.metric) for each in self.limits]:
            if metric in unseen:
                raise InputError(
                    f"{flag}: nothing on this bench measures {metric}. It needs {_SENSORS[metric]}."
                )
        forward, measure = self.objective.fixes.get("forward", 1), bench.config.measure
        if measure in _BLIND_TO.get(forward, ()):
            raise InputError(
                f"--objective {name}: --measure {measure} follows only a robot that goes forwards. "
                "Use --measure tape."
            )
        if code := self.code:
            _try_without(code, unseen)
            bench.own_objective = lambda trial: code.number(_own_metrics(trial))


def for_objective(setup: BenchSetup, objective: Objective) -> BenchSetup:
    """The bench as it must be for this objective. Homing after each spin would wind a cable up."""
    walks_home = objective.fixes.get("forward") != 0
    return replace(setup, config=setup.config.model_copy(update={"walks_home": walks_home}))


def search_space(family: GaitFamily, params: Params, objective: Objective) -> SearchSpace:
    """The robot's bounds, with the objective's direction and then the user's own bounds."""
    bounds: dict[str, tuple[float | None, float | None]]
    bounds = {name: (value, value) for name, value in objective.fixes.items()}
    given = params.items() if isinstance(params, Mapping) else map(_param, params)
    for name, value in given:
        ends = tuple(value) if isinstance(value, tuple | list) else (value, value)
        if len(ends) != 2:
            raise InputError(f"--param {name}: give one number, or a low and a high bound.")
        if problem := family.problem_with_bounds(name, (ends[0], ends[1])):
            raise InputError(f"--param {name}: {problem}")
        low, high = (None if end is None else float(end) for end in ends)
        bounds[name] = low, high
    return SearchSpace(family, with_bounds(family.parameters, bounds))


def _param(text: str) -> tuple[str, list[float | None]]:
    name, _, values = text.partition("=")
    try:
        ends = [parse_number(end) if end.strip() else None for end in values.split(":")]
    except ValueError as error:
        raise InputError(f"--param {text}: {error}. Give NAME=VALUE or NAME=LOW:HIGH.") from error
    return name.strip().lower(), ends * 2 if len(ends) == 1 else ends


def _limit(text: str) -> Limit:
    if not (match := _LIMIT.fullmatch(text.strip())):
        raise InputError(
            f"--require {text}: is not a limit. Give one in quotes, such as 'power_w<=4': without "
            "them, the shell takes < and > for its own."
        )
    if (metric := match[1].lower()) not in METRICS:
        raise InputError(f"--require {text}: '{match[1]}' is no metric. {suggest(metric, METRICS)}")
    try:
        bound = parse_number(match[3])
    except ValueError as error:
        raise InputError(f"--require {text}: {error}. Give a number, with no unit.") from error
    return Limit(metric=metric, relation=">=" if match[2][0] in ">≥" else "<=", bound=bound)


def _unobservable(bench: Bench) -> list[str]:
    robot, config = bench.guard.robot, bench.config
    has_imu = robot.senses_tilt if config.port else bench.family.body.sensors.imu
    has_heading = robot.senses_heading or config.watches_arena or config.measure == "twin"
    return ["turn_deg_s"] * (not has_heading) + ["sway_deg"] * (not has_imu)


def _own_metrics(trial: Trial) -> dict[str, float | None]:
    return trial.metrics | {LONG_WALK: trial.long_walk_m_s}


def _try_without(code: UserCode, unseen: Sequence[str]) -> None:
    """Refuses the user's objective if it works only with a metric that will be None."""
    for metric in unseen:
        code.number(dict(_PLAUSIBLE_WALK))
        try:
            code.number(_PLAUSIBLE_WALK | {metric: None})
        except InputError as error:
            raise InputError(
                f"{error} Nothing on this bench measures {metric}, which needs {_SENSORS[metric]}."
            ) from error
