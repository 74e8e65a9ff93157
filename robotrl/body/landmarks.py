"""Joint angles in words that a person can check by eye, with a set square or with a protractor."""

import math
from dataclasses import dataclass

import numpy as np

from robotrl.body.axes import direction_across
from robotrl.body.coupling import alignment
from robotrl.body.description import Body, Joint, Leg
from robotrl.body.kinematics import Array, Kinematics

_WAYS = (("backward", "forward"), ("right", "left"), ("down", "up"))
_VIEWS = (("behind", "the front"), ("its right", "its left"), ("below", "above"))
_MARGIN_DEG = 10  # marks keep this far inside the limits, so that overshooting one is harmless
_PARALLEL = 0.9


@dataclass(frozen=True)
class Mark:
    """A joint angle that a person can recognise, and its description."""

    angle_deg: float
    words: str  # complete the sentence that begins with the part's name


@dataclass(frozen=True)
class Viewpoint:
    """Where to stand to see a joint turn."""

    words: str
    anticlockwise: int  # the sign of a turn that looks anticlockwise from there


class Landmarks:
    """Describes each joint's angles and motion in words, from the robot's geometry."""

    def __init__(self, body: Body) -> None:
        self._legs = {joint.name: leg for leg in body.legs for joint in leg.joints}
        feet = Kinematics(body).standing_feet
        self._feet = {leg.name: foot for leg, foot in zip(body.legs, feet, strict=True)}

    def part(self, joint: Joint) -> str:
        """What to watch while the joint turns."""
        leg, index = self._place(joint)
        if index == len(leg.joints) - 1:
            return "the line from this shaft to the foot"
        if alignment(joint, leg.joints[index + 1]):
            return "the line from this shaft to the next"
        return "the leg"

    def view(self, joint: Joint) -> Viewpoint:
        """The side to watch a joint from: outside the robot, and never below."""
        axis, foot = _axis(joint), self._feet[self._legs[joint.name].name]
        along = int(np.abs(axis).argmax())
        positive = along == 2 or bool(foot[along] > 0)
        return Viewpoint(_VIEWS[along][positive], 1 if (axis[along] > 0) == positive else -1)

    def motion(self, joint: Joint, angle_deg: float, sign: int = 1) -> str:
        """Where the part's far end goes as the joint turns from this angle, with this sign."""
        pointer, axis, angle = self._pointer(joint), _axis(joint), math.radians(angle_deg)
        return _way(sign * (math.cos(angle) * np.cross(axis, pointer) - math.sin(angle) * pointer))

    def marks(self, joint: Joint) -> list[Mark]:
        """Angles to calibrate at: right angles, nearest the stand first; then one by each limit."""
        margin = min(_MARGIN_DEG, (joint.max_deg - joint.min_deg) / 4)
        low, high = joint.min_deg + margin, joint.max_deg - margin
        squares = sorted(self._squares(joint), key=lambda m: abs(m.angle_deg - joint.stand_deg))
        marks = [mark for mark in squares if low - 0.5 <= mark.angle_deg <= high + 0.5]
        first_deg = marks[0].angle_deg if marks else joint.stand_deg
        for end in sorted((low, high), key=lambda end: -abs(end - first_deg)):
            square = min(squares, key=lambda mark: abs(mark.angle_deg - end))
            if turn := round(end - square.angle_deg):
                way = "anticlockwise" if turn * self.view(joint).anticlockwise > 0 else "clockwise"
                words = f"is {abs(turn)} deg {way} of where it {square.words}"
                marks.append(Mark(square.angle_deg + turn, words))
        return marks

    def _place(self, joint: Joint) -> tuple[Leg, int]:
        leg = self._legs[joint.name]
        return leg, [other.name for other in leg.joints].index(joint.name)

    def _pointer(self, joint: Joint) -> Array:
        """The direction of the part with every joint at zero."""
        leg, index = self._place(joint)
        if index == len(leg.joints) - 1:
            return direction_across(np.array(leg.foot_m), _axis(joint))
        following = leg.joints[index + 1]
        if alignment(joint, following):
            return direction_across(np.array(following.origin_m), _axis(joint))
        # The rest of the leg swings in a plane, which is seen edge on.
        edge = direction_across(np.cross(_axis(joint), _axis(following)), _axis(joint))
        reach = self._feet[leg.name] - leg.joints[0].origin_m
        return edge if _turned(edge, joint, joint.stand_deg) @ reach > 0 else -edge

    def _squares(self, joint: Joint) -> list[Mark]:
        """The joint's right angles: to the link above if in the same plane, else to the torso."""
        leg, index = self._place(joint)
        axis, pointer = _axis(joint), self._pointer(joint)
        folds = index > 0 and alignment(joint, leg.joints[index - 1])
        level = (1, 0, 0) if abs(axis[2]) > _PARALLEL else (0, 0, -1)
        reference = direction_across(np.array(joint.origin_m if folds else level), _axis(joint))
        first = math.degrees(math.atan2(np.cross(pointer, reference) @ axis, pointer @ reference))
        marks = []
        for quarter in range(-6, 7):
            way = _way(_turned(reference, joint, 90 * quarter))
            if not folds:
                upright = way in _WAYS[2] or abs(axis[2]) > _PARALLEL
                words = f"points straight {way}" if upright else f"lies level, pointing {way}"
            elif quarter % 2:
                anticlockwise = (quarter % 4 == 1) == (self.view(joint).anticlockwise > 0)
                way = "anticlockwise" if anticlockwise else "clockwise"
                words = f"is square to the link above, bent {way} from straight"
            else:
                words = (
                    "folds flat on the link above" if quarter % 4 else "continues the link above"
                )
            marks.append(Mark(round(first + 90 * quarter, 2), words))
        return marks


def _axis(joint: Joint) -> Array:
    axis: Array = np.divide(joint.axis, np.linalg.norm(joint.axis))
    return axis


def _turned(across: Array, joint: Joint, angle_deg: float) -> Array:
    angle = math.radians(angle_deg)
    turned: Array = math.cos(angle) * across + math.sin(angle) * np.cross(_axis(joint), across)
    return turned


def _way(direction: Array) -> str:
    along = int(np.abs(direction).argmax())
    return _WAYS[along][bool(direction[along] > 0)]
