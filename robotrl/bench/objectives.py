"""Objectives: what a run seeks, as a quantity of each walk's metrics."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import is_own
from robotrl.gait.gait import Gait
from robotrl.learn.score_model import SCORE
from robotrl.user_code import UserCode

LONG_WALK = "long_walk_m_s"
# Each metric's unit, its decimals, and the size below which a difference hardly matters.
METRICS = {
    "speed_m_s": ("m/s", 3, 0.05),
    "turn_deg_s": ("deg/s", 1, 10.0),
    "sway_deg": ("deg", 2, 0.3),
    "power_w": ("W", 2, 0.1),
    "servo_heat": ("", 2, 0.02),
}

Metrics = Mapping[str, Any]  # of one walk as floats, or of many predicted ones as arrays


@dataclass(frozen=True, eq=False)
class Objective:
    """A quantity of one walk, to be made as high or as low as it can be."""

    name: str
    quantity: str
    unit: str
    decimals: int
    formula: Callable[[Metrics], Any]
    needs: tuple[str, ...] = ()  # metrics beyond the speed
    verdicts: tuple[str, str] = ("better", "worse")
    sign: int = 1  # -1 if lower is better
    fall_value: float | None = 0.0  # unless a walk did worse still
    keeps_speed: bool = False  # its gait must be as fast as the start, unless a limit says so
    fixes: Gait = field(default_factory=Gait)  # only the parameters that set the direction
    scores: Mapping[int, float] = field(default_factory=dict)  # stored, of the user's own

    def metrics(self, trial: Trial) -> dict[str, float]:
        """All that is known of a walk, for formulas and limits."""
        drift_rad = trial.heading_drift_rad
        metrics = trial.metrics | {
            LONG_WALK: trial.long_walk_m_s,
            "drift_deg": None if drift_rad is None else abs(math.degrees(drift_rad)),
            SCORE: self.scores.get(trial.number),
        }
        return {name: value for name, value in metrics.items() if value is not None}

    def value(self, trial: Trial) -> float | None:
        """The quantity, or None if the trial did not walk or did not show it."""
        metrics = self.metrics(trial)
        is_known = trial.outcome == "walked" and all(name in metrics for name in self.needs)
        return float(self.formula(metrics)) if is_known else None

    def values(self, trials: Sequence[Trial]) -> list[float]:
        """The quantity of each trial. One without any, such as a fall, is the worst of all."""
        values = list(map(self.value, trials))
        worst = self.sign * self.fall_score(
            [self.sign * each for each in values if each is not None]
        )
        return [worst if value is None else value for value in values]

    def fall_score(self, scores: Sequence[float]) -> float:
        """A fall's score, which is below all of these. Scores are higher for better walks."""
        lowest, highest = min(scores, default=0.0), max(scores, default=0.0)
        if self.fall_value is not None and (not scores or self.sign * self.fall_value < lowest):
            return self.sign * self.fall_value
        return lowest - (max(highest - lowest, 0.1 * abs(lowest)) or 1.0)

    @property
    def heading(self) -> str:
        return ", ".join(filter(None, (self.quantity, self.unit)))

    @property
    def key_suffix(self) -> str:
        """The unit as a file's key ends in it, such as `_m_s`. The user's own has none."""
        return f"_{self.unit.lower().replace('/', '_')}" if self.unit else ""

    def figure(self, value: float) -> str:
        return f"{value:z.{self.decimals}f} {self.unit}".strip()


@dataclass(frozen=True)
class OwnObjective:
    """The user's function of a walk's metrics, as a function of its trial."""

    code: UserCode

    def metrics(self, trial: Trial) -> dict[str, float | None]:
        return trial.metrics | {LONG_WALK: trial.long_walk_m_s}

    def __call__(self, trial: Trial) -> float:
        return self.code.number(self.metrics(trial))


def _turning(name: str, side: int) -> Objective:
    return Objective(
        name,
        f"turning {name}",
        "deg/s",
        1,
        lambda metrics: side * metrics["turn_deg_s"],
        needs=("turn_deg_s",),
        fixes=Gait().on_the_spot(side),
    )


SPEED = Objective("speed", "speed", "m/s", 3, itemgetter(LONG_WALK), verdicts=("faster", "slower"))
_EFFICIENCY = Objective(
    "efficiency",
    "efficiency",
    "m/J",
    4,
    lambda metrics: metrics[LONG_WALK] / metrics["power_w"],
    needs=("power_w",),
    keeps_speed=True,
)
_STEADINESS = Objective(
    "steadiness",
    "sway",
    "deg",
    2,
    itemgetter("sway_deg"),
    needs=("sway_deg",),
    sign=-1,
    fall_value=35,
    keeps_speed=True,
)
_BACKWARD = Objective(
    "backward", "speed backwards", "m/s", 3, lambda m: -m[LONG_WALK], fixes=Gait().reversed()
)
OBJECTIVES = {
    each.name: each
    for each in (
        SPEED,
        _EFFICIENCY,
        _STEADINESS,
        _turning("left", 1),
        _turning("right", -1),
        _BACKWARD,
    )
}
STRAIGHTNESS = Objective(  # `robotrl steer` seeks it, with a reflex
    "straightness",
    "drift",
    "deg",
    1,
    itemgetter("drift_deg"),
    needs=("drift_deg",),
    verdicts=("straighter", "less straight"),
    sign=-1,
    fall_value=45,
)


def objective_named(name: str, scores: Mapping[int, float] | None = None) -> Objective:
    """A built-in objective, or one that reads the scores that the user's own gave."""
    if not is_own(name):
        return STRAIGHTNESS if name == STRAIGHTNESS.name else OBJECTIVES[name]
    quantity, stored = name.rpartition(":")[2], {} if scores is None else scores
    return Objective(
        name, quantity, "", 4, itemgetter(SCORE), (SCORE,), fall_value=None, scores=stored
    )


def objective_of(run: Run) -> Objective:
    return objective_named(run.spec.objective, run.scores)
