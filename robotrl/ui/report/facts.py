"""The report's words and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version

import numpy as np

from robotrl.bench.influence import Influence
from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import MeasuredGait, MeasuringSpec, SteerSpec, TuneSpec
from robotrl.bench.results import on_bounds, wider_bounds
from robotrl.body.servo import model_names
from robotrl.gait.gait import Gait
from robotrl.ui.wording import OLD_TWIN

UNITS = (
    "A name ends in its unit. Duty and phase are shares of a cycle, skew is a share of the stride, "
    "and lift bias is a share of the lift."
)


@dataclass(frozen=True)
class Change:
    """One parameter, before and after."""

    name: str
    values: tuple[float, float]
    bounds: tuple[float, float]
    places: tuple[float, float]  # from 0 to 1 between the bounds
    on_bound: str | None


def changes(run: Run) -> list[Change]:
    start, gait, space, bounds = run.header.start, run.gait, run.space, on_bounds(run)
    return [
        Change(
            p.name,
            (start[p.name], gait[p.name]),
            (p.low, p.high),
            (before, after),
            bounds.get(p.name),
        )
        for p, before, after in zip(space.free, space.point(start), space.point(gait), strict=True)
    ]


def widening_flags(run: Run) -> str:
    """The flags that let another run search beyond the bounds that this one ended on."""
    wider = wider_bounds(run).items() if run.spec.tunes_gait else ()
    return " ".join(f"--param {name}={low:g}:{high:g}" for name, (low, high) in wider)


def gaits(run: Run) -> Sequence[MeasuredGait]:
    """The gait of each side: the two of the check, or those that the user had measured."""
    if isinstance(run.spec, MeasuringSpec):
        return run.spec.gaits
    return [
        MeasuredGait(
            name=gait.name,
            parameters=gait.parameters if gait.has_parameters else None,
            reflex=gait.reflex,
        )
        for gait in run.compared_gaits
    ]


def gait_columns(run: Run) -> list[tuple[str, Gait | None]]:
    return [(gait.name, gait.parameters) for gait in gaits(run)]


def parameter_value(name: str, value: float) -> str:
    return f"{value:z.{4 if name.endswith('_m') else 3}f}"


def parameter_rows(columns: Sequence[Gait | None]) -> dict[str, list[str]]:
    """Each parameter's value in each gait. A joint table or a skill has none."""
    names = dict.fromkeys(name for gait in columns for name in gait or ())
    rows = {
        name: [parameter_value(name, gait[name]) if gait else "none" for gait in columns]
        for name in names
    }
    waveforms = [gait.waveform if gait else None for gait in columns]
    if kinds := list(dict.fromkeys(filter(None, waveforms))):  # the same ones share a number
        rows["waveform"] = [
            f"no. {kinds.index(each) + 1}" if each else "none" for each in waveforms
        ]
    return rows


def clear_influences(run: Run, influence: Influence) -> list[tuple[str, float]]:
    """The name and gain of each parameter with a clear effect, the largest first.

    Their intervals are not shown: against walks in the twin, they hold too seldom.
    """
    parts = zip(run.space.names, influence.gains, strict=True)
    clear = (part for part, is_clear in zip(parts, influence.is_clear, strict=True) if is_clear)
    return sorted(clear, key=lambda part: -abs(part[1]))


def tracking_deg(run: Run) -> dict[int, list[float]]:
    """For each side that has any, every joint's RMS error over that gait's walks."""
    starts = run.scored["baseline"] + run.scored["reference"] * (not run.is_designed)
    walks = starts * (not run.spec.against) + run.scored["check"]
    errors = {
        side: [t.tracking_rms_rad for t in walks if t.side == side and t.tracking_rms_rad]
        for side in (0, 1)
    }
    return {
        side: np.degrees(np.sqrt(np.mean(np.square(rows), axis=0))).tolist()
        for side, rows in errors.items()
        if rows
    }


def events(run: Run) -> list[tuple[int, str]]:
    """Lists falls, voids, rejections, corrections and battery changes, by trial number."""
    corrected = set(run.corrected)
    told = [(t.number, text) for t in run.trials if (text := _event(t, t.number in corrected))]
    causes = {"swap": "The battery was swapped", "resume": "The run was resumed"}
    told += [(number, f"{causes[b.cause]} after this trial.") for number, b in run.batteries]
    return sorted(told, key=lambda event: event[0])


def _event(trial: Trial, corrected: bool) -> str | None:
    if corrected:
        value = f"{trial.speed_m_s:.3f} m/s" if trial.outcome == "walked" else trial.outcome
        return f"Corrected by the operator to: {value}."
    kinds = {"fell": "Fell", "rejected": "Rejected without moving", "void": "Void, so not scored"}
    return f"{kinds[trial.outcome]}: {trial.reason}" if trial.outcome in kinds else None


def date(unix_time_s: float) -> str:
    return datetime.fromtimestamp(unix_time_s, UTC).strftime("%Y-%m-%d %H:%M UTC")


def settings(run: Run) -> dict[str, str]:
    return {name: str(value) for name, value in _settings(run) if value is not None}


def _settings(run: Run) -> Iterator[tuple[str, object]]:
    header, config, body = run.header, run.config, run.header.body
    yield "Label", run.spec.label
    yield "Walked by", "the twin (simulated)" if header.simulated else "a real robot"
    yield "Engine", None if config.port else config.engine or OLD_TWIN
    yield "Robot", f"{body.name}: {len(body.legs)} legs, {len(body.joints)} joints"
    yield "Mass", f"{body.mass_kg:.3f} kg"
    yield "Body length", f"{body.torso.length_m:g} m (the torso)"
    yield "Servos", f"{model_names(body.servos)}, by the {body.driver} driver"
    yield "Robot file", config.robot_file
    yield "Port", config.port
    yield "World", config.world and config.world["name"]
    yield "Measured by", config.measure
    yield "Longest walk", f"{config.walk_s:g} s, between the ramps"
    yield "Runway", config.runway_m and f"{config.runway_m:g} m"
    yield "Stopwatch lines", config.lines_m and f"{config.lines_m:g} m apart"
    yield "Camera file", config.camera_file
    yield "After a fall", config.getup and "it gets up by itself"
    yield "Command", f"robotrl {header.spec.command}"
    yield "Objective", run.spec.objective if run.spec.has_objective else None
    yield "Limits", ", ".join(map(str, run.spec.limits)) or None
    fixed = (f"{each.name} = {each.low:g}" for each in header.parameters if each.low == each.high)
    yield "Fixed", ", ".join(fixed) or None
    spec = run.spec
    if isinstance(spec, TuneSpec):
        yield "Method", spec.method
        yield "Checked against", spec.against and spec.against.name
        yield "--epsilon", spec.epsilon
        yield "--step", spec.step
        yield "Designed in", f"about {spec.rehearsed} walks in twins" if spec.rehearsed else None
        yield "Prior", "carried over" if spec.prior and spec.prior.warm_starts else None
    if isinstance(spec, SteerSpec):
        yield "Trained on", "randomised twins" if spec.randomised else "this robot alone"
    if run.spec.only_measures:
        yield "With a reflex", " and ".join(gait.name for gait in gaits(run) if gait.reflex) or None
    else:
        yield "Steering reflex", "in the gait file" if run.reflex else None
        yield (
            "Length",
            f"{run.budget.trials} trials, and up to {run.budget.check_pairs} pairs to check",
        )
    yield "Seed", config.seed
    yield "Begun", date(header.unix_time_s)
    yield "Last trial", date(run.trials[-1].unix_time_s) if run.trials else None
    yield "Report by", f"robotrl {version('robotrl')}"
