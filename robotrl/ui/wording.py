"""A run in plain words, shared by the live view, the plain lines and the report."""

import math
from collections.abc import Collection, Mapping
from pkgutil import resolve_name

from robotrl.bench.check import paired
from robotrl.bench.designs import walked_design
from robotrl.bench.handover import handover
from robotrl.bench.iterations import has_iterations
from robotrl.bench.journal.records import BenchConfig, CheckedLimit, Comparison, Predictions, Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import CompareSpec, TuneSpec, is_own
from robotrl.bench.measure.turning import LONG_WALK_S
from robotrl.bench.objectives import METRICS, SPEED, STRAIGHTNESS, Objective, objective_of
from robotrl.bench.results import estimated, on_bounds, walk_summary, wider_bounds
from robotrl.bench.verdict import shows_veer
from robotrl.ui.design_wording import design_lines
from robotrl.ui.set_wording import set_sentence

OLD_TWIN = "an older twin with stiffer servos"
METRIC_NAMES = dict(zip(METRICS, ("speed", "turning", "sway", "power", "servo heat"), strict=True))


def where(run: Run) -> str:
    return place(run.config, run.header.simulated)


def place(config: BenchConfig, simulated: bool) -> str:
    port = config.port
    if not simulated:
        return str(port)
    return f"SIMULATED on {port}" if port else f"SIMULATED in {config.engine or OLD_TWIN}"


def title(run: Run) -> str:
    spec, world = run.spec, run.config.world
    what = spec.method if isinstance(spec, TuneSpec) else spec.command
    seeks = None if spec.objective in ("speed", "straightness") else spec.objective
    parts = spec.label, run.header.body.name, (world or {}).get("name"), what, seeks
    return " · ".join(filter(None, parts))


def role(run: Run, trial: Trial) -> str:
    """A trial's part in the run."""
    if trial.phase == "check":
        return f"check {run.side_name(trial)}"
    design = walked_design(run, trial) if trial.phase == "design" else None
    return f"{design.name} design" if design else run.spec.role or trial.phase


def outcome(run: Run, trial: Trial) -> str:
    """What came of a trial, with the objective's quantity first if that is not the speed."""
    if trial.outcome != "walked":
        return f"{trial.outcome}: {trial.reason}"
    objective, drift_rad = objective_of(run), trial.heading_drift_rad
    parts = [SPEED.figure(trial.speed_m_s)]
    value = None if objective in (SPEED, STRAIGHTNESS) else objective.value(trial)
    if value is not None:
        parts.insert(0, quantity(objective, value))
    if drift_rad is not None:
        parts.append(f"turned {math.degrees(drift_rad):+z.0f} deg")
    return ", ".join(parts)


def quantity(objective: Objective, value: float) -> str:
    """A value in the objective's own terms, such as `sway 1.20 deg`."""
    figure = objective.figure(value)
    return figure if objective is SPEED else f"{objective.quantity} {figure}"


def metric_figure(name: str, value: float | None) -> str:
    unit, decimals, _ = METRICS[name]
    return "unknown" if value is None else f"{value:z.{decimals}f} {unit}".strip()


def metrics_line(metrics: Mapping[str, float | None], estimates: Collection[str]) -> str:
    """The metrics other than speed, with each estimate marked as one."""
    return ", ".join(
        f"{METRIC_NAMES[name]} {metric_figure(name, value)}" + " (estimated)" * (name in estimates)
        for name, value in metrics.items()
        if name != "speed_m_s" and value is not None
    )


def limit_sentence(run: Run, limit: CheckedLimit) -> str:
    if limit.mean is None:
        return f"No walk showed whether the limit {limit} is kept."
    mean = metric_figure(limit.metric, limit.mean)
    if str(limit) not in map(str, run.spec.limits):
        if against := run.spec.against:
            return f"It {'keeps the speed of' if limit.met else 'is SLOWER than'} {against.name}."
        return "It keeps the starting speed." if limit.met else "It is SLOWER than the start."
    return f"The limit {limit} is {'kept' if limit.met else 'BROKEN'}, at {mean}."


def trial_line(run: Run, trial: Trial) -> str:
    # Another method's iteration is only a second count of its trials.
    proposal = trial.proposal if has_iterations(run) else None
    iteration = f", iteration {proposal.iteration}" if proposal else ""
    return f"Trial {trial.number} ({role(run, trial)}{iteration}): {outcome(run, trial)}"


