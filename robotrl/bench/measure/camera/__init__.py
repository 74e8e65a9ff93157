"""Speed and position from a camera that looks down on printed markers."""

import os

from robotrl.errors import InputError

# Our own messages say what failed, and these logs would tear the live view. OpenCV reads its
# level as it loads.
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")

try:
    import cv2  # noqa: F401
except ImportError as error:
    raise InputError(
        f"camera: OpenCV cannot be loaded ({error}). "
        "Install it with: pip install opencv-python-headless"
    ) from error
