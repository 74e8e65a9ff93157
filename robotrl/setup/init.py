"""New robot files: a copy of another, and the name and servo that any new one needs."""

from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from robotrl.body.catalogue import CATALOGUE
from robotrl.body.description import Body, find_robot_file, load_body
from robotrl.body.editing import copy_of
from robotrl.body.servo import Servo
from robotrl.errors import InputError, suggest
from robotrl.files.text import write_new
from robotrl.hal.drivers import find_driver
from robotrl.ui.text import printable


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
