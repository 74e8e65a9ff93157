"""A study as rows: one for each run, and one for each point of each learning curve."""

from collections.abc import Iterator
from typing import Any

from robotrl.tuning.study.results import Result, Study, Variant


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
