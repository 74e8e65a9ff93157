"""Makes a gait set of any anchors, by dropping those that would spoil its blends."""

from collections.abc import Sequence

import numpy as np

from robotrl.gait.family import Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.gait_set import Anchor, GaitSet

_PACE = 0.1  # of the straight column's speed, that a column of curves must reach


def ordered(columns: Sequence[Sequence[Anchor]]) -> GaitSet:
    """The set of these anchors, less any that are out of order. Raises `Unwalkable`.

    The straight column and the gentler anchors are kept first.
    """
    kept: list[list[Anchor]] = [[] for _ in columns]
    places = [(place, anchor) for place, column in enumerate(columns) for anchor in column]
    middle = next((place for place, anchor in places if anchor.parameters.turn_share == 0), None)
    if middle is None:
        raise Unwalkable("no straight gait is left")

    def as_set(anchors: list[list[Anchor]]) -> GaitSet:
        return GaitSet(tuple(tuple(column) for column in anchors if column))

    def gentleness(entry: tuple[int, Anchor]) -> tuple[int, float]:
        return abs(entry[0] - middle), abs(entry[1].forward_m_s)

    for place, anchor in sorted(places, key=gentleness):
        trial = [list(column) for column in kept]
        trial[place] = [each for each in columns[place] if each is anchor or each in kept[place]]
        if not as_set(trial).fault():
            kept = trial
    return as_set(kept)


def keeping_pace(columns: Sequence[Sequence[Anchor]]) -> GaitSet:
    """As `ordered`, less any inner column that hardly goes a way that the straight one goes.

    Every curve and every trim of the heading would sink to such a column's speed, and that may be
    a drift the wrong way. Without it, speed falls only as the turn rises.
    """
    kept = ordered(columns).columns
    straight = next(column for column in kept if column[0].parameters.turn_share == 0)

    def keeps_pace(column: Sequence[Anchor]) -> bool:
        return all(
            way * column[end].forward_m_s >= _PACE * way * straight[end].forward_m_s
            for end, way in ((0, -1), (-1, 1))
            if travel_sign(straight[end].parameters) == way
        )

    return ordered([each for each in kept if each in (kept[0], kept[-1]) or keeps_pace(each)])


def travel_sign(gait: Gait) -> int:
    """1 if it strides forwards, -1 if backwards, and 0 if it stays on the spot."""
    forward, skew = gait.direction, gait.turn_share
    return int(np.sign(forward)) if abs(forward) > abs(skew) / 2 else 0
