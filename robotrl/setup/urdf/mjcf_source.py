"""Reduces MJCF to one text that describes bodies and names no file or plugin, for MuJoCo."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from robotrl.setup.urdf.elements import MAX_ELEMENTS, Element, parse, read_xml
from robotrl.setup.urdf.sources import Includes, MeshFiles

_SECTIONS = ("compiler", "default", "asset", "worldbody", "equality", "actuator")
# All that is kept within each of these elements.
_KEPT = {"mujoco": _SECTIONS, "asset": ("mesh",), "equality": ("connect", "weld", "joint")}
_LOOKS = ("camera", "light", "material", "lengthrange")
_REFUSED = {
    "plugin": "would run a plugin. Remove it",
    "attach": "would read another model. Load it in MuJoCo, save it as one file, and import that",
    **dict.fromkeys(("composite", "flexcomp"), "is a soft body. Remove it"),
}
_COMPILER = {"angle", "eulerseq", "autolimits", "fitaabb"}
_COMPILER |= {"inertiafromgeom", "inertiagrouprange", "boundmass", "settotalmass"}
# In place of a mesh that cannot be read, so that a mass given for its geom still counts.
_SPECK = {"vertex": "0 0 0  2e-4 0 0  0 2e-4 0  0 0 2e-4", "scale": "1 1 1"}


@dataclass
class Source:
    """What MuJoCo is given."""

    xml: str = ""
    assets: dict[str, bytes] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)  # the names of meshes that were not read
    unread: list[str] = field(default_factory=list)  # their files, with the causes


def read_source(path: Path, is_mesh: Callable[[str, bytes], bool]) -> Source:
    """`is_mesh` says whether MuJoCo can decode a file of this name and content."""
    root = parse(read_xml(path), path)
    _include(root, path.resolve().parent, Includes(path))
    _prune(root)
    if _size(root) > MAX_ELEMENTS:
        raise root.refusal(
            f"over the limit of {MAX_ELEMENTS} elements, with those that it includes and "
            "replicates. Check that it is the right file."
        )
    source = _with_meshes(root, path, is_mesh)
    for compiler in root.all("compiler"):
        compiler.attributes = {k: v for k, v in compiler.attributes.items() if k in _COMPILER}
    source.xml = ElementTree.tostring(_tree(root), encoding="unicode")
    return source


def _include(root: Element, folder: Path, includes: Includes) -> None:
    """Puts each included file's content in place. Paths start at the main file, else their own."""

    def content(parent: Element, near: Path) -> Iterator[Element]:
        for child in parent.children:
            if child.tag != "include":
                child.children = list(content(child, near))
                yield child
                continue
            name = child.text("file")
            path = near / name
            if (text := includes.xml(path)) is None:
                path = folder / name
                text = includes.xml(path)
            if text is None:
                raise child.refusal(f"{name[:80]} cannot be found. Put it in place.")
            yield from content(parse(text, path), path.parent)

    root.children = list(content(root, folder))


def _prune(parent: Element) -> None:
    kept = _KEPT.get(parent.tag)
    parent.children = [
        child
        for child in parent.children
        if (child.tag in kept if kept else child.tag not in _LOOKS)
        and not (parent.tag == "worldbody" and child.tag == "geom")  # the floor and scenery
        and not (parent.tag == "actuator" and "joint" not in child.attributes)
    ]
    for child in parent.children:
        if parent.tag == "actuator" and child.tag == "plugin":  # it shows that a joint is driven
            child.tag, child.attributes = "motor", {"joint": child.attributes["joint"]}
            child.children = []
        if child.tag in _REFUSED:
            raise child.refusal(f"<{child.tag}> {_REFUSED[child.tag]}.")
        child.attributes.pop("material", None)
        _prune(child)


def _size(element: Element) -> float:
    copies = max(element.numbers("count", 1)[0], 1) if element.tag == "replicate" else 1
    return 1 + float(copies) * sum(map(_size, element.children))


def _with_meshes(root: Element, path: Path, is_mesh: Callable[[str, bytes], bool]) -> Source:
    """Reads the meshes into memory, under names of our own."""
    settings = {k: v for each in root.all("compiler") for k, v in each.attributes.items()}
    folder = PurePosixPath(settings.get("meshdir", settings.get("assetdir", "")))
    source = Source()
    files = MeshFiles(path, ("stl", "obj", "msh"), source.unread)
    for mesh in root.descendants():
        if mesh.tag != "mesh" or "file" not in mesh.attributes:
            continue
        given = PurePosixPath(mesh.attributes.pop("file").replace("\\", "/"))
        name = mesh.attributes.setdefault("name", given.stem)
        mesh.attributes.pop("content_type", None)
        stripped = given.name if settings.get("strippath") == "true" else given
        key = f"robotrl-{len(source.assets)}{given.suffix.lower()}"
        found = files.find(str(folder / stripped))
        content = found.read_bytes() if found else b""
        if found and is_mesh(key, content):
            mesh.attributes["file"], source.assets[key] = key, content
            continue
        if found:
            files.pass_over(str(given), "damaged")
        mesh.attributes |= _SPECK
        source.absent.add(name)
    for element in root.descendants():
        if element.tag != "mesh" and any(key.startswith("file") for key in element.attributes):
            raise element.refusal(f"<{element.tag[:40]}> would read a file. Remove it.")
    return source


def _tree(element: Element) -> ElementTree.Element:
    node = ElementTree.Element(element.tag, element.attributes)
    node.extend([_tree(child) for child in element.children])
    return node
