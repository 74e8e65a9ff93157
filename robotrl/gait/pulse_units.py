"""A joint table's pulse widths, and its values for Arduino's `Servo.write`, as angles."""

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array

PULSE_UNITS = ("us", "servo")
_SHORTEST_US, _LONGEST_US = 544, 2400  # the Servo library's, unless `attach` is given others


def takes_pulses(body: Body) -> bool:
    return body.driver == "bridge"


def shaft_angles_rad(body: Body, values: Array, unit: str) -> Array:
    """Where (rows, joints) values put the servos' shafts, by the robot file's wiring."""
    pulses_us = _written_us(values) if unit == "servo" else values
    wirings = [joint.wiring for joint in body.joints]
    zeros_us, us_per_deg = np.transpose([(w.zero_us, w.direction * w.us_per_deg) for w in wirings])
    angles: Array = np.radians((pulses_us - zeros_us) / us_per_deg)
    return angles


def _written_us(values: Array) -> Array:
    """What `Servo.write` sends. It takes a value as long as a pulse for one, and clamps both."""
    mapped_us = np.interp(values, (0, 180), (_SHORTEST_US, _LONGEST_US))
    return np.where(values < _SHORTEST_US, mapped_us, np.minimum(values, _LONGEST_US))
