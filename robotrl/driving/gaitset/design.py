"""Grows one gait into the anchors of a gait set, by small searches in twins.

Soft servos make a good gait lean, so that it drags its feet if it is merely reversed or turned.
Each row of the set therefore gets a stance and a period of its own.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, product

import numpy as np

from robotrl.bench.trial import EffortForecast
from robotrl.driving.gaitset.judge import (
    FEEBLE,
    SPIN_RAD_S,
    Judge,
    ScoredAnchor,
    SetTwins,
    TargetMotion,
)
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.gait_set import Anchor, GaitSet, Weights
from robotrl.gait.parameters import balancing_offset_m
from robotrl.gait.remedies import remedies
from robotrl.gait.set_leeway import Leeway
from robotrl.gait.set_order import keeping_pace, travel_sign

_BACKWARD, _SLOWER = -0.6, (0.64, 0.36, 0.16)  # shares of the top speed
_CURVE = 0.45  # of the turn on the spot
_LEAST = 0.04  # of the top speed or the wanted spin; less is no motion worth an anchor
_EASINGS, _REPAIRS = (0.92, 0.84), 3
_WIDEST_GAP = 0.65  # of the top speed: over more, blends are far from linear
_LINEAR = 0.05  # the blending cost of a blend that is 10% from its speed
_TAMER = (0.85, 0.6)  # shares of the speed of a gait that no slower one blends with


class SetDesign:
    """Each search makes `tries` random steps after its first guesses."""

    def __init__(
        self,
        family: GaitFamily,
        gait: Gait,
        twins: SetTwins,
        forecast: EffortForecast | None,
        tries: int,
    ) -> None:
        self._family, self._tries, self._rng = family, tries, np.random.default_rng(0)
        self._gait = gait.going(gait.direction).turned(0.0)  # the columns will trim its veer
        self._leeway, self._judge = Leeway(family, gait), Judge(family, self._gait, twins, forecast)

    def grow(self) -> GaitSet:
        """Raises `Unwalkable` if the gait gives no way forwards, backwards and round."""
        top = self._top(self._gait)
        self._leeway.spare_reach()
        self._judge.measure_by(top)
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
        """The gait itself, made surer, slower or shorter if it must be."""
        cautious = self._cautious(gait).timed(gait.period_s)
        stances = gait, self._leeway.surer(gait), gait.slower(1.1), gait.slower(1.25)
        calmer = (gait.blended(cautious, part) for part in (0.3, 0.6, 1))
        guesses = list(product((1.0, 0.9, 0.8, 0.7, 0.6, 0.5), dict.fromkeys((*stances, *calmer))))
        for some in (guesses[:2], guesses):
            gaits = (stance.going(scale * gait.direction) for scale, stance in some)
            top = self._judge.best(gaits, TargetMotion(self._judge.top_m_s))
            if top and top.forward_m_s > 0:
                return top
        raise Unwalkable("it does not walk steadily forwards in the twin")

    def _cautious(self, gait: Gait) -> Gait:
        """The gait's strides, in the cautious gait's stance and period."""
        return gait.in_stance_of(self._family.start)

    def _spin(self, top: ScoredAnchor) -> ScoredAnchor:
        guesses = (
            stance.on_the_spot(skew)
            for stance, skew in product(self._stances(top, (1.0, 0.5, 0.0)), (0.6, 0.3, 0.15))
        )
        wanted = TargetMotion(0.0, SPIN_RAD_S)
        spin = self._search(guesses, wanted, self._tries)
        if spin is None or spin.turn_rad_s < FEEBLE * SPIN_RAD_S:  # it may need whole strides
            whole = top.parameters.in_stance_of(self._family.level_start).on_the_spot(1.0)
            spin = self._search(remedies(whole, self._family.level_parameters), wanted, 0, spin)
        if spin is None or spin.turn_rad_s < _LEAST * SPIN_RAD_S:
            raise Unwalkable("it does not turn on the spot in the twin")
        return spin

    def _still(self, spin: ScoredAnchor, top: ScoredAnchor) -> ScoredAnchor:
        """Steps on the spot, in a stance as like the turn's as the servos can bear."""
        for share, other in product((0.0, 0.25, 0.5, 1.0), self._stances(top, (0.0, 1.0))):
            gait = spin.parameters.blended(self._leeway.surer(other), share).on_the_spot()
            if still := self._judge.best([gait], TargetMotion()):
                return still
        raise Unwalkable("it cannot step on the spot")

    def _backward(self, top: ScoredAnchor, still: ScoredAnchor) -> ScoredAnchor | None:
        stances = [*self._stances(top, (-1.0, -0.5)), still.parameters]
        guesses = (stance.going(way) for stance, way in product(stances, (-0.8, -0.5)))
        back = self._search(guesses, TargetMotion(_BACKWARD * self._judge.top_m_s), self._tries)
        least_m_s = min(still.forward_m_s, 0) - _LEAST * self._judge.top_m_s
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
                    if is_faster and self._judge.blending_cost(top, tamer) < _LINEAR:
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
            if first := self._judge.best([gait.turned(skew)], wanted):
                scale = min(max(wanted.turn_rad_s / max(first.turn_rad_s, 1e-3), 0.5), 2)
                curve = self._judge.best([gait.turned(skew * scale)], wanted, first)
                break
        else:
            stances = (row.parameters.blended(spin.parameters, share) for share in (0, 0.3, 0.6))
            bent = (stance.going(0.85 * forward).turned(skew / 2) for stance in stances)
            curve = self._judge.best(bent, wanted)
        if curve and self._judge.is_warm(curve):
            curve = self._search([], wanted, self._tries // 5, curve)
        is_bent = curve and curve.turn_rad_s > row.turn_rad_s + _LEAST * SPIN_RAD_S
        return curve if is_bent else None

    def _reflected(self, anchor: ScoredAnchor) -> ScoredAnchor | None:
        """The same turn to the right."""
        gait = anchor.parameters.turned(-anchor.parameters.turn_share)
        wanted = TargetMotion(anchor.forward_m_s, -anchor.turn_rad_s)
        for ease, slowing in ((1.0, 1.0), (0.85, 1.0), (1.0, 1.1), (0.85, 1.1), (0.6, 1.0)):
            eased = gait.turned(ease * gait.turn_share).slower(slowing)
            if reflected := self._judge.best([eased], wanted):
                return reflected
        guesses = (
            gait.blended(self._cautious(gait), share).turned(ease * gait.turn_share)
            for share, ease in product((0.0, 0.4, 0.8), (0.7, 0.35))
        )
        return self._search(guesses, wanted, self._tries // 5)

    def _checked(self, columns: Sequence[Sequence[ScoredAnchor | None]]) -> GaitSet:
        """Eases anchors, and in the end drops them, until they and their blends are all fit."""
        gait_set = keeping_pace([list(filter(None, column)) for column in columns])
        fit: set[bytes] = set()
        repairs: dict[Anchor, int] = {}
        while weights := self._unfit_blend(gait_set, fit):
            bold = max((anchor for anchor, _ in weights), key=self._boldness)
            eased = None
            for easing in _EASINGS if repairs.get(bold, 0) < _REPAIRS else ():
                if eased := self._judge.best([bold.parameters.eased(easing)], TargetMotion()):
                    repairs[eased] = repairs.get(bold, 0) + 1
                    break
            moving = [anchor for anchor, _ in weights if travel_sign(anchor.parameters)]
            turns = any(anchor.parameters.turn_share for anchor in moving)
            if not (eased or travel_sign(bold.parameters) or turns):
                # A side's only turn is worth more than a straight gait that will not blend with it.
                bold = max(moving, key=self._boldness, default=bold)
            swapped = ([eased if a is bold else a for a in each] for each in gait_set.columns)
            gait_set = keeping_pace([list(filter(None, column)) for column in swapped])
        return gait_set

    def _unfit_blend(self, gait_set: GaitSet, fit: set[bytes]) -> Weights | None:
        for command in gait_set.probes():
            weights, cycle = gait_set.weights(*command), gait_set.cycle(*command)
            key = cycle.angles_rad.tobytes()
            if key not in fit:
                if not self._judge.is_fit(cycle, weights):
                    return weights
                fit.add(key)
        return None

    def _boldness(self, anchor: Anchor) -> tuple[bool, float]:
        size = abs(anchor.forward_m_s) / self._judge.top_m_s + abs(anchor.turn_rad_s) / SPIN_RAD_S
        return anchor.parameters.turn_share != 0, size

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
        best, step = self._judge.best(map(self._leeway.surer, guesses), wanted, best), None
        for _ in range(tries if best else 0):
            assert best
            step = step or self._leeway.step(best.parameters, wanted.turn_rad_s != 0, self._rng)
            gait = best.parameters | {name: best.parameters[name] + step[name] for name in step}
            before, best = best, self._judge.best([self._leeway.surer(gait)], wanted, best)
            step = None if best is before else step
        return best