def verdict_lines(run: Run, first: str, second: str) -> list[str]:
    """The check's result, in the objective's own terms."""
    if (check := run.comparison) is None:
        return ["Not checked."]
    objective, width, lines = objective_of(run), max(len(first), len(second)), []
    for side, name in enumerate((first, second)):
        line = f"{name:{width}}  {quantity(objective, check.values[side])}"
        if objective is not SPEED:
            line += f", at {SPEED.figure(check.speeds_m_s[side])}"
        lines.append(
            line + f", and {check.falls[side]} fell (scored as worst)" * bool(check.falls[side])
        )
    return [
        *lines,
        f"Verdict: {check.verdict}. {gain_sentence(objective, check)} "
        f"({interval_phrase(check)}, {check.pairs} fresh pairs).",
        *(limit_sentence(run, limit) for limit in check.limits),
        *basis_sentences(run, first, second),
        *(
            f"{name}: {line}."
            for name, metrics in zip((first, second), check.metrics or (), strict=False)
            if (line := metrics_line(metrics, estimated(run.scored["check"])))
        ),
    ]


def gain_sentence(objective: Objective, check: Comparison) -> str:
    """How the second gait differs: as a ratio or, where that says nothing, as an interval."""
    if check.ratio is not None:
        what = "as fast" if objective is SPEED else f"the {objective.quantity}"
        first, second = check.values
        sentence = (
            f"{_times(check.ratio)} times {what}: {objective.figure(second)} against "
            f"{first:z.{objective.decimals}f}"
        )
        return sentence if check.ratio_interval else f"{sentence}. {_gain(objective, check)}"
    return _gain(objective, check)


def interval_phrase(check: Comparison) -> str:
    """What follows `gain_sentence`, in brackets."""
    if not check.ratio_interval:
        return "95% interval"
    low, high = check.ratio_interval
    ends = f"at least {_times(low)}" if high is None else f"{_times(low)} to {_times(high)}"
    return f"95% interval: {ends} times"


def _times(ratio: float) -> str:
    return f"{ratio:.{1 + (ratio < 2)}f}"


def _gain(objective: Objective, check: Comparison) -> str:
    low, high = (f"{end:+z.{objective.decimals}f}" for end in check.gain_interval)
    change = "The gain is" if objective.sign > 0 else f"The cut in {objective.quantity} is"
    return f"{change} {low} to {high} {objective.unit}".strip()


def basis_sentences(run: Run, first: str, second: str) -> list[str]:
    """Says how long the check's walks were, and how they veered."""
    comparison, objective = run.comparison, objective_of(run)
    if not (comparison and comparison.measured_m_s and comparison.walks_s):
        return []
    if objective is STRAIGHTNESS or "turn_deg_s" in objective.needs:
        walk_s = comparison.walks_s[1] or comparison.walks_s[0]
        return [f"The walks lasted {walk_s:.1f} s."] if walk_s else []
    sentences = []
    for side, name in enumerate((first, second)):
        speed_m_s, walk_s = comparison.measured_m_s[side], comparison.walks_s[side]
        if speed_m_s is None or not walk_s:
            sentences.append(f"Every walk of {name} fell.")
            continue
        sentence = f"The walks of {name} averaged {speed_m_s * walk_s:.2f} m in {walk_s:.1f} s"
        veer_rad_s = comparison.veers_rad_s[side] if comparison.veers_rad_s else None
        if veer_rad_s is not None:
            sentence += f", veering {math.degrees(veer_rad_s):.1f} deg/s either way"
        sentences.append(f"{sentence}.")
    return [*sentences, _veer_allowance(run, comparison)]


def _veer_allowance(run: Run, comparison: Comparison) -> str:
    if comparison.veers_rad_s:
        return f"The speeds are reduced by what that veer would cost in {LONG_WALK_S:g} s."
    if known := sum(map(shows_veer, paired(run.scored["check"])[0])):
        return (
            f"The veer is unknown in {comparison.pairs - known} of the {comparison.pairs} pairs, "
            "and the speeds allow for it only in the others."
        )
    return "The veer is unknown, so the speeds hold only for walks of that length."


