"""A simulation of OpenCat's joint moves. Each move yields the seconds that it blocks for."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array, Kinematics
from robotrl.gait import opencat
from robotrl.gait.cycle import Cycle
from robotrl.gait.footpath import FootPaths
from robotrl.gait.gait import Gait
from robotrl.gait.opencat import HIGHEST_DEG, JOINTS, LEGS, LOWEST_DEG, BoardSpec, Degrees, JointMap
from robotrl.gait.parameters import scaled_parameters
from robotrl.hal.petoi.protocol import REST_DEG
from robotrl.hal.streaming import ease

_BEHAVIOUR_ROW = JOINTS + 4
_DELAY_UNIT_S = 0.05


class Legs:
    def __init__(self, body: Body, board: BoardSpec, pass_s: float) -> None:
        self.pass_s = pass_s
        self.joints = JointMap(body)
        self.rest = np.array([0] * LEGS[0] + [*REST_DEG])
        self.up = self.joints.to_degrees(body.stand_rad)
        self.angles = self.rest.copy()
        self.powered = False
        self.locked = False  # by a low battery: commands work, but drive nothing
        self._body, self._board = body, board

    @property
    def targets_rad(self) -> Array:
        targets = self.joints.to_rad(self.angles)
        return targets if self.powered and not self.locked else np.full_like(targets, math.nan)

    def write(self, angles: Array | Degrees) -> None:
        self.angles, self.powered = angles.astype(np.int64), True
        self.angles[LEGS] = np.clip(self.angles[LEGS], LOWEST_DEG, HIGHEST_DEG)

    def with_legs(self, row: Degrees) -> Degrees:
        return np.concatenate([self.angles[: LEGS[0]], row])

    def ease(self, target: Degrees, deg_per_pass: float) -> Iterator[float]:
        gap = self.angles - target
        steps = opencat.eased_passes(np.abs(gap).max(), deg_per_pass) - 1
        for step in range(steps + 1):
            left = 1 - ease(step / steps) if steps else 0.0
            self.write(target + left * gap.astype(np.float64))
            yield self.pass_s

    def behave(
        self, table: Sequence[int], interrupted: Callable[[], bool]
    ) -> Generator[float, None, bool]:
        """Play a behaviour, and return whether it finished. Waits for a tilt are not simulated."""
        rows, (first, last, plays) = table_rows(table), table[4:7]
        index = 0
        while index < len(rows):
            if interrupted():
                return False
            speed, delay = rows[index, JOINTS : JOINTS + 2]
            yield from self.ease(rows[index, :JOINTS] * table[3], speed / self._board.speed_scale)
            yield abs(delay) * _DELAY_UNIT_S
            if index and index == last and plays not in (0, 1):  # a negative count never ends
                index, plays = first, plays - 1
            else:
                index += 1
        return True

    def stand_in_gait(self, name: str, frames: int) -> list[int]:
        """Build a substitute for a Petoi gait from robotrl's own, as Petoi's are not shipped.

        A `GaitFamily` takes so long to find its bounds that the host would give up waiting.
        """
        kinematics = Kinematics(self._body)
        gait = Gait.starting(scaled_parameters(self._body, kinematics))
        gait = gait.crawling() if name.startswith("wk") else gait
        feet = FootPaths(kinematics).feet(gait, np.arange(frames) / frames, 1.0, 0.0)
        cycle = Cycle(kinematics.solve(feet)[0], gait.period_s)
        return [value for row in opencat.gait_table(self.joints, cycle, frames) for value in row]


def table_rows(table: Sequence[int]) -> Degrees:
    """Split a skill into frames. Like the firmware, it fills a short table with stray values."""
    frames = table[0]
    header, width = (7, _BEHAVIOUR_ROW) if frames < 0 else (4, len(LEGS) if frames > 1 else JOINTS)
    return np.resize(np.array(table[header:], dtype=np.int64), (max(abs(frames), 1), width))
