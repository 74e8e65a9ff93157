"""Whether a knee's servo is coupled to the joint above, from what a person sees as that swings."""

from robotrl.body.coupling import LoneJoint, alignment
from robotrl.body.description import Joint
from robotrl.body.landmarks import Landmarks
from robotrl.body.linkage import MOST_RATIO
from robotrl.hal.bridge.lone_servo import LoneServo
from robotrl.hal.setup import Guide

_SWING_DEG = 15  # either side of the stand
_SEEN = {
    "b": "the knee kept its bend",
    "d": "the shank kept its direction",
    "o": "neither",
    "again": "show it again",
}


def survey_coupling(guide: Guide, knee: Joint, lead: Joint, servo: LoneServo) -> float | None:
    """Swings the lead's `servo` while the knee's is held. Returns the ratio, if one is given."""
    alone, home_us = LoneJoint(guide.body, lead.name, guide.body.stand_rad), servo.pulse_us
    low, high = alone.reach_deg
    ends_deg = max(lead.stand_deg - _SWING_DEG, low), min(lead.stand_deg + _SWING_DEG, high)
    swing_deg, view = ends_deg[1] - ends_deg[0], Landmarks(guide.body).view(knee)

    def swing() -> None:
        for end_deg in ends_deg:
            servo.move(lead.wiring.pulse_us(alone.shaft_deg(end_deg)))

    guide.tell(f"Look from {view.words}. {lead.name} swings, while the knee's servo is held still.")
    seen: str | None = "again"
    while seen == "again":
        swing()
        seen = guide.choose_or_pass("What did the leg do below the knee?", _SEEN)
    ratio, bent_deg = float(alignment(knee, lead)) if seen == "d" else 0.0, None
    while seen == "o" and bent_deg is None:
        swing()
        bent_deg = guide.number(
            f"In the last swing, of {swing_deg:.0f} deg, how many degrees did the shank turn "
            "against the link above (+ anticlockwise, - clockwise; blank shows it again)",
            -MOST_RATIO * swing_deg,
            MOST_RATIO * swing_deg,
        )
        ratio = -(bent_deg or 0) * view.anticlockwise / swing_deg
    servo.move(home_us)
    return ratio if seen else None
