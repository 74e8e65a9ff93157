"""The IMU and the battery, as STATUS reports them."""

import math
from contextlib import suppress

from robotrl.body.kinematics import Array
from robotrl.hal.bridge.protocol import Feature, Status, centidegrees
from robotrl.hal.pi.attitude import AttitudeFilter
from robotrl.hal.pi.back_end import BackEnd

_GONE_AFTER_MS = 150  # more than an IMU takes to wake
_BATTERY_EVERY_MS = 100
_STALE_BATTERY_MS = 1000


class Sensors:
    def __init__(self, back_end: BackEnd) -> None:
        self._back_end = back_end
        self._filter = AttitudeFilter()
        self._has_imu = self._has_unknown_imu = False
        self._battery_v: float | None = None
        self._sampled_ms = self._battery_tried_ms = self._battery_read_ms = 0

    @property
    def features(self) -> Feature:
        fitted = {
            Feature.IMU: self._has_imu,
            Feature.UNKNOWN_IMU: self._has_unknown_imu,
            Feature.BATTERY: self._battery_v is not None,
        }
        return Feature(sum(feature for feature, present in fitted.items() if present))

    def detect(self, now_ms: int) -> None:
        if not self._has_imu:
            self._filter = AttitudeFilter()
        self._has_imu = self._has_unknown_imu = False
        with suppress(OSError):
            self._has_imu = self._back_end.imu.start()
            self._has_unknown_imu = not self._has_imu and self._back_end.imu.identity != 0
        self._sampled_ms, self._battery_v = now_ms, None
        self._read_battery(now_ms)

    def service(self, now_ms: int, limp: bool, mounting: Array) -> None:
        if self._has_imu:
            self._read_imu(now_ms, limp, mounting)
        if now_ms - self._battery_tried_ms >= _BATTERY_EVERY_MS:
            self._read_battery(now_ms)

    def fill_in(self, status: Status, mounting: Array) -> Status:
        roll_rad, pitch_rad = self._filter.roll_and_pitch_rad(mounting)
        rate_ddeg_s = 10 * math.degrees(self._filter.yaw_rate_rad_s)
        return status._replace(
            roll_cdeg=centidegrees(roll_rad),
            pitch_cdeg=centidegrees(pitch_rad),
            heading_cdeg=centidegrees(self._filter.heading_rad),
            yaw_rate_ddeg_s=round(min(max(rate_ddeg_s, -0x7FFF), 0x7FFF)),
            battery_mv=round(min(max(1000 * (self._battery_v or 0), 0), 0xFFFF)),
        )

    def _read_imu(self, now_ms: int, limp: bool, mounting: Array) -> None:
        with suppress(OSError):
            if motion := self._back_end.imu.read():
                self._filter.update(motion, (now_ms - self._sampled_ms) / 1000, limp, mounting)
                self._sampled_ms = now_ms
        self._has_imu = now_ms - self._sampled_ms < _GONE_AFTER_MS

    def _read_battery(self, now_ms: int) -> None:
        """One that can no longer be read counts as flat, so that it does not go unwatched."""
        self._battery_tried_ms = now_ms
        with suppress(OSError):
            self._battery_v, self._battery_read_ms = self._back_end.battery_v(), now_ms
        if self._battery_v and now_ms - self._battery_read_ms >= _STALE_BATTERY_MS:
            self._battery_v = 0.0
