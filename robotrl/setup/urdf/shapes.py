"""The outline of a part, as points. Only the feet and the torso's size need one."""

import io
import itertools
import logging
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.setup.urdf.child import MAX_S, read_in_child
from robotrl.setup.urdf.elements import Element
from robotrl.setup.urdf.outline import outermost
from robotrl.setup.urdf.overrides import Notes
from robotrl.setup.urdf.parts import RigidPart
from robotrl.setup.urdf.sources import MeshFiles

_FORMATS = ("stl", "obj", "ply", "dae")
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_TURN = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_RING = np.column_stack([np.cos(_TURN), np.sin(_TURN), np.zeros_like(_TURN)])


class Shapes:
    """Loads parts' outlines. `span`, the robot's rough size, tells which unit a mesh is in."""

    def __init__(self, urdf: Path, span: float, notes: Notes) -> None:
        self._files = MeshFiles(urdf, _FORMATS, notes.unread)
        self._span, self._notes = span, notes
        self._meshes: dict[str, Array] = {}
        self._left_s = MAX_S

    def points(self, parts: list[RigidPart]) -> Array:
        clouds = [
            placement.position + self._outline(shape) @ placement.rotation.T
            for part in parts
            for shape, placement in part.shapes
        ]
        return np.vstack([np.empty((0, 3)), *clouds])

    def _outline(self, shape: Element) -> Array:
        radius, length = (shape.numbers(key, 0)[0] for key in ("radius", "length"))
        outline: Array = np.empty((0, 3))
        if shape.tag == "box":
            outline = _CORNERS * shape.numbers("size", 0, 0, 0)
        elif shape.tag == "sphere":
            outline = radius * np.vstack([_RING, _RING[:, ::-1], _RING[:, [0, 2, 1]]])
        elif shape.tag in ("cylinder", "capsule"):
            outline = np.vstack([radius * _RING + [0, 0, end * length] for end in (-0.5, 0.5)])
        elif shape.tag == "points":  # from MJCF
            count = len(shape.attributes.get("xyz", "").split()) // 3
            outline = shape.numbers("xyz", *[0] * 3 * count).reshape(-1, 3)
        elif shape.tag == "mesh" and shape.attributes.get("filename", "").strip():
            one_scale = len(shape.attributes.get("scale", "").split()) == 1
            scale = shape.numbers("scale", *[1] * (1 if one_scale else 3))
            name = shape.text("filename")
            outline = self._in_unit(self._mesh(name) * scale, name)
        return outline

    def _in_unit(self, points: Array, filename: str) -> Array:
        size = np.ptp(points, axis=0).max() if len(points) else 0
        for factor in (1, 0.001, 1000):
            if self._span / 200 < size * factor < self._span * 4:
                if factor != 1:
                    self._notes.guess(
                        f"Meshes of an impossible size are in another unit, so scaled by {factor}",
                        "scale, in the model's <mesh>",
                    )
                return points * factor
        if size:
            self._files.pass_over(filename, "out of scale")
        return points[:0]

    def _mesh(self, filename: str) -> Array:
        if filename not in self._meshes:
            points, began = np.empty((0, 3)), time.monotonic()
            if path := self._files.find(filename):
                with suppress(Exception):  # trimesh raises anything at all for a damaged file
                    points = self._load(path) if self._left_s > 0 else points
                self._left_s -= time.monotonic() - began
                if not len(points):
                    late = f"past {MAX_S:g} s in all"
                    self._files.pass_over(filename, "damaged" if self._left_s > 0 else late)
            self._meshes[filename] = points
        return self._meshes[filename]

    def _load(self, path: Path) -> Array:
        if (kind := path.suffix.lower()[1:]) == "dae":  # its nodes can multiply without limit
            return np.array(read_in_child("dae:outline", path, self._left_s)).reshape(-1, 3)
        import trimesh  # slow to import, and many robots have no mesh

        logging.getLogger("trimesh").setLevel(logging.CRITICAL)
        content = io.BytesIO(path.read_bytes())
        mesh = trimesh.load_mesh(content, kind, process=False, skip_materials=True)
        return outermost(np.array(mesh.vertices, dtype=float))
