"""One period of joint angles: the only form in which a robot ever sees a gait."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from robotrl.body.description import Playback
from robotrl.body.kinematics import Array


@dataclass(frozen=True, eq=False)
class Cycle:
    """One period of a gait, as a looped table of joint angles."""

    angles_rad: Array  # (frames, joints), evenly spaced; the last frame leads back to the first
    period_s: float

    @cached_property
    def centre_rad(self) -> Array:
        """The pose that a walk ramps out of and back into."""
        centre: Array = self.angles_rad.mean(axis=0)
        return centre

    @cached_property
    def steps_rad(self) -> Array:
        """The change from each frame to the next."""
        return np.roll(self.angles_rad, -1, axis=0) - self.angles_rad

    def at(self, cycles: float) -> Array:
        frame, part = divmod(cycles * len(self.angles_rad), 1)
        index = int(frame) % len(self.angles_rad)
        pose: Array = self.angles_rad[index] + part * self.steps_rad[index]
        return pose

    def at_each(self, cycles: Array) -> Array:
        frame, part = np.divmod(cycles * len(self.angles_rad), 1)
        index = frame.astype(int) % len(self.angles_rad)
        poses: Array = self.angles_rad[index] + part[:, None] * self.steps_rad[index]
        return poses

    def sampled(self, frames: int) -> Array:
        return self.at_each(np.arange(frames) / frames)

    def rounded(self, playback: Playback) -> "Cycle":
        """This cycle as a table-playing firmware would hold it."""
        frames = whole_frames(self.period_s, playback)
        step_rad = np.radians(playback.step_deg)
        angles = np.round(self.sampled(frames) / step_rad) * step_rad
        return Cycle(angles, frames * playback.frame_s)


def whole_frames(period_s: float, playback: Playback) -> int:
    return min(max(round(period_s / playback.frame_s), 2), playback.max_frames)
