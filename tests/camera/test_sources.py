"""Streams and video files, through OpenCV's own readers."""

import itertools
import threading
import time
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

import robotrl
from benchmarks.camera_walks import SETUP, Puppet, Script
from robotrl.bench.measure.camera.check import check_recording
from robotrl.bench.measure.camera.pose_tracker import PoseTracker
from robotrl.bench.measure.camera.recording import split_walks
from robotrl.bench.measure.camera.sources import CaptureClock, LiveSource, read_video
from robotrl.bench.measure.camera.track import Sighting, average
from robotrl.errors import InputError
from robotrl.setup.camera import save_setup


@contextmanager
def phone(images):
    """Serves MJPEG at /video, as phone webcam apps do. `images()` feeds one connection."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path != "/video":
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(ConnectionError):
                for image in images():
                    jpeg = cv2.imencode(".jpg", image)[1].tobytes()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}"
                    self.wfile.write(f"{head}\r\n\r\n".encode() + jpeg + b"\r\n")
                    time.sleep(1 / 30)
            return None

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def next_frame(source):
    return next(frame for _ in range(600) for frame in source.frames())


def test_the_robot_is_found_in_a_stream():
    puppet = Puppet(Script(start=(0.9, 0.1, -0.3)))
    image = puppet.scene.draw([puppet.marker()])
    with (
        phone(lambda: itertools.repeat(image)) as address,
        closing(PoseTracker(LiveSource(f"http://{address}/video"), SETUP)) as tracker,
    ):
        assert tracker.survey().problems == []
        assert average(tracker.watch_standing())[1:] == pytest.approx((0.9, 0.1, -0.3), abs=0.015)


def test_frames_that_nobody_read_are_dropped_and_a_broken_stream_is_reopened():
    connections, reopened = itertools.count(1), threading.Event()

    def images():
        if (number := next(connections)) == 2:
            reopened.set()
        image = np.full((48, 64), 100 * min(number, 2), np.uint8)
        return itertools.repeat(image, 20 if number == 1 else 10_000)

    with phone(images) as address, closing(LiveSource(f"http://{address}/video")) as source:
        assert reopened.wait(60)
        shades = [round(next_frame(source).image.mean(), -2) for _ in range(2)]
    assert shades[1] == 200  # of the first connection's twenty frames, at most one was kept


def test_a_wrong_address_is_explained_without_its_password():
    with phone(list) as address, pytest.raises(InputError, match="cannot be opened") as refusal:
        LiveSource(f"http://me:secret@{address}/wrong")
    assert "secret" not in str(refusal.value)


def test_a_frame_held_up_on_the_way_dates_from_its_capture():
    clock = CaptureClock()
    for frame in range(90):
        clock.capture_time_s(frame / 30, 100 + frame / 30)
    assert clock.capture_time_s(3, 103.25) == pytest.approx(103)


@pytest.mark.parametrize(("first_s", "step_s"), [(0, 0), (0, 1 / 25), (-(2**63) / 25, 0)])
def test_made_up_stamps_are_ignored(first_s, step_s):
    clock, arrivals = CaptureClock(), (100 + np.arange(150) / 30).tolist()
    times_s = [clock.capture_time_s(first_s + n * step_s, at) for n, at in enumerate(arrivals)]
    assert times_s == arrivals


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    folder = tmp_path_factory.mktemp("film")
    puppet = Puppet(Script(speed_m_s=0.2, steady_s=2.4, turn_rad_s=0.1))
    puppet.film(folder / "walk.mp4")
    setup = SETUP.model_copy(update={"source": "walk.mp4"})
    save_setup(setup, folder / "camera.yaml")
    return folder / "camera.yaml", setup.beside(folder), puppet


def test_the_set_up_step_measures_a_filmed_walk(film):
    _, setup, puppet = film
    (walk,) = check_recording(setup).walks
    assert walk.measurement.speed_m_s == pytest.approx(puppet.true_speed_m_s, rel=0.02)
    assert walk.measurement.heading_drift_rad == pytest.approx(puppet.true_drift_rad, abs=0.05)


def test_a_recording_measures_one_gait_and_no_more_walks_than_it_holds(film):
    file, _, puppet = film
    with robotrl.connect(camera=file, walk_s=1) as bench:
        gait = {p.name: p.start for p in bench.parameters}
        assert bench.trial(gait).speed_m_s == pytest.approx(puppet.true_speed_m_s, rel=0.02)
        with pytest.raises(InputError, match="measures one gait"):
            bench.trial(gait | {"period_s": 0.95 * gait["period_s"]})
        with pytest.raises(InputError, match="no more walks"):
            bench.trial(gait)


def test_a_filmed_walk_with_a_gap_is_void():
    def x_m(time_s):
        return 0.1 * (np.clip(time_s - 1, 0, 5) + np.clip(time_s - 8, 0, 5))

    path = [Sighting(t, x_m(t), 0, 0) for t in np.arange(0, 14, 1 / 30) if not 10 < t < 10.4]
    whole, broken = split_walks(path)
    assert whole.measurement.speed_m_s == pytest.approx(0.1)
    assert broken.measurement is None


def test_a_file_that_is_no_video_is_explained(tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    for name, cause in (("notes.mp4", "not a video"), ("absent.mp4", "no such video")):
        with pytest.raises(InputError, match=cause):
            next(read_video(tmp_path / name))
