"""A run in plain words, shared by the live view, the plain lines and the report."""

import math
from collections.abc import Collection, Iterator, Mapping
from pkgutil import resolve_name
from typing import NamedTuple

from robotrl.bench.check import paired
from robotrl.bench.designs import walked_design
from robotrl.bench.handover import handover
from robotrl.bench.iterations import has_iterations
from robotrl.bench.journal.records import BenchConfig, CheckedLimit, Comparison, Predictions, Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import CompareSpec, TuneSpec, is_own
from robotrl.bench.measure.turning import LONG_WALK_S
from robotrl.bench.objectives import METRICS, SPEED, STRAIGHTNESS, Objective, objective_of
from robotrl.bench.results import estimated, walk_summary
from robotrl.bench.verdict import possible_gain, shows_veer
from robotrl.ui.design_wording import split_sentence
from robotrl.ui.set_wording import set_sentence

OLD_TWIN = "an older twin with stiffer servos"
METRIC_NAMES = dict(zip(METRICS, ("speed", "turning", "sway", "power", "servo heat"), strict=True))


class NextStep(NamedTuple):
    purpose: str  # a sentence or two
    command: str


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
    if isinstance(run.spec, CompareSpec):
        return f"{run.side_name(trial)}: {run.spec.gaits[trial.side].name}"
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


def gain_sentence(objective: Objective, check: Comparison) -> str:
    """Both gaits' means, after their ratio if that means anything."""
    first, second = check.values
    means = f"{objective.figure(second)} against {first:z.{objective.decimals}f}."
    if check.ratio is None:
        return f"The {objective.quantity} is {means}"
    what = "as fast" if objective is SPEED else f"the {objective.quantity}"
    return f"{_times(check, check.ratio)} times {what}: {means}"


def interval_sentence(objective: Objective, check: Comparison) -> str:
    """How sure the ratio is or, where that is not known, the gain."""
    if check.ratio_interval:
        least, most = (_times(check, end or 0) for end in check.ratio_interval)
        ends = f"at least {least}" if check.ratio_interval[1] is None else f"{least} to {most}"
        ends += " times"
    else:  # older runs stored it uncut
        low, high = possible_gain(objective, check.gain_interval, check.values)
        change, decimals = "gain" if objective.sign > 0 else "cut", objective.decimals
        ends = f"a {change} of {low:+z.{decimals}f} to {high:+z.{decimals}f} {objective.unit}"
    return f"95% interval: {ends.strip()}, from {check.pairs} pairs of walks."


def _times(check: Comparison, ratio: float) -> str:
    """A ratio or an end of its interval, all to the same decimals."""
    return f"{ratio:.{1 + ((check.ratio or 0) < 1.5)}f}"


def verdict_remarks(run: Run) -> Iterator[str]:
    """What else the owner needs to know of a check, and of the gait that is handed over."""
    if check := run.comparison:
        objective, (first, second) = objective_of(run), run.sides
        if any(check.falls):
            falls = f"{first} {check.falls[0]}, {second} {check.falls[1]}"
            yield f"Falls in the check, each scored as worse than any walk: {falls}."
        yield from (limit_sentence(run, limit) for limit in check.limits)
        if objective is not SPEED and not objective.fixes:
            before_m_s, after_m_s = check.speeds_m_s
            yield f"The speed is {SPEED.figure(after_m_s)} against {before_m_s:z.3f}."
        if check.walks_s and objective is not STRAIGHTNESS and "turn_deg_s" not in objective.needs:
            yield _veer_allowance(run, check)
    yield from filter(None, (split_sentence(run), handover_sentence(run)))


def _veer_allowance(run: Run, check: Comparison) -> str:
    if check.veers_rad_s:
        return f"Each speed is reduced by what its veer would cost in a walk of {LONG_WALK_S:g} s."
    if known := sum(map(shows_veer, paired(run.scored["check"])[0])):
        return (
            f"The veer is unknown in {check.pairs - known} of the {check.pairs} pairs, "
            "and the speeds allow for it only in the others."
        )
    return "The veer is unknown, so the speeds hold only for walks as short as these."


