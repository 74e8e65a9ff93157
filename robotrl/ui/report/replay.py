"""What the page needs to animate a walk."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReplayFrame:
    position_mm: list[float]  # of the torso's centre of mass, over the floor
    attitude_mrad: list[int]  # roll, pitch and heading
    legs_mm: list[list[list[float]]]  # each leg's joints and foot, from the torso's centre


@dataclass(frozen=True)
class Replay:
    frames: list[ReplayFrame]
    trouble: str | None = None  # why it ends early, or has no frames


@dataclass(frozen=True)
class Animation:
    world: str
    frame_s: float
    replays: list[Replay]  # the starting gait's, then the other's
