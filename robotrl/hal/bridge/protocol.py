"""The messages of docs/protocol.md. firmware_bridge/protocol.h is the board's copy."""

import math
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import NamedTuple, Self

import numpy as np

from robotrl.body.kinematics import Array

PROTOCOL_VERSION = 1
BAUD = 115_200
MAGIC = b"RRLB"
CHANNELS = 32
CHANNELS_PER_CHIP = 16
MIN_PULSE_US = 400
MAX_PULSE_US = 2750
MIN_SPAN_US = 5  # limits any closer might hold no pulse that a PCA9685 can make
MIN_SLEW_US_S = 200
MAX_SLEW_US_S = 16_000
QUIET_MS = 240
ANSWER_BIT = 0x80  # set in the kind of everything that the board sends
WANTS_POWER = b"\x01"  # as HELLO's payload, which older firmware ignores
OLDEST_MS = 255
# A Pi's back ends whose servos may stay powered whatever they are sent. RELAX makes them sink.
CANNOT_RELAX = ("robot-hat", "mini-pupper-pro")


class Kind(IntEnum):
    HELLO = 0x01
    LIMITS = 0x02
    ARM = 0x03
    POSE = 0x04
    POLL = 0x05
    RELAX = 0x06
    MOUNT = 0x07
    STAGGER = 0x08
    POSE_AT = 0x20  # only for a Pi's bridge
    TILT = 0x40  # only for a twin
    INFO = 0x81
    STATUS = 0x82


class State(IntEnum):
    FRESH = 0  # not greeted since it booted
    LIMP = 1
    ARMED = 2
    SINKING = 3
    STOPPED = 4  # limp, having sunk
    FAULT = 5  # limp, having lost a PCA9685


class Result(IntEnum):
    DONE = 0
    STALE = 1
    MALFORMED = 2
    WRONG_STATE = 3
    NO_OUTPUT = 4


class Feature(IntFlag):
    FIRST_CHIP = 0x01
    SECOND_CHIP = 0x02
    IMU = 0x04
    BATTERY = 0x08
    RANGE = 0x10
    UNKNOWN_IMU = 0x20
    TWIN = 0x40
    LOCK_STEP = 0x80


class MeterChip(IntEnum):
    """What the board found when it looked for a current sensor."""

    NONE = 0
    INA219 = 1
    INA226 = 2
    UNKNOWN = 3
    CLASH = 4  # a chip at a PCA9685's address


