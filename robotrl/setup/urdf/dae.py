"""Reads a COLLADA mesh's outline with pycollada."""

import io
from pathlib import Path
from xml.parsers import expat

import collada
import numpy as np

from robotrl.setup.urdf.child import allow_for
from robotrl.setup.urdf.outline import outermost


def outline(path: Path) -> list[list[float]]:
    """In metres. As in ROS, the file's unit counts and its up axis does not."""
    content = path.read_bytes()
    allow_for(content)
    # pycollada would unpack an archive of any size, and expand entities.
    parser = expat.ParserCreate()
    parser.EntityDeclHandler = _refuse_entity
    parser.Parse(content, True)
    # Given no path, it opens no other file. A broken material is no reason to lose the shape.
    document = collada.Collada(io.BytesIO(content), ignore=[collada.DaeError])
    clouds = [
        outermost(primitive.vertex[np.unique(primitive.vertex_index)].astype(float))
        for geometry in document.scene.objects("geometry")
        for primitive in geometry.primitives()
        if primitive.vertex is not None
    ]
    unit_m = document.assetInfo.unitmeter or 1
    points: list[list[float]] = (unit_m * outermost(np.vstack(clouds))).tolist()
    return points


def _refuse_entity(*_: object) -> None:
    raise ValueError("it defines XML entities")
