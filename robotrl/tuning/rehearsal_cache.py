"""Keeps each rehearsal, round by round, for as long as nothing that it rests on has changed."""

from collections.abc import Callable
from contextlib import suppress

from platformdirs import user_cache_path
from pydantic import BaseModel

from robotrl.bench.journal.records import Trial
from robotrl.bench.objectives import OwnObjective
from robotrl.errors import InputError
from robotrl.files import cache
from robotrl.gait.space import SearchSpace
from robotrl.twin.pool import TwinPool
from robotrl.twin.population import TwinSpec
from robotrl.twin.world import load_world


class Rehearsed(BaseModel):
    """A rehearsal so far."""

    stages: int = 0
    library: list[list[Trial]] = []
    scored: list[tuple[dict[str, float | None], float]] = []  # by the user's own objective


class RehearsalCache:
    """One rehearsal's file. `purpose` is whatever else shapes it, as JSON.

    The user's own objective is known by its sources. They do not show what it closes over, so it
    must also give every walk of the rehearsal the score that it gave then.
    """

    def __init__(self, space: SearchSpace, purpose: object, own: OwnObjective | None) -> None:
        body, self._own = space.family.body, own
        [[probe]] = TwinPool(space.family).trials([space.start], [TwinSpec(load_world("ideal"), 0)])
        code = own and (own.code.sources().digest, probe.outcome == "walked" and own(probe))
        name = cache.cache_key(
            body.mechanics, repr(space.parameters), purpose, code, probe.speed_m_s, probe.power_w
        )
        self._path = user_cache_path("robotrl", appauthor=False) / f"rehearsal-{name}.json"

    def noting_in(self, rehearsed: Rehearsed) -> Callable[[Trial], float] | None:
        """The user's own objective, if any, with each of its scores noted in the rehearsal."""
        if (own := self._own) is None:
            return None

        def score(trial: Trial) -> float:
            value = own(trial)
            rehearsed.scored.append((own.metrics(trial), value))
            return value

        return score

    def load(self) -> Rehearsed:
        kept, own = cache.load(self._path, Rehearsed) or Rehearsed(), self._own
        is_stale = own and any(own.code.number(dict(walk)) != score for walk, score in kept.scored)
        return Rehearsed() if is_stale else kept

    def store(self, rehearsed: Rehearsed) -> None:
        unstamped = {"library": {"__all__": {"__all__": {"unix_time_s"}}}}
        content = rehearsed.model_dump(mode="json", exclude_defaults=True, exclude=unstamped)
        with suppress(InputError, OSError):  # without it, the next run only takes longer
            self._path.parent.mkdir(parents=True, exist_ok=True)
            cache.store(self._path, content)
