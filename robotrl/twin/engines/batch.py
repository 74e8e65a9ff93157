"""Simplified physics for hundreds of robots at once, in NumPy. A design searches in it.

Each robot keeps its momentum about its centre of mass. Its inertias are those of the pose that it
was set down in, and its levers are worked out once a tick. Only the feet touch the floor, which is
hard and smooth. So what is found here must still be walked in an engine.

Arrays end in (legs, robots), since NumPy is slow along a short last axis. In `einsum`, x, y and z
are directions, a and b the torso's six freedoms, i, j and k a leg's joints, and l and m legs.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy import einsum

from robotrl.body.kinematics import Array, cross, rotation_terms
from robotrl.twin.engines.engine import Link, Rotor, Solids, Triple

_Single = Any  # an array in single precision, which is twice as quick
_SWEEPS, _RELAXATION = 2, 1.6  # of Jacobi's method, which starts from the last step's impulses
_RECOVERY = 0.25  # of a foot's depth in the floor, in each step
_ZERO = 0.0, 0.0, 0.0
_PADDING = Link(0, _ZERO, _ZERO, _ZERO, 1e-9, _ZERO, Rotor(1.0), 0.0, False, None)


class Entrant(NamedTuple):
    """One robot of a batch, and where it walks."""

    solids: Solids
    friction: float
    gravity_m_s2: Triple


class Batch:
    """Robots of one layout, set down level in these poses. `angles_rad` has a row for each."""

    def __init__(self, entrants: Sequence[Entrant], angles_rad: Array, step_s: float) -> None:
        self.angles_rad, self.speeds_rad_s = angles_rad.copy(), np.zeros_like(angles_rad)
        self._step_s, count = step_s, len(entrants)
        distinct = {id(each): each for each in entrants}
        row_of = {key: row for row, key in enumerate(distinct)}
        rows = [row_of[id(each)] for each in entrants]
        self._joints = joints = _legs(entrants[0].solids.links)
        self._places = np.argsort(joints, axis=None)[(joints < 0).sum() :]
        self._outboard = np.triu(np.ones((len(joints), len(joints)), np.float32))

        def each(value: Callable[[Entrant], Any]) -> _Single:
            values = np.array(list(map(value, distinct.values())), np.float32)
            return np.moveaxis(values[rows], 0, -1).copy()

        def links(value: Callable[[Link], Any]) -> _Single:
            values = each(lambda robot: list(map(value, [*robot.solids.links, _PADDING])))
            return np.moveaxis(values[joints], (0, 1), (-3, -2)).copy()

        self._axes, self._spans_m = links(lambda x: x.axis), links(lambda x: x.span_m)
        self._terms = rotation_terms(np.moveaxis(self._axes[..., 0], 0, -1)).astype(np.float32)
        centres_m = each(lambda robot: robot.solids.torso.centre_of_mass_m)
        self._hips_m = links(lambda x: x.origin_m)[:, 0] - centres_m[:, None]
        self._radii_m = links(lambda x: x.foot_radius_m or 0).max(axis=0)
        self._links_kg = links(lambda x: x.mass_kg)
        self._outboard_kg = einsum("jk,kln->jln", self._outboard, self._links_kg)
        self._mass_kg = each(lambda robot: robot.solids.torso.mass_kg) + self._outboard_kg[0].sum(0)
        self._friction = each(lambda robot: robot.friction)
        self._weight_n_s = each(lambda robot: robot.gravity_m_s2 + _ZERO) * self._mass_kg * step_s

        self._rotation: _Single = np.eye(3, dtype=np.float32)[..., None].repeat(count, axis=-1)
        axes, origins_m, middles_m, feet_m = self._placed()
        own_kg_m2 = links(lambda x: x.inertia_kg_m2)
        spread_kg_m2 = einsum("xjln,jln->xn", middles_m**2, self._links_kg)
        self._inertia_kg_m2 = each(lambda robot: robot.solids.inertia_kg_m2) + own_kg_m2.sum((1, 2))
        self._inertia_kg_m2 += spread_kg_m2.sum(axis=0) - spread_kg_m2
        turning = axes[:, :, None] * self._outboard[..., None, None]
        moving = cross(turning, middles_m[:, None] - origins_m[:, :, None], axis=0)
        legs_kg_m2 = each(lambda robot: _rotors_kg_m2(robot.solids.links, joints))
        legs_kg_m2 += einsum("xikln,xjkln,kln->ijln", moving, moving, self._links_kg)
        legs_kg_m2 += einsum("xikln,xjkln,kln->ijln", turning, turning, own_kg_m2.mean(axis=0))
        self._legs_per_kg_m2 = np.linalg.inv(legs_kg_m2.T).T.copy()

        self._position_m, self._turn_rad = np.zeros((2, 3, count), np.float32)
        self._position_m[2] = (self._radii_m - feet_m[2]).max(axis=0)
        self._momentum = np.zeros_like(self._weight_n_s)
        self._speeds_rad_s, self._impulses_n_s = np.zeros_like(axes[0]), np.zeros_like(feet_m)
        self._last_levers: tuple[_Single, _Single] | None = None
        self.end_tick()

    def step(self, torques_n_m: Array) -> None:
        """Advances one physics step."""
        step_s, speeds_rad_s = self._step_s, self._speeds_rad_s
        self._momentum += self._weight_n_s
        driving_n_m_s = step_s * self._by_leg(torques_n_m)
        speeds_rad_s += einsum("jkln,kln->jln", self._legs_per_kg_m2, driving_n_m_s)
        free_m_s = self._feet_m_s(self._torso_speeds(), slice(None))
        free_m_s[2] += np.maximum(self._heights_m, _RECOVERY * self._heights_m) / step_s
        impulses_n_s = self._contact(free_m_s)
        on_torso = einsum("xaln,xln->an", self._by_torso, impulses_n_s)
        self._momentum += on_torso
        on_joints = einsum("xjln,xln->jln", self._by_joints, impulses_n_s)
        on_joints -= einsum("ajln,an->jln", self._recoil, on_torso)
        speeds_rad_s += einsum("jkln,kln->jln", self._legs_per_kg_m2, on_joints)
        torso = self._torso_speeds()
        self._heights_m += step_s * self._feet_m_s(torso, slice(2, None))[0]
        self._position_m += step_s * self._momentum[:3] / self._mass_kg
        self._turn_rad += step_s * torso[3:]
        by_joint = speeds_rad_s.reshape(self._joints.size, -1)[self._places]
        self.speeds_rad_s = by_joint.T.astype(float, order="C")
        self.angles_rad += step_s * self.speeds_rad_s

    def end_tick(self) -> Array:
        """Works the levers out afresh. Returns each torso's position, yaw, roll and pitch."""
        turn_rad: _Single = self._turn_rad[:, None]
        once = cross(turn_rad, self._rotation, axis=0)  # by Cayley's formula, it stays a rotation
        twice = cross(turn_rad, once, axis=0)
        self._rotation += (once + twice / 2) / (1 + np.square(turn_rad).sum(axis=0) / 4)
        self._turn_rad[:] = 0
        self._set_levers()
        x, y, z = self._rotation
        angles_rad = np.arctan2([y[0], z[1], -z[0]], [x[0], z[2], np.hypot(z[1], z[2])])
        return np.vstack([self._position_m - self._centre_m, angles_rad]).T

    def _torso_speeds(self) -> _Single:
        """What is left of the momentum's velocity and spin, once the legs have had their share."""
        whole = einsum("abn,bn->an", self._mobility, self._momentum)
        return whole - einsum("ajln,jln->an", self._recoil, self._speeds_rad_s)

    def _feet_m_s(self, torso: _Single, directions: slice) -> _Single:
        carried = einsum("xaln,an->xln", self._by_torso[directions], torso)
        return carried + einsum("xjln,jln->xln", self._by_joints[directions], self._speeds_rad_s)

    def _contact(self, free_m_s: _Single) -> _Single:
        """The impulses that stop the feet, as far as Coulomb's friction allows."""
        impulses = self._impulses_n_s
        for _ in range(_SWEEPS):
            impulses -= self._gains_kg * (
                free_m_s + einsum("xlymn,ymn->xln", self._yield, impulses)
            )
            np.maximum(impulses[2], 0, out=impulses[2])
            along = np.sqrt(impulses[0] ** 2 + impulses[1] ** 2 + 1e-20)
            impulses[:2] *= np.minimum(self._friction * impulses[2] / along, 1)
        return impulses

    def _set_levers(self) -> None:
        axes, origins_m, middles_m, soles_m = self._placed()
        soles_m[2] -= self._radii_m
        self._heights_m = soles_m[2] + self._position_m[2]
        mobility = self._mobility = np.zeros((6, *self._momentum.shape), np.float32)
        mobility[range(3), range(3)] = 1 / self._mass_kg
        rotation = self._rotation
        mobility[3:, 3:] = einsum("xyn,zyn->xzn", rotation / self._inertia_kg_m2, rotation)

        # All that a joint swings is taken as one mass, at its centre.
        swung_m = einsum("jk,xkln->xjln", self._outboard, middles_m * self._links_kg)
        swung_m /= self._outboard_kg
        linear = cross(axes, swung_m - origins_m, axis=0) * self._outboard_kg
        angular = einsum("xyn,yjln->xjln", mobility[3:, 3:], cross(swung_m, linear, axis=0))
        self._recoil = np.concatenate([linear / self._mass_kg, angular])

        now = cross(axes, soles_m[:, None] - origins_m, axis=0), soles_m
        # As they will be halfway through the tick.
        pairs = zip(now, self._last_levers or now, strict=True)
        by_joints, soles_m = (1.5 * latest - 0.5 * before for latest, before in pairs)
        self._by_joints, self._last_levers = by_joints, now
        by_torso = self._by_torso = np.zeros((3, 6, *soles_m.shape[1:]), np.float32)
        by_torso[range(3), range(3)] = 1
        by_torso[range(3), (4, 5, 3)] = soles_m[[2, 0, 1]]
        by_torso[range(3), (5, 3, 4)] = -soles_m[[1, 2, 0]]

        # How each foot yields to an impulse on each.
        through_torso = einsum("xaln,abn->xbln", by_torso, mobility)
        through_leg = einsum("xjln,jkln->xkln", by_joints, self._legs_per_kg_m2)
        self._yield, legs = (
            einsum("xaln,yamn->xlymn", through_torso, by_torso),
            range(len(soles_m[0])),
        )
        self._yield[:, legs, :, legs] += einsum("xjln,yjln->lxyn", through_leg, by_joints)
        most = einsum("xlymn->xln", abs(self._yield))  # Gershgorin's bound
        most[:2] = most[:2].max(axis=0)  # so that friction opposes the slip
        self._gains_kg = _RELAXATION / most

    def _placed(self) -> tuple[_Single, _Single, _Single, _Single]:
        """The joints' axes and origins, the links' middles and the feet, from the mass's centre."""
        angles_rad = self._by_leg(self.angles_rad)
        joints, legs, count = angles_rad.shape
        waves = np.stack([np.ones_like(angles_rad), np.sin(angles_rad), np.cos(angles_rad)], axis=2)
        turns = (self._terms.reshape(joints, legs, 9, 3) @ waves).reshape(joints, legs, 3, 3, count)
        frames, parent = (
            np.empty((3, 3, joints, legs, count), np.float32),
            self._rotation[:, :, None],
        )
        for joint, turn in enumerate(turns):
            parent = einsum("xyln,lyzn->xzln", parent, turn, out=frames[:, :, joint])
        spans_m = einsum("xyjln,yjln->xjln", frames, self._spans_m)
        ends_m = spans_m.copy()
        ends_m[:, 0] += einsum("xyn,yln->xln", self._rotation, self._hips_m)
        for joint in range(1, joints):  # quicker than cumsum
            ends_m[:, joint] += ends_m[:, joint - 1]
        middles_m = ends_m - spans_m / 2
        self._centre_m = einsum("xjln,jln->xn", middles_m, self._links_kg) / self._mass_kg
        ends_m -= self._centre_m[:, None, None]
        axes = einsum("xyjln,yjln->xjln", frames, self._axes)
        return axes, ends_m - spans_m, ends_m - spans_m / 2, ends_m[:, -1]

    def _by_leg(self, rows: Array) -> _Single:
        return rows.T.astype(np.float32, order="C")[self._joints]


def _legs(links: Sequence[Link]) -> Any:
    """The number of each leg's each joint, as (joints, legs). A short leg is padded with -1."""
    hips = [number for number, link in enumerate(links) if link.parent < 0]
    counts = np.diff([*hips, len(links)])
    places = np.arange(counts.max())[:, None]
    return np.where(places < counts, places + hips, -1)


def _rotors_kg_m2(links: Sequence[Link], joints: Any) -> Array:
    """Each leg's mass matrix for its rotors alone, as (joints, joints, legs)."""
    rotors = [link.rotor for link in (*links, _PADDING)]
    rates = np.eye(len(rotors))
    for number, rotor in enumerate(rotors):
        rates[number, rotor.lead or 0] += rotor.ratio
    whole = rates.T * [rotor.inertia_kg_m2 for rotor in rotors] @ rates
    by_leg: Array = whole[joints[:, None], joints]
    return by_leg
