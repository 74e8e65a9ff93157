"""What came of a run's designs: in the twins, on the robot, and in the final gain."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import Design, TuneSpec
from robotrl.bench.objectives import objective_of
from robotrl.bench.problem import model_of
from robotrl.bench.scoring import Scorer


@dataclass(frozen=True)
class DesignResult:
    """A design, or the start, in the objective's own terms. Falls are left out of the means."""

    name: str
    is_chosen: bool
    expected: float  # the twins' median
    expected_range: tuple[float, float]  # from the lowest twin to the highest
    walks: int  # by the robot, before the search
    falls: int
    measured: float | None  # as the check would value those walks
    measured_straight: float | None  # with no veer, if tuning can cancel one, like `expected`


@dataclass(frozen=True)
class GainSplit:
    """The gain over the start, in two parts that add up to it. Positive is better."""

    design: float
    tuning: float
    design_walks: int  # on which the split rests


def designs_of(run: Run) -> tuple[Design, ...]:
    """The start and then the designs, or nothing if the run has none."""
    return (run.spec.designs or ()) if isinstance(run.spec, TuneSpec) else ()


def chosen_design(run: Run) -> Design | None:
    """None until the choice is made, and if the start won it."""
    return designs_of(run)[run.choice.design] if run.choice and run.is_designed else None


def walked_design(run: Run, trial: Trial) -> Design | None:
    """The design that a trial walked, in the choice or later as a reference."""
    designs = designs_of(run)[1:] if trial.phase in ("design", "reference") else ()
    return next((design for design in designs if design.gait == trial.gait), None)


def design_results(run: Run) -> list[DesignResult]:
    if not designs_of(run):
        return []
    scorer = Scorer.of(run)
    scorer.limits = ()  # so that a score is the objective's own value, but for its sign
    objective, model, results = scorer.objective, model_of(scorer), []
    for place, design in enumerate(designs_of(run)):
        tried = run.scored["baseline"] + run.scored["design"]
        tried = [trial for trial in tried if trial.gait == design.gait and not trial.rejected]
        walked = [trial for trial in tried if objective.value(trial) is not None]
        straight = [model.trimmed_score(scorer.observation(trial).readings) for trial in walked]
        twins = objective.sign * model.twins_scores(design.twins.metrics)[0]
        results.append(
            DesignResult(
                design.name,
                is_chosen=run.choice is not None and run.choice.design == place,
                expected=float(np.median(twins)),
                expected_range=(float(twins.min()), float(twins.max())),
                walks=len(tried),
                falls=sum(trial.fell for trial in tried),
                measured=fmean(objective.values(walked)) if walked else None,
                measured_straight=objective.sign * fmean(straight)
                if walked and model.trim
                else None,
            )
        )
    return results


def gain_split(run: Run) -> GainSplit | None:
    """From the start to the design's own walks, and from those to the check's tuned gait.

    None unless the check proved a gain, and the robot walked a design that was then tuned.
    """
    check, objective = run.comparison, objective_of(run)
    if not (check and run.choice and run.is_designed and check.verdict == objective.verdicts[0]):
        return None
    results = design_results(run)
    start = results[0].measured if run.spec.against else check.values[0]
    design = results[run.choice.design]
    if start is None or design.measured is None:
        return None
    return GainSplit(
        design=objective.sign * (design.measured - start),
        tuning=objective.sign * (check.values[1] - design.measured),
        design_walks=design.walks - design.falls,
    )
