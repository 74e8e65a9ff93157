"""The twin behind the bridge protocol, wired and with its IMU mounted as its robot file says."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from robotrl.body.imu import FLAT, up_vector
from robotrl.body.kinematics import Array
from robotrl.hal.bridge.core import STEP_MS, BridgeCore, Responder
from robotrl.hal.bridge.frames import Frame, FrameReader
from robotrl.hal.bridge.protocol import (
    CHANNELS_PER_CHIP,
    PROTOCOL_VERSION,
    TILT_LAYOUT,
    WANTS_POWER,
    Feature,
    Info,
    Kind,
    Status,
    centidegrees,
)
from robotrl.hal.bridge.pulses import Pulses
from robotrl.hal.streaming import TICK_S
from robotrl.twin.devices.bridge_ina import ADDRESS, BridgeMeter, fitted_ina
from robotrl.twin.devices.device import Device
from robotrl.twin.rig import Rig

_PING_MS = 60
_MPU_6050 = 0x68
_LEAST_LEVEL = 0.1  # as in attitude.cpp


class BridgeImu:
    """Mountings are matrices from the IMU's axes to the robot's."""

    def __init__(self, mounted: Array) -> None:
        self._mounted = mounted
        self._on_floor = mounted  # the IMU's axes, as columns
        self.roll_rad = self.pitch_rad = self.heading_rad = self.turned_rad = 0.0

    def follow(self, attitude_rad: tuple[float, float, float], told: Array) -> None:
        """Take the robot's next roll, pitch and heading."""
        before, self._on_floor = self._on_floor, _axes(*attitude_rad) @ self._mounted
        (x0, y0, _), (x1, y1, _) = before @ told[0], self._on_floor @ told[0]
        is_level = min(x0**2 + y0**2, x1**2 + y1**2) > _LEAST_LEVEL
        self.turned_rad = math.atan2(x0 * y1 - y0 * x1, x0 * x1 + y0 * y1) if is_level else 0.0
        self.heading_rad += self.turned_rad
        x, y, z = told @ self._on_floor[2]
        self.roll_rad, self.pitch_rad = math.atan2(y, z), math.atan2(-x, math.hypot(y, z))


def _axes(roll_rad: float, pitch_rad: float, heading_rad: float) -> Array:
    """The robot's axes on the floor, as columns."""
    cos, sin = math.cos(heading_rad), math.sin(heading_rad)
    ahead = up_vector(roll_rad, pitch_rad - math.pi / 2)
    left = np.array([0, math.cos(roll_rad), -math.sin(roll_rad)])
    up = up_vector(roll_rad, pitch_rad)
    return np.array([cos * ahead - sin * left, sin * ahead + cos * left, up])


class BridgeDevice(Device, Responder):
    """In lock-step, each intact frame is followed by one tick."""

    can_lock_step = True

    def __init__(self, rig: Rig, lock_step: bool = False) -> None:
        super().__init__(rig, lock_step)
        self._wiring = Pulses(rig.body)
        fitted = {
            Feature.SECOND_CHIP: max(j.wiring.channel for j in rig.body.wired) >= CHANNELS_PER_CHIP,
            Feature.IMU: rig.body.sensors.imu,
            Feature.BATTERY: rig.body.sensors.battery,
            Feature.RANGE: rig.body.sensors.range,
            Feature.LOCK_STEP: lock_step,
        }
        features = Feature(sum(feature for feature, present in fitted.items() if present))
        identity = _MPU_6050 if rig.body.sensors.imu else 0
        self.info = Info(PROTOCOL_VERSION, features | Feature.FIRST_CHIP | Feature.TWIN, identity)
        self.ina = fitted_ina(rig.twin)
        self._meter = BridgeMeter(self.ina) if self.ina else None
        if self._meter:
            self.info = replace(self.info, meter=self._meter.chip, meter_address=ADDRESS)
        self.reboot()

    def reboot(self) -> None:
        """As after a brown-out: limp, and knowing nothing."""
        self.core = BridgeCore(self.info.channels)
        self._reader = FrameReader()
        self._sends_power = False
        self._readings: dict[str, Any] = {}  # fields of `Status`
        self._imu = BridgeImu((self.rig.body.imu_mounting or FLAT).matrix)
        self._sense()

    def pulses_us(self) -> dict[int, float]:
        return self.core.pulses_us()

    def receive(self, data: bytes) -> bytes:
        answers = b""
        for request in self._requests(data):
            answers += self._answer(obey_by_hand(self.rig, request))
            if self.lock_step:
                self.tick()
        return answers

    def tick(self) -> bytes:
        for _ in range(round(TICK_S * 1000 / STEP_MS)):
            self.core.step()
        self.rig.step(self._wiring.by_channel_to_rad(self.pulses_us()))
        self._sense()
        return b""

    def _greeted(self, hello: Frame) -> Info:
        self._sends_power = bool(hello.payload and hello.payload[0] & WANTS_POWER[0])
        return self.info

    def _filled_in(self, status: Status, request: Frame) -> Status:
        power = self._meter.power if self._meter and self._sends_power else None
        return status._replace(features=self.info.features, power=power, **self._readings)

    def _sense(self) -> None:
        twin, sensors, readings = self.rig.twin, self.rig.body.sensors, self._readings
        if sensors.imu:
            self._imu.follow(twin.imu(), self.core.mounting)
            rate_ddeg_s = 10 * math.degrees(self._imu.turned_rad) / TICK_S
            readings.update(
                roll_cdeg=centidegrees(self._imu.roll_rad),
                pitch_cdeg=centidegrees(self._imu.pitch_rad),
                heading_cdeg=centidegrees(self._imu.heading_rad),
                yaw_rate_ddeg_s=round(min(max(rate_ddeg_s, -5000), 5000)),  # the gyro's range
            )
        if sensors.battery:
            read_v = (twin.battery_v() or 0) / self.rig.body.battery_scale  # as wrong as its board
            readings["battery_mv"] = round(min(max(1000 * read_v, 0), 0xFFFF))
        if sensors.range and self.core.clock_ms % _PING_MS == 0:
            range_m = twin.range_m()
            readings["range_mm"] = 0 if math.isnan(range_m) else round(1000 * range_m)
            readings["pings"] = (readings.get("pings", 0) + 1) % 256
        if self._meter:
            self._meter.follow(twin)


def obey_by_hand(rig: Rig, frame: Frame) -> Frame:
    """Do what a request asks of the twin's operator, and return what it asks of the board."""
    if frame.kind == Kind.HELLO:
        rig.hold(0, 0)
    elif frame.kind == Kind.TILT and len(frame.payload) == TILT_LAYOUT.size:
        rig.hold(*(math.radians(cdeg / 100) for cdeg in TILT_LAYOUT.unpack(frame.payload)))
        return Frame(Kind.POLL, frame.sequence)
    return frame
