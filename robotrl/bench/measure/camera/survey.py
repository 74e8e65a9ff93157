"""Calibrates the camera on the floor markers, or says what to fix."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from robotrl.bench.measure.camera import markers
from robotrl.bench.measure.camera.floor import FloorView, fit_floor, floor_centres
from robotrl.bench.measure.camera.markers import FLOOR_NAMES, ROBOT, Image
from robotrl.bench.measure.camera.setup import CameraSetup
from robotrl.body.kinematics import Array

SURVEY_FRAMES = 5
MIN_SIDE_PX = 28
_MAX_MISPLACED_M = 0.012
_MAX_SIZE_ERROR = 0.1  # leaves room for a printer that shrinks the page to fit
_MAX_HEIGHT_ERROR = 0.06
_MAX_TILT_DEG = 40
_DARK_LEVEL = 50
_EDGE_INSET_M = 0.05  # the robot's marker never comes nearer than this to the arena's edge


@dataclass
class Survey:
    """The markers found in a still view, and the calibration or the problems that they give."""

    image: Image
    corners_px: dict[int, Array]  # by marker number
    view: FloorView | None = None  # set if the floor can be trusted
    problems: list[str] = field(default_factory=list)  # each says what to do


def survey_floor(images: Sequence[Image], setup: CameraSetup) -> Survey:
    """Fit the floor from a few pictures by a still camera, or say why that cannot be done."""
    found = [markers.find_markers(image) for image in images]
    seen = {n: [each[n][0] for each in found if n in each] for n in range(ROBOT + 1)}
    corners = {n: np.median(views, axis=0) for n, views in seen.items() if views}
    survey = Survey(images[-1], corners)
    survey.problems += [
        f"The '{name}' marker is in view twice. Take the spare away."
        for number, name in enumerate((*FLOOR_NAMES, "robot"))
        if any(len(each.get(number, ())) > 1 for each in found)
    ]
    survey.problems += _missing(survey)
    if not survey.problems:
        _fit(survey, setup)
    return survey


def robot_problems(survey: Survey, setup: CameraSetup) -> list[str]:
    """What is wrong with the robot's marker."""
    if ROBOT not in survey.corners_px:
        return [
            "The robot's marker is not seen. Stand the robot in the arena, with the marker flat "
            "on top, its white border whole and no cable across it."
        ]
    if survey.view is None:
        return []
    floor = [survey.view.to_floor(survey.corners_px[n]) for n in range(ROBOT)]
    robot = survey.view.to_floor(survey.corners_px[ROBOT], setup.marker_height_m)
    ratio = markers.side(robot) / np.mean([markers.side(corners) for corners in floor])
    if abs(ratio - 1) < _MAX_HEIGHT_ERROR:
        return []
    return [
        f"The robot's marker looks {abs(ratio - 1):.0%} too {'large' if ratio > 1 else 'small'} "
        f"for a height of {setup.marker_height_m:g} m. Measure its height and the camera's "
        "again, and print all five markers at one scale."
    ]


def _missing(survey: Survey) -> list[str]:
    names = [f"'{name}'" for n, name in enumerate(FLOOR_NAMES) if n not in survey.corners_px]
    if not names:
        return []
    mirrored = markers.find_markers(np.ascontiguousarray(survey.image[:, ::-1]))
    if sum(number <= ROBOT for number in mirrored) > len(survey.corners_px):
        return ["The picture is mirrored. Turn mirroring off in the camera or its app."]
    if np.percentile(survey.image[::4, ::4], 99) < _DARK_LEVEL:
        return ["The picture is nearly black. Uncover the lens or add light."]
    return [
        f"Floor markers not seen: {', '.join(names)}. Aim or raise the camera until each is in "
        "the picture with its white border, flat, uncovered and free of glare."
    ]


def _fit(survey: Survey, setup: CameraSetup) -> None:
    corners = np.array([survey.corners_px[number] for number in range(ROBOT)])
    edges = np.roll(corners.mean(1), -1, axis=0) - corners.mean(1)
    following = np.roll(edges, -1, axis=0)
    if np.any(edges[:, 0] * following[:, 1] <= edges[:, 1] * following[:, 0]):
        survey.problems.append(
            f"The floor markers are out of order. Clockwise from above, lay them as: "
            f"{', '.join(FLOOR_NAMES)}."
        )
        return
    height, width = survey.image.shape
    fit = fit_floor(corners, (width, height), setup)
    arena = f"{setup.arena_length_m:g} m long and {setup.arena_width_m:g} m wide"
    if fit.misplaced_m > _MAX_MISPLACED_M:
        survey.problems.append(
            f"The floor markers do not make a rectangle {arena}. Measure between their centres, "
            "make the diagonals equal, and measure the camera's height again."
        )
    elif abs(fit.side_m / markers.SIDE_M - 1) > _MAX_SIZE_ERROR:
        survey.problems.append(
            f"In an arena {arena}, the markers would be {fit.side_m * 1000:.0f} mm across, not "
            f"{markers.SIDE_M * 1000:.0f}. Measure the arena again, and print at 100%."
        )
    else:
        survey.problems += _coverage(fit.view, (width, height), setup)
    if not survey.problems:
        survey.view = fit.view


def _coverage(view: FloorView, size_px: tuple[int, int], setup: CameraSetup) -> list[str]:
    """Problems in seeing the whole arena. A blind corner would count against fast gaits."""
    centres = floor_centres(setup)
    inner = centres - np.sign(centres - centres.mean(0)) * (_EDGE_INSET_M + markers.CARD_M / 2)
    cards = np.array(
        [
            view.to_pixels(at + markers.square(markers.CARD_M, 0), setup.marker_height_m)
            for at in inner
        ]
    )
    smallest_px = min(markers.side(card) for card in cards) * markers.SIDE_M / markers.CARD_M
    problems = []
    if np.degrees(view.tilt_rad) > _MAX_TILT_DEG:
        problems.append(
            f"The camera is tilted {np.degrees(view.tilt_rad):.0f} degrees, over the limit of "
            f"{_MAX_TILT_DEG}. Move it more nearly above the arena."
        )
    if np.any(cards < 0) or np.any(cards >= size_px):
        problems.append(
            "The robot's marker would leave the picture in a corner of the arena. "
            "Raise the camera or centre it."
        )
    if smallest_px < MIN_SIDE_PX:
        problems.append(
            f"The robot's marker would shrink to {int(smallest_px)} pixels, and needs "
            f"{MIN_SIDE_PX}. Lower the camera over a smaller arena, or use a sharper picture."
        )
    return problems
