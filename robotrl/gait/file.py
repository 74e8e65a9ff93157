"""Gait files: the twelve parameters, any waveform and reflex, and the robot that they are for."""

from pathlib import Path
from typing import Annotated

from robotrl.errors import InputError
from robotrl.files import schema
from robotrl.files.schema import Name, Number, Section, versions_up_to
from robotrl.files.yaml_tree import YamlTree
from robotrl.gait.family import GaitFamily
from robotrl.gait.named import NamedGait
from robotrl.gait.reflex import Reflex
from robotrl.gait.waveform import Waveform

FormatVersion = Annotated[int, versions_up_to(2)]  # a file with no waveform or run is written as 1


class GaitFile(Section):
    format_version: FormatVersion
    robot: Name
    run: str | None = None  # the folder of the steering run that wrote it, from this file's folder
    parameters: dict[str, Number | None]
    waveform: Waveform | None = None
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
    if fault := family.paths.fault_in(file.waveform):
        problems.append(f"{tree.describe(('waveform',))}: {fault}. Correct it.")
    if problems and file.robot != family.body.name:
        problems.append(f"The gait was made for {file.robot}: name that robot with --robot.")
    if problems:
        raise InputError("\n".join(problems))
    parameters = domain.checked({name: value or 0.0 for name, value in file.parameters.items()})
    return NamedGait(
        str(path), parameters.shaped(file.waveform), reflex=file.reflex, made_for=file.robot
    )


def gait_text(gait: NamedGait, robot: str, comment: str, run: str | None = None) -> str:
    waveform = gait.parameters.waveform
    version = 2 if waveform or run else 1
    file = GaitFile(format_version=version, robot=robot, parameters={**gait.parameters})
    optional = {"run": run, "waveform": waveform, "reflex": gait.reflex}
    return schema.dump(file.model_copy(update=optional), comment)
