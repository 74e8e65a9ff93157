"""Camera calibration: a pinhole model and lens fitted to the four floor markers.

x runs from the start end to the far end, and y leftwards from the arena's centre line.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.optimize import least_squares

from robotrl.bench.measure.camera import markers
from robotrl.bench.measure.camera.setup import CameraSetup
from robotrl.body.kinematics import Array

_CORNER_ERROR_PX = 0.3
_PLACING_ERROR_M = 0.003
_USUAL_DISTORTION = 0.3  # a weak pull towards none, for an arena too small to show any


def floor_centres(setup: CameraSetup) -> Array:
    """Where each floor marker belongs."""
    far, left = setup.arena_length_m, setup.arena_width_m / 2
    return np.array([[0, left], [far, left], [far, -left], [0, -left]], dtype=float)


@dataclass(frozen=True)
class FloorView:
    """A calibrated camera, which maps between pixels and the floor."""

    matrix: Array
    distortion: Array  # OpenCV's k1, k2, p1, p2
    rotation: Array  # from the floor's axes to the camera's
    position_m: Array

    def to_pixels(self, points_m: Array, height_m: float = 0) -> Array:
        offsets = np.c_[points_m, np.full(len(points_m), height_m)] - self.position_m
        still = np.zeros(3)
        pixels, _ = cv2.projectPoints(
            offsets @ self.rotation.T, still, still, self.matrix, self.distortion
        )
        return np.asarray(pixels, float).reshape(-1, 2)

    def to_floor(self, pixels: Array, height_m: float = 0) -> Array:
        """The points straight below things seen at this height."""
        flat = cv2.undistortPoints(pixels[:, None], self.matrix, self.distortion).reshape(-1, 2)
        rays = np.c_[flat, np.ones(len(flat))] @ self.rotation
        reach = (height_m - self.position_m[2]) / rays[:, 2:]
        points: Array = self.position_m[:2] + reach * rays[:, :2]
        return points

    @property
    def tilt_rad(self) -> float:
        """The camera's angle from looking straight down."""
        return float(np.arccos(np.clip(-self.rotation[2, 2], -1, 1)))


@dataclass(frozen=True)
class FloorFit:
    """A camera calibration, and how well the floor markers agree with it."""

    view: FloorView
    side_m: float  # how large the floor markers come out
    misplaced_m: float  # how far the worst of them lies from its corner


def fit_floor(corners_px: Array, size_px: tuple[int, int], setup: CameraSetup) -> FloorFit:
    """Fit to the floor markers' corners, shaped (marker, corner, 2), in a picture (width, height).

    The arena's size gives the scale, and the camera's height the focal length. Distortion shows
    in how the squares are squashed towards the picture's centre, whatever size they print at.
    """
    centres = floor_centres(setup)

    def view_of(values: Array) -> FloorView:
        return FloorView(
            _matrix(np.exp(values[5]), size_px),
            np.array([values[6], 0, 0, 0]),
            np.asarray(cv2.Rodrigues(values[:3])[0], float),
            np.array([*values[3:5], setup.camera_height_m]),
        )

    def errors(values: Array) -> Array:
        side_m, headings, shifts = values[7], values[8:12], values[12:].reshape(4, 1, 2)
        squares = centres[:, None] + shifts + [markers.square(side_m, h) for h in headings]
        missed = view_of(values).to_pixels(squares.reshape(-1, 2)) - corners_px.reshape(-1, 2)
        return np.concatenate(
            [
                missed.ravel() / _CORNER_ERROR_PX,
                shifts.ravel() / _PLACING_ERROR_M,
                [values[6] / _USUAL_DISTORTION],
            ]
        )

    camera = _rough_camera(corners_px.mean(1), size_px, setup)
    headings = [markers.heading(view_of(camera).to_floor(corners)) for corners in corners_px]
    guess = np.concatenate([camera, [markers.SIDE_M], headings, np.zeros(8)])
    best = least_squares(errors, guess, method="lm", max_nfev=2000).x
    misplaced_m = np.linalg.norm(best[12:].reshape(4, 2), axis=1).max()
    return FloorFit(view_of(best), float(best[7]), float(misplaced_m))


def _rough_camera(centres_px: Array, size_px: tuple[int, int], setup: CameraSetup) -> Array:
    """Rotation vector, x, y, log focal length and k1, from the markers' centres alone."""
    points = np.c_[floor_centres(setup), np.zeros(4)]
    focal_px = 0.8 * max(size_px)
    _, turn, shift = cv2.solvePnP(
        points, centres_px, _matrix(focal_px, size_px), np.zeros(4), flags=cv2.SOLVEPNP_SQPNP
    )
    x, y, z = -cv2.Rodrigues(turn)[0].T @ shift.ravel()
    return np.array([*turn.ravel(), x, y, np.log(focal_px * setup.camera_height_m / abs(z)), 0])


def _matrix(focal_px: float, size_px: tuple[int, int]) -> Array:
    width, height = size_px
    return np.array([[focal_px, 0, (width - 1) / 2], [0, focal_px, (height - 1) / 2], [0, 0, 1]])
