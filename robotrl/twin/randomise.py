"""Domain randomisation, so that what is learnt in the twin does not rest on one robot's quirks."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from robotrl.body.description import Body
from robotrl.gait.parameters import latin_hypercube
from robotrl.twin.world import World

_FIGURE_OF = {
    "servo_torque_scale": "stall_torque_n_m",
    "servo_speed_scale": "speed_rad_s",
    "servo_band_scale": "band_deg",
    "servo_spin_up_scale": "spin_up_s",
    "servo_friction_scale": "friction_n_m",
    "servo_backlash_scale": "backlash_deg",
    "servo_delay_scale": "delay_s",
}
_RANGES = {
    "friction": (0.25, 0.9),
    "mass_scale": (0.9, 1.15),
    "leg_length_scale": (0.97, 1.03),
    "link_flex_deg": (0.5, 6),  # a guess, from aluminium to thin printed plastic
}
_BALANCE = 0.04  # of the torso's size
UNCERTAIN_KEYS = (*_FIGURE_OF, "battery_sag_scale", *_RANGES, "balance_forward_m", "balance_left_m")
ANY_ROBOT = World(format_version=1, name="plausible", joint_offset_sd_deg=1, servo_sd=0.05)


def robot_seed(rng: np.random.Generator) -> int:
    """Draws the seed of an individual robot that no --seed gives."""
    return int(rng.integers(2**32, 2**62))


def scaled(world: World, factors: Mapping[str, float]) -> World:
    """The world with some of its keys multiplied, as far as a world file allows."""
    keys = {key: _allowed(key, getattr(world, key) * factor) for key, factor in factors.items()}
    return world.model_copy(update=keys)


def servo_scales(body: Body, place: Callable[[str], float]) -> dict[str, float]:
    """A world's servo scales, each at a place from 0 to 1 in its figure's range of doubt."""
    figures = body.servo.figures
    scales = {"battery_sag_scale": 0.4 * 5 ** place("battery_sag_scale")}
    for key, name in _FIGURE_OF.items():
        value, low, high, _ = figures[name]
        scales[key] = (low * (high / low) ** place(key) / value) if low else 1.0
    return scales


def plausible_world(body: Body, places: Sequence[float]) -> World:
    """The world at a place from 0 to 1 in each of `UNCERTAIN_KEYS`. Beyond is unlikely."""
    place = dict(zip(UNCERTAIN_KEYS, places, strict=True))
    keys = servo_scales(body, place.__getitem__)
    keys |= {key: low * (high / low) ** place[key] for key, (low, high) in _RANGES.items()}
    torso = body.torso
    keys["balance_forward_m"] = (2 * place["balance_forward_m"] - 1) * _BALANCE * torso.length_m
    keys["balance_left_m"] = (2 * place["balance_left_m"] - 1) * _BALANCE * torso.width_m
    return ANY_ROBOT.model_copy(update={key: _allowed(key, value) for key, value in keys.items()})


def plausible_worlds(body: Body, count: int, rng: np.random.Generator) -> list[World]:
    """A Latin hypercube over all that the robot file leaves open."""
    rows = latin_hypercube(count, len(UNCERTAIN_KEYS), rng).tolist()
    return [plausible_world(body, places) for places in rows]


def _allowed(key: str, value: float) -> float:
    """The nearest value that a world file may hold, to three figures."""
    for limit in World.model_fields[key].metadata:
        value = min(max(value, getattr(limit, "ge", value)), getattr(limit, "le", value))
    return float(f"{value:.3g}")


def veering(world: World, rng: np.random.Generator) -> World:
    """Draws a world like this one, with every cause of veering: some of each, by chance."""
    weak_leg_scale = rng.uniform(0.6, 1) if rng.random() < 0.5 else 1.0
    causes = {
        "friction": world.friction * rng.uniform(0.7, 1.3),
        "side_slope_deg": world.side_slope_deg + rng.uniform(-4, 4),
        "weak_leg_scale": min(world.weak_leg_scale, weak_leg_scale),
        "joint_offset_sd_deg": max(world.joint_offset_sd_deg, 2),
        "robot_veer_sd_deg_m": max(world.robot_veer_sd_deg_m, 15),
        "walk_veer_sd_deg_m": max(world.walk_veer_sd_deg_m, 15),
    }
    return world.model_copy(update=causes)
