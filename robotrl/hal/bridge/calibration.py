"""Calibrating hobby servos, which cannot say where they are, by the eye of a person."""

from collections.abc import Sequence

from robotrl.body.coupling import LoneJoint, alignment, coupled, lead_of, mirror_of
from robotrl.body.description import Body, HeldJoint, Joint
from robotrl.body.landmarks import Landmarks
from robotrl.body.linkage import MOST_RATIO
from robotrl.errors import InputError, RobotError
from robotrl.hal.bridge.board import Board
from robotrl.hal.bridge.joint_survey import JointSurvey
from robotrl.hal.bridge.lone_servo import (
    MIDDLE_US,
    LoneServo,
    held_us,
    jog,
    open_board,
    powered,
    standing_us,
)
from robotrl.hal.setup import Guide, lead_to_check

_WIGGLE_US = 50  # 5 to 7 degrees
_SWING_DEG = 15  # either side of the stand
_SEEN = {
    "b": "the knee kept its bend",
    "d": "the shank kept its direction",
    "o": "neither",
    "again": "show it again",
}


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
        calibration = _Calibration(guide, board)
        for number, name in enumerate(joint_names, start=1):
            guide.tell(f"\n{name} ({number} of {len(joint_names)})")
            calibration.do(name)
            guide.tell(f"Saved {name}.")


class _Calibration:
    """Calibrates joint after joint, keeping what each has shown about the others."""

    def __init__(self, guide: Guide, board: Board) -> None:
        self._guide, self._board = guide, board
        self._untried = set(board.info.channels)
        self._start_us: dict[str, float] = {}  # of each joint that has been seen to wiggle
        # What the other side of the robot has shown, by the joint that it should hold for.
        self._stops_deg: dict[str, list[float]] = {}
        self._ratios: dict[str, float] = {}

    def do(self, name: str) -> None:
        guide = self._guide
        if name in guide.body.held_names:  # which never moves, so its zero is all that is needed
            with powered(self._board, *self._find(name)) as servo:
                words = (
                    "Turn it to zero: the angle at which the robot file's offsets were measured."
                )
                if not jog(guide, servo, words):
                    raise InputError(
                        f"{name}: it cannot reach zero. Refit its horn, and try again."
                    )
                guide.save(name, zero_us=round(servo.pulse_us), calibrated=True)
            return
        lead = lead_to_check(guide, guide.body.joint(name))
        channel, start_us = self._find(name)
        if lead:
            self._check_coupling(guide.body.joint(name), guide.body.joint(lead.name), start_us)
        body, joint = guide.body, guide.body.joint(name)
        still_us = held_us(body) | standing_us(body, lead_of(body, joint))
        if stops_deg := self._stops_deg.pop(name, []):
            guide.tell("It is kept within the limits that you set on the other side.")
        with powered(self._board, channel, start_us, still_us) as servo:
            guide.save(name, **JointSurvey(guide, servo, joint, stops_deg).run(), calibrated=True)
        if mirror := mirror_of(body, joint):
            self._stops_deg[mirror.joint.name] = [
                mirror.joint.stand_deg + mirror.sign * (stop - joint.stand_deg)
                for stop in stops_deg
            ]

    def _find(self, name: str) -> tuple[int, float]:
        """The joint's channel and first pulse. Notes on the way which joints the others drive."""
        guide = self._guide
        while True:
            joints = {joint.name: joint for joint in guide.body.wired}
            if name in self._start_us:
                return joints[name].wiring.channel, self._start_us[name]
            channel = self._next_channel(joints[name])
            self._untried.remove(channel)
            owner = next((j for j in joints.values() if j.wiring.channel == channel), None)
            with powered(self._board, channel, _start_us(guide.body, owner)) as servo:
                moved = _which_moved(guide, servo, name)
            if moved not in joints:
                continue
            if moved in self._start_us:  # named twice, so the first was a slip
                self._untried.add(joints[moved].wiring.channel)
            if joints[moved].wiring.channel != channel:
                guide.save(moved, channel=channel, calibrated=False)
            self._start_us[moved] = servo.pulse_us

    def _next_channel(self, joint: Joint | HeldJoint) -> int:
        """The joint's own, then those of the other joints to do, then one that is asked for."""
        wirings = [other.wiring for other in self._guide.body.wired]
        for wiring in (joint.wiring, *(each for each in wirings if not each.calibrated)):
            if wiring.channel in self._untried:
                return wiring.channel
        if not (untried := sorted(self._untried)):
            raise RobotError(
                f"{joint.name}: no channel moves it. Check that the servo's plug is the right way "
                "round, and that the PCA9685 has power at its V+ terminal."
            )
        likely = min(untried, key=lambda channel: channel in (each.channel for each in wirings))
        question = f"Which channel is {joint.name} plugged into? Leave it blank to try {likely}"
        options = {"": f"try {likely}"} | {str(channel): "" for channel in untried}
        return int(self._guide.choose(question, options) or likely)

    def _check_coupling(self, knee: Joint, lead: Joint, start_us: float) -> None:
        guide, body = self._guide, self._guide.body
        if (ratio := self._ratios.get(knee.name)) is None:
            still_us = standing_us(body, lead)
            with powered(self._board, knee.wiring.channel, start_us, still_us) as servo:
                ratio = _survey_coupling(guide, knee, lead, servo.other(lead.wiring.channel))
        if ratio is None:
            return
        if changes := coupled(knee, lead, ratio):
            guide.save(knee.name, **changes)
            guide.tell(f"Saved: {knee.name} has {'a' if changes['linkage'] else 'no'} linkage.")
        mirror, above = mirror_of(body, knee), mirror_of(body, lead)
        if mirror and above:
            self._ratios[mirror.joint.name] = ratio * mirror.sign * above.sign


