"""Walks the robot back to the start, so that nobody has to carry it.

It mostly reverses: that is quicker than turning round twice, winds no cable up, and lets every
trial cross the same floor in the same direction.
"""

import math
from contextlib import closing

from robotrl.bench.measure.camera.arena import STOPPING_S, Arena
from robotrl.bench.measure.camera.pose_tracker import PoseTracker
from robotrl.bench.measure.camera.track import PathForecast, Sighting, average, wrap
from robotrl.errors import InputError, NeedsHands
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.gait_set import GaitSet
from robotrl.gait.rough_set import MAX_TURN_TRAVELLING, nominal_motion, rough_set
from robotrl.hal.guard import Guard
from robotrl.hal.robot import RAMP_OUT_S, Stage, Walk

_TURNS = (0.0, 0.07, 0.15, 0.3, 0.55, 1.0)  # as `GaitFamily.cycle` takes them
_TRAVEL_WITHIN_RAD = math.radians(30)  # of the course; further off, it turns on the spot

# The robot is home within these. It aims for half of each, since it cannot stop on a point.
_ALONG_M, _ACROSS_M, _HEADING_RAD = 0.08, 0.12, math.radians(10)
_LEAD_S = RAMP_OUT_S / 2 + 0.1
_ATTEMPTS = 4
_PATIENCE_S = 8.0  # without getting nearer
_LONGEST_S = 120.0
_M_PER_RAD = 0.2  # takes about as long to walk as a radian does to turn
_EDGE_SLACK_M = 0.03


class AdaptiveGain:
    """A proportional heading controller that adapts its gain: robots differ fourfold in it."""

    def __init__(self) -> None:
        self._turn_per_rad = 0.6  # gentle even for a robot whose feet never skid
        self._judged = (-math.inf, 0.0)  # when, and the error then

    def turn(self, error_rad: float, most: float) -> float:
        wanted = min(self._turn_per_rad * abs(error_rad), most)
        return math.copysign(min(_TURNS, key=lambda turn: abs(turn - wanted)), error_rad)

    def learn(self, error_rad: float, now_s: float) -> None:
        """Once a second, ease off after an overshoot, or push harder if little has changed."""
        then_s, before_rad = self._judged
        if now_s - then_s < 1:
            return
        self._judged = now_s, error_rad
        if now_s - then_s > 1.5 or min(abs(error_rad), abs(before_rad)) < _HEADING_RAD / 2:
            return
        if error_rad / before_rad < 0:
            self._turn_per_rad = max(self._turn_per_rad / 2, 0.2)
        elif error_rad / before_rad > 0.7 and self._turn_per_rad * abs(error_rad) < _TURNS[-1]:
            self._turn_per_rad = min(self._turn_per_rad * 1.5, 5)


