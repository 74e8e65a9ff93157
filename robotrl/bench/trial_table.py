"""A run's trials as the rows of trials.csv."""

import math
from collections.abc import Iterator
from itertools import chain

from robotrl.bench.journal.run import Run
from robotrl.bench.objectives import objective_of

_MORE_METRICS = ("turn_deg_s", "sway_deg", "power_w", "servo_heat")


def trial_rows(run: Run) -> Iterator[list[object]]:
    """Yields the headings, then a row for each trial."""
    gaits = run.header.start, *(trial.gait or {} for trial in run.scored["check"])
    names, objective = list(dict.fromkeys(chain(*gaits))), objective_of(run)
    sides = run.spec.sides if run.spec.only_measures else ("start", "tuned")
    yield [
        *("trial", "phase", "gait", "iteration", "outcome", "speed_m_s", "heading_drift_deg"),
        *("robot_time_s", "battery", "battery_v", *names, "reason"),
        *(*_MORE_METRICS, "estimated", "objective"),
    ]
    for trial in run.trials:
        drift_rad = trial.heading_drift_rad
        yield [
            trial.number,
            trial.phase,
            "candidate" if trial.phase == "search" else sides[trial.side],
            trial.proposal and trial.proposal.iteration,
            trial.outcome,
            trial.speed_m_s if trial.outcome == "walked" else None,
            None if drift_rad is None else round(math.degrees(drift_rad), 2),
            trial.robot_time_s,
            trial.battery + 1,
            trial.battery_v,
            *((trial.gait or {}).get(name) for name in names),
            trial.reason,
            *(each and round(each, 4) for each in map(trial.metrics.get, _MORE_METRICS)),
            " ".join(trial.estimated),
            (value := objective.value(trial)) and round(value, 6),
        ]
