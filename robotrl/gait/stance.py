"""Choosing, among a robot's possible standing poses, the one with the most room to stride."""

from collections.abc import Iterable

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Kinematics
from robotrl.errors import InputError
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.parameters import scaled_parameters
from robotrl.gait.space import SearchSpace

_ROOMS = (1.0, 0.85, 0.7, 0.55, 0.4, 0.3)
_PROBES = 16
_WORTHWHILE = 1.05  # a later stance is less natural, so it must be better by this much


def best_stance(bodies: Iterable[Body]) -> Body | None:
    """The body whose stance allows the longest stride, or None if there is no body.

    Raises `Unwalkable`, with the first one's cause, if none walks.
    """
    best, longest_m = None, 0.0
    objection = None
    for body in bodies:
        kinematics = Kinematics(body)
        for room in _ROOMS:
            parameters = scaled_parameters(body, kinematics, room)
            stride_m = next(p.high for p in parameters if p.name == "stride_m")
            if stride_m <= _WORTHWHILE * longest_m:
                break
            try:
                _probe(SearchSpace(GaitFamily(body), parameters))
            except Unwalkable as error:
                objection = objection or (error if room == _ROOMS[-1] else None)
            else:
                best, longest_m = body, stride_m
    if best is None and objection:
        raise objection
    try:
        # The full check, which a few probes can only foretell.
        return best if best and GaitFamily(best).parameters else None
    except InputError as error:
        raise Unwalkable("too few gaits are within its reach, limits and servos") from error


def _probe(space: SearchSpace) -> None:
    """Tries each parameter near both of its bounds, which is harsher than most gaits are."""
    space.family.cycle(space.start)
    levels = np.tile(np.linspace(0, 1, _PROBES), (len(space.names), 1))
    for point in np.random.default_rng(0).permuted(levels, axis=1).T:
        space.family.cycle(space.gait(point))
