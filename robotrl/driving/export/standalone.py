"""The sketch that walks with no laptop: the bridge's core, a pilot, and this robot's tables."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from itertools import accumulate, count

import numpy as np

from robotrl.bench.control.turning import TurningCycles
from robotrl.body.description import Body
from robotrl.body.imu import FLAT
from robotrl.body.kinematics import Array
from robotrl.body.motor import THERMAL_S
from robotrl.driving.control import driver as driving
from robotrl.driving.control import governors
from robotrl.driving.export.result import STEPS_PER_DEG, render
from robotrl.driving.export.tracks import MOST_SHAPES, Packed, Track, pack
from robotrl.errors import InputError
from robotrl.gait.cycle import Cycle
from robotrl.gait.gait import Gait
from robotrl.gait.gait_set import Anchor, GaitSet
from robotrl.gait.reflex import Reflex
from robotrl.hal import guard, robot, streaming
from robotrl.hal.bridge.pulses import Pulses
from robotrl.setup.firmware import firmware_text, pin_files

# What a Nano's 30,720 bytes of flash leave for the tables, beside the code.
ROOM_BYTES = 8_200
_REFLEX_BYTES = 600  # by which a reflex's code is larger than a set's
_ANCHOR_BYTES, _JOINT_BYTES, _ANGLE_BYTES = 18, 22, 2
_TOLERANCES_DEG = (0.2, 0.35, 0.5, 0.75, 1.0)  # a PCA9685's step is about half a degree
_MOST_FRAMES = 240
_FEWER_FRAMES = (40, 32, 28, 24)  # even, so that left and right legs share their shapes
_CORRECTIONS = 7  # at which a reflex's turning cycles have their knots
_SUFFIXES = (".h", ".ino")
_CORE = (
    *("board.h", "battery.h", "config.h", "framing.h", "platform.h", "protocol.h"),
    *("attitude.h", "bridge.h", "i2c.h", "imu.h", "outputs.h"),
    *("attitude.cpp", "bridge.cpp", "i2c.cpp", "imu.cpp", "outputs.cpp"),
)


@dataclass(frozen=True)
class Steered:
    """A gait's reflex, with the cycles that it steers by."""

    reflex: Reflex
    turns: TurningCycles


Steering = GaitSet | Steered | None
HeatOf = Callable[[Cycle], float]  # of the hottest servo, where 1 is what it can sustain


