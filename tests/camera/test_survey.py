"""The set-up step names what is wrong with a view."""

import re

import cv2
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from benchmarks.camera_walks import SETUP, Puppet, Script
from robotrl.bench.measure.camera import markers
from robotrl.bench.measure.camera.check import check_live
from robotrl.bench.measure.camera.pose_tracker import PoseTracker
from robotrl.bench.measure.camera.sheet import PAGE_MM, marker_pages, marker_pdf
from robotrl.bench.measure.camera.survey import robot_problems, survey_floor
from robotrl.twin.camera_scene import Webcam


@pytest.fixture(scope="module")
def image():
    puppet = Puppet(Script())
    return puppet.scene.draw([puppet.marker()]).copy()


def problems(image, **told):
    setup = SETUP.model_copy(update=told)
    survey = survey_floor([np.ascontiguousarray(image)], setup)
    return " ".join(survey.problems + robot_problems(survey, setup))


def card(image, number):
    x, y = markers.find_markers(image)[number][0].mean(0).astype(int)
    return np.s_[y - 32 : y + 32, x - 32 : x + 32]


def test_a_good_view_has_no_problems_whichever_way_up(image):
    assert problems(image) == problems(np.rot90(image)) == problems(np.rot90(image, 2)) == ""


@pytest.mark.parametrize(
    ("told", "advice"),
    [
        ({"arena_length_m": 1.0, "arena_width_m": 1.5}, "do not make a rectangle"),
        ({"arena_length_m": 1.4}, "do not make a rectangle"),
        ({"arena_length_m": 1.8, "arena_width_m": 1.2}, "print at 100%"),
        ({"marker_height_m": 0.3}, "too small for a height"),
    ],
)
def test_a_wrong_measurement_is_caught(image, told, advice):
    assert advice in problems(image, **told)


def test_a_bad_picture_is_explained(image):
    assert "mirrored" in problems(image[:, ::-1])
    assert "nearly black" in problems(image // 100)
    assert "not seen: 'far left', 'far right'" in problems(image[:, :900])


def test_misplaced_markers_are_explained(image):
    first, second, robot = (card(image, number) for number in (0, 1, markers.ROBOT))
    swapped, spare, covered = image.copy(), image.copy(), image.copy()
    swapped[first], swapped[second] = image[second], image[first]
    spare[300:364, 700:764] = image[robot]
    covered[robot] = 128
    assert "out of order" in problems(swapped)
    assert "'robot' marker is in view twice" in problems(spare)
    assert "robot's marker is not seen" in problems(covered)


@pytest.mark.parametrize(
    ("webcam", "advice"),
    [(Webcam(field_deg=95), "would shrink to"), (Webcam(frames_per_s=10), "frames a second")],
)
def test_a_camera_that_is_not_good_enough_is_refused(webcam, advice):
    check = check_live(PoseTracker(Puppet(Script(), webcam=webcam).source, SETUP))
    assert advice in " ".join(check.problems)


def test_the_robot_is_located():
    check = check_live(PoseTracker(Puppet(Script(start=(1.1, -0.2, 0.5))).source, SETUP))
    assert check.robot[1:] == pytest.approx((1.1, -0.2, 0.5), abs=0.015)


def test_markers_print_at_true_scale_with_their_tops_up():
    dots_per_mm, found = 4, {}
    for page in marker_pages():
        page.set_dpi(25.4 * dots_per_mm)
        canvas = FigureCanvasAgg(page)
        canvas.draw()
        through_a_lens = cv2.GaussianBlur(np.asarray(canvas.buffer_rgba())[..., 0], (0, 0), 1)
        found |= markers.find_markers(through_a_lens)
    assert sorted(found) == [0, 1, 2, 3, 4]
    for (corners,) in found.values():
        assert (corners[2] - corners[0]) / dots_per_mm == pytest.approx([70, 70], abs=0.4)
    boxes = re.findall(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+) \]", marker_pdf())
    assert np.array(boxes, float) * 25.4 / 72 == pytest.approx(np.array([PAGE_MM] * 2))
