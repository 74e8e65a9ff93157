"""The look that all figures share, and their way to SVG."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Told apart by lightness as well as hue, for grey printers and colour-blind readers.
START, TUNED, SEARCH, ALARM, FAINT, INK = (
    "#d98a1f", "#0b6e75", "#7fa6c4", "#c22f3e", "#8d96a0", "#1d2630",
)  # fmt: skip
SIDES = START, TUNED
SERIES = "#0b6e75", "#d98a1f", "#5b3fa8", "#56b4e9", "#c22f3e", "#6b8e23", "#cc79a7", "#1d2630"

WIDTH_IN = 5.0  # half a page, or the whole of a phone
_LONGEST_LABEL = 24
_SHORT_LEGEND = 34  # characters, which fit on one line
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "robotrl",  # the same run gives the same bytes
    "text.parse_math": False,  # a joint may be called $x$
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 10.5,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e9ecef",
    "xtick.color": "#55606b",
    "ytick.color": "#55606b",
    "legend.frameon": False,
    "legend.fontsize": 10,
    "legend.handletextpad": 0.3,
    "legend.handlelength": 1.3,
    "legend.columnspacing": 1.0,
}


@contextmanager
def house_style() -> Iterator[None]:
    """Applies the report's style, whatever the user's matplotlibrc says."""
    with style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw the text
        yield


def new_axes(height_in: float = 3.5, left_in: float = 0.7, top_in: float = 0.35) -> Axes:
    """Makes axes with fixed margins, since a layout engine would double the time to draw."""
    figure = Figure(figsize=(WIDTH_IN, height_in))
    figure.subplots_adjust(left_in / WIDTH_IN, 0.55 / height_in, 0.97, 1 - top_in / height_in)
    axes = figure.add_subplot()
    axes.locator_params(nbins=6)
    return axes


def named_rows(names: list[str], row_in: float = 0.24) -> Axes:
    """Labels the rows of a chart. Row n is at y = n, from the top down."""
    labels = [n if len(n) <= _LONGEST_LABEL else f"{n[: _LONGEST_LABEL - 1]}…" for n in names]
    axes = new_axes(0.9 + row_in * len(names), 0.3 + 0.078 * max(map(len, labels)))
    axes.set_yticks(range(len(names)), labels)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")
    return axes


def svg(axes: Axes) -> str:
    """Renders SVG that suits both a file of its own and a place in a page."""
    figure, text = axes.figure, io.StringIO()
    assert isinstance(figure, Figure)
    handles, labels = axes.get_legend_handles_labels()
    if handles:
        columns = 5 if len(labels) == 5 and len("".join(labels)) <= _SHORT_LEGEND else 4
        figure.legend(handles, labels, loc="upper center", ncols=columns, borderaxespad=0.1)
    no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(text, format="svg", dpi=150, metadata=no_metadata)
    drawing = text.getvalue()
    # Groups are numbered alike in every figure, and a page's ids must differ.
    return re.sub(r'<g id="[^"]*"', "<g", drawing[drawing.index("<svg") :])
