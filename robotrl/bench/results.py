"""What a run found, as summaries and as rows of trials."""

import math
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from robotrl.bench.objectives import objective_of
from robotrl.bench.verdict import NOT_PROVEN
from robotrl.journal.run import Run
from robotrl.journal.specs import SteerSpec

_NEAR_BOUND = 0.02  # of the range


def summary(run: Run) -> dict[str, Any]:
    """A tuning or steering run, as `--json` prints it."""
    check = run.comparison
    facts: dict[str, Any] = {
        "trials": len(run.scored["search"]),
        "falls": run.falls,
        "verdict": check.verdict if check else NOT_PROVEN,
        "gain_interval_m_s": check and check.gain_interval_m_s,
        "simulated": run.header.simulated,
    }
    if isinstance(run.spec, SteerSpec):  # pairs of figures are without the reflex, then with it
        return facts | {
            "heading_drifts_deg": check and check.values,
            "drift_cut_interval_deg": check and check.gain_interval,
            "speeds_m_s": check and check.speeds_m_s,
            "reflex": run.reflex and run.reflex.weights,
        }
    return facts | {
        "start_speed_m_s": check and check.speeds_m_s[0],
        "tuned_speed_m_s": check and check.speeds_m_s[1],
        "gait": run.gait,
        "on_bounds": on_bounds(run),
        "robot_time_s": round(run.robot_time_s, 2),
    }


def walk_summary(run: Run) -> dict[str, Any]:
    """The walks of one gait, as `--json` prints them. Falls count as 0 m/s."""
    trials = run.scored["baseline"]
    drifts = [abs(t.heading_drift_rad) for t in trials if t.heading_drift_rad is not None]
    return {
        "speed_m_s": fmean(trial.speed_m_s for trial in trials),
        "speeds_m_s": [trial.speed_m_s for trial in trials],
        "falls": run.falls,
        "heading_drift_deg": math.degrees(fmean(drifts)) if drifts else None,
        "robot": run.header.body.name,
        "simulated": run.header.simulated,
    }


def on_bounds(run: Run) -> dict[str, str]:
    """The parameters that ended on their `low` or `high` bound."""
    return {
        name: "low" if place < 0.5 else "high"
        for name, place in zip(run.space.names, run.space.point(run.gait), strict=True)
        if abs(place - 0.5) >= 0.5 - _NEAR_BOUND
    }


def gait_status(run: Run) -> str:
    """One sentence on what is proven of the run's gait."""
    if not (check := run.comparison):
        return "The run is unfinished, so this gait is unchecked."
    objective, where = objective_of(run.spec), "the twin" if run.header.simulated else "the robot"
    start, tuned = map(objective.figure, check.values)
    return (
        f"{objective.quantity.capitalize()} of {tuned} on {where}, from {start}: {check.verdict}."
    )


def trial_rows(run: Run) -> Iterator[list[object]]:
    names = list(run.header.start)
    yield [
        *("trial", "phase", "gait", "iteration", "outcome", "speed_m_s", "heading_drift_deg"),
        *("robot_time_s", "battery", "battery_v", *names, "reason"),
    ]
    for trial in run.trials:
        drift_rad = trial.heading_drift_rad
        yield [
            trial.number,
            trial.phase,
            "candidate" if trial.phase == "search" else ("start", "tuned")[trial.side],
            trial.proposal and trial.proposal.iteration,
            trial.outcome,
            None if trial.outcome == "void" else trial.speed_m_s,
            None if drift_rad is None else round(math.degrees(drift_rad), 2),
            trial.robot_time_s,
            trial.battery + 1,
            trial.battery_v,
            *((trial.gait or {}).get(name) for name in names),
            trial.reason,
        ]
