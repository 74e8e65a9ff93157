"""Drives a robot that cannot be sent each pose, such as a stock Bittle."""

from collections.abc import Iterator

from robotrl.driving.control.driver import STILL, Drive
from robotrl.gait.gait_set import Command
from robotrl.hal.petoi.driver import PetoiRobot, Step
from robotrl.hal.robot import Walk

MOST_MOVING_ROWS = 50  # in one script, since each is written to the robot's flash
_NOTICED = 0.15  # of the set's top speed or turn. A smaller change is not worth a write
_SHARES = [tenths / 10 for tenths in range(10, 0, -1)]  # of a script's command
_LEAST_OWED_S = 0.07  # half of the shortest step


class StepwiseDrive(Drive):
    """Plays the set in short steps, each of which ends by itself if the cable drops."""

    _step: Step | None = None
    _stepping = STILL  # the command that the step was made for
    _counted_s = 0.0  # of the step, whose heat has been counted
    _share: float | None = None  # of its command, while a script's row is played

    def step_for(self, command: Command) -> Step:
        """Raises `Unwalkable` if the command's gait is too slow for a step."""
        robot = self.guard.robot
        assert isinstance(robot, PetoiRobot)
        return robot.step_of(self.gait_set.cycle(*command))

    def play(self, command: Command, duration_s: float) -> Iterator[None]:
        """Goes as far as the command would in that time. Its pauses make it take longer."""
        if command == STILL:
            yield from self.hold(STILL, self.driven_s + duration_s)
            return
        self._owed_s, self._share = duration_s, 1.0
        try:
            while self._owed_s > _LEAST_OWED_S or self.is_walking:
                was_walking = self.is_walking
                self.step(command)
                if was_walking and not self.is_walking:
                    self._owed_s -= self._share * self._progress.stride_time_s
                yield
        finally:
            self._share = None

    def _new_walk(self, wanted: Command) -> Walk:
        if self._share is not None:
            self._share = self._share_to_play()
            wanted = self._possible.scaled(self._share)
        elif self._step and self._is_near(wanted):
            wanted = self._stepping
        step = self.step_for(wanted)
        if self._step is None or wanted != self._stepping:
            self.guard.stand(step.cycle.centre_rad)
        self._step, self._stepping, self._counted_s = step, wanted, 0.0
        return step

    def _expected_heat(self, step_s: float) -> float:
        """A step's first and last reports also cover the pause around it."""
        standing = self._neutral.servo_heat
        if self._walk is None or step_s == 0:
            return standing
        before_s, self._counted_s = (
            self._counted_s,
            self._progress.cycles * self._walk.cycle.period_s,
        )
        stepping = min((self._counted_s - before_s) / step_s, 1.0)
        return stepping * super()._expected_heat(step_s) + (1 - stepping) * standing

    def _steer(self, walk: Walk, wanted: Command, step_s: float) -> None:
        self.motion = self._stepping
        if self._share is None and not self._is_near(wanted):
            walk.stop()

    def _lie_down_to_rest(self) -> None:
        self._step = None  # it will rise to another pose
        super()._lie_down_to_rest()

    def _share_to_play(self) -> float:
        """As much as the servos can bear or, for a row's last step, what ends it most nearly."""
        misses_s = {}
        for share in (each for each in _SHARES if each <= self.heat.pace):
            step_s = share * self.step_for(self._possible.scaled(share)).stride_time_s
            misses_s[share] = abs(step_s - self._owed_s)
            if step_s <= self._owed_s:
                break
        return min(misses_s, key=misses_s.__getitem__)

    def _is_near(self, wanted: Command) -> bool:
        parts = zip(wanted, self._stepping, self.gait_set.top, strict=True)
        return all(abs(new - old) <= _NOTICED * top and new * old >= 0 for new, old, top in parts)