class Homing:
    """Walks the robot to the start with its cautious starting gait, reversed or turned."""

    def __init__(self, tracker: PoseTracker, arena: Arena, family: GaitFamily, start: Gait) -> None:
        self._tracker, self._arena, self._gain = tracker, arena, AdaptiveGain()
        # Worked out now, since inverse kinematics in mid-walk would delay a pose.
        gait_set = _cautious_set(family, start)
        self._cycles = {
            (forward, turn): gait_set.cycle(*nominal_motion(family, start, (forward, turn)))
            for forward in (-1, 0, 1)
            for turn in {*_TURNS, *(-turn for turn in _TURNS)}
        }
        self._straight = self._cycles[1, 0]

    def __call__(self, guard: Guard) -> None:
        """Walks home, or raises `NeedsHands` if the robot cannot get there by itself."""
        self._tracker.realign()
        self._tracker.watch_standing()  # no power to a robot on its back, or in someone's hands
        guard.stand(self._straight.centre_rad)
        for attempt in range(_ATTEMPTS + 1):
            here = average(self._tracker.watch_standing())
            if self._offset(here) <= 1 and abs(wrap(here.heading_rad)) <= _HEADING_RAD:
                return
            if self._arena.clearance_m(here) < -self._arena.reach_m:
                raise self._stuck("is outside the arena")
            if attempt < _ATTEMPTS:
                self._walk_home(guard, here)
        raise self._stuck("keeps missing the start")

    def _walk_home(self, guard: Guard, here: Sighting) -> None:
        period_s = self._cycles[-1, 0].period_s  # of reversing and spinning, not of the start
        direction = self._direction(here) if self._offset(here) > 1 else 0
        walk = Walk(self._cycle(here, direction), math.ceil(_LONGEST_S / period_s))
        guard.stand(walk.cycle.centre_rad)
        forecast = PathForecast(here, period_s)  # over a whole cycle, sway cancels
        least_clearance_m = min(0.0, self._arena.clearance_m(here) - _EDGE_SLACK_M)
        nearest_m, nearest_s, trouble = math.inf, 0.0, None
        with closing(guard.walk(walk)) as reports:
            for progress in reports:
                sightings, now_s = self._tracker.follow(), self._tracker.now_s()
                if not sightings or walk.stopping:
                    continue
                forecast.add(sightings)
                soon = forecast.at(now_s + _LEAD_S)
                if self._offset(soon) < 0.5:
                    direction = 0
                elif not direction and self._offset(soon) > 1:  # it drifted off while turning
                    direction, nearest_m = self._direction(soon), math.inf
                if (remaining_m := self._remaining_m(soon, direction)) < nearest_m - 0.01:
                    nearest_m, nearest_s = remaining_m, now_s
                if self._arena.clearance_m(forecast.at(now_s + STOPPING_S)) < least_clearance_m:
                    trouble = "was about to leave the arena"
                elif now_s - nearest_s > _PATIENCE_S:
                    trouble = "is getting no nearer to the start"
                if trouble or (not direction and abs(wrap(soon.heading_rad)) < _HEADING_RAD / 2):
                    walk.stop()
                else:
                    walk.steer(self._cycle(soon, direction))
                if progress.stage is Stage.STEADY:
                    self._gain.learn(self._error_rad(soon, direction), now_s)
        if trouble or not walk.stopping:
            raise self._stuck(trouble or "is taking too long")

    def _offset(self, at: Sighting) -> float:
        """The distance from the start, as a share of what is allowed."""
        return math.hypot((at.x_m - self._arena.start_x_m) / _ALONG_M, at.y_m / _ACROSS_M)

    def _course_rad(self, at: Sighting, direction: int) -> float:
        """The heading for going home forwards (1) or backwards (-1), or for being there (0)."""
        if not direction:
            return 0.0
        return math.atan2(-direction * at.y_m, direction * (self._arena.start_x_m - at.x_m))

    def _remaining_m(self, at: Sighting, direction: int) -> float:
        turning_rad = abs(self._error_rad(at, direction)) + abs(self._course_rad(at, direction))
        distance_m = math.hypot(at.x_m - self._arena.start_x_m, at.y_m)
        return abs(direction) * distance_m + _M_PER_RAD * turning_rad

    def _direction(self, at: Sighting) -> int:
        return min((-1, 1), key=lambda direction: self._remaining_m(at, direction))

    def _error_rad(self, at: Sighting, direction: int) -> float:
        return wrap(self._course_rad(at, direction) - at.heading_rad)

    def _cycle(self, at: Sighting, direction: int) -> Cycle:
        error_rad = self._error_rad(at, direction)
        if direction and abs(error_rad) < _TRAVEL_WITHIN_RAD:
            return self._cycles[direction, self._gain.turn(error_rad, MAX_TURN_TRAVELLING)]
        return self._cycles[0, self._gain.turn(error_rad, _TURNS[-1])]

    def _stuck(self, why: str) -> NeedsHands:
        return NeedsHands(
            f"On its way back, the robot {why}. Check its cable, and that FRONT points "
            f"forwards. {self._arena.how_to_place}"
        )


def _cautious_set(family: GaitFamily, start: Gait) -> GaitSet:
    try:
        return rough_set(family, start, _TURNS, family.level_start)
    except Unwalkable as error:
        raise InputError(
            f"{family.body.name} cannot reverse and turn within its joint limits, so it cannot "
            "walk back to the start. Check the limits in the robot file, or use --measure tape."
        ) from error
