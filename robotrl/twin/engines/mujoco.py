"""The twin's physics in MuJoCo."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import mujoco
import numpy as np

from robotrl.body.kinematics import Array
from robotrl.twin.engines.engine import (
    RIDGED_M,
    RIDGES_AT_M,
    SOFT_FLOOR_S,
    Engine,
    Link,
    Rotor,
    Solids,
    Triple,
)
from robotrl.twin.engines.mujoco_window import Window

_CONTACT_S = 0.01  # the time constant of a contact: the least that steps of 5 ms allow
_UNUSED = sum(  # stages that each step would otherwise enter, and find nothing to do in
    int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{stage}"))
    for stage in ("EQUALITY", "FRICTIONLOSS", "LIMIT", "ACTUATION", "SENSOR", "EULERDAMP")
)
_LEG_COLOUR = [0.2, 0.25, 0.3, 1]


class Mujoco(Engine):
    """A rotor is a joint's armature or, if two joints turn it, that of a fixed tendon."""

    most_abreast = 32  # twice as many gain 2%, and each takes 0.7 MB

    def __init__(self, solids: Solids, step_s: float, gui: bool) -> None:
        self.model = _specification(solids, step_s, gui).compile()
        self._damping_per_s = 2 / (self.model.pair_solimp[0, 1] * _CONTACT_S)
        if solids.floor_n_m:
            _soften(self.model, solids.floor_n_m, self._damping_per_s)
        self.data = data = mujoco.MjData(self.model)
        # Views, which each step updates. The torso's free joint comes first.
        self.angles_rad, self.speeds_rad_s = data.qpos[7:], data.qvel[6:]
        self._pose, self._torques_n_m = data.qpos[:7], data.qfrc_applied[6:]
        self._window = Window(self.model, data, 3 * solids.torso.length_m) if gui else None

    def reset(
        self, angles_rad: Array, position_m: Triple, rotation: Triple, friction: float
    ) -> None:
        mujoco.mj_resetData(self.model, self.data)
        self.model.pair_friction[:, :2] = friction
        self._lift_per_s = float(friction * self._damping_per_s)
        quaternion = np.empty(4)
        mujoco.mju_euler2Quat(quaternion, np.array(rotation, float), "XYZ")
        self.data.qpos = [*position_m, *quaternion, *angles_rad]

    def step(self, torques_n_m: Array) -> None:
        self._torques_n_m[...] = torques_n_m
        model, data = self.model, self.data
        mujoco.mj_step1(model, data)
        if rows := data.nefc:
            # MuJoCo's contacts lift a sliding foot at friction times its speed, so a dragged foot
            # hops. Taking that away gives Coulomb's friction. Each contact has three rows.
            slip, wanted = data.efc_vel.tolist(), data.efc_aref
            for row in range(0, rows, 3):  # quicker than NumPy, for so few
                wanted[row] -= self._lift_per_s * math.hypot(slip[row + 1], slip[row + 2])
        mujoco.mj_step2(model, data)

    def torso(self) -> tuple[Triple, Triple]:
        x_m, y_m, z_m, w, x, y, z = self._pose.tolist()
        roll = math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
        pitch = math.asin(max(min(2 * (w * y - x * z), 1), -1))
        yaw = math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
        return (x_m, y_m, z_m), (roll, pitch, yaw)

    def set_gravity(self, gravity_m_s2: Triple) -> None:
        self.model.opt.gravity = gravity_m_s2

    def set_rotors(self, rotors: Sequence[Rotor]) -> None:
        shared = [rotor for rotor in rotors if rotor.lead is not None]
        self.model.dof_armature[6:] = list(map(_armature, rotors))
        self.model.tendon_armature[:] = [rotor.inertia_kg_m2 for rotor in shared]
        self.model.wrap_prm[::2] = [rotor.ratio for rotor in shared]

    def show(self) -> None:
        if self._window:
            self._window.draw()

    def close(self) -> None:
        if self._window:
            self._window.close()


