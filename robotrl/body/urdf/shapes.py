"""The outline of a part, as points. Only the feet and the torso's size need one."""

import io
import itertools
import logging
import os
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.body.urdf.elements import Element
from robotrl.body.urdf.parts import RigidPart

MAX_MESH_BYTES = 64 * 1024 * 1024  # all meshes together; any more are passed over
_FORMATS = ("stl", "obj", "ply")
_MOST_POINTS = 500  # kept of a mesh, which may be used many times
_FOLDERS_UP = 4
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_TURN = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_RING = np.column_stack([np.cos(_TURN), np.sin(_TURN), np.zeros_like(_TURN)])


class Shapes:
    """Loads parts' outlines. `span`, the robot's rough size, tells which unit a mesh is in."""

    def __init__(self, urdf: Path, span: float) -> None:
        self.unread: list[str] = []
        self.rescaled = False
        self._folders = list(urdf.absolute().parents)[:_FOLDERS_UP]
        self._span = span
        self._meshes: dict[str, Array] = {}
        self._bytes_left = MAX_MESH_BYTES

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
        elif shape.tag == "mesh" and shape.attributes.get("filename", "").strip():
            one_scale = len(shape.attributes.get("scale", "").split()) == 1
            scale = shape.numbers("scale", *[1] * (1 if one_scale else 3))
            outline = self._in_unit(self._mesh(shape.text("filename")) * scale)
        return outline

    def _in_unit(self, points: Array) -> Array:
        size = np.ptp(points, axis=0).max() if len(points) else 0
        for factor in (1, 0.001, 1000):
            if self._span / 200 < size * factor < self._span * 4:
                self.rescaled |= factor != 1
                return points * factor
        return points[:0]

    def _mesh(self, filename: str) -> Array:
        if filename not in self._meshes:
            name = PurePosixPath(unquote(filename).replace("\\", "/").split("://")[-1])
            self._meshes[filename] = self._load(self._find(name))
            if not len(self._meshes[filename]):
                self.unread.append(name.name)
        return self._meshes[filename]

    def _find(self, name: PurePosixPath) -> Path | None:
        """Finds a mesh's file by ever shorter ends of its path, since packages get moved."""
        ends = [Path(*name.parts[n:]) for n in range(len(name.parts))][-8:]
        places = (f / end for end in [*ends, Path("meshes", name.name)] for f in self._folders)
        return next(filter(os.path.isfile, places), None)

    def _load(self, path: Path | None) -> Array:
        nothing = np.empty((0, 3))
        if path is None or (kind := path.suffix.lower()[1:]) not in _FORMATS:
            return nothing
        if (size := path.stat().st_size) > self._bytes_left:
            return nothing
        self._bytes_left -= size
        import trimesh  # slow to import, and many robots have no mesh

        logging.getLogger("trimesh").setLevel(logging.CRITICAL)
        try:
            content = io.BytesIO(path.read_bytes())
            mesh = trimesh.load_mesh(content, kind, process=False, skip_materials=True)
            points = np.array(mesh.vertices, dtype=float)
        except Exception:  # trimesh raises anything at all for a damaged file
            return nothing
        return _outermost(points[(np.abs(points) < 1e9).all(axis=1)])


def _outermost(points: Array) -> Array:
    """The furthest point in each of many directions."""
    if len(points) <= _MOST_POINTS:
        return points
    directions = np.random.default_rng(0).normal(size=(_MOST_POINTS // 4, 3))
    directions /= np.maximum(np.ptp(points, axis=0), 1e-9)
    directions = np.vstack([directions, np.eye(3), -np.eye(3)])
    kept: Array = points[np.unique([(points @ direction).argmax() for direction in directions])]
    return kept
