"""The part of a report that shows a gait set: what each of its gaits was found to do."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import DesignedGait
from robotrl.bench.set_survey import designed, measured_set, walks_of
from robotrl.gait.family import Unwalkable
from robotrl.gait.gait_set import Anchor
from robotrl.ui.report.drawing import ALARM, FAINT, TUNED, new_axes, svg


@dataclass(frozen=True)
class SetRow:
    twin: DesignedGait
    anchor: Anchor | None  # None if it was left out
    walks: int


def set_rows(run: Run) -> list[SetRow]:
    """A row for each gait that was designed."""
    anchors = []
    with suppress(Unwalkable):
        anchors = measured_set(run).anchors
    return [
        SetRow(
            gait,
            next((anchor for anchor in anchors if anchor.parameters == gait.parameters), None),
            len(walks_of(run, gait)),
        )
        for column in designed(run)
        for gait in column
    ]


def motions(rows: list[SetRow]) -> str:
    axes = new_axes(4.2, left_in=0.85)
    for row in rows:
        if row.anchor:
            pair = row.twin, row.anchor
            turns = [math.degrees(each.turn_rad_s) for each in pair]
            axes.plot(turns, [each.forward_m_s for each in pair], color=FAINT, lw=0.8)
    for gaits, name, marker, colour, fill in (
        ([row.twin for row in rows if row.anchor], "in the twin", "o", FAINT, "none"),
        ([row.anchor for row in rows if row.anchor], "after the walks", "D", TUNED, TUNED),
        ([row.twin for row in rows if not row.anchor], "left out", "X", ALARM, ALARM),
    ):
        if gaits:
            turns_deg = np.degrees([gait.turn_rad_s for gait in gaits])
            speeds = [gait.forward_m_s for gait in gaits]
            axes.plot(turns_deg, speeds, marker, color=colour, mfc=fill, ms=5, label=name)
    axes.invert_xaxis()
    axes.set(xlabel="turn (deg/s; left is positive)", ylabel="speed (m/s)")
    return svg(axes)
