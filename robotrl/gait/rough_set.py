"""The gait set that one gait gives, unmeasured, by shorter, reversed and uneven strides."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.gait_set import Anchor, Command, GaitSet

Stride = tuple[float, float]  # `forward` and `turn`, as `GaitFamily.cycle` takes them

MAX_TURN_TRAVELLING = 0.55
_SHORTENINGS = (1.0, 0.8, 0.65, 0.5, 0.35)


def nominal_motion(family: GaitFamily, gait: Gait, stride: Stride) -> Command:
    """What a stride would do if the feet neither slipped nor lagged."""
    speed_m_s = family.nominal_speed_m_s(gait)
    return Command(stride[0] * speed_m_s, stride[1] * speed_m_s / family.half_track_m)


def stride_anchor(family: GaitFamily, gait: Gait, strides: Iterable[Stride]) -> Anchor | None:
    """The first of these strides that can be walked, if any can."""
    for stride in strides:
        with suppress(Unwalkable):
            cycle = family.cycle(gait, *stride)
            strode = gait.going(stride[0] * gait.direction).turned(gait.turn_share + stride[1])
            return Anchor(*nominal_motion(family, gait, stride), strode, cycle)
    return None


def rough_set(
    family: GaitFamily,
    gait: Gait,
    turns: Sequence[float],
    level: Gait | None = None,
) -> GaitSet:
    """Forwards, backwards and turning, with shorter strides where it must. Raises `Unwalkable`.

    `level` stands in for a gait that leans, where it does not go forwards.
    """
    columns = []
    for turn in sorted({0.0, *turns, *(-turn for turn in turns)}):
        column = []
        for forward in (-1, 0, 1) if abs(turn) <= MAX_TURN_TRAVELLING else (0,):
            stance = family.as_played(gait if forward > 0 else level or gait)
            strides = dict.fromkeys((scale * forward, turn) for scale in _SHORTENINGS)
            if anchor := stride_anchor(family, stance, strides):
                column.append(anchor)
        if column:
            columns.append(tuple(column))
    gait_set = GaitSet(tuple(columns))
    if not columns or any(
        low >= 0 or high <= 0
        for low, high in (gait_set.forward_limits_m_s, gait_set.turn_limits_rad_s())
    ):
        raise Unwalkable("it cannot reverse and turn within its joint limits and servos")
    return gait_set
