"""The camera's view with what was found drawn on it, since the headless OpenCV has no window."""

import cv2
import numpy as np
from numpy.typing import NDArray

from robotrl.bench.measure.camera.floor import floor_centres
from robotrl.bench.measure.camera.markers import FLOOR_NAMES, ROBOT
from robotrl.bench.measure.camera.setup import CameraSetup
from robotrl.bench.measure.camera.survey import Survey
from robotrl.body.kinematics import Array

Picture = NDArray[np.uint8]  # rows by columns by blue, green and red

_GREEN, _ORANGE, _BLUE = (60, 200, 0), (0, 140, 255), (255, 140, 0)


def annotated(survey: Survey, setup: CameraSetup) -> Picture:
    """The view with floor markers in green, the arena in blue, and the robot's arrow in orange."""
    picture = np.dstack([survey.image] * 3)
    scale = picture.shape[1] / 1280
    thick = max(1, round(8 * scale))
    if survey.view:
        corners = floor_centres(setup)
        edges = np.linspace(corners, np.roll(corners, -1, axis=0), 20, axis=1).reshape(-1, 2)
        cv2.polylines(
            picture, [_as_integers(survey.view.to_pixels(edges))], True, _BLUE, thick // 2 + 1
        )
    for number, corners in survey.corners_px.items():
        colour, centre = _ORANGE if number == ROBOT else _GREEN, corners.mean(0)
        cv2.polylines(
            picture, [_as_integers(centre + 1.3 * (corners - centre))], True, colour, thick
        )
        if number == ROBOT:
            ahead = centre + 5 * (corners[:2].mean(0) - centre)
            cv2.arrowedLine(
                picture, _as_integers(centre).tolist(), _as_integers(ahead).tolist(), colour, thick
            )
        else:
            inwards = 1 if centre[1] < len(picture) / 2 else -1
            at = _as_integers(centre + scale * np.array([-50, 10 + 60 * inwards])).tolist()
            cv2.putText(picture, FLOOR_NAMES[number], at, 0, 0.8 * scale, colour, thick // 4 + 1)
    return picture


def as_png(picture: Picture) -> bytes:
    return cv2.imencode(".png", picture)[1].tobytes()


def as_ansi(picture: Picture, columns: int) -> str:
    """The picture for a colour terminal: each character shows two pixels, one above the other."""
    rows = max(1, round(columns * picture.shape[0] / picture.shape[1] / 2))
    small = cv2.resize(picture, (columns, 2 * rows), interpolation=cv2.INTER_AREA)[..., ::-1]
    return "\n".join(
        "".join("\x1b[38;2;{};{};{};48;2;{};{};{}m▀".format(*cell) for cell in line) + "\x1b[0m"
        for line in np.dstack([small[::2], small[1::2]])
    )


def _as_integers(pixels: Array) -> NDArray[np.int32]:
    return pixels.round().astype(np.int32)
