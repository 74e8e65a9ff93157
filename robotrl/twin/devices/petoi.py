"""The twin as a Bittle on stock firmware: a BiBoard or a NyBoard, as its robot file says."""

import math
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from robotrl.gait import opencat
from robotrl.hal.petoi.protocol import GAIT_FRAMES
from robotrl.hal.streaming import TICK_S
from robotrl.twin.devices.device import Device
from robotrl.twin.devices.petoi_firmware import OpenCat
from robotrl.twin.rig import Rig

_WARNING_EVERY_S = 10.0


def _yaw_pitch_roll_deg(roll: float, pitch: float, heading: float) -> tuple[float, float, float]:
    """Convert an attitude to the MPU6050 library's, which turns the pitch over when upside down."""
    pitch = math.pi - pitch if abs(roll) > math.pi / 2 else pitch
    yaw, pitch, roll = (math.remainder(math.degrees(a), 360) for a in (heading, pitch, roll))
    return yaw, pitch, roll


class NyBoardFirmware(OpenCat):
    """A simulated NyBoard, with the timings of the stock firmware on an emulated ATmega328P."""

    board = opencat.NYBOARD
    pass_s = 0.009
    gait_frame_s = 0.0064
    buffer_bytes = 467
    skill_deg_per_pass = 2
    gait_frames: ClassVar = {"trF": 21, "wkF": 39}
    model, version = "Bittle", "N_250224"

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self._angles_deg = (0.0, 0.0, 0.0)
        self._next_check_s = 0.0
        self._handlers |= {"G": self._toggle_balance, "v": self._print_tilt}

    def _sense(self) -> Iterator[float]:
        if self.balancing:
            self._angles_deg = _yaw_pitch_roll_deg(*self.rig.twin.imu())
        if self.clock_s >= self._next_check_s:
            self._next_check_s = self.clock_s + _WARNING_EVERY_S
            if self._volts() < 6.5:
                self.print(f"Low power:{int(self._volts())}V")
                yield 0.5  # a melody

    def _behave(self, table: list[int]) -> Iterator[float]:
        if (yield from self.legs.behave(table, lambda: bool(self.received))):
            self.print("k")
        else:
            yield from self._play_named(b"up")

    def _store(self, size: int) -> float:
        self._ack = "k"
        return 0.006 * math.ceil(size / 16)

    def _toggle_balance(self, _: bytes) -> None:
        self.balancing = not self.balancing
        self._ack = "G" if self.balancing else "g"

    def _print_tilt(self, _: bytes) -> None:
        self.print("{1:.5f}\t{2:.5f}".format(*self._angles_deg))


