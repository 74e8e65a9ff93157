"""Designs a robot's gaits, or finishes or reuses an earlier design, and says how it is going."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain

from robotrl.bench.journal.specs import Design, TuneSpec
from robotrl.bench.objectives import OwnObjective, objective_named
from robotrl.bench.problem import model_of
from robotrl.bench.progress_meter import ProgressMeter
from robotrl.bench.schedule import duration
from robotrl.gait.space import SearchSpace
from robotrl.tuning.design.cache import DesignCache
from robotrl.tuning.design.judging import Judge
from robotrl.tuning.design.likeness import FirstWalks, twins_like
from robotrl.tuning.design.review import MERIT, Aim, Reviewed
from robotrl.tuning.design.stages import BOLD_STRAIN, MOST_FALL_SHARE, Stages
from robotrl.tuning.design.twins import DesignTwins, design_twins, twin_count
from robotrl.twin.pool import TwinPool, on_every_core
from robotrl.twin.world import World

_CHECK_THE_FILE = "Check the robot file's masses and servo."
_REPORTS, _LONGEST_SILENCE_S = 10, 3.5
_NEARLY_COOL = 1.1  # slowing it a little would do
_WORTH_WORKERS = 2000  # walks. Starting them takes seconds


@dataclass
class Designer:
    """`space` is based on the start, and `spec.rehearsed` is the number of walks in twins."""

    space: SearchSpace
    spec: TuneSpec
    own: OwnObjective | None
    say: Callable[[str], None]
    world: World | None = None  # that the twins are like, in place of any plausible one
    seed: int = 0
    first_walks: FirstWalks | None = None  # that the twins are fitted to

    def __post_init__(self) -> None:
        spec, world = self.spec, self.world and self.world.plain()
        purpose = spec.objective, list(map(str, spec.limits)), spec.rehearsed, world, self.seed
        gaits = self.first_walks.gaits if self.first_walks else ()
        walked = [each.model_dump(mode="json", exclude={"unix_time_s"}) for each in chain(*gaits)]
        self._cache = DesignCache(self.space, [*purpose, walked], self.own)
        self._began: tuple[float, float] | None = None  # the time, and the share that was done
        self._reported, self._due_s = 0, 0.0
        self._leaders: list[Reviewed] = []  # so far

    def designs(self) -> list[Design]:
        """The start, then the designs that beat it in the twins, gentlest first."""
        if self._cache.designs is not None:
            self.say("Using the gaits that were designed for this robot before.")
            return self._cache.designs
        spec, space, cache = self.spec, self.space, self._cache
        self.say(
            f"Designing gaits in {twin_count(spec.rehearsed)} simulated twins of this robot. The "
            "robot stays still. Ctrl-C keeps each finished stage."
        )
        with (
            nullcontext() if self.first_walks else _telling_what_is_kept(cache),
            self._pool() as pool,
        ):
            twins = self._twins(pool)
            [baseline] = pool.trials([space.base], twins.usual)
            judge = Judge(spec, space.without_waveform(), self.own and cache.own_score, baseline)
            aim = Aim(twins, judge, BOLD_STRAIN)
            measuring = (
                self.say if self.first_walks else ProgressMeter().show
            )  # not under a live view
            stages = Stages(
                space, pool, aim, spec.rehearsed, self.seed, cache, self._report, measuring
            )
            designs = stages.designs(model_of(judge.scorer), self.first_walks)
        cache.finish(designs)
        return designs

    def shortfall(self) -> str:
        """Why no design beat the start."""
        best = max(self._cache.stages[-1], key=MERIT)
        if not self._cache.designs:
            cause = "the start fell in every twin. Give a steadier --start."
        elif best.fall_share > MOST_FALL_SHARE:
            cause = f"the best gait fell in {best.fall_share:.0%} of the twins. {_CHECK_THE_FILE}"
        elif best.strain > _NEARLY_COOL:
            cause = f"even the best gait overheats the servos. {_CHECK_THE_FILE}"
        elif best.broken:
            cause = f"even the best gait breaks {' and '.join(best.broken)}. Relax that."
        else:
            cause = "no gait beat the start. Give a larger --rehearse, or wider --param bounds."
        return f"No design was found: {cause}"

    def _twins(self, pool: TwinPool) -> DesignTwins:
        body, walks = self.space.family.body, self.spec.rehearsed
        if not self.first_walks:
            return design_twins(body, walks, self.seed, self.world)
        self.say("Finding the twins that walk most like this robot.")
        return twins_like(body, self.first_walks.gaits, twin_count(walks), pool)

    def _pool(self) -> AbstractContextManager[TwinPool]:
        if self.spec.rehearsed < _WORTH_WORKERS:
            return nullcontext(TwinPool(self.space.family))
        return on_every_core(self.space.family)

    def _report(self, share: float, leader: Reviewed) -> None:
        now_s, objective = time.monotonic(), objective_named(self.spec.objective)
        began_s, before = self._began = self._began or (now_s, share)
        if leader.strain <= 1 and leader not in self._leaders[-1:]:
            self._leaders.append(leader)
        is_due = int(share * _REPORTS) > self._reported or now_s > self._due_s
        if is_due and before < share < 0.99:
            self._reported, self._due_s = int(share * _REPORTS), now_s + _LONGEST_SILENCE_S
            left_s = (now_s - began_s) / (share - before) * (1 - share)
            best = max(self._leaders or [leader], key=lambda each: objective.sign * each.value)
            figure = objective.figure(best.value)
            news = (
                f"The best {objective.quantity} so far is {figure}."
                if self._leaders
                else f"The leading gait makes {figure}, but overheats the servos."
            )
            self.say(f"Designed {share:.0%}, {duration(left_s)} to go. {news}")


@contextmanager
def _telling_what_is_kept(cache: DesignCache) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as stop:
        kept = len(cache.stages) * cache.path.exists()
        stop.add_note(
            f"Stopped in the design, with {kept} of its stages kept. No trial was walked. To carry "
            "on, give the same command again. To go without, give --rehearse 0."
        )
        raise
