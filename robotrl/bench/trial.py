"""The bench, and one attempt to walk one gait on it."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from robotrl.bench.control.steering import SteeringController
from robotrl.bench.control.turning import TurningCycles
from robotrl.bench.journal.records import BenchConfig, Trial
from robotrl.bench.measure.sensor import Measurement, SpeedSensor
from robotrl.bench.measure.turning import fewest_cycles
from robotrl.bench.objectives import OwnObjective
from robotrl.bench.operator import Operator
from robotrl.bench.walk_log import WalkLog
from robotrl.body.kinematics import Array
from robotrl.errors import Fell, NeedsHands, VoidTrial
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.named import NamedGait
from robotrl.gait.nominal_speed import foot_motion
from robotrl.hal.guard import Guard
from robotrl.hal.robot import Progress, Walk

WHILE_STANDING_UP = "while standing up"
_SKILL_HEAT = 1.5  # its steps cannot be seen. Makers' own gaits run at about 1.2

Hook = Callable[[Progress, Walk], None]  # sees every report, and may steer
BEST_SPEED_MARGIN = 1.5
_FOOT_SPEED_MARGIN = 1.2  # for longer legs than the file's, and for hopping
SHARE_BEHIND = 2 / 3  # of the runway, that the operator is asked to keep clear behind the start
_MOST_TURN_RAD = 1.25 * math.tau  # by its feet. Most skid, so the robot makes about one turn
LONGEST_WALK_S = 30.0


class EffortForecast(Protocol):
    """Foresees what a cycle will do to the robot."""

    shortfall: str | None  # why it has no twin

    def effort(self, cycle: Cycle) -> Mapping[str, float]: ...

    def usual_heat(self, cycle: Cycle) -> float: ...

    def most_heats(self, cycle: Cycle) -> Array: ...

    def strain(self, cycle: Cycle) -> float: ...

    def require_cool(self, cycle: Cycle) -> None: ...

    def stays_cool(
        self, cycle: Cycle, walks: Mapping[Cycle, Mapping[str, float | None]]
    ) -> bool: ...

    def judged_strain(
        self, cycle: Cycle, walks: Mapping[Cycle, Mapping[str, float | None]]
    ) -> float: ...

    def scout(self, cycles: Sequence[Cycle]) -> None: ...

    def servo_heats(self, cycles: Sequence[Cycle]) -> Array: ...

    def tilts(self, cycles: Sequence[Cycle]) -> Array: ...

    def topples(self, cycle: Cycle, start: Cycle, tilts_rad: Mapping[Cycle, float]) -> bool: ...


@dataclass
class Bench:
    """A robot behind its guard, a way to measure it, and whoever is there."""

    config: BenchConfig
    family: GaitFamily
    guard: Guard
    forecast: EffortForecast
    sensor: SpeedSensor
    operator: Operator
    asks_to_go: bool = False
    homing: Callable[[Guard], None] | None = None
    notices: list[str] = field(default_factory=list)  # for the operator, before the first walk
    own_objective: OwnObjective | None = None
    get_up: Callable[[Guard], None] | None = None  # raises `VoidTrial` if the robot stays down
    _turns: TurningCycles | None = field(default=None, init=False)  # of the last steered gait

    @property
    def has_imu(self) -> bool:
        """Whether roll and pitch are reported while the robot walks."""
        return self.guard.robot.senses_tilt if self.config.port else self.family.body.sensors.imu

    @property
    def cannot_steer(self) -> str | None:
        """Why no reflex can work on this bench, if there is a reason."""
        robot, body = self.guard.robot, self.family.body
        if not robot.can_steer:
            return f"the {body.driver} driver uploads a whole walk, and cannot change it on the way"
        if not self.has_imu and not self.config.watches_arena:
            return f"{body.name} has no IMU to tell its heading, and --measure is not camera"
        return None

    def controller(
        self, gait: NamedGait, explore: Callable[[], float] | None = None
    ) -> SteeringController | None:
        """A controller for one attempt, if the gait has a reflex and it can work here."""
        if gait.reflex is None or self.cannot_steer:
            return None
        if self._turns is None or self._turns.gait != gait.parameters:
            self._turns = TurningCycles(self.family, gait.parameters)
        return SteeringController(gait.reflex, self._turns, self.sensor, explore)

    def heats(self, walk: Walk) -> Array:
        """A cautious estimate of each servo's heat."""
        return np.full(1, _SKILL_HEAT) if walk.skill else self.forecast.most_heats(walk.cycle)

    def refusal(self, gait: NamedGait) -> str | None:
        """Why a search must not try the gait, if there is a reason."""
        try:
            self.forecast.require_cool(self.plan_walk(gait, 0.0).cycle)
        except Unwalkable as error:
            return str(error)
        return None

    def plan_walk(self, gait: NamedGait, fastest_m_s: float) -> Walk:
        """Works out the cycle, and how many fit the runway. Raises `Unwalkable`."""
        cycle, config, ramps_s = gait.cycle(self.family), self.config, self.guard.robot.ramps_s
        period_s, runway_m = cycle.period_s, config.runway_m
        feet = foot_motion(self.family.kinematics, None if gait.skill else cycle)
        if runway_m and feet.forward_m_s < 0 and not feet.spins:
            runway_m *= SHARE_BEHIND
        if self.sensor.room_m:  # it stops the robot by its true speed, so this needs no margin
            require_room(period_s, ramps_s, self.sensor.room_m, feet.top_m_s)
        wanted_s = LONGEST_WALK_S if self.sensor.ends_the_walk else config.walk_s
        cycles = steady_cycles(period_s, wanted_s, ramps_s, runway_m, fastest_m_s, feet.top_m_s)
        if runway_m or config.port:  # a real robot may be on a cable
            cycles = cable_limited_cycles(cycles, period_s, ramps_s, feet.turn_rad_s)
        return Walk(cycle, cycles, skill=gait.skill)

    def attempt(self, walk: Walk, controller: Hook | None = None) -> tuple[Trial, VoidTrial | None]:
        """Walks once. Returns the trial, and what made it void if it is."""
        log = WalkLog(walk, self.forecast.effort, self.guard.robot.modelled)
        if self.family.playback and not walk.skill:
            log.table_deg = np.degrees(walk.cycle.angles_rad).round(3).tolist()
        try:
            return log.trial("walked", measurement=self._measure(walk, controller, log)), None
        except Fell as fall:
            return log.trial("fell", str(fall)), None
        except VoidTrial as trouble:
            return log.trial("void", str(trouble)), trouble

    def _measure(self, walk: Walk, controller: Hook | None, log: WalkLog) -> Measurement:
        guard, sensor = self.guard, self.sensor
        log.battery_v = guard.check_at_rest().battery_v
        with guard.powered():
            self._go_home()
            try:
                log.standing = guard.stand(walk.cycle.centre_rad)
                sensor.start(log.standing)
            except Fell as fall:
                raise Fell(f"{fall} {WHILE_STANDING_UP}") from fall
            with closing(guard.walk(walk)) as reports:
                for progress in reports:
                    log.add(progress)
                    sensor.observe(progress, walk)
                    log.add_heading(progress, sensor.heading_rad())
                    if controller:
                        controller(progress, walk)
            if not sensor.asks_afterwards:
                return sensor.finish()
        return sensor.finish()

    def _go_home(self) -> None:
        if not self.homing:
            return
        try:
            self.homing(self.guard)
        except Fell as fall:  # no fault of the gait on trial
            self.guard.robot.relax()
            if self.get_up:
                self.get_up(self.guard)
                raise VoidTrial("The robot fell on its way back, and got up.") from fall
            raise NeedsHands("The robot fell on its way back. Stand it on the start.") from fall


