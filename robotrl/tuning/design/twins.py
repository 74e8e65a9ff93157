"""The twins that gaits are designed in. None is a robot that any --seed gives."""

from typing import NamedTuple

import numpy as np

from robotrl.body.description import Body
from robotrl.twin.forecast import judges_of
from robotrl.twin.population import ROUGH, TwinSpec, plausible_twins
from robotrl.twin.randomise import scaled
from robotrl.twin.world import World

_FEWEST, _MOST = 4, 16
_WALKS_PER_TWIN = 400  # of the whole design
# A robot that is heavier than its file says, on servos that are slower and softer.
_BURDEN = {
    "mass_scale": 1.25,
    "servo_speed_scale": 0.8,
    "servo_torque_scale": 0.9,
    "servo_band_scale": 2.0,
}
_GRIPS = (0.75, 1.25)  # of a given world's friction
_NO_VEER = {"robot_veer_sd_deg_m": 0.0, "walk_veer_sd_deg_m": 0.0}


class DesignTwins(NamedTuple):
    """Those that the search walks in, and those that must stay cool."""

    usual: list[TwinSpec]
    burdened: list[TwinSpec]
    judges: list[TwinSpec]


def design_twins(body: Body, walks: int, seed: int, world: World | None) -> DesignTwins:
    """Twins in proportion to the walks. With a world, they are its robots on floors like its."""
    count = min(max(walks // _WALKS_PER_TWIN, _FEWEST), _MOST)
    usual = plausible_twins(body, count, 100 + seed, **ROUGH)
    if world:
        like = world.model_copy(update=ROUGH | _NO_VEER)
        usual = [
            TwinSpec(scaled(like, {"friction": grip}), twin.seed)
            for twin, grip in zip(usual, np.linspace(*_GRIPS, count).tolist(), strict=True)
        ]
    burdened = [TwinSpec(scaled(each, _BURDEN), own + 1) for each, own in usual[: count // 2]]
    return DesignTwins(usual, burdened, judges_of(body)[: 4 * count])
