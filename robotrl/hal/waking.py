"""How far, and how soon after each other, a fallen robot's servos may jump as they are powered.

A hobby servo cannot say where it lies, and goes to its first pulse at full speed.
"""

import math

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array
from robotrl.hal.streaming import TICK_S

# Of its own range. A hip that is powered much nearer its middle rolls the robot on to its back.
_LARGEST_SHARE = 0.85


def largest_jumps_rad(body: Body) -> Array:
    """For each servo. Half of the widest range is the least that holds wherever that one lies."""
    ranges_rad = body.shafts.max_rad - body.shafts.min_rad
    return np.asarray(np.minimum(ranges_rad.max() / 2, _LARGEST_SHARE * ranges_rad))


def first_pose(body: Body, wanted: Array) -> Array:
    """The pose nearest the wanted one that is within those jumps of every angle."""
    shafts, jumps_rad = body.shafts, largest_jumps_rad(body)
    angles = shafts.angles(wanted).clip(shafts.max_rad - jumps_rad, shafts.min_rad + jumps_rad)
    return shafts.clipped(shafts.pose(angles))


def ticks_apart(body: Body) -> int:
    """How long one servo is given for its jump, before the next is powered."""
    jumps_s = largest_jumps_rad(body) / [servo.speed_rad_s for servo in body.servos]
    return math.ceil(float(jumps_s.max()) / TICK_S)
