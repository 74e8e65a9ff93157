"""Summaries of what a run found, and of how its gaits did as it went."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import asdict
from pkgutil import resolve_name
from statistics import fmean, median, stdev
from typing import Any

from robotrl.bench.designs import chosen_design, design_results, gain_split
from robotrl.bench.handover import Handover, handover
from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import TuneSpec
from robotrl.bench.objectives import Objective, objective_of
from robotrl.bench.set_survey import measured_set
from robotrl.bench.verdict import NOT_PROVEN, mean_metrics
from robotrl.gait.domain import extent
from robotrl.gait.gait import Gait

_RECENT = 7  # trials
_RISK = 0.01  # of a false alarm
# As shares of the speed. Readings that happen to agree must not pass for certainty.
_LEAST_SCATTER, _LEAST_SHIFT = 0.02, 0.05
_NEAR_BOUND = 0.02  # of the range
_WIDENING = 0.25


def on_bounds(run: Run) -> dict[str, str]:
    """The parameters that ended on their `low` or `high` bound."""
    return {
        name: "low" if place < 0.5 else "high"
        for name, place in zip(run.space.names, run.space.point(run.gait), strict=True)
        if abs(place - 0.5) >= 0.5 - _NEAR_BOUND
    }


def wider_bounds(run: Run) -> dict[str, tuple[float, float]]:
    """Wider bounds for each parameter that ended on one, where its meaning leaves room."""
    wider, ends = {}, on_bounds(run)
    for each in (each for each in run.space.free if each.name in ends):
        least, most = extent(each.name, run.space.family.kinematics.leg_length_m)
        low, high, more = each.low, each.high, _WIDENING * (each.high - each.low)
        if ends[each.name] == "high":
            high = min(high + more, most)
        else:
            low = max(low - more, (1 - _WIDENING) * low if least >= 0 else least, least)
        if (low, high) != (each.low, each.high):
            wider[each.name] = round(low, 4), round(high, 4)
    return wider


def check_summary(run: Run) -> dict[str, Any]:
    """The check, as `--json` prints it. Pairs are of the first gait, then the second."""
    check, objective = run.comparison, objective_of(run)
    veers_rad_s = check.veers_rad_s if check else None
    return {
        "label": run.spec.label,
        "objective": objective.name,
        "unit": objective.unit,
        "verdict": check.verdict if check else NOT_PROVEN,
        "values": check and check.values,
        "ratio": check and check.ratio,
        "ratio_interval": check and check.ratio_interval,
        "gain_interval": check and check.gain_interval,
        "gain_interval_m_s": check and check.gain_interval_m_s,
        "limits": [limit.model_dump() for limit in check.limits] if check else [],
        "metrics": check and check.metrics,
        "estimated": estimated(run.scored["check"]),
        "walks_s": check and check.walks_s,
        "veers_deg_s": veers_rad_s and [each and math.degrees(each) for each in veers_rad_s],
    }


def estimated(trials: Sequence[Trial]) -> list[str]:
    """The metrics that came from the servo model in any of these trials."""
    return sorted({name for trial in trials for name in trial.estimated})


def summary(run: Run) -> dict[str, Any]:
    """Any run, as `--json` prints it."""
    facts: dict[str, Any] = resolve_name(run.spec.summary)(run)
    return facts


def _counts(run: Run) -> dict[str, Any]:
    return {
        "trials": len(run.scored["search"]),
        "falls": run.falls,
        "simulated": run.header.simulated,
        "engine": run.config.engine,
    }


def _search_summary(run: Run, handed: Handover) -> dict[str, Any]:
    kept = handed.gait and run.sides[handed.is_tuned]
    return (
        check_summary(run) | _counts(run) | {"kept": kept, "reasons_against": handed.tuned.reasons}
    )


def compare_summary(run: Run) -> dict[str, Any]:
    check = run.comparison
    return check_summary(run) | {
        "pairs": check and check.pairs,
        "falls": check and check.falls,
        "speeds_m_s": check and check.speeds_m_s,
        "robot": run.header.body.name,
        "simulated": run.header.simulated,
    }


def set_summary(run: Run) -> dict[str, Any]:
    gait_set = measured_set(run)
    return _counts(run) | {
        "forward_limits_m_s": gait_set.forward_limits_m_s,
        "turn_limits_deg_s": list(map(math.degrees, gait_set.turn_limits_rad_s())),
    }


def steer_summary(run: Run) -> dict[str, Any]:
    """Pairs of figures are without the reflex, then with it."""
    check, handed = run.comparison, handover(run)
    gait = handed.gait
    return _search_summary(run, handed) | {
        "heading_drifts_deg": check and check.values,
        "drift_cut_interval_deg": check and check.gain_interval,
        "speeds_m_s": check and check.speeds_m_s,
        "reflex": gait and gait.reflex and gait.reflex.weights,
    }


def gait_facts(gait: Gait | None) -> dict[str, Any]:
    """A gait as `--json` gives it: its parameters, and beside them any waveform."""
    waveform = gait.waveform if gait else None
    return {"gait": gait} | ({"waveform": waveform.plain()} if waveform else {})


def tune_summary(run: Run) -> dict[str, Any]:
    check, handed = run.comparison, handover(run)
    gait, design, split = handed.gait, chosen_design(run), gain_split(run)
    return _search_summary(run, handed) | {
        "design": design and design.name,
        "designs": list(map(asdict, design_results(run))),
        "gain_split": split and asdict(split),
        "against": run.spec.against and run.spec.against.name,
        "start_speed_m_s": check and check.speeds_m_s[0],
        "tuned_speed_m_s": check and check.speeds_m_s[1],
        **gait_facts(gait.parameters if gait else None),
        "on_bounds": on_bounds(run) if handed.is_tuned else {},
        "expected_range": handed.outlook and handed.outlook.values,
        "walks": sum(trial.robot_time_s > 0 for trial in run.trials),
        "robot_time_s": round(run.robot_time_s, 2),
    }


def walk_summary(run: Run) -> dict[str, Any]:
    """The walks of one gait, as `--json` prints them. Falls count as 0 m/s."""
    trials = run.scored["baseline"]
    drifts = [abs(t.heading_drift_rad) for t in trials if t.heading_drift_rad is not None]
    return {
        "label": run.spec.label,
        "speed_m_s": fmean(trial.speed_m_s for trial in trials) if trials else None,
        "speeds_m_s": [trial.speed_m_s for trial in trials],
        "speed_sd_m_s": stdev(trial.speed_m_s for trial in trials) if trials[1:] else None,
        "falls": run.falls,
        "heading_drift_deg": math.degrees(fmean(drifts)) if drifts else None,
        "metrics": mean_metrics(trials),
        "estimated": estimated(trials),
        "robot": run.header.body.name,
        "engine": run.config.engine,
        "simulated": run.header.simulated,
    }


def gait_status(run: Run) -> str:
    """One sentence on what is proven of the run's gait."""
    if not (check := run.comparison):
        cause = "is unfinished" if run.is_searching or run.budget.check_pairs else "had no check"
        return f"The run {cause}, so this gait is unchecked."
    objective, where = objective_of(run), "the twin" if run.header.simulated else "the robot"
    start, tuned = map(objective.figure, check.values)
    quantity = objective.quantity.capitalize()
    first = f"against {start} for {run.spec.against.name}" if run.spec.against else f"from {start}"
    return f"{quantity} of {tuned} on {where}, {first}: {check.verdict}."


