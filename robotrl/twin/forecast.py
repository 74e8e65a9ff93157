"""What a cycle will do to the robot, from short walks in its twins before the real one."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from robotrl.body.description import Body
from robotrl.body.motor import Array
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.hal.guard import MAX_TILT_RAD
from robotrl.twin.engines import NoEngine
from robotrl.twin.population import ROUGH, TwinSpec, Walks, plausible_twins, population_of
from robotrl.twin.randomise import UNCERTAIN_KEYS, plausible_world
from robotrl.twin.walk_summary import QuickWalk
from robotrl.twin.world import World

# A kept gait's heat is at most 1 in half of the twins, and 1.2 in nine of ten. These are a little
# lower, so that the same holds of twins that were not drawn.
_MOST_USUAL_HEAT, _MOST_HIGH_HEAT = 0.96, 1.14
_JUDGES, _LIKEST = 64, 20  # twins, and those of them that count as like the robot
_HOTTEST, _MOST_TILTED = 12, 4
_LIKEST_ALLOWANCE = 1.05
_JUDGED_S = 1.2

# The quick estimate of the heat in nine of ten. The first margin is for a robot's own flaws. The
# heat that the servo model misses comes from legs that push against each other, and varies most.
_MARGIN, _MISSED_MARGIN = 0.38, 0.72
_HEAVY = 0.05  # of missed heat. Such a robot may buckle if its servos are a little softer
_AS_DESCRIBED = World(format_version=1, name="forecast", friction=0.8)
_SOFTER = _AS_DESCRIBED.model_copy(
    update={"servo_torque_scale": 0.85, "servo_band_scale": 1.4, "mass_scale": 1.05}
)
# Places in the ranges of doubt. Quick steps heat most a strong, stiff servo with a heavy rotor.
_STIFFER = {
    "servo_torque_scale": 0.8,
    "servo_band_scale": 0.3,
    "servo_spin_up_scale": 0.8,
    "servo_friction_scale": 0.6,
    "friction": 0.74,
    "mass_scale": 0.65,
    "link_flex_deg": 0.3,
}
_MEASURED_S = 0.8
_MOST_TRIED_HEAT = 1.2  # by that estimate
_SURELY_HOT = 1.5  # of that. Below it, the judges may overrule the estimate

_TIPPERS, _TIPPING_S = 12, 1.6
_TIPPING_RAD, _TIPPING_MARGIN_RAD = math.radians(26), math.radians(1)
_UNLIKE_TILT_RAD = math.radians(10)


class Forecast:
    """Foresees a cycle's power, heat and tilt. With no engine, it has only the servo model."""

    def __init__(self, family: GaitFamily) -> None:
        self._family, body = family, family.body
        self.shortfall: str | None = None  # why it has no twin
        stiffer = plausible_world(body, [_STIFFER.get(name, 0.5) for name in UNCERTAIN_KEYS])
        self._scouts = [TwinSpec(world, 0) for world in (_AS_DESCRIBED, _SOFTER, stiffer)]
        try:
            self._population = population_of(body)
        except NoEngine as missing:
            self.shortfall = str(missing)

    def effort(self, cycle: Cycle) -> Mapping[str, float]:
        if self.shortfall:
            return self._family.demand.estimates(cycle)
        walk = self._scouted(cycle)[0]
        return {"power_w": walk.power_w, "servo_heat": float(walk.heats.max())}

    def usual_heat(self, cycle: Cycle) -> float:
        """The median of several twins, since one twin's heat jumps between gaits that are alike."""
        if self.shortfall:
            return self.effort(cycle)["servo_heat"]
        return float(np.median([walk.heats.max() for walk in self._tipped(cycle)]))

    def most_heats(self, cycle: Cycle) -> Array:
        """Quickly estimates the heat that each servo stays under, in nine twins of ten."""
        rough = self._family.demand.effort(cycle).heat
        if self.shortfall:
            return _MOST_TRIED_HEAT * rough
        heats, softer, stiffer = (walk.heats for walk in self._scouted(cycle))
        missed = (heats - rough.max()).clip(0)
        most: Array = (1 + _MARGIN) * heats + _MISSED_MARGIN * missed
        if missed.max() > _HEAVY:
            most = np.maximum(most, _MOST_TRIED_HEAT * softer)
        return np.maximum(most, stiffer)

    def high_heat(self, cycle: Cycle) -> float:
        """The heat that the hottest servo stays under, in nine of ten twins that walk the cycle.

        If the quick estimate is over 1 the judges give it, as they do when a gait is kept.
        """
        quick = float(self.most_heats(cycle).max())
        if self.shortfall or quick <= 1:
            return quick
        judged = self._population.walk_in_each(self._judges, cycle, _JUDGED_S)
        heats = [walk.heats.max() for walk in judged if not walk.fell]
        return _nine_of_ten(np.array(heats)) if len(heats) >= _LIKEST else quick

    def strain(self, cycle: Cycle) -> float:
        """The quick estimate of heat, as a share of what a search may go up to."""
        rough = self._family.demand.effort(cycle).heat.max()
        return float(
            rough if rough > _SURELY_HOT else self.most_heats(cycle).max() / _MOST_TRIED_HEAT
        )

    def scout(self, cycles: Sequence[Cycle]) -> None:
        """Prepares the quick estimates of many cycles, in half the time that it takes in turn."""
        if not self.shortfall:
            self._population.walk_each_in_each(self._scouts, cycles, _MEASURED_S)

    def require_cool(self, cycle: Cycle) -> None:
        """Raises `Unwalkable` if the cycle is too hot to try."""
        strain = self.strain(cycle)
        if strain > _SURELY_HOT or (strain > 1 and not self.stays_cool(cycle, {})):
            most = self.most_heats(cycle)
            raise Unwalkable(
                f"{self._family.body.joint_names[most.argmax()]} may heat its servo to "
                f"{math.ceil(100 * most.max())}% of what the servo can sustain"
            )

    def stays_cool(self, cycle: Cycle, walks: Walks) -> bool:
        """Whether the cycle is cool enough to keep, in the twins that these walks leave."""
        return self.judged_strain(cycle, walks) <= 1

    def judged_strain(self, cycle: Cycle, walks: Walks) -> float:
        """The heat in the twins that these walks leave, as a share of what a kept gait may have."""
        if self.shortfall:
            return self.strain(cycle)
        misfit = self._population.misfits(self._judges, walks, _JUDGED_S)
        left = np.argsort(misfit, kind="stable")[: max(np.isfinite(misfit).sum(), _LIKEST)]
        judged = self._population.walk_in_each(self._judges, cycle, _JUDGED_S)
        heats = np.array([judged[each].heats.max() for each in left])
        # So few twins give a noisy figure, so they are held to the rule itself.
        likest = kept_strain(heats[:_LIKEST]) / _LIKEST_ALLOWANCE if walks else 0.0
        return max(kept_strain(heats), likest)

    def servo_heats(self, cycles: Sequence[Cycle]) -> Array:
        """For each cycle, each servo's heat in the judges that the first cycle heats most.

        They walk in simplified physics. Their mean is smooth enough to give a slope.
        """
        if self.shortfall:
            return np.array(list(map(self.most_heats, cycles)))
        [judged] = self._population.walk_roughly([self._judges], cycles[:1], _MEASURED_S)
        hottest = np.argsort([walk.heats.max() for walk in judged])[-_HOTTEST:]
        team = [self._judges[place] for place in hottest]
        rows = self._population.walk_roughly([team], cycles, _MEASURED_S)
        heats: Array = np.mean([[walk.heats for walk in row] for row in rows], axis=1)
        return heats

    def tilts(self, cycles: Sequence[Cycle]) -> Array:
        """The same for one column of tilts, in the twins that the first cycle tilts most."""
        tilted = np.argsort(self._tilts_rad(cycles[0]))[-_MOST_TILTED:]
        team = [self._tippers[place] for place in tilted]
        rows = self._population.walk_roughly([team], cycles, _TIPPING_S)
        return np.array([[np.mean([walk.max_tilt_rad for walk in row])] for row in rows])

    def topples(self, cycle: Cycle, start: Cycle, tilts_rad: Mapping[Cycle, float]) -> bool:
        """Whether a rough twin nearly falls, and tilts further than it does with the start.

        `tilts_rad` are the robot's own. A twin that lurches where the robot did not is ruled out.
        """
        if self.shortfall:
            return False
        before_rad = self._tilts_rad(start)
        tips = self._tilts_rad(cycle) > np.maximum(_TIPPING_RAD, before_rad + _TIPPING_MARGIN_RAD)
        tips &= before_rad <= MAX_TILT_RAD
        if not tips.any():
            return False
        lurches = [self._tilts_rad(walked) - tilt_rad for walked, tilt_rad in tilts_rad.items()]
        is_unlike = np.max([np.zeros(_TIPPERS), *lurches], axis=0) > _UNLIKE_TILT_RAD
        # A robot that is unlike most of its twins may rather have an IMU that reads low.
        return bool((tips & ~is_unlike).any() or is_unlike.mean() > 0.5)

    def _tilts_rad(self, cycle: Cycle) -> Array:
        return np.array([walk.max_tilt_rad for walk in self._tipped(cycle)])

    def _tipped(self, cycle: Cycle) -> list[QuickWalk]:
        return self._population.walk_in_each(self._tippers, cycle, _TIPPING_S)

    @cached_property
    def _judges(self) -> list[TwinSpec]:
        return judges_of(self._family.body)

    @cached_property
    def _tippers(self) -> list[TwinSpec]:
        return plausible_twins(self._family.body, _TIPPERS, seed=1, **ROUGH)

    def _scouted(self, cycle: Cycle) -> list[QuickWalk]:
        return self._population.walk_in_each(self._scouts, cycle, _MEASURED_S)


def judges_of(body: Body) -> list[TwinSpec]:
    """The twins in which a kept gait must be cool."""
    return plausible_twins(body, _JUDGES, seed=11)


def kept_strain(heats: Array) -> float:
    """A gait's heats in many twins, as a share of what a kept gait may have."""
    return float(max(np.median(heats) / _MOST_USUAL_HEAT, _nine_of_ten(heats) / _MOST_HIGH_HEAT))


def _nine_of_ten(heats: Array) -> float:
    """The mean of several quantiles, so that one twin more or less hardly moves it."""
    return float(np.quantile(heats, np.linspace(0.85, 0.95, 7)).mean())
