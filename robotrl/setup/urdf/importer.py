"""Imports a model as candidate bodies: one robot, in several standing poses."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from robotrl.body.catalogue import bus_driver
from robotrl.body.description import Body
from robotrl.body.kinematics import Array
from robotrl.body.servo import Servo
from robotrl.errors import InputError, listed
from robotrl.setup.urdf.child import read_in_child
from robotrl.setup.urdf.elements import Element, parse, read_xml
from robotrl.setup.urdf.limbs import Limb, bearing_joints, find_legs, likeliest_legs, require_count
from robotrl.setup.urdf.limits import Limits
from robotrl.setup.urdf.masses import Masses, find_masses
from robotrl.setup.urdf.orientation import find_orientation, sideways, sprawls
from robotrl.setup.urdf.overrides import Notes, Overrides, Unsuitable
from robotrl.setup.urdf.parts import UNLIMITED, RigidPart, assemble
from robotrl.setup.urdf.shapes import Shapes
from robotrl.setup.urdf.stance import Stances

# A leg at least this long in the file's numbers cannot be in metres.
_UNITS = ((30, 0.001, "millimetres"), (4, 0.01, "centimetres"), (0.8, 0.1, "tenths of a metre"))
_ROWS = {
    2: ("front", "back"),
    3: ("front", "middle", "back"),
    4: ("front", "second", "third", "back"),
}


@dataclass(frozen=True)
class Imported:
    """An imported robot's candidate stances, and the notes on how it was read."""

    stances: Stances
    sprawling: bool
    notes: Notes


@dataclass(frozen=True)
class _Transform:
    """The transform from the URDF's frame and unit to the robot file's."""

    rotation: Array
    scale: float
    centre_m: Array

    def place(self, points: Array) -> Array:
        placed: Array = points @ self.rotation.T * self.scale - self.centre_m
        return placed


def import_urdf(path: Path, name: str, servo: Servo, overrides: Overrides) -> Imported:
    robot, notes = read_robot(path)
    try:
        return _import(path, assemble(robot), {"name": name, "servo": servo}, overrides, notes)
    except InputError as error:
        raise InputError(notes.explaining(error)) from error
    except Unsuitable as cause:
        raise InputError(notes.explaining(f"{path}: {cause}")) from cause
    except ValidationError as error:
        problem = error.errors()[0]
        key = next(part for part in (*reversed(problem["loc"]), "legs") if isinstance(part, str))
        refusal = (
            f"{path}: the robot is beyond what a robot file holds ({key}: {problem['msg']}). "
            "If its unit or mass is wrong, give --scale or --mass-kg."
        )
        raise InputError(notes.explaining(refusal)) from error


def _import(
    path: Path, root: RigidPart, known: dict[str, Any], overrides: Overrides, notes: Notes
) -> Imported:
    joints = np.array([part.origin for part in root.subtree()[1:]] or [np.zeros(3)])
    shapes = Shapes(path, float(np.linalg.norm(np.ptp(joints, axis=0))), notes)
    if overrides.ignore_limits:
        for part in root.subtree():
            part.range_rad = UNLIMITED
    limbs = find_legs(root, shapes, overrides.legs)
    rotation = find_orientation(likeliest_legs(limbs), overrides, notes)
    named = _in_order(limbs, rotation)
    scale = overrides.scale or _scale(limbs, notes)
    if overrides.shank_m:
        named = {name: leg.with_shank(overrides.shank_m / scale) for name, leg in named.items()}
    legs, servo = list(named.values()), known["servo"]
    held = bearing_joints(root, legs)
    _note_guesses(root, legs, held, scale, notes)
    frame, size_m = _torso_box(root, legs, shapes, _Transform(rotation, scale, np.zeros(3)), notes)
    hips_m = frame.place(np.array([leg.hip for leg in legs]))
    reach_m = np.linalg.norm(np.ptp(hips_m, axis=0)) + scale * max(leg.length for leg in legs)
    masses = find_masses(root, legs, float(reach_m), servo, len(held), overrides.mass_kg, notes)
    limits = [Limits.of(part, servo.model) for leg in legs for part in leg.parts]
    driver = bus_driver(servo.model)
    entries = _legs(named, frame, masses, limits, first_channel=1 if driver else 0)
    content = known | ({"driver": driver, "baud": 1_000_000} if driver else {})
    content |= {
        "format_version": 1,
        "torso": _torso(frame, size_m, masses, notes),
        "sensors": {"imu": bool(overrides.imu)},
        "legs": entries,
    }
    if held:
        content["held"] = _held(held, entries)
    sprawling = all(sprawls(leg, rotation[2]) for leg in legs)
    stances = Stances(Body.model_validate(content), limits, sprawling, overrides)
    return Imported(stances, sprawling, notes)


