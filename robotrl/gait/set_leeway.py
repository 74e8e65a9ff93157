"""How far the gaits of a set may stray from the one that they grow from."""

import math

import numpy as np

from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.gait.parameters import FORWARD, LIFTS

_DUTY_SPREAD = 0.12  # or blended feet would land at different times
# A tuned gait may hop, or skim the floor. Its speed then hangs on each robot's own flaws.
_SURE_DUTIES, _SURE_LIFT = (0.5, 0.85), 0.65  # the lift is a share of the cautious gait's
_LONGEST = 1.3  # of the cautious period: a slower gait would answer late
_LONGEST_STRIDE = 0.8  # of the tuned one, to leave some reach for curves
_STEP = 0.14  # of each parameter's range
_KEPT = ("rear_phase", "stride_m")  # blends need the first, and `forward` scales the second


class Leeway:
    """The bounds and the random steps of a set's searches."""

    def __init__(self, family: GaitFamily, gait: Gait) -> None:
        start = family.start
        duties = np.clip([gait["duty"] - _DUTY_SPREAD, gait["duty"] + _DUTY_SPREAD], *_SURE_DUTIES)
        self._sure = {name: (_SURE_LIFT * start[name], math.inf) for name in LIFTS} | {
            "duty": (duties[0], max(duties[1], start["duty"])),
            "period_s": (0.0, _LONGEST * max(start.period_s, gait.period_s)),
        }
        self._given = gait
        free = (each for each in family.usual_parameters if each.name not in _KEPT)
        self._ranges = {each.name: each.high - each.low for each in free}

    def spare_reach(self) -> None:
        """Shortens the longest stride from now on, which all but the top gait must."""
        self._sure[FORWARD.name] = -_LONGEST_STRIDE, _LONGEST_STRIDE

    def surer(self, gait: Gait) -> Gait:
        """The nearest gait within the bounds.

        A waveform lifts the feet too, so with one, any duty or lift of the given gait's is sure.
        """
        sure = dict(self._sure)
        for name in ("duty", *LIFTS) if gait.waveform else ():
            sure[name] = min(sure[name][0], self._given[name]), sure[name][1]
        return gait | {name: float(np.clip(gait[name], *ends)) for name, ends in sure.items()}

    def step(self, gait: Gait, steers: bool, rng: np.random.Generator) -> dict[str, float]:
        """Random changes to about half of the parameters."""
        ranges = self._ranges | {"skew": float(steers), "period_s": gait.period_s}
        ranges[FORWARD.name] = 0.4 if steers else 1.0
        sizes = rng.normal(0, _STEP, len(ranges)) * list(ranges.values())
        return dict(zip(ranges, sizes * (rng.random(len(ranges)) < 0.5), strict=True))
