"""Short walks in twins with no bench around them, for work that takes thousands."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from robotrl.body.motor import Array, servo_heat
from robotrl.gait.cycle import Cycle
from robotrl.hal.guard import MAX_TILT_RAD
from robotrl.hal.streaming import TICK_S, ease
from robotrl.twin.engines.abreast import Abreast
from robotrl.twin.engines.batch import Batch
from robotrl.twin.engines.engine import Joints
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
    ground_clearance_m: float  # of whichever knee or corner of the torso came lowest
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
    for twin, cycle in zip(twins, cycles, strict=True):
        twin.place(cycle.centre_rad)
    return _kind_by_kind(_walk_in_engines, twins, cycles, least_s)


def walk_in_batch(
    twins: Sequence[Twin], cycles: Sequence[Cycle], least_s: float
) -> list[QuickWalk]:
    """The same walks in the simplified physics of a `Batch`, where a twin may come many times."""
    return _kind_by_kind(_walk_in_one_batch, twins, cycles, least_s)


def _kind_by_kind(
    walk: Callable[[Sequence[Twin], Sequence[Cycle], float], list[QuickWalk]],
    twins: Sequence[Twin],
    cycles: Sequence[Cycle],
    least_s: float,
) -> list[QuickWalk]:
    kinds: dict[object, list[int]] = {}
    for place, twin in enumerate(twins):
        kinds.setdefault(twin.servos.kind, []).append(place)
    walks: dict[int, QuickWalk] = {}
    for places in kinds.values():
        alike = walk([twins[each] for each in places], [cycles[each] for each in places], least_s)
        walks.update(zip(places, alike, strict=True))
    return [walks[place] for place in range(len(twins))]


def _walk_in_one_batch(
    twins: Sequence[Twin], cycles: Sequence[Cycle], least_s: float
) -> list[QuickWalk]:
    entrants = {twin: twin.entrant for twin in set(twins)}
    shafts, offsets_rad = twins[0].shafts, [twin.offsets_rad for twin in twins]
    poses = shafts.pose(shafts.angles(np.array([each.centre_rad for each in cycles])) + offsets_rad)
    batch = Batch([entrants[twin] for twin in twins], poses, TICK_S / twins[0].substeps)
    return _walk(twins, cycles, least_s, batch, lambda _: batch.end_tick())


def _walk_in_engines(
    twins: Sequence[Twin], cycles: Sequence[Cycle], least_s: float
) -> list[QuickWalk]:
    engines, torsos = Abreast([twin.engine for twin in twins]), np.empty((len(twins), 6))

    def end_tick(is_last: Sequence[bool]) -> Array:
        for row in list(engines.moving):
            twin = twins[row]
            twin.end_tick()
            torsos[row] = *twin.position_m, twin.heading_rad, twin.roll_rad, twin.pitch_rad
            if is_last[row] or twin.tilt_rad > MAX_TILT_RAD:
                del engines.moving[row]
        return torsos

    return _walk(twins, cycles, least_s, engines, end_tick)


def _walk(
    twins: Sequence[Twin],
    cycles: Sequence[Cycle],
    least_s: float,
    engines: Joints,
    end_tick: Callable[[Sequence[bool]], Array],
) -> list[QuickWalk]:
    """Walks twins that have been set down, and whose servos are of one kind.

    `end_tick` is told whose walks end with the tick, and gives each torso's place and angles.
    """
    repeats = [math.ceil(least_s / cycle.period_s) for cycle in cycles]
    counts = [round(n * each.period_s / TICK_S) for n, each in zip(repeats, cycles, strict=True)]
    lengths = np.add(round(SETTLED_S / TICK_S), counts)
    shafts, servos = twins[0].shafts, Servos.together([twin.servos for twin in twins])
    rotors_kg_m2 = np.array([twin.rotors_kg_m2 for twin in twins])
    each_rad = {cycle: _targets_rad(cycle, lengths.max()) for cycle in set(cycles)}
    targets_rad = np.stack([each_rad[cycle] for cycle in cycles], axis=1)
    joints, paths = np.zeros((4, *targets_rad.shape)), np.zeros((*targets_rad.shape[:2], 6))
    for tick, turns_rad in enumerate(shafts.angles(targets_rad)):
        servos.drive(Geared(engines, shafts, rotors_kg_m2) if shafts.linked else engines, turns_rad)
        joints[:, tick] = engines.angles_rad, servos.errors_rad, servos.currents, servos.powers_w
        paths[tick] = end_tick((lengths == tick + 1).tolist())
        has_fallen = np.cos(paths[tick, :, 4:]).prod(axis=1) < math.cos(MAX_TILT_RAD)
        lengths[has_fallen] = lengths[has_fallen].clip(0, tick + 1)
        if tick + 1 == lengths.max():
            break
    paths[..., 3] = np.unwrap(paths[..., 3], axis=0)
    walks = []
    for row, (twin, length, count) in enumerate(zip(twins, lengths, counts, strict=True)):
        last = slice(max(length - count - 1, 0), length)
        ticks = paths[last, row].copy(), joints[:, last, row].copy(), targets_rad[last, row]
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
    max_tilt_rad = math.acos((np.cos(rolls) * np.cos(pitches)).min())
    feet_m, belly_m = _over_floor(twin, path, joints[0])
    return QuickWalk(
        fell=max_tilt_rad > MAX_TILT_RAD,
        time_s=time_s,
        speed_m_s=float(ahead_m) / time_s,
        turn_rad_s=float(turn_rad) / time_s,
        sway_rad=math.sqrt(rolls.var() + pitches.var()),
        max_tilt_rad=max_tilt_rad,
        power_w=float(powers_w.mean(axis=0).sum()),
        heats=servo_heat(currents),
        tracking_rms_rad=np.sqrt(np.square(sensed_rad - targets_rad[-count:]).mean(axis=0)),
        clearances_m=_clearances_m(feet_m, repeats),
        ground_clearance_m=belly_m,
        forward_m_s=float(velocity.real),
        left_m_s=float(velocity.imag),
    )


def _over_floor(twin: Twin, path: Array, angles_rad: Array) -> tuple[Array, float]:
    """Where the soles were in each tick, and the least height of a knee or of the torso."""
    torso, radii_m = twin.as_built.torso, np.array([leg.foot_radius_m for leg in twin.body.legs])
    limbs_m = twin.kinematics.limbs(angles_rad) - torso.centre_of_mass_m
    headings, rolls, pitches = path[:, 3:].T
    up = np.array([-np.sin(pitches), *(np.cos(pitches) * [np.sin(rolls), np.cos(rolls)])]).T
    heights_m = np.einsum("tlpx,tx->ptl", limbs_m, up) + path[:, 2:3] - radii_m
    half_m = np.divide([torso.length_m, torso.width_m, torso.height_m], 2)
    bellies_m = path[:, 2] - abs(up) @ half_m - up @ torso.centre_of_mass_m
    # As complex numbers, points are turned in one plane after another.
    x_m, y_m, z_m = limbs_m[:, :, -1].T
    rolled = (y_m + 1j * z_m) * np.exp(1j * rolls)
    ahead_m = x_m * np.cos(pitches) + rolled.imag * np.sin(pitches)
    on_floor = path[:, 0] + 1j * path[:, 1] + (ahead_m + 1j * rolled.real) * np.exp(1j * headings)
    soles_m = np.array([on_floor.real.T, on_floor.imag.T, heights_m[-1]])
    return soles_m, float(min(heights_m[1].min(), bellies_m.min()))


def _clearances_m(soles_m: Array, repeats: int) -> Array:
    """A foot swings while it crosses the floor faster than it does on average."""
    heights_m = soles_m[2]
    if len(heights_m) <= repeats:  # it fell at once
        return np.zeros(heights_m.shape[1])
    moves_m = np.hypot(*np.diff(soles_m[:2], axis=1))
    swings_m = np.where(moves_m > moves_m.mean(axis=0), np.maximum(heights_m[1:], 0), 0)
    tops_m = np.maximum.reduceat(swings_m, np.arange(repeats) * len(swings_m) // repeats)
    lowest_m: Array = tops_m.min(axis=0)
    return lowest_m
