"""Diagnoses a faulty robot from the walks of its starting gait, before any search."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from robotrl.bench.journal.records import Trial
from robotrl.bench.trial import WHILE_STANDING_UP
from robotrl.errors import DeadEnd
from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait

# As shares of the feet's own speed. A soft robot that shuffles on the spot stays within both.
_BACKWARDS = 0.15
_SPINNING = 0.06
_BACKING_SPIN = 4  # a robot that spins may drift backwards this many times as fast
_LURCH_RAD = 0.35  # a sound robot's start tilts it by up to 0.22, however soft its servos
_REWIRE = (
    "in the robot file, or with `robotrl calibrate --all`, then begin a new run. If you gave a "
    "--start, check that gait too."
)


def require_sound_baseline(walks: Sequence[Trial], family: GaitFamily, start: Gait) -> None:
    """Raises `DeadEnd`, with the likely cause, if tuning this robot would prove nothing."""
    if all(WHILE_STANDING_UP in (walk.reason or "") for walk in walks):
        raise DeadEnd(
            "The robot fell while standing up, every time, so no gait was tried. In the robot "
            "file, check that it balances in rest_deg and in stand_deg, and that the servos can "
            "lift its mass from that crouch. Then begin a new run."
        )
    if not (walked := [walk for walk in walks if not walk.fell]):
        raise DeadEnd(
            "The starting gait fell every time, so no other was tried. Check the robot file "
            "and its calibration, or give a steadier --start, then begin a new run."
        )
    nominal_m_s, forward = family.nominal_speed_m_s(start), start.direction
    speed_m_s = fmean(walk.speed_m_s for walk in walked)
    turn_rad_s = fmean([walk.turn_rad_s for walk in walked if walk.turn_rad_s is not None] or [0])
    # A start with a skew is meant to turn, and one may be meant to go backwards.
    meant_m_s = max(start.turn_share * np.sign(turn_rad_s), 0) * nominal_m_s
    spin_m_s = abs(turn_rad_s) * family.half_track_m - meant_m_s
    onwards_m_s = speed_m_s * np.sign(forward)
    if spin_m_s > _SPINNING * nominal_m_s and -_BACKING_SPIN * spin_m_s < onwards_m_s < spin_m_s:
        side = "left" if turn_rad_s > 0 else "right"
        raise DeadEnd(
            f"The starting gait turns {side} on the spot, at {abs(np.degrees(turn_rad_s)):.0f} "
            f"deg/s, so no other was tried. Some legs are probably reversed. Check the joints' "
            f"directions {_REWIRE}"
        )
    if onwards_m_s < -_BACKWARDS * nominal_m_s:
        way = "backwards" if forward > 0 else "forwards, not backwards"
        raise DeadEnd(
            f"The starting gait walks {way}, at {speed_m_s:.3f} m/s, so no other was tried. "
            f"Check which end is the front, and the joints' directions {_REWIRE}"
        )
    tilt_rad = min(walk.max_tilt_rad or 0.0 for walk in walked)
    if forward and tilt_rad > _LURCH_RAD and onwards_m_s < abs(forward) * nominal_m_s / 4:
        raise DeadEnd(
            f"The starting gait lurches on the spot, tilting by {np.degrees(tilt_rad):.0f} deg, so "
            f"no other was tried. Some joints are probably reversed. Check their directions "
            f"{_REWIRE}"
        )
