"""Puts a run's page together."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from operator import itemgetter

import yaml

from robotrl.bench.check import paired
from robotrl.bench.designs import chosen_design, gain_split
from robotrl.bench.influence import has_proven_change, influence
from robotrl.bench.iterations import has_iterations
from robotrl.bench.journal.records import Predictions
from robotrl.bench.journal.run import Run
from robotrl.bench.objectives import SPEED, Objective, objective_of
from robotrl.bench.results import estimated, has_fitted_speed, walk_summary
from robotrl.bench.verdict import NOT_PROVEN
from robotrl.ui import wording
from robotrl.ui.design_wording import design_table
from robotrl.ui.iteration_text import cell
from robotrl.ui.report import facts, gait_figures, gait_set, trial_figures
from robotrl.ui.report.drawing import SIDES, house_style
from robotrl.ui.report.frame import Animation, fill
from robotrl.ui.report.gradient import Gradient, gradient_bars, parameter_paths

MOST_ROWS = 400  # of a table; trials.csv has them all
# `walk` gives the speed with no allowance for veer.
_AS_MEASURED = replace(SPEED, name="measured", formula=itemgetter("speed_m_s"))


@dataclass(frozen=True)
class Report:
    html: str
    figures: dict[str, str]  # SVG, by name


def render(
    run: Run,
    animation: Animation,
    predictions: Predictions | None = None,
    step: wording.NextStep | None = None,
) -> Report:
    spec, body = run.spec, run.header.body
    is_walk = not spec.has_objective
    objective = _AS_MEASURED if is_walk else objective_of(run)
    first, second = run.sides
    sides = first, second if run.scored["check"] or spec.only_measures else "so far"
    rows = gait_set.set_rows(run) if spec.makes_set else []
    parts = influence(run) if has_proven_change(run) and not spec.against else None
    mattered = facts.clear_influences(run, parts) if parts else []
    gradient = Gradient.of(run) if has_iterations(run) else None
    with house_style():
        figures = {"motions": gait_set.motions(rows)} if rows else _figures(run, sides, objective)
        if mattered:
            figures["influence"] = trial_figures.influences(mattered, objective.unit)
        if gradient and gradient.tables:
            figures["paths"] = parameter_paths(run, gradient.tables, sides[1])
        if gradient and gradient.last_regression:
            figures["slopes"] = gradient_bars(gradient.last_regression, objective)
        if run.is_designed and run.gait.waveform:
            figures["waveform"] = gait_figures.waveform(run.space.family, run.gait)
        if predictions:
            figures["predictions"] = trial_figures.predicted_against_measured(predictions)
    resolved = {"robot": body.plain(), "world": run.config.world}
    html = fill(
        "page.html",
        run=run,
        body=body,
        set_rows=rows,
        wording=wording,
        facts=facts,
        sides=sides,
        gaits=facts.gaits(run),
        is_steering=spec.trains_reflex,
        walked=walk_summary(run) if is_walk else None,
        objective=objective,
        estimated=estimated(run.trials),
        verdict=run.comparison.verdict if run.comparison else NOT_PROVEN,
        outcomes=Counter(trial.outcome for trial in run.trials),
        influence=parts,
        mattered=mattered,
        gradient=gradient,
        has_fitted_speed=has_fitted_speed(run),
        design=chosen_design(run),
        design_table=design_table(run),
        split=gain_split(run),
        number=cell,
        most_rows=MOST_ROWS,
        figures=figures,
        animation=animation,
        predictions=predictions,
        step=step,
        scene=asdict(animation) | {"torso": body.torso.plain(), "colours": SIDES},
        resolved=yaml.safe_dump(
            resolved, sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
    )
    return Report(html, figures)


def _figures(run: Run, sides: tuple[str, str], objective: Objective) -> dict[str, str]:
    figures, family = {}, run.space.family
    gaits = {side: each.parameters for side, each in enumerate(facts.gaits(run)) if each.parameters}
    if gaits:
        figures["foot-paths"] = gait_figures.foot_paths(family, gaits, sides)
        figures["footfall"] = gait_figures.footfall(family, gaits, sides)
    has_pairs = bool(paired(run.scored["check"])[0])
    if run.trials[1:] and not (
        run.spec.only_measures and has_pairs
    ):  # the pairs show the same walks
        figures["trials"] = trial_figures.history(run, sides, objective)
    if has_pairs:
        figures["check"] = trial_figures.check(run, sides, objective)
    drawing = None if run.spec.only_measures else trial_figures.speed_against_power(run, sides)
    if drawing:
        figures["power"] = drawing
    if errors_deg := facts.tracking_deg(run):
        figures["tracking"] = trial_figures.tracking(run.header.body.joint_names, errors_deg, sides)
    return figures
