"""Fills in a page's template, within the frame that all pages share, and types what it shows."""

import math
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from robotrl.ui.report.drawing import SIDES


def fill(template: str, **values: object) -> str:
    """Renders a template that extends `base.html`. Every value is escaped."""
    templates = Environment(
        loader=PackageLoader("robotrl.ui.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["degrees"] = math.degrees
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template(template).render(values, colours=SIDES)


@dataclass(frozen=True)
class ReplayFrame:
    position_mm: list[float]  # of the torso's centre of mass, over the floor
    attitude_mrad: list[int]  # roll, pitch and heading
    legs_mm: list[list[list[float]]]  # each leg's joints and foot, from the torso's centre


@dataclass(frozen=True)
class Replay:
    frames: list[ReplayFrame]
    trouble: str | None = None  # why it ends early, or has no frames


@dataclass(frozen=True)
class Animation:
    world: str
    frame_s: float
    replays: list[Replay]  # the starting gait's, then the other's
