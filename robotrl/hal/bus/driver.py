"""The driver for a robot whose bus servos hang off a USB adapter."""

import math
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array
from robotrl.body.motor import MAX_RMS_CURRENT, Motors
from robotrl.errors import LinkLost, NeedsHands, RobotError, VoidTrial
from robotrl.hal.bus import gains, survey, torque
from robotrl.hal.bus.bus import Bus
from robotrl.hal.bus.encoders import STEPS_PER_RAD, EncoderMap
from robotrl.hal.bus.family import LOCK_STEP_FIRMWARE, Family
from robotrl.hal.bus.stream import Stream
from robotrl.hal.marker import served_twin
from robotrl.hal.robot import Progress, Telemetry, Walk
from robotrl.hal.streaming import GENTLE_RAD_S, TICK_S, StreamingRobot, ease

_WINDOW_TICKS = 25
_STILL_RAD = math.radians(2)
# A servo that is merely too slow lags by more than this, but keeps moving.
_FAR_RAD = math.radians(15)
_FAR_SHARE = 1 / 3


class StallDetector:
    def __init__(self, body: Body) -> None:
        motors = Motors.of(body.servos)
        # A soft servo sags further than that under a load that it can bear.
        self._far_rad = np.maximum(_FAR_RAD, motors.sag_rad(MAX_RMS_CURRENT * motors.stall_n_m))
        self._window: deque[tuple[Array, Array]] = deque(maxlen=_WINDOW_TICKS)

    def restart(self) -> None:
        self._window.clear()

    def stalled_joint(self, commanded: Array, measured: Array) -> int | None:
        """Return the index of a joint that has been still for half a second, far from its goal."""
        self._window.append((measured, np.abs(commanded - measured)))
        if len(self._window) < _WINDOW_TICKS:
            return None
        angles, errors = np.array(self._window).swapaxes(0, 1)
        far = (errors > self._far_rad).mean(0) > _FAR_SHARE
        stuck = far & (np.ptp(angles, axis=0) < _STILL_RAD)
        return int(stuck.argmax()) if stuck.any() else None


