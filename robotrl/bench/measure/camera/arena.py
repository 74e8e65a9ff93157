"""The rectangle that the robot must stay in."""

from dataclasses import dataclass

import numpy as np

from robotrl.bench.measure.camera.setup import CameraSetup
from robotrl.bench.measure.camera.track import Sighting
from robotrl.body.description import Body
from robotrl.body.kinematics import Kinematics
from robotrl.errors import InputError
from robotrl.hal.robot import RAMP_OUT_S

# Between deciding to stop and standing, the robot covers this long at its present speed:
# half the ramp, and a slow camera's delay.
STOPPING_S = RAMP_OUT_S / 2 + 0.3
_ROOM_BEHIND_M = 0.2  # some gaits walk backwards
_MIN_RUNWAY_M = 0.3
_MIN_ROOM_BESIDE_M = 0.2


@dataclass(frozen=True)
class Arena:
    """The floor's rectangle, and how much of it a given robot takes up."""

    length_m: float
    width_m: float
    reach_m: float  # from the robot's marker to its farthest part, in any gait

    @classmethod
    def for_robot(cls, setup: CameraSetup, body: Body) -> "Arena":
        kinematics = Kinematics(body)
        feet_m = np.linalg.norm(kinematics.standing_feet[:, :2], axis=1).max()
        torso_m = np.hypot(body.torso.length_m, body.torso.width_m) / 2
        reach_m = float(max(torso_m, feet_m + 0.6 * kinematics.leg_length_m))
        length_m = 2 * reach_m + _ROOM_BEHIND_M + _MIN_RUNWAY_M
        width_m = 2 * (reach_m + _MIN_ROOM_BESIDE_M)
        if setup.arena_length_m < length_m or setup.arena_width_m < width_m:
            raise InputError(
                f"camera: an arena of {setup.arena_length_m:g} by {setup.arena_width_m:g} m is too "
                f"small for {body.name}. Lay out at least {length_m + 0.005:.2f} by "
                f"{width_m + 0.005:.2f} m, and run `robotrl camera` again."
            )
        return cls(setup.arena_length_m, setup.arena_width_m, reach_m)

    @property
    def start_x_m(self) -> float:
        """Where trials start on the centre line, facing the far end."""
        return self.reach_m + _ROOM_BEHIND_M

    @property
    def how_to_place(self) -> str:
        return (
            f"Stand it on the centre line, {self.start_x_m:.2f} m from the start end, "
            "facing the far end."
        )

    def clearance_m(self, at: Sighting) -> float:
        """The gap between the robot and the nearest edge. Negative if a leg could be over it."""
        return min(at.x_m, self.length_m - at.x_m, self.width_m / 2 - abs(at.y_m)) - self.reach_m
