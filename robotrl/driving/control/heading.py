"""Heading hold: turns as much more or less as it takes to follow the commanded turn."""

import math

GAIN_PER_S = 1.5  # radians a second, for each radian off course
SMOOTHING_S = 0.25  # since the body yaws with every step
MOST_ERROR_RAD = math.radians(30)  # or a robot that was held would swing far to catch up


class HeadingHold:
    """A proportional controller on the turn that the robot still owes."""

    def __init__(self) -> None:
        self._owed_rad = self._smoothed_rad = 0.0
        self._heading_rad: float | None = None

    def turn_rad_s(self, wanted_rad_s: float, heading_rad: float | None, step_s: float) -> float:
        """The turn to add, after `step_s` under this command. With no heading, it is none."""
        if heading_rad is None:
            return 0.0
        if self._heading_rad is not None:
            owed_rad = self._owed_rad + wanted_rad_s * step_s - (heading_rad - self._heading_rad)
            self._owed_rad = min(max(owed_rad, -MOST_ERROR_RAD), MOST_ERROR_RAD)
        self._heading_rad = heading_rad
        self._smoothed_rad += (self._owed_rad - self._smoothed_rad) * min(step_s / SMOOTHING_S, 1)
        return GAIN_PER_S * self._smoothed_rad

    def pause(self) -> None:
        """Ignores any turn until the next walk, since someone may move a robot that stands."""
        self._heading_rad = None