class BusRobot(StreamingRobot):
    """A bus-servo robot. Any fault cuts the torque, as crouching could force a blocked leg."""

    # Load readings are mostly gear friction, so they cannot tell lying from standing.
    senses_tilt = False

    def __init__(self, family: Family, body: Body, port: str) -> None:
        super().__init__(body)
        self.simulated = served_twin(port) is not None
        self._bus = Bus(family, port, body.baud)
        self._encoders = EncoderMap(body)
        self._servos = self._encoders.servos
        self._calibrated = self.simulated or not body.uncalibrated
        self._maybe_driven = False
        self._stalls = StallDetector(body)
        try:
            self._open()
            versions = self._bus.values(family.firmware, self._servos).values()
            lock_step = self.simulated and set(versions) == {LOCK_STEP_FIRMWARE}
            self._stream = Stream(self._bus, self._encoders, self._plan, lock_step)
            self._go_limp()
            gains.apply(self._bus, body, self._p_gains)  # so that a refusal precedes any run
        except BaseException:
            self.close()
            raise

    def read(self) -> Telemetry:
        """Tick until every servo has answered, so that nothing is from before the call."""
        with self._limp_on_fault():
            self._bus.drain()
        self._stream.states.clear()
        while len(self._stream.states) < len(self._servos):
            self._exchange(self._pose)
        return self._stream.telemetry(with_joints=True)

    def walk(self, walk: Walk) -> Generator[Progress, None, None]:
        self.read()  # so that a pause before the walk is not counted against it
        yield from self._stream.timer.checked(self._walk(walk), self._bus.loss_hint)

    def _walk(self, walk: Walk) -> Generator[Progress, None, None]:
        yield from super().walk(walk)
        with self._limp_on_fault():
            self._require_torque()

    def lie_down(self) -> None:
        super().lie_down()
        if self._maybe_driven:  # interrupted while powering up, or an earlier try went unheard
            self.relax()

    def reconnect(self) -> None:
        self._pose = None
        if (served_twin(self._bus.port) is not None) != self.simulated:
            raise LinkLost(f"{self._bus.port}: the robot has gone. Connect the same one again.")
        self._open()
        self._stream.restart()
        self._go_limp()

    def close(self) -> None:
        """Cut the torque and release the port. A servo never lets go by itself."""
        with closing(self._bus), suppress(RobotError):
            if self._maybe_driven:
                self.relax()

    def _open(self) -> None:
        bus, body, servos = self._bus, self.body, self._servos
        bus.open()
        models, findings = survey.scan(bus, body)
        survey.require(bus.port, findings)
        # Many such buses work, so it is not refused.
        mix = survey.firmware_mix(bus, body, models)
        bus.loss_hint = f"The servos also mix {mix.detail}. {mix.remedy}" if mix else ""
        self._p_gains = gains.wanted(bus.family, body, models)
        self._spans = survey.travel(bus, servos)
        self._plan = survey.plan_reads(bus, body, models)
        findings = [*survey.settings(bus, body, servos), survey.timing(bus, self._plan.wire_s)]
        if self._calibrated:
            findings += survey.reach(body, bus.family, self._spans)
        survey.require(bus.port, findings)

    def _go_limp(self) -> None:
        """Relax the robot. One left standing by a killed host or a pulled cable crouches first."""
        driven = self._bus.values(self._bus.family.torque, self._servos).values()
        self._maybe_driven = any(driven)
        if self._calibrated and all(driven):
            with suppress(NeedsHands):
                self._pose = self._power_up()
                super().lie_down()
        self.lie_down()

    def _power_up(self) -> Array:
        self._maybe_driven = True
        self._stalls.restart()
        self._stream.restart()
        with self._limp_on_fault():
            pose = torque.switch_on(self._bus, self.body, self._spans, self._p_gains)
            self._ease_held(pose)
            return pose

    def _ease_held(self, pose: Array) -> None:
        """Brings the held joints gently to zero, before the legs take any weight."""
        if not (held := self._encoders.held):
            return
        origins = self._bus.values(self._bus.family.goal, held)
        furthest_rad = max(abs(held[servo] - origins[servo]) for servo in held) / STEPS_PER_RAD
        ticks = math.ceil(furthest_rad / GENTLE_RAD_S / TICK_S)
        goals = self._encoders.from_rad(pose)
        for tick in range(1, ticks + 1):
            part = ease(tick / ticks)
            eased = {s: round(origins[s] + part * (held[s] - origins[s])) for s in held}
            self._stream.tick(goals | eased)

    def _power_down(self) -> None:
        self._stream.restart()
        torque.switch_off(self._bus, self._servos)
        self._maybe_driven = False

    def _exchange(self, pose: Array | None) -> Telemetry:
        with self._limp_on_fault():
            if pose is None:  # a goal could switch torque on
                return self._stream.tick(None)
            telemetry = self._stream.tick(self._encoders.from_rad(pose))
            for servo, fault in self._bus.faults(self._stream.states):
                raise torque.alarm(self.body, servo, fault)
            if telemetry.joints_rad is None:
                return telemetry
            commanded, measured = map(self._shafts.angles, (pose, telemetry.joints_rad))
            if (index := self._stalls.stalled_joint(commanded, measured)) is not None:
                self._require_torque()
                raise NeedsHands(
                    f"{self.body.joint_names[index]} is not following its commands. Set the "
                    "robot upright, and free that leg if it is caught."
                )
            return telemetry

    def _require_torque(self) -> None:
        if lost := torque.restarted(self._bus, self._servos, self._p_gains):
            raise LinkLost(
                f"{self._bus.port}: {survey.servo_names(self.body, lost)} restarted, as a servo "
                "does when its supply dips. Check the battery and the servo cables."
            )

    @contextmanager
    def _limp_on_fault(self) -> Iterator[None]:
        try:
            yield
        except VoidTrial as fault:
            try:
                if self._maybe_driven:
                    self.relax()
            except LinkLost:
                raise LinkLost(
                    f"{fault} Servos that could not be reached stay driven until they are "
                    "reconnected or switched off."
                ) from fault
            raise
