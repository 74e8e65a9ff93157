"""A body as a commented robot file."""

import json
import textwrap
from typing import Any

import yaml

from robotrl.body.catalogue import CATALOGUE, bus_driver
from robotrl.body.description import Body, HeldJoint, Joint
from robotrl.body.servo import Servo

_BATTERY = """\
# If the robot senses its battery, say when to stop walking:
# battery: {full_v: 8.4, low_v: 6.8}"""
_LEGS = """\
# Each leg is a chain of joints from the torso outwards. x points forward, y left and z up.
#   origin_m   the joint's shaft, from the previous shaft or from the middle of the torso
#   axis       positive angles turn right-handed about it; angles mean what they do in the model
#   stand_deg  the pose that gaits are built around; rest_deg is a crouch, safe to go limp from
#   wiring     filled in by `robotrl calibrate`
#   foot_m     the centre of the foot, from the last shaft
legs:"""


def robot_file(body: Body, remarks: list[str]) -> str:
    lines = [
        line
        for remark in remarks
        for line in textwrap.wrap(remark, 100, initial_indent="# ", subsequent_indent="#   ")
    ]
    content = body.plain()
    lines += _entries(
        "", {key: content[key] for key in ("format_version", "name", "driver", "baud")}
    )
    lines += ["servo:", *_entries("  ", _own_figures(body.servo))]
    lines += ["torso:", *_entries("  ", content["torso"]), _BATTERY]
    lines += [f"sensors: {_value(content['sensors'])}  # list only those that are fitted", _LEGS]
    for leg in body.legs:
        lines += [f"  - name: {leg.name}", "    joints:"]
        for joint in leg.joints:
            name, *rest = _entries(" " * 8, joint.plain() | {"wiring": _wiring(body, joint)})
            lines += [f"      - {name.lstrip()}", *rest]
        lines += _entries("    ", {"foot_m": leg.foot_m, "foot_radius_m": leg.foot_radius_m})
    if body.held:
        lines.append("held:  # joints outside the gait, whose servos keep them at zero")
    for held in body.held or ():
        lines += [f"  - name: {_value(held.name)}", f"    wiring: {_value(_wiring(body, held))}"]
    return "\n".join(lines) + "\n"


def _own_figures(servo: Servo) -> dict[str, Any]:
    """The model, and the two figures that `init` can be given, unless they are the catalogue's."""
    listed = CATALOGUE.get(servo.model, {})
    given = servo.model_dump(include={"model", "stall_torque_n_m", "speed_rad_s"})
    return {k: value for k, value in given.items() if k not in listed or listed[k].value != value}


def _wiring(body: Body, joint: Joint | HeldJoint) -> dict[str, Any]:
    unused = {"zero_us", "us_per_deg"} if bus_driver(body.servo.model) else {"zero_steps"}
    return joint.wiring.model_dump(exclude=unused, exclude_none=True)


def _entries(indent: str, values: dict[str, Any]) -> list[str]:
    return [f"{indent}{key}: {_value(value)}" for key, value in values.items()]


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(_entries("", value)) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, str):
        return yaml.safe_dump([value], allow_unicode=True, width=1000)[2:-1]
    return f"{value:g}" if isinstance(value, float) else json.dumps(value)
