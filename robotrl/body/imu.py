"""How an IMU lies in the robot: one of the 24 ways that are square to the torso."""

import math
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import field_validator, model_validator

from robotrl.body.axes import AXES
from robotrl.files.schema import Section, Word, refuse_key


class ImuMounting(Section):
    """The IMU's own axes that point to the robot's front and up."""

    forward: Word
    up: Word
    practised: bool | None = None  # found on a served twin, which counts only there

    @field_validator("forward", "up")
    @classmethod
    def _is_an_axis(cls, axis: str) -> str:
        signed = axis if axis.startswith(("+", "-")) else f"+{axis}"
        if signed not in AXES:
            raise ValueError(f"'{axis}' is not one of the IMU's axes. Write {', '.join(AXES)}")
        return signed

    @model_validator(mode="after")
    def _is_square(self) -> Self:
        if AXES[self.forward] @ AXES[self.up]:
            raise refuse_key("up", "is in line with forward. Run `robotrl calibrate --imu`.")
        return self

    def __str__(self) -> str:
        return f"{self.forward} forward and {self.up} up"

    @property
    def matrix(self) -> NDArray[np.float64]:
        """Takes a vector from the IMU's axes to the robot's."""
        forward, up = AXES[self.forward], AXES[self.up]
        return np.array([forward, np.cross(up, forward), up])


FLAT = ImuMounting(forward="+x", up="+z")


def up_vector(roll_rad: float, pitch_rad: float) -> NDArray[np.float64]:
    """Which way is up, in the axes of a thing that is tilted so."""
    level = math.cos(pitch_rad)
    return np.array([-math.sin(pitch_rad), level * math.sin(roll_rad), level * math.cos(roll_rad)])
