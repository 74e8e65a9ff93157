"""The twin as a robot in this process: no serial link, and as fast as physics allows."""

import math
import time
from collections.abc import Iterator

import numpy as np

from robotrl.body.catalogue import BUS_DRIVERS
from robotrl.body.kinematics import Array
from robotrl.hal.robot import Telemetry
from robotrl.hal.setup import SENSOR_NAMES
from robotrl.hal.streaming import TICK_S, StreamingRobot
from robotrl.hal.waking import ticks_apart
from robotrl.twin.simulation import Twin

_TICKS_PER_PING = 3


class TwinRobot(StreamingRobot):
    """It is set down crouching on the start line, and has to stand up as a real robot does."""

    simulated = True

    def __init__(self, twin: Twin) -> None:
        super().__init__(twin.body)
        self.twin = twin
        self.playback = twin.body.playback
        sensors = twin.body.sensors
        self.senses_heading = sensors.imu
        self.modelled = ("servo_heat",) if sensors.power else ("power_w", "servo_heat")
        self.carried_back = True  # false leaves it where it stopped, unless it fell
        self.start_line = (0.0, 0.0, 0.0)  # x_m, y_m, heading_rad
        self._has_encoders = twin.body.driver in BUS_DRIVERS.values()
        self._needs_carrying = True
        self._lean_m = 0.0  # how far standing up took its torso ahead of where it crouched
        self.real_time = twin.gui
        self._next_tick_s = 0.0
        self._ticks = 0

    def fitted_sensors(self) -> set[str]:
        return set(SENSOR_NAMES)  # it is built from the robot file

    def begin_trial(self, number: int, battery_walks: int) -> None:
        self.twin.begin_walk(number, battery_walks)
        self.twin.time_s, self._ticks = 0.0, 0

    def stand(self, pose: Array) -> None:
        if self._pose is None:
            twin, carried = self.twin, self.carried_back or self._needs_carrying
            where = self.start_line if carried else (*twin.position_m[:2], twin.heading_rad)
            twin.place(self.body.rest_rad, *where)
            self._needs_carrying = False
            self._pose = self.body.rest_rad
            super().stand(pose)
            self._lean_m = self.progress_m(*where)
        else:
            super().stand(pose)

    def lie_limp(self) -> Telemetry:
        self.twin.drive(self.twin.limp_targets_rad())
        return self._sensed()

    def wake(self, pose: Array) -> Iterator[Telemetry]:
        """As the bridge does it: one channel at a time, each jumping at its servo's full speed."""
        twin, targets_rad, apart = self.twin, self._shafts.angles(pose), ticks_apart(self.body)
        turns = np.argsort(np.argsort([joint.wiring.channel for joint in self.body.joints]))
        self._pose, self._needs_carrying = pose, False
        for tick in range(len(pose) * apart):
            twin.drive(np.where(turns * apart <= tick, targets_rad, twin.limp_targets_rad()))
            yield self._sensed()

    def lie_down(self) -> None:
        self._pose = None

    def reconnect(self) -> None:
        self.relax()

    def close(self) -> None:
        self.twin.close()

    def _power_up(self) -> Array:
        return self.twin.angles_rad

    def _power_down(self) -> None:
        self._needs_carrying = True

    def _exchange(self, pose: Array | None) -> Telemetry:
        twin, sensors = self.twin, self.body.sensors
        if pose is None:
            twin.time_s += TICK_S
            resting_v = twin.onboard.resting_v if sensors.battery else None
            return Telemetry(twin.time_s, battery_v=resting_v)
        twin.step(pose)
        return self._sensed()

    def _sensed(self) -> Telemetry:
        twin, sensors = self.twin, self.body.sensors
        self._ticks += 1
        telemetry = Telemetry(twin.time_s)
        telemetry.power_w = float(twin.servos.powers_w.sum())
        telemetry.servo_loads = twin.servos.currents
        if self._has_encoders:
            telemetry.joints_rad = twin.angles_rad
        if sensors.imu:
            telemetry.roll_rad, telemetry.pitch_rad, telemetry.heading_rad = twin.imu()
        if sensors.battery:
            telemetry.battery_v = twin.battery_v()
        if sensors.range and self._ticks % _TICKS_PER_PING == 0:
            telemetry.range_m = twin.range_m()
        if self.real_time:
            now_s = time.monotonic()
            self._next_tick_s = max(self._next_tick_s + TICK_S, now_s)
            time.sleep(self._next_tick_s - now_s)
        return telemetry

    def progress_m(self, x_m: float, y_m: float, heading_rad: float) -> float:
        """Ground truth: how far the robot is from a spot, along a heading."""
        x, y, _ = self.twin.position_m
        return (x - x_m) * math.cos(heading_rad) + (y - y_m) * math.sin(heading_rad)

    def walked_m(self) -> tuple[float, float]:
        """Ground truth: how far ahead of the start the robot is, and how far it has turned.

        It leaves out the lean of standing up, which a real robot gives back as it lies down.
        """
        x_m, y_m, heading_rad = self.start_line
        ahead_m = self.progress_m(x_m, y_m, heading_rad) - self._lean_m
        return ahead_m, self.twin.heading_rad - heading_rad
