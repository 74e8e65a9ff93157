"""What a method may know before its first trial. A journal's header keeps it, field by field."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Twins:
    """What the twins showed around a design. Each list has a row for each gait."""

    points: list[list[float]]
    metrics: dict[str, list[list[float]]]  # with a column for each twin
    fall_shares: list[float]
    tilts_rad: list[float]


@dataclass(frozen=True)
class WarmStart:
    """What an earlier run's surrogate knew."""

    walks: list[dict[str, Any]]  # the keywords of each `Observation`
    hyperparameters: dict[str, list[float]]  # their logarithms, by metric


@dataclass(frozen=True)
class Prior:
    twins: Twins | None = None
    warm_starts: list[WarmStart] | None = None  # oldest first. Each overrules all before it
