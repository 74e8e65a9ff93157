"""Keeps each rehearsal, round by round, for as long as nothing that it rests on has changed."""

import hashlib
import json
from contextlib import suppress

from platformdirs import user_cache_path
from pydantic import BaseModel, ValidationError

from robotrl.errors import InputError
from robotrl.files.text import replace
from robotrl.gait.space import SearchSpace
from robotrl.journal.records import Trial
from robotrl.twin.world import load_world
from robotrl.workflows.twin_pool import Individual, TwinPool


class Rehearsed(BaseModel):
    """A rehearsal so far."""

    stages: int = 0
    library: list[list[Trial]] = []


class RehearsalCache:
    """One rehearsal's file. `purpose` is whatever else shapes it, as JSON.

    Its name rests on one walk in the twin too, so that a new twin or engine rehearses anew.
    """

    def __init__(self, space: SearchSpace, purpose: object) -> None:
        body = space.family.body.mechanics
        flawless = Individual(load_world("ideal"), 0)
        [[probe]] = TwinPool(space.family.body).walk([(flawless, [space.start])])
        basis = body, repr(space.parameters), purpose, probe.speed_m_s, probe.power_w
        name = hashlib.sha256(json.dumps(basis).encode()).hexdigest()[:16]
        self._path = user_cache_path("robotrl", appauthor=False) / f"rehearsal-{name}.json"

    def load(self) -> Rehearsed:
        with suppress(OSError, ValidationError):
            return Rehearsed.model_validate_json(self._path.read_bytes())
        return Rehearsed()

    def store(self, rehearsed: Rehearsed) -> None:
        with suppress(InputError, OSError):  # without it, the next run only takes longer
            self._path.parent.mkdir(parents=True, exist_ok=True)
            unstamped = {"library": {"__all__": {"__all__": {"unix_time_s"}}}}
            replace(self._path, rehearsed.model_dump_json(exclude_defaults=True, exclude=unstamped))
