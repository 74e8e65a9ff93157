"""A standing robot from the side and from above, in braille dots."""

from itertools import pairwise

import numpy as np
from plotille import Canvas

from robotrl.body.description import Body
from robotrl.body.kinematics import Kinematics

_COLUMNS, _MOST_ROWS = 38, 14  # of each view
_MARGIN = 6  # dots
_DOTS = np.array([2, 4])  # across and up a character, which makes them about square
_BLANK = "\u2800"


def draw(body: Body) -> list[str]:
    """Both views at one scale, with the feet numbered."""
    legs, torso = Kinematics(body).points(body.stand_rad), body.torso
    corners = np.array([(1, 1, 1), (-1, 1, 1), (-1, -1, -1), (1, -1, -1), (1, 1, 1)])
    box = corners * [torso.length_m, torso.width_m, torso.height_m] / 2
    points = np.vstack([box, *legs])
    middle_m, size_m = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)
    room = _DOTS * [_COLUMNS, _MOST_ROWS] - 2 * _MARGIN
    dots_per_m = min(room[0] / size_m[0], room[1] / size_m[1:].max())
    rows = int(np.ceil((size_m[1:].max() * dots_per_m + 2 * _MARGIN) / _DOTS[1]))
    extent = _DOTS * [_COLUMNS, rows]
    across, up = extent.tolist()
    views = []
    for upward in (2, 1):
        canvas = Canvas(_COLUMNS, rows, xmin=0, xmax=across, ymin=0, ymax=up)
        outline, *chains = (
            ((path - middle_m)[:, [0, upward]] * dots_per_m + extent / 2).round()
            for path in (box, *legs)
        )
        for path in (outline, *chains):
            for start, end in pairwise(path.tolist()):
                canvas.line(*start, *end)
        if upward == 1:
            for number, chain in enumerate(chains, start=1):
                canvas.text(*chain[-1].tolist(), str(number))
        views.append(canvas.plot(linesep="\n").replace(_BLANK, " ").split("\n"))
    titles = "From its right. Front ->", "From above. Front ->"
    lines = [
        f"{side:<{_COLUMNS}}  {above}".rstrip()
        for side, above in (titles, *zip(*views, strict=True))
    ]
    length_mm, width_mm, height_mm = (1000 * size_m).round()
    feet = ", ".join(f"{number} {leg.name}" for number, leg in enumerate(body.legs, start=1))
    return [
        *filter(None, lines),
        f"Feet: {feet}",
        f"It stands {length_mm:.0f} mm long, {width_mm:.0f} wide and {height_mm:.0f} high. From "
        "the side, each left leg should hide behind its right one.",
    ]
