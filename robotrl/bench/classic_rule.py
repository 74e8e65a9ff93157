"""Which classic rule a run follows, what its J means, and how far it may step."""

from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import TuneSpec
from robotrl.bench.objectives import objective_of
from robotrl.bench.problem import score_scale_at
from robotrl.bench.scoring import Scorer
from robotrl.learn.iterations import IteratedMethod
from robotrl.learn.kohl_stone import KohlStone
from robotrl.learn.lecture import Lecture

_RULES: dict[str, type[IteratedMethod]] = {"lecture": Lecture, "kohl-stone": KohlStone}


def classic_rule(run: Run) -> type[IteratedMethod] | None:
    return _RULES.get(run.spec.method) if isinstance(run.spec, TuneSpec) else None


def score_meaning(run: Run) -> str:
    """What J is, such as `minus sway in deg`."""
    objective = objective_of(run)
    meaning = f"{objective.quantity} in {objective.unit}"
    meaning = meaning if objective.unit else f"the score from {objective.quantity}"
    meaning = "minus " * (objective.sign < 0) + meaning
    has_veer = any(trial.turn_rad_s is not None for trial in run.trials)
    if has_veer and objective.name in ("speed", "backward", "efficiency"):
        meaning += ", allowing for veer"
    return meaning + ", less a penalty for a broken limit" * bool(Scorer.of(run).limits)


def step_caps(run: Run) -> tuple[float, float]:
    """The usual step size, and the longest step."""
    rule = classic_rule(run)
    assert rule and isinstance(run.spec, TuneSpec)
    scale = score_scale_at(Scorer.of(run), run.header.start)
    return rule.step_caps(run.spec.step or rule.default_step, scale)
