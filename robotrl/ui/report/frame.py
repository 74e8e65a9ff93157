"""Fills in a page's template, within the frame and style that all pages share."""

import math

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
