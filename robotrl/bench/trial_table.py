"""A run's trials and iterations, as the rows of trials.csv and iterations.csv."""

import math
from collections.abc import Iterator
from itertools import chain

from robotrl.bench.iteration_table import IterationTable, Row
from robotrl.bench.iterations import classic_rule, iteration_tables
from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.objectives import objective_of
from robotrl.gait.gait import Gait
from robotrl.learn.lecture import Lecture

_MORE_METRICS = ("turn_deg_s", "sway_deg", "power_w", "servo_heat")


def _gait_name(run: Run, trial: Trial) -> str:
    if trial.phase == "search":
        return "candidate"
    return ("start", "tuned")[trial.side] if run.spec.trains_reflex else run.side_name(trial)


def trial_rows(run: Run) -> Iterator[list[object]]:
    """Yields the headings, then a row for each trial."""
    gaits = run.header.start, *(trial.gait or Gait() for trial in run.scored["check"])
    names, objective = list(dict.fromkeys(chain(*gaits))), objective_of(run)
    yield [
        *("trial", "phase", "gait", "iteration", "outcome", "speed_m_s", "heading_drift_deg"),
        *("robot_time_s", "battery", "battery_v", *names, "reason"),
        *(*_MORE_METRICS, "estimated", "objective"),
    ]
    for trial in run.trials:
        drift_rad = trial.heading_drift_rad
        value = objective.value(trial)
        yield [
            trial.number,
            trial.phase,
            _gait_name(run, trial),
            trial.proposal and trial.proposal.iteration,
            trial.outcome,
            trial.speed_m_s if trial.outcome == "walked" else None,
            None if drift_rad is None else round(math.degrees(drift_rad), 2),
            trial.robot_time_s,
            trial.battery + 1,
            trial.battery_v,
            *((trial.gait or Gait()).get(name) for name in names),
            trial.reason,
            *(each and round(each, 4) for each in map(trial.metrics.get, _MORE_METRICS)),
            " ".join(trial.estimated),
            value and round(value, 6),
        ]


def iteration_rows(run: Run) -> Iterator[list[object]]:
    """Yields the headings, then a row for each parameter of each iteration that probed."""
    unit = objective_of(run).key_suffix
    is_lecture = classic_rule(run) is Lecture
    if is_lecture:
        terms = ["trial", "nudge", f"j_theta{unit}", "j_theta_walks", f"j_nudged{unit}"]
        terms += [f"quotient{unit}", "alpha"]
    else:
        scores = ("mean_minus", "mean_zero", "mean_plus", "adjustment", "adjustment_norm")
        terms = [*(name + unit for name in scores), "eta"]
    yield [
        *("iteration", "parameter", "theta", "epsilon", *terms, "step", "new_theta"),
        *("value", "new_value", "unit", "probes_from", "outcome", "note", "iteration_note"),
    ]
    for table in iteration_tables(run):
        for row in table.rows if table.has_probes else ():
            parameter = row.parameter
            yield [
                *(table.number, parameter.name, row.theta, table.epsilon),
                *(_quotient(table, row) if is_lecture else _groups(table, row)),
                table.alpha and float(f"{table.alpha:.10g}"),
                *(row.step, row.new_theta, parameter.at(row.theta)),
                None if row.new_theta is None else parameter.at(row.new_theta),
                *(parameter.unit, table.probes_from, table.outcome, row.note),
                " ".join(table.notes),
            ]


def _quotient(table: IterationTable, row: Row) -> tuple[float | None, ...]:
    return row.trial, row.nudge, table.j, table.walks, row.j_nudged, row.direction


def _groups(table: IterationTable, row: Row) -> tuple[float | None, ...]:
    return *row.means, row.adjustment, table.norm
