"""The safety guard. Every walk, on every driver, goes through it."""

import math
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array, Kinematics
from robotrl.errors import (
    Fell,
    InputError,
    LinkLost,
    LowBattery,
    NeedsHands,
    Overheated,
    RobotError,
)
from robotrl.gait.cycle import Cycle
from robotrl.gait.demand import Demand
from robotrl.gait.family import Unwalkable
from robotrl.gait.gait_set import Blend, GaitSet
from robotrl.hal.drivers import calibration_advice
from robotrl.hal.robot import Progress, Robot, Stage, Telemetry, Walk
from robotrl.hal.setup import SENSOR_NAMES, Finding, if_none_is_fitted, missing_sensors
from robotrl.hal.signals import uninterrupted
from robotrl.hal.streaming import TICK_S, StreamingRobot
from robotrl.hal.waking import first_pose

MAX_TILT_RAD = math.radians(35)
MAX_TEMPERATURE_C = 60.0
COOL_TEMPERATURE_C = 50.0
SETTLE_S = 0.2
# Stepping sags a healthy pack for moments, so only a lasting dip stops a walk.
_LOW_BATTERY_S = 0.5
_SAG_ALLOWANCE = 0.05
_RECONNECT_S = 20.0  # to notice a pulled cable and put it back
_LONGEST_COOLING_S = 1800


def tilt_rad(telemetry: Telemetry) -> float | None:
    if telemetry.roll_rad is None or telemetry.pitch_rad is None:
        return None
    return math.acos(math.cos(telemetry.roll_rad) * math.cos(telemetry.pitch_rad))


def require_calibration(body: Body) -> None:
    if missing := body.uncalibrated:
        raise InputError(
            f"{body.name}: {len(missing)} joints are not calibrated, {missing[0]} first, so it "
            f"is not walked on real hardware. {calibration_advice(body)}"
        )


@contextmanager
def _noting_faults(first: BaseException) -> Iterator[None]:
    """Adds later faults to the first as notes, since one may say that servos are still on."""
    try:
        yield
    except RobotError as fault:
        for note in (str(fault), *getattr(fault, "__notes__", ())):
            first.add_note(note)


