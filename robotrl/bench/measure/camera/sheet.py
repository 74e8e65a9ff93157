"""The markers as a PDF at true scale."""

from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path

from robotrl.bench.measure.camera.markers import CARD_M, CELLS, FLOOR_NAMES, ROBOT, SIDE_M, pattern

PAGE_MM = (210, 279)  # fits both A4 and US Letter, so no printer has cause to shrink it
_CARD_MM = CARD_M * 1000
_LABEL_MM = 12
_FLOOR_SPOTS_MM = ((56, 80), (56, 195), (154, 195), (154, 80))  # as they lie in the arena
_INSTRUCTIONS = f"""\
Print at 100% ("actual size") on matt paper. Each black square is {SIDE_M * 1000:.0f} mm wide.
Cut along the grey lines: the camera needs the white borders.

Floor: tape the four markers down flat, centred on the corners of a rectangle.
Left and right are the robot's, as it stands at the start and faces the far end.

Robot: glue this one to card. Fix it level above the middle of the body,
with FRONT pointing exactly the way the robot walks.

Then run: robotrl camera --help"""


def marker_pages() -> list[Figure]:
    floor, robot = _page(), _page()
    for number, name in enumerate(FLOOR_NAMES):
        _card(floor, number, name.upper(), *_FLOOR_SPOTS_MM[number])
    _card(robot, ROBOT, "▲  FRONT  ▲", 105, 195)
    robot.plot([55, 55, 155, 155], [128, 125, 125, 128], color="black", linewidth=0.8)
    robot.text(105, 127, "100 mm", ha="center")
    robot.text(25, 110, _INSTRUCTIONS, va="top", linespacing=1.5)
    return [page.figure for page in (floor, robot) if isinstance(page.figure, Figure)]


def marker_pdf() -> bytes:
    content = BytesIO()
    with PdfPages(content, metadata={"Title": "robotrl markers", "CreationDate": None}) as pdf:
        for page in marker_pages():
            pdf.savefig(page, bbox_inches=page.bbox_inches)  # whatever the user's matplotlibrc says
    return content.getvalue()


def _page() -> Axes:
    """Axes in millimetres that fill the page."""
    width, height = PAGE_MM
    page = Figure(figsize=(width / 25.4, height / 25.4)).add_axes((0, 0, 1, 1))
    page.set(xlim=(0, width), ylim=(0, height))
    page.set_axis_off()
    return page


def _card(page: Axes, number: int, label: str, x_mm: float, y_mm: float) -> None:
    cell, left, top = _CARD_MM / CELLS, x_mm - _CARD_MM / 2, y_mm + _CARD_MM / 2
    outline = np.array([[0, 0], [1, 0], [1, -1], [0, -1]])
    black = [
        (outline + np.array([column, -row])) * cell + [left, top]
        for row, column in np.argwhere(pattern(number) == 0)
    ]
    # One path, so that no hairline shows between cells.
    page.add_patch(PathPatch(Path.make_compound_path_from_polys(np.array(black)), fc="k", lw=0))
    cut = (left, top - _CARD_MM), _CARD_MM, _CARD_MM + _LABEL_MM
    page.add_patch(Rectangle(*cut, fill=False, color="0.7", linewidth=0.5))
    page.text(x_mm, top + _LABEL_MM / 2, label, ha="center", va="center", size=14)
