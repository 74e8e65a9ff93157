"""New robot files: a copy of another, or one worked out from a few measurements."""

from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from robotrl.body.catalogue import CATALOGUE, NO_DRIVER
from robotrl.body.description import Body, find_robot_file, load_body
from robotrl.body.editing import copy_of
from robotrl.body.servo import Servo
from robotrl.errors import InputError, suggest
from robotrl.files.text import write_new
from robotrl.gait.family import Unwalkable
from robotrl.hal.drivers import find_driver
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


def choose_servo(name: str, torque_n_m: float | None, speed_rad_s: float | None) -> Servo:
    model = name.lower().replace("-", "").replace(" ", "")
    if model not in CATALOGUE and (torque_n_m is None or speed_rad_s is None):
        raise InputError(
            f"--servo: '{name}' is unknown. {suggest(model, CATALOGUE)} For another servo, add "
            "--stall-torque-n-m and --speed-rad-s from its data sheet."
        )
    given = {"model": model, "stall_torque_n_m": torque_n_m, "speed_rad_s": speed_rad_s}
    try:
        return Servo.model_validate({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        flag = str(problem["loc"][0]).replace("model", "servo").replace("_", "-")
        raise InputError(f"--{flag}: {problem['msg']}. Correct it.") from error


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
    found = [what, f"The starting gait {walk.outcome}"]
    if not walk.is_sound:
        found[-1] += ". No stance tried did better: check the servo, the mass and the lengths"
    if sizes.servo.model in NO_DRIVER:
        found.append(f"No driver speaks to {sizes.servo.model} servos, so it suits only the twin")
    zero = "thighs level and shanks" if sizes.layout.sprawls else "the legs"
    remarks = [f"Worked out from measurements by `robotrl init`. Zero has {zero} straight down."]
    write_new(out, robot_file(walk.body, [*remarks, *(f"Guess: {each}" for each in _GUESSES)]))
    return NewRobot(walk.body, found, list(_GUESSES), walk.remedy)
