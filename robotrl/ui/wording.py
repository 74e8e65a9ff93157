"""A run in plain words, shared by the live view, the plain lines and the report."""

import math
from statistics import stdev

from robotrl.bench.records import Comparison, Trial
from robotrl.bench.results import on_bounds, steering_summary, walk_summary
from robotrl.bench.run import Run
from robotrl.measure.turning import LONG_WALK_S


def where(run: Run) -> str:
    port = run.equipment.port
    if not run.header.simulated:
        return str(port)
    return f"SIMULATED on {port}" if port else "SIMULATED"


def title(run: Run) -> str:
    header, world = run.header, run.equipment.world
    what = header.search.method if header.search else header.command
    return " · ".join([header.body.name, *([world["name"]] if world else []), what])


def role(run: Run, trial: Trial) -> str:
    if trial.phase == "check":
        names = ("first", "second") if run.header.command == "compare" else ("start", "tuned")
        names = ("plain", "reflex") if run.header.steering else names
        return f"check {names[trial.side]}"
    if run.header.steering:
        return "training"
    return "walk" if run.header.command == "walk" else trial.phase


def outcome(trial: Trial) -> str:
    if trial.outcome != "walked":
        return f"{trial.outcome}: {trial.reason}"
    drift_rad = trial.heading_drift_rad
    drift = "" if drift_rad is None else f", turned {math.degrees(drift_rad):+.0f} deg"
    return f"{trial.speed_m_s:.3f} m/s{drift}"


def trial_line(run: Run, trial: Trial) -> str:
    iteration = f", iteration {trial.reasoning.iteration}" if trial.reasoning else ""
    return f"Trial {trial.number} ({role(run, trial)}{iteration}): {outcome(trial)}"


def verdict_lines(comparison: Comparison, first: str, second: str) -> list[str]:
    low, high = comparison.gain_interval_m_s
    width = max(len(first), len(second))
    sides = zip((first, second), comparison.speeds_m_s, comparison.falls, strict=True)
    return [
        *(
            f"{name:{width}}  {speed_m_s:.3f} m/s"
            + f", with {falls} falls scored as 0" * bool(falls)
            for name, speed_m_s, falls in sides
        ),
        f"Verdict: {comparison.verdict}. The gain is {low:+.3f} to {high:+.3f} m/s "
        f"(95% interval, {comparison.pairs} fresh pairs).",
        *basis_sentences(comparison, first, second),
    ]


def basis_sentences(comparison: Comparison, first: str, second: str) -> list[str]:
    """Says how long the check's walks were, and how they veered."""
    if not (comparison.measured_m_s and comparison.walks_s):
        return []
    sentences = []
    for side, name in enumerate((first, second)):
        speed_m_s, walk_s = comparison.measured_m_s[side], comparison.walks_s[side]
        sentence = f"{name} walked {speed_m_s * walk_s:.2f} m in {walk_s:.1f} s"
        if comparison.veers_rad_s:
            sentence += f", veering {math.degrees(comparison.veers_rad_s[side]):.1f} deg/s"
        sentences.append(sentence if walk_s else f"{name} fell every time")
    allowance = (
        f"The speeds allow for that veer over {LONG_WALK_S:g} s."
        if comparison.veers_rad_s
        else "No veer was measured, so the speeds hold only for walks of that length."
    )
    return [f"On average, {'; '.join(sentences)}.", allowance]


def tuning_lines(run: Run) -> list[str]:
    bounds = ", ".join(f"{name} ({end})" for name, end in on_bounds(run).items())
    return [
        f"{title(run)} · {where(run)}",
        f"Search trials: {len(run.scored['search'])}. Falls: {run.falls}. "
        f"Robot minutes: {run.robot_time_s / 60:.1f}.",
        *(verdict_lines(run.comparison, "start", "tuned") if run.comparison else ["Not checked."]),
        f"On a bound: {bounds}." if bounds else "No parameter is on a bound.",
    ]


def steering_lines(run: Run) -> list[str]:
    facts, check = steering_summary(run), run.comparison
    lines = [
        f"{title(run)} · {where(run)}",
        f"Training walks: {facts['trials']}. Falls: {run.falls}.",
    ]
    if not (check and facts["heading_drifts_deg"]):
        return [*lines, "Not checked."]
    names = "no reflex", "reflex"
    sides = zip(names, facts["heading_drifts_deg"], check.speeds_m_s, check.falls, strict=True)
    (least, most), (low, high) = facts["drift_cut_interval_deg"], check.gain_interval_m_s
    return [
        *lines,
        *(
            f"{name:9}  {drift_deg:4.1f} deg of drift, {speed_m_s:.3f} m/s"
            + f", with {falls} falls scored as 0" * bool(falls)
            for name, drift_deg, speed_m_s, falls in sides
        ),
        f"Verdict: {facts['verdict']}. Drift falls by {least:.1f} to {most:.1f} deg, and speed "
        f"changes by {low:+.3f} to {high:+.3f} m/s (95% intervals, {check.pairs} fresh pairs).",
    ]


def run_lines(run: Run) -> list[str]:
    return steering_lines(run) if run.header.steering else tuning_lines(run)


def walk_lines(run: Run) -> list[str]:
    facts = walk_summary(run)
    speeds_m_s, drift_deg = facts["speeds_m_s"], facts["heading_drift_deg"]
    scatter = (
        f" (s.d. {stdev(speeds_m_s):.3f} over {len(speeds_m_s)} walks)" if speeds_m_s[1:] else ""
    )
    drift = "" if drift_deg is None else f" Heading drift: {drift_deg:.1f} deg."
    return [
        f"Speed: {facts['speed_m_s']:.3f} m/s{scatter}. Falls: {run.falls}.{drift}",
        f"{title(run)} · {where(run)}",
    ]
