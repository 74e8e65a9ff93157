"""A URDF as rigid parts, each placed in the root's frame with every joint at zero.

That one step does away with rotated frames and fixed joints.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from robotrl.body.kinematics import Array
from robotrl.errors import listed
from robotrl.setup.urdf.elements import Element

MAX_LINKS = 1000
_NO_MASS_KG = 1e-12
_TURNING = ("revolute", "continuous")
_FIXED = ("fixed", "floating")
_OTHER = ("planar", "prismatic", "spherical")
UNLIMITED = (-math.inf, math.inf)
_LEAST_RANGE_RAD = 0.05  # any less is play, or a way to lock a joint
_WHOLE_TURN_RAD = 6.2


@dataclass(frozen=True)
class Placement:
    """A position and orientation in the root's frame."""

    position: Array
    rotation: Array

    def of(self, element: Element, checked: bool = True) -> "Placement":
        """Where the element's <origin> puts it."""
        origin = element.first("origin")
        angles = np.nan_to_num(origin.numbers("rpy", 0, 0, 0, checked=checked))
        return Placement(
            self.position + self.rotation @ origin.numbers("xyz", 0, 0, 0, checked=checked),
            self.rotation @ Rotation.from_euler("xyz", angles).as_matrix(),
        )


@dataclass(eq=False)
class RigidPart:
    """All that one turning joint moves rigidly. The root part has no joint."""

    name: str
    origin: Array
    axis: Array
    range_rad: tuple[float, float] = UNLIMITED  # as the file gives it
    mimics: bool = False
    locked: list[str] = field(default_factory=list)  # joints within it that are taken as fixed
    children: list["RigidPart"] = field(default_factory=list)
    links: dict[str, Array] = field(default_factory=dict)  # the position of each
    masses: list[tuple[float, Array]] = field(default_factory=list)
    shapes: list[tuple[Element, Placement]] = field(default_factory=list)

    @property
    def limits_rad(self) -> tuple[float, float] | None:
        """The range, unless it is a whole turn and so a placeholder."""
        low, high = self.range_rad
        return self.range_rad if high - low < _WHOLE_TURN_RAD else None

    def subtree(self) -> list["RigidPart"]:
        """This part and all that hang from it, parents first."""
        parts = [self]
        for part in parts:
            parts.extend(part.children)
        return parts

    def across(self, points: Array) -> Array:
        """The perpendicular from the joint's axis to each point."""
        offsets = points - self.origin
        flat: Array = offsets - (offsets @ self.axis)[..., None] * self.axis
        return flat


def assemble(robot: Element) -> RigidPart:
    links = _by_name(robot, "link")
    joints_from: dict[str, list[Element]] = {name: [] for name in links}
    loose = dict(links)
    for joint in _by_name(robot, "joint").values():
        parent, child = (joint.first(end).text("link") for end in ("parent", "child"))
        for name in (parent, child):
            if name not in links:
                raise joint.refusal(f"there is no link '{name[:80]}'. Correct the name.")
        if loose.pop(child, None) is None:
            raise joint.refusal(
                f"'{child[:80]}' has two parents. Remove one joint: URDF is a tree."
            )
        joints_from[parent].append(joint)
    roots = [name for name in loose if joints_from[name]] or list(loose)[:1]
    if len(roots) != 1:
        cause = f"has separate roots, {listed(roots)}" if roots else "has no root link"
        raise robot.refusal(f"the robot {cause}. Join its links into one tree.")
    root = RigidPart("", np.zeros(3), np.zeros(3))
    queue = [(roots[0], root, Placement(np.zeros(3), np.eye(3)))]
    for name, part, placement in queue:
        _add_link(part, links[name], placement)
        for joint in joints_from.pop(name):
            moved = placement.of(joint)
            queue.append(
                (joint.first("child").text("link"), _moved_part(part, joint, moved), moved)
            )
    if looped := [name for name, joints in joints_from.items() if joints]:
        raise robot.refusal(f"{listed(looped)} form a loop. Remove one joint: URDF is a tree.")
    return root


def _by_name(robot: Element, tag: str) -> dict[str, Element]:
    named: dict[str, Element] = {}
    for element in robot.all(tag):
        if (name := element.text("name")) in named:
            raise element.refusal(f"the {tag} '{name[:80]}' is repeated. Give each its own name.")
        if len(named) == MAX_LINKS:
            raise element.refusal(f"over the limit of {MAX_LINKS} {tag}s. Merge the fixed ones.")
        named[name] = element
    return named


def _add_link(part: RigidPart, link: Element, placement: Placement) -> None:
    part.links[link.text("name")] = placement.position
    for inertial in link.all("inertial"):
        (mass,) = inertial.first("mass").numbers("value", 0, checked=False)
        with np.errstate(all="ignore"):
            centre = placement.of(inertial, checked=False).position
        centre = centre if (np.abs(centre) < 1e9).all() else placement.position
        # Without a usable mass, its centre still shows which way the link points.
        part.masses.append((min(mass, 1e12) if mass > _NO_MASS_KG else _NO_MASS_KG, centre))
    for geometry in link.all("collision") or link.all("visual"):
        part.shapes += [
            (shape, placement.of(geometry)) for shape in geometry.first("geometry").children
        ]


def _moved_part(parent: RigidPart, joint: Element, placement: Placement) -> RigidPart:
    kind = joint.text("type").lower()
    if kind in _FIXED:
        return parent
    if kind not in _TURNING + _OTHER:
        raise joint.refusal(f"'{kind[:40]}' is no type of joint. Write revolute or fixed.")
    low, high = _range_rad(joint)
    if kind in _OTHER or high - low < _LEAST_RANGE_RAD:
        parent.locked.append(joint.text("name"))
        return parent
    axis = placement.rotation @ joint.first("axis").numbers("xyz", 1, 0, 0)
    if (length := np.linalg.norm(axis)) < 1e-9:
        raise joint.refusal('the axis has no direction. Write one such as xyz="0 1 0".')
    part = RigidPart(joint.text("name"), placement.position, axis / length, (low, high))
    part.mimics = bool(joint.all("mimic"))
    parent.children.append(part)
    return part


def _range_rad(joint: Element) -> tuple[float, float]:
    """What both the hard and the soft limits allow. Exporters write an empty range for none."""
    low, high = UNLIMITED
    for tag, key in (("limit", "{}"), ("safety_controller", "soft_{}_limit")):
        least, most = sorted(
            float(joint.first(tag).numbers(key.format(end), 0, checked=False)[0])
            for end in ("lower", "upper")
        )
        # The last two fail for limits in degrees that do not span zero.
        if least < most and least < min(high, math.tau - 1) and most > max(low, 1 - math.tau):
            low, high = max(low, least), min(high, most)
    return low, high
