"""Turns held keys into commands. A terminal repeats the last key, and tells of no release."""

import math
import time
from collections.abc import Callable
from queue import SimpleQueue

from robotrl.driving.control.driver import Quit
from robotrl.gait.gait_set import Command, GaitSet
from robotrl.ui.live.keys import DOWN, ESCAPE, LEFT, RIGHT, UP

HOLD_S = 0.7  # X11, the slowest by default, begins to repeat a key after 0.66 s
GEARS = 5
# Each key's directions: forwards, and to the left.
_DIRECTIONS = {
    **dict.fromkeys((UP, "w"), (1, 0)),
    **dict.fromkeys((DOWN, "s"), (-1, 0)),
    **dict.fromkeys((LEFT, "a"), (0, 1)),
    **dict.fromkeys((RIGHT, "d"), (0, -1)),
    ",": (1, 1),
    ".": (1, -1),
}
_STOP = (" ", ESCAPE)


class Keys:
    """Obeys the last key alone, since an earlier one may have been released."""

    def __init__(
        self, keys: SimpleQueue[str], gait_set: GaitSet, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._keys, self._gait_set, self._clock = keys, gait_set, clock
        self.gear = 3
        self._forward = self._turn = 0
        self._pressed_s = self._asked_s = -math.inf

    def __call__(self) -> Command | None:
        """The command, or None if no key is held. Raises `Quit`."""
        now_s = self._clock()
        is_stale, self._asked_s = now_s - self._asked_s > HOLD_S, now_s  # typed while it stood up
        if now_s - self._pressed_s > HOLD_S:
            self._forward = self._turn = 0
        while not self._keys.empty():
            key = self._keys.get()
            key = key.lower() if len(key) == 1 else key
            if key == "q":
                raise Quit
            if key in _STOP:
                self._forward = self._turn = 0
            elif key in map(str, range(1, GEARS + 1)):
                self.gear = int(key)
            elif not is_stale and key in _DIRECTIONS:
                self._forward, self._turn = _DIRECTIONS[key]
                self._pressed_s = now_s
        if not (self._forward or self._turn):
            return None
        share = self.gear / GEARS
        turn = self._turn * (0.4 if self._forward else (1 + share) / 2.2)
        return self._gait_set.at_shares(self._forward * share, turn)

    def watch(self) -> None:
        """Raises `Quit` at a stop key, for when a script or a gamepad drives."""
        while not self._keys.empty():
            if self._keys.get().lower() in ("q", *_STOP):
                raise Quit
