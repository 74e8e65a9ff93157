"""Gait set files: each anchor's gait, and what it was found to do."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from robotrl.errors import InputError
from robotrl.files import schema
from robotrl.files.schema import Name, Number, Section
from robotrl.files.yaml_tree import YamlTree
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.file import FormatVersion
from robotrl.gait.gait import Gait
from robotrl.gait.gait_set import Anchor, GaitSet
from robotrl.gait.waveform import Waveform

MOST_COLUMNS, MOST_ROWS = 7, 9


class AnchorEntry(Section):
    forward_m_s: Annotated[Number, Field(ge=-10, le=10)]
    turn_rad_s: Annotated[Number, Field(ge=-20, le=20)]
    servo_heat: Annotated[Number, Field(ge=0)] | None = None
    power_w: Annotated[Number, Field(ge=0)] | None = None
    parameters: dict[str, Number]
    waveform: Waveform | None = None

    @property
    def gait(self) -> Gait:
        return Gait(self.parameters, self.waveform)


Column = Annotated[list[AnchorEntry], Field(min_length=1, max_length=MOST_ROWS)]


class GaitSetFile(Section):
    format_version: FormatVersion
    robot: Name
    run: str | None = None  # the folder of the run that measured it, from this file's folder
    columns: Annotated[list[Column], Field(min_length=1, max_length=MOST_COLUMNS)]


def is_gait_set(path: Path) -> bool:
    """Whether a YAML file means to be a gait set, as opposed to a gait."""
    content = YamlTree(path).content
    return isinstance(content, dict) and "columns" in content


def read_gait_set(path: Path, family: GaitFamily) -> GaitSet:
    tree = YamlTree(path)
    file = schema.validate(tree, GaitSetFile)
    hint = "" if file.robot == family.body.name else f" It was made for {file.robot}: give --robot."

    def anchor(entry: AnchorEntry, *place: int) -> Anchor:
        where = tree.describe(("columns", *place))
        try:
            parameters = family.as_played(family.domain.checked(entry.gait))
            cycle = family.cycle(parameters)
        except Unwalkable as error:
            raise InputError(
                f"{where}: {family.body.name} cannot walk it: {error}."
                + (hint or " Make the set again with `robotrl gaitset`.")
            ) from error
        except InputError as error:
            raise InputError(f"{where}: {error}{hint}") from error
        motion = entry.forward_m_s, entry.turn_rad_s
        return Anchor(*motion, parameters, cycle, entry.servo_heat, entry.power_w)

    gait_set = GaitSet(
        tuple(
            tuple(anchor(entry, across, down) for down, entry in enumerate(column))
            for across, column in enumerate(file.columns)
        )
    )
    if fault := gait_set.fault():
        raise InputError(f"{tree.describe(('columns',))}: {fault}. Correct it.")
    return gait_set


def gait_set_text(gait_set: GaitSet, robot: str, comment: str, run: str | None = None) -> str:
    def entry(anchor: Anchor) -> AnchorEntry:
        names = "forward_m_s", "turn_rad_s", "servo_heat", "power_w"
        figures = {name: getattr(anchor, name) for name in names}
        known = {name: round(value, 5) for name, value in figures.items() if value is not None}
        plain = AnchorEntry(**known, parameters=dict(anchor.parameters))
        return plain.model_copy(update={"waveform": anchor.parameters.waveform})

    columns = [[entry(anchor) for anchor in column] for column in gait_set.columns]
    version = 2 if any(anchor.parameters.waveform for anchor in gait_set.anchors) else 1
    file = GaitSetFile(format_version=version, robot=robot, columns=columns)
    return schema.dump(file.model_copy(update={"run": run}), comment)
