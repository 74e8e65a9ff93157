"""What a run found, as summaries and as rows of trials."""

import math
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from robotrl.bench.check import verdict
from robotrl.bench.run import Run

_NEAR_BOUND = 0.02  # of the range


def summary(run: Run) -> dict[str, Any]:
    """As `--json` prints it."""
    comparison = run.comparison
    return {
        "trials": len(run.scored["search"]),
        "falls": run.falls,
        "start_speed_m_s": comparison and comparison.speeds_m_s[0],
        "tuned_speed_m_s": comparison and comparison.speeds_m_s[1],
        "gain_interval_m_s": comparison and list(comparison.gain_interval_m_s),
        "verdict": comparison.verdict if comparison else "not proven",
        "simulated": run.header.simulated,
        "gait": run.gait,
        "on_bounds": on_bounds(run),
        "robot_time_s": round(run.robot_time_s, 2),
    }


def steering_summary(run: Run) -> dict[str, Any]:
    """As `--json` prints it. Pairs of figures are without the reflex, then with it."""
    check = run.comparison
    drifts, cut = (check.drifts_rad, check.drift_cut_interval_rad) if check else (None, None)
    words = {"faster": "straighter", "slower": "less straight"}
    return {
        "trials": len(run.scored["search"]),
        "falls": run.falls,
        "heading_drifts_deg": drifts and list(map(math.degrees, drifts)),
        "drift_cut_interval_deg": cut and list(map(math.degrees, cut)),
        "speeds_m_s": check and list(check.speeds_m_s),
        "gain_interval_m_s": check and list(check.gain_interval_m_s),
        "verdict": words.get(verdict(cut or (0, 0)), "not proven"),
        "simulated": run.header.simulated,
        "reflex": run.reflex and run.reflex.weights,
    }


def steering_status(run: Run) -> str:
    facts, where = steering_summary(run), "the twin" if run.header.simulated else "the robot"
    if not facts["heading_drifts_deg"]:
        return "This reflex is unchecked."
    without, steered = facts["heading_drifts_deg"]
    return f"Drift of {steered:.1f} deg on {where}, from {without:.1f} deg: {facts['verdict']}."


def walk_summary(run: Run) -> dict[str, Any]:
    """Falls count as 0 m/s."""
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
    if run.header.steering:
        return steering_status(run)
    if not (comparison := run.comparison):
        return "The run is unfinished, so this gait is unchecked."
    where = "the twin" if run.header.simulated else "the robot"
    start, tuned = comparison.speeds_m_s
    return f"{tuned:.3f} m/s on {where}, from {start:.3f} m/s: {comparison.verdict}."


def trial_rows(run: Run) -> Iterator[list[object]]:
    names = run.space.names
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
            trial.reasoning and trial.reasoning.iteration,
            trial.outcome,
            None if trial.outcome == "void" else trial.speed_m_s,
            None if drift_rad is None else round(math.degrees(drift_rad), 2),
            trial.robot_time_s,
            trial.battery + 1,
            trial.battery_v,
            *((trial.gait or {}).get(name) for name in names),
            trial.reason,
        ]
