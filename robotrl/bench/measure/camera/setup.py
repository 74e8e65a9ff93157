"""The camera file: what the user measures with a tape."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from robotrl.errors import without_passwords
from robotrl.files.schema import FormatVersion, Number, Section, load, refuse_key
from robotrl.files.text import PRIVATE

TWIN = "twin"  # as a source: the rendered camera, for practice

_Span = Annotated[Number, Field(ge=0.3, le=6)]


def _plain_source(source: str) -> str:
    if not source.isprintable():
        raise ValueError("holds a control character or line break. Remove it")
    return TWIN if source.lower() == TWIN else source


class CameraSetup(Section):
    """The camera file's content: the video source, and the arena's dimensions."""

    format_version: FormatVersion
    source: Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(_plain_source)]
    arena_length_m: _Span  # between the floor markers' centres, from the start to the far end
    arena_width_m: _Span
    camera_height_m: _Span  # of the lens, straight above the floor
    marker_height_m: Annotated[Number, Field(gt=0, le=1)]  # on the standing robot

    @property
    def is_recording(self) -> bool:
        return self.source != TWIN and not is_live(self.source)

    @property
    def is_stream(self) -> bool:
        """Whether the source is an address, any part of which may be a password."""
        return "://" in self.source

    def beside(self, folder: Path) -> Self:
        """A copy with a video's path made absolute, from the folder of whatever named it."""
        if not self.is_recording:
            return self
        return self.model_copy(update={"source": str(folder / self.source)})

    @model_validator(mode="after")
    def _camera_is_well_above(self) -> Self:
        if self.camera_height_m < 3 * self.marker_height_m:
            raise refuse_key(
                "camera_height_m",
                "under three times the marker's height. Check both, or raise the camera.",
            )
        return self


def is_live(source: str) -> bool:
    """Whether a source is a webcam's number or device, or a stream's URL."""
    return re.match(r"[0-9]{1,4}$|/dev/(video|v4l/)|\w+://", source) is not None


def load_setup(path: Path) -> CameraSetup:
    """Reads a camera file. One that holds a password is also closed to other users."""
    setup = load(path, CameraSetup)
    if setup.is_stream and without_passwords(setup.source) != setup.source:
        with suppress(OSError):  # it may be someone else's
            path.chmod(path.stat().st_mode & PRIVATE)
    return setup.beside(path.absolute().parent)
