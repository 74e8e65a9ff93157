"""Reads URDF, xacro or MJCF, each as URDF."""

from pathlib import Path

from robotrl.setup.urdf.child import read_in_child
from robotrl.setup.urdf.elements import Element, parse, read_xml
from robotrl.setup.urdf.overrides import Notes


def read_robot(path: Path, notes: Notes) -> Element:
    root = parse(read_xml(path), path)
    if root.tag not in ("robot", "mujoco"):
        raise root.refusal(
            f"holds <{root.tag[:40]}>, where URDF has <robot> and MJCF <mujoco>. "
            "Export it as one of those."
        )
    has_macros = any(element.tag.startswith("xacro:") for element in root.descendants())
    if root.tag == "mujoco":
        reader = "mjcf:convert"
    elif has_macros or path.suffix.lower() == ".xacro":
        reader = "macros:expand"
    else:
        return root
    urdf, noted = read_in_child(reader, path)
    notes.add(Notes(**noted))
    return parse(urdf, path, converted=True)
