"""Grows one gait into the anchors of a gait set, by small searches in twins.

Soft servos make a good gait lean, so that it drags its feet if it is merely reversed or turned.
Each row of the set therefore gets a stance and a period of its own.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from robotrl.bench.trial import EffortForecast
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.gait_set import Anchor, GaitSet, Weights
from robotrl.gait.parameters import balancing_offset_m
from robotrl.gait.remedies import remedies
from robotrl.gait.set_leeway import Leeway
from robotrl.gait.set_order import keeping_pace, travel_sign

_BACKWARD, _SLOWER = -0.6, (0.64, 0.36, 0.16)  # shares of the top speed
_SPIN_RAD_S = math.radians(70)
_CURVE = 0.45  # of the turn on the spot
_LEAST = 0.04  # of the top speed or the wanted spin; less is no motion worth an anchor
_FEEBLE, _FEEBLE_COST = 0.1, 10.0  # or a spin that barely turns would win, by not wandering
_MOST_TILT_RAD = math.radians(20)
# What a search gives up of its motion, for the top gait's whole power and for a radian of sway.
_POWER_COST, _SWAY_COST = 0.25, 1.5
_EASINGS, _REPAIRS = (0.92, 0.84), 3
_WIDEST_GAP = 0.65  # of the top speed: over more, blends are far from linear
_LINEAR = 0.05  # the blending cost of a blend that is 10% from its speed
_TAMER = (0.85, 0.6)  # shares of the speed of a gait that no slower one blends with
_WARM, _HEAT_COST = 0.87, 2.0  # a blend or a curve may run hotter than its straight anchors


class TwinMotion(NamedTuple):
    """What a twin did with a cycle, in its own frame."""

    forward_m_s: float
    left_m_s: float
    turn_rad_s: float
    sway_rad: float
    max_tilt_rad: float
    power_w: float
    servo_heat: float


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


class SetDesign:
    """`twins` each walk a cycle: the usual twin first, then any with flaws that it must survive.

    Each search makes `tries` random steps after its first guesses. With a `forecast`, every gait
    stays cool for ever. Without one they may be as hot as the given gait, for `drive` to govern.
    """

    def __init__(
        self,
        family: GaitFamily,
        gait: Gait,
        twins: Sequence[Callable[[Cycle], TwinMotion]],
        forecast: EffortForecast | None,
        tries: int,
    ) -> None:
        self._family, self._twins, self._forecast = family, twins, forecast
        self._tries, self._rng = tries, np.random.default_rng(0)
        self._gait, self._leeway = gait, Leeway(family, gait)
        self._top_m_s = self._top_w = 1.0
        self._warm = _WARM  # the heat over which a gait counts as worse

    def grow(self) -> GaitSet:
        """Raises `Unwalkable` if the gait gives no way forwards, backwards and round."""
        top = self._top(self._gait)
        self._leeway.spare_reach()
        self._top_m_s, self._top_w = top.forward_m_s, top.power_w or 1.0
        spin = self._spin(top)
        still = self._still(spin, top)
        forwards = self._forwards(top, still)
        back = self._backward(top, still)
        straight = [
            *(self._down_from(back, still, (0.45,)) if back else ()),
            still,
            *forwards[::-1],
        ]
        creep = forwards[len(_SLOWER) :]  # which borrows its neighbours' curves
        curves = [self._curve(row, spin) for row in straight if row not in creep]
        left: list[list[ScoredAnchor | None]] = [curves, [spin]]
        right = [[each and self._reflected(each) for each in column] for column in reversed(left)]
        return self._checked([*right, straight, *left])

    def _top(self, gait: Gait) -> ScoredAnchor:
        """The gait itself, made surer or shorter if it must be. The columns will trim its veer."""
        gait = gait.going(gait.direction).turned(0.0)
        usual = self._twins[0](self._family.cycle(self._family.as_played(gait)))
        self._top_m_s, self._top_w = max(usual.forward_m_s, 1e-3), usual.power_w or 1.0
        self._warm = _WARM if self._forecast else max(_WARM, usual.servo_heat)
        cautious = self._cautious(gait).timed(gait.period_s)
        wanted = TargetMotion(self._top_m_s)
        stances = (
            gait,
            self._leeway.surer(gait),
            *(gait.blended(cautious, part) for part in (0.3, 0.6, 1)),
        )
        for scales in ((1.0, 0.9), (0.8, 0.7), (0.6, 0.5)):
            guesses = (
                stance.going(scale * gait.direction) for scale, stance in product(scales, stances)
            )
            top = self._best(guesses, wanted)
            # A gait that was tuned up to the servos' limit has nothing to spare for turning.
            if top and self._heat(top) > self._warm:
                top = self._search([], wanted, self._tries // 2, top)
            if top and top.forward_m_s > 0:
                return top
        raise Unwalkable("it does not walk steadily forwards in the twin")

    def _cautious(self, gait: Gait) -> Gait:
        """The gait's strides, in the cautious gait's stance and period."""
        return gait.in_stance_of(self._family.start)

    def _spin(self, top: ScoredAnchor) -> ScoredAnchor:
        guesses = (
            stance.on_the_spot(skew)
            for stance, skew in product(self._stances(top, (0.5, 0.0)), (0.6, 0.3))
        )
        wanted = TargetMotion(0.0, _SPIN_RAD_S)
        spin = self._search(guesses, wanted, self._tries)
        if spin is None or spin.turn_rad_s < _FEEBLE * _SPIN_RAD_S:  # it may need whole strides
            whole = top.parameters.in_stance_of(self._family.level_start).on_the_spot(1.0)
            spin = self._search(remedies(whole, self._family.level_parameters), wanted, 0, spin)
        if spin is None or spin.turn_rad_s < _LEAST * _SPIN_RAD_S:
            raise Unwalkable("it does not turn on the spot in the twin")
        return spin

    def _still(self, spin: ScoredAnchor, top: ScoredAnchor) -> ScoredAnchor:
        """Steps on the spot, in a stance as like the turn's as the servos can bear."""
        for share, other in product((0.0, 0.25, 0.5, 1.0), self._stances(top, (0.0, 1.0))):
            gait = spin.parameters.blended(self._leeway.surer(other), share).on_the_spot()
            if still := self._best([gait], TargetMotion()):
                return still
        raise Unwalkable("it cannot step on the spot")

    def _backward(self, top: ScoredAnchor, still: ScoredAnchor) -> ScoredAnchor | None:
        stances = [*self._stances(top, (-1.0, -0.5)), still.parameters]
        guesses = (stance.going(way) for stance, way in product(stances, (-0.8, -0.5)))
        back = self._search(guesses, TargetMotion(_BACKWARD * self._top_m_s), self._tries)
        least_m_s = min(still.forward_m_s, 0) - _LEAST * self._top_m_s
        return back if back and back.forward_m_s < least_m_s else None

    def _forwards(self, top: ScoredAnchor, still: ScoredAnchor) -> list[ScoredAnchor]:
        """The straight forward anchors, fastest first, with no wide gap if that can be had.

        A gait that leaps may work at one speed only. It gives way to one that blends with `still`,
        and stays only if it blends with that one.
        """
        rows = self._down_from(top, still, _SLOWER)
        for share in _TAMER:
            speeds = [row.forward_m_s for row in (*rows, still)]
            if max(a - b for a, b in pairwise(speeds)) < _WIDEST_GAP * speeds[0]:
                break
            guesses = (
                stance.blended(top.parameters, lean)
                .going(top.parameters.direction)
                .timed(slowing * top.cycle.period_s)
                for stance in (still.parameters, self._cautious(top.parameters))
                for lean, slowing in product((0.0, 0.4, 0.8), (1.0, 1.3, 1.7))
            )
            wanted = TargetMotion(share * top.forward_m_s, 0.0, (still,))
            tamer = self._search(guesses, wanted, self._tries // 2)
            if tamer and tamer.forward_m_s / wanted.forward_m_s > 0.5:
                rows = self._down_from(tamer, still, _SLOWER)
                with suppress(Unwalkable):
                    is_faster = tamer.forward_m_s / top.forward_m_s < 0.9
                    if is_faster and self._blending_cost(top, tamer) < _LINEAR:
                        rows = [top, *rows[: len(_SLOWER)]]
        return rows

    def _down_from(
        self, end: ScoredAnchor, still: ScoredAnchor, shares: Sequence[float]
    ) -> list[ScoredAnchor]:
        """A gait, then the thriftiest that can be found for each falling share of its speed."""
        rows = [end]
        for share in shares:
            outer, speed_m_s, guesses = rows[-1], share * end.forward_m_s, []
            ratio = speed_m_s / outer.forward_m_s
            for lean, slowing in product((1.0, ratio), (1.0, 1.3, 1.8)):
                gait = still.parameters.blended(outer.parameters, lean)
                gait = gait.timed(slowing * outer.cycle.period_s)
                guesses.append(gait.going(outer.parameters.direction * ratio * slowing))
            neighbours = (outer, still) if share == shares[-1] else (outer,)
            found = self._search(
                guesses, TargetMotion(speed_m_s, 0.0, neighbours), self._tries // 5
            )
            if found and 0.1 < found.forward_m_s / outer.forward_m_s < 0.9:
                rows.append(found)
        return rows

    def _curve(self, row: ScoredAnchor, spin: ScoredAnchor) -> ScoredAnchor | None:
        """The row's own gait, bent to the left. A fast one has no stride to spare, so it eases."""
        wanted = TargetMotion(row.forward_m_s, _CURVE * spin.turn_rad_s)
        forward = row.parameters.direction
        skew = _CURVE * spin.parameters.turn_share * row.cycle.period_s / spin.cycle.period_s
        for easing, slowing in ((1.0, 1.0), (0.85, 1.0), (1.0, 1.2), (0.7, 1.0)):
            period_s = slowing * row.cycle.period_s
            gait = row.parameters.going(easing * forward).timed(period_s)
            if first := self._best([gait.turned(skew)], wanted):
                scale = min(max(wanted.turn_rad_s / max(first.turn_rad_s, 1e-3), 0.5), 2)
                curve = self._best([gait.turned(skew * scale)], wanted, first)
                break
        else:
            stances = (row.parameters.blended(spin.parameters, share) for share in (0, 0.3, 0.6))
            bent = (stance.going(0.85 * forward).turned(skew / 2) for stance in stances)
            curve = self._best(bent, wanted)
        if curve and self._heat(curve) > self._warm:
            curve = self._search([], wanted, self._tries // 5, curve)
        is_bent = curve and curve.turn_rad_s > row.turn_rad_s + _LEAST * _SPIN_RAD_S
        return curve if is_bent else None

    def _reflected(self, anchor: ScoredAnchor) -> ScoredAnchor | None:
        """The same turn to the right."""
        gait = anchor.parameters.turned(-anchor.parameters.turn_share)
        wanted = TargetMotion(anchor.forward_m_s, -anchor.turn_rad_s)
        for ease, slowing in ((1.0, 1.0), (0.85, 1.0), (1.0, 1.1), (0.85, 1.1), (0.6, 1.0)):
            eased = gait.turned(ease * gait.turn_share).slower(slowing)
            if reflected := self._best([eased], wanted):
                return reflected
        guesses = (
            gait.blended(self._cautious(gait), share).turned(ease * gait.turn_share)
            for share, ease in product((0.0, 0.4, 0.8), (0.7, 0.35))
        )
        return self._search(guesses, wanted, self._tries // 5)

    def _checked(self, columns: Sequence[Sequence[ScoredAnchor | None]]) -> GaitSet:
        """Eases anchors, and in the end drops them, until the blends between them are fit too."""
        gait_set = keeping_pace([list(filter(None, column)) for column in columns])
        fit: set[bytes] = set()
        repairs: dict[Anchor, int] = {}
        while weights := self._unfit_blend(gait_set, fit):
            bold = max((anchor for anchor, _ in weights), key=self._boldness)
            eased = None
            for easing in _EASINGS if repairs.get(bold, 0) < _REPAIRS else ():
                if eased := self._best([bold.parameters.eased(easing)], TargetMotion()):
                    repairs[eased] = repairs.get(bold, 0) + 1
                    break
            moving = [anchor for anchor, _ in weights if travel_sign(anchor)]
            if not (
                eased or travel_sign(bold) or any(anchor.parameters.turn_share for anchor in moving)
            ):
                # A side's only turn is worth more than a straight gait that will not blend with it.
                bold = max(moving, key=self._boldness, default=bold)
            swapped = ([eased if a is bold else a for a in each] for each in gait_set.columns)
            gait_set = keeping_pace([list(filter(None, column)) for column in swapped])
        return gait_set

    def _unfit_blend(self, gait_set: GaitSet, fit: set[bytes]) -> Weights | None:
        for command in gait_set.probes():
            weights, cycle = gait_set.weights(*command), gait_set.cycle(*command)
            key = cycle.angles_rad.tobytes()
            if len(weights) > 1 and key not in fit:
                if not self._is_fit(cycle):
                    return weights
                fit.add(key)
        return None

    def _boldness(self, anchor: Anchor) -> tuple[bool, float]:
        size = abs(anchor.forward_m_s) / self._top_m_s + abs(anchor.turn_rad_s) / _SPIN_RAD_S
        return anchor.parameters.turn_share != 0, size

    def _is_fit(self, cycle: Cycle) -> bool:
        with suppress(Unwalkable):
            self._require_playable(cycle)
            return self._twins[-1](cycle).max_tilt_rad < 1.25 * _MOST_TILT_RAD
        return False

    def _require_playable(self, cycle: Cycle) -> None:
        played = self._family.playable(cycle)
        if self._forecast:
            self._forecast.require_cool(played)

    def _heat(self, anchor: Anchor) -> float:
        if self._forecast:
            return self._forecast.strain(anchor.cycle)
        return anchor.servo_heat or 0.0

    def _stances(self, top: ScoredAnchor, leans: Iterable[float]) -> Iterator[Gait]:
        """Both the tuned and the cautious gait, with each share of their lean, then level."""
        balance_m = balancing_offset_m(self._family.body, self._family.kinematics)
        for gait, lean in product((top.parameters, self._cautious(top.parameters)), leans):
            yield gait.levelled(balance_m, lean)
        yield top.parameters.in_stance_of(self._family.level_start)

    def _search(
        self,
        guesses: Iterable[Gait],
        wanted: TargetMotion,
        tries: int,
        best: ScoredAnchor | None = None,
    ) -> ScoredAnchor | None:
        """A (1+1) evolution strategy, from the best guess. A step that helps is taken again."""
        best, step = self._best(map(self._leeway.surer, guesses), wanted, best), None
        for _ in range(tries if best else 0):
            assert best
            step = step or self._leeway.step(best.parameters, wanted.turn_rad_s != 0, self._rng)
            gait = best.parameters | {name: best.parameters[name] + step[name] for name in step}
            before, best = best, self._best([self._leeway.surer(gait)], wanted, best)
            step = None if best is before else step
        return best

    def _best(
        self, gaits: Iterable[Gait], wanted: TargetMotion, best: ScoredAnchor | None = None
    ) -> ScoredAnchor | None:
        for gait in gaits:
            with suppress(Unwalkable):
                best = self._tried(gait, wanted, best.cost if best else math.inf) or best
        return best

    def _tried(self, gait: Gait, wanted: TargetMotion, to_beat: float) -> ScoredAnchor | None:
        """Walks a gait in each twin, and gives up as soon as its worst walk cannot win."""
        family = self._family
        gait = family.as_played(family.domain.clipped(gait))
        cycle = family.cycle(gait)
        motions, cost = [], 0.0
        for twin in self._twins:
            motions.append(twin(cycle))
            if (cost := max(cost, self._cost(motions[-1], wanted))) >= to_beat:
                return None
        usual = motions[0]
        figures = usual.servo_heat, usual.power_w, usual.left_m_s
        tried = ScoredAnchor(usual.forward_m_s, usual.turn_rad_s, gait, cycle, *figures)
        heat = self._heat(tried)
        cost += _HEAT_COST * max(heat - self._warm, 0)
        if (self._forecast and heat > 1) or cost >= to_beat:
            return None
        for neighbour in wanted.neighbours:
            if (cost := cost + self._blending_cost(tried, neighbour)) >= to_beat:
                return None
        return replace(tried, cost=cost)

    def _blending_cost(self, first: ScoredAnchor, second: ScoredAnchor) -> float:
        """How far the blend halfway between two gaits is from the speed halfway between."""
        pair = sorted((first, second), key=lambda anchor: anchor.forward_m_s)
        halfway_m_s = (first.forward_m_s + second.forward_m_s) / 2
        blend = GaitSet((tuple(pair),)).cycle(halfway_m_s, 0.0)
        self._require_playable(blend)
        motion = self._twins[0](blend)
        if motion.max_tilt_rad > _MOST_TILT_RAD:
            return math.inf
        return (
            abs(motion.forward_m_s - halfway_m_s) / max(abs(halfway_m_s), 0.15 * self._top_m_s) / 2
        )

    def _cost(self, motion: TwinMotion, wanted: TargetMotion) -> float:
        if motion.max_tilt_rad > _MOST_TILT_RAD:
            return math.inf
        # A turn on the spot is judged by how little it wanders, and a walk mostly by its speed.
        scale_m_s = max(
            abs(wanted.forward_m_s), (0.4 if wanted.turn_rad_s else 0.15) * self._top_m_s
        )
        miss = math.hypot(
            (motion.forward_m_s - wanted.forward_m_s) / scale_m_s,
            motion.left_m_s / scale_m_s / 2,
            (motion.turn_rad_s - wanted.turn_rad_s) / _SPIN_RAD_S,
        )
        if wanted.turn_rad_s and not wanted.forward_m_s:
            miss += _FEEBLE_COST * max(1 - motion.turn_rad_s / wanted.turn_rad_s / _FEEBLE, 0)
        return miss + _POWER_COST * motion.power_w / self._top_w + _SWAY_COST * motion.sway_rad
