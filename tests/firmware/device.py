"""The compiled firmware as a served twin's electronics: its pulses move the twin's robot."""

from dataclasses import replace

from robotrl.hal.bridge.frames import FrameReader
from robotrl.hal.bridge.protocol import CHANNELS_PER_CHIP, Feature, Info, Kind
from robotrl.hal.bridge.pulses import Pulses
from robotrl.hal.streaming import TICK_S
from robotrl.twin.devices.bridge import obey_by_hand
from robotrl.twin.devices.bridge_ina import ADDRESS, fitted_ina
from robotrl.twin.devices.device import Device
from tests.firmware.emulator import Emulator
from tests.firmware.inertia import Inertia
from tests.firmware.parts import Mpu6050
from tests.firmware.toolchain import build_bridge

IMU_ADDRESS = 0x68


class FirmwareDevice(Device):
    """The binary is the one that users upload, so the twin's flags are added to its greeting."""

    can_lock_step = True

    def __init__(self, rig, lock_step=False, elf=None):
        super().__init__(rig, lock_step)
        self._wiring = Pulses(rig.body)
        chips = max(self._wiring.channels) // CHANNELS_PER_CHIP + 1
        self.emulator = Emulator(elf or build_bridge().elf, chips)
        self.imu = Mpu6050()
        self._inertia = Inertia(rig)
        self._requests, self._answers = FrameReader(), FrameReader()
        if rig.body.sensors.imu:
            self.emulator.i2c[IMU_ADDRESS] = self.imu
        if rig.body.sensors.range:
            self.emulator.fit_sonar(rig.twin.range_m)
        self.ina = fitted_ina(rig.twin)
        if self.ina:
            self.emulator.i2c[ADDRESS] = self.ina
        self._sense()
        self.emulator.run(TICK_S)

    def reboot(self):
        self.emulator.reset()
        self.emulator.run(self.emulator.reboot_s + TICK_S)

    def pulses_us(self):
        return self.emulator.pulses_us()

    def receive(self, data):
        self.emulator.send(data)
        requests = [obey_by_hand(self.rig, frame) for frame in self._requests.feed(data)]
        ticks = len(requests) if self.lock_step else 0
        return b"".join(self.tick() for _ in range(ticks))

    def tick(self):
        answers = self._answers.feed(self.run_tick())
        return b"".join(self._flagged(frame).encode() for frame in answers)

    def run_tick(self):
        """Returns the bytes that the board sent."""
        sent = self.emulator.run(TICK_S)
        self.rig.step(self._wiring.by_channel_to_rad(self.pulses_us()))
        self._sense()
        return sent

    def _flagged(self, frame):
        if frame.kind != Kind.INFO:
            return frame
        info = Info.unpack(frame.payload)
        flags = Feature.TWIN | (Feature.LOCK_STEP if self.lock_step else 0)
        return frame._replace(payload=replace(info, features=info.features | flags).pack())

    def _sense(self):
        twin = self.rig.twin
        if self.rig.body.sensors.battery:
            self.emulator.set_battery(twin.battery_v())
        if self.ina:
            self.ina.supply(twin, TICK_S)
        self._inertia.move(self.imu)
