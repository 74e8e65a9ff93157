"""Telling legs from heads, tails, arms and wheels, and finding each leg's foot."""

from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from robotrl.body.kinematics import Array
from robotrl.errors import listed, suggest
from robotrl.setup.ruler import NO_FIVE_BARS
from robotrl.setup.urdf.overrides import Unsuitable
from robotrl.setup.urdf.parts import RigidPart
from robotrl.setup.urdf.shapes import Shapes

PARALLEL = 0.9
_DRIVEN = 3
_MOST_LIMBS = 32
_MOST_JOINTS = 4  # an ankle can be held still
_FOOT_RADIUS = 0.1  # of the shank, where no ball gives it
_TOUCHING = 0.15  # of a limb's length
_WALKERS = "robotrl takes four, six or eight legs of two or three turning joints"


@dataclass(frozen=True, eq=False)
class Limb:
    """A chain of joints that may be a leg, in the URDF's frame and unit, at the zero pose."""

    parts: list[RigidPart]  # those that are driven, from the hip down
    foot: Array
    foot_radius: float
    foot_guess: str | None = None  # how the foot was placed, if nothing in the file shows it
    has_ball: bool = False  # which gives the foot's radius

    @property
    def name(self) -> str:
        return self.parts[0].name

    @property
    def hip(self) -> Array:
        """The point on the first joint's axis beside the next joint. A URDF may give any point."""
        first, second = self.parts[:2]
        if abs(first.axis @ second.axis) > PARALLEL:
            return first.origin
        return second.origin - first.across(second.origin)

    @property
    def thigh(self) -> float:
        return float(np.linalg.norm(self.parts[-2].across(self.parts[-1].origin)))

    @property
    def shank(self) -> float:
        return float(np.linalg.norm(self.parts[-1].across(self.foot)))

    @property
    def length(self) -> float:
        return self.thigh + self.shank

    @property
    def middle_rad(self) -> list[float]:
        return [sum(part.limits_rad or ()) / 2 for part in self.parts]

    def posed(self, angles_rad: list[float]) -> tuple[Array, Array]:
        """The positions of the knee and the foot at these angles."""
        points = np.array([self.parts[-1].origin, self.foot])
        for part, angle in reversed(list(zip(self.parts, angles_rad, strict=True))):
            turn = Rotation.from_rotvec(part.axis * angle)
            points = part.origin + turn.apply(points - part.origin)
        return points[0], points[1]

    def with_shank(self, length: float) -> Self:
        across = self.parts[-1].across(self.foot)
        return replace(self, foot=self.foot + across * (length / self.shank - 1), foot_guess=None)

    def resembles(self, other: "Limb") -> bool:
        if len(self.parts) != len(other.parts) or not 0.7 < self.length / other.length < 1 / 0.7:
            return False
        ours, theirs = (
            [abs(a.axis @ b.axis) for a, b in pairwise(limb.parts)] for limb in (self, other)
        )
        set_alike = abs(self.parts[0].axis @ other.parts[0].axis) > 0.4
        return bool(set_alike and np.allclose(ours, theirs, atol=0.35))

    def shares_a_foot(self, other: "Limb") -> bool:
        """Whether the two begin side by side and end at one point, as a five-bar's halves do."""
        meet = np.linalg.norm(self.foot - other.foot) < _TOUCHING * self.length
        return bool(meet and self._is_beside(other, 0.75))

    def is_twinned_with(self, other: "Limb") -> bool:
        """Whether the two are too close to be two legs, wherever their rods are drawn to end."""
        lacks_foot = bool(self.foot_guess or other.foot_guess)
        is_near = self._is_beside(other, 0.4 if lacks_foot else _TOUCHING)
        return is_near and len(self.parts) == len(other.parts) == 2

    def _is_beside(self, other: "Limb", within: float) -> bool:
        """Whether both are cranks with rods, in one plane, and this share of a length apart."""
        ours, theirs = self.parts[-2], other.parts[-2]
        in_line = (abs(ours.axis @ p.axis) > PARALLEL for p in (self.parts[-1], *other.parts[-2:]))
        return bool(
            ours is not theirs
            and all(in_line)
            and abs((self.parts[-1].origin - other.parts[-1].origin) @ ours.axis)
            < _TOUCHING * self.length
            and np.linalg.norm(ours.across(theirs.origin)) < within * self.length
        )


def find_legs(root: RigidPart, shapes: Shapes, named: tuple[str, ...]) -> list[Limb]:
    """The largest set of limbs that are built alike, unless the user names the legs."""
    found = [limb for top in _limb_roots(root) if (limb := _limb(top, shapes))]
    if named:
        limbs = [_named_limb(root, shapes, name) for name in dict.fromkeys(named)]
    else:
        require_count(found, most=_MOST_LIMBS)
        alike_sets = [[other for other in found if limb.resembles(other)] for limb in found]
        limbs = max(
            alike_sets,
            key=lambda alike: (len(alike) >= 4, sum(x.length for x in alike)),
            default=[],
        )
        if len(limbs) < 4:  # front and hind legs may be built differently
            limbs = [limb for limb, alike in zip(found, alike_sets, strict=True) if len(alike) > 1]
    for limb, other in product(limbs, found):
        if limb.shares_a_foot(other) or (not named and limb.is_twinned_with(other)):
            raise Unsuitable(
                f"{limb.name} and {other.name} are two cranks of one five-bar leg. {NO_FIVE_BARS}"
            )
    require_count(limbs, most=10)
    for part in (part for limb in limbs for part in limb.parts):
        if part.mimics:
            raise Unsuitable(
                f"{part.name} mimics another joint or has no actuator, as in a linkage. If a rod "
                "works the knee, describe the legs as plain chains, and then add the linkage to "
                "the robot file. A five-bar leg, whose two cranks share a foot, cannot be added."
            )
    return limbs