class Guard:
    """Enforces limits on a robot's poses, tilt, heat and battery.

    `watch` sees every report of every walk, and stops it by raising.
    """

    def __init__(
        self, robot: Robot, body: Body, watch: Callable[[Progress], None] = lambda _: None
    ) -> None:
        self._watch = watch
        self.robot = robot
        self.body = body
        self._demand = Demand(body, Kinematics(body))
        self._low_since_s: float | None = None
        self._admitted: GaitSet | None = None
        if not robot.simulated:
            require_calibration(body)

    @contextmanager
    def powered(self) -> Iterator[None]:
        """Ends a block, however it ends, by crouching and relaxing; after a fall, by relaxing."""
        try:
            yield
        except Fell as fall:
            with uninterrupted(), _noting_faults(fall):
                self.robot.relax()
            raise
        except BaseException as ending:
            with _noting_faults(ending):
                self.lie_down()
            raise
        self.lie_down()

    def stand(self, pose: Array) -> Telemetry:
        """Check that the robot is fit to move, then bring it gently to a pose."""
        self._require_within_limits(pose)
        self.check_at_rest()
        self.robot.stand(pose)
        return self.hold(SETTLE_S)  # which also hears a stop asked for while rising

    def hold(self, seconds: float) -> Telemetry:
        """Keeps the pose for a moment, under the same checks as a walk."""
        self.robot.wait(seconds)
        standing = self.robot.read()
        self._check(standing)
        self._watch(Progress(standing, Stage.RAMP_IN, 0.0, 0.0))
        return standing

    def lie_limp(self, seconds: float) -> Iterator[Telemetry]:
        """Reports each tick of a fallen robot. This, `wake` and `move` allow any tilt."""
        return self._checked(self._streaming.lie_limp() for _ in range(round(seconds / TICK_S)))

    def wake(self, pose: Array) -> Iterator[Telemetry]:
        """Powers a fallen robot, with bounded jumps, and brings it gently to this pose."""
        self._require_within_limits(pose)
        self._check_battery_at_rest(self.robot.read())
        yield from self._checked(self._streaming.wake(first_pose(self.body, pose)))
        yield from self._checked(self._streaming.glide(pose))

    def move(self, pose: Array, settle_s: float) -> Iterator[Telemetry]:
        """Brings a fallen robot gently to a pose, and holds it there for a moment."""
        self._require_within_limits(pose)
        yield from self._checked(self._streaming.glide(pose))
        yield from self._checked(self.robot.read() for _ in range(round(settle_s / TICK_S)))

    def admit(self, gait_set: GaitSet) -> None:
        """Checks a set at and between its anchors, so that no pose waits for a blend's check."""
        for command in gait_set.probes():
            self._approved(gait_set.cycle(*command))
        self._admitted = gait_set

    def walk(self, walk: Walk) -> Generator[Progress, None, None]:
        """Walks from `stand(walk.cycle.centre_rad)`, checking each report and each new cycle."""
        cycle = self._approved(walk.cycle)
        with closing(self.robot.walk(walk)) as reports:
            for progress in reports:
                self._check(progress.telemetry)
                self._watch(progress)
                yield progress
                if walk.cycle is not cycle:
                    cycle = self._approved(walk.cycle)

    def require_sensors(self) -> None:
        """Refuses a robot that lacks a sensor which its file declares."""
        if missing := missing_sensors(self.body, self.robot.fitted_sensors()):
            names = " or ".join(SENSOR_NAMES[key] for key in missing)
            raise RobotError(
                f"{self.body.name}, sensors: the robot reports no {names}, though its file "
                f"declares one, so it is not moved. Run `robotrl doctor`. "
                + if_none_is_fitted(*missing)
            )

    def check_at_rest(self) -> Telemetry:
        telemetry = self.robot.read()
        self._check_battery_at_rest(telemetry)
        tilt = tilt_rad(telemetry)
        if tilt is not None and tilt > MAX_TILT_RAD:
            raise NeedsHands(
                f"The robot lies tilted by {math.degrees(tilt):.0f} deg. Set it upright. If it "
                "is, run `robotrl doctor` to check its IMU."
            )
        self._check_temperature(telemetry)
        return telemetry

    def cool_down(self) -> None:
        for _ in range(_LONGEST_COOLING_S):
            if (self.robot.read().temperature_c or 0) <= COOL_TEMPERATURE_C:
                return
            self.robot.wait(1)
        raise RobotError("A servo stays hot while limp. Switch the robot off, and check it.")

    def reconnect(self) -> None:
        """Reopens the link after `LinkLost`, or raises the port's fault if it stays away."""
        deadline_s = time.monotonic() + _RECONNECT_S
        while True:
            try:
                self.robot.reconnect()
                break
            except RobotError:
                if time.monotonic() > deadline_s:
                    raise
                time.sleep(0.5)
        self.require_sensors()

    def lie_down(self) -> None:
        with uninterrupted():
            try:
                self.robot.lie_down()
            except BaseException as ending:
                with _noting_faults(ending):
                    self.robot.relax()
                raise

    def close(self) -> None:
        with closing(self.robot), suppress(LinkLost):
            self.lie_down()

    @property
    def _streaming(self) -> StreamingRobot:
        assert isinstance(self.robot, StreamingRobot)
        return self.robot

    def _require_within_limits(self, pose: Array) -> None:
        if not np.all((pose >= self.body.min_rad - 1e-9) & (pose <= self.body.max_rad + 1e-9)):
            raise Unwalkable("the pose is outside the joint limits")
        if objection := self.body.shafts.objection(pose):
            raise Unwalkable(objection)

    def _approved(self, cycle: Cycle) -> Cycle:
        if isinstance(cycle, Blend) and cycle.gait_set is self._admitted:
            return cycle
        if objection := self._demand.objection(cycle):
            raise Unwalkable(objection)
        return cycle

    def _check(self, telemetry: Telemetry) -> None:
        tilt = tilt_rad(telemetry)
        if tilt is not None and tilt > MAX_TILT_RAD:
            raise Fell(f"tilted by {math.degrees(tilt):.0f} deg")
        self._check_heat_and_battery(telemetry)

    def _checked(self, reports: Iterator[Telemetry]) -> Iterator[Telemetry]:
        for telemetry in reports:
            self._check_heat_and_battery(telemetry)
            yield telemetry

    def _check_battery_at_rest(self, telemetry: Telemetry) -> None:
        battery = self.body.battery
        if battery and telemetry.battery_v is not None and telemetry.battery_v < battery.low_v:
            raise self._low_battery(telemetry.battery_v, battery.low_v)
        self._low_since_s = None

    def _check_heat_and_battery(self, telemetry: Telemetry) -> None:
        self._check_temperature(telemetry)
        battery, volts = self.body.battery, telemetry.battery_v
        if battery is None or volts is None:
            return
        if volts >= battery.low_v * (1 - _SAG_ALLOWANCE):
            self._low_since_s = None
        elif self._low_since_s is None:
            self._low_since_s = telemetry.time_s
        elif telemetry.time_s - self._low_since_s >= _LOW_BATTERY_S:
            raise self._low_battery(volts, battery.low_v)

    @staticmethod
    def _check_temperature(telemetry: Telemetry) -> None:
        if (telemetry.temperature_c or 0) > MAX_TEMPERATURE_C:
            raise Overheated(f"A servo is at {telemetry.temperature_c:.0f} C. Let it cool.")

    @staticmethod
    def _low_battery(volts: float, low_v: float) -> LowBattery:
        return LowBattery(
            f"The battery is at {volts:.2f} V, under its limit of {low_v:g} V. "
            "Swap it, or switch the servo power on."
        )


def tilt_finding(telemetry: Telemetry) -> Finding:
    if (tilt := tilt_rad(telemetry)) is None:
        return Finding("tilt sensor", "none, so a fall will not stop the legs")
    remedy = "Set the robot upright. If it is, calibrate its IMU with its maker's software."
    detail = f"{math.degrees(tilt):.0f} deg from level"
    return Finding("tilt sensor", detail, remedy if tilt > MAX_TILT_RAD else None)
