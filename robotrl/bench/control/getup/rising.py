"""Gets a fallen robot back on its belly, by a learnt policy."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from robotrl.bench.control.getup.attitude import LEVEL, Attitude, attitude_of
from robotrl.bench.control.getup.policy import TRIES, Policy
from robotrl.bench.control.getup.poses import REST, limp_name
from robotrl.body.imu import up_vector
from robotrl.body.kinematics import Array
from robotrl.errors import Fell, NeedsHands
from robotrl.hal.guard import Guard
from robotrl.hal.robot import Telemetry
from robotrl.hal.signals import uninterrupted
from robotrl.hal.streaming import TICK_S

MOST_MOVES = 4  # of one try
SETTLE_S = 0.3  # after each move
STILL_S = 0.8  # before each try: long enough for the bridge to trust gravity again
_STILL_RAD = math.radians(5)
_LONGEST_TUMBLE_S = 5.0


@dataclass
class GetUp:
    """Call it with a limp robot's guard. `watch` sees every tick, and stops it by raising."""

    policy: Policy
    watch: Callable[[Telemetry], object] = lambda _: None

    def __call__(self, guard: Guard) -> None:
        """Leaves the robot limp: crouching, or else as it lies, and then raises `NeedsHands`."""
        try:
            for _ in self.steps(guard):
                pass
        except Fell as fall:  # only someone who is watching says so
            raise _stuck("was stopped as it got up") from fall

    def steps(self, guard: Guard) -> Iterator[str]:
        """The same, yielding the name of each pose once the robot is in it."""
        try:
            for tries_made in range(TRIES):
                position = self._come_to_rest(guard).position
                if not self.policy.escapes(position):
                    raise _stuck(f"knows no way up from its {position}")
                pose = limp_name(position)
                attitude = self._follow(guard.wake(self.policy.pose_rad(pose)))
                yield pose
                for _ in range(MOST_MOVES):
                    if not (chosen := self.policy.next_pose(attitude, pose, tries_made)):
                        break
                    pose = chosen
                    attitude = self._follow(guard.move(self.policy.pose_rad(pose), SETTLE_S))
                    yield pose
                    if (attitude, pose) == (LEVEL, REST):
                        return guard.lie_down()
                guard.robot.relax()
            raise _stuck(f"could not get up in {TRIES} tries")
        except BaseException:  # crouching, as at the end of a walk, could roll it on to its back
            with uninterrupted():
                guard.robot.relax()
            raise

    def _come_to_rest(self, guard: Guard) -> Attitude:
        """Waits until it lies still, so that it is neither falling nor in someone's hands."""
        ups: deque[Array] = deque(maxlen=round(STILL_S / TICK_S))
        for telemetry in guard.lie_limp(_LONGEST_TUMBLE_S):
            self.watch(telemetry)
            ups.append(up_vector(*roll_and_pitch(telemetry)))
            if len(ups) == ups.maxlen and min(up @ ups[-1] for up in ups) > math.cos(_STILL_RAD):
                return attitude_of(*roll_and_pitch(telemetry))
        raise _stuck("does not lie still")

    def _follow(self, reports: Iterator[Telemetry]) -> Attitude:
        for telemetry in reports:
            self.watch(telemetry)
        return attitude_of(*roll_and_pitch(telemetry))


def roll_and_pitch(telemetry: Telemetry) -> tuple[float, float]:
    if telemetry.roll_rad is None or telemetry.pitch_rad is None:
        raise _stuck("its IMU has gone silent")
    return telemetry.roll_rad, telemetry.pitch_rad


def _stuck(why: str) -> NeedsHands:
    return NeedsHands(
        f"The robot fell, and {why}. Its servos are off. Check it, and set it upright."
    )