def _specification(solids: Solids, step_s: float, visible: bool) -> Any:
    """The scene. The torso's frame is at its centre of mass, as in PyBullet."""
    spec, torso = mujoco.MjSpec(), solids.torso
    spec.option.timestep = step_s
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.tolerance = 1e-5
    spec.option.disableflags = _UNUSED
    spec.memory = 1 << 20
    spec.default.geom.contype = spec.default.geom.conaffinity = 0
    middle_m = np.negative(torso.centre_of_mass_m)
    base = spec.worldbody.add_body(**_inertial(torso.mass_kg, (0, 0, 0), solids.inertia_kg_m2))
    base.add_freejoint()
    half_size_m = [torso.length_m / 2, torso.width_m / 2, torso.height_m / 2]
    touching = [base.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=half_size_m, pos=middle_m)]
    bodies = {-1: base}
    for index, link in enumerate(solids.links):
        body = bodies[index] = bodies[link.parent].add_body(
            pos=np.add(link.origin_m, middle_m if link.parent < 0 else 0),
            **_inertial(link.mass_kg, np.divide(link.span_m, 2), link.inertia_kg_m2),
        )
        body.add_joint(name=str(index), axis=link.axis, armature=_armature(link.rotor))
        if link.rotor.lead is not None:
            tendon = spec.add_tendon(armature=link.rotor.inertia_kg_m2)
            tendon.wrap_joint(str(link.rotor.lead), link.rotor.ratio)
            tendon.wrap_joint(str(index), 1)
        shapes = [body.add_geom(rgba=_LEG_COLOUR, **shape) for shape in _shapes(link, visible)]
        if link.touches_floor:
            touching += shapes
        elif link.foot_radius_m:
            touching.append(shapes[-1])
    # Listing what may touch is quicker than having MuJoCo search for it at every step.
    floor = _add_floor(spec, solids.ridge_height_m, visible)
    for number, geom in enumerate(floor + touching):
        geom.name = str(number)
    for below, above in itertools.product(floor, touching):
        spec.add_pair(geomname1=below.name, geomname2=above.name, solref=[_CONTACT_S, 1])
    return spec


def _add_floor(spec: Any, ridge_height_m: float, visible: bool) -> list[Any]:
    plane = spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 0.1])
    if visible:
        plane.material = _chequered(spec)
    return [plane] + [
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_CAPSULE,
            fromto=[x_m, -RIDGED_M / 2, 0, x_m, RIDGED_M / 2, 0],
            size=[ridge_height_m, 0, 0],
        )
        for x_m in (RIDGES_AT_M if ridge_height_m else ())
    ]


def _armature(rotor: Rotor) -> float:
    return rotor.inertia_kg_m2 if rotor.lead is None else 0.0


def _soften(model: Any, stiffness_n_m: float, damping_per_s: float) -> None:
    """Makes each contact a spring of this stiffness, which grips as a hard floor does.

    A contact's force is its reference acceleration over its regulariser, which is the inverse
    mass times (1 - impedance) / impedance. Friction's regulariser is less by `impratio`.
    """
    hard = model.pair_solimp[0, 1]
    regulariser = damping_per_s / (2 * SOFT_FLOOR_S * stiffness_n_m)
    geoms_per_kg = model.body_invweight0[model.geom_bodyid, 0]
    per_kg = geoms_per_kg[model.pair_geom1] + geoms_per_kg[model.pair_geom2]
    impedance = np.minimum(per_kg / (per_kg + regulariser), mujoco.mjMAXIMP)
    model.pair_solimp[:, :2] = impedance[:, None]
    model.pair_solref[:, 0] = -stiffness_n_m * regulariser * impedance
    model.pair_solref[:, 1] = -damping_per_s * impedance
    model.opt.impratio = max(regulariser * hard / ((1 - hard) * geoms_per_kg[-1]), 1)


def _inertial(mass_kg: float, centre_m: Any, inertia_kg_m2: Triple) -> dict[str, Any]:
    return {"explicitinertial": True, "mass": mass_kg, "ipos": centre_m, "inertia": inertia_kg_m2}


def _shapes(link: Link, visible: bool) -> Iterator[dict[str, Any]]:
    if math.hypot(*link.span_m) > link.radius_m and (link.touches_floor or visible):
        rod = {"fromto": [0, 0, 0, *link.span_m], "size": [link.radius_m, 0, 0]}
        yield {"type": mujoco.mjtGeom.mjGEOM_CAPSULE} | rod
    if link.foot_radius_m:
        yield {"pos": link.span_m, "size": [link.foot_radius_m, 0, 0]}


def _chequered(spec: Any) -> str:
    """Adds a light, and a material of 10 cm squares. Returns the material's name."""
    spec.worldbody.add_light(pos=[0, 0, 3], type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL)
    spec.add_texture(
        name="squares",
        type=mujoco.mjtTexture.mjTEXTURE_2D,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_CHECKER,
        rgb1=[0.75, 0.78, 0.8],
        rgb2=[0.6, 0.65, 0.7],
        width=64,
        height=64,
    )
    material = spec.add_material(name="floor", texrepeat=[10, 10], texuniform=True)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "squares"
    return "floor"
