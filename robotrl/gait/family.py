"""A robot's gait family: the cycle of joint angles that each set of parameters gives."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from robotrl.body.description import Body, Playback
from robotrl.body.kinematics import Kinematics
from robotrl.errors import InputError
from robotrl.gait.cycle import Cycle, whole_frames
from robotrl.gait.demand import Demand
from robotrl.gait.domain import Domain
from robotrl.gait.footpath import FootPaths
from robotrl.gait.gait import Gait
from robotrl.gait.nominal_speed import FootMotion, motion_of_feet, push_speed_m_s
from robotrl.gait.parameters import Parameter, latin_hypercube, scaled_parameters, with_bounds

FRAMES = 48
_REACH_TOLERANCE_M = 0.0002
_BOUNDS_SCALES = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3)
_PROBES = 60
_MOST_FAILURES = 21
_known_scales: dict[tuple[str, Playback | None], float] = {}


class Unwalkable(InputError):
    """The gait is beyond the legs' reach or the servos' speed and strength."""


class GaitFamily:
    """Every gait that the parameters describe, whether or not a search may reach it."""

    def __init__(self, body: Body, playback: Playback | None = None) -> None:
        self.body, self.playback = body, playback or body.playback
        self.kinematics = Kinematics(body)
        self.paths = FootPaths(self.kinematics)
        self.demand = Demand(body, self.kinematics)

    def played_by(self, playback: Playback | None) -> Self:
        """The same family, on a board that keeps these frames."""
        family = copy(self)
        family.playback = playback
        return family

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """The parameters, with any bounds that the robot file sets."""
        return self._with_own_bounds(self.usual_parameters)

    @cached_property
    def level_parameters(self) -> tuple[Parameter, ...]:
        """The same with no forward lean, for going backwards and turning on the spot."""
        level = scaled_parameters(self.body, self.kinematics, self._bounds_scale, leans=False)
        return self._with_own_bounds(level)

    def wide_parameters(self, leans: bool = True) -> tuple[Parameter, ...]:
        """For a design: each bound moved out by half its range, but for the robot file's own."""
        usual = scaled_parameters(self.body, self.kinematics, self._bounds_scale, leans)
        return self._with_own_bounds(tuple(map(self.domain.widened, usual)))

    def _with_own_bounds(self, parameters: tuple[Parameter, ...]) -> tuple[Parameter, ...]:
        bounds = self.body.bounds
        for name, ends in bounds.items():
            if problem := self.domain.fault_in_bounds(name, ends):
                raise InputError(f"{self.body.name}'s robot file, parameters, {name}: {problem}")
        return with_bounds(parameters, bounds)

    @cached_property
    def usual_parameters(self) -> tuple[Parameter, ...]:
        """The parameters, with the widest bounds within which most gaits are walkable."""
        return scaled_parameters(self.body, self.kinematics, self._bounds_scale)

    @cached_property
    def _bounds_scale(self) -> float:
        key = repr(self.body.mechanics), self.playback
        if key not in _known_scales:  # a command makes several families of one robot
            _known_scales[key] = self._largest_bounds_scale()
        return _known_scales[key]

    def _largest_bounds_scale(self) -> float:
        for bounds_scale in _BOUNDS_SCALES:
            parameters = scaled_parameters(self.body, self.kinematics, bounds_scale)
            if cause := self.objection(Gait.starting(parameters)):
                continue
            if not self.probe(parameters, _PROBES, _MOST_FAILURES):
                return bounds_scale
            cause = "too many gaits near the standing pose are beyond its reach, limits or servos"
        raise InputError(
            f"{self.body.name} cannot walk: {cause}. In the robot file, check the servo, the "
            "masses, and that stand_deg bends the legs and lies well inside the limits."
        )

    @cached_property
    def domain(self) -> Domain:
        """The values that describe a gait of this robot at all."""
        names = [parameter.name for parameter in self.usual_parameters]
        return Domain(self.body.name, names, self.kinematics.leg_length_m, self.paths)

    @property
    def start(self) -> Gait:
        """The formula's cautious trot, from which the twins choose the one that is walked."""
        return Gait.starting(self.parameters)

    @property
    def level_start(self) -> Gait:
        """The same with no forward lean."""
        return Gait.starting(self.level_parameters)

    @property
    def half_track_m(self) -> float:
        """Half the distance between the left and the right feet."""
        return float(np.ptp(self.kinematics.standing_feet[:, 1])) / 2

    def nominal_speed_m_s(self, gait: Gait) -> float:
        """The speed of its whole stride, if the feet neither slipped nor lagged."""
        return self._straight_motion(gait).speed_m_s if gait.waveform else push_speed_m_s(gait)

    def top_speed_m_s(self, gait: Gait) -> float:
        """The most that its strides could give the body: see `FootMotion.top_m_s`."""
        if gait.waveform:
            return self._straight_motion(gait).top_m_s
        return push_speed_m_s(gait) * max(2 * gait["duty"], 1)

    def _straight_motion(self, gait: Gait) -> FootMotion:
        feet = self.paths.feet(gait.going(1.0).turned(0.0), np.arange(FRAMES) / FRAMES)
        return motion_of_feet(self.kinematics, feet, gait.period_s)

    def cycle(self, gait: Gait, forward: float = 1.0, turn: float = 0.0) -> Cycle:
        """Works out the joint angles, and checks the whole cycle. Raises `Unwalkable`.

        `forward` scales the stride (negative walks backwards) and `turn` adds to the skew
        (positive turns left), so `forward=0, turn=1` turns on the spot.
        """
        if fault := self.paths.fault_in(gait.waveform):
            raise Unwalkable(fault)
        frames = whole_frames(gait.period_s, self.playback) if self.playback else FRAMES
        feet = self.paths.feet(gait, np.arange(frames) / frames, forward, turn)
        if legs := self.paths.collision(feet, self.body.legs[0].foot_radius_m):
            first, second = (self.body.legs[leg].name for leg in legs)
            raise Unwalkable(f"{first} would kick {second}")
        angles, misses_m = self.kinematics.solve(feet)
        if misses_m.max() > _REACH_TOLERANCE_M:
            leg = self.body.legs[misses_m.max(axis=0).argmax()]
            raise Unwalkable(f"{leg.name} is {misses_m.max() * 1000:.1f} mm short of its foot path")
        return self.playable(Cycle(angles, gait.period_s))

    def playable(self, cycle: Cycle) -> Cycle:
        """Rounds any cycle as this robot would play it, and checks it. Raises `Unwalkable`."""
        played = cycle.rounded(self.playback) if self.playback else cycle
        if objection := self.demand.objection(played):
            raise Unwalkable(objection)
        return played

    def objection(self, gait: Gait) -> str | None:
        """Says why the robot cannot walk the gait for minutes on end, if there is a reason."""
        try:
            return self.demand.overheating(self.cycle(gait))
        except Unwalkable as error:
            return str(error)

    def as_played(self, gait: Gait, period: Parameter | None = None) -> Gait:
        """Rounds the period to whole frames, keeping it within `period`'s bounds if it was."""
        if self.playback is None:
            return gait
        period_s, frame_s = gait.period_s, self.playback.frame_s
        if period and period.low <= period_s <= period.high and period.high - period.low > frame_s:
            period_s = min(max(period_s, period.low + frame_s / 2), period.high - frame_s / 2)
        return gait.timed(round(whole_frames(period_s, self.playback) * frame_s, 6))

    def probe(self, parameters: Sequence[Parameter], gaits: int, most_failures: int) -> str | None:
        """Tries gaits from all over these bounds. If too many fail, says why the last did."""
        failures = 0
        for point in latin_hypercube(gaits, len(parameters), np.random.default_rng(0)):
            places = zip(parameters, point, strict=True)
            gait = Gait({each.name: each.at(place) for each, place in places})
            objection = self.objection(self.as_played(gait, parameters[0]))
            failures += objection is not None
            if failures > most_failures:
                return objection
        return None
