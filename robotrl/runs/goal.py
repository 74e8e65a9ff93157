"""Turns `--objective` and `--require` into a run's goal, checked before the robot moves."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from robotrl.bench.journal.specs import Limit, is_own
from robotrl.bench.objectives import (
    LONG_WALK,
    METRICS,
    OBJECTIVES,
    Objective,
    OwnObjective,
    objective_named,
)
from robotrl.bench.trial import Bench
from robotrl.errors import InputError, suggest
from robotrl.files.text import parse_number
from robotrl.gait.named import NamedGait
from robotrl.runs.direction import require_followed
from robotrl.runs.options import one_of
from robotrl.user_code import UserCode

Named = str | Callable[..., Any]  # a built-in's name, FILE.py:NAME, or the object itself

_LIMIT = re.compile(r"(\w+)\s*(>=|<=|≥|≤|>|<)(.+)")
_TURN = "turn_deg_s"
_SENSORS = {
    _TURN: "an IMU, or --measure camera or tape",
    "sway_deg": "an IMU that reports while the robot walks",
    **dict.fromkeys(("power_w", "servo_heat"), "a joint table in place of the built-in skill"),
}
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

    def install(self, bench: Bench, *gaits: NamedGait) -> None:
        """Refuses a bench that cannot observe the goal, and gives it the user's objective."""
        unseen, name = _unobservable(bench), self.objective.name
        if bench.config.by_hand and _TURN in unseen:  # the operator can type it
            unseen.remove(_TURN)
            bench.sensor.needs_turn = self._needs(_TURN)
        if any(gait.skill for gait in gaits):
            unseen += ["power_w", "servo_heat"]
        asked = [(f"--objective {name}", metric) for metric in self.objective.needs]
        for flag, metric in asked + [(f"--require {each}", each.metric) for each in self.limits]:
            if metric in unseen:
                raise InputError(
                    f"{flag}: nothing on this bench measures {metric}. It needs {_SENSORS[metric]}."
                )
        require_followed(bench, self.objective.fixes.direction)
        if code := self.code:
            for metric in unseen:
                if error := _error_without(code, metric):
                    raise InputError(
                        f"{error} Nothing on this bench measures {metric}, which needs "
                        f"{_SENSORS[metric]}."
                    ) from error
            bench.own_objective = OwnObjective(code)

    def _needs(self, metric: str) -> bool:
        named = (*self.objective.needs, *(limit.metric for limit in self.limits))
        return metric in named or bool(self.code and _error_without(self.code, metric))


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
    has_heading = robot.senses_heading or config.watches_arena or config.measure == "twin"
    return [_TURN] * (not has_heading) + ["sway_deg"] * (not bench.has_imu)


def _error_without(code: UserCode, metric: str) -> InputError | None:
    """How the user's objective fails when this metric is None, if it does."""
    code.number(dict(_PLAUSIBLE_WALK))
    try:
        code.number(_PLAUSIBLE_WALK | {metric: None})
    except InputError as error:
        return error
    return None
