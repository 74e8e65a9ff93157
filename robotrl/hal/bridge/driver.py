"""The driver for a robot that runs firmware_bridge, or `robotrl bridge` on a Pi."""

from collections.abc import Generator, Iterator

from robotrl.body.description import Body
from robotrl.body.imu import FLAT
from robotrl.body.kinematics import Array
from robotrl.errors import RobotError
from robotrl.hal.bridge.board import Board
from robotrl.hal.bridge.conversation import FLASH
from robotrl.hal.bridge.protocol import CHANNELS_PER_CHIP, Info
from robotrl.hal.bridge.pulses import Pulses
from robotrl.hal.robot import Progress, Telemetry, Walk
from robotrl.hal.streaming import FIRST_PULSE_S, TICK_S, StreamingRobot
from robotrl.hal.waking import ticks_apart


def wiring_problem(body: Body, info: Info) -> str | None:
    """Why this board cannot drive this robot, if it cannot."""
    if info.back_end and body.back_end not in (None, info.back_end):
        return (
            f"the bridge drives {info.back_end} hardware, but {body.name} has {body.back_end}. "
            "Give both commands the same --robot, or correct `back_end` in the robot file."
        )
    pins = body.esp32.servo_pins if body.esp32 else ()
    if not (info.simulated or info.back_end) and len(info.outputs) != len(pins):
        return (
            f"the firmware has {len(info.outputs)} servo pins, but {body.name} has {len(pins)}. "
            f"{FLASH}."
        )
    for joint in body.wired:
        if (channel := joint.wiring.channel) in info.channels:
            continue
        if info.back_end:
            return (
                f"{joint.name} is on channel {channel}, which the bridge's {info.back_end} "
                "hardware does not answer for. Check its power and wires, or correct the channel."
            )
        return (
            f"{joint.name} is on channel {channel}, but no PCA9685 answers at I2C address "
            f"{0x40 + channel // CHANNELS_PER_CHIP:#x}. Check its VCC, GND, SDA and SCL wires "
            "and its address pads, or correct the channel."
        )
    return None


def mounting_problem(body: Body, info: Info) -> str | None:
    """Why the file's word on how this board's IMU lies cannot be trusted, if it cannot."""
    if info.has_imu and not info.simulated and body.imu_mounting and body.imu_mounting.practised:
        return "The IMU's mounting was found on a twin. Run `robotrl calibrate --imu` on the robot."
    return None


class BridgeRobot(StreamingRobot):
    def __init__(self, body: Body, port: str) -> None:
        super().__init__(body)
        self._pulses = Pulses(body)
        self._limits = self._pulses.limits()
        self.board = Board(
            port,
            body.baud,
            mounting=body.imu_mounting or FLAT,
            shunt_ohm=body.sensors.shunt_ohm,
            battery_scale=body.battery_scale,
        )
        self.simulated, self.can_relax = self.board.info.simulated, self.board.info.can_relax
        self.senses_tilt = self.senses_heading = self.board.info.has_imu
        try:
            self._require_hardware()
        except RobotError:
            self.close()
            raise

    def read(self) -> Telemetry:
        return self.board.read()

    def walk(self, walk: Walk) -> Generator[Progress, None, None]:
        self.read()  # so that a pause before the walk is not counted against it
        reports = self.board.timer.checked(super().walk(walk))
        if self.board.info.back_end:
            reports = self.board.playout.checked(reports, walk)
        yield from reports

    def fitted_sensors(self) -> set[str]:
        return self.board.info.sensors

    def can_wake(self) -> bool:
        return self.board.stagger(1)

    def wake(self, pose: Array) -> Iterator[Telemetry]:
        # A jump to the rest pose would throw a robot on its side over on to its back.
        limits, apart = self._pulses.limits(pose), ticks_apart(self.body)
        if not self.board.stagger(apart):
            raise RobotError(f"{self.board.port}: cannot power the servos one at a time. {FLASH}.")
        self._pose = pose
        self.board.arm(limits)  # which takes a tick for each
        for _ in range(len(limits) * (apart - 1)):
            yield self.board.tick()

    def lie_down(self) -> None:
        if self.board.info.back_end and self._pose is not None:
            self.stand(self.body.rest_rad)
            self.wait(self.board.playout.lead_s)  # relaxing does not wait for queued poses
        super().lie_down()
        if self.board.armed:  # interrupted while powering up, so still at rest
            self.relax()

    def reconnect(self) -> None:
        self._pose = None
        self.board.reconnect()
        self._require_hardware()

    def close(self) -> None:
        self.board.close()

    def _require_hardware(self) -> None:
        info = self.board.info
        if problem := wiring_problem(self.body, info) or mounting_problem(self.body, info):
            raise RobotError(f"{self.board.port}: {problem}")
        if self.senses_tilt and not info.has_imu:
            raise RobotError(
                f"{self.board.port}: the IMU has gone, so a fall would go unnoticed. "
                "Check its wires."
            )

    def _power_up(self) -> Array:
        # Hobby servos cannot say where they are, and a limp robot lies nearest its rest pose.
        self.board.arm(self._limits)
        for _ in range(round(FIRST_PULSE_S / TICK_S)):
            self.board.tick()
        return self.body.rest_rad

    def _exchange(self, pose: Array | None) -> Telemetry:
        if pose is None:
            return self.board.tick()
        pulses_us = self._pulses.to_us(pose).tolist()
        posed_us = dict(zip(self._pulses.channels, pulses_us, strict=True))
        return self.board.tick(posed_us | self._pulses.held_us)

    def _power_down(self) -> None:
        self.board.relax()
