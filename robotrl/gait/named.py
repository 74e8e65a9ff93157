"""Anything that a robot can be asked to walk, under the name by which it was asked for."""

from dataclasses import dataclass, field

from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.gait.reflex import Reflex


@dataclass(frozen=True)
class Source:
    """The run that a gait was taken from, which may yet learn more about it."""

    folder: str
    was_kept: bool  # by that run. If not, the user chose the gait against its advice


@dataclass(frozen=True)
class NamedGait:
    """A gait and any reflex, unless a joint table or a built-in skill takes their place."""

    name: str
    parameters: Gait
    table: Cycle | None = None
    skill: str | None = None
    made_for: str | None = None  # the robot that its file or run names
    reflex: Reflex | None = None  # only with parameters
    notes: tuple[str, ...] = ()  # for the operator: how its file was read
    source: Source | None = field(default=None, compare=False)

    @property
    def has_parameters(self) -> bool:
        return self.table is None and self.skill is None

    def cycle(self, family: GaitFamily) -> Cycle:
        """Its joint angles on this robot. Raises `Unwalkable`."""
        if self.table is not None:
            return family.playable(self.table)
        return family.cycle(family.as_played(self.parameters))
