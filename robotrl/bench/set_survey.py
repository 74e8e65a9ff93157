"""A gait set's run: it walks the anchors that a twin designed, to learn what they really do."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from robotrl.bench.journal.records import BenchConfig, Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import DesignedGait, GaitSetSpec
from robotrl.bench.journal.storage import Journal
from robotrl.bench.measure.sensor import BLIND_TO
from robotrl.bench.plan import Plan, Task
from robotrl.body.kinematics import Array
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait_set import Anchor, Command, GaitSet
from robotrl.gait.named import NamedGait
from robotrl.gait.set_order import ordered, travel_sign
from robotrl.hal.robot import RAMP_IN_S, RAMP_OUT_S

_MOST_TURN_RAD = math.radians(75)  # in a walk, or the distance ahead says little of the speed
# Standard deviations, as shares: of the twin's error in all gaits, in like ones and in one alone.
_COMMON, _ALIKE, _OWN = 0.3, 0.08, 0.06
_DRIFT = 0.05  # of the top speed or turn, that a robot may add to every gait
_READING, _LEAST_READING = 0.07, 0.01  # of a walk's own figure, and of the top one
_VEER_RAD_M = math.radians(10)  # from one walk to the next
_BY_EYE_RAD = math.radians(5)  # in the turn of a whole walk


class SetSurvey(Plan):
    """Walks the least walked anchor next, the gentlest first, and none that a fall rules out."""

    def next_task(self, journal: Journal) -> Task | None:
        run = journal.run
        if is_surveyed(run):
            return None
        gaits = _to_walk(run)
        top_m_s, top_rad_s = _tops(gaits)

        def turn_in_line(gait: DesignedGait) -> tuple[int, float, float]:
            # Left and right follow each other, so that a cable winds and unwinds.
            size = abs(gait.forward_m_s) / top_m_s + abs(gait.turn_rad_s) / top_rad_s
            return len(walks_of(run, gait)), abs(gait.parameters.turn_share) > 0, round(size, 1)

        gait = min(gaits, key=turn_in_line)
        turning_s = _MOST_TURN_RAD / max(abs(gait.turn_rad_s), 1e-3) - RAMP_IN_S / 2
        return Task("search", NamedGait("anchor", gait.parameters), longest_s=turning_s)


def is_surveyed(run: Run) -> bool:
    return not (run.is_searching and _to_walk(run))


def is_followed(gait: DesignedGait, config: BenchConfig) -> bool:
    """Whether the sensor can follow the gait. One that it cannot is never walked."""
    return config.measure not in BLIND_TO.get(travel_sign(gait.parameters), ())


def _to_walk(run: Run) -> list[DesignedGait]:
    return [gait for column in standing(run) for gait in column if is_followed(gait, run.config)]


def designed(run: Run) -> Sequence[Sequence[DesignedGait]]:
    assert isinstance(run.spec, GaitSetSpec)
    return run.spec.columns


def walks_of(run: Run, gait: DesignedGait) -> list[Trial]:
    return [trial for trial in run.scored["search"] if trial.gait == gait.parameters]


def standing(run: Run) -> list[list[DesignedGait]]:
    """The columns, less each anchor that fell or was rejected, and all that lie beyond one."""
    columns = designed(run)
    failed = [
        gait
        for column in columns
        for gait in column
        if any(trial.outcome != "walked" for trial in walks_of(run, gait))
    ]
    return [[g for g in column if not any(_is_beyond(g, f) for f in failed)] for column in columns]


def measured_set(run: Run, family: GaitFamily | None = None) -> GaitSet:
    """The twin's figures, corrected by the walks. Raises `Unwalkable` if too little is left."""
    columns = standing(run)
    if not any(columns):
        raise Unwalkable("no gait is left")
    gaits = [gait for column in columns for gait in column]
    walks = [(gait, trial) for gait in gaits for trial in walks_of(run, gait)]
    top_m_s, top_rad_s = _tops(gaits)
    places = np.array([(g.forward_m_s / top_m_s, g.turn_rad_s / top_rad_s) for g in gaits])
    speeds = [
        (gaits.index(gait), reading[0] / top_m_s, reading[1] / top_m_s)
        for gait, trial in walks
        if _shows_speed(run, gait)
        if (reading := _speed_m_s(gait, trial, top_m_s))
    ]
    turns = [
        (gaits.index(gait), trial.turn_rad_s / top_rad_s, _turn_doubt(run, gait, trial) / top_rad_s)
        for gait, trial in walks
        if trial.turn_rad_s is not None
    ]
    motions = zip(_corrected(places, 0, speeds), _corrected(places, 1, turns), strict=True)
    anchors = iter(
        _anchor(run, family or run.space.family, gait, Command(forward * top_m_s, turn * top_rad_s))
        for gait, (forward, turn) in zip(gaits, motions, strict=True)
    )
    return ordered([[next(anchors) for _ in column] for column in columns])


