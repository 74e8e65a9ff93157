"""A Pi's bridge as a twin's electronics: its modelled chips move the robot, and feel it move."""

from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

import pytest

from robotrl.hal.bridge.pulses import Pulses
from robotrl.hal.pi.back_ends import BACK_ENDS
from robotrl.hal.pi.bridge import Bridge
from robotrl.hal.streaming import TICK_S
from robotrl.twin.devices.device import Device
from tests.firmware.inertia import Inertia
from tests.firmware.parts import Mpu6050, Pca9685
from tests.pi.parts import Ads7830, Esp32Proxy, I2cDev, RobotHat, Sh3001


class Hardware:
    """One robot's modelled parts, behind the file `device`. `cleanup` is an `ExitStack`."""

    def __init__(self, name, cleanup):
        self.name, self._cleanup = name, cleanup
        self.device = Path(cleanup.enter_context(TemporaryDirectory())) / "device"
        patch = cleanup.enter_context(pytest.MonkeyPatch.context())
        if name.startswith("mini-pupper"):
            self.servos = self.imu = self.battery = Esp32Proxy(self.device, name.endswith("pro"))
            cleanup.callback(self.servos.close)
            patch.setattr(
                "robotrl.hal.pi.back_ends.mini_pupper._PATIENCE_S", 30
            )  # for a busy machine
            return
        if name == "robot-hat":
            self.servos = self.battery = RobotHat()
            self.imu = Sh3001()
            self.bus = I2cDev({0x14: self.servos, 0x36: self.imu})
        else:
            self.servos, self.imu, self.battery = Pca9685(), Mpu6050(), None
            self.bus = I2cDev({0x40: self.servos, 0x68: self.imu})
        if name.startswith("freenove"):
            self.battery = self.bus.parts[0x48] = Ads7830(3 if name.endswith("v1") else 2)
        self.device.touch()
        patch.setattr("smbus2.smbus2.ioctl", self.bus.ioctl)

    def open(self):
        back_end = resolve_name(BACK_ENDS[self.name])(str(self.device))
        self._cleanup.callback(back_end.close)
        return back_end


class PiDevice(Device):
    """Nothing marks it as a twin, so a host takes it for a real robot.

    With `cpu_ms`, each round of transfers keeps it busy for that long, and for what they would
    take on a bus of 100 kHz.
    """

    def __init__(self, rig, hardware, cpu_ms=None):
        super().__init__(rig)
        self._cpu_ms, self._busy_until_ms = cpu_ms, 0
        self.hardware = hardware
        self.channels = set(range(16 if isinstance(hardware.servos, Pca9685) else 12))
        self.has_battery = hardware.battery is not None
        self._wiring, self._inertia = Pulses(rig.body), Inertia(rig)
        self._sense()
        self.reboot()

    def reboot(self):
        self.bridge, self._now_ms = Bridge(self.hardware.name, self.hardware.open()), 0

    def pulses_us(self):
        return self.hardware.servos.pulses_us()

    def receive(self, data):
        return self.bridge.receive(data)

    def tick(self):
        self.run(round(1000 * TICK_S))
        return b""

    def run(self, milliseconds):
        for _ in range(milliseconds):
            self._now_ms += 1
            if self._now_ms >= self._busy_until_ms:
                self._advance()
            if self._now_ms % round(1000 * TICK_S) == 0:
                self.rig.step(self._wiring.by_channel_to_rad(self.pulses_us()))
                self._sense()

    def _advance(self):
        self.bridge.advance(self._now_ms)
        if self._cpu_ms is not None and (bus := self.hardware.bus).bits:
            self._busy_until_ms, bus.bits = self._now_ms + self._cpu_ms + bus.bits / 100, 0

    def _sense(self):
        self._inertia.move(self.hardware.imu)
        if self.has_battery:
            self.hardware.battery.battery_v = self.rig.twin.battery_v()
