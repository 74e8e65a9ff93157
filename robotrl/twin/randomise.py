"""Domain randomisation, so that what is learnt in the twin does not rest on one robot's quirks."""

from collections.abc import Callable

import numpy as np

from robotrl.twin.world import World

Draw = Callable[[World, np.random.Generator], dict[str, float]]


def robot_seed(rng: np.random.Generator) -> int:
    """Draws the seed of an individual robot that no --seed gives."""
    return int(rng.integers(2**32, 2**62))


def randomised(world: World, draw: Draw, rng: np.random.Generator) -> World:
    """Draws a world like this one."""
    return world.model_copy(update=draw(world, rng))


def any_bench(_: World, rng: np.random.Generator) -> dict[str, float]:
    """Draws a bench: from tiles to carpet, and from tired servos to ones that beat their sheet."""
    return {
        "friction": rng.uniform(0.35, 0.9),
        "servo_torque_scale": rng.uniform(0.6, 1.1),
        "servo_speed_scale": rng.uniform(0.6, 1.1),
        "mass_scale": rng.uniform(0.9, 1.15),
        "leg_length_scale": rng.uniform(0.97, 1.03),
        "joint_offset_sd_deg": rng.uniform(0, 2),
        "servo_sd": 0.05,
    }


def any_veer(world: World, rng: np.random.Generator) -> dict[str, float]:
    """Draws every cause of veering: some of each, by chance."""
    weak_leg_scale = rng.uniform(0.6, 1) if rng.random() < 0.5 else 1.0
    return {
        "friction": world.friction * rng.uniform(0.7, 1.3),
        "side_slope_deg": world.side_slope_deg + rng.uniform(-4, 4),
        "weak_leg_scale": min(world.weak_leg_scale, weak_leg_scale),
        "joint_offset_sd_deg": max(world.joint_offset_sd_deg, 2),
        "robot_veer_sd_deg_m": max(world.robot_veer_sd_deg_m, 15),
        "walk_veer_sd_deg_m": max(world.walk_veer_sd_deg_m, 15),
    }
