"""A run in plain words, shared by the live view, the plain lines and the report."""

import math
from statistics import stdev

from robotrl.bench.objectives import SPEED, Objective, objective_of
from robotrl.bench.results import on_bounds, walk_summary
from robotrl.journal.records import Comparison, Trial
from robotrl.journal.run import Run
from robotrl.journal.specs import TuneSpec
from robotrl.measure.turning import LONG_WALK_S

_SIDES = {"compare": ("first", "second"), "steer": ("plain", "reflex")}
_ROLES = {"walk": "walk", "steer": "training", "script": "walk"}


def where(run: Run) -> str:
    port = run.config.port
    if not run.header.simulated:
        return str(port)
    return f"SIMULATED on {port}" if port else "SIMULATED"


def title(run: Run) -> str:
    spec, world = run.spec, run.config.world
    what = spec.method if isinstance(spec, TuneSpec) else spec.command
    return " · ".join([run.header.body.name, *([world["name"]] if world else []), what])


def sides(run: Run) -> tuple[str, str]:
    """The names of the two gaits that the run checks."""
    return _SIDES.get(run.spec.command, ("start", "tuned"))


def role(run: Run, trial: Trial) -> str:
    """A trial's part in the run."""
    if trial.phase == "check":
        return f"check {sides(run)[trial.side]}"
    return _ROLES.get(run.spec.command, trial.phase)


def outcome(trial: Trial) -> str:
    if trial.outcome != "walked":
        return f"{trial.outcome}: {trial.reason}"
    drift_rad = trial.heading_drift_rad
    drift = "" if drift_rad is None else f", turned {math.degrees(drift_rad):+.0f} deg"
    return f"{trial.speed_m_s:.3f} m/s{drift}"


def trial_line(run: Run, trial: Trial) -> str:
    iteration = f", iteration {trial.proposal.iteration}" if trial.proposal else ""
    return f"Trial {trial.number} ({role(run, trial)}{iteration}): {outcome(trial)}"


def verdict_lines(run: Run, first: str, second: str) -> list[str]:
    """The check's result, in the objective's own terms."""
    if (check := run.comparison) is None:
        return ["Not checked."]
    objective, width, lines = objective_of(run.spec), max(len(first), len(second)), []
    for side, name in enumerate((first, second)):
        line = f"{name:{width}}  {objective.figure(check.values[side])}"
        if objective is not SPEED:
            line += f" of {objective.quantity}, at {SPEED.figure(check.speeds_m_s[side])}"
        lines.append(
            line + f", with {check.falls[side]} falls scored as worst" * bool(check.falls[side])
        )
    return [
        *lines,
        f"Verdict: {check.verdict}. {gain_sentence(objective, check)} (95% interval, "
        f"{check.pairs} fresh pairs).",
        *(basis_sentences(check, first, second) if objective is SPEED else ()),
    ]


def gain_sentence(objective: Objective, check: Comparison) -> str:
    low, high = (f"{end:+z.{objective.decimals}f}" for end in check.gain_interval)
    change = "The gain is" if objective.sign > 0 else f"The cut in {objective.quantity} is"
    return f"{change} {low} to {high} {objective.unit}".strip()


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


def run_lines(run: Run) -> list[str]:
    """How a tuning or steering run ended."""
    lines = [
        f"{title(run)} · {where(run)}",
        f"{_ROLES.get(run.spec.command, 'search').capitalize()} trials: "
        f"{len(run.scored['search'])}. Falls: {run.falls}. "
        f"Robot minutes: {run.robot_time_s / 60:.1f}.",
        *verdict_lines(run, *sides(run)),
    ]
    if isinstance(run.spec, TuneSpec):
        bounds = ", ".join(f"{name} ({end})" for name, end in on_bounds(run).items())
        lines.append(f"On a bound: {bounds}." if bounds else "No parameter is on a bound.")
    return lines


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
