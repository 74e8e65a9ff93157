"""Sums up how a gait walks in all of a design's twins."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from pydantic import BaseModel

from robotrl.gait.gait import Gait
from robotrl.tuning.design.judging import Judge
from robotrl.tuning.design.twins import DesignTwins
from robotrl.twin.forecast import kept_strain
from robotrl.twin.population import TwinSpec
from robotrl.twin.walk_summary import QuickWalk

# Shares of a gait's gain. The first are for the logarithm of its strain over the aim, since a later
# search or the robot's tuning will bring it to that.
_BY_EXCESS = (-0.15, 0.0, 1.0), (-0.06, 0.0, 1.0)
_MOST_FINAL_EXCESS, _HOT_LOSS = 0.015, 4.0  # a design that ends hot is slowed, at a greater loss
_FALL_LOSS = 3.0  # for the share of the twins that fall
_MOST_FITTED_HEAT = 0.9  # in half of the twins that are like the robot
_KNEELING_HEAT = 2.0  # of such a twin, which has sunk on to its knees
MERIT = attrgetter("merit")


class Reviewed(BaseModel):
    """A gait, and how it did in all the twins."""

    gait: Gait
    score: float  # its mean
    merit: float  # that, less what its heat and falls will cost
    value: float  # its median, in the objective's own terms
    strain: float  # its heat, as a share of what a kept gait may have
    excess: float  # the logarithm of its heat over the aim
    fall_share: float
    broken: list[str]  # the limits that it breaks in most twins
    # What the search that found it had come to.
    heat_price: float = 0.4
    covariance: list[list[float]] | None = None


@dataclass(frozen=True)
class Aim:
    """What a search is held to. A gentle gait also walks in heavy twins, and more crooked ones."""

    twins: DesignTwins
    judge: Judge
    most_strain: float
    is_gentle: bool = False
    is_final: bool = False  # no later search will cool its gait

    @property
    def searched(self) -> list[TwinSpec]:
        twins = self.twins
        return twins.usual + (
            twins.burdened + twins.crooked if self.is_gentle else twins.crooked[::4]
        )

    @property
    def uncrooked(self) -> int:
        """How many of those come before the crooked ones."""
        return len(self.twins.usual) + len(self.twins.burdened) * self.is_gentle

    @property
    def everyone(self) -> list[TwinSpec]:
        return self.searched + self.twins.judges

    def reviewed(self, gait: Gait, walks: Sequence[QuickWalk]) -> Reviewed:
        """`walks` are the gait's in `everyone`."""
        judge, usual, searched = self.judge, len(self.twins.usual), len(self.searched)
        heats = np.array([walk.heats.max() for walk in walks])
        strain = kept_strain(heats[searched:])
        burdened = np.median(heats[usual:][: len(self.twins.burdened)]) if self.is_gentle else 0.0
        if not self.twins.are_like_judges:
            walks = [*map(_fallen_if_kneeling, walks[:searched]), *walks[searched:]]
            strain = max(strain, float(np.median(heats[:usual])) / _MOST_FITTED_HEAT)
        excess = math.log(max(strain / self.most_strain, burdened))
        score = float(np.mean(list(map(judge.score, walks[:searched]))))
        fall_share = float(np.mean([walk.fell for walk in (*walks[:usual], *walks[searched:])]))
        falls = np.mean([walk.fell for walk in walks]) if self.is_gentle else fall_share
        loss = float(np.interp(excess, *_BY_EXCESS) + _FALL_LOSS * falls)
        loss += _HOT_LOSS * max(excess - _MOST_FINAL_EXCESS, 0) * self.is_final
        values = [judge.value(walk) for walk in walks[:usual] if not walk.fell]
        return Reviewed(
            gait=gait,
            score=score,
            merit=score - loss * judge.size(score),
            value=float(np.median(values or [0.0])),
            strain=strain,
            excess=excess,
            fall_share=fall_share,
            broken=judge.broken_limits(walks[:usual]),
        )


def _fallen_if_kneeling(walk: QuickWalk) -> QuickWalk:
    return walk._replace(fell=walk.fell or bool(walk.heats.max() > _KNEELING_HEAT))
