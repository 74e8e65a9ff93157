"""Petoi's entry in the table of drivers, with what `doctor` checks."""

from collections.abc import Iterator
from contextlib import closing
from statistics import median

import numpy as np

from robotrl.body.description import Body
from robotrl.errors import InputError, LowBattery
from robotrl.gait.opencat import LEGS, NYBOARD, JointMap, described_board
from robotrl.hal.drivers import Driver
from robotrl.hal.guard import tilt_finding
from robotrl.hal.link import Link
from robotrl.hal.petoi import protocol
from robotrl.hal.petoi.boards import Firmware, firmware_of
from robotrl.hal.petoi.console import Console
from robotrl.hal.petoi.driver import PetoiRobot
from robotrl.hal.setup import Finding, absence_findings, battery_finding

_CALIBRATION = (
    "Bittle keeps its joint calibration on its own board, and robotrl never alters it. Use the "
    "Joint Calibrator in Petoi's desktop or phone app, with the L-shaped tool from the kit."
)
_ROUND_TRIPS = 5
_MOST_ROUND_TRIP_S = 0.2  # as long again as a BiBoard takes to tell of a fall
_REST_SLACK_DEG = 8  # the firmware shifts its own poses by up to 5, at random


def examine(body: Body, port: str, console: Console | None = None) -> Iterator[Finding]:
    try:
        JointMap(body)
    except InputError as error:
        yield Finding.of("joints", error)
    console = console or Console(Link(port, body.baud))
    with closing(console.link):
        identity = console.open()
        board = identity.board
        yield Finding("handshake", f"{identity.model} on {board.name}")
        firmware = firmware_of(console, identity)
        yield Finding("versions", f"firmware {identity.board_code}_{identity.date}")
        if described_board(body) is not board:
            name = "bittle-nyboard" if board is NYBOARD else "bittle"
            yield Finding("robot file", f"use --robot {name} to rehearse and export for this board")
        firmware.balance_off()
        yield _round_trip(console)
        if not console.was_paused and not _is_resting(firmware):
            remedy = (
                "A program probably left them driven, and they warm up. Hold the robot and switch "
                "it off and on, or run `robotrl walk`, which ends with them off."
            )
            yield Finding("servos", "last sent to a pose other than rest", remedy)
        telemetry = firmware.sense()
        yield tilt_finding(telemetry)
        if not firmware.streams_attitude:
            yield Finding("falls", "seen only after a walk, so stay with it or use the camera")
        try:
            firmware.check_power()
        except LowBattery as error:
            yield Finding.of("battery", error)
        else:
            yield (
                battery_finding(body, telemetry)
                if identity.reports_voltage or board is not NYBOARD
                else Finding("battery", "no reading, but the board warns when it is low")
            )
        yield from absence_findings(body, firmware.sensors(telemetry))
        if console.was_paused:  # so that the next `doctor` can also tell that it is limp
            firmware.cut_pulses()


def _round_trip(console: Console) -> Finding:
    times_s = []
    for _ in range(_ROUND_TRIPS):
        asked_s = console.clock()
        console.ask(protocol.IDENTIFY)
        times_s.append(console.clock() - asked_s)
    remedy = (
        f"Over {1000 * _MOST_ROUND_TRIP_S:.0f} ms, stops come late. Use a USB cable rather than "
        "Bluetooth, without a hub, and close programs that keep this computer busy."
    )
    is_slow = median(times_s) > _MOST_ROUND_TRIP_S
    detail = f"median {1000 * median(times_s):.0f} ms"
    return Finding("round trip", detail, remedy if is_slow else None)


def _is_resting(firmware: Firmware) -> bool:
    """Tell whether the legs are at rest, which is the only sign that the servos are off."""
    legs_deg = np.array(firmware.angles_deg())[LEGS]
    return bool(np.abs(legs_deg - protocol.REST_DEG).max() <= _REST_SLACK_DEG)


DRIVER = Driver(PetoiRobot, examine, _CALIBRATION)