def _in_order(limbs: list[Limb], rotation: Array) -> dict[str, Limb]:
    """The legs by name, clockwise from the left front as the shipped robots have them."""
    shares = sideways(limbs, rotation[1])
    left, right = (
        sorted(
            (limb for limb, share in zip(limbs, shares, strict=True) if share * side > 0),
            key=lambda limb: -limb.hip @ rotation[0],
        )
        for side in (1, -1)
    )
    require_count(left + right)
    gaps = [-np.diff([leg.hip @ rotation[0] for leg in side]) for side in (left, right)]
    if len(left) != len(right) or np.min(gaps) < 0.1 * left[0].length:
        raise Unsuitable(
            f"not a walker that robotrl knows: its legs ({listed([x.name for x in left + right])}) "
            "are not in pairs, one behind another. Check --forward, or name them with --legs."
        )
    rows = _ROWS[len(left)]
    return (
        {"left_front": left[0]}
        | {f"right_{row}": leg for row, leg in zip(rows, right, strict=True)}
        | {f"left_{row}": leg for row, leg in zip(rows[:0:-1], left[:0:-1], strict=True)}
    )


def _scale(legs: list[Limb], notes: Notes) -> float:
    length = max(leg.length for leg in legs)
    for least, scale, unit in _UNITS:
        if length >= least:
            notes.guess(
                f"Lengths are in {unit}, since a leg measures {length:.3g}",
                "--scale, in metres to one unit",
            )
            return scale
    return 1.0


def _torso_box(
    root: RigidPart, legs: list[Limb], shapes: Shapes, frame: _Transform, notes: Notes
) -> tuple[_Transform, Array]:
    """The frame moved to the middle of the torso, and the torso's size."""
    tops = {leg.parts[0] for leg in legs}
    hips = frame.place(np.array([leg.hip for leg in legs]))
    leg_m = frame.scale * legs[0].length
    points = frame.place(shapes.points([p for p in root.subtree() if tops & set(p.children)]))
    if not len(points):
        notes.guess("The torso has no shape, so it just spans the hips", "torso, in the robot file")
    # Masts, tethers and stands are not the torso.
    room = np.array([0.7, 0.4, 0.5]) * leg_m
    points = np.clip(points, hips.min(axis=0) - room, hips.max(axis=0) + room)
    servo = np.array([0, 0, 0.1 * leg_m])  # room for one, where the torso has no outline
    corners = np.vstack([points, hips + servo, hips - servo])
    centre = (hips.min(axis=0) + hips.max(axis=0)) / 2
    centre[2] = (corners[:, 2].min() + corners[:, 2].max()) / 2
    return _Transform(frame.rotation, frame.scale, centre), np.ptp(corners, axis=0)


def _torso(frame: _Transform, size_m: Array, masses: Masses, notes: Notes) -> dict[str, Any]:
    centre = np.zeros(3) if masses.centre is None else frame.place(masses.centre)
    # A torso balances well inside its own outline, whatever the file says.
    inside = (np.abs(centre) < size_m * [0.3, 0.3, 1]).all()
    if not inside:
        notes.guess(
            "The torso balances at its middle, since the file puts that near or past its edge",
            "centre_of_mass_m in the robot file",
        )
    return dict(zip(("length_m", "width_m", "height_m"), _rounded(size_m), strict=True)) | {
        "mass_kg": round(masses.torso_kg, 4),
        "centre_of_mass_m": _rounded(centre * inside),
    }


