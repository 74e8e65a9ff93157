"""New robot files: a copy of another, or one worked out from a few measurements."""

from pathlib import Path
from typing import NamedTuple

from robotrl.body.catalogue import CATALOGUE
from robotrl.body.description import Body, find_robot_file, load_body
from robotrl.body.editing import copy_of
from robotrl.files.text import write_new
from robotrl.gait.family import Unwalkable
from robotrl.hal.drivers import find_driver, undriven_servos
from robotrl.setup.first_walk import choose_stance
from robotrl.setup.ruler import TORSO_SHARE, Measurements, stances
from robotrl.setup.urdf.writer import robot_file
from robotrl.ui.text import printable

_GUESSES = (
    f"The torso has {TORSO_SHARE:.0%} of the mass, and balances midway between the legs. "
    "Override: mass_kg and centre_of_mass_m in the robot file",
    "The limits are usual ones, and the channels run leg by leg. Override: `robotrl calibrate`",
)


class NewRobot(NamedTuple):
    """The robot whose file was written, and what its user should know."""

    body: Body
    found: list[str]
    guessed: list[str]
    remedy: str | None = None  # if its servos cannot sustain its starting gait


def write_like(like: str, out: Path) -> Body:
    """Copies a robot file. Calibration is one robot's, so it is kept only if firmware holds it."""
    in_firmware = isinstance(find_driver(load_body(like)).calibrate, str)
    write_new(out, copy_of(find_robot_file(like), robot_name(out), keep_calibration=in_firmware))
    return load_body(out.absolute())


def electronics(body: Body, imu: bool | None) -> tuple[list[str], list[str]]:
    """What was found and what was guessed of a new robot's servos, driver and sensors."""
    servo, guessed = body.servo, []
    figures = f"{servo.stall_torque_n_m:g} N m and {servo.speed_rad_s:g} rad/s"
    found = [f"Its {servo.model} servos give {figures}"]
    if problem := undriven_servos(body):
        found.append(f"Not for a real robot: {problem.detail}")
    elif body.driver != "bridge":
        found.append(f"They use the {body.driver} driver, with IDs from 1")
    elif servo.model not in CATALOGUE:
        guessed.append(
            f"The {servo.model} is a hobby servo, which takes pulses. Override: driver in the "
            "robot file"
        )
    if imu is None and body.driver == "bridge":
        guessed.append(
            "It has no IMU, or any other sensor. Override: --imu, or sensors in the robot file"
        )
    return found, guessed


def robot_name(out: Path) -> str:
    name = printable(out.stem).replace("\n", " ")[:80].strip()
    return "my-robot" if name in ("", "robot") else name  # a bare "robot" reads oddly in messages


def write_measured(sizes: Measurements, out: Path) -> NewRobot:
    """Writes a robot file from measurements."""
    what = f"{sizes.layout.words}, {sizes.mass_kg:g} kg, on {sizes.servo.model} servos"
    try:
        walk = choose_stance(stances(robot_name(out), sizes))
    except Unwalkable as error:
        raise Unwalkable(
            f"init: with {what}, it cannot walk: {error}. Check the servo, mass and lengths."
        ) from error
    assert walk  # there is always a stance to try
    servos, guessed = electronics(walk.body, sizes.imu)
    guessed += _GUESSES
    found = [what, *servos, f"The starting gait {walk.outcome}"]
    if not walk.is_sound:
        found[-1] += ". No stance tried did better: check the servo, the mass and the lengths"
    zero = "thighs level and shanks" if sizes.layout.sprawls else "the legs"
    remarks = [f"Worked out from measurements by `robotrl init`. Zero has {zero} straight down."]
    write_new(out, robot_file(walk.body, [*remarks, *(f"Guess: {each}" for each in guessed)]))
    return NewRobot(walk.body, found, guessed, walk.remedy)
