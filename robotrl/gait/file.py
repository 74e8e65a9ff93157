"""Gait files: the twelve parameters, any steering reflex, and the robot that they are for."""

from pathlib import Path

from robotrl.errors import InputError
from robotrl.files import schema
from robotrl.files.schema import FormatVersion, Name, Number, Section
from robotrl.files.yaml_tree import YamlTree
from robotrl.gait.family import GaitFamily
from robotrl.gait.named import NamedGait
from robotrl.gait.reflex import Reflex


class GaitFile(Section):
    format_version: FormatVersion
    robot: Name
    parameters: dict[str, Number | None]
    reflex: Reflex | None = None


def read_gait(path: Path, family: GaitFamily) -> NamedGait:
    tree = YamlTree(path)
    file = schema.validate(tree, GaitFile)
    domain = family.domain
    problems = [
        f"{tree.describe(('parameters', name))}: {problem}"
        for name, value in file.parameters.items()
        if (problem := domain.fault_in(name, value))
    ]
    missing = [name for name in domain.names if name not in file.parameters]
    if missing and not problems:
        problems = [f"{tree.describe(('parameters',))}: missing {', '.join(missing)}. Add them."]
    if problems and file.robot != family.body.name:
        problems.append(f"The gait was made for {file.robot}: name that robot with --robot.")
    if problems:
        raise InputError("\n".join(problems))
    parameters = domain.checked({name: value or 0.0 for name, value in file.parameters.items()})
    return NamedGait(str(path), parameters, reflex=file.reflex, made_for=file.robot)


def gait_text(gait: NamedGait, robot: str, comment: str) -> str:
    file = GaitFile(format_version=1, robot=robot, parameters=dict(gait.parameters))
    return schema.dump(file.model_copy(update={"reflex": gait.reflex}), comment)
