"""How long a walk may be, so that the robot stays on its runway and still reaches its stride."""

import math

from robotrl.bench.measure.turning import fewest_cycles
from robotrl.gait.family import Unwalkable

BEST_SPEED_MARGIN = 1.5
_FOOT_SPEED_MARGIN = 1.2  # for longer legs than the file's, and for hopping
SHARE_BEHIND = 2 / 3  # of the runway, that the operator is asked to keep clear behind the start
_MOST_TURN_RAD = 1.5 * math.tau  # by its feet. They skid, so the robot makes about one turn
LONGEST_WALK_S = 30.0


def steady_cycles(
    period_s: float,
    wanted_s: float,
    ramps_s: float,
    runway_m: float | None,
    fastest_m_s: float,
    foot_m_s: float,
) -> int:
    """Counts the whole cycles between the ramps. Raises `Unwalkable` if too few would fit."""
    fewest = fewest_cycles(period_s)
    wanted = max(round(wanted_s / period_s), fewest)
    if runway_m is None:
        return wanted
    proven_m_s = BEST_SPEED_MARGIN * min(fastest_m_s, foot_m_s)
    speed_m_s = max(proven_m_s, _FOOT_SPEED_MARGIN * foot_m_s, 1e-3)
    fitting = math.floor((runway_m / speed_m_s - ramps_s) / period_s)
    if fitting < fewest:
        # By its own feet alone, so that no gait is refused in the middle of a run.
        require_room(period_s, ramps_s, runway_m, _FOOT_SPEED_MARGIN * foot_m_s)
    return min(wanted, max(fitting, fewest))


def require_room(period_s: float, ramps_s: float, room_m: float, speed_m_s: float) -> None:
    """Raises `Unwalkable` unless the shortest steady walk fits, with its ramps as half strides."""
    needed_m = speed_m_s * (ramps_s / 2 + fewest_cycles(period_s) * period_s)
    if needed_m > room_m:
        raise Unwalkable(
            f"a steady walk and its ramps may need {needed_m:.2f} m, and that way has "
            f"{room_m:.3g} m of runway"
        )


def cable_limited_cycles(cycles: int, period_s: float, ramps_s: float, nominal_rad_s: float) -> int:
    """Shortens a turning walk, so that it does not wind its cable up. Raises `Unwalkable`."""
    fitting = math.floor((_MOST_TURN_RAD / max(nominal_rad_s, 1e-3) - ramps_s / 2) / period_s)
    if fitting < fewest_cycles(period_s):
        raise Unwalkable("a steady walk would spin it round more than a cable allows")
    return min(cycles, fitting)
