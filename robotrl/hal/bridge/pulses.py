"""Joint angles as servo pulses, by the robot file's calibration."""

from collections.abc import Mapping

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array
from robotrl.errors import InputError
from robotrl.hal.bridge.protocol import (
    CHANNELS,
    MAX_PULSE_US,
    MAX_SLEW_US_S,
    MIN_PULSE_US,
    MIN_SLEW_US_S,
    MIN_SPAN_US,
    PulseLimits,
)

# A gait may briefly ask for more than a servo's speed. The board's limit is against wild jumps.
_SLEW_HEADROOM = 1.5


class Pulses:
    """Arrays are in the robot file's joint order."""

    def __init__(self, body: Body) -> None:
        self._body, self._shafts = body, body.shafts
        wirings = [joint.wiring for joint in body.joints]
        self.channels = [wiring.channel for wiring in wirings]
        self._zero_us = np.array([wiring.zero_us for wiring in wirings])
        self._us_per_rad = np.degrees([w.direction * w.us_per_deg for w in wirings])
        self.held_us = {joint.wiring.channel: joint.wiring.zero_us for joint in body.held or ()}

    def to_us(self, pose_rad: Array) -> Array:
        return self._at(self._shafts.angles(pose_rad))

    def by_channel_to_rad(self, pulses_us: Mapping[int, float]) -> Array:
        """The angles of the servos' shafts: NaN for one whose channel has no pulse."""
        pulses = np.array([pulses_us.get(channel, np.nan) for channel in self.channels])
        angles: Array = (pulses - self._zero_us) / self._us_per_rad
        return angles

    def limits(self, rest_rad: Array | None = None) -> dict[int, PulseLimits]:
        """By channel. Refuses a robot whose joint limits the board cannot reach.

        The board powers the servos in the rest pose, and sinks to it if the host goes quiet.
        """
        body, shafts = self._body, self._shafts
        low, high = np.sort([self._at(shafts.min_rad), self._at(shafts.max_rad)], axis=0)
        speeds_rad_s = [servo.speed_rad_s for servo in body.servos]
        slew = np.abs(self._us_per_rad) * speeds_rad_s * _SLEW_HEADROOM
        rest_us = self.to_us(body.rest_rad if rest_rad is None else rest_rad)
        rows = np.column_stack([low, high, rest_us, slew.clip(MIN_SLEW_US_S, MAX_SLEW_US_S)])
        limits = dict(zip(self.channels, map(PulseLimits._make, rows.tolist()), strict=True))
        for channel, zero_us in self.held_us.items():
            ends_us = zero_us - MIN_SPAN_US, zero_us + MIN_SPAN_US
            limits[channel] = PulseLimits(*ends_us, zero_us, MIN_SLEW_US_S)
        remedies = ["its linkage's " * bool(j.linkage) + "min_deg and max_deg" for j in body.joints]
        remedies += ["zero_us"] * len(self.held_us)
        for joint, keys, (channel, limit) in zip(body.wired, remedies, limits.items(), strict=True):
            name = joint.name
            if channel >= CHANNELS:
                raise InputError(
                    f"{body.name}, {name}: there is no channel {channel}. Two PCA9685 boards "
                    f"give 0 to {CHANNELS - 1}."
                )
            if not limit.acceptable:
                raise InputError(
                    f"{body.name}, {name}: its limits need pulses of {limit.min_us:.0f} to "
                    f"{limit.max_us:.0f} us, and the board makes {MIN_PULSE_US} to {MAX_PULSE_US}. "
                    f"Correct {keys}, or calibrate the joint again."
                )
        return limits

    def _at(self, shafts_rad: Array) -> Array:
        pulses: Array = self._zero_us + self._us_per_rad * shafts_rad
        return pulses