def most_frames(body: Body) -> int:
    """Of a gait's own table, that the sketch has room for."""
    return (ROOM_BYTES // len(body.wired) - _JOINT_BYTES) // _ANGLE_BYTES


def sketch_files(
    body: Body, cycle: Cycle, steering: Steering, heat_of: HeatOf
) -> tuple[dict[str, str], float]:
    """All the sketch's files but gait.h, by name, and the most that packing moved an angle."""
    parts = (files("robotrl.driving.export") / "sketch").iterdir()
    texts = {part.name: part.read_text("utf-8") for part in parts if part.name.endswith(_SUFFIXES)}
    del texts["reflex.h" if isinstance(steering, GaitSet) else "drive.h"]
    texts["robot.h"], error_deg = _robot_header(body, cycle, steering, heat_of)
    return texts | {name: firmware_text(name) for name in _CORE} | pin_files(body.esp32), error_deg


def _robot_header(
    body: Body, cycle: Cycle, steering: Steering, heat_of: HeatOf
) -> tuple[str, float]:
    has_set = isinstance(steering, GaitSet)
    gait_set = steering if isinstance(steering, GaitSet) else _corrections(cycle, steering)
    gait_set = gait_set.no_cooler_than(heat_of)
    anchors, joints = gait_set.anchors, len(body.wired)
    own = None if has_set else cycle  # which gait.h holds
    room_bytes = ROOM_BYTES - _ANCHOR_BYTES * len(anchors) - _JOINT_BYTES * joints
    room_bytes -= 0 if has_set else _ANGLE_BYTES * len(cycle.angles_rad) * joints
    room_bytes -= _REFLEX_BYTES if isinstance(steering, Steered) else 0
    cycles = [each.cycle for each in anchors if each.cycle is not own]
    packed, error_deg = _packed(body, cycles, room_bytes)
    firsts = count(0, joints)

    neutral = gait_set.cycle(0.0, 0.0)
    still = Cycle(np.array([neutral.centre_rad] * 2), neutral.period_s)
    standing_heat = neutral.servo_heat if has_set else heat_of(still)
    rest, centre = _steps(body, np.array([body.rest_rad, neutral.centre_rad])).round().astype(int)
    rise_s = np.abs(neutral.centre_rad - body.rest_rad).max() / streaming.GENTLE_RAD_S
    limits = Pulses(body).limits()  # refuses what the board cannot make
    text = render(
        "robot.h.jinja",
        has_set=has_set,
        figures=_figures(body, gait_set)
        | {"kRiseTicks": math.ceil(rise_s / streaming.TICK_S) or 1, "kStandingHeat": standing_heat},
        reflex=steering.reflex if isinstance(steering, Steered) else Reflex(),
        mounting=((body.imu_mounting or FLAT).matrix @ (1, 2, 3)).round().astype(int),
        used_channels=sum(1 << channel for channel in limits),
        joints=[
            (
                (wiring.channel, *map(round, limits[wiring.channel])),
                (sorted(limits).index(wiring.channel), rest[n], centre[n]),
                (wiring.zero_us, wiring.direction * wiring.us_per_deg / STEPS_PER_DEG),
            )
            for n, wiring in enumerate(joint.wiring for joint in body.wired)
        ],
        column_starts=list(accumulate(map(len, gait_set.columns), initial=0)),
        anchors=[(each, "kInGaitH" if each.cycle is own else next(firsts)) for each in anchors],
        packed=packed,
    )
    return text, error_deg


def _corrections(cycle: Cycle, steered: Steered | None) -> GaitSet:
    """One gait as a set, whose turns are its reflex's corrections."""
    anchors = [Anchor(0.0, 0.0, Gait(), cycle)]
    if steered:
        most_m = steered.turns.most_turn * steered.turns.gait.stride_m
        for correction_m in np.linspace(-most_m, most_m, _CORRECTIONS):
            if abs(correction_m) > 1e-9:
                anchors.append(Anchor(0.0, correction_m, Gait(), steered.turns.cycle(correction_m)))
    return GaitSet(tuple((each,) for each in sorted(anchors, key=lambda each: each.turn_rad_s)))


def _packed(body: Body, cycles: list[Cycle], room_bytes: int) -> tuple[Packed, float]:
    """The cycles' tracks, as exactly as there is room for, and their worst error in degrees."""
    if not cycles:
        return Packed([[0]], [Track(0, 0, 0, 0)]), 0.0  # since C has no empty array
    most = min(max(len(cycle.angles_rad) for cycle in cycles), _MOST_FRAMES)
    exact = np.vstack([_steps(body, cycle.sampled(most)).T for cycle in cycles])
    # Legs with waveforms of their own share few shapes, so those may have to be shorter.
    for frames in (most, *(each for each in _FEWER_FRAMES if each < most)):
        curves = np.vstack([_steps(body, cycle.sampled(frames)).T for cycle in cycles])
        for tolerance_deg in _TOLERANCES_DEG:
            packed = pack(curves, tolerance_deg * STEPS_PER_DEG)
            if packed.size_bytes <= room_bytes and len(packed.shapes) <= MOST_SHAPES:
                error = np.abs(Cycle(packed.curves.T, 1.0).sampled(most).T - exact).max()
                return packed, float(error) / STEPS_PER_DEG
    raise InputError(
        f"The sketch's {len(cycles)} gaits of {len(body.wired)} joints need "
        f"{packed.size_bytes} bytes, and an Arduino has room for {room_bytes}. Export a gait set "
        "with fewer gaits."
    )


def _steps(body: Body, poses_rad: Array) -> Array:
    """The shafts' angles, and then a zero for each held joint."""
    steps = np.degrees(body.shafts.angles(poses_rad)) * STEPS_PER_DEG
    return np.pad(steps, ((0, 0), (0, len(body.held_names))))


def _figures(body: Body, gait_set: GaitSet) -> dict[str, float]:
    """The figures that the sketch shares with the code that it follows."""
    tick_s, top = streaming.TICK_S, gait_set.top
    # As the board reads it, since its firmware corrects nothing.
    low_mv = 1000 * body.battery.low_v / body.battery_scale if body.battery else 0
    return {
        "kTickMs": round(1000 * tick_s),
        "kTickS": tick_s,
        "kRampInS": robot.RAMP_IN_S,
        "kRampOutS": robot.RAMP_OUT_S,
        "kStopS": driving.STOP_S,
        "kQuickStopS": driving.QUICK_STOP_S,
        "kTopForwardMS": gait_set.forward_limits_m_s[1],
        "kSpeedStepMS": top.forward_m_s * tick_s / driving.SPEED_UP_S,
        "kTurnStepRadS": top.turn_rad_s * tick_s / driving.TURN_UP_S,
        "kHeadingGainPerS": governors.HEADING_GAIN_PER_S,
        "kHeadingSmoothingS": governors.HEADING_SMOOTHING_S,
        "kMostOwedRad": governors.MOST_HEADING_ERROR_RAD,
        "kThermalS": THERMAL_S,
        "kSlowHeat": governors.SLOW_HEAT,
        "kRestHeat": governors.REST_HEAT,
        "kRestedHeat": governors.RESTED_HEAT,
        "kLeastUpright": math.cos(guard.MAX_TILT_RAD),
        "kLowBatteryMv": round(min(low_mv, 0xFFFF)),
    }
