"""Keeps each design, stage by stage, for as long as nothing that it rests on has changed."""

from pydantic import BaseModel

from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.specs import Design
from robotrl.bench.objectives import OwnObjective
from robotrl.files import cache
from robotrl.gait.space import SearchSpace
from robotrl.tuning.design.review import Reviewed
from robotrl.twin.engines import quickest_engine

_NOTED_EVERY = 100  # of the scores that the user's own objective gives


class _Stored(BaseModel):
    stages: list[list[Reviewed]] = []  # where each one's climbs ended
    designs: list[Design] | None = None
    scored: list[tuple[dict[str, float | None], float]] = []


class DesignCache:
    """One design's file. `purpose` is whatever else shapes it, as JSON.

    The user's own objective is known by its sources. They do not show what it closes over, so it
    must also give a sample of the design's walks the scores that it gave then.
    """

    def __init__(self, space: SearchSpace, purpose: object, own: OwnObjective | None) -> None:
        family, self._own, self._scores = space.family, own, 0
        robot = family.body.mechanics, repr(family.playback), quickest_engine()
        searched = repr(space.parameters), space.base.stored(), space.searches_waveform
        sources = own and own.code.sources().digest
        self.path = cache.user_file("design", robot, searched, purpose, sources)
        kept = cache.load(self.path, _Stored) or _Stored()
        is_stale = own and any(own.code.number(dict(walk)) != score for walk, score in kept.scored)
        self._stored = _Stored() if is_stale else kept

    @property
    def stages(self) -> list[list[Reviewed]]:
        return self._stored.stages

    @property
    def designs(self) -> list[Design] | None:
        return self._stored.designs

    def own_score(self, trial: Trial) -> float:
        """The score of the user's own objective, which may be noted."""
        assert self._own
        score = self._own(trial)
        if self._scores % _NOTED_EVERY == 0:
            self._stored.scored.append((self._own.metrics(trial), score))
        self._scores += 1
        return score

    def add(self, stage: list[Reviewed]) -> None:
        self.stages.append(stage)
        cache.keep(self.path, self._stored)

    def finish(self, designs: list[Design]) -> None:
        self._stored.designs = designs
        cache.keep(self.path, self._stored)
