"""Whether a robot can play a cycle, and what that costs its servos."""

import math
from typing import NamedTuple

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array, Kinematics
from robotrl.body.motor import Motors, servo_heat
from robotrl.body.shafts import Shafts
from robotrl.gait.cycle import Cycle

GRAVITY_M_S2 = 9.81
# Brief saturation is normal, but on average a servo has to stay under its torque-speed line.
MAX_DRIVE = 1.0
_COMMAND_S = 0.02  # between the commands that a servo gets
_STEP_RAD = 0.8  # of the servo's own oscillation, in each step of the model
_WARM_UP_S = 0.1


class Effort(NamedTuple):
    """What a cycle is expected to cost each servo."""

    drive: Array  # the mean speed and torque asked of it, as a share of what it has
    heat: Array  # 1 is what it can sustain
    power_w: Array


class Demand:
    """What a cycle asks of a robot's joints and servos, by the servo model.

    It takes the robot as balanced, and so misses legs that push against each other. That makes it
    quick enough for every cycle, and `twin/forecast.py` looks closer at those that are to walk.
    """

    def __init__(self, body: Body, kinematics: Kinematics) -> None:
        self._body = body
        self._kinematics = kinematics
        self._min_rad, self._max_rad = body.min_rad - 1e-9, body.max_rad + 1e-9
        self._shafts = body.shafts
        self._motors = motors = Motors.of(body.servos)
        self._latest: tuple[Cycle, Effort] | None = None
        self._legs_kg_m2 = _leg_inertias_kg_m2(body, kinematics)
        stiffness = motors.stall_n_m / motors.band_rad
        natural_rad_s = np.sqrt(stiffness / (motors.rotor_kg_m2 + self._legs_kg_m2)).max()
        self._substeps = max(math.ceil(natural_rad_s * _COMMAND_S / _STEP_RAD), 2)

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
        if objection := self._shafts.objection(angles):
            return objection
        drive = self._drive(cycle, self._loads_n_m(cycle))
        if drive.max() > MAX_DRIVE:
            return (
                f"{joints[drive.argmax()].name} would need, on average, "
                f"{drive.max():.0%} of the speed and torque that its servo has"
            )
        return None

    def overheating(self, cycle: Cycle) -> str | None:
        """Why the cycle cannot be played for minutes on end, if there is a reason."""
        heat = self.effort(cycle).heat
        if heat.max() <= 1:
            return None
        return (
            f"{self._body.joint_names[heat.argmax()]} would heat its servo by {heat.max():.0%} of "
            "what that can sustain"
        )

    def estimates(self, cycle: Cycle) -> dict[str, float]:
        """A cycle's `power_w` and `servo_heat`, for a robot that senses neither."""
        effort = self.effort(cycle)
        return {"power_w": effort.power_w.sum(), "servo_heat": effort.heat.max()}

    def effort(self, cycle: Cycle) -> Effort:
        if self._latest is None or self._latest[0] is not cycle:  # each check asks in turn
            self._latest = cycle, self._effort(cycle)
        return self._latest[1]

    def _effort(self, cycle: Cycle) -> Effort:
        motors, loads_n_m = self._motors, self._loads_n_m(cycle)
        turns = Cycle(self._shafts.angles(cycle.angles_rad), cycle.period_s)
        voltages, currents = self._played(turns, loads_n_m)
        return Effort(
            self._drive(cycle, loads_n_m),
            servo_heat(currents),
            motors.power_w(voltages, currents).mean(axis=0),
        )

    def _drive(self, cycle: Cycle, loads_n_m: Array) -> Array:
        motors, turns = self._motors, Cycle(self._shafts.angles(cycle.angles_rad), cycle.period_s)
        speed = np.abs(turns.steps_rad).sum(axis=0) / cycle.period_s / motors.speed_rad_s
        drive: Array = speed + np.abs(loads_n_m).mean(axis=0) / motors.stall_n_m
        return drive

    def _played(self, cycle: Cycle, loads_n_m: Array) -> tuple[Array, Array]:
        """Steps the servos through a cycle of shaft angles. Returns their voltages and currents."""
        motors, step_s = self._motors, _COMMAND_S / self._substeps
        warm_up, steps = round(_WARM_UP_S / step_s), round(cycle.period_s / step_s)
        numbers, frames = np.arange(-warm_up, steps), len(cycle.angles_rad)
        frame, part = np.divmod(numbers // self._substeps * _COMMAND_S / cycle.period_s * frames, 1)
        commanded = frame.astype(int) % frames
        targets_rad = cycle.angles_rad[commanded] + part[:, None] * cycle.steps_rad[commanded]
        loads_n_m = loads_n_m[commanded]
        per_n_m = step_s / (motors.inertia_kg_m2(step_s) + self._legs_kg_m2)
        angles_rad = targets_rad[0] - motors.sag_rad(loads_n_m[0])
        speeds_rad_s = np.zeros_like(angles_rad)
        voltages, windings_n_m = np.empty((2, *targets_rad.shape))
        for step, (targets, loads) in enumerate(zip(targets_rad, loads_n_m, strict=True)):
            voltages[step] = duty = motors.duty(targets - angles_rad)
            windings_n_m[step] = winding_n_m = motors.winding_n_m(duty, speeds_rad_s)
            stopping_n_m = winding_n_m - loads + speeds_rad_s / per_n_m
            speeds_rad_s = (stopping_n_m - motors.friction(stopping_n_m)) * per_n_m
            angles_rad += speeds_rad_s * step_s
        return voltages[warm_up:], windings_n_m[warm_up:] / motors.rated_n_m

    def _loads_n_m(self, cycle: Cycle) -> Array:
        """Each servo's torque in each frame, with the robot taken as balanced."""
        kinematics = self._kinematics
        heights = kinematics.feet(cycle.angles_rad)[..., 2]
        # A foot takes weight as it nears the lowest point of its path.
        contact = np.exp((heights.min(axis=0) - heights) / (0.02 * kinematics.leg_length_m))
        bearing = contact / np.maximum(contact.sum(axis=1, keepdims=True), 1)
        loads_n = self._body.mass_kg * GRAVITY_M_S2 * bearing
        at_joints = -kinematics.holding_torques(cycle.angles_rad, loads_n)
        return self._shafts.torques(cycle.angles_rad, at_joints)


def _leg_inertias_kg_m2(body: Body, kinematics: Kinematics) -> Array:
    """About each shaft, of the links that it swings, in the standing pose."""
    inertias = []
    for leg, points in zip(body.legs, kinematics.points(body.stand_rad), strict=True):
        middles, masses = (points[:-1] + points[1:]) / 2, [joint.mass_kg for joint in leg.joints]
        # From each joint to each link that it moves. Linked joints are taken as parallel.
        levers = (middles - points[:-1, None]) * np.tri(len(masses)).T[..., None]
        stand_rad = np.radians([joint.stand_deg for joint in leg.joints])
        turns = np.linalg.inv(Shafts(leg.joints).jacobian(stand_rad))
        inertias += list(np.square(np.tensordot(turns.T, levers, 1)).sum(axis=2) @ masses)
    return np.array(inertias)