def handover_sentence(run: Run) -> str | None:
    """Why the run's gait is not kept, or else what to expect of it."""
    if run.spec.only_measures:
        return None
    handed = handover(run)
    outlook = handed.outlook
    if not (run.comparison and outlook):
        return handed.refusal
    objective = SPEED if is_own(run.spec.objective) else objective_of(run)
    low, high = outlook.values
    falls = f", and {outlook.falls} of them fell" * bool(outlook.falls)
    return (
        f"On real servos, expect {objective.quantity} of {low:z.{objective.decimals}f} to "
        f"{objective.figure(high)}. That covers 90% of {outlook.twins} simulations with varied "
        f"servos and floors{falls}."
    )


def prediction_sentences(predictions: Predictions) -> list[str]:
    """Says how well twins predicted the gaits that they were not fitted to."""

    def error(predicted_m_s: list[float]) -> str:
        error_m_s = predictions.error_m_s(predicted_m_s)
        share = error_m_s / max(predictions.mean_speed_m_s, 1e-3)
        return f"{SPEED.figure(error_m_s)} on average, or {share:.0%} of the mean speed"

    gaits, after_m_s = len(predictions.measured_m_s), predictions.after_m_s
    sentences = [
        f"On {gaits} gaits, the robot file's twin is out by {error(predictions.before_m_s)}."
    ]
    if after_m_s:
        sentences.append(f"The twin fitted to the other gaits is out by {error(after_m_s)}.")
    if not predictions.describe_robot:
        sentences.append(
            f"The {'fitted twin' if after_m_s else 'twin'} does NOT describe this robot, so trust "
            "only real walks. Check the file's lengths, masses and servo, and its calibration."
        )
    return sentences


def run_lines(run: Run) -> list[str]:
    """How a run ended."""
    lines: list[str] = resolve_name(run.spec.ending)(run)
    return lines


def _count_lines(run: Run) -> list[str]:
    return [
        f"{title(run)} · {where(run)}",
        f"{(run.spec.role or 'search').capitalize()} trials: "
        f"{len(run.scored['search'])}. Falls: {run.falls}. "
        f"Robot minutes: {run.robot_time_s / 60:.1f}.",
    ]


def compare_lines(run: Run) -> list[str]:
    assert isinstance(run.spec, CompareSpec)
    names = (gait.name for gait in run.spec.gaits)
    return [*verdict_lines(run, *names), f"{title(run)} · {where(run)}"]


def set_lines(run: Run) -> list[str]:
    return [*_count_lines(run), set_sentence(run)]


def search_lines(run: Run) -> list[str]:
    lines = [*_count_lines(run), *verdict_lines(run, *run.sides)]
    if against := run.spec.against:
        lines.insert(2, f"The existing gait is {against.name}, walked as it is.")
    lines += design_lines(run)
    if sentence := handover_sentence(run):
        lines.append(sentence)
    if run.spec.tunes_gait and handover(run).is_tuned:
        bounds = ", ".join(f"{name} ({end})" for name, end in on_bounds(run).items())
        lines.append(f"On a bound: {bounds}." if bounds else "No parameter is on a bound.")
        if wider := wider_bounds(run):
            flags = (f"--param {name}={low:g}:{high:g}" for name, (low, high) in wider.items())
            lines.append(f"To search beyond, tune with: {' '.join(flags)}")
    return lines


def walk_lines(run: Run) -> list[str]:
    if not run.scored["baseline"]:
        return ["No walk was measured.", f"{title(run)} · {where(run)}"]
    facts = walk_summary(run)
    speeds_m_s, drift_deg = facts["speeds_m_s"], facts["heading_drift_deg"]
    sd_m_s = facts["speed_sd_m_s"]
    scatter = "" if sd_m_s is None else f" (s.d. {sd_m_s:.4f} over {len(speeds_m_s)} walks)"
    drift = (
        " The veer is unknown." if drift_deg is None else f" Heading drift: {drift_deg:.1f} deg."
    )
    line = metrics_line(facts["metrics"], facts["estimated"])
    return [
        f"Speed: {facts['speed_m_s']:.3f} m/s{scatter}. Falls: {run.falls}.{drift}",
        *([f"{line[0].upper()}{line[1:]}."] if line else []),
        f"{title(run)} · {where(run)}",
    ]
