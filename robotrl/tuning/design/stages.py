"""The design's stages: several hills, the best two, and then a gentle gait and a bold one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import filterfalse

import numpy as np

from robotrl.bench.journal.specs import Design
from robotrl.gait.gait import Gait
from robotrl.gait.space import SearchSpace
from robotrl.learn.ensemble import summarised
from robotrl.learn.gradient import nudges
from robotrl.learn.score_model import ScoreModel
from robotrl.tuning.design.cache import DesignCache
from robotrl.tuning.design.climb import GENERATIONS_PER_REVIEW, Climb
from robotrl.tuning.design.likeness import FirstWalks
from robotrl.tuning.design.review import MERIT, Aim, Reviewed
from robotrl.twin.pool import TwinPool

NAMES = "gentle", "alternative", "bold"
_GENTLE_STRAIN, BOLD_STRAIN = 0.92, 0.97  # tuning needs a little room
# Each stage's share of the generations, and how widely it searches at first and at last.
_HILLS, _TWO_WAYS, _TWO_AIMS = (0.14, (1.0, 1.0)), (0.36, (1.0, 0.75)), (0.5, (0.8, 0.35))
# Quick, springy gaits are easier to find with heat to spare, and then to cool. That takes a while.
_WARMTH_BY_GENERATIONS = (60, 300), (1.0, 1.25)
_SLOWER = 1.35
MOST_FALL_SHARE = 0.1


class Stages:
    """Runs each stage's climbs side by side. A stage that the cache holds is not run again."""

    def __init__(
        self,
        space: SearchSpace,
        pool: TwinPool,
        aim: Aim,
        walks: int,
        seed: int,
        cache: DesignCache,
        on_progress: Callable[[float, Reviewed], None],
        say: Callable[[str], None],
    ) -> None:
        """`space` is based on the start. If it searches the waveform, so does the design."""
        self._space, self._pool, self._aim, self._seed, self._cache = space, pool, aim, seed, cache
        twins, self._on_progress = aim.twins, on_progress
        around = len(NAMES) * (2 * len(space.without_waveform().names) + 1) * len(twins.measuring)
        reviewing = 1.3 * len(aim.everyone) / GENERATIONS_PER_REVIEW
        self._generations = max(walks - around, 0) / (twins.offspring * twins.per_gait + reviewing)
        self._stages, self._done, self._say = 0, 0.0, say

    def designs(self, model: ScoreModel, first: FirstWalks | None) -> list[Design]:
        """The start, then each design that beats it, gentlest first. Empty if the start falls.

        Any designs that the robot tried `first` come last, with their walks in these twins.
        """
        space, bold, tried = self._space, self._aim, first.designs if first else ()
        warmth = float(np.interp(self._generations, *_WARMTH_BY_GENERATIONS))
        warm = replace(bold, most_strain=warmth * bold.most_strain)
        start = self._reviewed(bold, space.base)
        hills = self._stage([(warm, self._reviewed(warm, g)) for g in self._hills(first)], *_HILLS)
        origins = [(bold, self._taken_over(bold, each)) for each in _best_first(hills)[:2]]
        ways = _best_first(self._stage(origins, *_TWO_WAYS))
        last = replace(bold, is_final=True)
        gentle = replace(last, most_strain=_GENTLE_STRAIN, is_gentle=True)
        calmer = max((self._taken_over(gentle, each) for each in ways), key=MERIT)
        origins = [(gentle, calmer), (last, self._taken_over(last, ways[0]))]
        gentlest, boldest = self._stage(origins, *_TWO_AIMS)
        ends = self._reviewed(bold, gentlest.gait), ways[-1], self._reviewed(bold, boldest.gait)
        named = dict[Gait, tuple[str, Reviewed]]()
        for name, end in zip(NAMES, ends, strict=True):  # a search that gained nothing repeats one
            named.setdefault(end.gait, (name, end))
        if ways[-1].strain > 1 and len(named) == len(NAMES):  # slowed, it would lose to both
            del named[ways[-1].gait]
        designs = [self._design("start", space.base, model, with_gradient=False)]
        for gait, (name, found) in named.items():
            is_sound = found.fall_share <= MOST_FALL_SHARE and not found.broken
            if is_sound and found.merit > start.merit and all(gait != t.gait for t in tried):
                designs.append(self._design("new " * bool(first) + name, gait, model))
        designs += [self._design(each.name, each.gait, model) for each in tried]
        return [design for design in designs if design] if designs[0] else []

    def _hills(self, first: FirstWalks | None) -> list[Gait]:
        """A robot that labours with its first designs may need low, slow steps."""
        space = self._space.without_waveform()
        gaits = [space.base, *space.hills()]
        if first:
            slower = space.as_played(space.clipped(gaits[-1].slower(_SLOWER)))
            lower = *gaits[-2:], slower, *first.steady_designs[:1]
            gaits = list(filterfalse(space.family.objection, lower)) or gaits
        return list(dict.fromkeys(gaits))

    def _reviewed(self, aim: Aim, gait: Gait) -> Reviewed:
        return aim.reviewed(gait, self._pool.walk_in_each(aim.everyone, gait))

    def _taken_over(self, aim: Aim, end: Reviewed) -> Reviewed:
        """Where a climb ended, as judged for another aim."""
        learnt = {"covariance": end.covariance, "heat_price": end.heat_price}
        return self._reviewed(aim, end.gait).model_copy(update=learnt)

    def _stage(
        self, origins: Sequence[tuple[Aim, Reviewed]], share: float, breadths: tuple[float, float]
    ) -> list[Reviewed]:
        """Climbs from each gait towards its aim, and returns where they ended."""
        number, generations = self._stages, round(share * self._generations / len(origins))
        self._stages, done, self._done = number + 1, self._done, self._done + share
        if number == len(self._cache.stages):
            rngs = np.random.default_rng([self._seed, number]).spawn(len(origins))
            climbs = [
                Climb(self._pool, aim, self._space.around(at.gait).untrimmed(), at, rng)
                for (aim, at), rng in zip(origins, rngs, strict=True)
            ]
            for made, *_ in zip(*(each.run(generations, breadths) for each in climbs), strict=True):
                leader = max((each.best for each in climbs), key=MERIT)
                self._on_progress(done + share * made / generations, leader)
            self._cache.add([each.best for each in climbs])
        return list(self._cache.stages[number])

    def _design(
        self, name: str, gait: Gait, model: ScoreModel, with_gradient: bool = True
    ) -> Design | None:
        """The gait, with its walks in the twins, and those of a nudge of each parameter."""
        self._say(f"Measuring the {name} gait in the twins.")
        space, aim = self._space.without_waveform().around(gait), self._aim
        centre, offsets = space.point(gait), np.diag(nudges(space.lengths, space.trim))
        points = [*(centre + offsets).clip(0, 1), *(centre - offsets).clip(0, 1)] * with_gradient
        rows = self._pool.trials([gait, *map(space.gait, points)], aim.twins.measuring)
        library = summarised([list(map(aim.judge.observation, row)) for row in rows], model)
        is_whole = library and any(trial.outcome == "walked" for trial in rows[0])
        return Design(name=name, gait=gait, twins=library) if library and is_whole else None


def _best_first(ends: Sequence[Reviewed]) -> list[Reviewed]:
    return sorted(ends, key=MERIT, reverse=True)