def _anchor(run: Run, family: GaitFamily, gait: DesignedGait, motion: Command) -> Anchor:
    walks = walks_of(run, gait)
    heats = [trial.servo_heat for trial in walks if trial.servo_heat is not None]
    powers_w = [trial.power_w for trial in walks if trial.power_w is not None]
    return Anchor(
        round(motion.forward_m_s, 4),
        round(motion.turn_rad_s, 4),
        gait.parameters,
        family.cycle(gait.parameters),
        fmean(heats or [gait.servo_heat]),
        fmean(powers_w or [gait.power_w]),
    )


def _is_beyond(gait: DesignedGait, failed: DesignedGait) -> bool:
    """Whether it goes as hard as the other, or harder, in each way that the other goes."""
    forward, skew = failed.parameters.direction, failed.parameters.turn_share
    spins = abs(forward) < abs(skew) / 2
    as_fast = spins or not forward or gait.forward_m_s / failed.forward_m_s > 0.8
    as_sharp = not skew or gait.turn_rad_s / failed.turn_rad_s > 0.6
    return as_fast and as_sharp


def _tops(gaits: Sequence[DesignedGait]) -> tuple[float, float]:
    return (
        max((abs(gait.forward_m_s) for gait in gaits), default=0) or 1.0,
        max((abs(gait.turn_rad_s) for gait in gaits), default=0) or 1.0,
    )


def _speed_m_s(gait: DesignedGait, trial: Trial, top_m_s: float) -> tuple[float, float] | None:
    """The speed along its own heading, and the doubt in that, from the progress along the first."""
    turn_rad_s = gait.turn_rad_s if trial.turn_rad_s is None else trial.turn_rad_s
    steady_s = RAMP_IN_S / 2, trial.stride_time_s - RAMP_OUT_S / 2
    headings_rad = turn_rad_s * np.linspace(*steady_s, 16)
    along, across = np.cos(headings_rad).mean(), np.sin(headings_rad).mean()
    if along < 0.3:
        return None
    speed_m_s = (trial.speed_m_s + gait.left_m_s * across) / along
    sliding_m_s = _DRIFT * top_m_s * across
    doubt_m_s = math.hypot(_READING * trial.speed_m_s, _LEAST_READING * top_m_s, sliding_m_s)
    return speed_m_s, doubt_m_s / along


def _shows_speed(run: Run, gait: DesignedGait) -> bool:
    """A turning robot loses the wall's echo before it is in its stride."""
    return run.config.measure != "range" or not gait.parameters.turn_share


def _turn_doubt(run: Run, gait: DesignedGait, trial: Trial) -> float:
    is_by_eye = run.config.by_hand and trial.sway_rad is None
    least_rad_s = _BY_EYE_RAD / trial.stride_time_s if is_by_eye else math.radians(1)
    return math.hypot(_VEER_RAD_M * gait.forward_m_s, _READING * gait.turn_rad_s, least_rad_s)


def _corrected(places: Array, axis: int, readings: list[tuple[int, float, float]]) -> list[float]:
    """One figure of every anchor, given readings of some: a Gaussian process's mean.

    A reading is an anchor's number, a value and its doubt. So each walk also corrects the anchors
    that are like its own, and no single misread tape decides one.
    """
    twins = places[:, axis]
    if not readings:
        return [float(figure) for figure in twins]
    alike = np.exp(-np.square(places[:, None] - places).sum(axis=-1) / (2 * 0.5**2))
    own = np.eye(len(places))
    prior = np.outer(twins, twins) * (_COMMON**2 + _ALIKE**2 * alike + _OWN**2 * own)
    prior += _DRIFT**2 * (alike + 0.2 * own)
    numbers, values, doubts = map(np.array, zip(*readings, strict=True))
    among = prior[np.ix_(numbers, numbers)] + np.diag(doubts**2)
    shifts = prior[:, numbers] @ np.linalg.solve(among, values - twins[numbers])
    return [float(figure) for figure in twins + shifts]
