"""A gait as a skill file for Petoi's Skill Composer."""

import re
from pathlib import Path

from robotrl.body.description import Body
from robotrl.driving.export.result import ExportResult
from robotrl.errors import InputError
from robotrl.gait import opencat
from robotrl.gait.cycle import Cycle

_NYBOARD_WALK_S = 4.0  # Petoi's tools wait 8 s for a behaviour to end
_NYBOARD_RAMPS_S = (1.0, 1.0)


def export(body: Body, cycle: Cycle, path: Path) -> ExportResult:
    note = "Import it in the Skill Composer of Petoi's desktop app, and play it with the gyro off."
    return ExportResult({path: skill_file(body, cycle, path.stem)}, (note,))


def skill_file(body: Body, cycle: Cycle, name: str) -> str:
    joints = opencat.JointMap(body)
    if body.playback and opencat.described_board(body) is opencat.NYBOARD:
        # NyBoard races through a gait table, so only a behaviour can keep the period.
        cycles, pass_s = int(_NYBOARD_WALK_S / cycle.period_s), body.playback.frame_s
        plan = opencat.behaviour(joints, opencat.NYBOARD, cycle, cycles, pass_s, _NYBOARD_RAMPS_S)
        model, table = "Bittle", plan.table
        note = f"A behaviour for NyBoard. It walks {plan.cycles} cycles."
    else:
        frames = round(cycle.period_s / opencat.BIBOARD_GAIT_FRAME_S)
        if not 2 <= frames <= opencat.LARGEST_VALUE:
            raise InputError(
                f"period_s: a BiBoard cannot loop a cycle of {cycle.period_s:g} s. Give one of "
                f"at most {opencat.LARGEST_VALUE * opencat.BIBOARD_GAIT_FRAME_S:g} s."
            )
        model, table = "Bittle X", opencat.gait_table(joints, cycle, frames)
        note = "A gait for BiBoard. It walks until it is told to stop."
    # The Skill Composer takes the first brace for the start of the data.
    title = re.sub(r"[^\w .-]", "_", name)
    rows = "\n".join("".join(f"{value:>4}," for value in row) for row in table)
    return (
        f"# {title}\n"
        f"Note: {note} Tuned with the gyro off, at {cycle.period_s:.3f} s a cycle.\n\n"
        f"Model: {model}\n\nCreator: robotrl\n\n# Token\nK\n\n# Data\n{{\n{rows}\n}};\n"
    )
