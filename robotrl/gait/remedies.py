"""Changes that may steady a starting gait, cool it, or stop its feet from dragging."""

from collections.abc import Iterator, Sequence

from robotrl.gait.gait import Gait
from robotrl.gait.parameters import LIFTS, Parameter

_OFFSETS = "front_offset_m", "rear_offset_m"
_SHIFTS: tuple[dict[str, float], ...] = (  # as shares of each parameter's range
    dict.fromkeys(LIFTS, 0.3),
    dict.fromkeys(LIFTS, -0.25),
    {"rear_lift_m": -0.25},
    {"front_height_m": -0.25},
    {"rear_height_m": 0.4},
    dict.fromkeys(_OFFSETS, -0.25),
    dict.fromkeys(_OFFSETS, 0.25),
    {"front_offset_m": 0.15},
    {"rear_offset_m": 0.15},
    {"lift_bias": 0.3},
)


def remedies(gait: Gait, parameters: Sequence[Parameter]) -> Iterator[Gait]:
    """Gaits that differ from this in one way each. All but the last keep its feet's speed."""
    for share in (0.85, 0.65, 1.15):
        yield gait.slower(share) | {"stride_m": share * gait.stride_m}
    for share in (0.88, 1.1):
        yield gait | {name: share * gait[name] for name in ("duty", "stride_m")}
    ranges = {each.name: each.high - each.low for each in parameters}
    for shift in _SHIFTS:
        yield gait | {name: gait[name] + share * ranges[name] for name, share in shift.items()}
    yield gait.gentler(0.75)
