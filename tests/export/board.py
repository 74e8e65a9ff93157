"""An exported sketch on an emulated Uno, and its pulses played into the twin."""

import math
import re
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from robotrl.body.description import Body, load_body
from robotrl.driving.export.command import export
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily
from robotrl.gait.file import gait_text
from robotrl.gait.gait_set import GaitSet
from robotrl.gait.named import NamedGait
from robotrl.gait.set_file import gait_set_text
from robotrl.hal.bridge.pulses import Pulses
from robotrl.hal.streaming import TICK_S
from robotrl.twin.rig import Rig
from robotrl.twin.simulation import Twin
from tests.firmware.device import FirmwareDevice
from tests.firmware.emulator import Emulator
from tests.firmware.esp32 import build_for_esp32
from tests.firmware.toolchain import build_sketch

BUTTON_PIN = 8
BOOT_S = 0.2195  # just short of the sketch's next tick, so that each pose is whole
_LONGEST_S = 30


@dataclass
class Sketch:
    elf: Path
    flash_bytes: int | None
    body: Body
    gait: dict
    cycle: Cycle
    cycles: int


def exported(folder, gait, robot):
    """The .ino of a `NamedGait` or a `GaitSet`."""
    text = gait_set_text if isinstance(gait, GaitSet) else gait_text
    (folder / "gait.yaml").write_text(text(gait, "quad12", ""))
    export(folder / "gait.yaml", "header", folder / "gait.h", robot)
    return folder / "gait_sketch" / "gait_sketch.ino"


def build(folder, gait, robot, edit=str):
    source = exported(folder, NamedGait("gait", gait), robot)
    header = source.with_name("gait.h")
    header.write_text(edit(header.read_text()))
    body = load_body(robot)
    if body.esp32:
        elf, flash_bytes = build_for_esp32(source, body.esp32), None
    else:
        built = build_sketch(source)
        assert not built.warnings
        elf, flash_bytes = built.elf, built.flash_bytes
    cycles = int(re.search(r"GAIT_CYCLES (\d+)", header.read_text())[1])
    return Sketch(elf, flash_bytes, body, gait, GaitFamily(body).cycle(gait), cycles)


class Board(Emulator):
    def __init__(self, sketch):
        super().__init__(sketch.elf, chips=2)
        self._pulses = Pulses(sketch.body)
        if self.is_esp32:  # which takes its battery pin to be wired
            self.set_battery(sketch.body.battery.full_v)

    def poses(self, seconds):
        """What the servos are told at each tick. NaN is limp."""
        return np.array([self._tick() for _ in range(round(seconds / TICK_S))])

    def press(self):
        self.drive_pin(BUTTON_PIN, False)
        poses = self.poses(0.1)
        self.drive_pin(BUTTON_PIN, True)
        return poses

    def until_limp(self):
        poses = []
        while not np.isnan(pose := self._tick()).all():
            poses.append(pose)
            assert len(poses) * TICK_S < _LONGEST_S, "it never stops"
        return np.array(poses)

    def outing(self):
        """From a fresh boot: one press, and all that follows."""
        self.run(BOOT_S)
        return np.vstack([self.press(), self.until_limp()])

    def _tick(self):
        self.run(TICK_S)
        return self._pulses.by_channel_to_rad(self.pulses_us())


def steady_ticks(poses, cycle):
    """Those within a degree of the full stride."""
    table = cycle.sampled(1000)
    on_cycle = [np.abs(table - pose).max(axis=1).min() < np.radians(1) for pose in poses]
    return np.flatnonzero(on_cycle)


def twin_speed_m_s(poses, sketch, world, seed=0, walk=1):
    """Over whole cycles at full stride, from the twin lying limp on the floor."""
    cycle, cycles = sketch.cycle, sketch.cycles
    with closing(Twin(sketch.body, world, seed)) as twin:
        twin.begin_walk(walk, 0)
        twin.place(sketch.body.rest_rad)
        ahead_m = []
        for pose in poses:
            twin.drive(pose)
            ahead_m.append(twin.position_m[0])
            assert twin.tilt_rad < 0.5, "it fell"
    middle_s, half_s = steady_ticks(poses, cycle).mean() * TICK_S, cycles * cycle.period_s / 2
    times_s = np.arange(len(poses)) * TICK_S
    first_m, last_m = np.interp([middle_s - half_s, middle_s + half_s], times_s, ahead_m)
    return (last_m - first_m) / (2 * half_s)


class Untethered(FirmwareDevice):
    """The twin, run by a sketch that senses it through the IMU and the battery's divider."""

    def __init__(self, elf, twin):
        twin.place(twin.body.rest_rad)
        super().__init__(Rig(twin), elf=elf)
        self.said = b""

    def keep_sending(self, line, seconds):
        """Five times a second, as a remote control would."""
        for tick in range(round(seconds / TICK_S)):
            if tick % 10 == 0:
                self.emulator.send(f"{line}\n".encode())
            self.said += self.run_tick()

    def drive_square(self, forward_mm_s, turn_deg_s, side_m=1.0):
        """Stands up, and drives a side and a quarter turn four times. Gives the sides and gap."""
        twin = self.rig.twin
        while b"standing" not in self.said:
            assert self.emulator.time_s < _LONGEST_S, self.said
            self.keep_sending("u", 0.2)
        corners_m = [twin.position_m[:2]]
        for _ in range(4):
            self.keep_sending(f"d {forward_mm_s} 0", 1000 * side_m / forward_mm_s)
            self.keep_sending(f"d 0 {turn_deg_s}", 90 / turn_deg_s)
            corners_m.append(twin.position_m[:2])
        self.keep_sending("", 1)
        assert self.said.endswith(b"walking:\r\nstanding:\r\n"), self.said
        sides_m = [math.dist(*ends) for ends in pairwise(corners_m)]
        return sides_m, math.dist(corners_m[0], twin.position_m[:2])
