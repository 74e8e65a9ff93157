"""Chooses a new robot's stance by walking its starting gait in the flawless twin."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from robotrl.body.description import Body
from robotrl.errors import InputError
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.parameters import longest_stride_m, scaled_parameters
from robotrl.twin.forecast import Forecast
from robotrl.twin.population import TwinSpec, population_of
from robotrl.twin.start import cautious_start
from robotrl.twin.world import World

_MOST_STANCES = 8
_LEAST_SHARE = 0.25  # of its feet's speed; any less is shuffling, which a flaw can reverse
_FLOOR = World(format_version=1, name="first walk", friction=0.7)
_CYCLES = 2
_SPARE = 1.35  # of torque, since the estimate of what would do is rough
_BOUNDS_SCALES = (1.0, 0.8, 0.6, 0.45, 0.3)
_PROBES, _MOST_FAILURES = 12, 3
_WORTHWHILE = 1.05  # a later stance is less natural, so it must be better by about this much


class FirstWalk(NamedTuple):
    """A robot in one stance, and how its starting gait did."""

    body: Body
    outcome: str  # completes "The starting gait ..."
    merit: float  # 1 if all is well; else its share of the feet's speed, or far below that
    remedy: str | None = None  # if the servos cannot sustain it

    @property
    def is_sound(self) -> bool:
        return self.merit >= _LEAST_SHARE


def choose_stance(bodies: Iterable[Body]) -> FirstWalk | None:
    """The roomiest stance whose start is cool and goes forwards, or else the least bad.

    None if there is no body. Raises `Unwalkable` if none has a gait at all.
    """
    merits = {}
    for family in islice(_best_stances(bodies), _MOST_STANCES):
        walk = _first_walk(family, family.start)
        merits[family] = walk.merit
        if walk.is_sound and not cautious_start(family).fault:
            return _starting_walk(family)
    # Choosing a start takes seconds, so only the likeliest of the other stances gets one.
    return _starting_walk(max(merits, key=merits.__getitem__)) if merits else None


def _starting_walk(family: GaitFamily) -> FirstWalk:
    start = cautious_start(family)
    walk = _first_walk(family, start.gait)
    if start.fault and walk.is_sound:
        return FirstWalk(family.body, f"is unsafe. {start.fault.rstrip('.')}", -20)
    return walk


def _first_walk(family: GaitFamily, gait: Gait) -> FirstWalk:
    body, cycle, forecast = family.body, family.cycle(gait), Forecast(family)
    if forecast.shortfall:
        return FirstWalk(body, f"was not tried. {forecast.shortfall.rstrip('.')}", 1)
    try:
        forecast.require_cool(cycle)
    except Unwalkable as error:
        remedy = _cooling(body, forecast.strain(cycle))
        return FirstWalk(body, f"is too hard on the servos: {error}", -10, remedy)
    [walk] = population_of(body).walk([TwinSpec(_FLOOR, 0)], [cycle], _CYCLES * cycle.period_s)
    if walk.fell:
        return FirstWalk(body, "falls over in the twin", -20)
    speed_m_s = walk.speed_m_s
    share = speed_m_s / family.nominal_speed_m_s(gait)
    if share < _LEAST_SHARE:
        return FirstWalk(body, f"gets nowhere in the twin, at {speed_m_s:.3f} m/s forwards", share)
    return FirstWalk(
        body, f"walks at {speed_m_s:.3f} m/s in the twin, and keeps the servos cool", 1
    )


def _cooling(body: Body, heat: float) -> str:
    """What would bring the heat within bounds. It goes with the square of the load."""
    factor, stall_n_m = _SPARE * heat**0.5, body.servo.stall_torque_n_m
    return (
        f"It needs servos of about {factor * stall_n_m:.2g} N m, where these have {stall_n_m:g}, "
        f"or a mass of about {body.mass_kg / factor:.2g} kg, or shorter legs"
    )


def _best_stances(bodies: Iterable[Body]) -> Iterator[GaitFamily]:
    """Yields the gait family of each stance that has one, the longest stride first.

    Raises `Unwalkable`, with the first one's cause, if there are bodies but none has.
    """
    families = list(map(GaitFamily, bodies))
    options = [
        (family, scaled_parameters(family.body, family.kinematics, bounds_scale))
        for family in families
        for bounds_scale in _BOUNDS_SCALES
    ]
    longest_m = max((longest_stride_m(parameters) for _, parameters in options), default=0)
    options.sort(key=lambda each: int(math.log(longest_m / longest_stride_m(each[1]), _WORTHWHILE)))
    objections: dict[GaitFamily, str] = {}
    settled, any_walks = set(), False
    for family, parameters in options:
        if family in settled:
            continue
        objection = family.objection(Gait.starting(parameters))
        if objection := objection or family.probe(parameters, _PROBES, _MOST_FAILURES):
            objections[family] = objection
            continue
        settled.add(family)
        try:
            family.parameters  # noqa: B018, the full check, which a few probes can only foretell
        except InputError:
            objections[family] = "too few gaits are within its reach, limits and servos"
        else:
            any_walks = True
            yield family
    if families and not any_walks:
        raise Unwalkable(objections[families[0]])
