"""Calibrating hobby servos, which cannot say where they are, by the eye of a person."""

from collections.abc import Sequence

from robotrl.body.coupling import lead_of
from robotrl.body.description import Body, HeldJoint, Joint
from robotrl.errors import RobotError
from robotrl.hal.bridge.board import Board
from robotrl.hal.bridge.coupling_survey import survey_coupling
from robotrl.hal.bridge.joint_survey import JointSurvey
from robotrl.hal.bridge.lone_servo import (
    MIDDLE_US,
    LoneServo,
    held_us,
    open_board,
    powered,
    standing_us,
)
from robotrl.hal.setup import Guide, lead_to_check

_WIGGLE_US = 50  # 5 to 7 degrees
_MOST_NUDGE_US = 150


def calibrate(guide: Guide, port: str, joint_names: Sequence[str]) -> None:
    with open_board(guide.body, port) as board:
        stop = "Ctrl-C lets it go limp at once"
        if not board.info.can_relax:
            stop = "Ctrl-C takes it back there, but only the power switch is sure to relax it"
        guide.tell(
            "One servo moves at a time. It first jumps to the middle of its travel, and then "
            f"only moves slowly. {stop}. If two joints move together, name the one nearer the "
            "torso."
        )
        for number, name in enumerate(joint_names, start=1):
            guide.tell(f"\n{name} ({number} of {len(joint_names)})")
            _calibrate_joint(guide, board, name)


def _calibrate_joint(guide: Guide, board: Board, name: str) -> None:
    """Try channels until this joint moves, noting on the way which joints the others drive."""
    untried, is_held = sorted(board.info.channels), name in guide.body.held_names
    lead = None if is_held else lead_to_check(guide, guide.body.joint(name))
    while untried:
        joints = {joint.name: joint for joint in guide.body.wired}
        channel = joints[name].wiring.channel
        if channel not in untried:
            channel = _next_channel(guide, name, untried)
        untried = [other for other in untried if other != channel]
        owner = next((j for j in joints.values() if j.wiring.channel == channel), None)
        with powered(board, channel, _start_us(guide.body, owner)) as servo:
            moved = _which_moved(guide, servo, name)
            if moved in joints and joints[moved].wiring.channel != channel:
                guide.save(moved, channel=channel, calibrated=False)
            if moved == name and is_held:
                _find_zero(guide, servo, name)
                return
        if moved == name:
            _survey(guide, board, name, lead, servo.pulse_us)
            return
    raise RobotError(
        f"{name}: no channel moves it. Check that the servo's plug is the right way round, and "
        "that the PCA9685 has power at its V+ terminal."
    )


def _survey(guide: Guide, board: Board, name: str, lead: Joint | None, start_us: float) -> None:
    """Looks for a coupling to `lead`, and then measures the joint with any linkage held still."""
    channel = guide.body.joint(name).wiring.channel
    if lead:
        with powered(board, channel, start_us, standing_us(guide.body, lead)) as servo:
            survey_coupling(guide, guide.body.joint(name), lead, servo.other(lead.wiring.channel))
    body, joint = guide.body, guide.body.joint(name)
    still_us = held_us(body) | standing_us(body, lead_of(body, joint))
    with powered(board, channel, start_us, still_us) as servo:
        guide.save(name, **JointSurvey(guide, servo, joint).run(), calibrated=True)
    guide.tell(f"Saved {name}.")


def _find_zero(guide: Guide, servo: LoneServo, name: str) -> None:
    """A held joint never moves, so its zero is all that is needed."""
    guide.tell("It is held at zero: the angle at which the robot file's offsets were measured.")
    question = "Microseconds to turn it by (about 10 a degree, + or -; blank when it is there)"
    while nudge_us := guide.number(question, -_MOST_NUDGE_US, _MOST_NUDGE_US):
        servo.move(servo.pulse_us + nudge_us)
    guide.save(name, zero_us=round(servo.pulse_us), calibrated=True)
    guide.tell(f"Saved {name}.")


def _start_us(body: Body, joint: Joint | HeldJoint | None) -> float:
    if isinstance(joint, HeldJoint):
        return joint.wiring.zero_us
    if joint is None or not joint.wiring.calibrated:
        return MIDDLE_US
    return standing_us(body, joint)[joint.wiring.channel]


def _next_channel(guide: Guide, name: str, untried: list[int]) -> int:
    taken = {joint.wiring.channel for joint in guide.body.wired if joint.wiring.calibrated}
    likely = min(untried, key=lambda channel: channel in taken)
    question = f"Which channel is {name} plugged into? Leave it blank to try {likely}"
    options = {"": f"try {likely}"} | {str(channel): "" for channel in untried}
    return int(guide.choose(question, options) or likely)


def _which_moved(guide: Guide, servo: LoneServo, expected: str) -> str:
    options = {"": expected, "none": "nothing moved", "again": "wiggle it again"}
    options |= {joint.name: "" for joint in guide.body.wired}
    start_us, answer = servo.pulse_us, "again"
    while answer == "again":
        for side in (1, -1, 1, 0):
            servo.move(start_us + side * _WIGGLE_US)
        answer = guide.choose(f"Name the joint that channel {servo.channel} wiggled", options)
    return answer or expected
