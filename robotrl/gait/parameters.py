"""The twelve parameters, with bounds and a cautious trot scaled to the body."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array, Kinematics
from robotrl.body.motor import Motors
from robotrl.gait.demand import GRAVITY_M_S2

Bounds = Mapping[str, tuple[float | None, float | None]]  # equal ones fix a parameter
_MOST_SAG = 0.16  # of a leg's length, that a gait allows for


@dataclass(frozen=True)
class Parameter:
    """One parameter of a gait, with a search's bounds and its starting value."""

    name: str
    unit: str
    low: float
    high: float
    start: float

    def at(self, place: float) -> float:
        """The value at a place from 0 to 1 between the bounds."""
        return round(self.low + (self.high - self.low) * float(place), 6)


# A gait without it goes straight ahead. 0 steps on the spot, and -1 walks backwards.
FORWARD = Parameter("forward", "stride", 1.0, 1.0, 1.0)
LIFTS = "front_lift_m", "rear_lift_m"


def longest_stride_m(parameters: Sequence[Parameter]) -> float:
    """Never zero, so that one can be divided by another."""
    return max(next(each.high for each in parameters if each.name == "stride_m"), 1e-6)


def with_bounds(parameters: Sequence[Parameter], bounds: Bounds) -> tuple[Parameter, ...]:
    """Gives parameters new bounds, and moves each start inside them. None keeps a bound."""
    changed = {each.name: each for each in parameters}
    for name, (low, high) in bounds.items():
        old = changed.get(name, FORWARD)
        least = min(old.low, math.inf if high is None else high) if low is None else low
        most = max(old.high, least) if high is None else high
        changed[name] = replace(old, low=least, high=most, start=min(max(old.start, least), most))
    return tuple(changed.values())


def starting_at(
    parameters: Sequence[Parameter], gait: Mapping[str, float]
) -> tuple[Parameter, ...]:
    """The same bounds, with each start as near to the gait's value as they allow."""
    return tuple(
        replace(each, start=min(max(round(gait[each.name], 6), each.low), each.high))
        for each in parameters
    )


def goes_forwards(parameters: Sequence[Parameter]) -> bool:
    """Whether the bounds hold a gait that does."""
    return all(each.high > 0 for each in parameters if each.name == FORWARD.name)


def scaled_parameters(
    body: Body, kinematics: Kinematics, bounds_scale: float = 1.0, leans: bool = True
) -> tuple[Parameter, ...]:
    """`bounds_scale` below 1 draws the bounds towards the stance, for a cramped or weak robot.

    The start leans forwards, unless `leans` is false: a robot that leans cannot reverse or spin.
    """
    leg = kinematics.leg_length_m
    standing = float((kinematics.hips - kinematics.standing_feet)[:, 2].mean())
    # Nearly straight legs have no reach left to stride with, but they spare weak servos.
    height = min(standing, max(0.76 * leg, standing - 0.12 * leg * bounds_scale**2))
    # The time that a leg takes to swing under gravity, or under its servo if that is slower.
    speed_rad_s = min(servo.speed_rad_s for servo in body.servos)
    beat = max(math.sqrt(leg / GRAVITY_M_S2), 0.6 / speed_rad_s)
    quickest = (0.6 * beat + 0.25 / speed_rad_s) * 3 / math.sqrt(bounds_scale)
    # Feet must not kick each other.
    reach = min(leg, 0.95 * _foot_spacing_m(kinematics)) * bounds_scale
    # A trotting robot tips onto its lifted feet, and the further the narrower it stands.
    track = float(np.ptp(kinematics.standing_feet[:, 1]))
    rise = min(reach, min(1.1 * track, _lifting_reach_m(body, kinematics)) * bounds_scale)
    balance = float(np.clip(balancing_offset_m(body, kinematics), -0.15 * reach, 0.15 * reach))

    sag = min(_sag_m(body, kinematics), _MOST_SAG * leg) * rise / leg

    def length(name: str, origin: float, low: float, high: float, start: float) -> Parameter:
        """One whose bounds are widened, if need be, to leave a little room round its start."""
        low, high = min(low, start - 0.02 * rise), max(high, start + 0.02 * rise)
        return _tidy(name, "m", origin + low, origin + high, origin + start)

    # A sagging robot drags its rear feet, and may go backwards. So the start lifts those well,
    # and stands with its feet behind it and its front high, to tip onto a front foot instead.
    parameters = (
        _tidy("period_s", "s", quickest, 15 * beat, 9.5 * beat),
        _tidy("duty", "cycle", 0.4, 0.8, 0.72),
        _tidy("stride_m", "m", 0.1 * reach, 0.8 * reach, 0.5 * reach),
        length("front_lift_m", 0, 0.03 * rise, 0.2 * rise, 0.15 * rise + 0.3 * sag),
        length("rear_lift_m", 0, 0.03 * rise, 0.2 * rise, 0.16 * rise + 0.8 * sag),
        length("front_height_m", height, -0.09 * rise, 0.08 * rise, 0.09 * rise + 0.4 * sag),
        length("rear_height_m", height, -0.12 * rise, 0.05 * rise, -0.12 * sag),
        length("front_offset_m", balance, -0.15 * reach, 0.2 * reach, -0.04 * reach - 0.3 * sag),
        length("rear_offset_m", balance, -0.3 * reach, 0.02 * reach, -0.3 * reach - 0.15 * sag),
        _tidy("rear_phase", "cycle", 0.0, 1.0, 0.5),
        _tidy("skew", "stride", -0.15, 0.15, 0.0),
        _tidy("lift_bias", "lift", -0.6, 0.6, 0.2),
    )
    return parameters if leans else _levelled(parameters, balance)