def bearing_joints(root: RigidPart, legs: list[Limb]) -> list[RigidPart]:
    """The joints outside the gait that bear weight, such as a waist or ankles, and can be held."""
    hips = {leg.parts[0] for leg in legs}
    waists = [p for p in root.subtree()[1:] if p not in hips and hips & set(p.subtree())]
    ankles = [part for leg in legs for part in leg.parts[-1].children]
    return [p for p in waists + ankles if not p.mimics and p.range_rad[0] <= 0 <= p.range_rad[1]]


def likeliest_legs(limbs: list[Limb]) -> list[Limb]:
    """The limbs with the very same thigh, if enough. A head or tail seldom matches so closely."""
    same = max(
        ([x for x in limbs if abs(x.thigh - y.thigh) <= 0.03 * y.thigh] for y in limbs), key=len
    )
    return same if len(same) >= 4 and len(same) % 2 == 0 else limbs


def require_count(legs: list[Limb], most: int = 8) -> None:
    if not 4 <= len(legs) <= most:
        names = f" ({listed([leg.name for leg in legs])})" if legs else ""
        raise Unsuitable(
            f"not a walker: limbs that could be legs number {len(legs)}{names}, and "
            f"{_WALKERS}. If it has them, name each leg's first joint with --legs."
        )


def _limb_roots(root: RigidPart) -> list[RigidPart]:
    """Each limb's first part: below the last joint that it shares with another, such as a waist."""
    tops: dict[RigidPart, list[RigidPart]] = {}
    for part in reversed(root.subtree()):
        below = [top for child in part.children for top in tops.pop(child)]
        tops[part] = [part] if part is not root and part.children and len(below) < 2 else below
    return tops[root]


def _named_limb(root: RigidPart, shapes: Shapes, name: str) -> Limb:
    parts = {part.name.lower(): part for part in root.subtree()[1:]}
    if name.lower() not in parts:
        raise Unsuitable(f"--legs: no turning joint is called '{name}'. {suggest(name, parts)}")
    if (limb := _limb(parts[name.lower()], shapes)) is None:
        raise Unsuitable(f"--legs: no leg begins at '{name}'; {_WALKERS}. Name its first joint.")
    return limb


def _limb(top: RigidPart, shapes: Shapes) -> Limb | None:
    """Follows the longest chain, leaving side branches such as push rods held still."""
    chains: dict[RigidPart, list[RigidPart]] = {}
    for part in reversed(top.subtree()):
        below = [chains.pop(child) for child in part.children]
        chains[part] = [part, *max(below, key=lambda c: (len(c), not c[0].mimics), default=[])]
    chain = chains[top]
    if not 2 <= len(chain) <= _MOST_JOINTS:
        return None
    parts = chain[:_DRIVEN]
    if _is_wheel(parts[-1], shapes):
        return None
    limb = Limb(parts, *_foot(parts, shapes))
    return limb if limb.shank > 1e-6 else None


def _is_wheel(part: RigidPart, shapes: Shapes) -> bool:
    """Whether a part turns without end, and is as wide on one side of its axis as on the other."""
    if part.limits_rad or part.children:
        return False
    points = shapes.points([part])
    if not len(points):
        return False
    across = part.across(points)
    furthest = across[np.linalg.norm(across, axis=1).argmax()]
    return bool((across @ furthest).min() < -0.9 * (furthest @ furthest))


def _foot(parts: list[RigidPart], shapes: Shapes) -> tuple[Array, float, str | None, bool]:
    """The foot's centre, its radius, any guess made, and whether it is a ball.

    The best evidence wins: a ball, a foot link, the shank's outline, its centre of mass.
    """
    knee, shank = parts[-1], parts[-1].subtree()

    def reach(points: Array) -> Array:
        distances: Array = np.linalg.norm(knee.across(points), axis=-1)
        return distances

    thigh = -knee.across(parts[-2].origin)
    least = 0.3 * float(np.linalg.norm(thigh))
    outline = shapes.points(shank)
    tip = reach(outline).max(initial=0)
    for shape, placement in (entry for part in shank for entry in part.shapes):
        distance, radius = float(reach(placement.position)), float(shape.numbers("radius", 0)[0])
        if shape.tag == "sphere" and distance > max(least, 2 * radius, 0.9 * tip - radius):
            return placement.position, radius, None, True
    link = max((position for part in shank for position in part.links.values()), key=reach)
    if (distance := float(reach(link))) > max(least, 0.75 * tip):
        radius = float(np.clip(tip - distance, _FOOT_RADIUS * distance, 0.2 * distance))
        return link, radius, None, False
    if tip > least:
        ends = outline[reach(outline) > 0.95 * tip]
        end = (ends.min(axis=0) + ends.max(axis=0)) / 2
        return end - _FOOT_RADIUS * knee.across(end), _FOOT_RADIUS * float(reach(end)), None, False
    if masses := [entry for part in shank for entry in part.masses]:
        weights, centres = zip(*masses, strict=True)
        centre = np.average(centres, axis=0, weights=weights)
        if least / 3 < (distance := float(reach(centre))) < 10 * least:
            # A servo at the knee draws the centre of mass far up the shank.
            length = max(2 * distance, float(np.linalg.norm(thigh)))
            foot = centre + knee.across(centre) * (length / distance - 1)
            return foot, _FOOT_RADIUS * length, "beyond the shank's centre of mass", False
    radius = _FOOT_RADIUS * float(np.linalg.norm(thigh))
    return knee.origin + thigh, radius, "in line with the thigh, and as far again", False