def steady_cycles(
    period_s: float,
    wanted_s: float,
    ramps_s: float,
    runway_m: float | None,
    fastest_m_s: float,
    foot_m_s: float,
) -> int:
    """Counts the whole cycles between the ramps. Raises `Unwalkable` if too few would fit."""
    fewest = fewest_cycles(period_s)
    wanted = max(round(wanted_s / period_s), fewest)
    if runway_m is None:
        return wanted
    proven_m_s = BEST_SPEED_MARGIN * min(fastest_m_s, foot_m_s)
    speed_m_s = max(proven_m_s, _FOOT_SPEED_MARGIN * foot_m_s, 1e-3)
    fitting = math.floor((runway_m / speed_m_s - ramps_s) / period_s)
    if fitting < fewest:
        # By its own feet alone, so that no gait is refused in the middle of a run.
        require_room(period_s, ramps_s, runway_m, _FOOT_SPEED_MARGIN * foot_m_s)
    return min(wanted, max(fitting, fewest))


def require_room(period_s: float, ramps_s: float, room_m: float, speed_m_s: float) -> None:
    """Raises `Unwalkable` unless the shortest steady walk fits, with its ramps as half strides."""
    needed_m = speed_m_s * (ramps_s / 2 + fewest_cycles(period_s) * period_s)
    if needed_m > room_m:
        raise Unwalkable(
            f"a steady walk and its ramps may need {needed_m:.2f} m, and that way has "
            f"{room_m:.3g} m of runway"
        )


def cable_limited_cycles(cycles: int, period_s: float, ramps_s: float, nominal_rad_s: float) -> int:
    """Shortens a turning walk, so that it does not wind its cable up. Raises `Unwalkable`."""
    fitting = math.floor((_MOST_TURN_RAD / max(nominal_rad_s, 1e-3) - ramps_s / 2) / period_s)
    if fitting < fewest_cycles(period_s):
        raise Unwalkable("a steady walk would spin it round more than a cable allows")
    return min(cycles, fitting)