def _start_us(body: Body, joint: Joint | HeldJoint | None) -> float:
    if isinstance(joint, HeldJoint):
        return joint.wiring.zero_us
    if joint is None or not joint.wiring.calibrated:
        return MIDDLE_US
    return standing_us(body, joint)[joint.wiring.channel]


def _which_moved(guide: Guide, servo: LoneServo, expected: str) -> str:
    options = {"": expected, "none": "nothing moved", "again": "wiggle it again"}
    options |= {joint.name: "" for joint in guide.body.wired}
    start_us, answer = servo.pulse_us, "again"
    while answer == "again":
        for side in (1, -1, 1, 0):
            servo.move(start_us + side * _WIGGLE_US)
        answer = guide.choose(f"Name the joint that channel {servo.channel} wiggled", options)
    return answer or expected


def _survey_coupling(guide: Guide, knee: Joint, lead: Joint, servo: LoneServo) -> float | None:
    """Swings the lead's `servo` while the knee's is held. Returns the ratio, if one is given."""
    alone, home_us = LoneJoint(guide.body, lead.name, guide.body.stand_rad), servo.pulse_us
    low, high = alone.reach_deg
    ends_deg = max(lead.stand_deg - _SWING_DEG, low), min(lead.stand_deg + _SWING_DEG, high)
    swing_deg, view = ends_deg[1] - ends_deg[0], Landmarks(guide.body).view(knee)

    def swing() -> None:
        for end_deg in ends_deg:
            servo.move(lead.wiring.pulse_us(alone.shaft_deg(end_deg)))

    guide.tell(f"Look from {view.words}. {lead.name} swings, while the knee's servo is held still.")
    seen: str | None = "again"
    while seen == "again":
        swing()
        seen = guide.choose_or_pass("What did the leg do below the knee?", _SEEN)
    ratio, bent_deg = float(alignment(knee, lead)) if seen == "d" else 0.0, None
    while seen == "o" and bent_deg is None:
        swing()
        bent_deg = guide.number(
            f"In the last swing, of {swing_deg:.0f} deg, how many degrees did the shank turn "
            "against the link above (+ anticlockwise, - clockwise; blank shows it again)",
            -MOST_RATIO * swing_deg,
            MOST_RATIO * swing_deg,
        )
        ratio = -(bent_deg or 0) * view.anticlockwise / swing_deg
    servo.move(home_us)
    return ratio if seen else None
