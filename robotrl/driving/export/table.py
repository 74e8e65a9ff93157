"""One cycle as a joint table."""

from pathlib import Path

import numpy as np

from robotrl.body.description import Body
from robotrl.driving.export.result import ExportResult
from robotrl.files.sheet import csv_text
from robotrl.gait.cycle import Cycle


def export(body: Body, cycle: Cycle, path: Path) -> ExportResult:
    shafts = body.shafts
    linked_rad = shafts.angles(cycle.angles_rad)[:, shafts.linked]
    angles_deg = np.degrees(np.hstack([cycle.angles_rad, linked_rad])).round(4) + 0.0  # no "-0.0"
    frame_s = cycle.period_s / len(angles_deg)
    if np.array_equal(angles_deg[0], angles_deg[-1]):
        # A reader takes a last row that repeats the first for the start of the next cycle.
        angles_deg = np.vstack([angles_deg, angles_deg[0]])
    header = ["time_s", *(f"{name}_deg" for name in body.joint_names)]
    header += [f"{body.joint_names[index]}_servo_deg" for index in shafts.linked]
    rows = ([round(frame * frame_s, 8), *pose] for frame, pose in enumerate(angles_deg.tolist()))
    note = "A joint with a linkage has a second column, _servo_deg. Give its servo that one."
    return ExportResult({path: csv_text([header, *rows])}, (note,) if shafts.linked else ())
