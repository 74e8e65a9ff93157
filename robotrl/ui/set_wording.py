"""Gait sets in plain words."""

import math

from robotrl.bench.journal.run import Run
from robotrl.bench.set_survey import measured_set
from robotrl.gait.family import Unwalkable
from robotrl.gait.gait_set import GaitSet


def set_sentence(run: Run) -> str:
    try:
        sentence = reach_sentence(measured_set(run))
    except Unwalkable:
        return "Too many of its gaits fell for it to be driven."
    turns = (trial for trial in run.scored["search"] if trial.gait and trial.gait.turn_share)
    is_measured = any(trial.turn_rad_s is not None for trial in turns)
    return sentence + " No turn was measured, so the turns are the twin's." * (not is_measured)


def reach_sentence(gait_set: GaitSet) -> str:
    slowest, fastest = gait_set.forward_limits_m_s
    right, left = map(math.degrees, gait_set.turn_limits_rad_s())
    goes_back = slowest < -0.1 * fastest
    sentence = f"It goes up to {fastest:.3f} m/s forwards"
    sentence += f" and up to {-slowest:.3f} m/s backwards" * goes_back
    sides = {"left": left, "right": -right}
    if turns := [f"{turn:.0f} deg/s {side}" for side, turn in sides.items() if turn >= 1]:
        sentence += f", and turns on the spot at up to {' and '.join(turns)}"
    lacks = ["go backwards"] * (not goes_back)
    lacks += [f"turn {side}" for side, turn in sides.items() if turn < 1] if turns else ["turn"]
    return f"{sentence}." + f" It cannot {' or '.join(lacks)}." * bool(lacks)
