"""Whether a robot can play a cycle for minutes on end."""

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array, Kinematics
from robotrl.body.servo import MAX_RMS_TORQUE, servo_heat
from robotrl.gait.cycle import Cycle

GRAVITY_M_S2 = 9.81
# Problem saturation is normal, but on average a servo has to stay under its torque-speed line.
MAX_DRIVE = 1.0


class Demand:
    """What a cycle asks of a robot's joints and servos, with the robot taken as balanced."""

    def __init__(self, body: Body, kinematics: Kinematics) -> None:
        self._body = body
        self._kinematics = kinematics
        self._min_rad, self._max_rad = body.min_rad - 1e-9, body.max_rad + 1e-9

    def objection(self, cycle: Cycle) -> str | None:
        """Why the cycle must not be played, if there is a reason."""
        angles, joints = cycle.angles_rad, self._body.joints
        inside = (angles >= self._min_rad) & (angles <= self._max_rad)
        if not inside.all():
            frame, index = np.argwhere(~inside)[0]
            joint = joints[index]
            return (
                f"{joint.name} would reach {np.degrees(angles[frame, index]):.1f} deg, "
                f"outside its limits of {joint.min_deg:g} to {joint.max_deg:g}"
            )
        drive, torque = self.shares(cycle)
        if torque.max() > MAX_RMS_TORQUE:
            return (
                f"{joints[torque.argmax()].name} would bear {torque.max():.0%} of its stall "
                f"torque, over the {MAX_RMS_TORQUE:.0%} that a servo can sustain"
            )
        if drive.max() > MAX_DRIVE:
            return (
                f"{joints[drive.argmax()].name} would need, on average, {drive.max():.0%} of "
                "the speed and torque that its servo has"
            )
        return None

    def shares(self, cycle: Cycle) -> tuple[Array, Array]:
        """For each joint: mean drive as a share of full, and RMS torque as a share of stall."""
        loads, speed_rad_s = self._loads(cycle), self._body.servo.speed_rad_s
        speed = np.abs(cycle.steps_rad).sum(axis=0) / cycle.period_s / speed_rad_s
        return speed + np.abs(loads).mean(axis=0), np.sqrt((loads**2).mean(axis=0))

    def estimates(self, cycle: Cycle) -> dict[str, float]:
        """A cycle's `power_w` and `servo_heat`, from the robot's weight and the servo model."""
        servo, loads = self._body.servo, self._loads(cycle)
        speeds_rad_s = cycle.steps_rad * len(loads) / cycle.period_s
        powers_w = servo.power_w(loads, speeds_rad_s.clip(-servo.speed_rad_s, servo.speed_rad_s))
        return {"power_w": powers_w.sum(axis=1).mean(), "servo_heat": servo_heat(loads).max()}

    def _loads(self, cycle: Cycle) -> Array:
        """Each joint's torque in each frame, as a signed share of stall."""
        kinematics = self._kinematics
        heights = kinematics.feet(cycle.angles_rad)[..., 2]
        # A foot takes weight as it nears the lowest point of its path.
        contact = np.exp((heights.min(axis=0) - heights) / (0.02 * kinematics.leg_length_m))
        bearing = contact / np.maximum(contact.sum(axis=1, keepdims=True), 1)
        loads_n = self._body.mass_kg * GRAVITY_M_S2 * bearing
        torques_n_m = -kinematics.holding_torques(cycle.angles_rad, loads_n)
        return torques_n_m / self._body.servo.stall_torque_n_m
