"""The design's stages: several hills, then the best of them, then gaits from gentle to bold."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from robotrl.bench.journal.specs import Design
from robotrl.bench.progress_meter import ProgressMeter
from robotrl.gait.gait import Gait
from robotrl.gait.space import SearchSpace
from robotrl.learn.ensemble import summarised
from robotrl.learn.gradient import nudges
from robotrl.learn.score_model import ScoreModel
from robotrl.tuning.design.cache import DesignCache
from robotrl.tuning.design.climb import (
    GENERATIONS_PER_REVIEW,
    OFFSPRING,
    TWINS_PER_GAIT,
    Climb,
    Reviewed,
)

NAMES = "gentle", "steady", "bold"
_GENTLE_STRAIN, _STEADY_STRAIN, BOLD_STRAIN = 0.85, 0.9, 0.94  # tuning needs a little room
# Each stage's share of the generations, and of the usual spreads.
_HILLS, _TWO_WAYS, _ONE_WAY = (0.1, 1.3), (0.38, 1.4), (0.38, 0.85)
_STEADY, _GENTLE, _NO_CLIMB = (0.03, 0.4), (0.11, 0.8), (0.0, 1.0)
MOST_FALL_SHARE = 0.1


class Stages:
    """Runs each climb once. One that the cache holds is not run again."""

    def __init__(
        self,
        space: SearchSpace,
        climb: Climb,
        walks: int,
        seed: int,
        cache: DesignCache,
        on_progress: Callable[[float, Reviewed], None],
    ) -> None:
        """`space` is based on the start. If it searches the waveform, so does the design."""
        self._space, self._climb, self._seed, self._cache = space, climb, seed, cache
        twins, self._on_progress = climb.twins, on_progress
        around = len(NAMES) * (2 * len(space.without_waveform().names) + 1) * len(twins.usual)
        reviewing = (len(twins.usual) + len(twins.judges)) / GENERATIONS_PER_REVIEW
        self._generations = max(walks - around, 0) / (OFFSPRING * TWINS_PER_GAIT + 1.6 * reviewing)
        self._climbs, self._done, self._meter = 0, 0.0, ProgressMeter()

    def designs(self, model: ScoreModel) -> list[Design]:
        """The start, then each design that beats it, gentlest first. Empty if the start falls."""
        space, bold = self._space, self._climb
        steady = replace(bold, most_strain=_STEADY_STRAIN, is_burdened=True)
        gentle = replace(bold, most_strain=_GENTLE_STRAIN, is_burdened=True)
        starts = list(dict.fromkeys([space.base, *space.without_waveform().hills()]))
        ways = self._best(bold, _two_ways(self._best(bold, starts, _HILLS)), _TWO_WAYS)
        [boldest] = self._best(bold, ways[:1], _ONE_WAY)
        [steadiest] = self._best(steady, [boldest], _STEADY)
        [gentlest] = self._best(gentle, self._best(gentle, ways, _NO_CLIMB)[:1], _GENTLE)
        named = dict(zip((gentlest, steadiest, boldest), NAMES, strict=True))
        start = self.reviewed(space.base)
        designs = [self._design("start", space.base, model, with_gradient=False)]
        for gait, name in named.items():
            found = self.reviewed(gait)
            is_sound = found.fall_share <= MOST_FALL_SHARE and not found.broken
            if is_sound and found.merit > start.merit:
                designs.append(self._design(name, gait, model, with_gradient=True))
        return [design for design in designs if design] if designs[0] else []

    def reviewed(self, gait: Gait) -> Reviewed:
        return self._climb.review(gait, self._space.family.cycle(gait))[0]

    def _best(self, climb: Climb, starts: Sequence[Gait], stage: tuple[float, float]) -> list[Gait]:
        """Climbs from each gait, and returns where they ended, the most promising first."""
        share, spread = stage
        ends = [self._end(climb, gait, share / len(starts), spread) for gait in starts]
        return [each.gait for each in sorted(ends, key=lambda each: -each.promise)]

    def _end(self, climb: Climb, gait: Gait, share: float, spread: float) -> Reviewed:
        number, generations = self._climbs, round(share * self._generations)
        self._climbs, done, self._done = number + 1, self._done, self._done + share
        if number < len(self._cache.climbs):
            return self._cache.climbs[number]
        space = self._space.around(gait).untrimmed()
        shares = iter(np.linspace(done, self._done, generations + 1)[1:].tolist())
        end = climb.run(
            space,
            spread * space.spreads,
            generations,
            np.random.default_rng([self._seed, number]),
            lambda best: self._on_progress(next(shares), best),
        )
        self._cache.add(end)
        return end

    def _design(
        self, name: str, gait: Gait, model: ScoreModel, with_gradient: bool
    ) -> Design | None:
        """The gait, with its walks in the twins, and those of a nudge of each parameter."""
        self._meter.show(f"Measuring the {name} gait in the twins.")
        space, climb = self._space.without_waveform().around(gait), self._climb
        centre, offsets = space.point(gait), np.diag(nudges(space.lengths, space.trim))
        points = [*(centre + offsets).clip(0, 1), *(centre - offsets).clip(0, 1)] * with_gradient
        twins = climb.twins.usual[::2] + climb.twins.burdened[::2] + climb.twins.usual[1::4]
        rows = climb.pool.trials([gait, *map(space.gait, points)], twins)
        library = summarised([list(map(climb.judge.observation, row)) for row in rows], model)
        is_whole = library and any(trial.outcome == "walked" for trial in rows[0])
        return Design(name=name, gait=gait, twins=library) if library and is_whole else None


def _two_ways(hills: Sequence[Gait]) -> list[Gait]:
    """The most promising of the longer strides, and the most promising of the rest.

    Short, quick steps take an early lead, but on most robots long ones go further in the end.
    """
    usual_m = np.median([gait.stride_m for gait in hills])
    long = next(gait for gait in hills if gait.stride_m >= usual_m)
    return [long, *[gait for gait in hills if gait != long][:1]]
