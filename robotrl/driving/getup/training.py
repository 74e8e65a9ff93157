"""Learns a policy for getting up: Q-learning over attitudes and poses, in fallen twins."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from robotrl.bench.control.getup.attitude import (
    ATTITUDES,
    BACK,
    BELLY,
    LEVEL,
    POSITIONS,
    Attitude,
    attitude_of,
)
from robotrl.bench.control.getup.moves import MoveCheck
from robotrl.bench.control.getup.policy import MOST_RULES, TRIES, Policy, Rule, build_of
from robotrl.bench.control.getup.poses import REST, candidate_poses, limp_name, limp_pose, mirrored
from robotrl.bench.control.getup.rising import MOST_MOVES, SETTLE_S, roll_and_pitch
from robotrl.bench.progress_meter import counted
from robotrl.body.description import Body
from robotrl.driving.getup.trying import heat_of_try, worst_heat
from robotrl.driving.getup.twins import Fallen
from robotrl.errors import LowBattery
from robotrl.hal.guard import tilt_rad
from robotrl.hal.robot import Telemetry
from robotrl.hal.streaming import TICK_S
from robotrl.learn.q_learning import QLearner, Transition

_GAMMA = 0.9
_TEMPERATURES = 0.4, 0.08  # of the first episode and the last
# Rewards: for getting up, for running hot, and for each second, unit of heat and radian tipped.
_UP, _TOO_HOT, _PER_S, _PER_HEAT, _PER_RAD = 1.0, -1.0, -0.03, -0.1, -0.5
_HOTTEST_MOVE = 2.0  # a stalled servo has 4. A whole try may have only 1, as a gait may
_DOUBT = 0.5  # taken off the value of a move tried once, so that luck does not get it chosen
_EPISODES_PER_REPLAY = 25
_SHARES = dict.fromkeys(POSITIONS, 1.0) | {"left side": 6.0, "right side": 6.0}  # of the episodes


class Episode(NamedTuple):
    position: str
    got_up: bool


class Training:
    """A state is an attitude and the pose being held. An action is the pose to take next."""

    def __init__(self, body: Body, fallen: Sequence[Fallen], rng: np.random.Generator) -> None:
        self._body, self._rng = body, rng
        self._twins = list(dict.fromkeys(each.twin for each in fallen))
        self._starts = {
            position: starts
            for position in POSITIONS
            if (starts := [each for each in fallen if each.position == position])
        }
        self._poses_deg = candidate_poses(body)
        self._actions = len(self._poses_deg)
        for position, starts in self._starts.items():
            self._poses_deg[limp_name(position)] = limp_pose(body, (s.fall.pose for s in starts))
        if BELLY not in self._starts:  # every robot is powered on its belly before each walk
            self._starts[BELLY] = [_crouching(each) for each in fallen]
            self._poses_deg[limp_name(BELLY)] = self._poses_deg[REST]
        self._names = list(self._poses_deg)
        self._poses_rad = poses = np.radians(list(self._poses_deg.values()))
        check = MoveCheck(body)
        self._is_clear = cache(lambda start, end: not check.objection(poses[start], poses[end]))
        self._learner = QLearner(len(ATTITUDES) * len(poses), self._actions, _GAMMA, rng)
        self._too_hot = np.zeros_like(self._learner.values, dtype=bool)
        self._has_worked = self._too_hot.copy()
        self._led_to: dict[tuple[int, int], set[int]] = {}
        self.episodes: list[Episode] = []

    def run(self, episodes: int) -> Policy:
        shares = np.array([_SHARES[position] for position in self._starts])
        positions = self._rng.choice(list(self._starts), episodes, p=shares / shares.sum()).tolist()
        temperatures = np.geomspace(*_TEMPERATURES, episodes)
        for position, temperature in zip(counted("Tries", positions), temperatures, strict=True):
            starts = self._starts[position]
            fall, twin = self._rng.integers([len(starts), len(self._twins)])
            with closing(self._twins[twin]) as opened:
                got_up = self._episode(starts[fall]._replace(twin=opened), temperature)
            self.episodes.append(Episode(position, got_up))
            if len(self.episodes) % _EPISODES_PER_REPLAY == 0 or len(self.episodes) == episodes:
                self._learner.replay()
        return self._policy()

    def _episode(self, fallen: Fallen, temperature: float) -> bool:
        guard, pose = fallen.guard(), self._names.index(limp_name(fallen.position))
        if not (reports := _unless_flat(guard.wake(self._poses_rad[pose]))):
            return False
        so_far, made = reports, []
        for _ in range(MOST_MOVES):
            before = so_far[-1]
            state = self._state(before, pose)
            if (action := self._choose(state, temperature)) is None:
                break
            reports = _unless_flat(guard.move(self._poses_rad[action], SETTLE_S))
            heat = worst_heat(reports) if reports else float("inf")
            if heat > _HOTTEST_MOVE:
                self._too_hot[state, action] = True
                self._learn(Transition(state, action, _TOO_HOT, None))
                break
            so_far, after, pose = so_far + reports, reports[-1], action
            attitude, next_state = attitude_of(*roll_and_pitch(after)), self._state(after, pose)
            is_up = (attitude, self._names[pose]) == (LEVEL, REST)
            tipped_rad = _GAMMA * (tilt_rad(after) or 0) - (tilt_rad(before) or 0)
            reward = _PER_S * len(reports) * TICK_S + _PER_HEAT * heat + _PER_RAD * tipped_rad
            is_cool = heat_of_try(so_far) <= 1
            reward += is_up * (_UP if is_cool else _TOO_HOT)
            self._learn(Transition(state, action, reward, None if is_up else next_state))
            self._led_to.setdefault((state, action), set()).add(next_state)
            made.append((state, action))
            if is_up:
                self._has_worked[*np.transpose(made)] |= is_cool
                return is_cool
            if attitude.position == BACK != fallen.position:  # which has episodes of its own
                break
        return False

    def _learn(self, transition: Transition) -> None:
        """Learns from its mirror image too. Only moves that were really made enter the policy."""
        self._learner.learn(transition)
        state, action, reward, next_state = transition
        with suppress(ValueError):  # the other side has no such pose
            ahead = None if next_state is None else self._mirror_state(next_state)
            image = Transition(self._mirror_state(state), self._mirror_pose(action), reward, ahead)
            if image[:2] != transition[:2]:
                self._learner.learn(image)

    def _mirror_pose(self, pose: int) -> int:
        return self._names.index(mirrored(self._names[pose]))

    def _mirror_state(self, state: int) -> int:
        attitude, pose = divmod(state, len(self._names))
        position, tilt_deg = ATTITUDES[attitude]
        image = ATTITUDES.index(Attitude(mirrored(position), tilt_deg))
        return image * len(self._names) + self._mirror_pose(pose)

    def _state(self, telemetry: Telemetry, pose: int) -> int:
        return ATTITUDES.index(attitude_of(*roll_and_pitch(telemetry))) * len(self._names) + pose

    def _choose(self, state: int, temperature: float) -> int | None:
        """Draws a move that is allowed. Once the robot is level, it crouches if it may."""
        attitude, pose = divmod(state, len(self._names))
        rest = self._names.index(REST)
        if ATTITUDES[attitude] == LEVEL and not self._too_hot[state, rest]:
            return rest  # every pose was made so that this move is clear
        allowed = (np.arange(self._actions) != pose) & ~self._too_hot[state]
        while allowed.any():
            action = self._learner.choose(state, temperature, allowed)
            if self._is_clear(pose, action):
                return action
            allowed[action] = False
        return None

    def _policy(self) -> Policy:
        """The best moves that have worked and never ran hot, in the states that they lead to."""
        learner, names = self._learner, self._names
        worth = learner.values - _DOUBT / np.sqrt(learner.visits.clip(1))
        worth[self._too_hot | ~self._has_worked] = -math.inf
        ups = Counter(episode.position for episode in self.episodes if episode.got_up)
        # One escape in many may be luck, and a failed try can leave it on its back.
        starts = {limp_name(each) for each in ups if ups[each] > 1 or each == BELLY}
        states = [state for state in range(len(worth)) if names[state % len(names)] in starts]
        rules = []
        for state in states:
            ranked = np.argsort(-worth[state], kind="stable")[:TRIES].tolist()
            if not (best := [action for action in ranked if worth[state, action] > -math.inf]):
                continue
            (position, tilt_deg), pose = ATTITUDES[state // len(names)], names[state % len(names)]
            chosen = tuple(names[action] for action in best)
            rules.append(Rule(lying_on=position, tilt_deg=tilt_deg, pose=pose, next=chosen))
            for action in best:
                states += sorted(self._led_to[state, action].difference(states))
        del rules[MOST_RULES:]
        used = {REST, *(name for rule in rules for name in (rule.pose, *rule.next))}
        return Policy(
            format_version=1,
            robot=self._body.name,
            build=build_of(self._body),
            poses_deg={
                name: tuple(self._poses_deg[name].tolist()) for name in names if name in used
            },
            rules=tuple(rules),
        )


def _crouching(fallen: Fallen) -> Fallen:
    fall = fallen.fall._replace(pose=fallen.twin.body.rest_rad, roll_rad=0.0, pitch_rad=0.0)
    return fallen._replace(fall=fall)


def _unless_flat(reports: Iterator[Telemetry]) -> list[Telemetry]:
    """A move's reports, or none if it drew so much that the guard took the battery to be flat."""
    try:
        return list(reports)
    except LowBattery:
        return []
