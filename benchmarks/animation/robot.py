"""Draws a robot in one pose, seen obliquely from its right. Its servos and eyes are decoration."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from PIL.ImageDraw import ImageDraw
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from robotrl.body.description import Body
from robotrl.body.kinematics import Array
from robotrl.ui.report.frame import ReplayFrame

Colour = tuple[int, int, int]

_EYE = np.array([0.45, -1, 0.36])  # the direction from which the scene is seen
_LIGHT = np.array([-0.2, -0.2, 0.85])
_SHADOW, _SERVO, _LIMB, _METAL = (205, 209, 215), (44, 49, 58), (112, 122, 138), (226, 229, 234)
_FAR_SHADE = 0.68
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


@dataclass(frozen=True)
class View:
    """Draws things that are given in metres, around the pixel that is the floor's origin."""

    pen: ImageDraw
    origin_px: tuple[float, float]
    px_m: float

    def pixels(self, points_m: Array) -> list[tuple[float, float]]:
        x, y, z = np.transpose(points_m)
        across, up = x + _EYE[0] * y, z + _EYE[2] * y
        left, bottom = self.origin_px
        return list(zip(left + self.px_m * across, bottom - self.px_m * up, strict=True))

    def patch(self, corners_m: Array, colour: Colour) -> None:
        self.pen.polygon(self.pixels(corners_m), colour)

    def rod(self, ends_m: Array, radius_m: float, colour: Colour) -> None:
        """With one end, it is a ball."""
        ends, radius = self.pixels(ends_m), radius_m * self.px_m
        self.pen.line(ends, colour, round(2 * radius))
        for end in ends:
            self.pen.circle(end, radius, colour)

    def box(self, centre_m: Array, size_m: Array, turn: Rotation, colour: Colour) -> None:
        for axis, side in product(range(3), (-1, 1)):
            normal = turn.apply(side * np.eye(3)[axis])
            if normal @ _EYE > 0:
                corners = np.insert(_SQUARE, axis, side, axis=1) * np.asarray(size_m) / 2
                # By the face and not its tilt, or every frame would need new colours.
                light = 0.78 + 0.36 * side * _LIGHT[axis]
                self.patch(centre_m + turn.apply(corners), _shaded(colour, light))


def draw_robot(view: View, body: Body, frame: ReplayFrame, colour: Colour) -> None:
    torso, foot_m = body.torso, body.legs[0].foot_radius_m
    turn = Rotation.from_euler("xyz", np.divide(frame.attitude_mrad, 1000))
    centre_m = np.divide(frame.position_mm, 1000) - turn.apply(torso.centre_of_mass_m)
    size_m = np.array([torso.length_m, torso.width_m, torso.height_m])
    legs = [centre_m + turn.apply(np.divide(leg, 1000)) for leg in frame.legs_mm]
    is_near = [leg[0][1] < 0 for leg in frame.legs_mm]

    def on_torso(*shares: float) -> Array:
        return centre_m + turn.apply(size_m * shares)

    corners_m = np.array([on_torso(*shares) for shares in product((-0.5, 0.5), repeat=3)])
    view.patch(corners_m[ConvexHull(corners_m[:, :2]).vertices] * (1, 1, 0), _SHADOW)
    for leg in legs:
        view.rod(leg[-2:] * (1, 1, 0), 0.6 * foot_m, _SHADOW)
    for leg, near in zip(legs, is_near, strict=True):
        if not near:
            _draw_leg(view, leg, turn, foot_m, is_near=False)
    view.box(centre_m, size_m, turn, colour)
    view.box(on_torso(-0.14, 0, 0.66), size_m * (0.46, 0.55, 0.32), turn, (78, 86, 99))
    view.box(on_torso(0.42, 0, 0.86), size_m * (0.16, 0.8, 0.72), turn, colour)
    for left in (0.2, -0.2):
        eye_m = np.array([on_torso(0.52, left, 0.86)])
        view.rod(eye_m, 0.22 * torso.height_m, _METAL)
        view.rod(eye_m + np.array([0.001, 0, 0]), 0.12 * torso.height_m, _SERVO)
    for leg, near in zip(legs, is_near, strict=True):
        if near:
            _draw_leg(view, leg, turn, foot_m, is_near=True)


def _draw_leg(view: View, points_m: Array, turn: Rotation, foot_m: float, is_near: bool) -> None:
    (hip, knee, foot), shade = points_m[-3:], 1 if is_near else _FAR_SHADE
    if is_near:
        servo_m = hip + turn.apply([0, foot_m, 0])
        view.box(servo_m, foot_m * np.array([3.8, 1.6, 2.8]), turn, _SERVO)
    view.rod(np.array([knee, foot]), 0.55 * foot_m, _shaded(_LIMB, shade))
    view.rod(np.array([foot]), foot_m, _SERVO)
    view.rod(np.array([hip, knee]), 1.15 * foot_m, _SERVO)
    view.rod(np.array([hip, knee]), 0.9 * foot_m, _shaded(_METAL, shade))
    for joint in (hip, knee):
        view.rod(np.array([joint]), 0.42 * foot_m, _SERVO)


def _shaded(colour: Colour, light: float) -> Colour:
    red, green, blue = (min(round(light * part), 255) for part in colour)
    return red, green, blue
