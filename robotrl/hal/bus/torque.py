"""Switching the servos' torque on without a jump and off reliably, and their alarms."""

import math
import time
from collections.abc import Collection, Mapping

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array
from robotrl.errors import LinkLost, NeedsHands, Overheated, RobotError, VoidTrial
from robotrl.hal.bus import gains
from robotrl.hal.bus.bus import Bus, id_list
from robotrl.hal.bus.codec import Instruction, Packet, Register
from robotrl.hal.bus.encoders import STEPS_PER_RAD, EncoderMap
from robotrl.hal.bus.family import Fault, ServoState
from robotrl.hal.bus.survey import servo_names
from robotrl.hal.signals import uninterrupted

_MOST_BEYOND_LIMIT_RAD = math.radians(30)  # a limp leg may sag past a limit, but not this far
_MOST_OFF_DEG = 100  # a limp ankle may fold over, but no further
_GOAL_SLACK_STEPS = round(math.radians(2) * STEPS_PER_RAD)  # a limp servo's goal may follow it
_REBOOT_S = 0.5

_REMEDIES = {
    Fault.OVERLOAD: "Set the robot upright, and free that leg if it is caught.",
    Fault.HEAT: "Let it cool.",
    Fault.VOLTAGE: "Check the supply against the servo's rating and its stored voltage limits.",
    Fault.ENCODER: "Switch it off and on, and replace it if that does not help.",
    Fault.ELECTRICAL: "Check that the supply and its wires can carry all the servos' current.",
}


def alarm(body: Body, servo: int, fault: Fault) -> VoidTrial:
    kind = Overheated if fault is Fault.HEAT else NeedsHands
    return kind(f"{servo_names(body, [servo])} reports {fault.value}. {_REMEDIES[fault]}")


def switch_off(bus: Bus, servos: Collection[int]) -> None:
    """Cut the torque with one broadcast, so that a dead servo holds up no other."""
    family = bus.family
    with uninterrupted():
        unconfirmed = bus.write(family.torque, dict.fromkeys(servos, 0))
        if family.watchdog:  # left armed, it would trip the next program to drive them
            bus.send(bus.codec.sync_write(family.watchdog, dict.fromkeys(servos, 0)))
        if unconfirmed:
            raise LinkLost(
                f"{bus.port}: {id_list(unconfirmed)} did not confirm torque-off, and may still be "
                "driven. Switch the servo power off, and check the cables."
            )


def switch_on(
    bus: Bus, body: Body, spans: Mapping[int, range], p_gains: Mapping[int, int]
) -> Array:
    """Make every goal the present position, and only then enable torque. Returns that pose."""
    family, encoders = bus.family, EncoderMap(body)
    states = _cleared_states(bus, body, encoders.servos)
    counted = {servo: state.steps for servo, state in states.items()}
    present = encoders.nearest_turn(counted)
    pose = encoders.to_rad(present)
    beyond = np.maximum(body.min_rad - pose, pose - body.max_rad) > _MOST_BEYOND_LIMIT_RAD
    for joint, servo, angle, is_beyond in zip(
        body.joints, encoders.posed, pose, beyond, strict=True
    ):
        if is_beyond or present[servo] not in spans[servo]:
            raise NeedsHands(
                f"{joint.name} reads {math.degrees(angle):.0f} deg, outside its limits of "
                f"{joint.min_deg:g} to {joint.max_deg:g}. Turn it back by hand or, if it is "
                f"within them, calibrate it again, with `--joint {joint.name}`."
            )
    for servo, zero in encoders.held.items():
        if (off_deg := math.degrees(abs(present[servo] - zero) / STEPS_PER_RAD)) > _MOST_OFF_DEG:
            raise NeedsHands(
                f"{servo_names(body, [servo])} is {off_deg:.0f} deg from where it is held. Turn "
                "it back by hand, or calibrate it again."
            )
    for servo in encoders.servos:
        if counted[servo] != present[servo] and not family.forgets_turns:
            raise NeedsHands(
                f"{servo_names(body, [servo])} has counted a whole turn, and might unwind it. "
                "Switch the servo power off and on."
            )
    gains.apply(bus, body, p_gains)  # after any reboot, and before a goal can switch torque on
    if family.watchdog:  # once tripped, it refuses goals
        bus.send(bus.codec.sync_write(family.watchdog, dict.fromkeys(present, 0)))
    _set(bus, family.goal, present, _GOAL_SLACK_STEPS)
    _set_full_speed(bus, present)
    _set(bus, family.torque, dict.fromkeys(present, 1))
    return pose


def restarted(bus: Bus, servos: Collection[int], p_gains: Mapping[int, int]) -> set[int]:
    """Find the servos that have lost what `switch_on` wrote. A goal alone may restore torque."""
    return set(gains.differing(bus, p_gains)) | {
        servo
        for register, wanted in ((bus.family.torque, 1), *bus.family.full_speed.items())
        for servo, value in bus.values(register, servos).items()
        if value != wanted
    }


def _set_full_speed(bus: Bus, servos: Collection[int]) -> None:
    for register, wanted in bus.family.full_speed.items():
        if unconfirmed := bus.write(register, dict.fromkeys(servos, wanted)):
            values = bus.values(register, unconfirmed)
            if kept := [servo for servo, value in values.items() if value != wanted]:
                raise RobotError(
                    f"{bus.port}: {id_list(kept)} kept {values[kept[0]]} at address "
                    f"{register.address}, so gaits would be slowed. Set it to {wanted} with "
                    f"{bus.family.tool}."
                )


def _set(bus: Bus, register: Register, values: Mapping[int, int], within: int = 0) -> None:
    if unconfirmed := bus.write(register, values, within):
        raise LinkLost(
            f"{bus.port}: {id_list(unconfirmed)} did not take a value at address "
            f"{register.address}. Check the servo cables, then run `robotrl doctor`."
        )


def _cleared_states(bus: Bus, body: Body, servos: Collection[int]) -> dict[int, ServoState]:
    """Clear old alarms and read the servos. An alarm whose cause remains is raised."""
    states = bus.states(servos)
    alarmed = [servo for servo, state in states.items() if state.status]
    if alarmed and bus.family.latched_faults:
        for servo in alarmed:
            bus.send(Packet(servo, Instruction.REBOOT))
            time.sleep(_REBOOT_S / len(alarmed))  # each replies, so they take turns
        time.sleep(_REBOOT_S)
        states = bus.states(servos)
    for servo, fault in bus.faults(states):
        # A Feetech may keep this flag until it has a new goal. If it stays, the first tick tells.
        if fault is not Fault.OVERLOAD:
            raise alarm(body, servo, fault)
    return states
