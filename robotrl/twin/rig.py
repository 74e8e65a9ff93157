"""A served twin and its operator, who measures each walk and carries the robot back."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.twin.simulation import Twin

_STILL_TICKS = 25  # longer than a robot settles before it walks
_CLEARLY_WALKED_M = 0.06  # more than standing up shifts the torso
_SWAP_AT = 0.7  # share of its life at which the battery is swapped, before sag can stop a walk


@dataclass(frozen=True)
class WalkReport:
    """Where the robot got to, from the start line."""

    number: int
    distance_m: float
    heading_rad: float
    tilt_rad: float


class Rig:
    """Devices read their sensors from `twin`, and move it only through `step`."""

    def __init__(self, twin: Twin, on_walk: Callable[[WalkReport], None] = lambda _: None) -> None:
        self.twin = twin
        self.body = twin.body
        self.targets_rad: Array = np.full(len(self.body.joints), math.nan)
        self.walk_count = 0  # times that it has been powered and gone limp again
        self._on_walk = on_walk
        self._powered = False
        self._held_rad = (0.0, 0.0)
        self._still_ticks = 0
        self._reported_m: float | None = None

    def step(self, targets_rad: Array) -> None:
        """One tick of the servos' targets. NaN is limp, and a wholly limp robot is carried back."""
        still = np.array_equal(targets_rad, self.targets_rad)
        self._still_ticks = self._still_ticks + 1 if still else 0
        self.targets_rad = targets_rad.copy()
        if not np.isnan(targets_rad).all():
            self._powered, self._held_rad = True, (0.0, 0.0)
            self.twin.drive(targets_rad)
            # A host may ask for the distance before it lets the robot lie down.
            if self._still_ticks == _STILL_TICKS and self._has_moved_on():
                self._report()
        elif self._powered:
            self._carry_back()
        elif self.twin.gui:  # so that the window answers while no host is there
            self.twin.engine.show()

    def hold(self, roll_rad: float, pitch_rad: float) -> None:
        """Tilt a limp robot by hand, from how it lay. Powering it puts it down."""
        if not self._powered:
            self.twin.roll_rad += roll_rad - self._held_rad[0]
            self.twin.pitch_rad += pitch_rad - self._held_rad[1]
            self._held_rad = (roll_rad, pitch_rad)

    def _has_moved_on(self) -> bool:
        return abs(self.twin.position_m[0] - (self._reported_m or 0.0)) > _CLEARLY_WALKED_M

    def _report(self) -> None:
        twin = self.twin
        self._reported_m = twin.position_m[0]
        pose = twin.heading_rad, twin.tilt_rad
        self._on_walk(WalkReport(self.walk_count + 1, self._reported_m, *pose))

    def _carry_back(self) -> None:
        if self._reported_m is None or self._has_moved_on():
            self._report()
        self._powered, self._reported_m = False, None
        self.walk_count += 1
        life = self.twin.world.battery_life_walks
        battery_walks = self.walk_count % math.ceil(_SWAP_AT * life) if life else 0
        self.twin.begin_walk(self.walk_count, battery_walks)
        self.twin.place(self.body.rest_rad)
