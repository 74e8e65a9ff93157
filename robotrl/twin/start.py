"""Chooses a robot's cautious starting gait, by walking it in rough twins."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from robotrl.bench.progress_meter import ProgressMeter
from robotrl.body.description import Body
from robotrl.body.motor import Array
from robotrl.files import cache
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.parameters import Bounds, Parameter, goes_forwards, starting_at, with_bounds
from robotrl.gait.remedies import remedies
from robotrl.twin.engines import quickest_engine
from robotrl.twin.forecast import Forecast
from robotrl.twin.population import ROUGH, TwinSpec, plausible_twins, population_of
from robotrl.twin.randomise import robot_seed, servo_scales
from robotrl.twin.walk_summary import QuickWalk
from robotrl.twin.world import load_world

_PLAUSIBLE, _WORN, _CROOKED = 12, 4, 40  # twins
# A robot that rocks on a long diagonal may trip over a front corner. These flaws make that several
# times as likely, so that a few twins show what only one worn robot in a hundred would do.
_CROOKEDNESS = {"joint_offset_sd_deg": 4.0, "friction": 0.7}
_WALK_S, _BRIEF_S = 5.0, 2.5  # rocking and sagging build up over several cycles
_ROUNDS, _MOST_ROUNDS = 5, 16  # it goes on while a cool gait still topples a crooked twin
_HARDEST, _MOST_TILTED = 2, 12
_COST_BY_TILT = (0.9, 1.8), (0.0, 0.3)  # of a crooked twin, by its tilt over the steady one

# A spin rocks from corner to corner, so a robot's flaws can topple it from less tilt in the twin.
_STEADY_RAD, _STEADY_SPIN_RAD = math.radians(19), math.radians(14)
_LEAST_SHARES = {1: 0.5, -1: 0.3, 0: 0.08}  # of the feet's speed, in any twin, by direction
_KEPT_SPEED = 0.85  # of the formula's
_CLEARANCE = 0.005  # of a leg's length
_NEAR_ENOUGH = 0.1  # a cost that is not worth another round
_PROGRESS = 0.8  # once a gait would do, a round that leaves more of its cost is the last
_MOST_FALLS = 0.1  # of the twins. Beyond it, a robot has no start


class Start(BaseModel):
    """The best starting gait that was found."""

    gait: Gait
    fault: str | None = None  # why no robot should walk even this

    def required(self) -> Gait:
        if self.fault:
            raise Unwalkable(self.fault)
        return self.gait


_known: dict[str, Start] = {}


def cautious_start(family: GaitFamily, bounds: Bounds | None = None) -> Start:
    """The formula's gait if it is sound in the twins, or else a sound one near it.

    `bounds` replace the robot's own, and may ask for going backwards or turning on the spot.
    """
    bounds, usual = bounds or {}, family.parameters
    asked = with_bounds(usual, bounds)
    if not goes_forwards(asked):
        way = [each for each in asked if each.name in Gait().on_the_spot()]
        usual = with_bounds(family.level_parameters, {p.name: (p.low, p.high) for p in way})
    start = _remembered(family, usual)
    bounded = with_bounds(starting_at(usual, start.gait), bounds)
    is_inside = Gait.starting(bounded) == start.gait
    return start if is_inside else _remembered(family, bounded)


def _remembered(family: GaitFamily, parameters: Sequence[Parameter]) -> Start:
    forecast, body = Forecast(family), family.body
    if forecast.shortfall:
        return Start(gait=Gait.starting(parameters))
    basis = body.mechanics, repr((parameters, family.playback)), quickest_engine()
    path = cache.user_file("start", *basis)
    if path.name not in _known:
        if (start := cache.load(path, Start)) is None:
            start = _Search(family, parameters, forecast).best()
            cache.keep(path, start)
        _known[path.name] = start
    return _known[path.name]


def _rough_twins(body: Body) -> list[TwinSpec]:
    """Plausible twins, worn ones, and those with the softest and the stiffest servos."""
    rng, ideal, worn = np.random.default_rng(0), load_world("ideal"), load_world("worn")
    strengths = "servo_torque_scale", "servo_speed_scale"
    softest = servo_scales(body, lambda key: key not in strengths)
    stiffest = servo_scales(body, lambda key: key in strengths)
    return [
        *plausible_twins(body, _PLAUSIBLE, seed=1, **ROUGH),
        *(TwinSpec(worn, robot_seed(rng)) for _ in range(_WORN)),
        *(TwinSpec(ideal.model_copy(update=scales), 0) for scales in (softest, stiffest)),
    ]


def _crooked_twins() -> list[TwinSpec]:
    rng, crooked = np.random.default_rng(1), load_world("worn").model_copy(update=_CROOKEDNESS)
    return [TwinSpec(crooked, robot_seed(rng)) for _ in range(_CROOKED)]


class _Tried(NamedTuple):
    gait: Gait
    crooked: list[QuickWalk]  # in each crooked twin
    walks: list[QuickWalk]  # in the others
    strain: float = 0.0  # its heat, as a share of what a kept gait may have


class _Search:
    """Tries every remedy in simplified physics, and the best in the engine, until one is sound."""

    def __init__(
        self, family: GaitFamily, parameters: Sequence[Parameter], forecast: Forecast
    ) -> None:
        self._family, self._parameters, self._forecast = family, parameters, forecast
        self._population, self._twins = population_of(family.body), _rough_twins(family.body)
        self._crooked, self._formula = _crooked_twins(), Gait.starting(parameters)
        self._nominal_m_s = family.nominal_speed_m_s(self._formula)
        self._steady_rad = _STEADY_SPIN_RAD if self._formula.spins else _STEADY_RAD
        self._least_share = _LEAST_SHARES[int(np.sign(self._formula.direction))]
        self._seen: set[Gait] = set()
        self._usual_share = 0.0
        self._meter, self._tried = ProgressMeter(), 0

    def best(self) -> Start:
        if (cycle := self._cycle(self._formula)) is None:  # whoever walks it is told why
            return Start(gait=self._formula)
        best = latest = self._walked(self._formula, cycle)._replace(strain=self._strain(cycle))
        self._usual_share = _KEPT_SPEED * min(float(np.median(self._shares(best.walks))), 1)
        for done in range(_MOST_ROUNDS):
            trips = best.strain <= 1 and any(walk.fell for walk in best.crooked)
            if self._cost(best) <= _NEAR_ENOUGH or (done >= _ROUNDS and not trips):
                break
            latest = self._next(latest)
            has_stalled = self._cost(latest) > _PROGRESS * self._cost(best)
            best = min(best, latest, key=self._cost)
            if has_stalled and self._would_do(best):
                break
        return Start(gait=best.gait, fault=self._fault(best))

    def _next(self, latest: _Tried) -> _Tried:
        """The first remedy that helps, or else the least bad, which may lead to one that does."""
        failures = []
        for gait, cycle in self._promising(latest).items():
            tried = self._walked(gait, cycle)
            if self._cost(tried) < self._cost(latest):  # heat takes longest to judge
                tried = tried._replace(strain=self._strain(cycle))
                if self._cost(tried) < self._cost(latest):
                    return tried
            failures.append((tried, cycle))
        if not failures:
            return latest
        tried, cycle = min(failures, key=lambda each: self._cost(each[0]))
        return tried._replace(strain=self._strain(cycle))

    def _promising(self, best: _Tried) -> dict[Gait, Cycle]:
        """The two remedies that do best in this gait's hardest twins, and both together."""
        order = np.argsort(-self._unsoundness(best.walks), kind="stable")
        places = [*order[:_HARDEST], order[len(order) // 2]]
        tilted = np.argsort([-walk.max_tilt_rad for walk in best.crooked], kind="stable")
        twins = [self._crooked[place] for place in tilted[:_MOST_TILTED]]
        twins += [self._twins[place] for place in places]
        options = self._untried(remedies(best.gait, self._parameters))
        self._count(len(options))
        rows = self._population.walk_roughly([twins], [*options.values()], _BRIEF_S)
        heat = sum(best.walks[place].heats.max() for place in places)

        costs = {}
        for gait, row in zip(options, rows, strict=True):
            strain = best.strain * sum(walk.heats.max() for walk in row[_MOST_TILTED:]) / heat
            costs[gait] = self._cost(_Tried(gait, row[:_MOST_TILTED], row[_MOST_TILTED:], strain))
        ranked = sorted(costs, key=costs.__getitem__)[:2]
        both = [best.gait.blended(one.blended(other, 0.5), 2) for one, other in pairwise(ranked)]
        return self._untried([*ranked[:1], *both, *ranked[1:]])

    def _untried(self, gaits: Iterable[Gait]) -> dict[Gait, Cycle]:
        """The new ones that the robot can walk, once they are brought within the bounds."""
        inside = (Gait.starting(starting_at(self._parameters, gait)) for gait in gaits)
        cycles = {gait: self._cycle(gait) for gait in inside if gait not in self._seen}
        return {gait: cycle for gait, cycle in cycles.items() if cycle}

    def _walked(self, gait: Gait, cycle: Cycle) -> _Tried:
        self._seen.add(gait)
        self._count(1)
        crooked = self._population.walk(self._crooked, [cycle] * _CROOKED, _BRIEF_S)
        walks = self._population.walk(self._twins, [cycle] * len(self._twins), _WALK_S)
        return _Tried(gait, crooked, walks)

    def _count(self, gaits: int) -> None:
        self._meter.show(f"Choosing a starting gait, once for this robot: {self._tried} tried.")
        self._tried += gaits

    def _cost(self, tried: _Tried) -> float:
        """0 if the gait is sound. A fall or heat outweighs a loss of speed or a scuffing foot."""
        slowness = max(self._usual_share - np.median(self._shares(tried.walks)), 0)
        lost_m_s = self._nominal_m_s - self._family.nominal_speed_m_s(tried.gait)
        slowness += lost_m_s / self._nominal_m_s if lost_m_s > 0 else 0
        clearance_m = np.median([walk.clearances_m for walk in tried.walks], axis=0).min()
        scuffing = 1 - clearance_m / (_CLEARANCE * self._family.kinematics.leg_length_m)
        overheating = 1 + 10 * math.log(tried.strain) if tried.strain > 1 else 0
        faults = overheating + 3 * slowness + 0.1 * max(scuffing, 0) + self._lurching(tried)
        return float(self._unsoundness(tried.walks).sum() + faults)

    def _lurching(self, tried: _Tried) -> float:
        tilts = [walk.max_tilt_rad / self._steady_rad for walk in tried.crooked]
        return float(np.interp(tilts, *_COST_BY_TILT).sum())

    def _would_do(self, tried: _Tried) -> bool:
        is_steady = all(walk.max_tilt_rad <= self._steady_rad for walk in tried.walks)
        is_steady &= not any(walk.fell for walk in tried.crooked)
        gets_on = self._shares(tried.walks).min() >= self._least_share / 2
        return bool(is_steady and gets_on and tried.strain <= 1)

    def _unsoundness(self, walks: Sequence[QuickWalk]) -> Array:
        """For each walk, 0 if it is steady and goes its way."""
        tilts = np.array([walk.max_tilt_rad / self._steady_rad - 1 + walk.fell for walk in walks])
        lags = self._least_share - self._shares(walks)
        unsoundness: Array = 3 * tilts.clip(0) + 2 * lags.clip(0)
        return unsoundness

    def _shares(self, walks: Sequence[QuickWalk]) -> Array:
        """Each walk's speed along the way that it should go, as a share of the formula's feet's."""
        way = self._nominal_m_s * np.array([self._formula.direction, self._formula.turn_share])
        if not way.any():
            return np.ones(len(walks))
        track_m = self._family.half_track_m
        motions = np.array([(walk.forward_m_s, walk.turn_rad_s * track_m) for walk in walks])
        shares: Array = motions @ way / (way @ way)
        return shares

    def _cycle(self, gait: Gait) -> Cycle | None:
        with suppress(Unwalkable):
            return self._family.cycle(self._family.as_played(gait))
        return None

    def _strain(self, cycle: Cycle) -> float:
        return max(self._forecast.strain(cycle), self._forecast.judged_strain(cycle, {}))

    def _fault(self, best: _Tried) -> str | None:
        falls, twins = sum(walk.fell for walk in best.walks), len(best.walks)
        if falls > _MOST_FALLS * twins:
            outcome = f"falls in {falls} of {twins} twins"
        elif np.median(self._shares(best.walks)) <= 0:
            outcome = "goes the wrong way in most twins"
        else:
            return None
        if best.strain > 1:
            heats = np.mean([walk.heats for walk in best.walks], axis=0)
            joint = self._family.body.joint_names[heats.argmax()]
            cause = (
                f"The servos give way under the robot's weight, {joint} most. Check the servo and "
                "the masses in the robot file. As described, it needs stronger servos, less weight "
                "or straighter legs in stand_deg"
            )
        else:
            cause = (
                "The servos are strong enough, but the robot does not keep its balance. Check "
                "centre_of_mass_m in the robot file, or give it a lower or wider stand_deg"
            )
        return (
            f"No starting gait was found: the best {outcome}. {cause}. Any --param, or "
            "`parameters` in the robot file, may also be too narrow."
        )
