"""The camera's set-up step: what it sees and what to fix. No robot is moved."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from pydantic import ValidationError

from robotrl.bench.measure.camera.arena import Arena
from robotrl.bench.measure.camera.check import CameraCheck, check_live, check_recording
from robotrl.bench.measure.camera.pose_tracker import PoseTracker
from robotrl.bench.measure.camera.setup import TWIN, CameraSetup, load_setup
from robotrl.bench.measure.camera.sources import LiveSource, Source
from robotrl.body.description import Body
from robotrl.errors import InputError
from robotrl.files.schema import dump
from robotrl.files.text import PRIVATE, SHARED, write_new

_FLAGS = {
    "source": "--source",
    "arena_length_m": "--length",
    "arena_width_m": "--width",
    "camera_height_m": "--camera-height",
    "marker_height_m": "--marker-height",
}
_COMMENT = """\
For `robotrl tune --camera FILE`. After any change, check it with `robotrl camera --camera FILE`.
source: a webcam's number, a stream's URL, a video file, or `twin`.
The arena is measured between the floor markers' centres, and heights up from the floor."""


def describe_setup(file: Path | None, given: Mapping[str, str | None], body: Body) -> CameraSetup:
    """Builds the set-up from a camera file, flags (by the file's keys) or both. Flags prevail."""
    values: dict[str, object] = {key: text.strip() for key, text in given.items() if text}
    if file:
        values = load_setup(file).plain() | values
    elif str(values.get("source")).lower() == TWIN:
        from robotrl.twin.camera import practice_setup

        values = practice_setup(body).plain() | values
    if missing := [flag for key, flag in _FLAGS.items() if key not in values]:
        raise InputError(
            f"camera: needs {', '.join(missing)}. `robotrl camera --help` says what to measure; "
            "--source twin alone shows a practice arena."
        )
    try:
        setup = CameraSetup.model_validate(values | {"format_version": 1})
    except ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0] if fault["loc"] else fault["ctx"]["key"])
        cause = fault["msg"].removeprefix("Value error, ").removeprefix("Input ").rstrip(".")
        unit = "" if key == "source" else " Lengths are in metres."
        raise InputError(f"{_FLAGS[key]}: {cause}.{unit}") from error
    return setup.beside(Path.cwd())


def save_setup(setup: CameraSetup, path: Path) -> None:
    write_new(path, dump(setup, _COMMENT), PRIVATE if setup.is_stream else SHARED)


@contextmanager
def checking(setup: CameraSetup, body: Body) -> Iterator[Callable[[], CameraCheck]]:
    """Opens the camera, and gives a function that checks its view afresh."""
    if setup.is_recording:
        yield lambda: check_recording(setup)
        return
    Arena.for_robot(setup, body)
    with ExitStack() as stack:
        source: Source
        if setup.source == TWIN:
            from robotrl.twin.camera import twin_camera
            from robotrl.twin.simulation import Twin
            from robotrl.twin.world import load_world

            twin = stack.enter_context(closing(Twin(body, load_world("ideal"), 0)))
            twin.place(body.stand_rad)
            source = twin_camera(twin, setup, 0)
        else:
            source = LiveSource(setup.source)
        tracker = stack.enter_context(closing(PoseTracker(source, setup)))
        yield lambda: check_live(tracker)
