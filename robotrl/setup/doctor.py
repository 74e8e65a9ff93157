"""Everything that can be checked of a robot without moving it."""

from collections.abc import Callable, Iterator
from contextlib import closing

from robotrl.body.description import Body
from robotrl.body.servo import FROM_FILE, model_names
from robotrl.errors import InputError, RobotError
from robotrl.gait.cycle import Cycle
from robotrl.gait.demand import MAX_DRIVE
from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.hal.drivers import calibration_advice, find_driver, undriven_servos
from robotrl.hal.link import Link
from robotrl.hal.marker import served_twin
from robotrl.hal.mismatch import SAME_ROBOT, twin_mismatch
from robotrl.hal.setup import Finding


def check_file(
    body: Body, port: str | None, start_of: Callable[[GaitFamily], Gait]
) -> Iterator[Finding]:
    """Checks a robot file. An unknown driver is raised, like any fault that stops it loading."""
    find_driver(body)
    undriven = undriven_servos(body)
    yield Finding(
        "robot file",
        f"{body.name}: {len(body.legs)} legs, {len(body.joints)} {model_names(body.servos)} "
        f"servos, {body.mass_kg:.3g} kg" + ("" if undriven else f", {body.driver} driver"),
    )
    if undriven:
        yield undriven
    yield from _servos(body)
    try:
        family = GaitFamily(body)
        cycle = family.cycle(start_of(family))
        yield Finding(
            "gaits", "within reach of the legs and the servos. Margins are estimated for the start"
        )
        yield from _margins(family, cycle)
    except InputError as error:
        yield Finding.of("gaits", error)
    if not (missing := body.uncalibrated):
        yield Finding("calibration", "every joint")
    elif port is None or served_twin(port):
        yield Finding("calibration", f"{len(missing)} joints to do, before real hardware walks")
    else:
        yield Finding(
            "calibration",
            f"{len(missing)} joints to do, {missing[0]} first",
            calibration_advice(body),
        )


def _servos(body: Body) -> Iterator[Finding]:
    """Gives the figures of each kind of servo, by how they are known."""
    servos = body.servos
    for servo in dict.fromkeys(servos):
        name = servo.model + (f" at p_gain {servo.p_gain}" if servo.p_gain else "")
        if servo != body.servo:
            joints = (j for j, own in zip(body.joint_names, servos, strict=True) if own == servo)
            name += f" in {', '.join(joints)}"
        known: dict[str, list[str]] = {"measured": [], "assumed": [], "from the file": []}
        for key, (value, _, _, source) in servo.figures.items():
            how = "measured" if source.is_measured else "assumed"
            known["from the file" if source == FROM_FILE else how].append(f"{key} {value:.3g}")
        for how, figures in known.items():
            if figures:
                yield Finding("servo", f"{name}, {how}: {', '.join(figures)}")


def _margins(family: GaitFamily, cycle: Cycle) -> Iterator[Finding]:
    """Estimates how much of its sustainable torque, and of its speed, each servo has to spare."""
    drives, heats, _ = family.demand.effort(cycle)
    for name, drive, heat in zip(family.body.joint_names, drives, heats, strict=True):
        spare = 1 - heat**0.5, 1 - drive / MAX_DRIVE
        yield Finding(
            "margin", f"{name} has {spare[0]:.0%} torque and {spare[1]:.0%} speed to spare"
        )


def check_robot(body: Body, port: str) -> Iterator[Finding]:
    topic = "twin"
    try:
        if mismatch := twin_mismatch(body, port):
            yield Finding(topic, mismatch, SAME_ROBOT)
        topic = "port"
        with closing(Link(port, body.baud)) as link:
            link.open()
        yield Finding("port", f"{port} exists, is free, and may be opened")
        topic = "link"
        yield from find_driver(body).examine(body, port)
    except RobotError as error:
        yield Finding.of(topic, error)
