"""A fit in words, and its foot paths beside the table's."""

from typing import Any

import numpy as np
from plotille import Canvas
from rich.console import Group
from rich.table import Table
from rich.text import Text

from robotrl.body.description import Body
from robotrl.body.kinematics import Array
from robotrl.gait.fit import Fit
from robotrl.ui.text import printable

_TABLE, _FITTED = "bold yellow", "bold bright_cyan"
_ROWS = 7
_MOST_COLUMNS = 56


def fit_facts(fit: Fit) -> dict[str, Any]:
    """The fit as `--json` prints it."""
    return {
        "rms_error_m": round(fit.rms_error_m, 6),
        "max_error_m": round(float(fit.errors_m.max()), 6),
        "scatter_m": round(fit.scatter_m, 6),
        "period_s": round(fit.period_s, 6),
        "cycles": round(fit.cycles, 2),
        "expressible": fit.shortfall is None,
        "shortfall": fit.shortfall,
        "gait": fit.gait,
        "waveform": fit.gait.waveform and fit.gait.waveform.plain(),
        "notes": list(fit.notes),
    }


def fit_lines(fit: Fit, table: str) -> list[str]:
    scatter = f" The table's own noise is {fit.scatter_m * 1000:.1f} mm."
    cycles = "one cycle" if fit.cycles < 1.05 else f"{fit.cycles:.1f} cycles"
    lines = [
        f"Fitted to {printable(table)}: {cycles} of {fit.period_s:.3f} s.",
        f"Error at the foot: {fit.rms_error_m * 1000:.1f} mm RMS, "
        f"{fit.errors_m.max() * 1000:.1f} mm at worst.{scatter * bool(fit.scatter_m)}",
        *fit.notes,
    ]
    if fit.gait.waveform:
        lines.append("A waveform holds what the parameters cannot, such as the stance.")
    if fit.shortfall:
        lines.append(f"The gait family cannot express this table: {fit.shortfall}.")
        lines.append("This is only the nearest gait, and it will walk differently.")
    return lines


def foot_paths(fit: Fit, body: Body, width: int) -> Group:
    """Draws each foot's path from the side, nose to the right. All share one scale."""
    feet_mm = 1000 * np.stack([fit.table_feet_m, fit.fitted_feet_m])[..., [0, 2]]
    feet_mm -= (feet_mm.min(axis=(0, 1)) + feet_mm.max(axis=(0, 1))) / 2
    span_mm = np.maximum(np.ptp(feet_mm, axis=(0, 1, 2)), 1)
    columns = min(max((width - 3) // 2, 10), _MOST_COLUMNS)
    errors_mm = 1000 * np.sqrt((fit.errors_m**2).mean(axis=0))
    order = np.argsort(fit.phases)
    panels = [
        Group(
            Text.assemble((printable(leg.name), "bold"), f"  {errors_mm[index]:.1f} mm"),
            *_panel(feet_mm[:, order, index] / (1.02 * span_mm) + 0.5, columns),
        )
        for index, leg in enumerate(body.legs)
    ]
    grid = Table.grid(padding=(0, 3))
    for pair in zip(panels[::2], panels[1::2], strict=True):
        grid.add_row(*pair)
    legend = Text.assemble(
        ("o", _TABLE),
        " table  ",
        ("⠒⠒", _FITTED),
        f" fitted  Side views, nose to the right, {span_mm[0]:.0f} mm by {span_mm[1]:.0f} mm.",
    )
    return Group(grid, legend)


def _panel(places: Array, columns: int) -> list[Text]:
    """Draws one leg. `places` runs from 0 to 1, for the table then the fit, in order of phase."""
    table, fitted = places
    canvas = Canvas(columns, _ROWS)
    for here, there in zip(fitted.tolist(), np.roll(fitted, -1, axis=0).tolist(), strict=True):
        canvas.line(*here, *there)
    # Few enough that the fitted path shows between them.
    shown = table[:: -(-len(table) // columns)]
    marks = {(_ROWS - 1 - int(z * _ROWS), int(x * columns)) for x, z in shown}
    return [
        Text.assemble(
            *(
                ("o", _TABLE) if (row, column) in marks else (dot.replace("\u2800", " "), _FITTED)
                for column, dot in enumerate(dots)
            )
        )
        for row, dots in enumerate(canvas.plot().splitlines())
    ]
