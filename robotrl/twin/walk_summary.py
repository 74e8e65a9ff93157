"""Sums up quick walks from what was recorded in each tick, many walks at a time."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from robotrl.body.motor import Array, servo_heat
from robotrl.hal.guard import MAX_TILT_RAD
from robotrl.hal.streaming import TICK_S
from robotrl.twin.simulation import Twin

_Key = TypeVar("_Key", bound=Hashable)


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


class Recording(NamedTuple):
    """Each array has a row for each tick, and in that a row for each walk."""

    torsos: Array  # position, unwrapped heading, roll and pitch
    targets_rad: Array
    angles_rad: Array
    errors_rad: Array
    currents: Array
    powers_w: Array


class Span(NamedTuple):
    """The part of a walk that is measured: its last `ticks`, which are some whole cycles."""

    end: int
    ticks: int
    cycles: int

    @property
    def with_tick_before(self) -> slice:
        return slice(max(self.end - self.ticks - 1, 0), self.end)


def places_of(keys: Iterable[_Key]) -> dict[_Key, list[int]]:
    """Where each key comes in a sequence."""
    places: dict[_Key, list[int]] = {}
    for place, key in enumerate(keys):
        places.setdefault(key, []).append(place)
    return places


def summed_up(
    twins: Sequence[Twin], recording: Recording, spans: Sequence[Span]
) -> list[QuickWalk]:
    """Each twin's walk. Those with the same span are worked out together."""
    first = min(span.with_tick_before.start for span in spans)
    angles_rad = recording.angles_rad
    limbs_m = np.empty((*angles_rad.shape[:2], len(twins[0].body.legs), 3, 3))
    halves_m, centres_m = np.empty((2, len(twins), 3))
    for twin, rows in places_of(twins).items():
        torso, ticks = twin.as_built.torso, slice(first, max(spans[row].end for row in rows))
        limbs_m[ticks, rows] = (
            twin.kinematics.limbs(angles_rad[ticks, rows]) - torso.centre_of_mass_m
        )
        halves_m[rows] = torso.length_m / 2, torso.width_m / 2, torso.height_m / 2
        centres_m[rows] = torso.centre_of_mass_m
    walks: dict[int, QuickWalk] = {}
    for span, rows in places_of(spans).items():
        *ticked, limbs = (
            np.ascontiguousarray(each[span.with_tick_before, rows].swapaxes(0, 1))
            for each in (*recording, limbs_m)
        )
        heights = _over_floor(twins[0], ticked[0], limbs, halves_m[rows], centres_m[rows])
        walks.update(zip(rows, _walks(twins[0], span, ticked, *heights), strict=True))
    return [walks[row] for row in range(len(twins))]


def _walks(
    twin: Twin, span: Span, ticked: Sequence[Array], soles_m: Array, bellies_m: Array
) -> list[QuickWalk]:
    """`ticked` is a `Recording`'s arrays over the span, with the walks first."""
    x_m, y_m, _, headings, rolls, pitches = np.moveaxis(ticked[0], -1, 0)
    targets_rad, angles_rad, errors_rad, currents, powers_w = (
        each[:, -span.ticks :] for each in ticked[1:]
    )
    time_s, turns_rad = span.ticks * TICK_S, headings[:, -1] - headings[:, 0]
    # The body yaws within a cycle, so the mean heading is surer than any one.
    along_rad, path_m = headings.mean(axis=1) - turns_rad / 2, x_m + 1j * y_m
    ahead_m = ((path_m[:, -1] - path_m[:, 0]) * np.exp(-1j * along_rad)).real
    velocities = (np.diff(path_m) * np.exp(-1j * headings[:, 1:])).sum(axis=1) / time_s
    sensed_rad = twin.shafts.pose(twin.shafts.angles(angles_rad) - errors_rad)
    tilts_rad = np.arccos((np.cos(rolls) * np.cos(pitches)).min(axis=1))
    columns = {
        "fell": (tilts_rad > MAX_TILT_RAD).tolist(),
        "time_s": [time_s] * len(x_m),
        "speed_m_s": (ahead_m / time_s).tolist(),
        "turn_rad_s": (turns_rad / time_s).tolist(),
        "sway_rad": np.sqrt(rolls.var(axis=1) + pitches.var(axis=1)).tolist(),
        "max_tilt_rad": tilts_rad.tolist(),
        "power_w": powers_w.mean(axis=1).sum(axis=1).tolist(),
        "heats": servo_heat(currents.swapaxes(0, 1)),
        "tracking_rms_rad": np.sqrt(np.square(sensed_rad - targets_rad).mean(axis=1)),
        "clearances_m": _clearances_m(soles_m, span.cycles),
        "ground_clearance_m": bellies_m.tolist(),
        "forward_m_s": velocities.real.tolist(),
        "left_m_s": velocities.imag.tolist(),
    }
    return list(map(QuickWalk, *(columns[name] for name in QuickWalk._fields)))


def _over_floor(
    twin: Twin, torsos: Array, limbs_m: Array, halves_m: Array, centres_m: Array
) -> tuple[Array, Array]:
    """Where the soles were in each tick, and the least height of a knee or of the torso."""
    radii_m = np.array([leg.foot_radius_m for leg in twin.body.legs])
    x_m, y_m, z_m, headings, rolls, pitches = np.moveaxis(torsos, -1, 0)[..., None]
    up = np.dstack([-np.sin(pitches), *(np.cos(pitches) * [np.sin(rolls), np.cos(rolls)])])
    knees_m, feet_m = np.einsum("wtlpx,wtx->pwtl", limbs_m[..., 1:, :], up) + z_m - radii_m
    bellies_m = z_m[..., 0] - (abs(up) * halves_m[:, None] + up * centres_m[:, None]).sum(axis=2)
    # As complex numbers, points are turned in one plane after another.
    ahead_m, left_m, above_m = np.moveaxis(limbs_m[..., -1, :], -1, 0)
    rolled = (left_m + 1j * above_m) * np.exp(1j * rolls)
    ahead_m = ahead_m * np.cos(pitches) + rolled.imag * np.sin(pitches)
    on_floor = x_m + 1j * y_m + (ahead_m + 1j * rolled.real) * np.exp(1j * headings)
    lowest_m = np.minimum(knees_m.min(axis=(1, 2)), bellies_m.min(axis=1))
    return np.array([on_floor.real, on_floor.imag, feet_m]), lowest_m


def _clearances_m(soles_m: Array, cycles: int) -> Array:
    """A foot swings while it crosses the floor faster than it does on average."""
    heights_m = soles_m[2, :, 1:]
    if (ticks := heights_m.shape[1]) < cycles:  # it fell at once
        return np.zeros_like(soles_m[2, :, 0])
    moves_m = np.hypot(*np.diff(soles_m[:2], axis=2))
    swings_m = np.where(moves_m > moves_m.mean(axis=1, keepdims=True), heights_m.clip(0), 0)
    tops_m = np.maximum.reduceat(swings_m, np.arange(cycles) * ticks // cycles, axis=1)
    lowest_m: Array = tops_m.min(axis=1)
    return lowest_m