def basis_sentences(run: Run) -> Iterator[str]:
    """Says how long the check's walks were, and how they veered."""
    check = run.comparison
    if not (check and check.measured_m_s and check.walks_s):
        return
    veers_rad_s = check.veers_rad_s or (None, None)
    for name, speed_m_s, walk_s, veer_rad_s in zip(
        run.sides, check.measured_m_s, check.walks_s, veers_rad_s, strict=True
    ):
        if speed_m_s is not None and walk_s:
            sentence = f"The {name} gait averaged {speed_m_s * walk_s:z.2f} m in {walk_s:.1f} s"
            if veer_rad_s is not None:
                sentence += f", and veered by {math.degrees(veer_rad_s):.1f} deg/s"
            yield f"{sentence}."


def notices_so_far(run: Run) -> list[str]:
    """The run's notices, marked so that a resumed run's old ones do not read as news."""
    return ["Earlier: " * (n < run.past_notices) + text for n, text in enumerate(run.notices)]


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
        f"On real servos, expect its {objective.quantity} to be {low:z.{objective.decimals}f} to "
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
    """How a run ended. Its result comes last, where a small terminal still shows it."""
    lines: list[str] = resolve_name(run.spec.ending)(run)
    return [f"{title(run)} · {where(run)}", *lines]


def _count_line(run: Run) -> str:
    walks = sum(trial.robot_time_s > 0 for trial in run.trials)
    return f"Walks: {walks}. Falls: {run.falls}. Robot minutes: {run.robot_time_s / 60:.1f}."


def _verdict_lines(run: Run) -> list[str]:
    check, objective = run.comparison, objective_of(run)
    if check is None:
        return ["", run.dead_end or "Not checked, so no gain is claimed.", *verdict_remarks(run)]
    verdict = f"Verdict: {check.verdict}. {gain_sentence(objective, check)}"
    return ["", verdict, interval_sentence(objective, check), *verdict_remarks(run)]


def compare_lines(run: Run) -> list[str]:
    assert isinstance(run.spec, CompareSpec)
    first, second = (gait.name for gait in run.spec.gaits)
    metrics = (run.comparison and run.comparison.metrics) or ()
    lines = (metrics_line(each, estimated(run.scored["check"])) for each in metrics)
    return [
        *(f"{name}: {line}." for name, line in zip((first, second), lines, strict=False) if line),
        f"The verdict is on {second}, against {first}.",
        *_verdict_lines(run),
    ]


def set_lines(run: Run) -> list[str]:
    return [_count_line(run), "", set_sentence(run)]


def search_lines(run: Run) -> list[str]:
    against = run.spec.against
    existing = [f"The existing gait is {against.name}, walked as it is."] if against else []
    return [_count_line(run), *existing, *_verdict_lines(run)]


def walk_lines(run: Run) -> list[str]:
    if not run.scored["baseline"]:
        return ["No walk was measured."]
    facts = walk_summary(run)
    speeds_m_s, drift_deg = facts["speeds_m_s"], facts["heading_drift_deg"]
    sd_m_s = facts["speed_sd_m_s"]
    scatter = "" if sd_m_s is None else f" (s.d. {sd_m_s:.4f} over {len(speeds_m_s)} walks)"
    drift = (
        " The veer is unknown." if drift_deg is None else f" Heading drift: {drift_deg:.1f} deg."
    )
    line = metrics_line(facts["metrics"], facts["estimated"])
    return [
        "",
        f"Speed: {facts['speed_m_s']:.3f} m/s{scatter}. Falls: {run.falls}.{drift}",
        *([f"{line[0].upper()}{line[1:]}."] if line else []),
    ]
