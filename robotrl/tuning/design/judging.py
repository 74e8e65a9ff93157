"""Scores a twin's walk as the run will score the robot's, less what a real robot would not bear."""

from collections.abc import Callable, Sequence

import numpy as np

from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.specs import TuneSpec
from robotrl.bench.limits import is_past
from robotrl.bench.scoring import Scorer
from robotrl.gait.space import SearchSpace
from robotrl.learn.method import Observation
from robotrl.twin.pool import as_trial
from robotrl.twin.walk_summary import QuickWalk

LEAST_CLEARANCE = 0.04  # of a leg's length
_MOST_TILT_RAD = 0.25
_CLEARANCE_COST = 0.2  # against a radian of tilt
_UNTRIMMED = 0.55  # of a twin's veer counts, since tuning on the robot trims the rest away
_FALL_COST = 3.0  # times the score's scale


class Judge:
    """Scores walks against the twins' own baseline, which is their walks of the start."""

    def __init__(
        self,
        spec: TuneSpec,
        space: SearchSpace,
        own: Callable[[Trial], float] | None,
        baseline: Sequence[Trial],
    ) -> None:
        self._own, self._scores = own, dict[int, float]()
        self._clearance_m = LEAST_CLEARANCE * space.family.kinematics.leg_length_m
        self._gait = baseline[0].played
        numbered = list(map(self._numbered, baseline))
        self.scorer = scorer = Scorer(spec, space, self._gait, numbered, self._scores)
        self._veer = 1.0 if "turn_deg_s" in scorer.objective.needs else _UNTRIMMED
        scores = [scorer.observation(trial).score for trial in numbered]
        self._starts_score = float(np.median(scores))
        self._fall_score = min(scores) - _FALL_COST * scorer.scale

    def score(self, walk: QuickWalk) -> float:
        """Heat is left out. A knee that strikes the floor jars the gears, so that is charged."""
        if walk.fell:
            return self._fall_score
        scuffing = np.maximum(1 - walk.clearances_m / self._clearance_m, 0).mean()
        kneeling = max(-walk.ground_clearance_m / self._clearance_m, 0)
        tilting = max(walk.max_tilt_rad - _MOST_TILT_RAD, 0)
        broken = tilting + _CLEARANCE_COST * (scuffing + kneeling)
        return float(self.scorer.score(self._metrics(walk), broken))

    def size(self, score: float) -> float:
        """What a loss is a share of. The user's own score may have any zero."""
        return self.scorer.scale + max(score - self._starts_score, 0)

    def value(self, walk: QuickWalk) -> float:
        """The walk in the objective's own terms."""
        return float(self.scorer.objective.formula(self._metrics(walk)))

    def broken_limits(self, walks: Sequence[QuickWalk]) -> list[str]:
        """The limits that most of these walks are past."""
        metrics = [self._metrics(walk) for walk in walks if not walk.fell]
        return [
            str(limit)
            for limit in self.scorer.limits
            if 2 * sum(is_past(limit, each) for each in metrics) > len(metrics)
        ]

    def observation(self, trial: Trial) -> Observation:
        return self.scorer.observation(self._numbered(trial))

    def _metrics(self, walk: QuickWalk) -> dict[str, float]:
        trimmed = walk._replace(turn_rad_s=self._veer * walk.turn_rad_s)
        return self.scorer.objective.metrics(self._numbered(as_trial(trimmed, self._gait)))

    def _numbered(self, trial: Trial) -> Trial:
        """The trial, under a number by which its score from the user's own objective is found."""
        if self._own is None or trial.outcome != "walked":
            return trial
        number = len(self._scores) + 1
        self._scores[number] = self._own(trial)
        return trial.model_copy(update={"number": number})
