"""The stand and walk loops of every driver that takes a pose each tick."""

import math
from abc import abstractmethod
from collections.abc import Generator, Iterator

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array
from robotrl.hal.robot import RAMP_IN_S, RAMP_OUT_S, Progress, Robot, Stage, Telemetry, Walk

TICK_S = 0.02
GENTLE_RAD_S = 1.2  # mean speed of the fastest joint when standing up or lying down
FIRST_PULSE_S = 0.3  # for a limp hobby servo to reach its pose before it takes any weight
_STEER_BLEND = 0.2  # share of the gap to a new cycle that closes each tick


def ease(part: float) -> float:
    return 0.5 - 0.5 * math.cos(math.pi * min(max(part, 0.0), 1.0))


class StreamingRobot(Robot):
    """A robot that is sent a pose each tick, through `_power_up`, `_exchange` and `_power_down`."""

    def __init__(self, body: Body) -> None:
        self.body, self._shafts = body, body.shafts
        self._pose: Array | None = None  # last commanded; None while limp

    @abstractmethod
    def _power_up(self) -> Array:
        """Take hold of the servos without a jump, and return the pose that they now hold."""

    @abstractmethod
    def _exchange(self, pose: Array | None) -> Telemetry:
        """Spend one tick of the robot's clock commanding this pose, or none while limp."""

    @abstractmethod
    def _power_down(self) -> None:
        """Cut the drive to every servo."""

    @property
    def is_powered(self) -> bool:
        return self._pose is not None

    def read(self) -> Telemetry:
        return self._exchange(self._pose)

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds / TICK_S)):
            self._exchange(self._pose)

    def stand(self, pose: Array) -> None:
        for _ in self.glide(pose):
            pass

    def glide(self, pose: Array) -> Iterator[Telemetry]:
        """Moves gently to a pose, reporting each tick."""
        origin = self._pose = self._power_up() if self._pose is None else self._pose
        ticks = math.ceil(np.abs(pose - origin).max() / GENTLE_RAD_S / TICK_S)
        for tick in range(1, ticks + 1):
            yield self._command(origin + ease(tick / ticks) * (pose - origin))

    def lie_limp(self) -> Telemetry:
        """Spends a tick lying where it fell."""
        return self.read()

    def can_wake(self) -> bool:
        """Whether `wake` can power the servos one at a time."""
        return True

    def wake(self, pose: Array) -> Iterator[Telemetry]:
        """Powers a robot that lies where it fell, with its legs thought to be near this pose."""
        return self.glide(pose)

    def lie_down(self) -> None:
        if self._pose is not None:
            self.stand(self.body.rest_rad)
            self.wait(TICK_S + max(servo.settling_s for servo in self.body.servos))
            self.relax()

    def relax(self) -> None:
        self._pose = None
        self._power_down()

    def walk(self, walk: Walk) -> Generator[Progress, None, None]:
        cycle, centre, period_s = walk.cycle, walk.cycle.centre_rad, walk.cycle.period_s
        # One tick over, so that a sensor has reports on both sides of the last whole cycle.
        steady_end_s = RAMP_IN_S + walk.steady_cycles * period_s + TICK_S
        stride_time_s, tick, ramp_out_s = 0.0, 0, RAMP_OUT_S
        since_s = cycles_then = 0.0  # when the period last changed
        gap: Array | None = None
        while True:
            tick += 1
            time_s = tick * TICK_S
            cycles = cycles_then + (time_s - since_s) / period_s
            if walk.cycle.period_s != period_s:
                since_s, cycles_then, period_s = time_s, cycles, walk.cycle.period_s
            if walk.stopping and time_s - TICK_S < steady_end_s:
                steady_end_s, ramp_out_s = time_s - TICK_S, walk.stop_ramp_s
            pose = walk.cycle.at(cycles)
            if walk.cycle is not cycle:
                gap = cycle.at(cycles) - pose + (0 if gap is None else gap)
                cycle = walk.cycle
            if gap is not None:
                gap = gap * (1 - _STEER_BLEND)
                pose = self._shafts.clipped(pose + gap)
            if time_s > steady_end_s + 1e-9:
                stage = Stage.RAMP_OUT
                share = ease(steady_end_s / RAMP_IN_S) * ease(
                    1 - (time_s - steady_end_s) / ramp_out_s
                )
            elif time_s < RAMP_IN_S - 1e-9:
                stage, share = Stage.RAMP_IN, ease(time_s / RAMP_IN_S)
            else:
                stage, share = Stage.STEADY, 1.0
            if stage is not Stage.STEADY:
                pose = centre + share * (pose - centre)
            stride_time_s += share * TICK_S
            yield Progress(self._command(pose), stage, cycles, stride_time_s, pose)
            if time_s >= steady_end_s + ramp_out_s - 1e-9:
                return

    def _command(self, pose: Array) -> Telemetry:
        self._pose = pose
        return self._exchange(pose)
