"""One connected board: arming, a pulse per channel each tick, and noticing when it has gone."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from robotrl.body.imu import FLAT, ImuMounting
from robotrl.errors import LinkLost, RobotError
from robotrl.hal.bridge.conversation import FLASH, REQUEST_WAIT_S, Conversation
from robotrl.hal.bridge.playout import WIFI_REMEDY
from robotrl.hal.bridge.power import clash
from robotrl.hal.bridge.protocol import (
    BAUD,
    TILT_LAYOUT,
    Feature,
    Info,
    Kind,
    MeterChip,
    Power,
    PulseLimits,
    Result,
    State,
    Status,
    centidegrees,
    pack_arm,
    pack_mount,
    pack_pose,
    pack_pose_at,
)
from robotrl.hal.bridge.telemetry import TelemetryReader
from robotrl.hal.link import Link
from robotrl.hal.robot import Telemetry
from robotrl.hal.setup import SLOW_LINK_REMEDY
from robotrl.hal.timing import TickTimer

_MOST_UNANSWERED_TICKS = 15
_KEEP_ALIVE_S = 0.06
_LOCK_STEP_KEEP_ALIVE_S = 0.3  # each poll moves such a twin's clock, and it waits for a second
HOLD_S = 30.0
_SETTLE_TICKS = 15  # for the board to learn its gyro's bias
_MOST_SINKING_TICKS = 200
_REGREET_S = 1.0


class _Words(NamedTuple):
    """Causes and remedies that depend on what the board is."""

    lost_outputs: str
    went_quiet: str
    lost_imu: str
    slow_link: str


_REBOOTED = (
    "the board rebooted, as it does when the servos drag its supply down. Power the servos from "
    "their own supply."
)
_FIRMWARE = _Words(
    "a PCA9685 stopped answering or lost power. Check its four wires to the board.",
    "the board heard nothing for a quarter of a second, and lay the robot down. Check the "
    "cable, and close programs that keep this computer busy.",
    "the MPU-6050 stopped answering. Check its wires.",
    SLOW_LINK_REMEDY,
)
_PI = _Words(
    "the servos' board stopped answering the Pi, or lost power. Check its wires and the battery, "
    "and switch the robot off if a servo still holds.",
    f"the bridge heard nothing for a quarter of a second, and lay the robot down. {WIFI_REMEDY}",
    "the IMU stopped answering the Pi. Check its wires.",
    WIFI_REMEDY,
)


class Board:
    """Connecting moves nothing. After `LinkLost` every call raises it until `reconnect`.

    Nothing more is sent on a lost link, so that the board sinks and relaxes undisturbed.
    Between calls an armed board holds still for up to `hold_s`; then the link counts as lost.
    """

    def __init__(
        self,
        port: str,
        baud: int = BAUD,
        hold_s: float = HOLD_S,
        mounting: ImuMounting = FLAT,
        shunt_ohm: float | None = None,
        battery_scale: float = 1.0,
    ) -> None:
        self.port = port
        self._mounting = mounting
        self._hold_s = hold_s
        self._link = Link(port, baud)
        self._talk = Conversation(self._link)
        self.playout = self._talk.playout
        self._telemetry = TelemetryReader(shunt_ohm, battery_scale)
        self._armed: list[int] = []
        self._fault: LinkLost | None = None
        self._unanswered_ticks = 0
        self._last_used = 0.0
        self._lock = threading.RLock()
        self._closing = threading.Event()
        try:
            self._connect()
        except BaseException:
            self._link.close()
            raise
        self._keeper = threading.Thread(target=self._keep_alive, daemon=True)
        self._keeper.start()

    @property
    def armed(self) -> bool:
        return bool(self._armed)

    @property
    def power(self) -> Power | None:
        """The current sensor's last word, sound or not."""
        return self._talk.status.power if self._talk.status else None

    def reconnect(self) -> None:
        """Tries the open port first, because reopening resets an Arduino in mid-sink."""
        with self._lock:
            self._armed, self._fault = [], self._fault or self._talk.silence()
            try:
                info = self._talk.greet(_REGREET_S)
            except RobotError:
                info = self._talk.open()
            if info.simulated != self.info.simulated:
                raise RobotError(f"{self.port}: this is another robot now. Start a new run.")
            self._begin(info)

    def arm(self, limits: Mapping[int, PulseLimits]) -> None:
        """Power these channels and no others, in turn, each at its rest pulse."""
        with self._using():
            if self._armed:
                self.relax()
            for channel, limit in limits.items():
                self._order(Kind.LIMITS, limit.pack(channel), f"{limit} on channel {channel}")
            self._order(Kind.ARM, pack_arm(limits), f"to power channels {sorted(limits)}")
            self._armed = sorted(limits)
            for _ in limits:
                self.tick()

    def stagger(self, ticks: int) -> bool:
        """Has the next `arm` power channels so many ticks apart. False if the board is too old."""
        with self._using():
            status = self._talk.request(Kind.STAGGER, bytes([min(ticks, 255)]))
            self._check(status)
            return status.result == Result.DONE

    def tick(self, pulses_us: Mapping[int, float] | None = None) -> Telemetry:
        """Spend 20 ms commanding every armed channel, or leaving things as they are."""
        with self._using():
            wait_s = self.timer.await_tick()
            before = self._talk.answers
            if pulses_us is None:
                self._talk.send(Kind.POLL)
            elif self._armed:
                self._send_pose([pulses_us[n] for n in self._armed])
            else:
                raise RobotError(f"{self.port}: the servos have no pulses. Arm them before a pose.")
            self._talk.listen(wait_s)
            answers = self._talk.answers - before
            self.timer.count_answers(answers)
            self._unanswered_ticks = 0 if answers else self._unanswered_ticks + 1
            if self._unanswered_ticks >= _MOST_UNANSWERED_TICKS:
                raise self._talk.silence()
            self._check(self._talk.status)
            return self._telemetry.read(self._talk.status, self.timer.link_loss)

    def read(self) -> Telemetry:
        """Tick until an answer comes, so that nothing is reported from before a silence."""
        with self._using():
            self._talk.listen(0)  # old answers must not count as this call's
            telemetry = self.tick()
            while self._unanswered_ticks:
                telemetry = self.tick()
            return telemetry

    def round_trip_s(self) -> float:
        with self._using():
            seconds = self._talk.round_trip_s()
            self._check(self._talk.status)
            return seconds

    def tilt_twin(self, roll_rad: float, pitch_rad: float) -> None:
        """Have a limp twin held so, since no person can. A real board is sent nothing."""
        if self.info.simulated:
            angles_cdeg = map(centidegrees, (roll_rad, pitch_rad))
            with self._using():
                self._talk.request(Kind.TILT, TILT_LAYOUT.pack(*angles_cdeg))

    def relax(self) -> None:
        """Stops the pulses at once or, if the servos cannot relax, once they have sunk to rest."""
        with self._using():
            self._armed = []
            self._order(Kind.RELAX, b"", "to relax")
            if not self.info.can_relax:
                self._let_sink()

    def close(self) -> None:
        """A board that is still armed finds itself alone, and sinks."""
        self._closing.set()
        self._keeper.join()
        self._link.close()

    def _send_pose(self, pulses_us: list[float]) -> None:
        if self.info.back_end:
            due_ms = self.playout.due_ms(self.timer.tick_s)
            self._talk.send(Kind.POSE_AT, pack_pose_at(due_ms, pulses_us))
        else:
            self._talk.send(Kind.POSE, pack_pose(pulses_us))

    def _connect(self) -> None:
        """A board that seems to fall silent after its greeting may only be behind a slow link."""
        info = self._talk.open()
        try:
            self._begin(info)
        except LinkLost as fault:
            with suppress(LinkLost):
                if (seconds := self._talk.round_trip_s()) >= REQUEST_WAIT_S:
                    raise RobotError(
                        f"{self.port}: a round trip takes {1000 * seconds:.0f} ms. "
                        f"{self._words.slow_link}"
                    ) from fault
            raise

    def _begin(self, info: Info) -> None:
        self.info, self.timer = info, TickTimer(self.port, info.lock_step)
        self._words = _PI if info.back_end else _FIRMWARE
        self._telemetry.restart()
        self._fault, self._unanswered_ticks = None, 0
        self._let_sink()
        if info.has_imu:
            self._mount()
            for _ in range(_SETTLE_TICKS):
                self.tick()

    def _let_sink(self) -> None:
        for _ in range(_MOST_SINKING_TICKS):
            self.tick()
            if self._talk.status and self._talk.status.state != State.SINKING:
                break

    def _mount(self) -> None:
        """A greeted board takes its IMU to lie flat, which is all that older firmware knows."""
        payload = pack_mount(self._mounting.matrix)
        if payload == pack_mount(FLAT.matrix):
            return
        if self.info.imu_identity is None:
            raise RobotError(
                f"{self.port}: the firmware is too old for an IMU with {self._mounting}. {FLASH}."
            )
        with self._using():
            self._order(Kind.MOUNT, payload, f"an IMU with {self._mounting}")

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock, self._watching():
            try:
                yield
            finally:
                self._last_used = time.monotonic()

    @contextmanager
    def _watching(self) -> Iterator[None]:
        if self._fault is not None:
            raise LinkLost(str(self._fault))
        try:
            yield
        except LinkLost as fault:
            self._fault, self._armed = fault, []
            raise

    def _order(self, kind: Kind, payload: bytes, what: str) -> None:
        status = self._talk.request(kind, payload)
        self._check(status)
        if status.result != Result.DONE:
            raise RobotError(
                f"{self.port}: the board refused {what}. Run `robotrl doctor` to find out why."
            )

    def _check(self, status: Status | None) -> None:
        if status is None:
            return
        if status.state == State.FAULT and self.info.meter is MeterChip.CLASH:
            raise LinkLost(f"{self.port}: {clash(self.info)}")
        if status.state == State.FAULT:
            raise LinkLost(f"{self.port}: {self._words.lost_outputs}")
        if status.state == State.FRESH:
            raise LinkLost(f"{self.port}: {_REBOOTED}")
        if self._armed and status.state != State.ARMED:
            raise LinkLost(f"{self.port}: {self._words.went_quiet}")
        if self.info.has_imu and not status.features & Feature.IMU:
            raise LinkLost(f"{self.port}: {self._words.lost_imu}")

    def _keep_alive(self) -> None:
        """Hold still while the caller waits for a disk or a person. This never sends a pose."""
        every_s = _LOCK_STEP_KEEP_ALIVE_S if self.info.lock_step else _KEEP_ALIVE_S
        while not self._closing.wait(every_s):
            # The caller hears of a fault on its next call.
            with self._lock, suppress(LinkLost):
                idle_s = time.monotonic() - self._last_used
                if self._armed and idle_s > every_s:
                    with self._watching():
                        self._hold(idle_s)

    def _hold(self, idle_s: float) -> None:
        if idle_s > self._hold_s:
            raise LinkLost(
                f"{self.port}: the robot was left standing for {self._hold_s:g} s, so it lay "
                "down to spare its servos. Try again."
            )
        self._talk.send(Kind.POLL)
        self._talk.listen(0)
