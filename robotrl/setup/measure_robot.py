"""A new robot file, worked out from a few measurements."""

from pathlib import Path

from robotrl.body.catalogue import NO_DRIVER
from robotrl.files.text import write_new
from robotrl.gait.family import Unwalkable
from robotrl.setup.first_walk import choose_stance
from robotrl.setup.init import NewRobot, robot_name
from robotrl.setup.ruler import TORSO_SHARE, Measurements, stances
from robotrl.setup.urdf.writer import robot_file

_GUESSES = (
    f"The torso has {TORSO_SHARE:.0%} of the mass, and balances midway between the legs. "
    "Override: mass_kg and centre_of_mass_m in the robot file",
    "The limits are usual ones, and the channels run leg by leg. Override: `robotrl calibrate`",
)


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
