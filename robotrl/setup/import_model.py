"""A new robot file, worked out from URDF, xacro or MJCF."""

from pathlib import Path

from robotrl.body.description import Body
from robotrl.body.kinematics import Kinematics
from robotrl.body.servo import Servo
from robotrl.errors import InputError
from robotrl.files.text import require_new, write_new
from robotrl.gait.family import Unwalkable
from robotrl.setup.first_walk import FirstWalk, choose_stance
from robotrl.setup.init import NewRobot, electronics, robot_name
from robotrl.setup.urdf.importer import Imported, import_urdf
from robotrl.setup.urdf.limits import note_limits
from robotrl.setup.urdf.overrides import Overrides
from robotrl.setup.urdf.writer import robot_file
from robotrl.ui.text import printable

_LINKAGES = (
    "Each servo turns its own joint alone, since a URDF cannot show a linkage. If a knee is "
    "driven through a rod or a belt, that is wrong, and the robot will barely walk"
)


def write_from_urdf(urdf: Path, servo: Servo, overrides: Overrides, out: Path) -> NewRobot:
    """Writes a robot file from a model."""
    require_new(out)
    imported = import_urdf(urdf, robot_name(out), servo, overrides)
    walk, notes = _first_walk(urdf, imported), imported.notes
    note_limits(walk.body, imported.stances.limits, notes)
    notes.guess(_LINKAGES, "linkage in the robot file, or `robotrl calibrate`")
    notes.guess("Channels run in the order above", "`robotrl calibrate`")
    servos, guessed = electronics(walk.body, overrides.imu)
    notes.guessed += guessed
    outcome = f"The starting gait {walk.outcome}"
    if not walk.is_sound:
        outcome += ". No stance tried did better: check --servo and --mass-kg, or give --height-m"
    found = [
        *_summary(walk.body, imported.sprawling),
        *servos,
        *notes.found,
        *notes.on_meshes(),
        outcome,
    ]
    remarks = [f"Worked out from {urdf.name} by `robotrl init`.", *[outcome] * (not walk.is_sound)]
    remarks += [f"Guess: {guess}" for guess in notes.guessed]
    write_new(out, robot_file(walk.body, [printable(remark) for remark in remarks]))
    return NewRobot(walk.body, found, notes.guessed, walk.remedy)


def _first_walk(urdf: Path, imported: Imported) -> FirstWalk:
    draft, notes = imported.stances.draft, imported.notes
    try:
        walk = choose_stance(imported.stances)
    except Unwalkable as error:
        refusal = (
            f"{urdf}: at {draft.mass_kg:.3g} kg on {draft.servo.model} servos, it cannot walk: "
            f"{error}. Check --servo, and weigh it for --mass-kg. If the file's joint limits "
            "are placeholders, add --ignore-limits."
        )
        raise Unwalkable(notes.explaining(refusal)) from error
    if walk is None:
        refusal = (
            f"{urdf}: not a walker as described: no pose within its joint limits puts every "
            "foot on the floor with the torso clear. Check the guesses below, --knees and "
            "--height-m. If the limits are placeholders, add --ignore-limits."
        )
        raise InputError(notes.explaining(refusal))
    return walk


def _summary(body: Body, sprawling: bool) -> list[str]:
    kinematics = Kinematics(body)
    height_m = (kinematics.hips - kinematics.standing_feet)[:, 2].mean()
    return [
        f"{len(body.legs)} {'sprawling' if sprawling else 'upright'} legs of "
        f"{1000 * kinematics.leg_length_m:.0f} mm, with {len(body.joints)} joints in all",
        *(
            f"  {leg.name}: " + ", ".join(f"{j.name} {j.stand_deg:g}" for j in leg.joints)
            for leg in body.legs
        ),
        f"At those angles, in degrees, the hips stand {1000 * height_m:.0f} mm above the feet",
        f"{body.mass_kg:.3g} kg in all",
    ]
