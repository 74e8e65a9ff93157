"""Puts the page together."""

from collections import Counter
from dataclasses import asdict, dataclass

import yaml

from robotrl.bench.check import paired
from robotrl.bench.influence import FEWEST_TRIALS, Influence, influence
from robotrl.bench.objectives import Objective, objective_of
from robotrl.bench.results import estimated
from robotrl.bench.verdict import NOT_PROVEN
from robotrl.journal.records import Predictions
from robotrl.journal.run import Run
from robotrl.journal.specs import GaitSetSpec, SteerSpec
from robotrl.ui import wording
from robotrl.ui.report import facts, gait_figures, gait_set, trial_figures
from robotrl.ui.report.drawing import SIDES, house_style
from robotrl.ui.report.frame import fill
from robotrl.ui.report.replay import Animation

MOST_ROWS = 400  # of a table; trials.csv has them all


@dataclass(frozen=True)
class Report:
    html: str
    figures: dict[str, str]  # SVG, by name


def render(run: Run, animation: Animation, predictions: Predictions | None = None) -> Report:
    body, objective, parts = run.header.body, objective_of(run), influence(run)
    first, second = run.spec.sides
    sides = first, second if run.scored["check"] else "so far"
    rows = gait_set.set_rows(run) if isinstance(run.spec, GaitSetSpec) else []
    with house_style():
        figures = (
            {"motions": gait_set.motions(rows)} if rows else _figures(run, sides, parts, objective)
        )
        if predictions:
            figures["predictions"] = trial_figures.predicted_against_measured(predictions)
    resolved = {"robot": body.plain(), "world": run.config.world}
    html = fill(
        "page.html",
        run=run,
        set_rows=rows,
        wording=wording,
        facts=facts,
        sides=sides,
        is_steering=isinstance(run.spec, SteerSpec),
        objective=objective,
        estimated=estimated(run.trials),
        verdict=run.comparison.verdict if run.comparison else NOT_PROVEN,
        outcomes=Counter(trial.outcome for trial in run.trials),
        influence=parts,
        fewest_trials=FEWEST_TRIALS,
        most_rows=MOST_ROWS,
        figures=figures,
        animation=animation,
        predictions=predictions,
        scene=asdict(animation) | {"torso": body.torso.plain(), "colours": SIDES},
        resolved=yaml.safe_dump(
            resolved, sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
    )
    return Report(html, figures)


def _figures(
    run: Run, sides: tuple[str, str], parts: Influence | None, objective: Objective
) -> dict[str, str]:
    figures = {
        "foot-paths": gait_figures.foot_paths(run, sides),
        "footfall": gait_figures.footfall(run, sides),
    }
    if run.trials:
        figures["trials"] = trial_figures.history(run, sides, objective, by_minutes=False)
        figures["robot-minutes"] = trial_figures.history(run, sides, objective, by_minutes=True)
    if paired(run.scored["check"])[0]:
        figures["check"] = trial_figures.check(run, sides, objective)
    if drawing := trial_figures.speed_against_power(run, sides):
        figures["power"] = drawing
    if parts:
        figures["influence"] = trial_figures.influences(run.space.names, parts, objective.unit)
    if errors_deg := facts.tracking_deg(run):
        figures["tracking"] = trial_figures.tracking(run.header.body.joint_names, errors_deg, sides)
    return figures
