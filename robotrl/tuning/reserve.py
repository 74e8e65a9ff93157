"""The gaits that can take the place of a search's result."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import fmean

from robotrl.bench.handover import NEARLY_FALLEN_RAD, latest_evidence
from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.scoring import Scorer
from robotrl.bench.screen import Screen
from robotrl.bench.trial import Bench
from robotrl.gait.gait import Gait
from robotrl.learn.method import Array

# By which a walk of the search must have beaten the tuned gait's check, to be checked in turn.
_SHARE_OF_GAIN, _SHARE_OF_SCALE = 0.4, 0.25


@dataclass(frozen=True)
class Reserve:
    """`screen` is the search's own. The robot may never have walked a gait `to_be_checked`."""

    bench: Bench
    run: Run
    scorer: Scorer
    screen: Screen
    to_be_checked: bool

    def after(self, checks: Sequence[Run]) -> Gait | None:
        """The gait to turn to, if the result failed these checks or fell far short in them."""
        if any(latest_evidence(view).has_failed for view in checks):
            return self.other_design(self.best_walked())
        walks = [trial for view in checks for trial in view.scored["check"] if trial.side]
        if not walks:
            return None
        tuned = fmean(map(self._score, walks))
        margin = _SHARE_OF_GAIN * max(tuned - self._starts_score, 0)
        better = self.best_walked(tuned + margin + _SHARE_OF_SCALE * self.scorer.scale)
        return next(self._keepable(better), None)

    def best_walked(self, least: float = -math.inf) -> list[Array]:
        """The search's steady walks that beat this score and the start, best first."""
        run = self.run
        walks = [t for t in run.present_trials if run.informs_search(t) and t.outcome == "walked"]
        steady = [trial for trial in walks if (trial.max_tilt_rad or 0.0) <= NEARLY_FALLEN_RAD]
        return list(map(run.space.point, self._best_first(steady, least)))

    def other_design(self, walked: Sequence[Array] = ()) -> Gait:
        """The best other design, or else one of `walked`, the gait halfway back, or the start."""
        run = self.run
        walks = [t for t in run.scored["design"] if not fell_or_was_refused(run, t.played)]
        gaits = self._best_first([trial for trial in walks if trial.gait != run.origin])
        halfway = run.space.as_played(run.origin.blended(run.header.start, 0.5))
        designs, unwalked = (
            (gait for gait in each if may_keep(self.bench, run, gait, run))
            for each in (gaits, [halfway] * (run.is_designed and self.to_be_checked))
        )
        return next(chain(designs, self._keepable(walked), unwalked), run.header.start)

    def _keepable(self, points: Sequence[Array]) -> Iterator[Gait]:
        checked = {view.checked_gait for view in (self.run, *set_aside_checks(self.run))}
        gaits = map(self.run.space.gait, filter(self.screen.may_keep, points))
        return (gait for gait in gaits if gait not in checked)

    def _best_first(self, walks: Sequence[Trial], least: float = -math.inf) -> list[Gait]:
        least = max(least, self._starts_score)
        better = (trial for trial in walks if self._score(trial) > least)
        return [trial.played for trial in sorted(better, key=self._score, reverse=True)]

    @property
    def _starts_score(self) -> float:
        return max(map(self._score, self.run.scored["baseline"]), default=-math.inf)

    def _score(self, trial: Trial) -> float:
        return self.scorer.observation(trial).score


def may_keep(bench: Bench, run: Run, design: Gait, evidence: Run | None) -> bool:
    space = run.space.around(design)
    return Screen(bench, space, run.start, evidence).may_keep(space.point(design))


def fell_or_was_refused(run: Run, design: Gait) -> bool:
    """Looks at the walks of a design itself, and not at those of the gaits near it."""
    checks = [trial for trial in run.present_trials if trial.phase == "check" and trial.fell]
    walks = run.scored["design"] + run.scored["reference"] + checks
    return any(trial.gait == design and trial.outcome != "walked" for trial in walks)


def set_aside_checks(run: Run) -> list[Run]:
    """The run as of each earlier check of its latest search, if that is around a design."""
    searched = max((trial.number for trial in run.scored["search"]), default=0)
    checks = (view for view in run.at_earlier_checks() if run.is_designed and not view.is_outdated)
    return [view for view in checks if any(t.number > searched for t in view.scored["check"])]
