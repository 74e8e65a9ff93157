"""Short walks in twins with no bench around them, for work that takes thousands."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robotrl.body.motor import Array, servo_heat
from robotrl.gait.cycle import Cycle
from robotrl.hal.guard import MAX_TILT_RAD
from robotrl.hal.streaming import TICK_S, ease
from robotrl.twin.engines.abreast import Abreast
from robotrl.twin.geared import Geared
from robotrl.twin.servos import Servos
from robotrl.twin.simulation import Twin

_RAMP_S = 0.3
SETTLED_S = 0.6
_RAMP = np.array([[ease(tick * TICK_S / _RAMP_S)] for tick in range(round(_RAMP_S / TICK_S))])


class QuickWalk(NamedTuple):
    """The ground truth of a walk's whole cycles, or of its last moments if it fell."""

    fell: bool
    time_s: float
    speed_m_s: float  # along its heading at the start of that time
    turn_rad_s: float
    sway_rad: float
    max_tilt_rad: float
    power_w: float
    heats: Array
    tracking_rms_rad: Array
    clearances_m: Array  # of each foot's sole over the floor, at the top of its lowest swing
    forward_m_s: float  # the mean velocity in the body's own frame, which turns with it
    left_m_s: float


def quick_walk(twin: Twin, cycle: Cycle, least_s: float) -> QuickWalk:
    """Sets the twin down standing, eases it into the cycle, and measures at least `least_s`."""
    return walk_abreast([twin], [cycle], least_s)[0]


def walk_abreast(twins: Sequence[Twin], cycles: Sequence[Cycle], least_s: float) -> list[QuickWalk]:
    """Each twin's quick walk of its cycle. No twin may come twice, and all are of one robot.

    The servo model costs hardly more for many robots than for one, so it is stepped for all at
    once. Each has an engine to itself, and so walks exactly as it would alone.
    """
    kinds: dict[object, list[int]] = {}
    for place, (twin, cycle) in enumerate(zip(twins, cycles, strict=True)):
        twin.place(cycle.centre_rad)
        kinds.setdefault(twin.servos.kind, []).append(place)
    walks: dict[int, QuickWalk] = {}
    for places in kinds.values():
        alike = _walk([twins[each] for each in places], [cycles[each] for each in places], least_s)
        walks.update(zip(places, alike, strict=True))
    return [walks[place] for place in range(len(twins))]


def _walk(twins: Sequence[Twin], cycles: Sequence[Cycle], least_s: float) -> list[QuickWalk]:
    """Walks twins that have been set down, and whose servos are of one kind."""
    repeats = [math.ceil(least_s / cycle.period_s) for cycle in cycles]
    counts = [round(n * each.period_s / TICK_S) for n, each in zip(repeats, cycles, strict=True)]
    lengths = [round(SETTLED_S / TICK_S) + count for count in counts]
    shafts, engines = twins[0].shafts, Abreast([twin.engine for twin in twins])
    servos = Servos.together([twin.servos for twin in twins])
    rotors_kg_m2 = np.array([twin.rotors_kg_m2 for twin in twins])
    targets_rad = np.stack([_targets_rad(cycle, max(lengths)) for cycle in cycles], axis=1)
    joints = np.zeros((4, *targets_rad.shape))
    paths: list[list[tuple[float, ...]]] = [[] for _ in twins]
    for tick, turns_rad in enumerate(shafts.angles(targets_rad)):
        geared = Geared(engines, shafts, rotors_kg_m2) if shafts.linked else None
        servos.drive(geared or engines, turns_rad)
        joints[:, tick] = engines.angles_rad, servos.errors_rad, servos.currents, servos.powers_w
        for row in list(engines.moving):
            twin = twins[row]
            twin.end_tick()
            paths[row].append((*twin.position_m, twin.heading_rad, twin.roll_rad, twin.pitch_rad))
            if tick + 1 == lengths[row] or twin.tilt_rad > MAX_TILT_RAD:
                del engines.moving[row]
        if not engines.moving:
            break
    walks = []
    for row, (twin, path, count) in enumerate(zip(twins, paths, counts, strict=True)):
        last = slice(max(len(path) - count - 1, 0), len(path))
        ticks = np.array(path[last]), joints[:, last, row].copy(), targets_rad[last, row]
        walks.append(_measured(twin, *ticks, count, repeats[row]))
    return walks


