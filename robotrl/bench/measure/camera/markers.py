"""The five printed markers, and finding them in a picture."""

import cv2
import numpy as np
from numpy.typing import NDArray

from robotrl.body.kinematics import Array

Image = NDArray[np.uint8]  # grey, rows by columns

# Left and right are the robot's, as it stands at the start and faces the far end.
FLOOR_NAMES = ("start left", "far left", "far right", "start right")  # by marker number
ROBOT = 4
SIDE_M = 0.07  # of the black square
CELLS = 8  # across a printed marker: four of code, and a black and a white cell on each side
CARD_M = SIDE_M * CELLS / (CELLS - 2)
# In the detector's order, clockwise from the top left. The top of the print is +x, its left +y.
UNIT_SQUARE = np.array([[0.5, 0.5], [0.5, -0.5], [-0.5, -0.5], [-0.5, 0.5]])

_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
_REGION_SIDES = 1.5  # the searched region reaches this many marker sides from the last centre


def pattern(number: int) -> Image:
    """A marker with its white margin, one pixel a cell."""
    square = cv2.aruco.generateImageMarker(_DICTIONARY, number, CELLS - 2)
    return np.pad(np.asarray(square, np.uint8), 1, constant_values=255)


def side(corners: Array) -> float:
    """The mean edge length of a marker, in its corners' unit."""
    return float(np.linalg.norm(corners - corners[[1, 2, 3, 0]], axis=1).mean())


def square(side_m: float, heading_rad: float) -> Array:
    """A level marker's corners, about its centre."""
    cos, sin = np.cos(heading_rad), np.sin(heading_rad)
    corners: Array = side_m * UNIT_SQUARE @ np.array([[cos, sin], [-sin, cos]])
    return corners


def heading(corners: Array) -> float:
    """Where the top of the print points. Using all four edges cancels most of a tilt's shear."""
    forward, left = UNIT_SQUARE.T @ corners
    return float(np.arctan2(forward[1] - left[0], forward[0] + left[1]))


def find_markers(image: Image) -> dict[int, list[Array]]:
    """The pixel corners of every copy of each marker in a whole picture."""
    return _detect(_detector(), image)


class MarkerTracker:
    """Follows the robot's marker, searching the whole picture only when it is not nearby."""

    def __init__(self) -> None:
        self._last: Array | None = None
        self._nearby = _detector(tracking=True)
        self._anywhere = _detector()

    def find(self, image: Image) -> Array | None:
        found = [] if self._last is None else self._near(image, self._last)
        found = found or _detect(self._anywhere, image).get(ROBOT, [])
        if len(found) != 1:  # with a spare copy in view, there is no telling which is the robot
            return None
        self._last = found[0]
        return self._last

    def _near(self, image: Image, last: Array) -> list[Array]:
        reach = _REGION_SIDES * side(last)
        left, top = np.maximum(last.mean(0) - reach, 0).astype(int)
        right, bottom = (last.mean(0) + reach).astype(int)
        found = _detect(self._nearby, image[top:bottom, left:right]).get(ROBOT, [])
        return [corners + np.array([left, top]) for corners in found]


def _detector(tracking: bool = False) -> cv2.aruco.ArucoDetector:
    parameters = cv2.aruco.DetectorParameters()
    parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    # On a dark robot the card's outline is a candidate too, and must not displace the marker's.
    parameters.minMarkerDistanceRate = 0.05
    if tracking:
        parameters.adaptiveThreshWinSizeMin = parameters.adaptiveThreshWinSizeMax = 15
        parameters.minMarkerPerimeterRate = 0.6
    return cv2.aruco.ArucoDetector(_DICTIONARY, parameters)


def _detect(detector: cv2.aruco.ArucoDetector, image: Image) -> dict[int, list[Array]]:
    corners, numbers, _ = detector.detectMarkers(image)
    found: dict[int, list[Array]] = {}
    for points, number in zip(corners, np.ravel(numbers) if corners else (), strict=True):
        found.setdefault(int(number), []).append(np.asarray(points, float).reshape(4, 2))
    return found