@dataclass(frozen=True)
class Info:
    """The answer to HELLO. Every version begins with the magic and the version."""

    version: int
    features: Feature
    imu_identity: int | None = 0  # its WHO_AM_I; None from firmware that predates MOUNT
    meter: MeterChip | None = MeterChip.NONE  # None from firmware that knows no current sensor
    meter_address: int = 0
    outputs: frozenset[int] = frozenset()  # only from a Pi, or an ESP32 with servos on its pins
    back_end: str = ""  # only from a Pi

    def pack(self) -> bytes:
        meter = [] if self.meter is None else [self.meter, self.meter_address]
        parts = [] if self.imu_identity is None else [self.imu_identity, *meter]
        outputs = pack_arm(self.outputs) if self.back_end or self.outputs else b""
        head = MAGIC + bytes([self.version, self.features, *parts])
        return head + outputs + self.back_end.encode()

    @classmethod
    def unpack(cls, payload: bytes) -> Self | None:
        if not payload.startswith(MAGIC) or len(payload) < len(MAGIC) + 2:
            return None
        version, features, *rest = payload.removeprefix(MAGIC)
        if len(rest) < 3:
            return cls(version, Feature(features), rest[0] if rest else None, None)
        meter = MeterChip(rest[1]) if rest[1] <= max(MeterChip) else MeterChip.UNKNOWN
        outputs = frozenset(unpack_arm(bytes(rest[3:7])))
        back_end = bytes(rest[7:]).decode(errors="replace")
        return cls(version, Feature(features), rest[0], meter, rest[2], outputs, back_end)

    @property
    def channels(self) -> frozenset[int]:
        """The outputs that have a PCA9685, a pin or a Pi's back end behind them."""
        if self.back_end or self.outputs:
            return self.outputs
        chips = (Feature.FIRST_CHIP, Feature.SECOND_CHIP)
        return frozenset(
            n for n in range(CHANNELS) if chips[n // CHANNELS_PER_CHIP] in self.features
        )

    @property
    def sensors(self) -> set[str]:
        """Those that the board found, by their keys in the robot file."""
        found = {
            "imu": self.has_imu,
            "battery": self.has_battery,
            "range": self.has_range,
            "power": self.meter in (MeterChip.INA219, MeterChip.INA226),
        }
        return {key for key, is_found in found.items() if is_found}

    @property
    def can_relax(self) -> bool:
        return self.back_end not in CANNOT_RELAX

    @property
    def simulated(self) -> bool:
        return Feature.TWIN in self.features

    @property
    def lock_step(self) -> bool:
        return Feature.LOCK_STEP in self.features

    @property
    def has_imu(self) -> bool:
        return Feature.IMU in self.features

    @property
    def has_battery(self) -> bool:
        return Feature.BATTERY in self.features

    @property
    def has_range(self) -> bool:
        return Feature.RANGE in self.features


LIMITS_LAYOUT = struct.Struct("<B4H")  # the channel, then `PulseLimits`
MOUNT_LAYOUT = struct.Struct("<3b")
DUE_LAYOUT = struct.Struct("<H")  # the low half of the board's clock, before the pulses
TILT_LAYOUT = struct.Struct("<2h")  # roll and pitch, in hundredths of a degree
STATUS_LAYOUT = struct.Struct("<3BI4h2H2B")
POWER_LAYOUT = struct.Struct("<iHB?")
LATE_LAYOUT = struct.Struct("<I")


class PulseLimits(NamedTuple):
    """What the board enforces on one channel. It starts at, and sinks to, `rest_us`."""

    min_us: float
    max_us: float
    rest_us: float
    slew_us_s: float

    def pack(self, channel: int) -> bytes:
        return LIMITS_LAYOUT.pack(channel, *map(round, self))

    @property
    def acceptable(self) -> bool:
        low, high, rest, slew = map(round, self)
        return (
            MIN_PULSE_US <= low <= rest <= high <= MAX_PULSE_US
            and high - low >= MIN_SPAN_US
            and MIN_SLEW_US_S <= slew <= MAX_SLEW_US_S
        )


class Power(NamedTuple):
    """The current sensor's latest reading, a mean over 20 ms."""

    shunt_uv: int
    bus_mv: int
    age_ms: int  # stops at OLDEST_MS
    overloaded: bool  # it may have clipped, in the last two seconds


class Status(NamedTuple):
    """The answer to everything but HELLO."""

    result: int
    state: int
    features: int
    clock_ms: int
    roll_cdeg: int = 0
    pitch_cdeg: int = 0
    heading_cdeg: int = 0
    yaw_rate_ddeg_s: int = 0
    battery_mv: int = 0
    range_mm: int = 0  # 0 if the last ping had no echo
    pings: int = 0
    rejected: int = 0
    power: Power | None = None
    late_ms2: int | None = None  # in place of power, in answer to POSE_AT

    def pack(self) -> bytes:
        power = b"" if self.power is None else POWER_LAYOUT.pack(*self.power)
        late = b"" if self.late_ms2 is None else LATE_LAYOUT.pack(self.late_ms2)
        return STATUS_LAYOUT.pack(*self[:-2]) + (late or power)

    @classmethod
    def unpack(cls, payload: bytes) -> Self | None:
        if len(payload) - STATUS_LAYOUT.size not in (0, POWER_LAYOUT.size, LATE_LAYOUT.size):
            return None
        rest = payload[STATUS_LAYOUT.size :]
        power = Power(*POWER_LAYOUT.unpack(rest)) if len(rest) == POWER_LAYOUT.size else None
        late_ms2 = LATE_LAYOUT.unpack(rest)[0] if len(rest) == LATE_LAYOUT.size else None
        return cls._make((*STATUS_LAYOUT.unpack_from(payload), power, late_ms2))


def pack_arm(channels: Iterable[int]) -> bytes:
    return sum(1 << channel for channel in channels).to_bytes(4, "little")


def unpack_arm(payload: bytes) -> list[int]:
    mask = int.from_bytes(payload, "little")
    return [channel for channel in range(CHANNELS) if mask >> channel & 1]


def pack_pose(pulses_us: Iterable[float]) -> bytes:
    """One pulse for each armed channel, lowest channel first."""
    pulses = [min(max(round(pulse), 0), 0xFFFF) for pulse in pulses_us]
    return struct.pack(f"<{len(pulses)}H", *pulses)


def pack_pose_at(due_ms: int, pulses_us: Iterable[float]) -> bytes:
    return DUE_LAYOUT.pack(due_ms % 0x10000) + pack_pose(pulses_us)


def pack_mount(matrix: Array) -> bytes:
    return MOUNT_LAYOUT.pack(*map(round, matrix @ (1, 2, 3)))


def unpack_mount(payload: bytes) -> Array | None:
    """The matrix from the IMU's axes to the robot's, unless this is no rotation."""
    axes = np.array(MOUNT_LAYOUT.unpack(payload))[:, None]
    matrix: Array = np.sign(axes) * (np.abs(axes) == (1, 2, 3)).astype(float)
    return matrix if np.linalg.det(matrix) > 0.5 else None


def centidegrees(angle_rad: float) -> int:
    return round(100 * math.degrees(math.remainder(angle_rad, math.tau)))


def is_newer(sequence: int, than: int) -> bool:
    return 0 < (sequence - than) % 256 < 128
