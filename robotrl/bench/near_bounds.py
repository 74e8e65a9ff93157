"""The parameters that a search left on a bound, and wider bounds to try."""

from robotrl.bench.journal.run import Run
from robotrl.gait.domain import extent

_NEAR_BOUND = 0.02  # of the range
_WIDENING = 0.25


def on_bounds(run: Run) -> dict[str, str]:
    """The parameters that ended on their `low` or `high` bound."""
    return {
        name: "low" if place < 0.5 else "high"
        for name, place in zip(run.space.names, run.space.point(run.gait), strict=True)
        if abs(place - 0.5) >= 0.5 - _NEAR_BOUND
    }


def wider_bounds(run: Run) -> dict[str, tuple[float, float]]:
    """Wider bounds for each parameter that ended on one, where its meaning leaves room."""
    wider, ends = {}, on_bounds(run)
    for each in (each for each in run.space.free if each.name in ends):
        least, most = extent(each.name, run.space.family.kinematics.leg_length_m)
        low, high, more = each.low, each.high, _WIDENING * (each.high - each.low)
        if ends[each.name] == "high":
            high = min(high + more, most)
        else:
            low = max(low - more, (1 - _WIDENING) * low if least >= 0 else least, least)
        if (low, high) != (each.low, each.high):
            wider[each.name] = round(low, 4), round(high, 4)
    return wider
