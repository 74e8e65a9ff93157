"""Video sources, which give frames with the time that each was taken."""

import queue
import re
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from robotrl.bench.measure.camera.markers import Image
from robotrl.bench.measure.camera.setup import is_live
from robotrl.errors import InputError

_TIMEOUT_MS = 5000
_TIMEOUTS = [
    cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
    _TIMEOUT_MS,
    cv2.CAP_PROP_READ_TIMEOUT_MSEC,
    _TIMEOUT_MS,
]
_RETRY_S = 0.5
_CLOCK_WINDOW_S = 2.0
_CLOCK_AGREEMENT_S = 0.01


@dataclass(frozen=True, slots=True)
class CameraFrame:
    """A grey image, and when it was taken."""

    time_s: float
    image: Image


class Source(ABC):
    """A camera that watches the robot now."""

    real_time: bool  # frames come by themselves, and working on them takes the robot's time

    @abstractmethod
    def now_s(self) -> float:
        """The present time on the frames' clock."""

    @abstractmethod
    def frames(self) -> Iterator[CameraFrame]:
        """What has come since the last call. In real time this waits a moment for one."""

    @abstractmethod
    def wait(self, seconds: float) -> None:
        """Let frames of the standing robot come."""

    def close(self) -> None:  # noqa: B027
        """Release any device."""


class CaptureClock:
    """Turns a device's timestamps into ours, so that a frame held up on the way counts as old.

    Some drivers stamp nothing and MJPEG streams get made-up stamps, so stamps are used only
    while they keep pace with our clock. Otherwise a frame dates from its arrival.
    """

    def __init__(self) -> None:
        self._lags: deque[tuple[float, float]] = deque()
        self._first_stamp_s: float | None = None

    def capture_time_s(self, stamp_s: float, arrival_s: float) -> float:
        # Older OpenCV stamps a stream's frames with a number so large that it would swallow ours.
        if self._first_stamp_s is None:
            self._first_stamp_s = stamp_s
        stamp_s -= self._first_stamp_s
        self._lags.append((arrival_s, arrival_s - stamp_s))
        while self._lags[0][0] < arrival_s - _CLOCK_WINDOW_S:
            self._lags.popleft()
        middle_s = arrival_s - _CLOCK_WINDOW_S / 2
        older = min((lag for at, lag in self._lags if at < middle_s), default=np.inf)
        newer = min(lag for at, lag in self._lags if at >= middle_s)
        if abs(newer - older) < _CLOCK_AGREEMENT_S:
            return stamp_s + min(older, newer)
        return arrival_s


class LiveSource(Source):
    """A webcam or stream. A thread empties the driver's buffer and keeps only the newest frame."""

    real_time = True

    def __init__(self, source: str) -> None:
        self._source = source
        self._newest: queue.Queue[CameraFrame] = queue.Queue(maxsize=1)
        self._closing = threading.Event()
        capture = _open(source)
        if not capture.isOpened():
            raise InputError(
                f"camera {_host(source)}: cannot be opened. Check its number or "
                "address, close other programs that use it, and allow camera access."
            )
        self._thread = threading.Thread(target=self._capture, args=(capture,), daemon=True)
        self._thread.start()

    def now_s(self) -> float:
        return time.perf_counter()

    def frames(self) -> Iterator[CameraFrame]:
        with suppress(queue.Empty):
            yield self._newest.get(timeout=0.1)

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(2 * _TIMEOUT_MS / 1000)

    def _capture(self, capture: cv2.VideoCapture) -> None:
        clock = CaptureClock()
        while not self._closing.is_set():
            if capture.grab():
                time_s = clock.capture_time_s(_stamp_s(capture), self.now_s())
                if (image := _retrieve(capture)) is not None:
                    with suppress(queue.Empty):
                        self._newest.get_nowait()
                    self._newest.put(CameraFrame(time_s, image))
            elif not self._closing.wait(_RETRY_S):  # unplugged, or the network dropped
                capture.release()
                capture, clock = _open(self._source), CaptureClock()
        capture.release()


def read_video(path: Path) -> Iterator[CameraFrame]:
    """Every frame of a file, at the file's own times: phones vary their frame rate."""
    if not path.is_file():
        raise InputError(f"{path}: no such video file. Check the path, or give a webcam's number.")
    capture = _open(str(path.resolve()))
    try:
        if not capture.grab():
            raise InputError(f"{path}: not a video that OpenCV can read. Save it as MP4 (H.264).")
        while (image := _retrieve(capture)) is not None:
            yield CameraFrame(_stamp_s(capture), image)
            if not capture.grab():
                break
    finally:
        capture.release()


def _open(source: str) -> cv2.VideoCapture:
    if "://" in source or not is_live(source):
        return cv2.VideoCapture(source, cv2.CAP_FFMPEG, _TIMEOUTS)
    capture = cv2.VideoCapture(int(source)) if source.isdecimal() else cv2.VideoCapture(source)
    # USB 2 cannot carry 720p at 30 frames a second uncompressed.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, 1280)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 720)
    capture.set(cv2.CAP_PROP_FPS, 30)
    return capture


def _retrieve(capture: cv2.VideoCapture) -> Image | None:
    decoded, colour = capture.retrieve()
    return np.asarray(cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY), np.uint8) if decoded else None


def _stamp_s(capture: cv2.VideoCapture) -> float:
    return capture.get(cv2.CAP_PROP_POS_MSEC) / 1000


def _host(source: str) -> str:
    """An address without the parts that can hold a password."""
    return re.sub(r"://(?:.*@)?([^/?#]*).*", r"://\1", source)
