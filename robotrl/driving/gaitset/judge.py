"""Judges the gaits of a set, and the blends between them, by walking them in twins."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from robotrl.bench.trial import EffortForecast
from robotrl.body.kinematics import Array
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.gait_set import Anchor, GaitSet, Weights
from robotrl.twin.walk_summary import QuickWalk

SPIN_RAD_S = math.radians(70)
FEEBLE, _FEEBLE_COST = 0.1, 10.0  # or a spin that barely turns would win, by not wandering
_MOST_TILT_RAD = math.radians(20)  # in the usual twin
# In the rough twins. A gait on the spot rocks from corner to corner, and so topples from less.
_STEADY_RAD, _STEADY_SPOT_RAD, _TIPPING_RAD = np.radians([19, 15, 26])
_HARDEST = 3  # of those twins, in which a blend is walked
_SURELY_COOL = 0.8  # by the quick estimate, which may be a sixth too low
# What a search gives up of its motion: for the top gait's whole power, for a radian of sway, and
# for a radian of tilt past steady.
_POWER_COST, _SWAY_COST, _ROCKING_COST = 0.25, 1.5, 6.0
_WARM, _HEAT_COST = 0.87, 2.0  # a blend or a curve may run hotter than its straight anchors


class SetTwins(NamedTuple):
    """Each walks a cycle: briefly in a twin with no flaw, and at length in some with many.

    `rough` takes the places of the twins that are to walk, or None for all.
    """

    usual: Callable[[Cycle], QuickWalk]
    rough: Callable[[Cycle, Sequence[int] | None], Sequence[QuickWalk]]


@dataclass(frozen=True, eq=False)
class ScoredAnchor(Anchor):
    """An anchor with the figures of the usual twin."""

    left_m_s: float = 0.0
    cost: float = math.inf


class TargetMotion(NamedTuple):
    """The motion that a search is after, and the straight anchors that it must blend well with."""

    forward_m_s: float = 0.0
    turn_rad_s: float = 0.0
    neighbours: tuple[ScoredAnchor, ...] = ()


class Judge:
    """Measures gaits against the given one, which may itself tilt and heat as much as it does.

    With a `forecast`, every gait stays cool for ever. Without one, `drive` must govern them.
    """

    def __init__(
        self, family: GaitFamily, gait: Gait, twins: SetTwins, forecast: EffortForecast | None
    ) -> None:
        self._family, self._twins, self._forecast = family, twins, forecast
        given = self._anchor(gait)[0]
        self._given_rad = self._tilts_rad(given.cycle)
        self.measure_by(given)

    def measure_by(self, top: Anchor) -> None:
        """Makes this gait's speed, power and heat the scales of all costs."""
        self.top_m_s, self._top_w = max(top.forward_m_s, 1e-3), top.power_w or 1.0
        self._warm = max(_WARM, self._heat(top))

    def is_warm(self, anchor: Anchor) -> bool:
        return self._heat(anchor) > self._warm

    def best(
        self, gaits: Iterable[Gait], wanted: TargetMotion, best: ScoredAnchor | None = None
    ) -> ScoredAnchor | None:
        """Makes the quick walks first, so that few gaits need the slow ones."""
        walked = []
        for gait in gaits:
            with suppress(Unwalkable):
                anchor, usual = self._anchor(gait)
                if usual.max_tilt_rad <= _MOST_TILT_RAD:
                    walked.append(replace(anchor, cost=self._cost(usual, wanted)))
        for anchor in sorted(walked, key=lambda each: each.cost):
            with suppress(Unwalkable):
                best = self._tried(anchor, wanted, best.cost if best else math.inf) or best
        return best

    def is_fit(self, blend: Cycle, weights: Weights) -> bool:
        """Whether it can be played, stays cool, and comes near to toppling no rough twin."""
        with suppress(Unwalkable):
            self._require_playable(blend)
            tilts_rad = np.max([self._tilts_rad(anchor.cycle) for anchor, _ in weights], axis=0)
            most_rad = self._given_rad.clip(_TIPPING_RAD)
            if len(weights) > 1:
                hardest = np.argsort(most_rad - tilts_rad, kind="stable")[:_HARDEST].tolist()
                tilts_rad, most_rad = self._tilts_rad(blend, hardest), most_rad[hardest]
            return bool((tilts_rad <= most_rad).all())
        return False

    def blending_cost(self, first: ScoredAnchor, second: ScoredAnchor) -> float:
        """How far the blend halfway between two gaits is from the speed halfway between."""
        pair = sorted((first, second), key=lambda anchor: anchor.forward_m_s)
        halfway_m_s = (first.forward_m_s + second.forward_m_s) / 2
        blend = GaitSet((tuple(pair),)).cycle(halfway_m_s, 0.0)
        self._require_playable(blend)
        walk = self._twins.usual(blend)
        if walk.max_tilt_rad > _MOST_TILT_RAD:
            return math.inf
        return abs(walk.forward_m_s - halfway_m_s) / max(abs(halfway_m_s), 0.15 * self.top_m_s) / 2

    def _anchor(self, gait: Gait) -> tuple[ScoredAnchor, QuickWalk]:
        gait = self._family.as_played(self._family.domain.clipped(gait))
        cycle = self._family.cycle(gait)
        walk = self._twins.usual(cycle)
        figures = float(walk.heats.max()), walk.power_w, walk.left_m_s
        return ScoredAnchor(walk.forward_m_s, walk.turn_rad_s, gait, cycle, *figures), walk

    def _tried(
        self, tried: ScoredAnchor, wanted: TargetMotion, to_beat: float
    ) -> ScoredAnchor | None:
        """Adds to a gait's cost in the usual twin, and gives up as soon as it cannot win."""
        if tried.cost >= to_beat:
            return None
        costs = [self._cost(walk, wanted) for walk in self._twins.rough(tried.cycle, None)]
        cost = max(tried.cost, float(np.median(costs)))
        steady_rad = self._given_rad.clip(_STEADY_RAD if wanted.forward_m_s else _STEADY_SPOT_RAD)
        rocking_rad = (self._tilts_rad(tried.cycle) - steady_rad).clip(0)
        if (cost := cost + _ROCKING_COST * math.sqrt(np.square(rocking_rad).mean())) >= to_beat:
            return None
        if (cost := cost + _HEAT_COST * max(self._heat(tried) - self._warm, 0)) >= to_beat:
            return None
        for neighbour in wanted.neighbours:
            if (cost := cost + self.blending_cost(tried, neighbour)) >= to_beat:
                return None
        return replace(tried, cost=cost) if self._stays_cool(tried.cycle) else None

    def _cost(self, walk: QuickWalk, wanted: TargetMotion) -> float:
        # A turn on the spot is judged by how little it wanders, and a walk mostly by its speed.
        least_m_s = (0.4 if wanted.turn_rad_s else 0.15) * self.top_m_s
        scale_m_s = max(abs(wanted.forward_m_s), least_m_s)
        miss = math.hypot(
            (walk.forward_m_s - wanted.forward_m_s) / scale_m_s,
            walk.left_m_s / scale_m_s / 2,
            (walk.turn_rad_s - wanted.turn_rad_s) / SPIN_RAD_S,
        )
        if wanted.turn_rad_s and not wanted.forward_m_s:
            miss += _FEEBLE_COST * max(1 - walk.turn_rad_s / wanted.turn_rad_s / FEEBLE, 0)
        return miss + _POWER_COST * walk.power_w / self._top_w + _SWAY_COST * walk.sway_rad

    def _require_playable(self, cycle: Cycle) -> None:
        played = self._family.playable(cycle)
        if self._forecast:
            self._forecast.require_cool(played)

    def _stays_cool(self, cycle: Cycle) -> bool:
        """By the rule for any gait that is kept. It is slow, so a clear case is spared it."""
        forecast = self._forecast
        if forecast is None or forecast.strain(cycle) <= _SURELY_COOL:
            return True
        self._require_playable(cycle)
        return forecast.stays_cool(cycle, {})

    def _heat(self, anchor: Anchor) -> float:
        return self._forecast.strain(anchor.cycle) if self._forecast else anchor.servo_heat or 0.0

    def _tilts_rad(self, cycle: Cycle, places: Sequence[int] | None = None) -> Array:
        """In the rough twins. All falls count alike, however far over they were stopped."""
        walks = self._twins.rough(cycle, places)
        return np.array([math.pi / 4 if walk.fell else walk.max_tilt_rad for walk in walks])
