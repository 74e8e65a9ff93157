"""The twins that gaits are designed in. None is a robot that any --seed gives."""

import math
from typing import NamedTuple

import numpy as np

from robotrl.body.description import Body
from robotrl.twin.forecast import judges_of
from robotrl.twin.population import ROUGH, TwinSpec, plausible_twins
from robotrl.twin.randomise import scaled
from robotrl.twin.world import World

_FEWEST, _MOST, _MOST_MEASURING = 4, 48, 12
_TEAM = 16  # gaits that walk in the same twins
# Of the number of twins. So a longer design has more of them, and also more generations.
_WALKS_PER_SQUARE = 42
# A robot that is heavier than its file says, on servos that are slower and softer.
_BURDEN = {
    "mass_scale": 1.25,
    "servo_speed_scale": 0.8,
    "servo_torque_scale": 0.9,
    "servo_band_scale": 2.0,
}
# A robot whose joints are far off. On a floor that grips, a fast gait trips it long before it
# slows it. Each trips in its own way, so a search needs many.
CROOKED, _TRIPPING_FRICTION = {"joint_offset_sd_deg": 4.5}, 0.75
_GRIPS = (0.75, 1.25)  # of a given world's friction
_NO_VEER = {"robot_veer_sd_deg_m": 0.0, "walk_veer_sd_deg_m": 0.0}


class DesignTwins(NamedTuple):
    """Those that the search walks in, and those that must stay cool."""

    usual: list[TwinSpec]
    burdened: list[TwinSpec]
    crooked: list[TwinSpec]
    judges: list[TwinSpec]
    are_like_judges: bool = True  # or else their heat says little of the judges'

    @property
    def offspring(self) -> int:
        """The gaits in a generation."""
        return max(len(self.usual), _TEAM)

    @property
    def per_gait(self) -> int:
        """How many twins each of them walks in."""
        return max(len(self.usual) // 12, 2)

    @property
    def teams(self) -> int:
        """The parts of a generation that walk in different twins."""
        return self.offspring // _TEAM

    @property
    def measuring(self) -> list[TwinSpec]:
        """Those that give each design's gradient, and that the robot's walks reweight."""
        usual = self.usual[:_MOST_MEASURING]
        return usual + self.burdened[: len(usual) // 3]


def twin_count(walks: int) -> int:
    return min(max(math.isqrt(walks // _WALKS_PER_SQUARE), _FEWEST), _MOST)


def design_twins(body: Body, walks: int, seed: int, world: World | None) -> DesignTwins:
    """Twins in proportion to the walks. With a world, they are its robots on floors like its."""
    count = twin_count(walks)
    usual = plausible_twins(body, count, 100 + seed, **ROUGH)
    if world:
        like = world.model_copy(update=ROUGH | _NO_VEER)
        usual = [
            TwinSpec(scaled(like, {"friction": grip}), twin.seed)
            for twin, grip in zip(usual, np.linspace(*_GRIPS, count).tolist(), strict=True)
        ]
    burdened = [TwinSpec(scaled(each, _BURDEN), own + 1) for each, own, _ in usual[::4]]
    grips = [
        {} if world else {"friction": max(t.world.friction, _TRIPPING_FRICTION)} for t in usual
    ]
    crooked = [
        TwinSpec(each.model_copy(update=CROOKED | grip), own + 2)
        for (each, own, _), grip in zip(usual, grips, strict=True)
    ]
    return DesignTwins(usual, burdened, crooked, judges_of(body)[: 4 * count])
