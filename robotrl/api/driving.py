"""Driving from Python. docs/driving.md describes it."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any

from robotrl.api.keywords import checked
from robotrl.body.description import Body
from robotrl.driving.command import DriveState, load_gaits, open_drive
from robotrl.driving.control.script import LONGEST_S, far_beyond
from robotrl.driving.gaits import bench_like_run
from robotrl.errors import InputError, blaming_paths
from robotrl.gait.gait_set import Command
from robotrl.hal.streaming import TICK_S
from robotrl.twin.world import World
from robotrl.ui.lines import LineOperator

GRACE_S = 0.08  # in which a script may give its next command. The stop then takes 0.14 s


@dataclass(frozen=True)
class State:
    """What the robot senses. None is unknown."""

    time_s: float
    heading_deg: float | None  # since the start; left is positive
    position_m: tuple[float, float] | None  # the twin's, ahead and to the left of its start
    range_m: float | None
    battery_v: float | None
    servo_heat: float
    held: str | None  # wall, heat or resting
    falls: int


class DriveHandle:
    """A robot that goes as it is told, for as long as it is told."""

    def __init__(self, drive_state: DriveState) -> None:
        self._drive_state, self._turn, self._closed = drive_state, Lock(), Event()
        self._ended_s, self._callers = -math.inf, 0
        self._fault: Exception | None = None
        gait_set = drive_state.drive.gait_set
        self.forward_limits_m_s = gait_set.forward_limits_m_s
        self.turn_limits_deg_s = tuple(map(math.degrees, gait_set.turn_limits_rad_s()))
        self.simulated = drive_state.drive.guard.robot.simulated

    def command(self, forward_m_s: float, turn_deg_s: float, duration_s: float = 0.1) -> State:
        """Drives for a while. Unless another command follows at once, the robot then stops."""
        given = {"forward_m_s": forward_m_s, "turn_deg_s": turn_deg_s, "duration_s": duration_s}
        for name, value in given.items():
            if not (isinstance(value, Real) and math.isfinite(value)):
                raise InputError(f"{name}: {value!r:.40} will not do. Give a finite number.")
        if not 0 < duration_s <= LONGEST_S:
            raise InputError(f"duration_s: is out of range. Give above 0, up to {LONGEST_S:g}.")
        drive, command = (
            self._drive_state.drive,
            Command(float(forward_m_s), math.radians(turn_deg_s)),
        )
        if fault := far_beyond(drive.gait_set, command):
            raise InputError(f"command: {fault}")
        self._callers += 1
        try:
            with self._turn, self._stopping_on_faults():
                self._require_open()
                ticks = drive.hold(command, drive.driven_s + duration_s)
                self._drive_state.follow(ticks, self._require_open)
                self._ended_s = time.monotonic()
                return self._state()
        finally:
            self._callers -= 1

    def keep_time(self) -> None:
        """Keeps a robot on a port stepping, then standing, while the script thinks."""
        drive = self._drive_state.drive
        while not (self._closed.is_set() or self._fault):
            if self._callers or not drive.is_ready:
                self._closed.wait(TICK_S / 10)
                continue
            try:
                with self._turn, self._stopping_on_faults():
                    is_fresh = time.monotonic() - self._ended_s < GRACE_S
                    drive.step(drive.command if is_fresh else None)
                    self._drive_state.odometry.observe(drive)
            except Exception:
                return  # the script's next command meets it

    def close(self) -> None:
        self._closed.set()
        with self._turn:
            if self._fault is None:
                self._drive_state.follow(self._drive_state.drive.stop())

    def _require_open(self) -> None:
        if self._fault:
            raise self._fault
        if self._closed.is_set():
            raise InputError("This drive is over. Give commands inside its `with` block.")

    @contextmanager
    def _stopping_on_faults(self) -> Iterator[None]:
        """Lays the robot down at once, even if the script catches the error and carries on."""
        try:
            yield
        except Exception as fault:
            if self._fault or self._closed.is_set():
                raise
            self._fault = fault
            with self._drive_state.powered():
                raise

    def _state(self) -> State:
        drive, odometry = self._drive_state.drive, self._drive_state.odometry
        return State(
            drive.driven_s,
            None if odometry.heading_rad is None else math.degrees(odometry.heading_rad),
            odometry.pose and odometry.pose[:2],
            drive.wall.range_m,
            drive.telemetry.battery_v,
            drive.heat.heat,
            drive.held and drive.held.value,
            drive.falls,
        )


@contextmanager
def drive(
    gaits: str | Path,
    robot: str | Path | Body | None = None,
    world: str | Path | World | None = None,
    seed: int | None = None,
    **bench: Any,
) -> Iterator[DriveHandle]:
    """Opens the twin, or with `port` a robot, to be driven with a gait set or a gait."""
    given = checked(drive, locals(), ("port", "gui", "engine", "getup"))
    name, operator = given.pop("gaits"), LineOperator(quiet=True)
    with ExitStack() as stack:
        with blaming_paths():
            setup = bench_like_run(name, **given)
            gait_set = load_gaits(setup, name, operator)
            driver = DriveHandle(stack.enter_context(open_drive(setup, gait_set, operator)))
        if setup.config.port:
            keeper = Thread(target=driver.keep_time, daemon=True)
            keeper.start()
            stack.callback(keeper.join)
        stack.callback(driver.close)
        yield driver
