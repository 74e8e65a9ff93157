"""Which gaits a search may walk and may keep, by the twins and by the walks so far."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.trial import Bench
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.named import NamedGait
from robotrl.gait.space import SearchSpace
from robotrl.learn.method import Array

_Walks = dict[Cycle, dict[str, float | None]]  # what was sensed of each
_HEAT_WALKS, _TILT_WALKS = 6, 6
_MILD_SLOWING = 1.15
_ROOM = 1.08
_MEASURED_MARGIN = 1.06  # since a gait's heat differs from walk to walk
_NEARBY = 1.5  # times a trial's own perturbation
_MOST_FALL_SHARE = 0.15  # of the trials near a gait


class Screen:
    """Answers questions about a search space's points. With no run, no walk counts as evidence."""

    def __init__(
        self, bench: Bench, space: SearchSpace, start: NamedGait, run: Run | None = None
    ) -> None:
        self._bench, self._space, self._start, self._run = bench, space, start, run
        self._start_point = space.point(start.parameters)
        self._cycle = lru_cache(256)(self._fit)

    @property
    def _trials(self) -> list[Trial]:
        return self._run.present_trials if self._run else []

    def fits(self, point: Array) -> bool:
        """Whether the legs, the servos' speed and the runway allow the gait."""
        return self._cycle_at(point) is not None

    def heat(self, point: Array) -> float:
        """Over 1 is too hot to try. There is always a little room above the start."""
        return self._strain(point) / max(_ROOM * self._strain(self._start_point), 1)

    def _strain(self, point: Array) -> float:
        """The forecast's strain, raised by as much as the nearest walk was found to exceed it."""
        if (cycle := self._cycle_at(point)) is None:
            return math.inf
        forecast, excess = self._bench.forecast, 1.0
        for walked, trial in self._nearest_walks(point, 1).items():
            excess = _MEASURED_MARGIN * (trial.servo_heat or 0.0) / forecast.strain(walked)
        return forecast.strain(cycle) * max(excess, 1)

    def refusal(self, point: Array) -> str | None:
        """Why a method's gait is not walked, if there is a reason."""
        if self.heat(point) > 1:
            gait = replace(self._start, parameters=self._space.gait(point))
            return self._bench.refusal(gait) or "the walks nearest to it ran too hot"
        return None if self.is_steady(point) else "it topples, or nearly, in a twin"

    def is_steady(self, point: Array) -> bool:
        cycle, start = self._cycle_at(point), self._cycle(self._start.parameters)
        nearest = self._nearest_walks(point, _TILT_WALKS).items()
        tilts_rad = {walked: trial.max_tilt_rad for walked, trial in nearest if trial.max_tilt_rad}
        return not (cycle and start and self._bench.forecast.topples(cycle, start, tilts_rad))

    def is_among_falls(self, point: Array) -> bool:
        """Whether the robot fell so often near the gait that it would soon fall with it too."""
        nearby = [
            trial.fell
            for trial in self._trials
            if trial.proposal
            and trial.outcome in ("walked", "fell")
            and math.dist(trial.proposal.point, point)
            <= _NEARBY * math.hypot(*trial.proposal.moves)
        ]
        return sum(nearby) >= max(2, _MOST_FALL_SHARE * len(nearby))

    def may_keep(self, point: Array) -> bool:
        """Whether the gait is steady, and cool in the twins that are like the robot."""
        return self._may_keep(point, self._evidence(point))

    def kept_heat(self, point: Array) -> float:
        """The gait's heat, in the twins or on the robot, as a share of what a kept one may have."""
        if (cycle := self._cycle_at(point)) is None:
            return math.inf
        judged = self._bench.forecast.judged_strain(cycle, self._evidence(point))
        return max(judged, self._expected_heat(point, cycle))

    def heats(self, points: Array) -> Array:
        self._bench.forecast.scout(self._cycles_at(points))
        return np.array([[self.heat(point)] for point in points])

    def servo_heats(self, points: Array) -> Array:
        return self._bench.forecast.servo_heats(self._cycles_at(points))

    def tilts(self, points: Array) -> Array:
        return self._bench.forecast.tilts(self._cycles_at(points))

    def nearest_to_keep(self, point: Array, walked: Sequence[Array] = ()) -> Array | None:
        """The point or, if it is too hot or long to keep, the nearest gentler one that is not.

        A gait that is slowed by much may walk quite differently, so `walked` ones come before that.
        """
        space, start, walks = self._space, self._start_point, self._evidence(point)
        eased = *space.slowing(point, _MILD_SLOWING), *walked, *space.easing(point, start)
        distinct = {each.tobytes(): each for each in (*eased, *space.slowing(start))}.values()
        return next((each for each in distinct if self._may_keep(each, walks)), None)

    def _may_keep(self, point: Array, walks: _Walks) -> bool:
        cycle = self._cycle_at(point)
        if not cycle or self._expected_heat(point, cycle) > 1 or self.is_among_falls(point):
            return False
        return self.is_steady(point) and self._bench.forecast.stays_cool(cycle, walks)

    def _evidence(self, point: Array) -> _Walks:
        """What was sensed in the first walk, and in the one nearest to the point."""
        first = [trial for trial in self._trials if trial.outcome == "walked"][:1]
        known = self._with_cycles(first) | self._nearest_walks(point, 1)
        return {cycle: trial.sensed for cycle, trial in known.items()}

    def _expected_heat(self, point: Array, cycle: Cycle) -> float:
        """The heat that the robot would report: its own with this cycle, if it has walked that.

        Otherwise it is that of the nearest walks, changed as it would change in the twins.
        """
        forecast, walks = self._bench.forecast, self._nearest_walks(point, _HEAT_WALKS)
        known = {each: trial.servo_heat for each, trial in walks.items() if trial.servo_heat}
        if cycle in known or not known:
            return _MEASURED_MARGIN * known.get(cycle, 0.0)
        changes = forecast.usual_heat(cycle) / np.array(list(map(forecast.usual_heat, known)))
        # A flaw, such as a binding joint, makes heat that no gait of the twins sheds.
        heats = np.maximum(changes, np.sqrt(changes)) * list(known.values())
        estimate = forecast.effort(cycle)["servo_heat"]  # which a robot with no sensor reports
        return max(_MEASURED_MARGIN * float(np.quantile(heats, 0.75)), estimate)

    def _nearest_walks(self, point: Array, count: int) -> dict[Cycle, Trial]:
        def distance(trial: Trial) -> float:
            return float(np.linalg.norm(self._space.point(trial.played) - point))

        # A check's walks of its first gait must not change which gait is its second.
        searched = (t for t in reversed(self._trials) if t.phase != "check" or t.side)
        walked = (trial for trial in searched if trial.outcome == "walked")
        alike = (trial for trial in walked if trial.played.waveform == self._space.base.waveform)
        return self._with_cycles(sorted(alike, key=distance)[:count])

    def _with_cycles(self, trials: Sequence[Trial]) -> dict[Cycle, Trial]:
        return {cycle: trial for trial in trials if (cycle := self._cycle(trial.played))}

    def _cycles_at(self, points: Array) -> list[Cycle]:
        return [*filter(None, map(self._cycle_at, points))]

    def _cycle_at(self, point: Array) -> Cycle | None:
        return self._cycle(self._space.gait(point))

    def _fit(self, gait: Gait) -> Cycle | None:
        try:
            return self._bench.plan_walk(replace(self._start, parameters=gait), 0.0).cycle
        except Unwalkable:
            return None
