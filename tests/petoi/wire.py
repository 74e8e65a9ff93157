"""A Bittle twin on a link whose clock is the twin's own, so that no test waits."""

import math

from robotrl.body.description import load_body
from robotrl.errors import LinkLost
from robotrl.hal.petoi.console import Console
from robotrl.hal.petoi.driver import PetoiRobot
from robotrl.hal.streaming import TICK_S
from robotrl.twin.devices.petoi import PetoiDevice
from robotrl.twin.rig import Rig
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world

BIBOARD, NYBOARD = "bittle", "bittle-nyboard"


class Wire:
    port, baud = "wire", 115_200

    def __init__(self, robot, world="ideal"):
        self.body = load_body(robot)
        self.reports = []
        self.twin = Twin(self.body, load_world(world), seed=0)
        self.device = PetoiDevice(Rig(self.twin, self.reports.append))
        self.plugged = True
        self.sent = []
        self.played = []  # (time_s, targets_rad, balancing) for each tick
        self.time_s = 0.0
        self._ticks = 0
        self._arrived = b""

    @property
    def firmware(self):
        return self.device.firmware

    @property
    def limp(self):
        return math.isnan(self.device.rig.targets_rad.max())

    def console(self):
        return Console(self, lambda: self.time_s)

    def connect(self):
        return PetoiRobot(self.body, self.port, self.console())

    def run(self, seconds):
        """Let time pass with nobody reading."""
        self.time_s += seconds
        while (self._ticks + 1) * TICK_S <= self.time_s + 1e-9:
            self._ticks += 1
            self._arrived += self.device.tick()
            targets = self.device.rig.targets_rad
            self.played.append((self._ticks * TICK_S, targets, self.firmware.balancing))

    def say(self, data, seconds=0.1):
        """The lines printed in answer."""
        self.write(data)
        self.run(seconds)
        return self.read().decode().splitlines()

    def open(self):
        self._arrived = b""

    def close(self):
        pass

    def write(self, data):
        self._check_cable()
        self.sent.append(data)
        self.device.receive(data)

    def read(self, timeout_s=0.0):
        self._check_cable()
        deadline_s = self.time_s + timeout_s
        while not self._arrived and self.time_s < deadline_s:
            next_tick_s = (self._ticks + 1) * TICK_S
            self.run(max(min(next_tick_s, deadline_s) - self.time_s, 1e-9))
        data, self._arrived = self._arrived, b""
        return data

    def _check_cable(self):
        if not self.plugged:
            raise LinkLost("wire: the link broke")
