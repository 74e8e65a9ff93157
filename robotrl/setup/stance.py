"""Ranks a robot's possible standing poses by their room to stride."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from robotrl.body.description import Body
from robotrl.errors import InputError
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.parameters import Parameter, longest_stride_m, scaled_parameters
from robotrl.gait.space import SearchSpace

_BOUNDS_SCALES = (1.0, 0.8, 0.6, 0.45, 0.3)
_PROBES, _MOST_FAILURES = 12, 3
_WORTHWHILE = 1.05  # a later stance is less natural, so it must be better by about this much


def best_stances(bodies: Iterable[Body]) -> Iterator[GaitFamily]:
    """Yields the gait family of each stance that has one, the longest stride first.

    Raises `Unwalkable`, with the first one's cause, if there are bodies but none has.
    """
    families = list(map(GaitFamily, bodies))
    options = [
        (family, scaled_parameters(family.body, family.kinematics, bounds_scale))
        for family in families
        for bounds_scale in _BOUNDS_SCALES
    ]
    longest_m = max((_stride_m(parameters) for _, parameters in options), default=0)
    options.sort(key=lambda each: int(math.log(longest_m / _stride_m(each[1]), _WORTHWHILE)))
    objections: dict[GaitFamily, str] = {}
    settled, any_walks = set(), False
    for family, parameters in options:
        if family in settled:
            continue
        if objection := _probe(SearchSpace(family, parameters)):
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


def _stride_m(parameters: tuple[Parameter, ...]) -> float:
    return max(longest_stride_m(parameters), 1e-6)


def _probe(space: SearchSpace) -> str | None:
    """Why the start, or too many gaits from all over the space, cannot be walked, if so."""
    if objection := space.family.objection(space.start):
        return objection
    levels = np.tile((np.arange(_PROBES) + 0.5) / _PROBES, (len(space.names), 1))
    failures = 0
    for point in np.random.default_rng(0).permuted(levels, axis=1).T:
        objection = space.family.objection(space.gait(point))
        failures += bool(objection)
        if failures > _MOST_FAILURES:
            return objection
    return None
