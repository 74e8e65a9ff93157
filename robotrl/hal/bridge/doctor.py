"""What `doctor` checks on a bridge board. No channel is ever armed."""

import math
from collections.abc import Iterator
from contextlib import closing
from statistics import fmean, median

from robotrl.body.axes import nearest_axis
from robotrl.body.description import Body
from robotrl.body.imu import FLAT, up_vector
from robotrl.errors import InputError
from robotrl.hal.bridge.board import Board
from robotrl.hal.bridge.conversation import FLASH, LONGEST_ROUND_TRIP_S, REQUEST_WAIT_S
from robotrl.hal.bridge.driver import mounting_problem, wiring_problem
from robotrl.hal.bridge.playout import MOST_LATE_S, WIFI_REMEDY
from robotrl.hal.bridge.power import power_finding
from robotrl.hal.bridge.protocol import QUIET_MS, Feature, Info
from robotrl.hal.bridge.pulses import Pulses
from robotrl.hal.guard import tilt_finding
from robotrl.hal.robot import STAYS_POWERED, Telemetry
from robotrl.hal.setup import (
    Finding,
    absence_findings,
    battery_finding,
    if_none_is_fitted,
    round_trip_finding,
)

_LISTENING_TICKS = 50
_JITTER_TICKS = 200  # about as long as a walk
_MOST_LOSS = 0.1
_SLOWEST_NETWORK_S = 0.1  # by which a fall is noticed late


def examine(body: Body, port: str) -> Iterator[Finding]:
    try:
        Pulses(body).limits()
    except InputError as error:
        yield Finding.of("pulse limits", error)
    mounting, scale = body.imu_mounting or FLAT, body.battery_scale
    with closing(Board(port, body.baud, mounting=mounting, battery_scale=scale)) as board:
        info = board.info
        real = f"robotrl bridge, on {info.back_end}" if info.back_end else "a robotrl board"
        yield Finding("handshake", "a served twin" if info.simulated else real)
        yield Finding("versions", f"the firmware and robotrl both speak protocol {info.version}")
        problem = wiring_problem(body, info)
        yield Finding("joints", f"{len(body.joints)} on {len(info.channels)} channels", problem)
        if not info.can_relax:
            yield Finding("relaxing", f"{info.back_end} cannot be made limp. {STAYS_POWERED}")
        times_s = _round_trips_s(board)
        yield _network(times_s) if info.back_end else round_trip_finding(times_s, QUIET_MS / 1000)
        if median(times_s) >= REQUEST_WAIT_S:  # every later check would only time out
            return
        readings = [board.read() for _ in range(_LISTENING_TICKS)]
        yield _jitter(board) if info.back_end else _loss(readings[-1].link_loss or 0.0)
        yield _imu(body, info, readings[-1])
        yield _range(readings) if info.has_range else Finding("range sensor", "none fitted")
        yield battery_finding(body, readings[-1])
        if info.back_end:
            yield Finding("power sensor", "none that a Pi's bridge reads, so power is not measured")
        else:
            yield power_finding(body, info, board.power)
        explained = {"imu"} if info.back_end else {"imu", "power"}  # above, in more detail
        yield from absence_findings(body, info.sensors | explained)


def missing_imu(info: Info) -> tuple[str, str]:
    """Why a board has no IMU, and what to do about it."""
    if Feature.UNKNOWN_IMU in info.features:
        return (
            f"an unknown chip answers in its place, with WHO_AM_I {info.imu_identity:#04x}",
            "Fit an MPU-6050, MPU-6500 or MPU-9250. If that chip is not an IMU, unplug it, or tie "
            "the IMU's AD0 pin high.",
        )
    wires = "Check its VCC, GND, SDA and SCL wires."
    if info.back_end:
        return f"none answers the bridge's {info.back_end} back end", wires
    if info.imu_identity is None:
        return "none that this older firmware knows", f"{FLASH}. {wires}"
    return "none answers at I2C address 0x68 or 0x69", wires


def _imu(body: Body, info: Info, telemetry: Telemetry) -> Finding:
    tilt = tilt_finding(telemetry)
    if telemetry.roll_rad is None or telemetry.pitch_rad is None:
        cause, remedy = missing_imu(info)
        detail = f"{cause}, so a fall will not stop the legs"
        if Feature.UNKNOWN_IMU in info.features:
            return Finding(tilt.topic, detail, remedy)
        if body.sensors.imu:
            return Finding(tilt.topic, detail, f"{remedy} {if_none_is_fitted('imu')}")
        return tilt
    mounting = body.imu_mounting or FLAT
    detail = f"{tilt.detail}, {'with' if body.imu_mounting else 'assuming'} {mounting}"
    if tilt.remedy is None:
        return Finding(tilt.topic, detail, mounting_problem(body, info))
    up = nearest_axis(mounting.matrix.T @ up_vector(telemetry.roll_rad, telemetry.pitch_rad))
    return Finding(
        tilt.topic,
        detail if up == mounting.up else f"{detail}; it is {up} that points up",
        "Set the robot upright. If it is, run `robotrl calibrate --imu` to find how the IMU lies.",
    )


def _round_trips_s(board: Board) -> list[float]:
    """Fewer on a slow link, so that the check stays short."""
    times_s: list[float] = []
    while len(times_s) < _LISTENING_TICKS and sum(times_s) < LONGEST_ROUND_TRIP_S:
        times_s.append(board.round_trip_s())
    return times_s


def _network(times_s: list[float]) -> Finding:
    """A steady delay does not change a walk, so a network may take longer than a tick."""
    is_slow = median(times_s) >= _SLOWEST_NETWORK_S or max(times_s) >= QUIET_MS / 1000
    finding = round_trip_finding(times_s, QUIET_MS / 1000)
    return Finding(finding.topic, finding.detail, WIFI_REMEDY if is_slow else None)


def _jitter(board: Board) -> Finding:
    """Judges polls as a walk's poses would be judged, had they been sent in their place."""
    for _ in range(_JITTER_TICKS):
        board.tick()
    delays_s, lead_s = board.playout.delays_s(), board.playout.lead_s
    late_s = math.sqrt(fmean(max(delay_s - lead_s, 0) ** 2 for delay_s in delays_s))
    detail = (
        f"messages were held up by at most {1000 * max(delays_s):.0f} ms, and poses are sent "
        f"{1000 * lead_s:.0f} ms ahead"
    )
    return Finding("link", detail, WIFI_REMEDY if late_s > MOST_LATE_S else None)


def _loss(share: float) -> Finding:
    remedy = "Use a shorter cable, and lead it away from the servo wires."
    return Finding(
        "link", f"{share:.0%} of messages unanswered", remedy if share > _MOST_LOSS else None
    )


def _range(readings: list[Telemetry]) -> Finding:
    pings = [reading.range_m for reading in readings if reading.range_m is not None]
    echoes = [ping for ping in pings if not math.isnan(ping)]
    detail = f"{len(echoes)} of {len(pings)} pings echoed"
    if 2 * len(echoes) <= len(pings):
        return Finding(
            "range sensor", detail, "Face a bare wall within 3 m, and check its four wires."
        )
    return Finding("range sensor", f"{detail}, from {median(echoes):.2f} m")
