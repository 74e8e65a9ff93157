"""Bittle as a `Robot`. Each walk is counted by its firmware, so it ends without the host."""

import math
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np

from robotrl.body.description import Body, Playback
from robotrl.body.kinematics import Array
from robotrl.errors import InputError, LinkLost, RobotError, VoidTrial, suggest
from robotrl.gait import opencat
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import Unwalkable
from robotrl.gait.opencat import LARGEST_VALUE, Behaviour
from robotrl.hal.link import Link
from robotrl.hal.marker import served_twin
from robotrl.hal.petoi import protocol
from robotrl.hal.petoi.boards import Firmware, NyBoard, firmware_of
from robotrl.hal.petoi.console import ANSWER_S, Console
from robotrl.hal.petoi.protocol import Command
from robotrl.hal.robot import RAMP_IN_S, RAMP_OUT_S, Progress, Robot, Stage, Telemetry, Walk
from robotrl.hal.streaming import GENTLE_RAD_S, TICK_S, ease

_POSE_EVERY_S = 0.04  # the firmware's own easing is too brisk, so a move is sent in parts
_LONGEST_STEP_S = 1.8  # which leaves a NyBoard time to store it, within two seconds
_STEP_RAMPS_S = (0.5, 0.32)
_SKILL_MARGIN = 1.1  # on a built-in gait's count, so that the host's clock ends it first
_TIMING_PASSES = 80
_DURATION_TOLERANCE = 0.03
_LATENCY_S = 0.06
_ROUNDING_RAD = math.radians(1.5)
_MOST_CORRECTION = 1.3  # so that one stall of the host cannot make the next walk frantic


@dataclass(kw_only=True)
class Step(Walk):
    """A walk so short that the robot soon stands if its cable drops."""

    plan: Behaviour
    stride_time_s: float


