import json
import subprocess
import sys

import cv2
import pytest

from benchmarks.camera_walks import SETUP, gait_family
from robotrl.bench.measure.camera.setup import load_setup
from robotrl.errors import InputError
from robotrl.setup.camera import checking, describe_setup, save_setup


def test_markers_are_written_once(inline_cli, tmp_path):
    assert inline_cli("markers").returncode == 0
    assert (tmp_path / "markers.pdf").read_bytes().startswith(b"%PDF")
    again = inline_cli("markers")
    assert (again.returncode, "never overwritten" in again.stderr) == (2, True)


def test_a_good_view_gives_a_camera_file_and_a_picture(inline_cli, tmp_path):
    done = inline_cli(
        "camera", "--source", "twin", "--length", "1,4", "--picture", "view.png", "--json"
    )
    facts = json.loads(done.stdout)
    assert (done.returncode, facts["ready"], facts["problems"]) == (0, True, [])
    assert facts["robot"]["x_m"] == pytest.approx(0.35, abs=0.02)
    assert load_setup(tmp_path / "camera.yaml").arena_length_m == 1.4
    assert cv2.imread(str(tmp_path / "view.png")).shape == (720, 1280, 3)


def test_a_bad_view_says_what_to_fix_and_gives_no_file(inline_cli, tmp_path):
    done = inline_cli("camera", "--source", "twin", "--length", "4", "--width", "2")
    assert (done.returncode, "Floor markers not seen" in done.stderr) == (2, True)
    assert not (tmp_path / "camera.yaml").exists()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"source": "0"}, "needs --length, --width, --camera-height, --marker-height"),
        ({"arena_length_m": "150"}, "--length: .* 6. Lengths are in metres"),
        ({"arena_width_m": "wide"}, "--width: 'wide' is not a finite number"),
        ({"marker_height_m": "0.9"}, "--camera-height: under three times"),
        ({"arena_width_m": "0.5"}, "too small for quad12. Lay out at least"),
    ],
)
def test_bad_flags_are_named(given, message):
    body = gait_family().body
    with (
        pytest.raises(InputError, match=message),
        checking(describe_setup(None, {"source": "twin"} | given, body), body),
    ):
        pass


@pytest.mark.parametrize("source", ["0", "007", "rtsp://phone/a#b", "twin"])
def test_a_camera_file_reads_back_as_written(tmp_path, source):
    setup = SETUP.model_copy(update={"source": source})
    save_setup(setup, tmp_path / "camera.yaml")
    assert load_setup(tmp_path / "camera.yaml") == setup


@pytest.mark.parametrize("command", ["markers", "walk start --measure camera"])
def test_without_opencv_the_message_says_what_to_install(tmp_path, command):
    script = "import sys; sys.modules['cv2'] = None; from robotrl.cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, *command.split()],
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert done.returncode == 2
    assert done.stderr.startswith("robotrl: camera: OpenCV cannot be loaded")
    assert "pip install opencv-python-headless" in done.stderr
