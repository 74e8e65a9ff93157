"""What a cycle will do to the robot, from short walks in its twins before the real one."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from robotrl.body.motor import Array
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.twin.engines import NoEngine
from robotrl.twin.population import Member, TwinSpec, Walks, misfits, plausible_twins
from robotrl.twin.randomise import UNCERTAIN_KEYS, plausible_world
from robotrl.twin.world import World

# A kept gait's heat is at most 1 in half of the twins, and 1.2 in nine of ten. These are a little
# lower, so that the same holds of twins that were not drawn.
_MOST_USUAL_HEAT, _MOST_HIGH_HEAT = 0.95, 1.12
_JUDGES, _LIKEST = 48, 16  # twins, and those of them that count as like the robot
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
    "friction": 0.65,
    "mass_scale": 0.65,
}
_MEASURED_S = 0.8
_MOST_TRIED_HEAT = 1.2  # by that estimate

# Rougher than most robots, since a robot's own flaws are what topples it.
ROUGH = {"joint_offset_sd_deg": 2.0, "servo_sd": 0.08}
_TIPPERS, _TIPPING_S = 12, 1.6
_TIPPING_RAD, _TIPPING_MARGIN_RAD = math.radians(26), math.radians(1)
_STEADY_S = 4.0  # rocking builds up over several cycles


class Forecast:
    """Foresees a cycle's power, heat and tilt. With no engine, it has only the servo model."""

    def __init__(self, family: GaitFamily) -> None:
        self._family, body = family, family.body
        self.shortfall: str | None = None  # why it has no twin
        stiffer = plausible_world(body, [_STIFFER.get(name, 0.5) for name in UNCERTAIN_KEYS])
        try:
            self._twin, self._softer, self._stiffer = (
                Member(body, TwinSpec(world, 0)) for world in (_AS_DESCRIBED, _SOFTER, stiffer)
            )
        except NoEngine as missing:
            self.shortfall = str(missing)

    def effort(self, cycle: Cycle) -> Mapping[str, float]:
        if self.shortfall:
            return self._family.demand.estimates(cycle)
        walk = self._twin.walk(cycle, _MEASURED_S)
        return {"power_w": walk.power_w, "servo_heat": float(walk.heats.max())}

    def most_heats(self, cycle: Cycle) -> Array:
        """Quickly estimates the heat that each servo stays under, in nine twins of ten."""
        rough = self._family.demand.effort(cycle).heat
        if self.shortfall:
            return _MOST_TRIED_HEAT * rough
        heats = self._twin.walk(cycle, _MEASURED_S).heats
        missed = (heats - rough.max()).clip(0)
        most: Array = (1 + _MARGIN) * heats + _MISSED_MARGIN * missed
        if missed.max() > _HEAVY:
            most = np.maximum(most, _MOST_TRIED_HEAT * self._softer.walk(cycle, _MEASURED_S).heats)
        return np.maximum(most, self._stiffer.walk(cycle, _MEASURED_S).heats)

    def strain(self, cycle: Cycle) -> float:
        """The quick estimate of heat, as a share of what a search may go up to."""
        rough = self._family.demand.effort(cycle).heat.max()
        return float(rough if rough > 1 else self.most_heats(cycle).max() / _MOST_TRIED_HEAT)

    def require_cool(self, cycle: Cycle) -> None:
        """Raises `Unwalkable` if the quick estimate says that the cycle is too hot to try."""
        if self.strain(cycle) > 1:
            most = self.most_heats(cycle)
            raise Unwalkable(
                f"{self._family.body.joint_names[most.argmax()]} may heat its servo by up to "
                f"{math.ceil(100 * most.max())}% of what that can sustain"
            )

    def stays_cool(self, cycle: Cycle, walks: Walks) -> bool:
        """Whether the cycle is cool enough to keep, in the twins that these walks leave."""
        if self.shortfall:
            return self.strain(cycle) <= 1
        misfit = misfits(self._judges, walks, _JUDGED_S)
        likest_first = np.argsort(misfit, kind="stable")
        left = likest_first[: max(np.isfinite(misfit).sum(), _LIKEST)]
        heats = np.array([self._judges[each].walk(cycle, _JUDGED_S).heats.max() for each in left])
        return all(
            np.median(group) <= _MOST_USUAL_HEAT and np.quantile(group, 0.9) <= _MOST_HIGH_HEAT
            for group in (heats, heats[:_LIKEST] if walks else heats)
        )

    def topples(self, cycle: Cycle, start: Cycle) -> bool:
        """Whether a rough twin nearly falls, and tilts further than it does with the start."""
        for twin in () if self.shortfall else self._tippers:
            tilt_rad = twin.walk(cycle, _TIPPING_S).max_tilt_rad
            if tilt_rad > _TIPPING_RAD:
                known = twin.walk(start, _TIPPING_S)
                if not known.fell and tilt_rad > known.max_tilt_rad + _TIPPING_MARGIN_RAD:
                    return True
        return False

    def is_steady(self, cycle: Cycle, most_tilt_rad: float) -> bool:
        """Whether the twins tilt less than this all through a walk."""
        twins = () if self.shortfall else (self._twin, self._softer)
        return all(twin.walk(cycle, _STEADY_S).max_tilt_rad < most_tilt_rad for twin in twins)

    @cached_property
    def _judges(self) -> list[Member]:
        body = self._family.body
        return [Member(body, spec) for spec in plausible_twins(body, _JUDGES, seed=11)]

    @cached_property
    def _tippers(self) -> list[Member]:
        body = self._family.body
        return [Member(body, spec) for spec in plausible_twins(body, _TIPPERS, seed=1, **ROUGH)]
