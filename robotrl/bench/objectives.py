"""Objectives: what a run seeks, and how a trial's metrics become its score."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from robotrl.journal.records import Trial
from robotrl.journal.specs import Spec


@dataclass(frozen=True)
class Objective:
    """A quantity of one walk, to be made as high or as low as it can be."""

    name: str
    quantity: str
    unit: str
    decimals: int
    value: Callable[[Trial], float]  # of a trial that walked
    verdicts: tuple[str, str]  # on a gait that is proven better, and on one proven worse
    sign: int = 1  # -1 if lower is better
    fall_value: float = 0.0

    def values(self, trials: Sequence[Trial]) -> list[float]:
        """The value of each trial, with falls and rejected gaits at `fall_value`."""
        return [self.value(t) if t.outcome == "walked" else self.fall_value for t in trials]

    def figure(self, value: float) -> str:
        return f"{value:z.{self.decimals}f} {self.unit}".strip()


SPEED = Objective("speed", "speed", "m/s", 3, lambda t: t.long_walk_m_s, ("faster", "slower"))
STRAIGHTNESS = Objective(
    "straightness",
    "drift",
    "deg",
    1,
    lambda trial: abs(math.degrees(trial.heading_drift_rad or 0)),
    ("straighter", "less straight"),
    sign=-1,
    fall_value=45,
)


def objective_of(spec: Spec) -> Objective:
    return {each.name: each for each in (SPEED, STRAIGHTNESS)}[spec.objective]