def _levelled(parameters: Sequence[Parameter], balance_m: float) -> tuple[Parameter, ...]:
    """Each parameter, halfway to what it would be with the front and the rear changed over."""
    named = {each.name: each for each in parameters}

    def level(each: Parameter) -> Parameter:
        end, _, kind = each.name.partition("_")
        if (other := named.get(f"{'rear' if end == 'front' else 'front'}_{kind}")) is None:
            return each
        mirrored = np.array([other.low, other.high, other.start])
        if kind == "offset_m":
            mirrored = 2 * balance_m - mirrored[[1, 0, 2]]
        halfway = (mirrored + np.array([each.low, each.high, each.start])) / 2
        return _tidy(each.name, each.unit, *halfway.tolist())

    return tuple(map(level, parameters))


def _sag_m(body: Body, kinematics: Kinematics) -> float:
    """How far the robot may sink on half of its legs, if its servos are as soft as they may be."""
    legs, motors = len(body.legs), Motors.of([servo.softest for servo in body.servos])
    at_joints_m = kinematics.holding_torques(body.stand_rad, np.ones(legs))
    levers_m = np.abs(body.shafts.torques(body.stand_rad, at_joints_m))
    loads_n_m = levers_m * body.mass_kg * GRAVITY_M_S2 / (legs / 2)
    return float(levers_m @ motors.sag_rad(loads_n_m)) / legs


def _lifting_reach_m(body: Body, kinematics: Kinematics) -> float:
    """A sprawling leg of two joints cannot fold, so it lifts only as far as its shank juts out."""
    hip, *others = body.legs[0].joints
    if len(others) > 1 or abs(hip.axis[2]) < 0.7 * math.hypot(*hip.axis):
        return math.inf
    shanks = kinematics.standing_feet - kinematics.knees(body.stand_rad)
    return 1.8 * float(np.linalg.norm(shanks[:, :2], axis=1).min())


def _foot_spacing_m(kinematics: Kinematics) -> float:
    """Between the nearest two feet on one side."""
    feet = kinematics.standing_feet[:, :2]
    left = feet[:, 1] > feet[:, 1].mean()
    distances = np.linalg.norm(feet[:, None] - feet, axis=-1)
    return float(distances[np.triu(left[:, None] == left, 1)].min())


def balancing_offset_m(body: Body, kinematics: Kinematics) -> float:
    """How far forward the feet must go to stand evenly around the centre of mass."""
    moment = body.torso.mass_kg * body.torso.centre_of_mass_m[0]
    for leg, points in zip(body.legs, kinematics.points(body.stand_rad), strict=True):
        middles = (points[:-1, 0] + points[1:, 0]) / 2
        moment += float(middles @ [joint.mass_kg for joint in leg.joints])
    return float(moment / body.mass_kg - kinematics.standing_feet[:, 0].mean())


def _tidy(name: str, unit: str, *values: float) -> Parameter:
    digits = 4 if unit == "m" else 2
    return Parameter(name, unit, *(round(value, digits) for value in values))


def latin_hypercube(count: int, dimensions: int, rng: np.random.Generator) -> Array:
    """Rows of coordinates from 0 to 1. Each column holds the middles of `count` equal steps."""
    levels = np.tile((np.arange(count) + 0.5) / count, (dimensions, 1))
    return rng.permuted(levels, axis=1).T
