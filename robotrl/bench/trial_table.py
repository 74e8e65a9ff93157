"""A run's trials and iterations, as the rows of trials.csv and iterations.csv."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from robotrl.bench.designs import walked_design
from robotrl.bench.iteration_table import IterationTable, Row
from robotrl.bench.iterations import classic_rule, is_regressed, iteration_tables
from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.objectives import objective_of
from robotrl.gait.gait import Gait
from robotrl.learn.lecture import Lecture

_MORE_METRICS = ("turn_deg_s", "sway_deg", "power_w", "servo_heat")


def _gait_name(run: Run, trial: Trial) -> str:
    if trial.phase == "search":
        return "candidate"
    if design := walked_design(run, trial):
        return design.name
    if trial.phase == "design":  # one that a correction has dropped
        return "design"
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
    unit, tables = objective_of(run).key_suffix, iteration_tables(run)
    cells: Callable[[IterationTable, Row], tuple[float | None, ...]]
    if is_regressed(run):
        walks = max((table.probes for table in tables), default=0)
        terms = [
            name
            for n in range(1, walks + 1)
            for name in (f"trial_{n}", f"nudge_{n}", f"j_{n}{unit}")
        ]
        terms += [name + unit for name in ("j_theta", "gradient", "gradient_sd", "twins_gradient")]
        terms += ["from_robot", "trust"]
        cells = partial(_regression, walks)
    elif classic_rule(run) is Lecture:
        cells = _quotient
        terms = ["epsilon", "trial", "nudge", f"j_theta{unit}", "j_theta_walks", f"j_nudged{unit}"]
        terms += [f"quotient{unit}", "alpha"]
    else:
        scores = ("mean_minus", "mean_zero", "mean_plus", "adjustment", "adjustment_norm")
        cells, terms = _groups, ["epsilon", *(name + unit for name in scores), "eta"]
    yield [
        *("iteration", "parameter", "theta", *terms, "step", "new_theta"),
        *("value", "new_value", "unit", "probes_from", "outcome", "note", "iteration_note"),
    ]
    for table in tables:
        for row in table.rows if table.has_probes else ():
            parameter = row.parameter
            yield [
                *(table.number, parameter.name, row.theta, *cells(table, row)),
                *(row.step, row.new_theta, parameter.at(row.theta)),
                None if row.new_theta is None else parameter.at(row.new_theta),
                *(parameter.unit, table.probes_from, table.outcome, row.note),
                " ".join(table.notes),
            ]


def _quotient(table: IterationTable, row: Row) -> tuple[float | None, ...]:
    scores = table.j, table.walks, row.j_nudged, row.direction
    return table.epsilon, row.trial, row.nudge, *scores, _alpha(table)


def _groups(table: IterationTable, row: Row) -> tuple[float | None, ...]:
    return table.epsilon, *row.means, row.adjustment, table.norm, _alpha(table)


def _alpha(table: IterationTable) -> float | None:
    return table.alpha and float(f"{table.alpha:.10g}")


def _regression(walks: int, table: IterationTable, row: Row) -> tuple[float | None, ...]:
    place = table.rows.index(row)
    walked = [
        cell
        for each in table.perturbations
        for cell in (each.trial, round(each.nudges[place], 6), each.j and round(each.j, 6))
    ]
    unwalked = [None] * 3 * (walks - table.probes)
    gradient = row.direction, row.doubt, row.twins, row.from_robot
    return *walked, *unwalked, table.j, *gradient, table.trust
