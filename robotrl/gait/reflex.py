"""A steering reflex: the weights that turn a robot's readings into a correction."""

from typing import Annotated

import numpy as np
from pydantic import Field

from robotrl.body.kinematics import Array
from robotrl.files.schema import Number, Section

Weight = Annotated[Number, Field(ge=-10, le=10)]


class Reflex(Section):
    """Weights on the readings. Their sum lengthens the right strides and shortens the left.

    That is in metres, so that it turns the robot about as far once tuning has changed the stride.
    """

    bias_m: Weight = 0.0
    heading_m_per_rad: Weight = 0.0  # from the heading at the start
    rate_m_per_rad: Weight = 0.0  # the turn over the last cycle
    sum_m_per_rad: Weight = 0.0  # of the headings at all steps so far
    roll_m_per_rad: Weight = 0.0
    stopping_m: Weight = 0.0  # while it ramps out, which twists most gaits a little

    @property
    def weights(self) -> dict[str, float]:
        return dict(self)

    @property
    def vector(self) -> Array:
        return np.array(list(self.weights.values()))

    @classmethod
    def of(cls, vector: Array) -> "Reflex":
        values = vector.clip(-10, 10).round(6).tolist()
        return cls(**dict(zip(cls.model_fields, values, strict=True)))