def has_fitted_speed(run: Run) -> bool:
    """Whether the score that the run's method fits to its current gait is simply a speed."""
    spec = run.spec
    is_gradient = isinstance(spec, TuneSpec) and spec.method == "gradient"
    return is_gradient and spec.objective == "speed" and not spec.limits


def current_gait_values(run: Run, objective: Objective | None = None) -> dict[int, float]:
    """The objective's value by trial number, from the walks up to that trial, falls aside.

    A classic rule walks the gait that it would keep, so those walks are averaged. Other methods
    only walk near theirs. So `gradient`'s fitted speed stands in for it, or else the median of the
    latest trials.
    """
    objective, values = objective or objective_of(run), {}
    start = tuple(run.space.point(run.origin).round(6))
    walks: dict[tuple[float, ...], list[float]] = defaultdict(list)  # by point
    recent: deque[float] = deque(maxlen=_RECENT)
    kept: tuple[float, ...] | None = start
    has_searched, fitted = False, None
    fits_speed = objective.name == "speed" and has_fitted_speed(run)
    for trial in run.trials:
        if trial.phase == "check" or (trial.phase == "design" and trial.gait != run.origin):
            continue
        if trial.phase == "design":  # the search goes on from here
            walks.clear()
        proposal = trial.proposal
        if trial.phase == "search":
            if not has_searched:  # a rehearsed search leaves the start far behind at once
                recent.clear()
            has_searched = True
            kept = (
                tuple(proposal.memory["best"]) if proposal and "best" in proposal.memory else None
            )
        if fits_speed and proposal and "working" in proposal.memory:
            fitted = proposal.memory["working"]["j"]
        if (value := objective.value(trial)) is not None:
            walks[tuple(proposal.point) if proposal else start].append(value)
            if trial.phase != "reference":
                recent.append(value)
        if fitted is not None:
            values[trial.number] = fitted
        elif kept and walks[kept]:
            values[trial.number] = fmean(walks[kept])
        elif recent:
            values[trial.number] = median(recent)
    return values


def start_walks(run: Run) -> list[Trial]:
    """Its baseline, its reference walks and its side of the check, less any falls."""
    trials = run.scored["baseline"] + run.scored["check"] * (not run.spec.against)
    trials += run.scored["reference"] * (not run.is_designed)
    return [trial for trial in trials if trial.outcome == "walked" and not trial.side]


def shifted_starts(runs: Sequence[Run]) -> dict[int, float]:
    """The mean speeds of starting gaits that differ, beyond their noise, from another run's.

    Keys are places in `runs`. Only runs with one robot and one starting gait are set against each
    other, by an analysis of variance.
    """
    groups: dict[object, dict[int, list[float]]] = {}
    for place, run in enumerate(runs):
        walks = start_walks(run)
        gait = walks[0].gait if walks else None
        if gait:
            key = run.header.body.name, gait, walks[0].reflex is None
            groups.setdefault(key, {})[place] = [walk.speed_m_s for walk in walks]
    return {
        place: fmean(speeds_m_s)
        for group in groups.values()
        if _differ(list(group.values()))
        for place, speeds_m_s in group.items()
    }


def _differ(samples: Sequence[Sequence[float]]) -> bool:
    from scipy.special import fdtri  # slow to import

    between, within = len(samples) - 1, sum(len(sample) - 1 for sample in samples)
    if not (between and within):
        return False
    means = list(map(fmean, samples))
    overall, size = fmean(means, list(map(len, samples))), max(map(abs, means))
    pairs = list(zip(samples, means, strict=True))
    noise = sum((value - mean) ** 2 for sample, mean in pairs for value in sample) / within
    shift = sum(len(sample) * (mean - overall) ** 2 for sample, mean in pairs) / between
    limit = float(fdtri(between, within, 1 - _RISK)) * max(noise, (_LEAST_SCATTER * size) ** 2)
    return shift > limit and max(means) - min(means) > _LEAST_SHIFT * size
