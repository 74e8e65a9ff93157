"""A study's results, as statistics that compare its variants over seeds, and as rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from statistics import fmean
from typing import Any

import numpy as np

from robotrl.bench.journal.specs import Part
from robotrl.bench.objectives import Objective
from robotrl.bench.verdict import NOT_PROVEN, mean_interval, paired_interval, possible_gain
from robotrl.gait.gait import Gait

STOPPED = "stopped"  # in place of a verdict
_FEW = 4  # variants, whose six pairs can still be read


class Result(Part):
    """What came of one dry run."""

    seed: int
    # By search trials so far: the gait that the run would have kept, valued on fresh walks.
    curve: dict[int, float]
    gait: Gait
    trials: int
    walks: int
    falls: int
    rejected: int
    furthest_m: float
    verdict: str
    limits_met: bool | None = None  # None if no limit was checked
    stopped_by: str | None = None
    is_designed: bool = False  # its search began from a design
    origin: float | None = None  # the gait that it began from, valued in the same way
    always_fell: bool = False  # on its fresh walks, so it has no walk to set a fall below

    @property
    def start(self) -> float:
        return self.curve[0]

    @property
    def tuned(self) -> float:
        return self.curve[max(self.curve)]


@dataclass(frozen=True)
class Variant:
    """One method with one set of settings, and its run on each seed."""

    name: str  # tells it from the others in its world
    world: str
    method: str
    epsilon: float | None
    step: float | None
    results: Sequence[Result]
    repeat_with: str  # the command for one of its runs, short of the seed

    def curve(self) -> dict[int, tuple[float, tuple[float, float] | None]]:
        """By trials, the mean over the seeds, and its 95% interval if there are two or more."""
        columns = {n: [each.curve[n] for each in self.results] for n in self.results[0].curve}
        has_spread = len(self.results) > 1
        return {n: (fmean(v), mean_interval(v) if has_spread else None) for n, v in columns.items()}

    def mean(self, field: str) -> float:
        return fmean(getattr(each, field) for each in self.results)

    def count(self, verdict: str) -> int:
        return sum(each.verdict == verdict for each in self.results)

    def worst(self, objective: Objective) -> Result:
        return min(self.results, key=lambda each: objective.sign * each.tuned)


def with_falls_last(variants: Sequence[Variant], objective: Objective) -> list[Variant]:
    """Values each run that always fell below all that walked, whatever the objective's zero."""
    walked = (each for variant in variants for each in variant.results if not each.always_fell)
    scores = [objective.sign * value for each in walked for value in each.curve.values()]
    fall = objective.sign * objective.fall_score(scores)

    def valued(result: Result) -> Result:
        fallen = result.model_copy(update={"curve": dict.fromkeys(result.curve, fall)})
        return fallen if result.always_fell else result

    return [replace(each, results=[*map(valued, each.results)]) for each in variants]


@dataclass(frozen=True)
class Lead:
    """How far one variant ended ahead of another, seed by seed. Positive is better."""

    variant: Variant
    rival: Variant
    interval: tuple[float, float]  # 95%
    verdict: str


@dataclass(frozen=True)
class Study:
    """Variants that were all run on one robot, for one objective, with the same seeds."""

    robot: str
    engine: str
    objective: Objective
    variants: Sequence[Variant]

    @property
    def seeds(self) -> list[int]:
        return [each.seed for each in self.variants[0].results]

    @property
    def worlds(self) -> dict[str, list[Variant]]:
        return {
            world: [each for each in self.variants if each.world == world]
            for world in dict.fromkeys(each.world for each in self.variants)
        }

    def leads(self, world: str) -> list[Lead]:
        """Pairs of variants: all of a few, or else each with the first. A seed is one robot."""
        first, *others = variants = self.worlds[world]
        pairs = combinations(variants, 2) if len(variants) <= _FEW else product([first], others)
        return [self._lead(each, rival) for rival, each in pairs if len(self.seeds) > 1]

    def _lead(self, variant: Variant, rival: Variant) -> Lead:
        tuned = np.array([[each.tuned for each in side.results] for side in (rival, variant)])
        objective = self.objective
        gain = paired_interval(objective.sign * tuned.T, objective.fall_value is not None)
        low, high = possible_gain(objective, gain, tuned.mean(axis=1).tolist())
        better, worse = objective.verdicts
        verdict = better if low > 0 else worse if high < 0 else NOT_PROVEN
        return Lead(variant, rival, (low, high), verdict)


def run_records(study: Study) -> list[dict[str, Any]]:
    return [
        _identity(variant, result)
        | {
            _key(study, "start"): round(result.start, 5),
            _key(study, "tuned"): round(result.tuned, 5),
        }
        | result.model_dump(
            include={"trials", "walks", "falls", "rejected", "verdict", "limits_met"}
        )
        for variant in study.variants
        for result in variant.results
    ]


def run_rows(study: Study) -> list[list[Any]]:
    records = run_records(study)
    return [list(records[0]), *(list(record.values()) for record in records)]


def curve_rows(study: Study) -> Iterator[list[Any]]:
    first = study.variants[0]
    yield [*_identity(first, first.results[0]), "trials", _key(study, "kept")]
    for variant in study.variants:
        for result in variant.results:
            for trials, value in result.curve.items():
                yield [*_identity(variant, result).values(), trials, round(value, 5)]


def _identity(variant: Variant, result: Result) -> dict[str, Any]:
    settings = {key: getattr(variant, key) for key in ("method", "epsilon", "step", "world")}
    return {"variant": variant.name} | settings | {"seed": result.seed}


def _key(study: Study, gait: str) -> str:
    return gait + (study.objective.key_suffix or "_score")
