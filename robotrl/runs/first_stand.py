"""The one slow stand by which an owner confirms an imported calibration, before any walk."""

import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from robotrl.body.description import Body, load_body
from robotrl.body.editing import RobotFile
from robotrl.errors import InputError, LinkLost, RobotError, command
from robotrl.hal.guard import Guard
from robotrl.hal.robot import STAYS_POWERED, Progress, Robot
from robotrl.hal.signals import uninterrupted
from robotrl.hal.streaming import TICK_S
from robotrl.ui.lines import LineOperator
from robotrl.ui.live.keys import stop_key
from robotrl.ui.text import flush_input

_RISE_DEG_S = 12
_LEAST_RISE_S = 4.0


def confirm_first_stand(robot: Robot, body: Body, file: str | Path | None, yes: bool) -> bool:
    """Has the robot stand for its owner if that is due, and says whether it was."""
    # The file has the last word, since a run keeps the robot as it was before its first stand.
    state = body.first_stand and (load_body(file) if file else body).first_stand
    if not state or (robot.simulated and (yes or state == "practised")):
        return False
    saved = RobotFile(Path(file), practice=robot.simulated) if file else None
    owner = LineOperator()
    refusal = InputError(
        f"{file or body.name}: its imported calibration is not confirmed, so it does not walk. To "
        f"see it stand, run `{command('calibrate', robot=file)}` with its --port at a terminal. "
        "Add --joint NAME for any joint that is off."
    )

    def require_yes(question: str) -> None:
        if owner.can_help:
            flush_input()
        with suppress(InputError):  # nobody is there
            if owner.ask(f"{question} (y/n)").lower() in ("y", "yes"):
                return
        raise refusal

    owner.warn(
        "This calibration was imported, and has not yet been seen to work. Lay the robot down, "
        "crouched, and keep fingers clear. Its servos will jump to the crouch, and then it will "
        f"rise slowly.{'' if robot.can_relax else f' {STAYS_POWERED}'}"
    )
    require_yes("Is it ready to stand?")
    try:
        _rise(robot, body, owner, refusal)
        require_yes("Does it stand level, with left and right alike, and no servo straining?")
    except BaseException:
        # At once, since lying down gently would go on straining a servo that is wrongly set.
        with uninterrupted(), suppress(RobotError):
            robot.relax()
        raise
    if saved:
        saved.confirm_stand()
    try:
        robot.lie_down()
    except LinkLost:  # a board lies down by itself if the look is a long one
        robot.reconnect()
    return True


def _rise(robot: Robot, body: Body, owner: LineOperator, refusal: InputError) -> None:
    rise_deg = np.degrees(np.abs(body.stand_rad - body.rest_rad).max())
    steps = round(max(rise_deg / _RISE_DEG_S, _LEAST_RISE_S) / (2 * TICK_S))  # a move and a check
    with stop_key(sys.stderr) as (key, is_pressed):

        def watch(_: Progress) -> None:
            if is_pressed():
                raise refusal

        owner.warn(f"{key} stops it at once.")
        guard = Guard(robot, body, watch)
        guard.stand(body.rest_rad)
        for pose in np.linspace(body.rest_rad, body.stand_rad, steps):
            robot.stand(pose)
            guard.hold(0)