def _legs(
    named: dict[str, Limb],
    frame: _Transform,
    masses: Masses,
    limits: list[Limits],
    first_channel: int,
) -> list[dict[str, Any]]:
    legs: list[dict[str, Any]] = []
    names: list[str] = []
    for leg_name, leg in named.items():
        points = frame.place(np.array([leg.hip, *(p.origin for p in leg.parts[1:]), leg.foot]))
        offsets = np.diff(points, axis=0, prepend=0)
        joints = []
        for part, offset in zip(leg.parts, offsets, strict=False):
            name, index = part.name.lower()[:70].strip(), len(names)
            low, high = limits[index].around(0, 360)
            names.append(f"{name}_{index + 1}" if name in names else name)
            joints.append(
                {"name": names[-1], "origin_m": _rounded(offset)}
                | {"axis": _rounded(frame.rotation @ part.axis)}
                | {"mass_kg": max(round(masses.links_kg[index], 4), 0.0001)}
                | {"min_deg": low, "max_deg": high, "stand_deg": low, "rest_deg": low}
                | {"wiring": {"channel": first_channel + index}}
            )
        radius_m = max(round(leg.foot_radius * frame.scale, 4), 0.001)
        foot = {"foot_m": _rounded(offsets[-1]), "foot_radius_m": radius_m}
        legs.append({"name": leg_name, "joints": joints} | foot)
    return legs


def _held(parts: list[RigidPart], legs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """On the channels that follow the legs'."""
    joints = [joint for leg in legs for joint in leg["joints"]]
    for part in parts:
        name, channel = part.name.lower()[:70].strip(), joints[-1]["wiring"]["channel"] + 1
        is_taken = any(joint["name"] == name for joint in joints)
        name = f"{name}_{len(joints) + 1}" if is_taken else name
        joints.append({"name": name, "wiring": {"channel": channel}})
    return joints[len(joints) - len(parts) :]


def _note_guesses(
    root: RigidPart, legs: list[Limb], held: list[RigidPart], scale: float, notes: Notes
) -> None:
    driven = [part for leg in legs for part in leg.parts] + held
    if held:
        notes.guess(
            f"Outside the gait, so a servo holds each at zero: {', '.join(p.name for p in held)}",
            "remove any that has no servo from `held`, in the robot file",
        )
    spare = [part.name for part in root.subtree()[1:] if part not in driven]
    if fixed := spare + [name for part in root.subtree() for name in part.locked]:
        notes.guess(
            f"Outside the gait, so fixed at zero: {', '.join(fixed)}. No channel drives such a "
            "joint, so lock it if it bears weight",
            "--legs",
        )
    if radii := [leg.foot_radius for leg in legs if not leg.has_ball]:
        notes.guess(
            f"A foot is a ball of radius {1000 * scale * radii[0]:.2g} mm",
            "foot_radius_m in the robot file",
        )
    for leg in legs:
        if leg.foot_guess:
            notes.guess(
                f"Nothing shows where a foot is, so it lies {leg.foot_guess}",
                "--shank-m, or foot_m in the robot file",
            )


def _rounded(vector: Array) -> list[float]:
    values: list[float] = (vector.round(4) + 0.0).tolist()
    return values


def read_robot(path: Path) -> tuple[Element, Notes]:
    """Reads URDF, xacro or MJCF, each as URDF."""
    root = parse(read_xml(path), path)
    if root.tag not in ("robot", "mujoco"):
        raise root.refusal(
            f"holds <{root.tag[:40]}>, where URDF has <robot> and MJCF <mujoco>. "
            "Export it as one of those."
        )
    has_macros = any(element.tag.startswith("xacro:") for element in root.descendants())
    if root.tag == "mujoco":
        reader = "mjcf:convert"
    elif has_macros or path.suffix.lower() == ".xacro":
        reader = "macros:expand"
    else:
        return root, Notes()
    urdf, noted = read_in_child(reader, path)
    return parse(urdf, path, converted=True), Notes(**noted)