class BiBoardFirmware(OpenCat):
    """A simulated BiBoard. Given an older `version`, it has that firmware's habits."""

    board = opencat.BIBOARD
    pass_s = opencat.BIBOARD_PASS_S
    gait_frame_s = opencat.BIBOARD_GAIT_FRAME_S
    buffer_bytes = 2507
    skill_deg_per_pass = 1
    gait_frames: ClassVar = GAIT_FRAMES
    model, version = "Bittle X", "B10_260717"

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self.righted_after_s = 1.0  # how long the operator leaves it on its side
        self._streaming = False
        self._cycles_left = 0  # of a counted gait. Like the firmware's count, it outlasts a halt
        self._attitude_rad = rig.twin.imu()
        self._next_attitude_s = self._next_warning_s = 0.0
        self._handlers |= {
            "g": self._set_gyro,
            "P": lambda _: self.print(f"Voltage: {self._volts():.2f} V"),
        }

    def on_tick(self) -> None:
        self._attitude_rad = self.rig.twin.imu()
        if self._streaming:
            for _ in range(round(TICK_S / self.pass_s)):  # it tries at every pass
                self._print_attitude()

    def _sense(self) -> Iterator[float]:
        if self.legs.locked and self._volts() > 7.2:
            self.print(f"Got {self._volts():.2f} V power")
            self.legs.locked, self._next_warning_s = False, 0.0
        # Only a steady reading counts, and the twin's own sags with every step.
        self.legs.locked |= self.battery_v is not None and self.battery_v < 7.0
        if self.legs.locked and self.clock_s >= self._next_warning_s:
            self._next_warning_s = self.clock_s + _WARNING_EVERY_S
            self.print(f"Low power: {self._volts():.2f}V. The robot won't move.")
            yield 0.5  # a melody

    def _behave(self, table: list[int]) -> Iterator[float]:
        twin = self.rig.twin
        if not (
            yield from self.legs.behave(
                table, lambda: bool(self.received) or abs(twin.roll_rad) > math.radians(95)
            )
        ):
            if not self._predates("250421"):
                self.print("imuException: \t0", "Behavior interrupted")
            self.balancing |= self._predates("260122")
            yield from self._play_named(b"up")
        self.print(self._ack)
        if math.radians(45) < twin.tilt_rad < math.radians(95):
            yield self.righted_after_s  # the firmware waits here until it is level
            self.rig.step(np.full_like(self.rig.targets_rad, math.nan))

    def _play_named(self, payload: bytes) -> Iterator[float]:
        name, _, count = payload.strip().partition(b" ")
        if self._predates("251002") or not count.isdigit():
            yield from super()._play_named(payload)
            return
        yield from super()._play_named(name)
        if self.gait is not None:
            self._cycles_left, self._ack = int(count), ""  # the ack comes at the end
            self.print(f"Cycle counting mode: \t{int(count)} cycles, Period: \t{len(self.gait)}")

    def _end_cycle(self) -> Iterator[float]:
        self._cycles_left -= 1
        if self._cycles_left == 0:
            self.print("Cycle target reached, stopping gait")
            yield from self._execute("k", b"up")

    def _store(self, size: int) -> float:
        return 0.02

    def _unknown(self, payload: bytes) -> None:
        self.print("Undefined token!", payload.decode("latin-1"))

    def _set_gyro(self, options: bytes) -> None:
        if not options:
            self.balancing = not self.balancing
            self._ack = "G" if self.balancing else "g"
        for option in options.decode("latin-1"):
            if option in "bB":
                self.balancing = option == "B"
                if not self.balancing:
                    self.print("g")
            elif option in "pP":
                self._streaming = option == "P"
                self._print_attitude()

    def _print_attitude(self) -> None:
        if self.clock_s >= self._next_attitude_s:
            self._next_attitude_s = self.clock_s + (0 if self._predates("260122") else 0.2)
            yaw, pitch, roll = _yaw_pitch_roll_deg(*self._attitude_rad)
            angles = (-yaw if self._predates("250812") else yaw, pitch, roll)
            places = 1 if self._predates("250915") else 2
            line = "".join(f"{acceleration:6.{places}f}" for acceleration in (0, 0, 9.8))
            self.print("MCU:" + line + "".join(f"{angle:7.1f}" for angle in angles))

    def _predates(self, date: str) -> bool:
        return self.version[-len(date) :] < date


class PetoiDevice(Device):
    """The twin behind OpenCat's protocol. That has no clock to step, so it runs in real time."""

    def __init__(self, rig: Rig, lock_step: bool = False) -> None:
        super().__init__(rig, lock_step)
        self.reboot()

    def reboot(self) -> None:
        is_nyboard = opencat.described_board(self.rig.body) is opencat.NYBOARD
        self.firmware: OpenCat = (NyBoardFirmware if is_nyboard else BiBoardFirmware)(self.rig)
        self._main_loop = self.firmware.run()
        self._ticks = 0

    def receive(self, data: bytes) -> bytes:
        self.firmware.received += data
        return b""

    def tick(self) -> bytes:
        firmware = self.firmware
        self._ticks += 1
        while firmware.clock_s < self._ticks * TICK_S:
            firmware.clock_s += next(self._main_loop)
        self.rig.step(firmware.legs.targets_rad)
        firmware.on_tick()
        printed = bytes(firmware.printed)
        firmware.printed.clear()
        return printed