def _targets_rad(cycle: Cycle, ticks: int) -> Array:
    """The pose for each tick, easing out of the cycle's centre."""
    poses = cycle.at_each(np.arange(ticks) * TICK_S / cycle.period_s)
    poses[: len(_RAMP)] = cycle.centre_rad + _RAMP * (poses[: len(_RAMP)] - cycle.centre_rad)
    return poses


def _measured(
    twin: Twin, path: Array, joints: Array, targets_rad: Array, count: int, repeats: int
) -> QuickWalk:
    """Sums up `count` ticks, which are `repeats` cycles. The arrays begin a tick before them."""
    x_m, y_m, _, headings, rolls, pitches = path.T
    angles_rad, errors_rad, currents, powers_w = joints[:, -count:]
    time_s, turn_rad = count * TICK_S, headings[-1] - headings[0]
    # The body yaws within a cycle, so the mean heading is surer than any one.
    along_rad = headings.mean() - turn_rad / 2
    ahead_m = (x_m[-1] - x_m[0]) * math.cos(along_rad) + (y_m[-1] - y_m[0]) * math.sin(along_rad)
    velocity = (np.diff(x_m + 1j * y_m) * np.exp(-1j * headings[1:])).sum() / time_s
    sensed_rad = twin.shafts.pose(twin.shafts.angles(angles_rad) - errors_rad)
    return QuickWalk(
        fell=twin.tilt_rad > MAX_TILT_RAD,
        time_s=time_s,
        speed_m_s=float(ahead_m) / time_s,
        turn_rad_s=float(turn_rad) / time_s,
        sway_rad=math.sqrt(rolls.var() + pitches.var()),
        max_tilt_rad=math.acos((np.cos(rolls) * np.cos(pitches)).min()),
        power_w=float(powers_w.mean(axis=0).sum()),
        heats=servo_heat(currents),
        tracking_rms_rad=np.sqrt(np.square(sensed_rad - targets_rad[-count:]).mean(axis=0)),
        clearances_m=_clearances_m(twin, path, joints[0], repeats),
        forward_m_s=float(velocity.real),
        left_m_s=float(velocity.imag),
    )


def _clearances_m(twin: Twin, path: Array, angles_rad: Array, repeats: int) -> Array:
    """A foot swings while it crosses the floor faster than it does on average."""
    body = twin.as_built
    if len(path) <= repeats:  # it fell at once
        return np.zeros(len(body.legs))
    x_m, y_m, z_m, headings, rolls, pitches = path.T[..., None]
    feet_m = twin.kinematics.feet(angles_rad) - body.torso.centre_of_mass_m
    # As complex numbers, points are turned in one plane after another.
    rolled = (feet_m[..., 1] + 1j * feet_m[..., 2]) * np.exp(1j * rolls)
    pitched = (rolled.imag + 1j * feet_m[..., 0]) * np.exp(1j * pitches)
    on_floor = x_m + 1j * y_m + (pitched.imag + 1j * rolled.real) * np.exp(1j * headings)
    heights_m = z_m + pitched.real - [leg.foot_radius_m for leg in body.legs]
    moves_m = np.abs(on_floor[1:] - on_floor[:-1])
    swings_m = np.where(moves_m > moves_m.mean(axis=0), np.maximum(heights_m[1:], 0), 0)
    tops_m = np.maximum.reduceat(swings_m, np.arange(repeats) * len(swings_m) // repeats)
    lowest_m: Array = tops_m.min(axis=0)
    return lowest_m
