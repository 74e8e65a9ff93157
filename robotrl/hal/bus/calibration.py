"""Calibration by hand: a person poses each limp joint, and its encoder is read."""

import math
from collections.abc import Mapping, Sequence
from contextlib import closing

from robotrl.body.coupling import LoneJoint, coupled
from robotrl.body.description import Body, Joint
from robotrl.body.landmarks import Landmarks
from robotrl.body.linkage import MOST_RATIO
from robotrl.body.shafts import Shafts
from robotrl.errors import InputError
from robotrl.hal.bus import survey, torque
from robotrl.hal.bus.bus import Bus
from robotrl.hal.bus.encoders import EncoderMap
from robotrl.hal.bus.family import STEPS_PER_TURN, Family
from robotrl.hal.marker import served_twin
from robotrl.hal.setup import Guide, lead_to_check

_STEPS_PER_DEG = STEPS_PER_TURN / 360
_CLEARANCE_DEG = 3  # kept between a limit and whatever stopped the joint
_OVERSHOOT_DEG = 10  # asked for past a limit, so that a rough eye does not narrow it
_MOST_TURN_DEG = 160  # past half a turn, the readings could not tell which way it went
_LEAST_TURN_DEG = 3
_SWING_DEG = 45
_TRIES = 3


class _AmbiguousPoses(Exception):
    """Raised when the three poses give no calibration. The text says why."""


def calibrate(family: Family, guide: Guide, port: str, joint_names: Sequence[str]) -> None:
    with closing(Bus(family, port, guide.body.baud)) as bus:
        bus.open()
        servos = EncoderMap(guide.body).servos
        survey.require(port, survey.scan(bus, guide.body)[1])
        survey.require(port, survey.settings(bus, guide.body, servos))
        torque.switch_off(bus, servos)
        spans = survey.travel(bus, servos)
        if served_twin(port):
            guide.tell("This is a served twin. No hand can turn it, and it walks uncalibrated.")
        guide.tell(
            "The servos stay limp. Turn one joint at a time by hand, slowly, and keep the "
            "others still. Each takes three poses."
        )
        for number, name in enumerate(joint_names, start=1):
            guide.tell(f"\n{name} ({number} of {len(joint_names)})")
            do = _calibrate_held if name in guide.body.held_names else _calibrate_joint
            do(guide, bus, spans, name)


def _calibrate_held(guide: Guide, bus: Bus, spans: Mapping[int, range], name: str) -> None:
    """A held joint never moves, so its ID and its zero are all that is needed."""
    for _ in range(_TRIES):
        guide.wait("Turn it to zero: the angle at which the robot file's offsets were measured")
        at_zero = bus.values(bus.family.position, list(spans))
        guide.wait("Turn it by about 20 deg, either way")
        turns_deg = _turns_deg(at_zero, bus.values(bus.family.position, list(spans)))
        turned_deg = {servo: abs(turn_deg) for servo, turn_deg in turns_deg.items()}
        servo, runner_up, *_ = sorted(spans, key=lambda servo: -turned_deg[servo])
        if turned_deg[servo] > 2 * max(turned_deg[runner_up], _LEAST_TURN_DEG):
            zero_steps = at_zero[servo] % STEPS_PER_TURN
            guide.save(name, channel=servo, zero_steps=zero_steps, calibrated=True)
            guide.wait(f"Saved {name}: ID {servo}. Turn it back to zero, and keep it there")
            return
        guide.tell("That did not work: exactly one servo must turn.")
    raise InputError(
        f"{name}: {_TRIES} tries gave no calibration, so it is left as it was. Check that its "
        "horn turns the servo."
    )


def _calibrate_joint(guide: Guide, bus: Bus, spans: Mapping[int, range], name: str) -> None:
    joint = guide.body.joint(name)
    lead = lead_to_check(guide, joint)
    if lead:
        question = f"Is it driven by a rod, belt or gears from above {lead.name}?"
        answer = guide.choose_or_pass(question, {"y": "yes", "n": "no"})
        changes = coupled(joint, lead, 0) if answer == "n" else None
        if changes:
            guide.save(name, **changes)
        lead = lead if answer == "y" else None
    for _ in range(_TRIES):
        try:
            values = _survey_joint(guide, bus, spans, guide.body.joint(name), lead)
        except _AmbiguousPoses as doubt:
            guide.tell(f"That did not work: {doubt}.")
        else:
            guide.save(name, **values, calibrated=True)
            guide.tell(
                f"Saved {name}: ID {values['channel']}, from {values['min_deg']:g} to "
                f"{values['max_deg']:g} deg."
            )
            return
    raise InputError(
        f"{name}: {_TRIES} tries gave no calibration, so it is left as it was. Check that its "
        "horn turns the servo, and its axis, limits, stand_deg and rest_deg in the robot file."
    )


