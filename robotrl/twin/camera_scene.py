"""A webcam over the twin's arena, drawn with 2-D warps since PyBullet's renderer is too slow."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from robotrl.bench.measure.camera import markers
from robotrl.bench.measure.camera.floor import floor_centres
from robotrl.bench.measure.camera.markers import CARD_M, ROBOT, UNIT_SQUARE, Image
from robotrl.bench.measure.camera.setup import CameraSetup
from robotrl.body.kinematics import Array

Pose = tuple[Array, Array]  # a marker's centre in the arena, and its rotation matrix

_BLACK, _FLOOR, _WHITE = 35, 130, 215
_CELL_PX = 8  # of the texture: its edges then spread over about one pixel of the picture
_BLOCK_PX = 8  # JPEG's


@dataclass(frozen=True)
class Webcam:
    """A cheap camera, with more faults than the sensor's own model of one has."""

    size_px: tuple[int, int] = (1280, 720)
    field_deg: float = 72  # across the picture
    tilt_deg: float = 10  # it stands back from the arena's centre to look this far from vertical
    bearing_deg: float = -90  # on which side it stands
    distortion: tuple[float, float] = (-0.1, 0.02)  # k1 and k2
    off_centre_px: tuple[float, float] = (8, -5)
    blur_px: float = 0.9
    noise_levels: float = 4
    jpeg_quality: int = 80
    frames_per_s: float = 30
    exposure_s: float = 1 / 60
    latency_s: float = 0.08
    lost_share: float = 0.03
    placing_error_m: float = 0.002  # of the floor markers (s.d.)
    unevenness_deg: float = 0.3  # how far they lie from flat (s.d.)


class Scene:
    """Draws the floor once, and then only the patch around the robot's marker."""

    def __init__(self, setup: CameraSetup, webcam: Webcam, random: np.random.Generator) -> None:
        self.webcam = webcam
        self._random = random
        self._aim(setup)
        self._textures = [_texture(number) for number in range(ROBOT + 1)]
        width, height = webcam.size_px
        self._noise = webcam.noise_levels * random.standard_normal((height, width), np.float32)
        shading = random.normal(_FLOOR, 15, (9, 16)).astype(np.float32)
        self._floor = np.asarray(cv2.resize(shading, webcam.size_px), np.float32)
        for number, centre in enumerate(floor_centres(setup)):
            at = np.append(centre + random.normal(0, webcam.placing_error_m, 2), 0)
            angles = random.normal(0, [webcam.unevenness_deg, webcam.unevenness_deg, 2])
            turn = Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
            region, patch = self._paint(number, [(at, turn)])
            self._floor[region] = patch
        self._empty = self._degrade(self._floor)
        self._image = self._empty.copy()
        self._dirty = np.s_[:0, :0]

    def draw(self, exposure: list[Pose]) -> Image:
        """The robot's marker, smeared from the first pose to the last. The image is reused."""
        self._image[self._dirty] = self._empty[self._dirty]
        # A marker on its side or back shows nothing.
        if exposure and exposure[0][1][:, 2] @ (self._position - exposure[0][0]) > 0:
            self._dirty, patch = self._paint(ROBOT, exposure)
            if patch.size:
                self._image[self._dirty] = self._degrade(patch)
        return self._image

    def _aim(self, setup: CameraSetup) -> None:
        webcam = self.webcam
        (width, height), (right, down) = webcam.size_px, webcam.off_centre_px
        focal = width / 2 / np.tan(np.radians(webcam.field_deg) / 2)
        self._matrix = np.array(
            [[focal, 0, width / 2 + right], [0, focal, height / 2 + down], [0, 0, 1]]
        )
        tilt, bearing = np.radians([webcam.tilt_deg, webcam.bearing_deg])
        back = np.array([np.tan(tilt) * np.cos(bearing), np.tan(tilt) * np.sin(bearing), 1])
        self._position = np.array([setup.arena_length_m / 2, 0, 0]) + setup.camera_height_m * back
        # Aimed midway between the directions of the corners, as one would to fit them all in.
        corners = np.c_[floor_centres(setup), np.zeros(4)] - self._position
        forward = (corners / np.linalg.norm(corners, axis=1, keepdims=True)).sum(0)
        forward /= np.linalg.norm(forward)
        across = np.array([1.0, 0, 0]) - forward[0] * forward
        across /= np.linalg.norm(across)
        self._rotation = np.array([across, np.cross(forward, across), forward])

    def _project(self, pose: Pose) -> Array:
        centre, turn = pose
        points = (centre + CARD_M * UNIT_SQUARE @ turn[:, :2].T - self._position) @ self._rotation.T
        flat = points[:, :2] / points[:, 2:]
        radius2 = np.minimum((flat**2).sum(1, keepdims=True), 1)  # beyond, the polynomial folds
        k1, k2 = self.webcam.distortion
        flat *= 1 + k1 * radius2 + k2 * radius2**2
        pixels: Array = flat * self._matrix[0, 0] + self._matrix[:2, 2]
        return pixels

    def _paint(
        self, number: int, exposure: list[Pose]
    ) -> tuple[tuple[slice, slice], NDArray[np.float32]]:
        """A region of the floor with a card over it."""
        first, last = self._project(exposure[0]), self._project(exposure[-1])
        both = np.vstack([first, last]) / _BLOCK_PX
        low, high = (np.floor(both.min(0) - 0.5), np.ceil(both.max(0) + 0.5))
        left, top, right, bottom = (
            np.clip(np.array([low, high]) * _BLOCK_PX, 0, self.webcam.size_px).astype(int).ravel()
        )
        region = np.s_[top:bottom, left:right]
        floor, texture = self._floor[region], self._textures[number]
        total = np.zeros_like(floor)
        if not floor.size:
            return region, total
        outline = (np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * len(texture) - 0.5).astype("f4")
        steps = min(1 + int(np.abs(last - first).max()), 8)
        for share in (np.arange(steps) + 0.5) / steps:
            corners = (first + share * (last - first) - [left, top]).astype("f4")
            warp = cv2.getPerspectiveTransform(outline, corners)
            total += cv2.warpPerspective(
                texture, warp, floor.shape[::-1], floor.copy(), borderMode=cv2.BORDER_TRANSPARENT
            )
        return region, total / np.float32(steps)

    def _degrade(self, light: NDArray[np.float32]) -> Image:
        """Adds the lens's blur, the sensor's noise and JPEG compression."""
        rows, columns = light.shape
        top, left = self._random.integers(np.subtract(self._noise.shape, light.shape) + 1)
        sensed = np.asarray(cv2.GaussianBlur(light, (0, 0), self.webcam.blur_px), np.float32)
        sensed += self._noise[top : top + rows, left : left + columns]
        quality = [cv2.IMWRITE_JPEG_QUALITY, self.webcam.jpeg_quality]
        _, jpeg = cv2.imencode(".jpg", sensed.clip(0, 255).astype(np.uint8), quality)
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.uint8)


def _texture(number: int) -> NDArray[np.float32]:
    cells = np.where(markers.pattern(number), _WHITE, _BLACK).astype(np.float32)
    sharp = cells.repeat(_CELL_PX, axis=0).repeat(_CELL_PX, axis=1)
    return np.asarray(cv2.GaussianBlur(sharp, (0, 0), 0.5), np.float32)
