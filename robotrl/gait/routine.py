"""Anything that a robot can be asked to walk."""

from dataclasses import dataclass

from robotrl.gait.cycle import Cycle
from robotrl.gait.footpath import Gait
from robotrl.gait.reflex import Reflex
from robotrl.gait.space import GaitSpace


@dataclass(frozen=True)
class Routine:
    """Twelve parameters, unless a joint table or a built-in skill takes their place."""

    name: str
    gait: Gait
    table: Cycle | None = None
    skill: str | None = None
    made_for: str | None = None  # the robot that its file or run names
    reflex: Reflex | None = None  # only with parameters
    notes: tuple[str, ...] = ()  # for the operator: how its file was read

    @property
    def has_parameters(self) -> bool:
        return self.table is None and self.skill is None

    def cycle(self, space: GaitSpace) -> Cycle:
        """Raises `Unwalkable`."""
        if self.table is not None:
            return space.playable(self.table)
        return space.cycle(space.as_played(self.gait))
