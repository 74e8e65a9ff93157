"""Turns `--objective` and `--require` into a run's goal, checked before the robot moves."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from robotrl.assembly.options import one_of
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
from robotrl.gait.gait import Gait
from robotrl.gait.nominal_speed import foot_motion
from robotrl.journal.specs import Limit, is_own
from robotrl.user_code import UserCode

Named = str | Callable[..., Any]  # a built-in's name, FILE.py:NAME, or the object itself

_LIMIT = re.compile(r"(\w+)\s*(>=|<=|≥|≤|>|<)(.+)")
_SENSORS = {
    "turn_deg_s": "an IMU, or --measure camera",
    "sway_deg": "an IMU that reports while the robot walks",
    **dict.fromkeys(("power_w", "servo_heat"), "a joint table in place of the built-in skill"),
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

    def install(self, bench: Bench, *gaits: Gait) -> None:
        """Refuses a bench that cannot observe the goal, and gives it the user's objective."""
        unseen, name = _unobservable(bench), self.objective.name
        if any(gait.skill for gait in gaits):
            unseen += ["power_w", "servo_heat"]
        asked = [(f"--objective {name}", metric) for metric in self.objective.needs]
        for flag, metric in asked + [(f"--require {each}", each.metric) for each in self.limits]:
            if metric in unseen:
                raise InputError(
                    f"{flag}: nothing on this bench measures {metric}. It needs {_SENSORS[metric]}."
                )
        ways = [self.objective.fixes.get("forward", 1), *(_forward(gait, bench) for gait in gaits)]
        forward, measure = min(ways), bench.config.measure
        if measure in _BLIND_TO.get(float(np.sign(forward)), ()):
            raise InputError(
                f"--measure {measure}: follows only a robot that goes forwards, and this one is to "
                f"{'go backwards' if forward else 'turn on the spot'}. Use --measure tape."
            )
        if code := self.code:
            _try_without(code, unseen)
            bench.own_objective = OwnObjective(code)


def _forward(gait: Gait, bench: Bench) -> float:
    """The gait's `forward`. A joint table has none, so its feet tell which way it goes."""
    if gait.table is None:
        return gait.parameters.get("forward", 1)
    feet = foot_motion(bench.family.kinematics, gait.table)
    return 0 if feet.spins else -1 if feet.forward_m_s < 0 else 1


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
    return ["turn_deg_s"] * (not has_heading) + ["sway_deg"] * (not bench.has_imu)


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
