"""One simulated robot on a floor, stepped a tick at a time. All of this is ground truth."""

import math
from operator import sub

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array, Kinematics
from robotrl.gait.demand import GRAVITY_M_S2
from robotrl.hal.streaming import TICK_S
from robotrl.twin import bullet, model
from robotrl.twin.bullet import pybullet
from robotrl.twin.onboard import Onboard
from robotrl.twin.servos import Servos
from robotrl.twin.world import World

_SOLVER_ITERATIONS = 16


class Twin:
    """A simulated robot. The seed fixes its build and, with a walk's number, that walk's noise."""

    def __init__(self, body: Body, world: World, seed: int, gui: bool = False) -> None:
        self.body, self.world, self.gui = body, world, gui
        self.substeps = round(TICK_S / world.physics_step_s)
        self.time_s = 0.0
        self._looking_at_m = (math.inf, 0.0, 0.0)
        self._seed = seed
        self._built = model.as_built(body, world)
        self.kinematics = Kinematics(self._built)
        self._joints = list(range(len(body.joints)))
        leg_of = np.repeat(np.arange(len(body.legs)), [len(leg.joints) for leg in body.legs])
        rng = np.random.default_rng([seed, 0])
        offsets_deg = rng.normal(0, world.joint_offset_sd_deg, len(leg_of))
        self._offsets_rad: list[float] = np.radians(offsets_deg).tolist()
        self._servo_scales = np.exp(rng.normal(0, world.servo_sd, len(leg_of)))
        self._servo_scales[leg_of == rng.integers(len(body.legs))] *= world.weak_leg_scale
        self._own_veer_deg_m = rng.normal(0, world.robot_veer_sd_deg_m)
        self.client = bullet.connect(gui)
        self.begin_walk(0, 0)
        self.place(body.rest_rad)

    def begin_walk(self, number: int, battery_walks: int) -> None:
        """Set the walk's noise and the battery's charge. They take effect at the next `place`."""
        self.rng = np.random.default_rng([self._seed, 1, number])
        life = self.world.battery_life_walks
        self.drained = battery_walks / life if life else 0.0
        self._friction = self.world.friction * math.exp(self.rng.normal(0, self.world.friction_sd))
        veer_deg_m = self.rng.normal(self._own_veer_deg_m, self.world.walk_veer_sd_deg_m)
        self._veer_rad_m = math.radians(veer_deg_m)
        self.onboard = Onboard(self.body, self.world, self.rng, self.drained)

    @bullet.window_may_close
    def place(self, pose: Array, x_m: float = 0, y_m: float = 0, heading_rad: float = 0) -> None:
        """Set the robot down in a new scene, so that no contact outlives a walk."""
        client, world = self.client, self.world
        bullet.draw(client, False)
        pybullet.resetSimulation(physicsClientId=client)
        self._scene_rad = heading_rad
        self._set_gravity()
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=TICK_S / self.substeps,
            numSolverIterations=_SOLVER_ITERATIONS,
            deterministicOverlappingPairs=1,
            physicsClientId=client,
        )
        model.add_floor(client, self._friction)
        self.robot = model.add_robot(client, self._built, self.kinematics.leg_length_m, self.gui)
        angles = pose + self._offsets_rad
        for joint, angle in enumerate(angles):
            pybullet.resetJointState(self.robot, joint, angle, physicsClientId=client)
        radii = [leg.foot_radius_m for leg in self.body.legs]
        torso = self.body.torso
        height_m = max((radii - self.kinematics.feet(angles)[:, 2]).max(), torso.height_m / 2)
        self._in_scene_m = (0.0, 0.0, height_m + torso.centre_of_mass_m[2])
        pybullet.resetBasePositionAndOrientation(self.robot, self._in_scene_m, [0, 0, 0, 1], client)
        scales = self._servo_scales * (1 - world.battery_fade * min(self.drained, 1))
        self.servos = Servos(
            self.body.servo, scales * world.servo_torque_scale, scales * world.servo_speed_scale
        )
        self.position_m = (x_m, y_m, self._in_scene_m[2])  # of the torso's centre of mass
        self.heading_rad = heading_rad
        self._observe()
        bullet.draw(client, True)

    @bullet.window_may_close
    def step(self, targets_rad: Array) -> None:
        """Advance one tick. A joint whose target is NaN is limp."""
        speeds, limits = self.servos.drive(
            targets_rad.tolist(), self._shafts_rad, self._torques_n_m
        )
        client = self.client
        pybullet.setJointMotorControlArray(
            self.robot,
            self._joints,
            pybullet.VELOCITY_CONTROL,
            targetVelocities=speeds,
            forces=limits,
            physicsClientId=client,
        )
        for _ in range(self.substeps):
            pybullet.stepSimulation(client)
        self.time_s += TICK_S
        self._observe()
        if self.gui and math.dist(self._looking_at_m, self._in_scene_m) > self.body.torso.length_m:
            self._looking_at_m = self._in_scene_m  # not every tick, since it waits for a frame
            pybullet.resetDebugVisualizerCamera(
                3 * self.body.torso.length_m, 30, -20, self._in_scene_m, physicsClientId=client
            )

    @property
    def angles_rad(self) -> Array:
        """The joint angles as the servos sense them, without their offsets."""
        return np.array(self._shafts_rad)

    @property
    def true_angles_rad(self) -> Array:
        angles: Array = self.angles_rad + self._offsets_rad
        return angles

    @property
    def tilt_rad(self) -> float:
        return math.acos(math.cos(self.roll_rad) * math.cos(self.pitch_rad))

    def imu(self) -> tuple[float, float, float]:
        """Roll, pitch and unwrapped heading, as an IMU would give them."""
        return self.onboard.imu(self.roll_rad, self.pitch_rad, self.heading_rad)

    def battery_v(self) -> float | None:
        return self.onboard.battery_v(self.servos.loads)

    def servo_powers_w(self) -> Array:
        """What each servo draws now. A limp one draws only for its electronics."""
        servos = self.servos
        loads = np.where(servos.limp, 0.0, servos.loads)
        return self.body.servo.power_w(loads, np.array(servos.speeds_rad_s))

    def range_m(self) -> float:
        """One ping at the wall; NaN if no echo comes back."""
        return self.onboard.range_m(self.position_m[0], self.heading_rad, self.pitch_rad)

    def close(self) -> None:
        bullet.disconnect(self.client)

    def _set_gravity(self) -> None:
        slope = math.radians(self.world.side_slope_deg)
        downhill = GRAVITY_M_S2 * math.sin(slope)
        pybullet.setGravity(
            downhill * math.sin(self._scene_rad),
            downhill * math.cos(self._scene_rad),
            -GRAVITY_M_S2 * math.cos(slope),
            self.client,
        )

    def _observe(self) -> None:
        """Read the physics scene, and map it onto the floor.

        Veer (cable drag, carpet nap, a bent leg) is not simulated by its causes: the scene
        turns on the floor, about the robot, in proportion to the distance walked.
        """
        states = pybullet.getJointStates(self.robot, self._joints, self.client)
        angles, _, _, torques = zip(*states, strict=True)
        self._shafts_rad: list[float] = list(map(sub, angles, self._offsets_rad))
        self._torques_n_m: tuple[float, ...] = torques
        position, orientation = pybullet.getBasePositionAndOrientation(self.robot, self.client)
        roll, pitch, yaw = pybullet.getEulerFromQuaternion(orientation)
        dx, dy = position[0] - self._in_scene_m[0], position[1] - self._in_scene_m[1]
        self._in_scene_m = position
        self._scene_rad += self._veer_rad_m * (dx * math.cos(yaw) + dy * math.sin(yaw))
        cos, sin = math.cos(self._scene_rad), math.sin(self._scene_rad)
        x, y, _ = self.position_m
        self.position_m = (x + dx * cos - dy * sin, y + dx * sin + dy * cos, position[2])
        self.roll_rad: float = roll
        self.pitch_rad: float = pitch
        self.heading_rad += math.remainder(yaw + self._scene_rad - self.heading_rad, math.tau)
        if self.world.side_slope_deg:
            self._set_gravity()