class PetoiRobot(Robot):
    can_steer = False

    def __init__(self, body: Body, port: str, console: Console | None = None) -> None:
        self.body = body
        self.simulated = served_twin(port) is not None
        self._joints = opencat.JointMap(body)
        self._console = console or Console(Link(port, body.baud))
        self._pass_s = opencat.BIBOARD_PASS_S
        self._powered = False
        try:
            self._firmware = self._open()
            if isinstance(self._firmware, NyBoard):
                self._time_passes(self._firmware)
        except BaseException:
            self.close()
            raise
        self.skills = tuple(protocol.GAIT_FRAMES) if self._firmware.identity.counts_cycles else ()
        self.senses_tilt = self.senses_heading = self._firmware.streams_attitude
        most_passes = self._firmware.identity.board.most_passes
        self.playback = Playback(frame_s=self._pass_s, step_deg=1, max_frames=most_passes)

    def read(self) -> Telemetry:
        telemetry = self._firmware.sense()
        self._firmware.check_power()
        return telemetry

    def fitted_sensors(self) -> set[str]:
        return self._firmware.sensors(self._firmware.sense())

    def wait(self, seconds: float) -> None:
        self._console.listen(seconds)

    def stand(self, pose: Array) -> None:
        console = self._console
        origin = np.clip(self._firmware.angles_deg(), -LARGEST_VALUE, LARGEST_VALUE)
        move = self._joints.to_degrees(pose) - origin
        farthest_rad = np.abs(self._joints.to_rad(move)).max()
        parts = max(math.ceil(farthest_rad / GENTLE_RAD_S / _POSE_EVERY_S), 1)
        self._powered = True
        for part in range(1, parts + 1):
            next_s = console.clock() + _POSE_EVERY_S
            degrees = np.rint(origin + ease(part / parts) * move).astype(int)
            console.ask(protocol.pose(degrees.tolist()))
            console.listen(next_s - console.clock())

    def walk(self, walk: Walk) -> Generator[Progress, None, None]:
        if walk.skill is not None and not self.skills:
            raise InputError(
                f"skill:{walk.skill}: this firmware would walk on for ever if its cable came out. "
                "Give a joint table of the skill, or use a BiBoard with firmware 251002 or later."
            )
        if walk.skill is not None and walk.skill not in self.skills:
            raise InputError(f"skill:{walk.skill} is unknown. {suggest(walk.skill, self.skills)}")
        self._firmware.balance_off()
        self._firmware.check_power()
        self._firmware.begin_stream()
        if walk.skill is None:
            yield from self._play_behaviour(walk)
        else:
            yield from self._play_skill(walk, walk.skill)

    def step_of(self, cycle: Cycle) -> Step:
        """As many cycles as fit a step. A slow one gets shorter ramps, or raises `Unwalkable`."""
        cycles = max(int((_LONGEST_STEP_S - sum(_STEP_RAMPS_S)) / cycle.period_s), 1)
        for share in (1.0, 0.7, 0.4, 0.0):
            ramps_s = share * _STEP_RAMPS_S[0], share * _STEP_RAMPS_S[1]
            plan = self._behaviour(cycle, cycles, ramps_s)
            if plan.passes * self._pass_s <= _LONGEST_STEP_S:
                stride_time_s = plan.stride_passes(plan.passes) * self._pass_s
                return Step(cycle, cycles, plan=plan, stride_time_s=stride_time_s)
        raise Unwalkable(
            f"a cycle of {cycle.period_s:.2f} s is too slow to end within two seconds, if the "
            "cable came out"
        )

    def lie_down(self) -> None:
        if self._powered:
            self.stand(self.body.rest_rad)
            self._firmware.rest()
            self._powered = False

    def relax(self) -> None:
        self._powered = False
        self._firmware.cut_pulses()

    def reconnect(self) -> None:
        self._powered = False
        earlier, firmware = self._firmware, self._open()
        if firmware.identity != earlier.identity:
            raise RobotError(
                f"{self._console.link.port}: another robot or firmware now answers. Connect the "
                "one that the run began with."
            )
        if not isinstance(earlier, NyBoard):  # which keeps its measured timing
            self._firmware = firmware

    def close(self) -> None:
        self._console.link.close()

    def _open(self) -> Firmware:
        self._stored: list[list[int]] | None = None  # the step that the board is known to hold
        firmware = firmware_of(self._console, self._console.open())
        firmware.balance_off()
        firmware.cut_pulses()
        return firmware

    def _time_passes(self, firmware: NyBoard) -> None:
        """Measure a NyBoard's time step in the rest pose. It goes as fast as it can compute."""
        still = Cycle(np.array([self.body.rest_rad] * 2), _TIMING_PASSES * self._pass_s)
        try:
            self.stand(still.centre_rad)
            self._pass_s = round(firmware.time_pass(self._behaviour(still, 1)), 5)
        finally:
            with suppress(RobotError):
                self.relax()

    def _behaviour(
        self, cycle: Cycle, cycles: int, ramps_s: tuple[float, float] = (RAMP_IN_S, RAMP_OUT_S)
    ) -> Behaviour:
        board = self._firmware.identity.board
        return opencat.behaviour(self._joints, board, cycle, cycles, self._pass_s, ramps_s)

    def _play_behaviour(self, walk: Walk) -> Iterator[Progress]:
        console, pass_s = self._console, self._pass_s
        plan = (
            walk.plan if isinstance(walk, Step) else self._behaviour(walk.cycle, walk.steady_cycles)
        )
        stages = _Stages(plan.steady_from, plan.cycles * plan.cycle_passes)
        ended, playing_s = False, 0.0

        def report(telemetry: Telemetry, stage: Stage, passes: float) -> Progress:
            cycles, stride_time_s = passes / plan.cycle_passes, plan.stride_passes(passes) * pass_s
            return Progress(telemetry, stage, cycles, stride_time_s, plan.pose_rad(passes))

        with self._halted_by(protocol.IDENTIFY):
            is_stored, self._stored = plan.table == self._stored, None
            started_s = self._firmware.replay() if is_stored else self._firmware.play(plan)
            while not walk.stopping:
                listening_from_s = console.clock() - started_s
                if ended := console.listen(TICK_S, protocol.BEHAVIOUR_ENDED):
                    break
                if (playing_s := listening_from_s) > 2 * plan.passes * pass_s + ANSWER_S:
                    raise LinkLost(
                        f"{console.link.port}: the robot never reported the end of its walk. "
                        "Check its cable and its power."
                    )
                telemetry = self._firmware.streamed()
                passes = min(max(telemetry.time_s - started_s, 0.0) / pass_s, plan.passes)
                yield report(telemetry, stages.at(passes), passes)
            over_s = max(console.clock() - started_s, 0.0)
            broke_off = protocol.BEHAVIOUR_INTERRUPTED in console.heard
        self._stored = plan.table if isinstance(walk, Step) else None
        if ended and self._firmware.identity.breaks_off_silently:
            # It then goes to a pose of its own, not to the last key frame.
            reached_rad = self._joints.to_rad(np.array(self._firmware.angles_deg()))
            broke_off = np.abs(reached_rad - plan.poses_rad[-1]).max() > _ROUNDING_RAD
        passes = plan.passes if ended else min(over_s / pass_s, plan.passes)
        # This comes first, because a fall also makes the firmware break off.
        yield report(self._come_to_stand(walk), Stage.RAMP_OUT, passes)
        if broke_off:
            raise VoidTrial("The robot broke off its walk. Keep voices and Petoi's app away.")
        if ended and not self.simulated:  # a served twin on a busy machine cannot keep time
            self._check_duration(plan, playing_s, over_s)

    def _check_duration(self, plan: Behaviour, playing_s: float, over_s: float) -> None:
        """Void a walk that ran fast or slow, given that it ended between these two times."""
        planned_s = plan.passes * self._pass_s
        slack_s = _DURATION_TOLERANCE * planned_s + _LATENCY_S
        if not playing_s - slack_s <= planned_s <= over_s + slack_s:
            self._pass_s *= min(max(over_s / planned_s, 1 / _MOST_CORRECTION), _MOST_CORRECTION)
            raise VoidTrial(
                f"The walk took {over_s:.2f} s, not {planned_s:.2f} s. The next allows for that."
            )

    def _play_skill(self, walk: Walk, name: str) -> Iterator[Progress]:
        """Play a built-in gait. The firmware eases to its first frame, with no other ramp."""
        console, period_s = self._console, walk.cycle.period_s
        stages = _Stages(RAMP_IN_S, walk.steady_cycles * period_s)
        longest_s = _SKILL_MARGIN * (RAMP_IN_S + walk.steady_cycles * period_s)
        cycles = math.ceil(longest_s / (protocol.GAIT_FRAMES[name] * opencat.BIBOARD_GAIT_FRAME_S))
        with self._halted_by(protocol.skill("up")):
            started_s = self._start_counted(protocol.counted_gait(name, cycles))
            while not walk.stopping:
                if console.listen(TICK_S, [protocol.COUNT_ENDED]):
                    break
                telemetry = self._firmware.streamed()
                time_s = telemetry.time_s - started_s
                if (stage := stages.at(time_s)) is Stage.RAMP_OUT:
                    break
                yield Progress(telemetry, stage, time_s / period_s, time_s)
            time_s = console.clock() - started_s
        yield Progress(self._come_to_stand(walk), Stage.RAMP_OUT, time_s / period_s, time_s)

    def _start_counted(self, gait: Command) -> float:
        """Start a built-in gait, and return when the firmware said that it counts the cycles."""
        console = self._console
        console.send(gait, busy_s=0)
        deadline_s = console.clock() + ANSWER_S
        while not any(line.startswith(protocol.COUNT_BEGAN) for line in console.heard):
            if console.clock() > deadline_s:
                raise LinkLost(
                    f"{console.link.port}: the robot never began its built-in gait. Check its "
                    "cable and its power."
                )
            console.listen(TICK_S)
        return console.clock()

    def _come_to_stand(self, walk: Walk) -> Telemetry:
        """Stand and sense. Until then a NyBoard reports no fall, and no board a low battery."""
        self.stand(walk.cycle.centre_rad)
        return self.read()

    @contextmanager
    def _halted_by(self, command: Command) -> Iterator[None]:
        try:
            yield
        except BaseException:
            with suppress(RobotError):  # the first fault is the one to report
                self._firmware.halt(command)
            raise
        self._firmware.halt(command)


class _Stages:
    """Assigns stages to reports, so that the steady ones span the whole steady time."""

    def __init__(self, steady_from: float, steady_for: float) -> None:
        self._steady_from, self._steady_for = steady_from, steady_for
        self._first: float | None = None
        self._spanned = False

    def at(self, time: float) -> Stage:
        if time < self._steady_from:
            return Stage.RAMP_IN
        if self._spanned:
            return Stage.RAMP_OUT
        if self._first is None:
            self._first = time
        self._spanned = time - self._first >= self._steady_for
        return Stage.STEADY
