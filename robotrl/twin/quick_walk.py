"""Short walks in twins with no bench around them, for work that takes thousands."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from robotrl.body.motor import Array
from robotrl.gait.cycle import Cycle
from robotrl.hal.guard import MAX_TILT_RAD
from robotrl.hal.robot import RAMP_IN_S
from robotrl.hal.streaming import TICK_S, ease
from robotrl.twin.engines.abreast import Abreast
from robotrl.twin.engines.batch import Batch
from robotrl.twin.engines.engine import Joints
from robotrl.twin.geared import Geared
from robotrl.twin.servos import Servos
from robotrl.twin.simulation import Twin
from robotrl.twin.walk_summary import QuickWalk, Recording, Span, places_of, summed_up

SETTLED_S = 0.6


class _LeadIn(NamedTuple):
    """How a walk begins. It is measured from `settled_s` on."""

    rise_s: float
    ramp_s: float
    settled_s: float


_STANDING, _FROM_REST = _LeadIn(0.0, 0.3, SETTLED_S), _LeadIn(1.0, RAMP_IN_S, 2.0)


def quick_walk(twin: Twin, cycle: Cycle, least_s: float) -> QuickWalk:
    """Sets the twin down, eases it into the cycle, and measures at least `least_s`."""
    return walk_abreast([twin], [cycle], least_s)[0]


def walk_abreast(twins: Sequence[Twin], cycles: Sequence[Cycle], least_s: float) -> list[QuickWalk]:
    """Each twin's quick walk of its cycle. No twin may come twice, and all are of one robot.

    The servo model costs hardly more for many robots than for one, so it is stepped for all at
    once. Each has an engine to itself, and so walks exactly as it would alone.
    """
    for twin, cycle in zip(twins, cycles, strict=True):
        twin.place(_first_pose(twin, cycle))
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
    walks: dict[int, QuickWalk] = {}
    for places in places_of(twin.servos.kind for twin in twins).values():
        alike = walk([twins[each] for each in places], [cycles[each] for each in places], least_s)
        walks.update(zip(places, alike, strict=True))
    return [walks[place] for place in range(len(twins))]


def _walk_in_one_batch(
    twins: Sequence[Twin], cycles: Sequence[Cycle], least_s: float
) -> list[QuickWalk]:
    entrants = {twin: twin.entrant for twin in set(twins)}
    shafts, offsets_rad = twins[0].shafts, [twin.offsets_rad for twin in twins]
    poses = np.array(list(map(_first_pose, twins, cycles)))
    poses = shafts.pose(shafts.angles(poses) + offsets_rad)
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
    lead_ins = [_FROM_REST if twin.stands_up else _STANDING for twin in twins]
    lengths = np.add([round(each.settled_s / TICK_S) for each in lead_ins], counts)
    shafts, servos = twins[0].shafts, Servos.together([twin.servos for twin in twins])
    rotors_kg_m2 = np.array([twin.rotors_kg_m2 for twin in twins])
    plays, rest_rad = list(zip(cycles, lead_ins, strict=True)), twins[0].body.rest_rad
    each_rad = {play: _targets_rad(*play, rest_rad, lengths.max()) for play in set(plays)}
    targets_rad = np.stack([each_rad[play] for play in plays], axis=1)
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
    spans = list(map(Span, lengths.tolist(), counts, repeats))
    return summed_up(twins, Recording(paths, targets_rad, *joints), spans)


def _first_pose(twin: Twin, cycle: Cycle) -> Array:
    return twin.body.rest_rad if twin.stands_up else cycle.centre_rad


def _targets_rad(cycle: Cycle, lead_in: _LeadIn, rest_rad: Array, ticks: int) -> Array:
    """The pose for each tick: any rise to the cycle's centre, and then easing out of that."""
    centre_rad, rise, ramp = cycle.centre_rad, _eased(lead_in.rise_s), _eased(lead_in.ramp_s)
    poses = cycle.at_each(np.arange(ticks - len(rise)) * TICK_S / cycle.period_s)
    poses[: len(ramp)] = centre_rad + ramp * (poses[: len(ramp)] - centre_rad)
    return np.vstack([rest_rad + rise * (centre_rad - rest_rad), poses])


@cache
def _eased(time_s: float) -> Array:
    """A column that goes from 0 to 1 in this time."""
    return np.array([ease(n * TICK_S / time_s) for n in range(round(time_s / TICK_S))])[:, None]
