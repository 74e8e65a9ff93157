"""One simulated robot on a floor, stepped a tick at a time. All of this is ground truth."""

import math
from dataclasses import replace
from typing import Self

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array, Kinematics
from robotrl.body.motor import SUPPLY_SAG
from robotrl.gait.demand import GRAVITY_M_S2
from robotrl.hal.streaming import TICK_S
from robotrl.twin.build import build, solids
from robotrl.twin.engines import default_engine, load_engine
from robotrl.twin.engines.batch import Entrant
from robotrl.twin.geared import Geared
from robotrl.twin.onboard import Onboard
from robotrl.twin.servos import Servos
from robotrl.twin.springs import LINK_SHARE
from robotrl.twin.world import World


class Twin:
    """A simulated robot. The seed fixes its build and, with a walk's number, that walk's noise."""

    def __init__(
        self, body: Body, world: World, seed: int, gui: bool = False, engine: str | None = None
    ) -> None:
        self.body, self.world, self.gui = body, world, gui
        self.engine_name = engine or default_engine()
        self.substeps = round(TICK_S / world.physics_step_s)
        self.time_s = 0.0
        self.stands_up = False  # whether its quick walks begin at rest
        self._seed = seed
        self._build = build(body, world, seed)
        self.offsets_rad = self._build.offsets_rad
        self.as_built, motors = self._build.body, self._build.motors
        self.kinematics = Kinematics(self.as_built)
        step_s = TICK_S / self.substeps
        self.shafts = body.shafts
        self.rotors_kg_m2 = (  # as much of each as the engine turns
            LINK_SHARE * motors.rotor_kg_m2 if world.link_flex_deg else motors.inertia_kg_m2(step_s)
        )
        self._solids = replace(
            solids(self.as_built, self.rotors_kg_m2), ridge_height_m=world.ridge_height_m
        )
        if world.floor_sink_m:
            foot_n = self.as_built.mass_kg * GRAVITY_M_S2 / len(body.legs)
            self._solids = self._solids.on_soft_floor(foot_n / world.floor_sink_m)
        self.engine = load_engine(self.engine_name)(self._solids, step_s, gui)
        self.begin_walk(0, 0)
        self.place(body.rest_rad)

    def begin_walk(self, number: int, battery_walks: int) -> None:
        """Set the walk's noise and the battery's charge. They take effect at the next `place`."""
        self.rng = np.random.default_rng([self._seed, 1, number])
        life = self.world.battery_life_walks
        self.drained = battery_walks / life if life else 0.0
        self._friction = self.world.friction * math.exp(self.rng.normal(0, self.world.friction_sd))
        veer_deg_m = self.rng.normal(self._build.veer_deg_m, self.world.walk_veer_sd_deg_m)
        self._veer_rad_m = math.radians(veer_deg_m)
        self.onboard = Onboard(self.body, self.world, self.rng, self.drained)

    def place(
        self,
        pose: Array,
        x_m: float = 0,
        y_m: float = 0,
        heading_rad: float = 0,
        roll_rad: float = 0,
        pitch_rad: float = 0,
    ) -> None:
        """Set the robot down, just touching the floor, so that no contact outlives a walk."""
        world, angles_rad = self.world, self._turned(pose, self.offsets_rad)
        rotation = roll_rad, pitch_rad, 0.0
        self._scene_rad = self.heading_rad = heading_rad
        height_m = self._depth_m(angles_rad, roll_rad, pitch_rad) + world.ridge_height_m
        self._in_scene_m = (0.0, 0.0, height_m)
        self.position_m = (x_m, y_m, self._in_scene_m[2])  # of the torso's centre of mass
        self.engine.reset(angles_rad, self._in_scene_m, rotation, self._friction)
        self.push(0, 0)
        charge = 1 - world.battery_fade * min(self.drained, 1)
        sag = SUPPLY_SAG * world.battery_sag_scale
        settings = np.array([[charge], [sag], [math.radians(world.link_flex_deg)]])
        self.servos = Servos(self._build.motors, self.substeps, self.offsets_rad, *settings)
        self._observe()

    def step(self, pose: Array) -> None:
        """Advance one tick, with the servos driving towards a pose."""
        self.drive(self.shafts.angles(pose))

    def drive(self, targets_rad: Array) -> None:
        """Advance one tick, with a target for each servo's shaft. One that is NaN is limp."""
        if self.shafts.linked:
            self.servos.drive(Geared(self.engine, self.shafts, self.rotors_kg_m2), targets_rad)
        else:
            self.servos.drive(self.engine, targets_rad)
        self.end_tick()

    def end_tick(self) -> None:
        """Catches up with an engine that has been stepped through a tick."""
        self.time_s += TICK_S
        self._observe()
        if self.gui:
            self.engine.show()

    def limp_targets_rad(self) -> Array:
        """Targets for going limp. The engines have no end stops, so servos stand in for them."""
        shafts = self.shafts
        angles_rad = shafts.angles(self.engine.angles_rad) - self.servos.errors_rad
        stops_rad = angles_rad.clip(shafts.min_rad, shafts.max_rad)
        return np.where(stops_rad == angles_rad, np.nan, stops_rad)

    def push(self, ahead_m_s2: float, left_m_s2: float) -> None:
        """Accelerates the robot across the scene's floor, until it is next pushed or placed."""
        self._push_m_s2 = ahead_m_s2, left_m_s2
        self._set_gravity()

    @property
    def angles_rad(self) -> Array:
        """The joint angles as the servos sense them, without offsets or bending."""
        return self._turned(self.engine.angles_rad, -self.servos.errors_rad)

    @property
    def entrant(self) -> Entrant:
        """This robot and its floor, for a `Batch`."""
        return Entrant(self._solids, self._friction, self._gravity_m_s2)

    @property
    def true_angles_rad(self) -> Array:
        return self.engine.angles_rad.copy()

    @property
    def tilt_rad(self) -> float:
        return math.acos(math.cos(self.roll_rad) * math.cos(self.pitch_rad))

    def imu(self) -> tuple[float, float, float]:
        """Roll, pitch and unwrapped heading, as an IMU would give them."""
        return self.onboard.imu(self.roll_rad, self.pitch_rad, self.heading_rad)

    def battery_v(self) -> float | None:
        resting_v = self.onboard.resting_v
        return resting_v and resting_v * (1 - self.servos.sagged)

    def range_m(self) -> float:
        """One ping at the wall; NaN if no echo comes back."""
        return self.onboard.range_m(self.position_m[0], self.heading_rad, self.pitch_rad)

    def close(self) -> None:
        self.engine.close()

    def without_engine(self) -> Self:
        """Frees the engine, which takes most of its memory. It can then walk only in a `Batch`."""
        self.close()
        del self.engine
        return self

    def _turned(self, pose: Array, turns_rad: Array) -> Array:
        """The pose once each servo's shaft has turned by so much."""
        return self.shafts.pose(self.shafts.angles(pose) + turns_rad)

    def _depth_m(self, angles_rad: Array, roll_rad: float, pitch_rad: float) -> float:
        """How far the robot reaches below its torso's centre of mass."""
        torso, level = self._solids.torso, math.cos(pitch_rad)
        up = np.array(
            [-math.sin(pitch_rad), level * math.sin(roll_rad), level * math.cos(roll_rad)]
        )
        ends_m = np.vstack([points[1:] for points in self.kinematics.points(angles_rad)])
        radii_m = [link.foot_radius_m or link.radius_m for link in self._solids.links]
        box_m = np.abs(up) @ [torso.length_m, torso.width_m, torso.height_m] / 2
        return float(max((radii_m - ends_m @ up).max(), box_m) + up @ torso.centre_of_mass_m)

    def _set_gravity(self) -> None:
        """Gravity as the scene has it, with the slope and a cable's pull towards the start."""
        cos, sin = math.cos(self._scene_rad), math.sin(self._scene_rad)
        ahead_rad, left_rad = self.world.fall_rad
        ahead = GRAVITY_M_S2 * (math.sin(ahead_rad) - self.world.cable_drag)
        left = GRAVITY_M_S2 * math.cos(ahead_rad) * math.sin(left_rad)
        down = -GRAVITY_M_S2 * math.cos(ahead_rad) * math.cos(left_rad)
        x, y = self._push_m_s2
        self._gravity_m_s2 = x + ahead * cos + left * sin, y + left * cos - ahead * sin, down
        self.engine.set_gravity(self._gravity_m_s2)

    def _observe(self) -> None:
        """Read the physics scene, and map it onto the floor.

        Veer (cable drag, carpet nap, a bent leg) is not simulated by its causes: the scene
        turns on the floor, about the robot, in proportion to the distance walked.
        """
        position, (self.roll_rad, self.pitch_rad, yaw) = self.engine.torso()
        dx, dy = position[0] - self._in_scene_m[0], position[1] - self._in_scene_m[1]
        self._in_scene_m = position
        self._scene_rad += self._veer_rad_m * (dx * math.cos(yaw) + dy * math.sin(yaw))
        cos, sin = math.cos(self._scene_rad), math.sin(self._scene_rad)
        x, y, _ = self.position_m
        self.position_m = (x + dx * cos - dy * sin, y + dx * sin + dy * cos, position[2])
        self.heading_rad += math.remainder(yaw + self._scene_rad - self.heading_rad, math.tau)
        if self.world.slope_deg or self.world.side_slope_deg or self.world.cable_drag:
            self._set_gravity()