def _survey_joint(
    guide: Guide, bus: Bus, spans: Mapping[int, range], joint: Joint, lead: Joint | None
) -> dict[str, float]:
    """With `lead`, it measures the coupling to that joint too, and saves it."""
    mark_deg, (at_mark, *at_ends) = _three_poses(guide, bus, list(spans), joint)
    up_deg, down_deg = (_turns_deg(at_mark, at) for at in at_ends)
    swept_deg = {servo: abs(up_deg[servo]) + abs(down_deg[servo]) for servo in spans}
    servo, runner_up, *_ = sorted(spans, key=lambda servo: -swept_deg[servo])
    if swept_deg[servo] < 2 * _LEAST_TURN_DEG:
        raise _AmbiguousPoses("no servo turned")
    if swept_deg[runner_up] > swept_deg[servo] / 2:
        raise _AmbiguousPoses(
            f"IDs {servo} and {runner_up} both turned. Hold the other joints still, but let one "
            "that a linkage bends go with it"
        )
    direction = 1 if up_deg[servo] > 0 else -1
    if min(direction * up_deg[servo], -direction * down_deg[servo]) < _LEAST_TURN_DEG:
        raise _AmbiguousPoses("the last two poses must lie on opposite sides of the first")
    if lead:
        ratio = direction * _ratio(guide, bus, joint, lead, servo, at_mark)
        if changes := coupled(joint, lead, ratio):
            guide.save(joint.name, **changes)
    body, encoders = guide.body, EncoderMap(guide.body)
    marked, up, down = (
        LoneJoint(body, joint.name, encoders.to_rad(encoders.nearest_turn(at)))
        for at in (at_mark, *at_ends)
    )
    shaft_deg = marked.shaft_deg(mark_deg)
    low_deg, high_deg = _limits(
        joint,
        down.joint_deg(shaft_deg - abs(down_deg[servo])),
        up.joint_deg(shaft_deg + abs(up_deg[servo])),
    )
    ends_deg = _shaft_limits_deg(body, joint.name, low_deg, high_deg)
    zero = at_mark[servo] - direction * shaft_deg * _STEPS_PER_DEG
    middle = zero + direction * sum(ends_deg) / 2 * _STEPS_PER_DEG
    zero_steps = round(zero - middle // STEPS_PER_TURN * STEPS_PER_TURN)
    low, high = sorted(round(zero_steps + direction * end * _STEPS_PER_DEG) for end in ends_deg)
    if low not in spans[servo] or high not in spans[servo]:
        problem = survey.out_of_travel(bus.family, joint.name, low, high, spans[servo])
        survey.require(bus.port, [problem])
    return {
        "channel": servo,
        "direction": direction,
        "zero_steps": zero_steps,
        "min_deg": low_deg,
        "max_deg": high_deg,
    }


def _ratio(
    guide: Guide, bus: Bus, joint: Joint, lead: Joint, servo: int, at_mark: Mapping[int, int]
) -> float:
    """How far `servo` counts up for each degree of the lead, while the joint keeps its angle."""
    landmarks = Landmarks(guide.body)
    guide.wait(
        f"Swing {lead.name} by about {_SWING_DEG} deg. Then turn {joint.name} until "
        f"{landmarks.part(joint)} {landmarks.marks(joint)[0].words}, as at first"
    )
    swung_deg = _turns_deg(at_mark, bus.values(bus.family.position, list(at_mark)))
    own_deg, lead_deg = swung_deg[servo], swung_deg[lead.wiring.channel]
    if abs(lead_deg) < max(_SWING_DEG / 2, abs(own_deg) / MOST_RATIO):
        raise _AmbiguousPoses(f"{lead.name} swung by only {abs(lead_deg):.0f} deg")
    return own_deg / (lead.wiring.direction * lead_deg)


def _turns_deg(before: Mapping[int, int], after: Mapping[int, int]) -> dict[int, float]:
    """How far each servo has turned between two readings, by the shorter way."""
    return {s: math.remainder(after[s] - before[s], STEPS_PER_TURN) / _STEPS_PER_DEG for s in after}


def _shaft_limits_deg(body: Body, name: str, low_deg: float, high_deg: float) -> list[float]:
    """Those of a joint's servo, once the joint has these limits."""
    joints, index = body.joints, body.joint_names.index(name)
    joints[index] = joints[index].model_copy(update={"min_deg": low_deg, "max_deg": high_deg})
    shafts = Shafts(joints)
    return [math.degrees(ends[index]) for ends in (shafts.min_rad, shafts.max_rad)]


def _three_poses(
    guide: Guide, bus: Bus, servos: list[int], joint: Joint
) -> tuple[float, list[dict[int, int]]]:
    """Return a landmark's angle, and the readings there and at each end of travel."""
    landmarks = Landmarks(guide.body)
    mark, view = landmarks.marks(joint)[0], landmarks.view(joint)
    guide.wait(f"Seen from {view.words}, turn it until {landmarks.part(joint)} {mark.words}")
    readings = [bus.values(bus.family.position, servos)]
    for sign, limit_deg in ((1, joint.max_deg), (-1, joint.min_deg)):
        way = "anticlockwise" if sign * view.anticlockwise > 0 else "clockwise"
        if sign > 0:
            way += f", so that its far end first goes {landmarks.motion(joint, mark.angle_deg)},"
        turn_deg = min(abs(limit_deg - mark.angle_deg) + _OVERSHOOT_DEG, _MOST_TURN_DEG)
        guide.wait(
            f"Turn it {way} until it meets something or is {turn_deg:.0f} deg from the first pose"
        )
        readings.append(bus.values(bus.family.position, servos))
    return mark.angle_deg, readings


def _limits(joint: Joint, lowest_deg: float, highest_deg: float) -> tuple[float, float]:
    """Narrow the file's limits to what the joint was shown to reach."""
    low_deg = max(joint.min_deg, math.ceil(lowest_deg + _CLEARANCE_DEG))
    high_deg = min(joint.max_deg, math.floor(highest_deg - _CLEARANCE_DEG))
    for key in ("stand_deg", "rest_deg"):
        if not low_deg <= (needed_deg := getattr(joint, key)) <= high_deg:
            raise _AmbiguousPoses(
                f"it went from {lowest_deg:.0f} to {highest_deg:.0f} deg, which does not clear "
                f"its {key} of {needed_deg:g}. Check which way to turn it"
            )
    return low_deg, high_deg
